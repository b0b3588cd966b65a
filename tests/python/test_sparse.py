"""A Parquet write keeps rare columns sparse and a read does not, so the two check each other."""

import json
import random

import pyarrow.parquet as pq
import pytest

import rowmill
from support import run_command

LEAVES = [
    lambda rng: rng.randrange(-5, 10**6),
    lambda rng: rng.choice([1, 2, 2.5]),
    lambda rng: rng.random() < 0.5,
    lambda rng: rng.choice(["", "a", "bb", "x" * 70]),
    lambda rng: f"2024-01-02T03:04:05.{rng.randrange(10**9):09}",
]


def random_shape(rng, depth, width):
    """A dictionary from each name to how often it occurs, and what it holds."""
    shape = {}
    for number in range(width):
        holds = rng.choice(LEAVES)
        if depth > 0 and rng.random() < 0.2:
            holds = random_shape(rng, depth - 1, rng.choice([1, 3, 12]))
        if rng.random() < 0.15:
            holds = [holds]
        # The share differs between the two halves of the input, so that layouts change.
        shares = [rng.choice([0, 0.003, 0.03, 0.03, 0.5, 1]) for _ in range(2)]
        shape[f"k{number}"] = shares, holds
    return shape


def random_value(rng, holds, half):
    if rng.random() < 0.05:
        return None
    if isinstance(holds, list):
        return [random_value(rng, holds[0], half) for _ in range(rng.choice([0, 1, 2, 5]))]
    if isinstance(holds, dict):
        return {
            name: random_value(rng, inner, half)
            for name, (shares, inner) in holds.items()
            if rng.random() < shares[half]
        }
    return holds(rng)


def as_json(rng, value):
    """Some keys occur twice, so that values are undone."""
    if isinstance(value, list):
        return "[" + ",".join(as_json(rng, item) for item in value) + "]"
    if not isinstance(value, dict):
        return json.dumps(value)
    pairs = [pair for pair in value.items() for _ in range(1 + (rng.random() < 0.02))]
    return "{" + ",".join(f'"{name}":{as_json(rng, inner)}' for name, inner in pairs) + "}"


def as_xml(name, value):
    if isinstance(value, list):
        return "".join(as_xml(name, item) for item in value)
    if isinstance(value, dict):
        value = "".join(as_xml(*pair) for pair in value.items())
    return f"<{name}/>" if value is None else f"<{name}>{value}</{name}>"


def random_input(rng, format):
    shape = random_shape(rng, 2, 40)
    count = 600
    rows = [{"id": row, "rare": row % 7} if row % 50 == 49 else {"id": row} for row in range(count)]
    for row in rows:
        row |= random_value(rng, shape, 2 * row["id"] // count) or {}
    if format == "xml":
        return "<r>" + "".join(as_xml("row", row) for row in rows) + "</r>"
    lines = [as_json(rng, row) for row in rows]
    # A line that is cut short is skipped, after some of its values have been put.
    return "".join((line[:-1] + "!" if rng.random() < 0.02 else line) + "\n" for line in lines)


OPTIONS = [
    {},
    {"flatten": True},
    {"filter": "id < 100 OR id > 150"},
    {"filter": "rare IS NULL OR rare > 2"},
    {"dictionary": "auto"},
    {"null_values": ["a", "2"]},
]


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize("seed", range(12))
def test_a_sparse_write_equals_a_dense_read(tmp_path, seed):
    rng = random.Random(seed)
    format = ["json", "xml"][seed // len(OPTIONS) % 2]
    source = tmp_path / f"in.{'xml' if format == 'xml' else 'jsonl'}"
    source.write_text(random_input(rng, format))
    options = OPTIONS[seed % len(OPTIONS)] | {"on_error": "skip"}
    if format == "xml":
        options["rows"] = "row"
    expected = rowmill.read(source, **options)
    for tuning in [{"threads": 1}, {"threads": 2, "chunk_size": rng.choice([20_000, 70_000])}]:
        scan = rowmill.scan(source, **options, **tuning)
        scan.write(tmp_path / "out.parquet", row_group_size=rng.choice([None, 250]))
        written = pq.read_table(tmp_path / "out.parquet")
        assert written.column_names == expected.column_names
        assert written.cast(expected.schema).to_pylist() == expected.to_pylist()


def test_timestamps_of_a_sparse_column_are_cut(tmp_path):
    lines = [f'{{"k{row % 50}":"2024-01-02T03:04:05.{row:03}000001"}}\n' for row in range(500)]
    with pytest.warns(rowmill.RowmillWarning, match="500 values lost digits"):
        rowmill.scan("".join(lines).encode()).write(tmp_path / "out.parquet", timestamp_unit="ms")
    values = pq.read_table(tmp_path / "out.parquet")["k7"].to_pylist()
    assert [value and value.microsecond for value in values] == [
        row * 1000 if row % 50 == 7 else None for row in range(500)
    ]


def test_a_head_that_is_too_large_for_one_batch_still_sets_the_types():
    rows = '<row a="1"/>' * 3000 + '<row a="2.5" late="x"/>'
    data = f"<r><h>{'x' * 20_000}</h>{rows}</r>".encode()
    table = rowmill.read(data, rows="row", context={"h": "../h"}, limit=1, dictionary="auto")
    assert table.schema.field("a").type == "double"
    assert table["late"].to_pylist() == [None]
    assert table["h"].chunk(0).dictionary.to_pylist() == ["x" * 20_000]


@pytest.mark.parametrize("threads", [1, 2])
def test_endless_namespaces_share_the_column_of_their_prefix(threads):
    rows = "".join(f'<row xmlns:n="u:{row}"><n:a>{row}</n:a></row>' for row in range(3000))
    table = rowmill.read(f"<r>{rows}</r>".encode(), threads=threads, chunk_size=5000)
    assert table.to_pydict() == {"n:a": list(range(3000))}


def test_a_footer_too_large_for_memory_is_still_whole(tmp_path):
    """Columns that arrive late must also be added to groups that have left memory."""
    names = [f"c{column}" for column in range(700)]
    rows = [dict.fromkeys(names, row) | {"s": {"x": "y" * 30_000}} for row in range(100)]
    rows += [{"s": {"x": "z" * 30_000}}] * 200 + [{"late": 1, "s": {"y": 2}}, {"c7": 0.5}]
    source = tmp_path / "in.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    rowmill.scan(source).write(tmp_path / "out.parquet", row_group_size=4)
    assert pq.read_table(tmp_path / "out.parquet").equals(rowmill.read(source))


def test_head_shows_the_start_of_lists_that_are_too_large_to_keep(tmp_path):
    rows = [{"s": {"l": [[row] * 300] * 300}} for row in range(3)] + [{"s": {"l": None}}, {}]
    source = tmp_path / "in.jsonl"
    source.write_text("".join(json.dumps(row) + "\n" for row in rows))
    lines = run_command("head", source).stdout.decode().splitlines()[3:]
    cells = [("{l: [[" + f"{row}, " * 20)[:47] + "…" for row in range(3)]
    assert lines == [*cells, "{l: null}", "null"]
