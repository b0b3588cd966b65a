"""JSON, against Python's own parser."""

import datetime
import decimal
import json
import random
import struct
import warnings

import pyarrow as pa
import pytest

import rowmill

# Not one JSON text, but valid as several values or as none.
VALID_AS_A_SEQUENCE = {
    "n_single_space.json",
    "n_structure_UTF8_BOM_no_data.json",
    "n_structure_double_array.json",
    "n_structure_no_data.json",
    "n_structure_object_with_trailing_garbage.json",
}
WRITTEN_BY_PYTHON = {"n_number_NaN.json", "n_number_infinity.json", "n_number_minus_infinity.json"}

LAYOUTS = {
    "lines": lambda rows, **style: "".join(json.dumps(row, **style) + "\n" for row in rows),
    "joined": lambda rows, **style: "".join(json.dumps(row, **style) for row in rows),
    "indented": lambda rows, **style: "\n".join(json.dumps(r, indent=2, **style) for r in rows),
    "array": lambda rows, **style: json.dumps(rows, separators=(",", ":"), **style),
    "wrapped": lambda rows, **style: json.dumps({"n": [1], "d": {"r": rows}}, indent=1, **style),
}


def read(source, **options):
    if isinstance(source, str):
        source = source.encode()
    table = rowmill.read(source, format="json", **options)
    table.validate(full=True)
    return table


def assert_holds(actual, expected, kind):
    """Whether a cell of this Arrow type holds the JSON value without loss."""
    if expected is None:
        assert actual is None
    elif pa.types.is_struct(kind):
        assert set(expected) <= {field.name for field in kind}
        for field in kind:
            assert_holds(actual[field.name], expected.get(field.name), field.type)
    elif pa.types.is_list(kind):
        for item, expected_item in zip(actual, expected, strict=True):
            assert_holds(item, expected_item, kind.value_type)
    elif pa.types.is_floating(kind):
        assert struct.pack("d", actual) == struct.pack("d", float(expected))
    elif pa.types.is_decimal(kind):
        assert actual == decimal.Decimal(str(expected))
    elif pa.types.is_temporal(kind):
        assert isinstance(actual, datetime.date)
        assert actual == type(actual).fromisoformat(expected)
    elif pa.types.is_string(kind) and actual != expected:
        assert json.loads(actual) == expected
    else:
        assert actual == expected


def assert_rows(table, rows):
    assert table.num_rows == len(rows)
    kind = pa.struct(list(table.schema))
    for actual, row in zip(table.to_pylist(), rows, strict=True):
        assert_holds(actual, row if isinstance(row, dict) else {"value": row}, kind)


def random_text(rng):
    pieces = ["a", "word ", "é", "日本", "𝄞", '"', "\\", "\n", "\0", "},{", '\n{"id":', "x" * 61]
    return "".join(rng.choices(pieces, k=rng.randrange(6)))


def random_float(rng):
    return rng.choice([round(rng.uniform(-99, 99), 2), rng.random() * 10 ** rng.randint(-300, 300)])


def random_maker(rng, depth=0):
    """A function that makes values of one random shape."""
    shape = rng.randrange(7 if depth < 3 else 5) if depth else 6
    if shape == 5:
        item = random_maker(rng, depth + 1)
        return lambda: [item() if rng.random() < 0.9 else None for _ in range(rng.randrange(4))]
    if shape == 6:
        members = {
            f"k{i}{random_text(rng)}".replace("\0", ""): random_maker(rng, depth + 1)
            for i in range(rng.randint(1, 6))
        }
        presence = rng.choice([1, 0.9, 0.5])
        return lambda: {
            key: make() if rng.random() < 0.9 else None
            for key, make in members.items()
            if rng.random() < presence
        }
    return [
        lambda: random_text(rng),
        lambda: random_float(rng),
        lambda: rng.randint(-(2**63), 2**63 - 1) >> rng.randrange(64),
        lambda: rng.random() < 0.5,
        lambda: rng.choice([1, 1, 1, "one", [1], {"k": 1}]),
    ][shape]


def random_tuning(rng):
    return {"threads": rng.choice([1, 2, 8]), "chunk_size": rng.choice([1, 17, 300, 5000, 1 << 20])}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(12))
def test_random_rows_round_trip(layout, seed):
    rng = random.Random(f"{layout}{seed}")
    make = random_maker(rng)
    rows = [{"id": i, **make()} for i in range(rng.randint(3, 120))]
    text = LAYOUTS[layout](rows, ensure_ascii=rng.random() < 0.5)
    table = read(text, **random_tuning(rng))
    assert_rows(table, rows)
    assert table.equals(read(text, **random_tuning(rng)))
    kept = rng.choice(table.column_names[1:])
    some = read(text, columns=["id", kept], filter="id >= 2", **random_tuning(rng))
    assert some.equals(table.select(["id", kept]).slice(2))


def outcome(data, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            table = read(data, **options)
        except rowmill.Error as error:
            return str(error)
    return table.schema, table.to_pylist(), [str(warning.message) for warning in caught]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("on_error", ["fail", "skip"])
def test_damage_has_one_outcome_however_the_file_is_cut(layout, on_error):
    rng = random.Random(layout)
    for _ in range(40):
        make = random_maker(rng)
        data = bytearray(LAYOUTS[layout]([make() for _ in range(8)]).encode())
        at = rng.randrange(len(data))
        data[at : at + rng.choice([0, 1, 9])] = rng.choice(
            [b"", *(bytes([b]) for b in b'{}[]",:\\\n0x')]
        )
        whole = outcome(bytes(data), on_error=on_error, threads=1)
        assert outcome(bytes(data), on_error=on_error, **random_tuning(rng)) == whole


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
def test_every_good_line_survives_its_cut_off_neighbours():
    rng = random.Random(1)
    rows = [{"id": i, "tags": [{"k": random_text(rng)}], "geo": {"x": i}} for i in range(400)]
    lines = [json.dumps(row, separators=(",", ":")) for row in rows]
    cut = set(rng.sample(range(400), 120))
    text = "\n".join(s[: rng.randrange(1, len(s))] if i in cut else s for i, s in enumerate(lines))
    scan = rowmill.scan(text.encode(), format="json", on_error="skip", chunk_size=512)
    assert scan.to_arrow().to_pylist() == [row for row in rows if row["id"] not in cut]
    assert scan.report.rows_rejected == len(cut)


def test_sparse_keys_in_any_order():
    rng = random.Random(2)
    rows = [{f"key{k}": k + i for k in rng.sample(range(500), 8)} for i in range(600)]
    assert_rows(read(LAYOUTS["lines"](rows)), rows)


def test_dropped_objects_may_have_ever_new_keys():
    rows = [{"id": i, "seen": {f"user{i}": [i]}, f"extra{i}": i} for i in range(20_000)]
    assert read(LAYOUTS["lines"](rows), columns=["id"])["id"].to_pylist() == list(range(20_000))


def test_keys_and_items_that_first_appear_after_the_head():
    table = read('{"a":1,"t":[]}\n' * 100_000 + '{"a":2,"t":["x"],"b":9}\n')
    assert table.slice(99_999).to_pylist() == [
        {"a": 1, "t": [], "b": None},
        {"a": 2, "t": ["x"], "b": 9},
    ]


@pytest.mark.parametrize("layout", ["lines", "array"])
def test_one_huge_value(layout):
    rows = [{"t": "é\n" + "x" * 15_000_000}, {"t": "y"}]
    assert read(LAYOUTS[layout](rows)).to_pylist() == rows


def test_rows_stream_out_of_one_huge_object():
    text = json.dumps({"issuer": "X", "items": [{"c": i} for i in range(300_000)]})
    options = {"rows": "/items", "context": {"issuer": "/issuer"}, "chunk_size": 1 << 16}
    batches = list(rowmill.scan(text.encode(), **options).batches())
    table = pa.Table.from_batches(batches)
    assert len(batches) > 1
    assert table["c"].to_pylist() == list(range(300_000))
    assert table["issuer"].unique().to_pylist() == ["X"]


def test_a_first_line_longer_than_the_head(tmp_path):
    text = LAYOUTS["lines"]([{"items": [{"c": 1}] * 150_000}, {"items": []}])
    (tmp_path / "a.jsonl").write_text(text)
    assert rowmill.read(tmp_path / "a.jsonl").num_rows == 2
    with pytest.warns(rowmill.RowmillWarning, match="several top-level values"):
        assert read(text).num_rows == 150_000
    assert read(text, rows="/").num_rows == 2


@pytest.mark.parametrize("opener", ["[", '{"a":'])
def test_endless_nesting_is_refused(opener):
    with pytest.raises(rowmill.LimitError, match="max_depth"):
        read(opener * 100_000)


def test_the_test_suite_is_accepted(corpus):
    paths = sorted((corpus / "json" / "JSONTestSuite").glob("y_*"))
    assert paths
    for path in paths:
        value = json.loads(path.read_bytes())
        table = read(path, rows="/")
        assert table.num_rows == (len(value) if isinstance(value, list) else 1), path.name
        read(path)


def test_the_test_suite_is_refused(corpus):
    paths = sorted((corpus / "json" / "JSONTestSuite").glob("n_*"))
    accepted = set()
    for path in paths:
        try:
            read(path)
            accepted.add(path.name)
        except rowmill.ParseError:
            pass
    assert accepted == VALID_AS_A_SEQUENCE | WRITTEN_BY_PYTHON


@pytest.mark.filterwarnings("ignore:.*outside the rows")
@pytest.mark.parametrize(
    ("name", "key", "count"),
    [
        ("apache_builds.json", "jobs", 875),
        ("cbu_rates_strings.json", None, 75),
        ("citm_catalog.json", "performances", 243),
        ("earthquakes.geojson", "features", 1707),
        ("nbg_rates_wrapped.json", "currencies", 43),
        ("penguins.json", None, 344),
        ("political_contributions.json", None, 58),
        ("switzerland.geojson", "features", 1),
    ],
)
def test_real_documents_need_no_options(corpus, name, key, count):
    path = corpus / "json" / name
    rows = json.loads(path.read_bytes())
    if key is not None:
        rows = (rows[0] if isinstance(rows, list) else rows)[key]
    assert len(rows) == count
    table = rowmill.read(path)
    assert_rows(table, rows)
    assert table.equals(rowmill.read(path, threads=8, chunk_size=4096))


def test_real_lines_of_arrays(corpus):
    path = corpus / "json" / "amazon_cellphones.ndjson"
    rows = [json.loads(line) for line in path.read_bytes().splitlines()]
    assert len(rows) == 793
    assert_rows(rowmill.read(path), rows)
