"""JSON that is not one object for each row: `pivot`, `orient`, and numbers that are not finite."""

import json
import math
import random
import warnings

import pyarrow as pa
import pytest

import rowmill
from accounting import read_counted, read_counted_every_way
from support import read_every_way, run_command

pytestmark = pytest.mark.filterwarnings("error")
PIVOT = {"pivot": {"headers": ("name", "value")}}


def dump(value, **style):
    return json.dumps(value, **style).encode()


def lines(rows):
    return b"".join(dump(row) + b"\n" for row in rows)


def random_rows(seed, count=12):
    rng = random.Random(seed)
    makers = {
        "n": lambda: rng.randrange(99),
        'é "x"': lambda: f"s\n{rng.random()}",
        "flag": lambda: rng.random() < 0.5,
        "list": lambda: [rng.random() for _ in range(rng.randrange(3))],
        "struct": lambda: {"a": [{"b": rng.randrange(9)}], "c": "d"},
    }
    return [
        {name: make() if rng.random() < 0.8 else None for name, make in makers.items()}
        for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_pivoted_items_read_as_the_members_that_they_name(seed):
    rng = random.Random(seed)
    rows = [row | {"list": row["list"] or []} for row in random_rows(seed)]
    rows = [row | {"inner": row} for row in rows]

    def unpivot(row):
        pairs = [
            [("name", name), ("value", unpivot(value) if name == "inner" else value)]
            for name, value in row.items()
        ]
        return {"headers": [dict(rng.sample(pair, 2)) for pair in pairs]}

    source = lines({"id": 1} | unpivot(row) | {"z": 2} for row in rows)
    plain = lines({"id": 1} | row | {"z": 2} for row in rows)
    table = read_every_way(source, **PIVOT)
    assert table == rowmill.read(plain)
    assert rowmill.read(source, schema=table.schema, **PIVOT) == table
    for options in ({"filter": "n > 40"}, {"columns": ["inner.n"]}, {"types": {"inner.n": "int8"}}):
        assert rowmill.read(source, **PIVOT, **options) == rowmill.read(plain, **options)


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ([{"name": "a", "value": 1}, {"name": "a", "value": 2}], {"a": [1, 2]}),
        ([{"name": "a", "value": [1]}, {"name": "a", "value": []}], {"a": [[1], []]}),
        ([{"name": "a", "value": [[1], [2]]}], {"a": [[1], [2]]}),
        ([{"name": "w", "value": 3, "unit": "m"}], {"w": {"value": 3, "unit": "m"}}),
        ([{"value": 1}, {"name": 7}], {"7": None, "headers": [{"value": 1}]}),
        ({"name": "a", "value": 1}, {"a": 1}),
    ],
)
def test_pivoting_loses_nothing(headers, expected):
    source = lines([{"headers": []}, {"headers": None}, {"headers": headers}])
    table = read_every_way(source, **PIVOT)
    assert table.to_pylist() == [dict.fromkeys(expected)] * 2 + [expected]
    assert rowmill.read(source, schema=table.schema, **PIVOT) == table


def test_pivoted_values_of_different_kinds_are_json_text():
    values = [{"k": 1}, 1, True, [2]]
    source = lines({"headers": [{"name": "a", "value": value}]} for value in values)
    assert read_every_way(source, **PIVOT)["a"].to_pylist() == list(map(json.dumps, values))


def test_a_pivoted_name_gives_way_and_may_be_a_key_of_a_map():
    source = lines([{"headers": [{"name": "id", "value": 2}], "id": 1}] * 2)
    with pytest.warns(UserWarning, match="headers:id"):
        assert read_every_way(source, **PIVOT).to_pylist() == [{"headers:id": 2, "id": 1}] * 2
    source = lines([{"m": {"headers": [{"name": "k", "value": 2}]}}] * 2)
    assert read_every_way(source, types={"m": "map<int8>"}, **PIVOT)["m"][0].as_py() == [("k", 2)]


def test_a_pivot_that_matches_nothing_warns():
    with pytest.warns(UserWarning, match="matches nothing"):
        rowmill.read(lines([{"headers": [{"Name": "a"}]}] * 2), **PIVOT)


def orientations(rows):
    names = list(rows[0])
    values = [list(row.values()) for row in rows]
    index = list(range(len(rows)))
    columns = {name: [row[name] for row in rows] for name in names}
    return [
        (dump(values, indent=1), {"orient": "values", "names": names}),
        (lines([names, *values]), {"orient": "values", "has_header": True}),
        (dump({"rows": [names, *values]}), {"orient": "values", "has_header": True}),
        (dump(columns, indent=1), {"orient": "columns"}),
        (dump({"t": columns}), {"orient": "columns", "rows": "/t"}),
        (dump({k: dict(enumerate(v)) for k, v in columns.items()}), {"orient": "columns"}),
        (dump({"columns": names, "index": index, "data": values}), {"orient": "split"}),
        (dump({"data": values, "columns": names}, indent=1), {"orient": "split"}),
    ]


@pytest.mark.parametrize(("source", "options"), orientations(random_rows(1)))
def test_every_orientation_reads_as_the_records_do(source, options):
    table = rowmill.read(lines(random_rows(1)))
    assert read_every_way(source, **options) == table
    assert set(read_counted_every_way(source, **options).left_out) <= {"/index"}
    assert pa.table(rowmill.scan([source, source], **options)) == pa.concat_tables([table] * 2)
    assert rowmill.read(source, limit=5, **options).to_pylist() == table[:5].to_pylist()
    wanted = [row for row in table.to_pylist() if row["flag"]]
    assert rowmill.read(source, filter="flag", **options).to_pylist() == wanted


def test_a_large_split_table_is_streamed():
    data = [[i, "x" * 500] for i in range(2500)]
    table = {"columns": ["n", "s"], "index": list(range(2500)), "note": 1, "data": data}
    whole = read_counted(dump(table), orient="split", rows="/")
    streamed = read_counted(dump(table), orient="split", max_record_size="64KiB")
    assert (streamed.table, streamed.left_out) == (whole.table, whole.left_out)
    assert whole.table["n"].to_pylist() == table["index"]
    assert whole.left_out == {"/index": 2500, "/note": 1}
    assert len(whole.warnings) == len(streamed.warnings) == 1
    with pytest.raises(rowmill.ParseError, match="several tables"):
        rowmill.read(dump(table) * 2, orient="split")


@pytest.mark.parametrize(
    ("source", "orient", "expected"),
    [
        ({"a": {"5": 1}}, "columns", [{"index": 5, "a": 1}]),
        ({"a": [1, 2], "u": "m"}, "columns", [{"a": 1, "u": "m"}, {"a": 2, "u": "m"}]),
        (
            {"columns": ["index", 7, 7], "index": ["x"], "data": [[1, 2, 3]]},
            "split",
            [{"index_2": "x", "index": 1, "7": 2, "7_2": 3}],
        ),
        (
            [[1, 2], [3]],
            "values",
            [{"column_1": 1, "column_2": 2}, {"column_1": 3, "column_2": None}],
        ),
    ],
)
def test_labels_constants_and_unnamed_columns(source, orient, expected):
    outcome = read_counted_every_way(dump(source), orient=orient)
    assert (outcome.table.to_pylist(), outcome.left_out) == (expected, {})


@pytest.mark.parametrize(
    ("bad", "good", "orient", "message"),
    [
        ({"a": [1], "b": [1, 2]}, {"a": [1]}, "columns", '"b" has 2 values, but "a" has 1'),
        ({"a": {"x": 1}, "b": {"y": 1}}, {"a": [1]}, "columns", "same keys"),
        ({"a": 1, "t": {"a": [1]}}, {"a": [1]}, "columns", "name the one that has in rows"),
        ({"data": []}, {"columns": ["a"], "data": [[1]]}, "split", 'no "columns"'),
        ({"columns": [], "data": [[1]]}, {"columns": ["a"], "data": [[1]]}, "split", "at most 0"),
        ([1, 2], [1], "values", "no more values than there are names"),
        ({"a": 1}, [1], "values", "an array of the row's values"),
    ],
)
def test_what_does_not_fit_its_orientation_is_malformed(bad, good, orient, message):
    options = {"orient": orient, "names": ["a"] if orient == "values" else None}
    source = lines([good, good, bad, good])
    with pytest.raises(rowmill.ParseError, match=f":3.*{message}"):
        read_every_way(source, **options)
    with pytest.warns(UserWarning, match="skipped"):
        assert read_every_way(source, on_error="skip", **options).to_pylist() == [{"a": 1}] * 3


def test_the_command_takes_orient_and_pivot():
    flags = ["--to=jsonl", "--orient=values", "--names=headers", "--pivot=headers=k,v"]
    result = run_command("convert", "-", "-", *flags, stdin=b'[[[{"k": "a", "v": 1}]]]')
    assert json.loads(result.stdout) == {"a": 1}


def test_numbers_that_are_not_finite_are_floats():
    warnings.filterwarnings("ignore", ".*stays text", rowmill.RowmillWarning)
    values = [1, math.nan, 2.5, math.inf, -math.inf, None]
    source = lines({"x": value, "only": math.nan, "l": [value], "s": "NaN"} for value in values)
    table = read_every_way(source)
    assert table.schema.types == [pa.float64(), pa.float64(), pa.list_(pa.float64()), pa.string()]
    assert repr(table["x"].to_pylist()) == "[1.0, nan, 2.5, inf, -inf, None]"
    assert rowmill.read(source, null_values=["NaN"])["x"].null_count == 2
    assert rowmill.read(source, filter="x > 2 AND x < 3").num_rows == 1
    assert read_every_way(b"[NaN, 9007199254740993]")["value"].to_pylist() == [
        "NaN",
        "9007199254740993",
    ]
