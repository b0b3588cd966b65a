"""What first shows beyond the head, where each thread knows only its own part of the input."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill

HEAD = 1 << 20
GAP = " " * (1 << 16)


def xml(*rows: str) -> bytes:
    """A row that is the whole head, and then rows that each get a chunk of their own."""
    return ('<d><r z="1"/>' + " " * HEAD + GAP.join(rows) + GAP + "</d>").encode()


def read(source: bytes, **options) -> list[dict]:
    """The rows beyond the head, which must be the same in one chunk as in many."""
    whole = rowmill.read(source, threads=1, chunk_size=1 << 24, **options)
    for threads in (1, 4):
        cut = rowmill.read(source, threads=threads, chunk_size=len(GAP), **options)
        assert cut.equals(whole), (threads, cut.to_pylist())
    return whole.slice(1).to_pylist()


def test_a_late_attribute_does_not_land_in_the_column_of_its_namesake():
    rows = read(xml("<r><c>1</c></r>", *['<r c="2"/>'] * 6), rows="r")
    assert [(row["c"], row["@c"]) for row in rows] == [(1, None)] + [(None, 2)] * 6


@pytest.mark.filterwarnings("ignore:.*text beside child elements")
@pytest.mark.parametrize("first", ["<p><b>x</b>y</p>", '<p b="1"><b>x</b></p>'])
def test_inline_tags_take_no_name_from_an_attribute(first):
    rows = read(xml(f"<r>{first}</r>", '<r><p b="2"><i>x</i>y</p></r>'), rows="r")
    assert rows[1]["p"] == {"b": 2, "_text": "xy"}


def test_a_column_that_only_skipped_rows_have_is_left_out():
    source = xml(*["<r><n>x</n><w>1</w></r>"] * 3, "<r><n>1</n></r>")
    with pytest.warns(rowmill.RowmillWarning, match="skipped 3 records"):
        rows = read(source, rows="r", types={"n": "int64"}, on_error="skip")
    assert rows == [{"z": None, "n": 1}]


def test_a_declared_text_stays_text_beside_ignored_attributes():
    schema = pa.schema([("z", pa.int64()), ("b", pa.string())])
    source = xml('<r><b c="1">x</b></r>')
    scan = rowmill.scan(source, rows="r", schema=schema, on_unknown="ignore")
    for table in (scan.batches().read_all(), scan.to_arrow()):
        assert table.schema == schema
        assert table["b"].to_pylist() == [None, "x"]


def test_mixed_content_is_read_as_a_declared_number():
    rows = read(xml("<r><p><b>1</b>2</p></r>"), rows="r", types={"p": "int64"})
    assert rows[0]["p"] == 12


def test_mixed_content_does_not_fit_a_declared_struct():
    schema = pa.schema([("p", pa.struct([("b", pa.string())]))])
    with pytest.raises(rowmill.SchemaError, match="text beside child elements"):
        rowmill.read(xml("<r><p><b>1</b>2</p></r>"), rows="r", schema=schema, on_unknown="ignore")


@pytest.mark.parametrize("items", [["x", [1]], [{}, []], [{"k": 1}, [1], {"k": 2}]])
@pytest.mark.parametrize("options", [{"on_error": "skip"}, {"filter": "z = 1"}])
def test_items_of_clashing_kinds_survive_a_held_back_row(items, options):
    table = rowmill.read(json.dumps({"a": items, "z": 1}).encode() + b"\n{}", **options)
    assert [json.loads(item) for item in table["a"][0].as_py()] == items


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
def test_rows_that_a_late_shape_lets_through_give_their_columns():
    source = xml("<r><p><b>x</b></p><n>1</n></r>", "<r><p><b>1</b>y</p></r>")
    schema = {"p": pa.struct([("c", pa.int64()), ("_text", pa.string())])}
    rows = read(source, rows="r", types=schema, on_error="skip")
    assert [(row["p"]["_text"], row["n"]) for row in rows] == [("x", 1), ("1y", None)]


@pytest.mark.filterwarnings("error::rowmill.RowmillWarning")
def test_a_late_clash_frees_an_attribute_of_its_declared_type():
    source = xml('<r a="true"/>', "<r><a>1</a></r>")
    options = {"rows": "r", "types": {"a": "list<int64>"}, "on_error": "skip"}
    rows = read(source, **options)
    assert [(row["@a"], row["a"]) for row in rows] == [(True, None), (None, [1])]
    assert rowmill.scan(source, **options).batches().read_all().to_pylist()[1:] == rows


@pytest.mark.filterwarnings("ignore:writing again")
def test_names_are_bound_again_after_the_sample(tmp_path):
    path = tmp_path / "late.jsonl"
    path.write_text('{"z":1}\n' + " " * HEAD + '\n{"A":1}\n' + " " * (9 * HEAD) + '\n{"B":2}\n')
    rowmill.scan(path, columns=["a", "b"]).write(tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert [column.to_pylist() for column in table.columns] == [[None, 1, None], [None, None, 2]]
    with pytest.raises(rowmill.PlanError, match="nope"):
        rowmill.scan(path, columns=["a", "nope"]).write(tmp_path / "out.parquet")


def test_a_stream_gives_the_rows_before_a_bad_record_in_its_sample():
    batches = rowmill.scan(xml('<r a="1"/>', "<r></q>"), rows="r").batches()
    assert batches.read_next_batch().num_rows > 0
    with pytest.raises(rowmill.ParseError):
        batches.read_all()


@pytest.mark.parametrize("chunk_size", [1 << 14, 1 << 22])
@pytest.mark.parametrize("before", ['<r a="1"/>', '<r a="2"/>'])
def test_a_sample_ends_at_the_bad_record_though_a_clash_changes_the_filter(before, chunk_size):
    source = xml(before, before, "<r><a>1</a></r>", "<r><a>2</a><b>3</b></r>", "<r><c>4</c></q>")
    batches = rowmill.scan(source, rows="r", filter="a = 1", chunk_size=chunk_size).batches()
    assert batches.schema.names == ["z", "@a", "a", "b"]
    assert batches.read_next_batch()["a"].to_pylist() == [1]
    with pytest.raises(rowmill.ParseError):
        batches.read_all()
