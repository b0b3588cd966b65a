"""Which rows are read when `rows` is not given."""

import warnings

import pytest

import rowmill


@pytest.mark.parametrize(
    ("name", "count", "passed_over"),
    [
        ("xml/apple_health_synthetic.xml", 25, "Correlation"),
        ("xml/atom_github_releases.xml", 2, "link"),
        ("xml/camt053_multi_statement.xml", 2, None),
        ("xml/ecb_rates_90d.xml", 65, None),  # The days; each has its rates as a list.
        ("xml/gpx_hawaii_places.gpx", 490, None),
        ("xml/mediawiki_en.xml", 4, None),
        ("xml/mediawiki_bg_utf16.xml", 2, None),
        ("xml/osm_munich.osm", 28, "way"),
        ("xml/pubmed2.xml", 2, None),
        ("xml/pubmed4.xml", 1, None),
        ("json/apache_builds.json", 875, "views"),
        ("json/citm_catalog.json", 243, None),
        ("json/earthquakes.geojson", 1707, None),
        ("json/nbg_rates_wrapped.json", 43, None),
        ("json/switzerland.geojson", 1, None),
    ],
)
def test_real_files_give_their_records(corpus, name, count, passed_over):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert rowmill.read(corpus / name).num_rows == count
    messages = [str(w.message) for w in caught if "passed over" in str(w.message)]
    assert any(passed_over in text for text in messages) if passed_over else not messages


def test_a_kind_of_record_that_starts_after_the_head_is_named():
    data = b"<d>" + b'<node k="1"/>' * 100_000 + b"<way/></d>"
    with pytest.warns(rowmill.RowmillWarning, match='passed over "way"'):
        assert rowmill.read(data).num_rows == 100_000


def test_a_first_record_longer_than_the_head_is_a_row():
    data = b"<d><about/><r><t>" + b"x" * 2_000_000 + b"</t></r><r><t>y</t></r></d>"
    assert rowmill.read(data).num_rows == 2


def test_a_wrapper_that_repeats_after_the_head_is_named():
    data = b"<d><r><id>1</id>" + b'<t k="1"/>' * 120_000 + b"</r><r/></d>"
    with pytest.warns(rowmill.RowmillWarning, match='"r", which holds them, repeats'):
        rowmill.read(data)


def test_later_files_follow_the_first(tmp_path):
    texts = ["<r><t>1</t></r><r><t>2</t></r>", "", "<r><t>3</t><t>4</t></r>"]
    for index, text in enumerate(texts):
        (tmp_path / f"{index}.xml").write_text(f"<d>{text}</d>")
    assert rowmill.read(str(tmp_path / "*.xml")).to_pydict() == {"t": [[1], [2], [3, 4]]}


def test_dblp_reads_with_its_dtd_and_names_the_other_kinds(corpus):
    path = corpus / "xml" / "dblp.xml"
    with pytest.raises(rowmill.ParseError, match="dtd"):
        rowmill.read(path, rows="/dblp/*")
    with pytest.warns(rowmill.RowmillWarning, match="inproceedings.*www.*book"):
        assert rowmill.read(path, dtd=path.with_suffix(".dtd")).num_rows == 39
