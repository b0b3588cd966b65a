"""The text formats, the options of a write, and the warnings about what other readers refuse."""

import bz2
import csv
import gzip
import io
import json
import random
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from compact_thrift import read_footer
from random_tables import is_list, random_table, write_batches
from support import run_command

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")


def written(source, to="csv", reading=None, **settings) -> str:
    file = io.BytesIO()
    rowmill.scan(source, **(reading or {})).write(file, to=to, **settings)
    return file.getvalue().decode()


def as_printed(array, table_of_one):
    """The array's values in JSON's structure. Each plain one is printed in a table of its own."""
    if pa.types.is_struct(array.type):
        members = zip(
            *(as_printed(member, table_of_one) for member in array.flatten()), strict=True
        )
        rows = [dict(zip(array.type.names, values, strict=True)) for values in members]
        return [
            row if valid else None
            for row, valid in zip(rows, array.is_valid().to_pylist(), strict=True)
        ]
    if is_list(array.type):
        items = iter(as_printed(array.flatten(), table_of_one))
        lengths = array.value_lengths().to_pylist()
        return [None if n is None else [next(items) for _ in range(n)] for n in lengths]
    values = array.to_pylist() if not pa.types.is_temporal(array.type) else None
    if values is not None and all(isinstance(value, str | bool | None) for value in values):
        return values
    return table_of_one(array.take(pa.array(range(len(array)), pa.int64())))


def parse(text):
    return json.loads(text, parse_int=str, parse_float=str)


def flattened(row, fields):
    for field in fields:
        value = None if row is None else row[field.name]
        if pa.types.is_struct(field.type):
            yield from flattened(value, field.type)
        else:
            yield value


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_keep_their_structure_as_text(tmp_path, seed):
    table = random_table(seed, depth=seed % 4).slice(1, 700)
    batches = table.to_batches(random.Random(seed).choice([7, 300]))
    path = tmp_path / "out"

    def json_rows(parts, schema):
        write_batches(parts, path, schema, to="jsonl")
        return [parse(line) for line in path.read_bytes().splitlines()]

    def table_of_one(array):
        batch = pa.record_batch({"v": array})
        return [row["v"] for row in json_rows([batch], batch.schema)]

    columns = [column.combine_chunks() for column in table.columns]
    rows = as_printed(pa.StructArray.from_arrays(columns, table.column_names), table_of_one)
    assert json_rows(batches, table.schema) == rows
    delimiter = ",\t:-§"[seed % 5]
    write_batches(batches, path, table.schema, to="csv", verbatim=True, output_delimiter=delimiter)
    with open(path, newline="") as file:
        _, *lines = csv.reader(file, delimiter=delimiter, strict=True)
    for line, row in zip(lines, rows, strict=True):
        for cell, value in zip(line, flattened(row, table.schema), strict=True):
            assert (parse(cell) if isinstance(value, list | bool) else cell) == (
                "" if value is None else value
            )


def test_json_escapes_a_byte_at_any_place():
    texts = [f"{'é' * n}{chr(code)}{'x' * 9}" for n in range(9) for code in range(128)]
    source = "".join(json.dumps({"t": text}) + "\n" for text in texts).encode()
    assert [json.loads(line)["t"] for line in written(source, "jsonl").split("\n")[:-1]] == texts


DECOMPRESSORS = {
    "gz": gzip.decompress,
    "bz2": bz2.decompress,
    "zst": lambda data: pa.input_stream(pa.py_buffer(data), compression="zstd").read(),
    "lz4": lambda data: pa.input_stream(pa.py_buffer(data), compression="lz4").read(),
}


@pytest.mark.parametrize("codec", DECOMPRESSORS)
@pytest.mark.parametrize("to", ["csv", "tsv", "jsonl"])
def test_text_is_compressed_by_extension(tmp_path, to, codec):
    source = b"n,t\n" + b"".join(b"%d,a b\n" % n for n in range(3000))
    path = tmp_path / f"out.{to}.{codec.upper()}"
    rowmill.scan(source, chunk_size=4000, threads=3).write(path)
    assert DECOMPRESSORS[codec](path.read_bytes()).decode() == written(source, to)
    assert rowmill.read(path) == rowmill.read(source)
    rowmill.scan(source, limit=0).write(path, compression_level=1)
    assert DECOMPRESSORS[codec](path.read_bytes()).decode() == written(source, to, {"limit": 0})


def test_tsv_and_other_delimiters_quote_what_holds_them():
    source = b'{"t":"a\\tb","at":"2024-01-02T03:04:05","n":-1}\n'
    assert written(source, "tsv") == 't\tat\tn\n"a\tb"\t2024-01-02T03:04:05\t-1\n'
    assert written(source, output_delimiter=":") == 't:at:n\n"a\tb":"2024-01-02T03:04:05":-1\n'


def test_csv_names_are_distinct_as_under_flatten():
    source = b'{"a.b":1,"a":{"b":2,"c":{"d":3}},"a.b_2":4}\n{"a":{"c":{}}}\n{"a":{}}\n'
    text = written(source)
    assert text == written(source, reading={"flatten": True})
    assert text.startswith("a.b,a.b_2,a.c.d,a.c._empty,a._empty,a.b_2_2\n1,2,3,,,4\n")


def test_rows_of_nulls_read_back_from_csv():
    source = b'{"t":"x","n":1}\n{}\n{"n":2}\n'
    assert written(source) == 't,n\nx,1\n,""\n,2\n'
    assert rowmill.read(written(source).encode()) == rowmill.read(source)
    with pytest.warns(rowmill.RowmillWarning, match='column "t" of 1 row with only nulls'):
        text = written(source, reading={"columns": ["t"], "limit": 2})
    assert rowmill.read(text.encode())["t"].to_pylist() == ["x", ""]


TIMES = (
    b'{"at":"1969-12-31T23:59:59.1234567","l":[null,{"z":"2024-01-02T03:04:05.001000001Z"}]}\n{}\n'
)


@pytest.mark.parametrize(("unit", "fraction"), [("us", "123456"), ("ms", "123")])
def test_timestamp_unit_cuts_and_counts(tmp_path, unit, fraction):
    with pytest.warns(rowmill.RowmillWarning, match=f"2 values lost digits below {unit}"):
        text = written(TIMES, "jsonl", timestamp_unit=unit)
    assert json.loads(text.split()[0]) == {
        "at": f"1969-12-31T23:59:59.{fraction}",
        "l": [None, {"z": "2024-01-02T03:04:05.001Z"}],
    }
    path = tmp_path / "out.parquet"
    with pytest.warns(rowmill.RowmillWarning, match="1 value lost"):
        rowmill.scan(TIMES, types={"at": "timestamp[ns]"}).write(path, timestamp_unit=unit)
    schema = pq.read_schema(path)
    assert schema.field("at").type == pa.timestamp("ns")
    assert schema.field("l").type.value_type["z"].type == pa.timestamp(unit, "UTC")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (TIMES, 'column "at" has nanoseconds.*timestamp_unit'),
        (b'{"l":[{"id":1,"Id":2}],"ID":3}\n{}', r'"l\.id" and "l\.Id" differ only in case.*rename'),
        (b"[]", "no columns.*DuckDB.*schema"),
    ],
)
def test_parquet_that_a_reader_refuses_warns(tmp_path, source, message):
    with pytest.warns(rowmill.RowmillWarning) as caught:
        rowmill.scan(source, format="json").write(io.BytesIO(), to="parquet")
    assert sum(bool(re.search(message, str(warning.message))) for warning in caught) == 1
    with pytest.raises(rowmill.Error):
        rowmill.scan(source, format="json", strict=True).write(tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())


def test_parquet_too_deep_to_be_read_is_refused(tmp_path):
    def write(depth):
        rowmill.scan(b'{"a":' + b"[" * depth + b"1" + b"]" * depth + b"}\n{}").write(path)

    path = tmp_path / "out.parquet"
    write(49)
    with pytest.raises(rowmill.LimitError, match='column "a".*flatten'):
        write(50)
    assert len(pq.read_table(path)) == 2


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("out.csv", {"compression": "snappy"}, "text takes gzip"),
        ("out.csv", {"compression_level": 3}, "no levels"),
        ("out.csv.gz", {"compression_level": 10}, "1 to 9"),
        ("out.csv", {"output_delimiter": "ab"}, "one character"),
        ("out.csv", {"output_delimiter": '"'}, "one character"),
        ("out.csv", {"parquet_version": 2}, "is for Parquet"),
        ("out.jsonl", {"output_delimiter": ";"}, "is for CSV"),
        ("out.csv", {"to": "xlsx"}, "no output format"),
        ("out.parquet", {"parquet_version": 3}, "1 or 2"),
        ("out.parquet", {"timestamp_unit": "s"}, "ms, us or ns"),
        ("out.parquet", {"bloom_filters": ["b"]}, 'no column "b"'),
        ("out.arrow", {"bloom_filters": ["a"]}, "not for arrow"),
        ("out.arrow", {"compression": "zstd", "compression_level": 99}, "has levels"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, name, settings, cause):
    with pytest.raises(rowmill.PlanError, match=cause):
        rowmill.scan(b"a\n1\n").write(tmp_path / name, **settings)
    assert not list(tmp_path.iterdir())


def test_the_command_has_the_options(tmp_path):
    flags = "--compression zstd --compression-level -3 --parquet-version 2 --bloom-filters a,b"
    path = tmp_path / "out.parquet"
    assert run_command("convert", "-", path, *flags.split(), stdin=b"a,b\n1,x\n").returncode == 0
    footer = read_footer(path.read_bytes())
    assert footer[1] == 2 and all(14 in chunk[3] for chunk in footer[4][0][1])
    flags = "--to csv --output-delimiter tab --timestamp-unit ms --drop l --limit 1"
    result = run_command("convert", "-", "-", *flags.split(), stdin=TIMES)
    assert result.stdout == b"at\n1969-12-31T23:59:59.123\n"


def test_text_far_larger_than_its_input_stays_within_memory(tmp_path):
    """The reader is slow at first, so the workers get as far ahead as they may."""
    (tmp_path / "in.csv").write_text("k" * 200 + "\n" + "1\n" * 1_500_000)
    program = """if True:
        import re, time, rowmill
        class Counter:
            size = 0
            def write(self, data):
                time.sleep(0.5 * (self.size == 0))
                self.size += len(data)
        def peak():
            return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) >> 10
        scan = rowmill.scan("in.csv", memory="16MiB", threads=4)
        before = peak()
        scan.write(counter := Counter(), to="jsonl")
        print(counter.size, peak() - before)
    """
    size, growth = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).split()
    assert int(size) == 207 * 1_500_000 and int(growth) < 16 + 40
