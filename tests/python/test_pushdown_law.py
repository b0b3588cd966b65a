"""A filter, a projection and a limit give what applying them to the full table gives, however the
rows are read. The conditions are evaluated here, on the full table's Python values."""

import contextlib
import datetime
import json
import operator
import os
import random
import re
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import rowmill
from awkward_inputs import MAKERS, MEANINGS

pytestmark = pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")

SEEDS = int(os.environ.get("ROWMILL_TEST_SEEDS", 24))
OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">=": operator.ge,
}


def quoted(text, mark="'"):
    return mark + text.replace(mark, mark * 2) + mark


def paths_of(struct, prefix=()):
    """Yields the path and the type of each column and member that is not inside a list."""
    for field in struct:
        yield (*prefix, field.name), field.type
        if pa.types.is_struct(field.type):
            yield from paths_of(field.type, (*prefix, field.name))


def value_at(row, path):
    for name in path:
        row = None if row is None else row[name]
    return row


def as_moment(value):
    is_date = type(value) is datetime.date
    return datetime.datetime.combine(value, datetime.time()) if is_date else value


def conditions_on(rng, values):
    """Returns conditions on a column with these values, as SQL and as a function of one value."""
    sign, compare = rng.choice(list(OPERATORS.items()))
    value = rng.choice(values)
    if isinstance(value, str):
        tests = [
            (f"{{}} {sign} {quoted(value)}", lambda v: compare(v, value)),
            (f"{{}} IN ('a', '7', {quoted(value)})", lambda v: v in ("a", "7", value)),
            (f"{{}} LIKE {quoted(value[:1] + '%')}", lambda v: v.startswith(value[:1])),
            (f"length({{}}) {sign} {len(value)}", lambda v: compare(len(v), len(value))),
        ]
        number = re.compile(r"-?\d+(\.\d\d?)?")
        if all(number.fullmatch(v) or not re.match(r"-?\d", v) for v in values):
            tests.append(
                (f"{{}} {sign} 7", lambda v: compare(float(v), 7) if number.fullmatch(v) else None)
            )
        return tests
    literals = [str(value), quoted(str(value))]
    if isinstance(value, datetime.date):
        literals[0] = f"TIMESTAMP '{as_moment(value)}'"
    tests = [(f"{{}} {sign} {rng.choice(literals)}", lambda v: compare(v, value))] * 2
    if type(value) in (int, datetime.date):
        tests.append(
            (f"{{}} LIKE '{str(value)[:7]}%'", lambda v: str(v).startswith(str(value)[:7]))
        )
    if type(value) in (int, float, Decimal):
        tests.append((f"{{}} * 2 {sign} 5", lambda v: compare(v * 2, 5)))
    return tests


def make_condition(rng, table, depth=0):
    """Returns SQL, and a function that gives True, False or None for a row."""
    if rng.random() < 0.3 - depth / 8:
        (left, first), (right, second) = (make_condition(rng, table, depth + 1) for _ in "ab")
        word, decisive = rng.choice([("AND", False), ("OR", True)])

        def joined(row):
            both = (first(row), second(row))
            return decisive if decisive in both else None if None in both else not decisive

        return f"({left} {word} {right})", joined
    if rng.random() < 0.15:
        inner, holds = make_condition(rng, table, depth + 1)
        return f"NOT ({inner})", lambda row: None if holds(row) is None else not holds(row)

    paths = [
        p for p, kind in paths_of(table.schema) if not pa.types.is_list(kind) and p != ("pad",)
    ]
    path = rng.choice(paths)
    name = quoted(".".join(path), '"')
    values = [v for row in table.to_pylist() if (v := value_at(row, path)) is not None]
    if not values or isinstance(values[0], dict) or rng.random() < 0.15:
        return f"{name} IS NULL", lambda row: value_at(row, path) is None
    sql, test = rng.choice(conditions_on(rng, values))
    return (
        sql.replace("{}", name, 1),
        lambda row: None if (value := value_at(row, path)) is None else test(value),
    )


def make_plan(rng, table):
    """Returns options, and the table that they should give."""
    options = {}
    if rng.random() < 0.85:
        options["filter"], holds = make_condition(rng, table)
        table = table.filter(pa.array([holds(row) is True for row in table.to_pylist()]))
    if rng.random() < 0.3:
        options["limit"] = rng.choice([0, 1, 3, 10])
        table = table.slice(0, options["limit"])
    if rng.random() < 0.5:
        paths = [path for path, _ in paths_of(table.schema) if path[0] not in ("id", "pad")]
        paths = [("id",), *rng.sample(paths, min(len(paths), rng.randrange(2)))]
        options["columns"] = [".".join(path) for path in paths]
        columns = [pc.struct_field(table.to_struct_array(), list(path)) for path in paths]
        table = pa.table(columns, names=options["columns"])
    return options, table


def read(source, options, folder):
    return rowmill.read(source, **options)


def batches(source, options, folder):
    return pa.table(rowmill.scan(source, **options))


def write(source, options, folder):
    rowmill.scan(source, **options).write(folder / "out.arrow")
    return pa.ipc.open_file((folder / "out.arrow").read_bytes()).read_all()


def tuning(rng, is_long):
    sizes = [None, 1 << 16, 300_000] if is_long else [None, 40, 300]
    return {"threads": rng.choice([1, 3]), "chunk_size": rng.choice(sizes)}


def agrees(value, full):
    """Whether two types, one of them narrower, could make these values of the same input."""
    # JSON text keeps the null values that are nested in it.
    if as_moment(value) == as_moment(full) or (value is None and full in ("a", 0)):
        return True
    if isinstance(full, list):
        items = value if isinstance(value, list) else [value]
        return len(items) == len(full) and all(map(agrees, items, full))
    if isinstance(full, dict):
        members = value if isinstance(value, dict) else {"_text": value or None}
        if value == "{}":
            members = {}
        return value is not None and all(
            agrees(members.get(name), full.get(name)) for name in {*members, *full}
        )
    for text, other in [(value, full), (full, value)]:
        if isinstance(text, str) and any(agrees(m, other) for m in MEANINGS.get(text, [])):
            return True
    if isinstance(full, str):
        with contextlib.suppress(ValueError):
            return agrees(value, json.loads(full))
    return isinstance(full, Decimal) and isinstance(value, float) and float(full) == value


def cases(make, is_long, count):
    for seed in range(count):
        rng = random.Random(seed)
        source, options = make(rng, is_long)
        options |= rng.choice([{}, {}, {"null_values": ["a", "0"]}, {"on_error": "skip"}])
        yield rng, source, options, rowmill.read(source, **options)


def check_exactly(way, source, options, expected, folder):
    table = way(source, options, folder)
    table.validate(full=True)
    context = (way.__name__, options, re.sub(b"pp+", b"p", source).decode())
    assert table.schema == expected.schema, context
    assert table.equals(expected), context


@pytest.mark.parametrize("make", MAKERS)
def test_within_the_head_the_result_is_exactly_that_of_the_full_table(make, tmp_path):
    for rng, source, options, full in cases(make, False, SEEDS):
        for way in [read, read, read, batches, write]:
            plan, expected = make_plan(rng, full)
            plan |= options | tuning(rng, False)
            check_exactly(way, source, plan, expected, tmp_path)
            if "limit" not in plan and way is batches:
                assert rowmill.scan(source, **plan).count() == expected.num_rows, plan


@pytest.mark.parametrize("make", MAKERS)
def test_inferring_from_all_rows_gives_exactly_that_beyond_the_head_too(make, tmp_path):
    for rng, source, options, full in cases(make, True, SEEDS // 4):
        for way in [read, batches, write]:
            plan, expected = make_plan(rng, full)
            plan |= options | tuning(rng, True) | {"infer": "all"}
            check_exactly(way, source, plan, expected, tmp_path)


@pytest.mark.parametrize("make", MAKERS)
def test_beyond_the_head_the_rows_and_values_are_those_of_the_full_table(make, tmp_path):
    for rng, source, options, full in cases(make, True, SEEDS // 2):
        for way in [read, batches, write]:
            plan, expected = make_plan(rng, full)
            # A limit stops the read, so later rows cannot change what a name or a filter means.
            if "limit" in plan and plan.keys() != {"limit"}:
                continue
            table = way(source, plan | options | tuning(rng, True), tmp_path)
            context = (way.__name__, plan, options, re.sub(b"pp+", b"p", source).decode())
            assert table["id"].to_pylist() == expected["id"].to_pylist(), context
            if "limit" not in plan:
                assert table.column_names == expected.column_names, context
            for name in {*table.column_names} & {*expected.column_names}:
                pairs = zip(table[name].to_pylist(), expected[name].to_pylist(), strict=True)
                assert [pair for pair in pairs if not agrees(*pair)] == [], (name, *context)


def make_query(rng, frame):
    name = rng.choice([name for name in frame.columns if name != "pad"])
    values = frame[name].drop_nulls().to_list()
    condition = pl.col(name).is_null()
    if values and not frame[name].dtype.is_nested():
        condition = rng.choice(list(OPERATORS.values()))(pl.col(name), pl.lit(rng.choice(values)))
    names = rng.sample(frame.columns, 2)
    count = rng.choice([1, 3, 10])
    steps = [lambda f: f.filter(condition), lambda f: f.head(count)]
    steps = rng.sample(steps, rng.choice([1, 1, 2]))
    return steps + [lambda f: f.select(names)] * rng.randrange(2), condition


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("is_long", [False, True])
def test_a_lazy_query_gives_what_the_eager_one_gives(make, is_long):
    for rng, source, options, _ in cases(make, is_long, SEEDS // 4):
        options |= tuning(rng, is_long) | {"flatten": rng.random() < 0.5}
        full = pl.from_arrow(rowmill.read(source, **options))
        scan = rowmill.scan(source, **options)
        for _ in range(4):
            steps, condition = make_query(rng, full)
            lazy, eager = scan.lazy(), full
            for step in steps:
                lazy, eager = step(lazy), step(eager)
            result = lazy.collect()
            context = (str(condition), options, re.sub(b"pp+", b"p", source).decode())
            assert result.schema == eager.schema and result.equals(eager), context


@pytest.mark.parametrize("make", MAKERS)
def test_a_dataset_gives_what_the_table_gives(make):
    for rng, source, options, full in cases(make, False, SEEDS // 4):
        dataset = rowmill.scan(source, **options).dataset()
        for name in (field.name for field in full.schema if field.type.num_fields == 0):
            field, value = pc.field(name), rng.choice(full[name])
            compared = rng.choice(list(OPERATORS.values()))(field, value)
            for condition in (compared, field.is_null(), field.is_valid()):
                result = dataset.to_table(columns=["id"], filter=condition)
                assert result["id"] == full.filter(condition)["id"], (condition, options, source)
