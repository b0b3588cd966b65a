"""Limits refuse within bounded memory, and awkward shapes cost no more than their size.

The reads run in a process with a cap on its memory. The inputs are so large that a quadratic read
would pass that cap or never end.
"""

import gzip
import json
import pickle
import subprocess
import sys

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import rowmill
from support import read_every_way, run_command

MIB = 1 << 20
CAPPED = """
import pickle, resource, sys, pyarrow, rowmill
path, options, spare, streams = pickle.load(sys.stdin.buffer)
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + spare, used + spare))
try:
    scan = rowmill.scan(path, threads=2, **options)
    outcome = sum(map(len, scan.batches())) if streams else scan.to_arrow().shape
except rowmill.Error as error:
    outcome = error
pickle.dump(outcome, sys.stdout.buffer)
"""


@pytest.fixture
def read_capped(tmp_path):
    """Gives the shape of the table, or the rows of the stream, or raises the read's error."""

    def read(data, *, spare=400 * MIB, streams=False, **options):
        path = tmp_path / "input"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        task = pickle.dumps((path, options, spare, streams))
        result = subprocess.run([sys.executable, "-c", CAPPED], input=task, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        outcome = pickle.loads(result.stdout)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    return read


def numbered(piece, count, separator=""):
    return separator.join(piece.replace("#", str(number)) for number in range(count))


def packed(start, piece, mebibytes, end=""):
    """A small gzip of much text."""
    block = gzip.compress((piece * (MIB // len(piece))).encode())
    return gzip.compress(start.encode()) + block * mebibytes + gzip.compress(end.encode())


# What comes before and after the value of the column "v" in a second row.
AROUND_A_VALUE = {
    "xml": ('<d><r v="a"/><r v="', '"/></d>', {}),
    "crystal": (
        '<CrystalReport><Details/><Details><Section><Field Name="F" FieldName="{v}"><Value>',
        "</Value></Field></Section></Details></CrystalReport>",
        {},
    ),
    "csv": ('k,v\n1,a\n2,"', '"\n', {}),
    "json": ('{"v":"a"}\n{"v":"', '"}\n', {}),
    "logfmt": ("k=1 v=a\nk=2 v=", "\n", {}),
    "regex": ("1 a\n2 ", "\n", {"pattern": r"(?P<k>\d) (?P<v>.*)"}),
}


@pytest.mark.parametrize("is_packed", [False, True])
@pytest.mark.parametrize("kind", AROUND_A_VALUE)
def test_a_huge_value_is_read_whole(kind, is_packed):
    start, end, options = AROUND_A_VALUE[kind]
    value = "x" * (15 * MIB)
    data = packed(start, "x", 15, end) if is_packed else (start + value + end).encode()
    assert rowmill.read(data, **options)["v"][1].as_py() == value


@pytest.mark.parametrize("kind", AROUND_A_VALUE)
def test_an_endless_record_stops_at_the_record_limit(read_capped, kind):
    start, _, options = AROUND_A_VALUE[kind]
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        read_capped(packed(start, "x", 4096), max_record_size="4MiB", **options)


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ('a,b\n1,"x\n', "1,2\n"),
        ("<!--", "<r/>"),
        ("<d><r/><r/><!--", "<r/>"),
        ("<d><r/><r><![CDATA[", "<r/>"),
    ],
)
def test_what_is_left_open_at_the_top_stops_at_the_record_limit(read_capped, start, row):
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        read_capped(packed(start, row, 4096), max_record_size="4MiB")


@pytest.mark.slow
def test_the_record_limit_holds_by_default(read_capped):
    with pytest.raises(rowmill.LimitError, match=f"{256 * MIB} bytes.*max_record_size"):
        read_capped(packed('{"v":"', "x", 4096), spare=1536 * MIB)


@pytest.mark.parametrize(("start", "level"), [("<d>", "<a>"), ("", "["), ("", '{"a":')])
def test_endless_nesting_stops_at_the_depth_limit(read_capped, start, level):
    with pytest.raises(rowmill.LimitError, match="256 deep.*max_depth"):
        read_capped(start + level * MIB)


def test_a_table_too_deep_for_pyarrow_names_the_cures(tmp_path):
    data = b'{"a":' * 100 + b"1" + b"}" * 100 + b"\n"
    scan = rowmill.scan(data)
    for use in (scan.to_arrow, scan.batches, lambda: scan.write(tmp_path / "out.parquet")):
        with pytest.raises(rowmill.LimitError, match="flatten.*raw.*JSON Lines"):
            use()
    assert rowmill.read(data, flatten=True).to_pylist() == [{".".join("a" * 100): 1}]
    assert rowmill.read(data, types={"a": "raw"})["a"][0].as_py() == data[5:-2].decode()
    assert run_command("convert", "-", "-", "--to", "jsonl", stdin=data).stdout == data


TOO_WIDE = {
    "attributes": lambda: "<d><r " + numbered('a#="1" ', 200_000) + "/></d>",
    "header": lambda: numbered("a#", 200_000, ",") + "\n",
    "keys by id": lambda: "{" + numbered('"#":{"a":1}', 200_000, ",") + "}",
    "a new key on each row": lambda: numbered('{"k#":1}\n', 200_000),
    "a new element on each row": lambda: "<d>" + numbered("<r><k#>1</k#></r>", 200_000) + "</d>",
    "a new pair on each line": lambda: numbered("a=1 k#=1\n", 200_000),
    "a wide row in the head": lambda: (
        '{"a":1}\n' * 100_000 + "{" + numbered('"#":1', 20_000, ",") + "}"
    ),
    "a wide row past the head": lambda: (
        '{"a":1}\n' * 400_000 + "{" + numbered('"#":1', 20_000, ",") + "}"
    ),
    "one name in many namespaces": lambda: (
        "<d><r/><r>" + numbered('<p#:a xmlns:p#="u#"/>', 50_000) + "</r></d>"
    ),
}


@pytest.mark.parametrize("make", TOO_WIDE.values(), ids=TOO_WIDE)
def test_endless_names_stop_at_the_column_limit(read_capped, make):
    with pytest.raises(rowmill.LimitError, match="max_columns"):
        read_capped(make())


def test_an_object_keyed_by_id_is_told_of_rows():
    data = ("{" + numbered('"#":{"a":1}', 20_000, ",") + "}").encode()
    with pytest.raises(rowmill.LimitError, match=r"rows a path that ends in /\*"):
        rowmill.read(data)
    assert rowmill.read(data, rows="/*").num_rows == 20_000


def test_names_that_are_not_selected_are_no_columns(read_capped):
    assert read_capped(numbered('{"a":1,"k#":1}\n', 100_000), columns=["a"]) == (100_000, 1)


@pytest.mark.parametrize("before", [50_000, 200_000])
def test_a_wide_row_among_narrow_ones_keeps_every_value(before):
    wide = {f"k{number}": number for number in range(200)}
    data = '{"a":1}\n' * before + json.dumps(wide) + '\n{"a":2.5,"z":[true]}\n'
    for threads in (1, 2):
        table = rowmill.read(data.encode(), threads=threads)
        table.validate(full=True)
        assert table.column_names == ["a", *wide, "z"]
        assert table["a"].to_pylist() == [1] * before + [None, 2.5]
        assert table.slice(before, 1).to_pylist() == [{"a": None, **wide, "z": None}]


def test_the_whole_of_a_wide_head_sets_the_types():
    data = numbered('{"a":1,"k#":1}\n', 4000) + '{"a":2.5}\n'
    table = rowmill.read(data.encode(), filter="k0 = 1")
    assert table.shape == (1, 4001)
    assert table["a"].type == pa.float64()


def test_many_names_may_clash(read_capped):
    assert read_capped("a," * 8999 + "a\n" + "1," * 8999 + "1\n") == (1, 9000)
    row = "<r " + numbered('a#="1" ', 4000) + ">" + numbered("<a#>1</a#>", 4000) + "</r>"
    assert read_capped(f"<d>{row}<r/></d>") == (2, 8000)


def test_many_names_may_be_renamed_to_one(read_capped):
    rename = {f"k{number}": "k" for number in range(9000)}
    assert read_capped(numbered('{"k#":1}\n', 9000), rename=rename) == (9000, 1)


def test_entities_stop_at_a_hundredfold(read_capped):
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(rowmill.LimitError, match="hundredfold"):
        read_capped(f'<!DOCTYPE d [<!ENTITY e0 "x">{levels}]><d><r>&e10;</r></d>')


def test_entities_of_several_sizes_share_the_allowance():
    doctype = f'<!DOCTYPE d [<!ENTITY a "{"x" * 300}"><!ENTITY b "{"x" * 30_000}">]>'
    row = "<r>" + "&a;" * 100 + "&b;</r>"
    with pytest.raises(rowmill.LimitError, match="hundredfold"):
        rowmill.read(f"{doctype}<d>{row * 600}</d>".encode())


def test_a_highly_compressible_gzip_streams_in_bounded_memory(read_capped):
    data = packed("k,v\n", "1," + "x" * 1021 + "\n", 512)
    assert read_capped(data, streams=True, spare=200 * MIB, memory="32MiB") == 512 * 1024


def test_one_row_may_have_many_bad_values(read_capped, tmp_path):
    data = '{}\n{"t":[' + '"x",' * 200_000 + "1]," + '"a":"x",' * 200_000 + '"a":1}'
    types = {"t": "list<int64>", "a": "int64"}
    assert read_capped(data, types=types, on_error="null") == (2, 2)
    data = '{"t":[' + '"x",' * 20_000 + "1]}\n{}"
    rejects = tmp_path / "rejects.jsonl"
    assert read_capped(data, types={"t": "list<int64>"}, on_error="null", rejects=rejects) == (2, 1)
    assert rowmill.read(rejects)["raw"].to_pylist() == [data[:-3]] * 100 + [""] * 19_900


def test_a_repeated_key_forgives_only_its_own_bad_value():
    types = {"l": pa.list_(pa.struct({"a": pa.int64()}))}
    table = read_every_way(b'{"l":[{"a":"x","a":1}]}\n{}', types=types)
    assert table["l"][0].as_py() == [{"a": 1}]
    with pytest.raises(rowmill.ParseError, match='"early" is not an int64'):
        read_every_way(b'{"l":[{"a":"early"},{"a":"x","a":1}]}\n{}', types=types)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(("memory", "row_size"), [(1, 100), ("1KiB", 200_000), ("1MiB", 1_200_000)])
def test_rows_larger_than_memory_still_share_batches(memory, row_size, threads):
    data = b"k,v\n" + (b"1," + b"x" * row_size + b"\n") * 24
    batches = list(rowmill.scan(data, memory=memory, threads=threads).batches())
    assert sum(map(len, batches)) == 24
    assert len(batches) <= 6


@pytest.mark.slow
def test_a_text_column_may_pass_two_gibibytes():
    text = "".join(chr(97 + place % 26) for place in range(1021))
    table = rowmill.read(packed("k,v\n", f"1,{text}\n", 2100, "2,last\n"))
    table.validate(full=True)
    assert table["v"].type == pa.string()
    assert table["v"].nbytes > 2 << 30
    assert pc.value_counts(table["v"]).to_pylist() == [
        {"values": text, "counts": 2100 * 1024},
        {"values": "last", "counts": 1},
    ]


@pytest.mark.slow
def test_new_keys_past_the_head_stop_at_the_column_limit(read_capped):
    with pytest.raises(rowmill.LimitError, match="max_columns"):
        read_capped('{"a":1}\n' * 200_000 + numbered('{"k#":1}\n', 200_000), spare=2048 * MIB)
