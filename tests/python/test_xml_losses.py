"""XML that a simpler reader would lose or change without a word."""

import pytest

import rowmill
from accounting import read_counted, read_counted_every_way

ADDRESS = "<r><a><st>Main</st><no>12</no></a></r>"
STRAY = "<r><a><st>High</st>.<no>3</no></a></r>"


def document(*rows: str) -> bytes:
    return f"<d>{''.join(rows)}</d>".encode()


def check_warnings(outcome, *parts: str) -> None:
    assert len(outcome.warnings) == len(parts), outcome.warnings
    for part in parts:
        assert any(part in text for text in outcome.warnings), outcome.warnings


@pytest.mark.parametrize("rows", [[ADDRESS, STRAY], [STRAY, ADDRESS], [ADDRESS] * 40_000 + [STRAY]])
def test_children_keep_their_columns_where_mixed_content_is_the_exception(rows):
    sizes = (1, 7) if len(rows) == 2 else (100_000,)
    outcome = read_counted_every_way(document(*rows), chunk_sizes=sizes)
    values = outcome.table["a"]
    assert values[rows.index(ADDRESS)].as_py() == {"st": "Main", "no": 12, "_text": None}
    assert values[rows.index(STRAY)].as_py() == {"st": "High", "no": 3, "_text": "High.3"}
    check_warnings(outcome)


def test_the_first_file_shows_that_mixed_content_is_the_exception():
    outcome = read_counted([document(ADDRESS), document(STRAY)], rows="r")
    assert [a["st"] for a in outcome.table["a"].to_pylist()] == ["Main", "High"]


def test_a_schema_with_text_and_children_keeps_the_children():
    schema = rowmill.read(document(ADDRESS, STRAY)).schema
    outcome = read_counted(document(STRAY, STRAY), schema=schema)
    assert outcome.table["a"][0].as_py() == {"st": "High", "no": 3, "_text": "High.3"}


def test_removed_tags_give_a_warning_unless_text_was_asked_for():
    source = document("<r><t>plain</t></r><r><t><i>all</i></t></r><r><t>10<sup>3</sup></t></r>")
    outcome = read_counted_every_way(source)
    assert outcome.table["t"].to_pylist() == ["plain", "all", "103"]
    check_warnings(outcome, 'column "t" has text beside child elements')
    check_warnings(read_counted(source, types={"t": "string"}))
    check_warnings(read_counted(source, types={"t": "raw"}))


@pytest.mark.parametrize("other", ['<way id="{}">{}</way>', "<way><id>{}</id>{}</way>"])
@pytest.mark.parametrize("tags", [(None, 77), (77, None)])
def test_a_pivoted_key_gives_way_to_a_field_of_its_name(other, tags):
    ways = [other.format(n, f'<tag k="id" v="{v}"/>' if v else "") for n, v in enumerate(tags)]
    options = {"rows": "way", "pivot": {"tag": ("@k", "@v")}}
    outcome = read_counted_every_way(document(*ways), **options)
    assert outcome.table.to_pydict() == {"id": [0, 1], "tag:id": list(tags)}
    check_warnings(outcome, '"tag:id"')
    renamed = read_counted(document(*ways), rename={"tag:id": "ref"}, **options)
    assert renamed.table.to_pydict() == {"id": [0, 1], "ref": list(tags)}
    check_warnings(renamed)


def test_a_pivoted_key_gives_way_to_later_fields_and_to_added_columns():
    tags = "".join(f'<t k="{key}" v="x"/>' for key in ("id", "day", "_tag"))
    source = f'<d day="mon"><a>{tags}</a><b id="2"/></d>'.encode()
    options = {"rows": "a|b", "pivot": {"t": ("@k", "@v")}, "context": {"day": "../@day"}}
    assert read_counted_every_way(source, **options).table.to_pydict() == {
        "day": ["mon", "mon"],
        "_tag": ["a", "b"],
        "id": [None, 2],
        **{f"t:{key}": ["x", None] for key in ("id", "day", "_tag")},
    }


def test_an_attribute_that_is_named_with_its_sign_leaves_the_name_to_the_key():
    source = document('<way id="1"/><way id="2"><tag k="id" v="77"/></way>')
    outcome = read_counted_every_way(source, pivot={"tag": ("@k", "@v")}, rename={"@id": "way"})
    assert outcome.table.to_pydict() == {"way": [1, 2], "id": [None, 77]}


@pytest.mark.parametrize("pivot", [{"tags": ("@k", "@v")}, {"tag": ("@key", "@v")}])
def test_a_pivot_that_matches_nothing_gives_a_warning(pivot):
    source = document('<r id="1"><tag k="a" v="1"/></r><r id="2"/>')
    check_warnings(read_counted_every_way(source, pivot=pivot), "matches nothing")
    check_warnings(read_counted(source, pivot={"tag": ("@k", "@v")}, columns=["id"]))


def siblings(names: str) -> str:
    return "<r>" + "".join(f"<{name}>1</{name}>" for name in names) + "</r>"


@pytest.mark.parametrize("names", ["kvkkv", "kvkvv", "kvvkv", "kskikd", "kkvk", "kvkk", "akvvk"])
def test_siblings_that_no_longer_pair_up_give_a_warning(names):
    # The earlier rows have every pair of neighbours, so the fast path knows each gap of the last.
    earlier = [siblings(known) for known in ["kkvv", "vvkk", "ksi", "sk", "ik", "kid", "kd"] * 9]
    outcome = read_counted_every_way(document(*earlier, siblings(names)))
    check_warnings(outcome, 'column "k": its items alternate irregularly')


@pytest.mark.parametrize("names", ["kvkvkv", "kkkvv", "kvkvk", "akvkvb", "kakb", "kkabk"])
def test_siblings_in_a_regular_order_give_no_warning(names):
    check_warnings(read_counted_every_way(document(siblings(names) * 3)))


@pytest.mark.parametrize(
    ("source", "path"),
    [
        (b"<d><p>1</p><p>2</p><r k='1'/></d>", "../p"),
        (b"<d><p v='1'/><p v='2'/><g><r k='1'/></g></d>", "/d/p/@v"),
        (b'{"p":[1,2],"r":[{"k":1}]}', "../p"),
        (b'{"p":[{"n":1},{"n":2}],"r":[{"k":1}]}', "/p/n"),
    ],
)
def test_a_context_value_that_repeats_before_the_rows_gives_a_warning(source, path):
    outcome = read_counted_every_way(source, rows="r", context={"c": path})
    assert outcome.table["c"].to_pylist() == [2]
    assert list(outcome.left_out.values()) == [1]
    check_warnings(outcome, 'context "c": the path has several values')


@pytest.mark.parametrize(
    ("source", "path", "values", "left_out"),
    [
        ("<p>1</p><r/><p>2</p><r/>", "../p", [1, 2], {}),
        ("<g p='1'/><g p='2'><r/></g>", "/d/g/@p", [2], {"/d/g/@p": 1}),
        ("<g><p>0</p><p>1</p></g><g><p>2</p><r/></g>", "../p", [2], {"/d/g/p": 2}),
    ],
)
def test_context_values_of_other_rows_or_groups_give_no_warning(source, path, values, left_out):
    outcome = read_counted_every_way(document(source), rows="r", context={"c": path})
    assert (outcome.table["c"].to_pylist(), outcome.left_out) == (values, left_out)
    check_warnings(outcome)


def test_a_nil_context_value_keeps_any_text_that_it_has():
    nil = "xmlns:x='http://www.w3.org/2001/XMLSchema-instance' x:nil='true'"
    source = document(f"<p {nil}/><r/><p {nil}>5</p><r/>")
    assert rowmill.read(source, rows="r", context={"c": "../p"})["c"].to_pylist() == [None, 5]


def test_a_record_of_another_kind_is_not_taken_for_a_root():
    outcome = read_counted_every_way(b"<r k='1'/><r k='2'/><r k='3'/><w k='4'/>")
    assert outcome.left_out == {"/w/@k": 1}
    check_warnings(outcome, "/w/@k")


def test_text_before_a_skipped_record_is_counted():
    source = document("<r k='1'/>a<r k=2/>b<r k='3'/>")
    assert read_counted_every_way(source, rows="r", on_error="skip").left_out == {"/d": 2}


def declaring(encoding: str, root: str = "r") -> bytes:
    return f'<?xml version="1.0" encoding="{encoding}"?><{root} k="é"/>'.encode(encoding)


@pytest.mark.parametrize("root", ["r", "CrystalReport"])
@pytest.mark.parametrize(
    "encodings",
    [
        ("ISO-8859-1", "UTF-8"),
        ("latin1", "ISO-8859-15"),
        ("EUC-JP", "GBK"),
        ("windows-1252", "cp850"),
    ],
)
def test_joined_documents_must_declare_one_encoding(encodings, root):
    with pytest.raises(rowmill.ParseError, match=f"declares the encoding {encodings[1]}"):
        rowmill.read(b"".join(declaring(encoding, root) for encoding in encodings))


@pytest.mark.parametrize(
    "names", [("ISO-8859-1", "iso8859_1"), ("latin1", "ISO-8859-1"), ("cp1252", "windows-1252")]
)
def test_joined_documents_may_spell_their_encoding_differently(names):
    source = b"".join(map(declaring, names))
    assert rowmill.read(source)["k"].to_pylist() == ["é", "é"]
    mislabelled = declaring("UTF-8") + declaring("UTF-8").replace(b"UTF-8", b"latin1")
    assert rowmill.read(mislabelled, encoding="utf-8")["k"].to_pylist() == ["é", "é"]


@pytest.mark.parametrize("gap", [0, 300])
def test_a_pivot_whose_keys_another_pivot_had_first_is_not_called_unmatched(gap):
    rows = ["<r><int k='n'>1</int></r>"] * (1 + gap) + ["<r><long k='n'>2</long></r>"]
    pivot = {"int": ("@k", "."), "long": ("@k", ".")}
    outcome = read_counted_every_way(document(*rows), pivot=pivot)
    assert outcome.table["n"].to_pylist() == [1] * (1 + gap) + [2]
    check_warnings(outcome)
    outcome = read_counted_every_way(document(rows[0] * 2), pivot=pivot)
    check_warnings(outcome, 'pivot "long" matches nothing')
