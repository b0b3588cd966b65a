"""A plan gives what reading everything and applying it afterwards gives."""

import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way

LEAVES = ["id", "kind", "price", "ship.city", "ship.geo.lat", "ship.geo.lon"]
PATHS = [*LEAVES, "tags", "ship", "ship.geo"]
TESTS = {
    "id": ("{} > 7", lambda value: value > 7),
    "kind": ("{} IN ('a', 'c')", lambda value: value in ("a", "c")),
    "price": ("{} <= 4.5", lambda value: value <= 4.5),
    "ship.city": ("{} <> 'Oslo'", lambda value: value != "Oslo"),
    "ship.geo.lat": ("{} BETWEEN 2 AND 6", lambda value: 2 <= value <= 6),
}


def make_record(rng, share):
    def some(**fields):
        chosen = [field for field in fields.items() if rng.random() < share]
        rng.shuffle(chosen)
        return dict(chosen or fields)

    geo = some(lat=rng.randrange(9), lon=rng.randrange(9))
    return some(
        id=rng.randrange(30),
        kind=rng.choice("abc"),
        price=rng.randrange(9) + 0.5,
        tags=rng.choices("xyz", k=rng.choice([2, 3])),
        ship=some(city=rng.choice(["Oslo", "Rome"]), geo=geo),
    )


def as_json(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_xml(records):
    def element(name, value):
        if isinstance(value, list):
            return "".join(element(name, item) for item in value)
        if isinstance(value, dict):
            value = "".join(element(*field) for field in value.items())
        return f"<{name}>{value}</{name}>"

    return element("d", {"r": records})


def value_at(row, path):
    for name in path.split("."):
        row = None if row is None else row[name]
    return row


def is_within(path, other):
    return f"{path}.".startswith(f"{other}.")


class Plan:
    """A random plan, kept in terms of the paths in the source."""

    def __init__(self, rng):
        self.rename = {name: name + "_" for name in ["id", "kind", "ship"] if rng.random() < 0.3}
        self.drop = rng.sample(PATHS, rng.choice([0, 0, 1, 2]))
        self.drop += ["ship.geo"] * ({"ship.geo.lat", "ship.geo.lon"} <= set(self.drop))
        self.drop += ["ship"] * ({"ship.city", "ship.geo"} <= set(self.drop))
        left = [path for path in PATHS if not any(is_within(path, d) for d in self.drop)]
        self.flatten = rng.random() < 0.4
        self.columns = None
        if rng.random() < 0.5:
            picked = rng.sample(left, rng.choice([1, 2, 3]))
            self.columns = [p for p in picked if sum(is_within(p, q) for q in picked) == 1]
        self.first = rng.choice([None, *(p for p in self.columns or left if "." not in p)])
        self.tests = rng.sample(list(TESTS), rng.choice([0, 1, 2]))
        self.needs_all = rng.random() < 0.5
        self.limit = rng.choice([None, None, 1, 7])
        self.types = {path: "int16" for path in ["id", "ship.geo.lon"] if rng.random() < 0.3}
        self.dictionary = [path for path in ["kind", "ship.city"] if rng.random() < 0.3]

    def renamed(self, path):
        first, dot, rest = path.partition(".")
        return self.rename.get(first, first) + dot + rest

    def options(self):
        tests = [TESTS[path][0].format(self.renamed(path)) for path in self.tests]
        return {
            "rename": self.rename,
            "drop": [self.renamed(path) for path in self.drop],
            "columns": self.columns and [self.renamed(path) for path in self.columns],
            "order": self.first and [self.renamed(self.first)],
            "flatten": self.flatten,
            "filter": (" AND " if self.needs_all else " OR ").join(tests) or None,
            "limit": self.limit,
            "types": {self.renamed(path): name for path, name in self.types.items()},
            "dictionary": [self.renamed(path) for path in self.dictionary],
        }

    def keeps(self, row):
        values = {path: value_at(row, path) for path in self.tests}
        results = [v is not None and TESTS[path][1](v) for path, v in values.items()]
        return all(results) if self.needs_all or not results else any(results)

    def members(self, struct, prefix):
        return [prefix + field.name for field in struct if prefix + field.name not in self.drop]

    def output_paths(self, schema, paths):
        for path in paths:
            found = pa.struct(schema)
            for name in path.split("."):
                found = found.field(name).type
            if self.flatten and pa.types.is_struct(found):
                yield from self.output_paths(schema, self.members(found, path + "."))
            else:
                yield path

    def pruned(self, value, path):
        if not isinstance(value, dict):
            return value
        members = {name: f"{path}.{name}" for name in value}
        return {n: self.pruned(value[n], p) for n, p in members.items() if p not in self.drop}

    def apply(self, table):
        """The names and the rows that the plan should give."""
        chosen = self.columns or self.members(table.schema, "")
        paths = list(self.output_paths(table.schema, chosen))
        if self.first in paths:
            paths.sort(key=lambda path: path != self.first)
        elif self.first:
            paths.sort(key=lambda path: not is_within(path, self.first))
        rows = [row for row in table.to_pylist() if self.keeps(row)][: self.limit]
        rows = [{self.renamed(p): self.pruned(value_at(row, p), p) for p in paths} for row in rows]
        return [self.renamed(path) for path in paths], rows


@pytest.mark.parametrize("write", [as_json, as_xml])
@pytest.mark.parametrize("seed", range(4))
def test_a_random_plan_gives_what_applying_it_afterwards_gives(write, seed):
    rng = random.Random(seed)
    data = write([make_record(rng, rng.choice([0.6, 1])) for _ in range(40)]).encode()
    whole = rowmill.read(data)
    for _ in range(50):
        plan = Plan(rng)
        options = plan.options() | {"threads": 2, "chunk_size": rng.choice([None, 50, 700])}
        table = rowmill.read(data, **options)
        table.validate(full=True)
        assert (table.column_names, table.to_pylist()) == plan.apply(whole), options
        frozen = rowmill.read(data, **options, schema=table.schema, on_unknown="ignore")
        assert (frozen.schema, frozen.to_pylist()) == (table.schema, table.to_pylist()), options


def test_a_filter_column_may_come_late_or_not_at_all():
    data = b'{"a":"x","b":1}\n{"a":"x"}\n{"b":2,"a":"x"}\n{"a":"x","b":3}\n{"b":1}\n'
    assert read_every_way(data, filter="a = 'x' AND b IN (1, 2)")["b"].to_pylist() == [1, 2]


def test_the_filter_sees_the_last_of_duplicate_keys():
    data = b'{"s":"no","v":1,"s":"yes"}\n{"s":"yes","v":2,"s":"no"}\n'
    assert read_every_way(data, filter="s = 'yes'").to_pylist() == [{"s": "yes", "v": 1}]


def test_nothing_of_a_rejected_row_leaks_into_the_next():
    data = b'{"v":"x","m":{"a":1},"l":[1],"k":0}\n{"k":1}\n'
    assert read_every_way(data, filter="k = 1").to_pylist() == [
        {"v": None, "m": None, "l": None, "k": 1}
    ]


def test_fields_renamed_to_one_name_share_a_column():
    rename = {"a": "c", "b": "c"}
    assert read_every_way(b'{"a":1}\n{"b":2}\n', rename=rename).to_pydict() == {"c": [1, 2]}
    with pytest.warns(rowmill.RowmillWarning, match='"c"'):
        table = read_every_way(b'{"a":1,"b":2}\n{"a":2,"b":3}\n', rename=rename, filter="c = 2")
    assert table.to_pydict() == {"c": [2]}


def test_a_filter_that_keeps_nothing_gives_the_usual_columns():
    data = b"a,b\n1,x\n2,y\n"
    table = read_every_way(data, filter="a > 2")
    assert (table.num_rows, table.schema) == (0, rowmill.read(data).schema)


def test_automatic_dictionaries_give_every_batch_one_schema(tmp_path):
    kinds = [f"k{row % 3 + row // 2000}" for row in range(6000)]
    data = "kind,name\n" + "".join(f"{kind},n{row}\n" for row, kind in enumerate(kinds))
    scan = rowmill.scan(data.encode(), dictionary="auto", threads=2, chunk_size=4096)
    schema = pa.schema({"kind": pa.dictionary(pa.int32(), pa.string()), "name": pa.string()})
    assert {batch.schema for batch in scan.batches()} == {schema}
    scan.write(tmp_path / "out.parquet")
    scan.write(tmp_path / "out.arrow")
    assert pq.read_table(tmp_path / "out.parquet")["kind"].to_pylist() == kinds
    assert pa.ipc.open_file(tmp_path / "out.arrow").read_all()["kind"].to_pylist() == kinds


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize(
    "condition", ["n > 7", "n IS NULL", "t = 'a\"b' OR t = ''", "t <> 'x' AND n < 1", "n >= 0"]
)
def test_csv_rows_judged_before_they_are_opened_fare_as_all_others(condition):
    rng = random.Random(condition)
    numbers = ["", "NA", "oops", '"8"', '""', *map(str, range(9))]
    texts = ["", '""', "x", '"x"', '"a""b"', "NA", f'"{"y" * 70}"']
    rows = (f"{rng.choice(numbers)},{i},{rng.choice(texts)}\r\n" for i in range(2000))
    source = f"n,id,t\r\n{''.join(rows)}".encode()
    plan = {"filter": condition, "null_values": ["NA"]}
    # A limit makes the sink open every row.
    prefiltered, opened = rowmill.scan(source, **plan), rowmill.scan(source, limit=9999, **plan)
    assert prefiltered.to_arrow() == opened.to_arrow() == read_every_way(source, **plan)
    assert prefiltered.report == opened.report and 0 < prefiltered.report.rows_kept < 2000
