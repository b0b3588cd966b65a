"""Stable schemas for related tables."""

import json
import random
import warnings

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import run_command

KEYS = ["_id", "_parent_id", "_index"]
ONE_WAY = b'<osm><way id="1"><nd ref="2"/></way></osm>'


def schemas(tables):
    return {name: table.schema for name, table in tables.items()}


def evolving(path):
    return {"schema": path, "evolve": True, "save_schema": path}


@pytest.mark.parametrize("name", ["nd", "way__nd", "way.nd", "/osm/way/nd"])
@pytest.mark.parametrize("rows", [None, "/osm/way", "/osm/way|/osm/node"])
def test_lists_makes_tables(name, rows):
    tables = rowmill.read_tables(ONE_WAY, rows=rows, lists=["way", name])
    assert tables["way__nd"].to_pylist() == [{"_id": 1, "_parent_id": 1, "_index": 0, "ref": 2}]


def test_lists_makes_a_table_of_a_lone_json_object():
    tables = rowmill.read_tables(b'{"data": {"item": {"a": 1}}}', lists=["/data/item"])
    assert tables["item"]["a"].to_pylist() == [1]


def test_patterns_take_the_names_of_tables():
    tables = rowmill.read_tables(ONE_WAY, lists=["way", "nd"], types={"way__nd.*": "string"})
    assert (tables["way"]["id"][0].as_py(), tables["way__nd"]["ref"][0].as_py()) == (1, "2")


def test_allow_empty_adds_columns_and_tables():
    types = {"way.user": "int8", "node.lat": "float64", "_document.at": "date"}
    tables = rowmill.read_tables(ONE_WAY, lists=["way"], types=types, allow_empty=True)
    assert tables["way"].schema.field("user").type == pa.int8()
    assert (tables["node"].column_names, tables["node"].num_rows) == ([*KEYS, "lat"], 0)
    assert tables["_document"].column_names == ["_id", "at"]


def test_evolving_tables_keep_their_names_and_order(tmp_path):
    options = evolving(tmp_path / "schema.json")
    may = b'{"a": {"item": [{"s": {"x": 1}, "n": 1}]}}'
    june = b'{"b": {"item": [1]}, "a": {"item": {"n": 1.5, "s": {"y": 2}}}}'
    rowmill.read_tables(may, **options)
    tables = rowmill.read_tables(june, **options)
    assert list(tables) == ["_document", "item", "b__item"]
    assert tables["item"].column_names == [*KEYS, "s__x", "n", "s__y"]
    assert schemas(rowmill.read_tables(may, **options)) == schemas(tables)
    assert json.loads(options["schema"].read_text())["version"] == 2
    typed = rowmill.read_tables(may, **options, types={"b__item.value": "int8"})
    assert typed["b__item"]["value"].type == pa.int8()


def test_a_saved_schema_is_frozen_without_evolve(tmp_path):
    saved = tmp_path / "schema.json"
    full = b'<osm><way id="1"><nd ref="2"/><nd/></way><way/><node id="1"/><node/></osm>'
    expected = schemas(rowmill.read_tables(full, save_schema=saved))
    assert schemas(rowmill.read_tables(ONE_WAY, schema=saved)) == expected
    with pytest.raises(rowmill.SchemaError, match="no such column"):
        rowmill.read_tables(b'<osm><way new="1"/></osm>', schema=saved)
    with pytest.raises(rowmill.PlanError, match="describes related tables"):
        rowmill.read(ONE_WAY, schema=saved)
    with pytest.raises(rowmill.PlanError, match="starts at _document"):
        rowmill.read_tables(ONE_WAY, schema=saved, rows="way")
    with pytest.raises(rowmill.PlanError, match="describes one table"):
        rowmill.read_tables(ONE_WAY, schema=rowmill.read(ONE_WAY).schema)


def test_the_command_evolves_tables(tmp_path):
    saved, source = tmp_path / "schema.json", tmp_path / "in.jsonl"
    flags = ["--tables", "--schema", saved, "--evolve", "--save-schema", saved]
    # One line could be a document, but the schema says that it is a row.
    for month, text in enumerate(['{"n": 1, "tags": ["a"]}\n{"n": 2}\n', '{"n": 2.5}\n']):
        source.write_text(text)
        done = run_command("convert", source, tmp_path / f"{month}", *flags)
        assert done.returncode == 0, done.stderr
    assert pq.read_table(tmp_path / "1/rows.parquet").to_pylist() == [{"_id": 1, "n": 2.5}]
    assert pq.read_table(tmp_path / "1/rows__tags.parquet").column_names == [*KEYS, "value"]


def test_split_tables_evolve(tmp_path):
    options = evolving(tmp_path / "schema.json") | {"split_by": "t"}
    rowmill.read_tables(b'{"t": "a", "x": 1}\n{"t": "b", "y": 1}\n', **options)
    tables = rowmill.read_tables(b'{"t": "c"}\n{"t": "b", "z": 1}\n', **options)
    assert {name: table.num_rows for name, table in tables.items()} == {"a": 0, "b": 1, "c": 1}
    assert tables["b"].column_names == ["_id", "t", "y", "z"]


def random_value(generator, name, depth):
    """The name decides the shape, as a standard would, and chance decides the rest."""
    if depth == 0 or name in "ab":
        return generator.choice([1, 20, 2.5])
    members = generator.sample("abcde", generator.randint(1, 3))
    if name == "c":
        return {one: random_value(generator, one, depth - 1) for one in members}
    return [random_value(generator, "c", depth) for _ in range(generator.randint(1, 2))]


def values_of(tables):
    return sorted(
        (name, column, row["_id"], value)
        for name, table in tables.items()
        for row in table.to_pylist()
        for column, value in row.items()
        if value is not None
    )


@pytest.mark.parametrize("seed", range(10))
def test_evolving_tables_lose_no_value_and_keep_the_order(tmp_path, seed):
    generator = random.Random(seed)
    options = evolving(tmp_path / "schema.json")
    files = [
        "".join(f"{json.dumps(random_value(generator, 'c', 3))}\n" for _ in range(2)).encode()
        for _ in range(4)
    ]
    before = {}
    for file in files:
        with warnings.catch_warnings(action="error"):
            tables = rowmill.read_tables(file, **options)
        assert values_of(tables) == values_of(rowmill.read_tables(file))
        for name, schema in before.items():
            assert tables[name].column_names[: len(schema)] == schema.names
        before = schemas(tables)
    for file in files:
        assert schemas(rowmill.read_tables(file, schema=options["schema"], chunk_size=7)) == before
