"""The binary type, from the builder to every output."""

import base64
import csv
import json
import random

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way


def random_values(seed, count=300):
    generator = random.Random(seed)
    sizes = [generator.choice([None, 0, 1, 2, 3, 4, 70, 200]) for _ in range(count)]
    return [size if size is None else generator.randbytes(size) for size in sizes]


@pytest.mark.parametrize("declared", ["binary", "large_binary", pa.binary(), pa.large_binary()])
def test_text_that_is_declared_binary_keeps_its_bytes(declared, tmp_path):
    source = "id,b\n1,007\n2, é \n3,\n".encode()
    table = read_every_way(source, types={"b": declared})
    assert table["b"].to_pylist() == [b"007", " é ".encode(), None]
    assert str(table["b"].type) == str(declared)
    rowmill.save_schema(table.schema, tmp_path / "schema.json")
    assert rowmill.read(source, schema=tmp_path / "schema.json") == table
    assert rowmill.read(source, types={"b": declared}, filter="b = '007'") == table[:1]
    rowmill.scan(source, types={"b": declared}).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet") == table


def test_a_builder_takes_any_bytes_only_where_they_are_declared():
    rows = [{"b": value, "l": [value], "s": {"b": value}} for value in random_values(1)]
    types = {"b": "binary", "l": "list<binary>", "s.b": "binary"}
    builder = rowmill.TableBuilder(types=types)
    builder.extend(rows)
    with pytest.raises(rowmill.ParseError, match=r"not UTF-8.*binary"):
        builder.append({"other": b"\xff"})
    with pytest.raises(rowmill.ParseError, match=r"not UTF-8.*binary"):
        rowmill.TableBuilder().extend(builder)
    assert builder.finish().to_pylist() == rows


def test_text_outputs_hold_base64(tmp_path):
    values = [value.hex()[: len(value)] for value in random_values(2) if value]
    source = "".join(json.dumps({"b": value, "l": [value, None]}) + "\n" for value in values)
    scan = rowmill.scan(source.encode(), types={"b": "binary", "l": "list<binary>"})
    expected = [base64.b64encode(value.encode()).decode() for value in values]
    scan.write(tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [{"b": one, "l": [one, None]} for one in expected]
    scan.write(tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [row["b"] for row in rows] == expected
    scan.write(tmp_path / "out.parquet")
    query = f"select distinct typeof(b) from '{tmp_path}/out.parquet'"
    assert duckdb.sql(query).fetchall() == [("BLOB",)]
