"""Maps: declared in `types`, inferred from too many keys, and made by `rest`."""

import csv
import json
import random
import warnings

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way, run_command


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def rows_of(table):
    return table.to_pylist(maps_as_pydicts="strict")


def random_map(rng, make_value):
    if rng.random() < 0.15:
        return None
    keys = rng.sample(["a", "b", "", "é", 'q"', "x.y", "k" * 70], rng.choice([0, 1, 2, 5]))
    return {key: make_value() if rng.random() < 0.8 else None for key in keys}


def random_rows(seed, count=40):
    rng = random.Random(seed)

    def number():
        return rng.randrange(1000)

    return [
        {
            "id": i,
            "m": random_map(rng, number),
            "lists": random_map(rng, lambda: [number() for _ in range(rng.randrange(3))]),
            "maps": random_map(rng, lambda: random_map(rng, lambda: f"s{number()}")),
            "in_list": [random_map(rng, number) for _ in range(rng.randrange(3))],
            "structs": random_map(rng, lambda: {"n": number()}),
        }
        for i in range(count)
    ]


TYPES = {
    "m": "map<int64>",
    "lists": "map<string, list<int64>>",
    "maps": "map<map<string>>",
    "in_list": "list<map<int32>>",
    "structs": pa.map_(pa.string(), pa.struct({"n": pa.int16()})),
}


@pytest.mark.parametrize("seed", range(2))
def test_declared_maps_come_back_from_every_reader_and_writer(seed, tmp_path):
    rows = random_rows(seed)
    table = read_every_way(lines(rows), types=TYPES)
    assert rows_of(table) == rows
    assert table["m"].type == pa.map_(pa.string(), pa.int64())
    assert rowmill.read(lines(rows), schema=table.schema) == table
    assert rowmill.read(lines(rows), types=TYPES, filter="id >= 7") == table[7:]

    scan = rowmill.scan(lines(rows), types=TYPES, chunk_size=999)
    assert pa.table(scan) == table
    for name in ("out.parquet", "out.jsonl", "out.csv", "out.arrow"):
        scan.write(tmp_path / name)
    assert rows_of(pq.read_table(tmp_path / "out.parquet")) == rows
    assert rows_of(duckdb.read_parquet(str(tmp_path / "out.parquet")).to_arrow_table()) == rows
    assert pa.ipc.open_file(tmp_path / "out.arrow").read_all() == table
    assert list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())) == rows
    cells = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [json.loads(row["maps"] or "null") for row in cells] == [row["maps"] for row in rows]

    builder, copy = rowmill.TableBuilder(types=TYPES), rowmill.TableBuilder(types=TYPES)
    for _ in range(2):
        builder.extend(rows)
        copy.extend(builder)
        assert pa.table(builder.finish()) == table == pa.table(copy.finish())
        builder.reset()


def test_the_command_prints_maps():
    result = run_command("inspect", "-", "--types", "m=map<int8>", stdin=b'{"m": {"a": 1}}')
    assert result.returncode == 0
    assert b"map<int8>" in result.stdout


def test_an_element_is_a_map_of_its_attributes_children_and_text():
    source = b'<t><r><m k="1">\n<a>2</a>\n<b>3</b></m></r><r><m>4</m></r><r><m/></r><r/></t>'
    table = read_every_way(source, types={"m": "map<int8>"})
    assert [row["m"] for row in rows_of(table)] == [
        {"k": 1, "a": 2, "b": 3},
        {"_text": 4},
        {},
        None,
    ]


def test_a_repeated_key_is_numbered():
    with pytest.warns(UserWarning, match="same key several times"):
        table = read_every_way(b'{"m": {"a": 1, "a_2": 2, "a": 3}}', types={"m": "map<int8>"})
    assert rows_of(table) == [{"m": {"a": 1, "a_2": 2, "a_3": 3}}]


@pytest.mark.parametrize("value", ["1", "[1]", '{"a": "x"}', '{"a": {"b": 1}}'])
def test_what_is_not_a_map_of_its_type_is_an_error(value):
    source = f'{{"id": 1, "m": {value}}}\n{{"id": 2, "m": {{"a": 1}}}}\n'.encode()
    with pytest.raises(rowmill.Error, match='column "m"'):
        read_every_way(source, types={"m": "map<int8>"})
    with pytest.warns(UserWarning, match="skipped"):
        table = read_every_way(source, types={"m": "map<int8>"}, on_error="skip")
    assert rows_of(table) == [{"id": 2, "m": {"a": 1}}]


def test_a_key_that_is_not_utf8_costs_only_its_entry():
    source = b'{"m": {"a": 1, "\xff": 2, "b": 3}}'
    with pytest.warns(UserWarning, match="not UTF-8"):
        table = read_every_way(source, types={"m": "map<int8>"}, on_error="null")
    assert rows_of(table) == [{"m": {"a": 1, "b": 3}}]


def test_keys_are_strings():
    with pytest.raises(rowmill.PlanError, match="keys of a map are strings"):
        rowmill.read(b"{}", types={"m": pa.map_(pa.int8(), pa.int8())})


def keyed_rows(seed, count):
    rng = random.Random(seed)
    return [
        {
            "id": i,
            "plain": {"a": i, "b": "x"},
            "scores": {f"u{rng.randrange(10**6)}": rng.choice([1, 2.5]) for _ in range(3)},
            "outer": {"users": {f"v{rng.randrange(10**6)}": {"n": i, "tags": ["t"]}}},
        }
        for i in range(count)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_objects_with_too_many_keys_become_maps(seed, tmp_path):
    rows = keyed_rows(seed, 60)
    table = read_every_way(lines(rows), max_columns=100)
    assert rows_of(table) == rows
    assert table["scores"].type == pa.map_(pa.string(), pa.float64())
    assert pa.types.is_struct(table["plain"].type)
    assert pa.types.is_map(table["outer"].type["users"].type)
    scan = rowmill.scan(lines(rows), max_columns=100)
    assert pa.table(scan) == table
    scan.write(tmp_path / "out.parquet")
    assert rows_of(pq.read_table(tmp_path / "out.parquet")) == rows


def test_keys_that_start_after_the_head_become_a_map(tmp_path):
    rows = [{"pad": "x" * 5000, "m": {"a": 1}}] * 230
    rows += [{"pad": "", "m": {f"k{i}": i}} for i in range(300)]
    for threads, chunk_size in [(1, None), (2, 300_000), (2, 1000)]:
        scan = rowmill.scan(lines(rows), max_columns=100, threads=threads, chunk_size=chunk_size)
        assert rows_of(scan.to_arrow()) == rows
        scan.write(tmp_path / "out.parquet")
        assert rows_of(pq.read_table(tmp_path / "out.parquet")) == rows


def test_the_keys_of_a_row_are_still_limited():
    with pytest.raises(rowmill.LimitError, match="max_columns"):
        read_every_way(lines({f"k{i}": i} for i in range(30)), max_columns=20)


def test_keys_that_look_like_ids_get_a_warning():
    with pytest.warns(UserWarning, match=r'"scores" has keys that look like ids.*types'):
        read_every_way(lines({"scores": {str(1000 + i): i}} for i in range(12)))
    with warnings.catch_warnings(action="error"):
        rowmill.read(lines([{"status": {"200": 1, "404": 2, "500": 3}}]))


@pytest.mark.parametrize(
    ("source", "others"),
    [
        (b"id,a,b\n1,x,007\n2,,\n", [{"a": "x", "b": "007"}, {}]),
        (
            b'{"a": "x", "id": 1, "b": {"c": [1.50]}, "other": true}\n{"id": 2}\n',
            [{"a": "x", "b": '{"c": [1.50]}', "other": "true"}, {}],
        ),
        (
            b'<t><r id="1" a="x"><b><c>1</c></b><d k="v">2</d><e>3</e></r><r id="2"/></t>',
            [{"a": "x", "b": "<b><c>1</c></b>", "d": '<d k="v">2</d>', "e": "3"}, {}],
        ),
    ],
)
@pytest.mark.parametrize("choice", [{"columns": ["id"]}, {"schema": pa.schema({"id": pa.int64()})}])
def test_rest_holds_the_other_fields(source, others, choice):
    table = read_every_way(source, rest="other", **choice)
    assert rows_of(table) == [{"id": 1, "other": others[0]}, {"id": 2, "other": others[1]}]
    scan = rowmill.scan(source, rest="other", **choice)
    assert pa.table(scan) == table
    assert rowmill.read(source, rest="other", filter="id = 2", **choice) == table[1:]


def test_rest_takes_the_other_members_of_a_struct_and_not_what_is_dropped():
    source = b'{"s": {"a": 1, "b": 2}, "secret": 3, "n": 4}'
    table = read_every_way(source, columns=["s.a"], drop=["secret"], rest="r", filter="n = 4")
    assert rows_of(table) == [{"s.a": 1, "r": {"s.b": "2", "n": "4"}}]


def test_rest_takes_any_number_of_names():
    rows = [{"id": i, f"k{i}": str(i)} for i in range(100)]
    table = read_every_way(lines(rows), columns=["id"], rest="r", max_columns=10)
    assert [{"id": row["id"]} | row["r"] for row in rows_of(table)] == rows


def test_rest_needs_a_choice_of_columns():
    with pytest.raises(rowmill.PlanError, match="columns or schema"):
        rowmill.read(b"a\n1\n", rest="r")
