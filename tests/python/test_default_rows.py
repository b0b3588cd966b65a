"""Which rows are read when `rows` is not given."""

import pytest

import rowmill
from accounting import read_counted


@pytest.mark.parametrize(
    ("name", "count", "left_out"),
    [
        ("xml/apple_health_synthetic.xml", 25, "/HealthData/Correlation/@type"),
        ("xml/atom_github_releases.xml", 2, "/feed/link/@href"),
        ("xml/camt053_multi_statement.xml", 2, "/Document/BkToCstmrStmt/GrpHdr/MsgId"),
        ("xml/ecb_rates_90d.xml", 65, "/Envelope/subject"),  # Each day has a list of rates.
        ("xml/gpx_hawaii_places.gpx", 490, "/gpx/time"),
        ("xml/mediawiki_en.xml", 4, None),
        ("xml/mediawiki_bg_utf16.xml", 2, "/mediawiki/siteinfo/sitename"),
        ("xml/osm_munich.osm", 28, "/osm/way/@id"),
        ("xml/pubmed2.xml", 2, None),
        ("xml/pubmed4.xml", 1, None),
        ("json/apache_builds.json", 875, "/views/name"),
        ("json/citm_catalog.json", 243, "/events/*/name"),
        ("json/earthquakes.geojson", 1707, "/bbox"),
        ("json/nbg_rates_wrapped.json", 43, "/date"),
        ("json/switzerland.geojson", 1, "/type"),
    ],
)
def test_real_files_give_their_records(corpus, name, count, left_out):
    outcome = read_counted(corpus / name)
    assert outcome.table.num_rows == count
    messages = [text for text in outcome.warnings if "outside the rows" in text]
    assert len(messages) == (left_out is not None)
    assert left_out is None or left_out in outcome.left_out


def test_a_kind_of_record_that_starts_after_the_head_is_named():
    data = b"<d>" + b'<node k="1"/>' * 100_000 + b'<way k="2"/></d>'
    with pytest.warns(rowmill.RowmillWarning, match="1 at /d/way/@k"):
        assert rowmill.read(data).num_rows == 100_000


def test_a_first_record_longer_than_the_head_is_a_row():
    data = b"<d><about/><r><t>" + b"x" * 2_000_000 + b"</t></r><r><t>y</t></r></d>"
    assert rowmill.read(data).num_rows == 2


def test_a_wrapper_that_repeats_after_the_head_is_named():
    data = b"<d><r><id>1</id>" + b'<t k="1"/>' * 120_000 + b"</r><r><id>2</id></r></d>"
    with pytest.warns(rowmill.RowmillWarning, match="2 at /d/r/id"):
        rowmill.read(data)


def test_files_with_one_record_or_none_are_read_like_the_others(tmp_path):
    texts = ["<r><t>1</t></r><r><t>2</t></r>", "", "<r><t>3</t><t>4</t></r>"]
    for index, text in enumerate(texts):
        (tmp_path / f"{index}.xml").write_text(f"<d>{text}</d>")
    assert rowmill.read(str(tmp_path / "*.xml")).to_pydict() == {"t": [[1], [2], [3, 4]]}


def test_dblp_reads_with_its_dtd_and_names_the_other_kinds(corpus):
    path = corpus / "xml" / "dblp.xml"
    with pytest.raises(rowmill.ParseError, match="dtd"):
        rowmill.read(path, rows="/dblp/*")
    with pytest.warns(rowmill.RowmillWarning, match="/dblp/inproceedings/.*/dblp/www/"):
        assert rowmill.read(path, dtd=path.with_suffix(".dtd")).num_rows == 39
