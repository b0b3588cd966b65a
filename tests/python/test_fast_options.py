"""Options that keep a read on its fast paths give the table that a plain read of the same rows
would. The inputs are long enough for those paths to switch on, and have rare surprises that switch
them off again."""

import json
import random

import pyarrow as pa
import pytest

import rowmill
from support import read_every_way, warned

ROWS = 700


def _random_rows(dice, is_flat):
    def rarely(usual, *others):
        return dice.choice(others) if dice.random() < 0.006 else usual

    rows = []
    for number in range(ROWS):
        row = {
            "id": number,
            "count": rarely(dice.randrange(99), 2.5, None, 10**12),
            "note": rarely(f"note {number}", None, "a, b & c" * 9),
            "late": rarely(None, 7),
        }
        if not is_flat:
            row["box"] = {"w": rarely(number, 0.5), "h": rarely(None, 1)}
            row["tag"] = [{"n": rarely(n, 1.5)} for n in range(dice.randint(2, 3))]
            row[f"new{number}"] = rarely(None, 1)
        row["keep"] = "yes" if number == 0 or dice.random() < 0.96 else "no"
        rows.append(row)
    return rows


def _without_nulls(value):
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    return value


def _element(name, value):
    if isinstance(value, list):
        return "".join(_element(name, item) for item in value)
    if isinstance(value, dict):
        inside = "".join(_element(*member) for member in _without_nulls(value).items())
        return f"<{name}>{inside}</{name}>"
    return f"<{name}>{str(value).replace('&', '&amp;')}</{name}>"


def _csv_line(row):
    cells = ("" if value is None else str(value) for value in row.values())
    return ",".join(f'"{cell}"' if "," in cell else cell for cell in cells)


# For each format: how it writes a row, a file, and a row that turns out malformed at its very end.
FORMATS = {
    "csv": (_csv_line, "id,count,note,late,keep\r\n{}\r\n", lambda line: line + ",x"),
    "jsonl": (lambda row: json.dumps(_without_nulls(row)), "{}\n", lambda line: line[:-1] + ",}"),
    "xml": (
        lambda row: _element("row", row),
        "<rows>\n{}\n</rows>",
        lambda line: line.replace("</keep>", "</peek>"),
    ),
}


def _file(suffix, lines):
    return FORMATS[suffix][1].format("\r\n".join(lines)).encode()


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("seed", range(2))
def test_rows_that_are_left_out_leave_no_trace(suffix, seed, tmp_path):
    write, _, spoil = FORMATS[suffix]
    rows = _random_rows(random.Random(seed), suffix == "csv")
    rows[0] |= {"count": 2.5, "late": 7}
    if suffix != "csv":
        rows[0] |= {"box": {"w": 0.5, "h": 1}, "tag": [{"n": 1.5}] * 2}
    path = tmp_path / f"in.{suffix}"
    path.write_bytes(_file(suffix, [write(row) for row in rows if row["keep"] == "yes"]))
    expected = rowmill.read(path)
    names = [name for name in expected.column_names if name != "keep"]

    path.write_bytes(_file(suffix, map(write, rows)))
    table = read_every_way(path, filter="keep = 'yes' and id >= 0", file_column="file")
    assert table.select(expected.column_names) == expected
    assert table["file"] == pa.chunked_array([[str(path)] * len(expected)])
    assert len(rowmill.read(path, filter="file is null", file_column="file")) == 0

    # This value would widen its column. Only within the first MiB may a rejected row do so.
    rows = [row if row["keep"] == "yes" else row | {"late": 0.5} for row in rows]
    padding = [write(rows[0] | {"note": "x" * 2**17})] * 9
    table = rowmill.read(
        _file(suffix, [*padding, *map(write, rows)]), filter="keep <> 'no'", columns=names
    )
    assert table[len(padding) :] == expected.select(names)

    lines = [write(row) if row["keep"] == "yes" else spoil(write(row)) for row in rows]
    path.write_bytes(_file(suffix, lines))
    table, _ = warned(read_every_way, path, on_error="skip")
    assert table == expected


@pytest.mark.parametrize("suffix", FORMATS)
def test_null_values_and_narrow_types_hold_in_every_format(suffix):
    dice = random.Random(0)
    counts = [dice.choice([-999, -99, 0, 7, 300]) for _ in range(ROWS)]
    notes = [dice.choice(["NA", "NAB", "N", "R&D", "R&Ds", "x"]) for _ in range(ROWS)]
    rows = [
        {"id": count, "count": count, "note": note, "late": 1.25, "keep": "yes"}
        for count, note in zip(counts, notes, strict=True)
    ]
    nulls = ["-999", "0", "NA", "R&D"]
    types = {"count": "int16", "late": "decimal(5,2)"}
    source = _file(suffix, map(FORMATS[suffix][0], rows))
    for options in ({}, {"on_error": "skip"}, {"filter": "late > 1"}):
        table = rowmill.read(source, null_values=nulls, types=types, **options)
        for name, values in (("id", counts), ("count", counts), ("note", notes)):
            assert table[name].to_pylist() == [None if str(v) in nulls else v for v in values]
        assert set(map(str, table["late"].to_pylist())) == {"1.25"}
