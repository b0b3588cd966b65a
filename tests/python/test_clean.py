"""`clean`, `null_values` by column and epoch times."""

import datetime
import json
import math
import random
import re
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import csv_of, read_every_way, run_command, warned

UTC = datetime.UTC


def column_of(values, **options):
    source = csv_of(key=["k"] * len(values), v=values)
    table, messages = warned(read_every_way, source, clean=True, **options)
    return table["v"].to_pylist(), messages


@pytest.mark.parametrize(
    ("values", "expected", "changes"),
    [
        (["NA", "1", "N/A", "NULL", "\\N", "-", "#N/A"], [None, 1, *[None] * 5], "6 to null"),
        (["+60.5", "(12.50)", "12.50-", "inf", "3"], [60.5, -12.5, -12.5, math.inf, 3], "4 to num"),
        (["$1,234.50", "-$2", "($3)", "4"], [1234.5, -2, -3, 4], "3 to numbers"),
        (["12.5%", "-7%", "n/a"], [0.125, -0.07, None], "1 to null, 2 to numbers"),
        (["1.234,50 €", "2 €"], [1234.5, 2], "2 to numbers"),
        (["t", "f", "\\N"], [True, False, None], "1 to null, 2 to bools"),
        (["Yes", "no", "true"], [True, False, True], "2 to bools"),
        (["2024-01-05", "NaN", "-"], [datetime.date(2024, 1, 5), None, None], "2 to null"),
    ],
)
def test_spreadsheet_spellings_are_read_and_counted(values, expected, changes):
    read, [message] = column_of(values)
    assert read == expected
    assert f'column "v": {changes}' in message


@pytest.mark.parametrize(
    "values",
    [
        ["NA", "DE", "-", "12%"],
        ["$5", "€6"],
        ["$5", "6%"],
        ["+4930123456", "+4930654321"],
        ["007", "NA"],
        ["F", "F"],
        ["t", "n"],
        ["NA", "NA"],
    ],
)
def test_text_columns_are_untouched(values):
    assert column_of(values) == (values, [])


def test_nan_makes_floats():
    (first, second), _ = column_of(["1", "NaN"])
    assert first == 1.0 and math.isnan(second)


def test_declared_types_are_cleaned_too():
    assert column_of(["$1.80", "NA"], types={"v": "decimal(5,2)"})[0] == [Decimal("1.80"), None]
    assert column_of(["NA"], types={"v": "string"}) == (["NA"], [])
    with pytest.raises(rowmill.ParseError, match="try clean"):
        rowmill.read(b"v\n$5\n", types={"v": "int8"})


def test_units_and_totals_are_skipped_and_counted():
    source = b"site,mass,speed\n,kg,m/s\na,1,2.5\nb,2,3.5\nTotal:,3,6\n,,\n\n"
    table, [message] = warned(read_every_way, source, clean=True)
    assert table.to_pydict() == {"site": ["a", "b"], "mass": [1, 2], "speed": [2.5, 3.5]}
    assert "units" in message and "totals" in message
    scan = rowmill.scan(source, clean=True)
    assert warned(scan.count)[0] == 2
    assert scan.report.left_out == {"units": 2, "totals": 3}


@pytest.mark.parametrize(
    "source",
    [
        b"sex,n\nmale,1\nTotal,1\nmale,2\nTotal,2\n",
        b"name,city,n\nShell,London,1\nTotal,Paris,2\n",
        b"name,n\nTotal,1\nShell,2\n",
        b"name,n,m\na,NA,1\nb,1,2\n",
        b"name,n\na,NA\nb,1\nc,2\n",
        b'name,n\n"a\nTotal,1",2\n',
    ],
)
def test_rows_of_data_are_not_taken_for_units_or_totals(source):
    rows = warned(read_every_way, source, clean=True)[0].num_rows
    assert rows == warned(rowmill.read, source)[0].num_rows


def test_null_values_by_column():
    source = b'country,temp,note\nNA,-999,"a,b"\nDE,3,-999\n?, -999 ,"say ""no"""\n'
    nulls = {"TEMP": -999, "note": ["a,b", 'say "no"'], None: "?"}
    expected = {
        "country": ["NA", "DE", None],
        "temp": [None, 3, None],
        "note": [None, -999, None],
    }
    assert read_every_way(source, null_values=nulls).to_pydict() == expected
    flags = ["--null-values", "temp=-999,NA", "--null-values", "?", "--null-values"]
    result = run_command("convert", "-", "-", *flags, 'note="a,b","say ""no"""', stdin=source)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert pa.Table.from_pylist(rows).to_pydict() == expected
    with pytest.raises(rowmill.PlanError, match="temp"):
        rowmill.read(source, null_values={"tmp": "NA"})


def test_null_values_of_an_element_cover_its_text():
    source = b'<r><a><t>-9</t><u>-9</u></a><a><t unit="C">-9</t><u>1</u></a><a><t>2</t></a></r>'
    table = read_every_way(source, rows="a", null_values={"t": ["-9"]}, flatten=True)
    assert table["t._text"].to_pylist() == [None, None, 2]
    assert table["u"].to_pylist() == [-9, 1, None]


@pytest.mark.parametrize(("unit", "zeros"), [("s", 0), ("ms", 3), ("us", 6), ("ns", 9)])
@pytest.mark.parametrize("layout", ["id,at\n{}", '{{"id":{},"at":{}}}', '{{"id":{},"at":"{}"}}'])
def test_epoch_times(unit, zeros, layout):
    seconds = [1700000000, -86400, *range(1700000001, 1700000020)]
    if layout.startswith("id"):
        source = layout.format("".join(f"1,{s * 10**zeros}\n" for s in seconds))
    else:
        source = "\n".join(layout.format(1, s * 10**zeros) for s in seconds)
    options = {"timestamp_format": {"at": f"epoch_{unit}"}}
    for types in (None, {"at": "timestamp[s,UTC]"}):
        table, messages = warned(read_every_way, source.encode(), types=types, **options)
        assert table.schema.field("at").type.tz == "UTC" and messages == []
        assert table["at"].to_pylist() == [datetime.datetime.fromtimestamp(s, UTC) for s in seconds]


def test_an_epoch_format_for_all_columns_warns_of_ids():
    source = b'{"id":1,"at":1700000000.25}'
    table, [message] = warned(rowmill.read, source, timestamp_format="epoch_s")
    assert table["at"][0].as_py() == datetime.datetime.fromtimestamp(1700000000.25, UTC)
    assert 'column "id"' in message


# Each spelling gives a text, its value, and whether `clean` changes it.
def _plain(dice):
    number = dice.randrange(-5000, 5000)
    return str(number), number, False


def _money(dice):
    cents = dice.randrange(1, 10 ** dice.randrange(1, 9))
    form, sign = dice.choice([("${}", 1), ("-${}", -1), ("(${})", -1), ("{}-", -1)])
    return form.format(f"{cents / 100:,.2f}"), sign * cents / 100, True


def _percent(dice):
    tenths = dice.randrange(2000)
    return f"{tenths / 10}%", tenths / 1000, True


def _truth(dice):
    text = dice.choice(["yes", "No", "t", "f", "true", "FALSE"])
    return text, text[0] in "yt", len(text) < 4


def _day(dice):
    day = datetime.date(2024, 1, 13) + datetime.timedelta(dice.randrange(15))
    return f"{day:%d/%m/%Y}", day, False


def _word(dice):
    text = dice.choice(["NA", "ant", "bee", "$5", "-"])
    return text, text, False


def _random_column(dice, spell, rows):
    share = 0 if spell is _word else dice.choice([0, 0.05, 0.5])
    leading = 0 if spell is _word else dice.choice([0, 0, rows // 2])
    return [
        (dice.choice(["NA", "-", "null", " N/A "]), None, True)
        if row < leading or dice.random() < share
        else spell(dice)
        for row in range(rows)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_every_way_of_reading_gives_the_meant_values_and_counts(seed, tmp_path):
    dice = random.Random(seed)
    spellings = [_plain, _money, _percent, _truth, _day, _word]
    cells = {spell.__name__[1:]: _random_column(dice, spell, 300) for spell in spellings}
    texts = {name: [cell[0] for cell in column] for name, column in cells.items()}
    expected = {name: [cell[1] for cell in column] for name, column in cells.items()}
    changes = [sum(column[row][2] for column in cells.values()) for row in range(300)]
    source = csv_of(**texts)
    if seed % 2:
        rows = (
            "".join(f"<{name}>{texts[name][row]}</{name}>" for name in texts) for row in range(300)
        )
        source = f"<r>{''.join(f'<a>{row}</a>' for row in rows)}</r>".encode()

    def written(scan):
        scan.write(tmp_path / "out.parquet")
        return pq.read_table(tmp_path / "out.parquet")

    def streamed(scan):
        return pa.Table.from_batches(list(scan.batches()))

    def collected(scan):
        return scan.lazy().collect().to_arrow()

    def check(outcome, kept):
        table, messages = outcome
        assert table.to_pydict() == {n: [v[row] for row in kept] for n, v in expected.items()}
        [count] = re.findall(r"clean changed (\d+)", "\n".join(messages))
        assert int(count) == sum(changes[row] for row in kept)

    check(warned(read_every_way, source, clean=True), range(300))
    for way in (written, streamed, collected):
        check(warned(way, rowmill.scan(source, clean=True, chunk_size=900, threads=2)), range(300))
    kept = [
        row
        for row in range(300)
        if expected["plain"][row] is None or (expected["money"][row] or 0) > 1
    ]
    condition = "plain IS NULL OR money > 1"
    check(warned(read_every_way, source, clean=True, filter=condition, on_error="skip"), kept)


@pytest.mark.parametrize("seed", range(4))
def test_null_values_give_what_empty_cells_would(seed):
    dice = random.Random(seed)
    words = dice.sample(["-999", "NA", "0", "1900-01-01", "x", "false", "-9999.0000", "n. a."], 4)
    makers = {
        "i": lambda: str(dice.randrange(-1000, 1000)),
        "small": lambda: str(dice.randrange(-128, 128)),
        "f": lambda: f"{dice.randrange(-9999, 9999) / 8:.3f}",
        "d": lambda: f"1900-01-{dice.randrange(1, 29):02}",
        "b": lambda: dice.choice(["true", "false"]),
        "s": lambda: dice.choice(["xy", "NAN", "N", "x y", "-9990"]),
    }

    def cell(make):
        return dice.choice(words) + dice.choice(["", "", " "]) if dice.random() < 0.1 else make()

    texts = {name: [cell(make) for _ in range(400)] for name, make in makers.items()}
    blanked = {n: ["" if t.strip() in words else t for t in column] for n, column in texts.items()}
    types = {"small": "int8", "f": dice.choice(["float32", "decimal(8,3)", "float64"])}
    nulls = dict.fromkeys(texts, words) if seed % 2 else words
    expected = rowmill.read(csv_of(**blanked), types=types)
    assert read_every_way(csv_of(**texts), types=types, null_values=nulls) == expected
    lines = (" ".join(f'{n}="{texts[n][row]}"' for n in texts) for row in range(400))
    logged = "\n".join(lines).encode()
    types = expected.schema
    assert read_every_way(logged, format="logfmt", types=types, null_values=nulls) == expected
    objects = "\n".join(json.dumps({n: texts[n][row] for n in texts}) for row in range(400))
    escaped = objects.replace('"N', '"\\u004e', 20).encode()
    assert read_every_way(escaped, types=types, null_values=nulls) == expected
