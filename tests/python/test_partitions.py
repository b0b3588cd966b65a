"""Pieces of a scan, read apart."""

import gzip
import io
import json
import multiprocessing
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor

import pyarrow as pa
import pytest

import rowmill
from test_plugin_loading import compile_plugin

# Some inputs end in a value that turns a column of numbers into text, which rightly warns.
pytestmark = pytest.mark.filterwarnings(
    "error::rowmill.RowmillWarning", "ignore:.* is not a plain number:rowmill.RowmillWarning"
)

# Surveyed by one scan, and piece by piece.
both_ways = pytest.mark.parametrize("mapper", [None, map], ids=["whole", "spread"])


def lines(pattern, count=200):
    return "".join(pattern.replace("#", str(i)) + "\n" for i in range(count))


def past_the_head(last_row):
    return "<r>" + lines(f'<row id="#" pad="{"x" * 999}"/>', 1200) + last_row + "</r>"


def crystal_field(name, value):
    return f'<Field Name="{name}1" FieldName="{{{name}}}"><Value>{value}</Value></Field>'


CRYSTAL_GROUP = (
    f'<Group Level="1"><GroupHeader><Section>{crystal_field("who", "c#")}</Section></GroupHeader>'
    + f'<Details Level="2"><Section>{crystal_field("n", "#")}</Section></Details>' * 7
    + "</Group>"
)
DAYS = "<r>" + lines('<day on="d#">' + '<row n="#"/>' * 9 + "</day>", 20) + "</r>"
CASES = {
    "xml": ("<r>" + lines('<row a="#"><b>#</b></row>') + '<row a="x"><b/><b/><c/></row></r>', {}),
    "csv": ("a,b\n" + lines('#,"one\ntwo, ""#"""') + "0.5,\n", {}),
    "late spelling": ("a,b\n" + lines("#,01/02/2024") + "0,31/12/2024\n", {}),
    "footer": ("a,b\n" + lines("#,x") + "total\n", {"skip_footer": 1}),
    "json lines": (lines('{"a": #, "b": [#]}') + '{"a": {"x": 1}, "c": true}', {}),
    "json array": (json.dumps({"rows": [{"a": i} for i in range(200)]}), {}),
    "logfmt": (lines("a=# b=x") + "c=1\n", {"format": "logfmt"}),
    "plan": ("a,b\n" + lines("#,x#"), {"columns": ["B"], "filter": "a > 150", "dictionary": "b"}),
    "types": ("a,b\n" + lines("#,#"), {"types": {"a": pa.decimal128(5, 1)}}),
    "schema": ("a\n" + lines("#"), {"schema": pa.schema({"a": pa.int16(), "z": pa.string()})}),
    "context": (DAYS, {"rows": "row", "context": {"day": "../@on"}}),
    "context left out": (DAYS, {"rows": "row", "context": {"day": "../@on"}, "columns": "n"}),
    "crystal": (f"<CrystalReport>{lines(CRYSTAL_GROUP, 12)}</CrystalReport>", {}),
    "late other case": (past_the_head('<row Late="1"/>'), {"columns": ["id", "late"]}),
    "late nested": (past_the_head("<row><S><X>1</X></S></row>"), {"columns": ["id", "s.x"]}),
    "late clash": (past_the_head('<row id="1"><id>x</id></row>'), {"drop": "pad"}),
}
MISLEADING = {
    "cdata": "<r><row>1</row><row>2</row><row><![CDATA[" + lines("<row>#</row>") + "]]></row></r>",
    "comment": "<r><row>1</row><row>2</row><!--" + lines("<row>#</row>") + "--><row>3</row></r>",
    "quoted": 'a,b\n1,2\n3,"' + lines("#,#", 30_000) + '"\n4,5\n',
}


def write(folder, text, name="in"):
    (folder / name).write_text(text)
    return folder / name


def send(pieces):
    return [pickle.loads(pickle.dumps(piece)) for piece in pieces]


def together(pieces):
    return pa.concat_tables(piece.to_arrow() for piece in send(pieces))


@both_ways
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_pieces_together_equal_read(tmp_path, case, exact, mapper):
    warnings.filterwarnings("ignore", ".*stays text", rowmill.RowmillWarning)
    text, options = CASES[case]
    path = write(tmp_path, text)
    expected = rowmill.read(path, **options)
    pieces = send(rowmill.scan(path, **options).partitions(3, exact=exact, map=mapper))
    assert [piece.schema for piece in pieces] == [expected.schema] * 3
    for read in (rowmill.Partition.to_arrow, pa.table):
        assert pa.concat_tables(map(read, pieces)).to_pylist() == expected.to_pylist()
    assert sum(piece.count() for piece in pieces) == len(expected)


@pytest.mark.parametrize("chunk_size", [1, 50, 4096])
@pytest.mark.parametrize("case", ["xml", "csv", "json array", "crystal"])
def test_threads_stop_at_the_end_of_their_piece(case, chunk_size):
    warnings.filterwarnings("ignore", ".*stays text", rowmill.RowmillWarning)
    source = CASES[case][0].encode()
    pieces = rowmill.scan(source, threads=3, chunk_size=chunk_size).partitions(7)
    assert together(pieces) == rowmill.read(source)


@both_ways
def test_one_warning_counts_what_all_the_pieces_leave_out(mapper):
    source = f"<d>{lines('<r><a>#</a><b>#</b></r><r><a>#</a></r><note>#</note>')}</d>".encode()
    with pytest.warns(rowmill.RowmillWarning) as caught:
        pieces = rowmill.scan(source).partitions(4, map=mapper)
    assert [str(one.message).count("200 at /d/note") for one in caught] == [1]
    assert sum(piece.count() for piece in pieces) == 400
    assert sum(piece.report.left_out["/d/note"] for piece in pieces) == 200


def test_an_input_without_rows_can_be_partitioned():
    with pytest.warns(rowmill.RowmillWarning, match="has no rows"):
        assert together(rowmill.scan(b"a,b\n").partitions(10**12)) == rowmill.read(b"a,b\n")


@pytest.mark.parametrize("text", ["a,b\n1,2", "a,b\n1,2\n\n3,4\n5,6\n"])
def test_more_pieces_than_bytes_may_be_asked_for(text):
    source = text.encode()
    assert together(rowmill.scan(source).partitions(10**12)) == rowmill.read(source)


@both_ways
@pytest.mark.parametrize("case", MISLEADING)
def test_a_wrong_guess_names_the_cure(tmp_path, case, mapper):
    options = {"quote_char": '"'} if case == "quoted" else {}
    scan = rowmill.scan(write(tmp_path, MISLEADING[case]), **options)
    with pytest.raises(rowmill.ParseError, match=r"lost or doubled.*exact=True"):
        together(scan.partitions(3, map=mapper))
    assert together(scan.partitions(3, exact=True, map=mapper)) == scan.to_arrow()


def test_a_piece_that_starts_wrongly_names_the_cure_too(tmp_path):
    last = rowmill.scan(write(tmp_path, MISLEADING["cdata"])).partitions(2)[-1]
    with pytest.raises(rowmill.Error, match=r"was guessed.*exact=True"):
        last.to_arrow()


@both_ways
def test_a_name_that_matches_no_column_is_an_error(tmp_path, mapper):
    scan = rowmill.scan(write(tmp_path, past_the_head('<row late="1"/>')), columns=["lade"])
    with pytest.raises(rowmill.PlanError, match=r"lade.*late"):
        scan.partitions(3, map=mapper)


@both_ways
@pytest.mark.parametrize("schema", [None, pa.schema({"a": pa.int64()})])
def test_rows_that_match_nothing_are_an_error(tmp_path, schema, mapper):
    path = write(tmp_path, past_the_head(""))
    with pytest.raises(rowmill.PlanError, match="rwo"):
        rowmill.scan(path, rows="rwo", schema=schema).partitions(3, map=mapper)


def test_a_pool_surveys_and_reads_and_its_warnings_arrive(tmp_path):
    path = write(tmp_path, "a,b\n" + lines("#,01/02/2024") + "short\n")
    with (
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        pytest.warns(rowmill.RowmillWarning) as caught,
    ):
        pieces = rowmill.scan(path, on_error="skip").partitions(3, map=pool.map)
        tables = list(pool.map(rowmill.Partition.to_arrow, pieces))
    skipped, ambiguous = (str(one.message) for one in caught)
    assert "skipped 1 record" in skipped and ":202" in skipped
    assert "stays text" in ambiguous
    assert pa.concat_tables(tables)["a"].to_pylist() == list(range(200))


def test_relative_globs_are_read_from_any_folder_under_their_own_names(tmp_path, monkeypatch):
    warnings.filterwarnings("ignore", ".*stays text", rowmill.RowmillWarning)
    folder = tmp_path / "odd [name]"
    folder.mkdir()
    monkeypatch.chdir(folder)
    for i in range(3):
        (folder / f"{i}.csv.gz").write_bytes(gzip.compress(f"a{i}\n{lines('#')}".encode()))
    sources = ["*.gz", write(folder, "a0\nx\n", "last.csv"), "./last.csv"]
    expected = rowmill.read(sources, file_column="file")
    pieces = rowmill.scan(sources, file_column="file").partitions(50)
    monkeypatch.chdir(tmp_path)
    assert len(pieces) >= 3
    assert together(pieces) == expected


def test_a_piece_brings_its_plug_in(tmp_path):
    path = write(tmp_path, lines("row #"))
    make = (
        "import pickle, rowmill, sys; rowmill.load_adapter('lines.so');"
        "scan = rowmill.scan('in', format='lines', line_name='text', progress=lambda *_: None);"
        "pickle.dump(scan.partitions(3), sys.stdout.buffer)"
    )
    read = "import pickle, sys; print([p.to_arrow()['text'][0].as_py() for p in pickle.load(sys.stdin.buffer)])"  # noqa: E501
    compile_plugin(path.parent)
    pickled = subprocess.check_output([sys.executable, "-c", make], cwd=tmp_path)
    firsts = subprocess.check_output([sys.executable, "-c", read], input=pickled)
    assert firsts.startswith(b"['row 0', ") and firsts.count(b"row") == 3


def test_a_piece_is_a_scan(tmp_path):
    pl = pytest.importorskip("polars")
    last = rowmill.scan(write(tmp_path, "a,b\n" + lines("#,x"))).partitions(2)[-1]
    expected = last.to_polars()
    assert 0 < len(expected) < 200
    assert last.lazy().filter(pl.col("a") >= 0).select("a").collect().equals(expected.select("a"))
    last.write(tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").equals(expected)


def test_a_changed_file_is_refused(tmp_path):
    path = write(tmp_path, "a\n" + lines("#"))
    pieces = rowmill.scan(path).partitions(2)
    write(tmp_path, "a\nx" + lines("#")[1:])
    with pytest.raises(rowmill.SchemaError):
        together(pieces)
    write(tmp_path, "a\n" + lines("#", 300))
    with pytest.raises(rowmill.PlanError, match="not made from these files"):
        together(pieces)


@pytest.mark.parametrize(
    ("source", "options", "count", "message"),
    [
        (io.BufferedReader(io.BytesIO(b"a\n1\n")), {}, 2, "file object"),
        (b"a\n1\n", {"limit": 1}, 2, "limit"),
        (b"a\n1\n", {"max_errors": 1}, 2, "max_errors"),
        (b"a\n1\n", {}, 0, "at least 1"),
    ],
)
def test_what_cannot_be_shared_is_refused(source, options, count, message):
    with pytest.raises(rowmill.PlanError, match=message):
        rowmill.scan(source, **options).partitions(count)


def test_a_glob_is_partitioned_in_a_folder_whose_name_looks_like_one(tmp_path, monkeypatch):
    folder = tmp_path / "a\\b[c]*"
    folder.mkdir()
    (folder / "in.csv").write_text("n\n1\n")
    monkeypatch.chdir(folder)
    (piece,) = rowmill.scan("[^x]*.csv", file_column="file").partitions(1)
    assert piece.to_arrow().to_pylist() == [{"n": 1, "file": "in.csv"}]
