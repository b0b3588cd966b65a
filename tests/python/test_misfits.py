"""Columns that are nearly typed, spellings that siblings settle, and `inspect` on bad content."""

import datetime
import gzip
import os
import random
import shlex
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from rowmill._cli.hints import spell_as_flags
from support import COMMAND, csv_of, read_every_way, run_command, warned

NUMBERS = [str(number) for number in range(25)]
DAYS = [f"{day}.01.2024" for day in range(10, 20)]


@pytest.mark.parametrize(
    ("values", "first", "line", "cure"),
    [
        (["1.5", "NA", "\\N"], "NA", 3, "clean"),
        (["NaN", "2"], "NaN", 2, "clean"),
        (["$1.80", "$2.00"], "$1.80", 2, "clean"),
        (["2024-01-05", "-"], "-", 3, "clean"),
        (["3", "-8,78"], "-8,78", 3, "decimal_comma"),
        (["kg", "1", "2"], "kg", 2, "clean"),
        (["1", "2", "Total"], "Total", 4, "clean"),
        ([*NUMBERS[:5], "unknown"], "unknown", 7, "null_values"),
        ([*NUMBERS, "<0.5"], "<0.5", 27, "types"),
    ],
)
def test_a_nearly_typed_column_names_its_first_misfit_and_the_cure(values, first, line, cure):
    source = csv_of(key=["k"] * len(values), v=values)
    table, [message] = warned(read_every_way, source)
    assert table["v"].to_pylist() == values
    assert f'column "v" stays text: "{first}"' in message
    assert cure in message and message.endswith(f":{line}")
    assert warned(rowmill.read, source, types={"v": "str"})[1] == []


@pytest.mark.parametrize(
    "values",
    [
        ["NA", "DE", "FR"],
        ["1", "a", "2", "b"],
        [*NUMBERS, "007"],
        ["yes", "no", "NA"],
        ["+4930123456", "+4930654321"],
        ["-", "-"],
        ["1.2.3", "1.2", "2.0.1"],
    ],
)
def test_ordinary_text_gets_no_warning(values):
    assert warned(rowmill.read, csv_of(key=["k"] * len(values), v=values))[1] == []


@pytest.mark.parametrize("date_format", ["%d.%m.%Y", {"v": "%d.%m.%Y"}])
def test_a_value_that_misses_the_format_is_named(date_format):
    source = csv_of(key=["k"] * 11, v=[*DAYS, "31.02.2024"])
    [message] = warned(read_every_way, source, date_format=date_format)[1]
    assert '"31.02.2024" does not follow the format' in message


@pytest.mark.parametrize("seed", range(3))
def test_the_first_misfit_is_the_same_however_the_file_is_read(seed, tmp_path):
    dice = random.Random(seed)
    values = [str(dice.randrange(1000)) for _ in range(6000)]
    start = dice.choice([0, 3000])
    places = sorted(dice.sample(range(start, 6000), 5))
    for place in places:
        values[place] = dice.choice(["NA", "NULL", "-"])
    path = tmp_path / "in.csv"
    path.write_bytes(csv_of(padding=["x" * 400] * 6000, v=values))
    ways = [
        lambda scan: scan.to_arrow(),
        lambda scan: list(scan.batches()),
        lambda scan: scan.lazy().collect(),
        lambda scan: scan.write(tmp_path / "out.parquet"),
        lambda scan: scan.partitions(3),
    ]
    for way in ways:
        scan = rowmill.scan(path, threads=2, chunk_size=dice.choice([20_000, 300_000, None]))
        [message] = warned(way, scan)[1]
        assert f'"{values[places[0]]}"' in message and message.endswith(f":{places[0] + 2}")


def test_unicode_signs_and_spaces_are_numbers():
    source = "a;b\n−1,5;1\u00a0234\n2;12\u202f345\u202f678\n".encode()
    table, messages = warned(read_every_way, source)
    assert (table.to_pydict(), messages) == ({"a": [-1.5, 2], "b": [1234, 12345678]}, [])


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (b'v,w\n"6,718","1,234.5"\n', 6718),
        (b"v;w\n6,718;2,5\n", 6.718),
        (b"v,w\n03/04/2024,25/12/2024\n", datetime.date(2024, 4, 3)),
        (b"v,w\n03/04/2024,12/25/2024\n", datetime.date(2024, 3, 4)),
    ],
)
def test_siblings_settle_an_ambiguous_column(source, expected):
    for options in ({}, {"columns": ["v"]}, {"types": {"w": "string"}}):
        table, messages = warned(read_every_way, source, **options)
        assert (table["v"].to_pylist(), messages) == ([expected], [])
    assert rowmill.read([source, source])["v"].to_pylist() == [expected] * 2


@pytest.mark.parametrize(
    "source",
    [
        b"v;w;x\n6,718;2,5;2.5\n",
        b"v,w,x\n03/04/2024,25/12/2024,12/25/2024\n",
        b"v,w\n03/04/2024,25.12.2024\n",
    ],
)
def test_siblings_that_disagree_or_differ_settle_nothing(source):
    table, [message] = warned(read_every_way, source)
    assert table.schema.field("v").type == pa.string() and "stays text" in message


def test_a_later_value_overrules_the_siblings(tmp_path):
    path = tmp_path / "in.csv"
    filler = f"03/04/2024,25/12/2024,{'x' * 500}\n" * 3000
    path.write_text(f"v,w,x\n{filler}12/25/2024,25/12/2024,x\n")
    assert rowmill.read(path, threads=2, chunk_size=99_000)["v"][0].as_py() == datetime.date(
        2024, 3, 4
    )
    rowmill.scan(path).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet")["v"][0].as_py() == datetime.date(2024, 3, 4)


def test_columns_with_one_cure_share_a_warning():
    missing = {f"m{number}": ["1", "NA", "3"] for number in range(8)}
    days = dict.fromkeys("de", ["03/04/2024"] * 3)
    source = csv_of(**missing, **days, comma=["3", "-8,78", "4"])
    first, second, third = warned(read_every_way, source)[1]
    assert first.startswith('column "m0" stays text')
    assert first.endswith('; likewise "m1", "m2", "m3", "m4", "m5" and 2 more; first at <bytes>:3')
    assert second.startswith('column "d" stays text') and second.endswith('; likewise "e"')
    assert "decimal_comma" in third and "likewise" not in third


def test_the_command_takes_common_type_names_and_hints_at_flags():
    flags = ["--types", "a=int", "--null-values", "-999,NA"]
    result = run_command("convert", "-", "-", *flags, stdin=b"a\n-999\nx\n")
    assert b'"x" is not an int64 (try --null-values or --on-error)' in result.stderr


def test_only_options_are_spelled_as_flags():
    message = 'skip_rows.csv:2: column "on_error": the rows (set rows, or try infer="all" in types)'
    assert spell_as_flags(message) == (
        'skip_rows.csv:2: column "on_error": the rows (set --rows, or try --infer all in --types)'
    )


ROWS = b"".join(b"r%d,%d\n" % (number, number) for number in range(100))


@pytest.mark.parametrize(
    ("content", "cures", "rows"),
    [
        (b"name,n\n" + ROWS + b"K\xf6ln,1\n", ["encoding"], 101),
        (b"n\xe4me,n\n" + ROWS + b"x,NA\n", ["encoding", "clean"], 101),
        (b"name,n\n" + ROWS + b"short\n" + ROWS, ["pad_rows"], 201),
        (b"name,n\n" + ROWS + b"too,long,row\n" + ROWS, ["on_error", "rejects"], 200),
        (b"name,n\n" + ROWS + b"Source: a survey\n", ["skip_footer"], 100),
        (b"name,n\n" + ROWS + b"x,$(touch 'pwned');`x`\n", ["null_values"], 101),
        (b'{"n": 1}\n' * 9 + b'{"n": }\n{"n": 2}\n', ["on_error", "rejects"], 10),
    ],
)
def test_inspect_prints_a_command_that_works(content, cures, rows, tmp_path):
    path = tmp_path / "it's here.txt"
    path.write_bytes(content)
    found = warned(rowmill.inspect, path)[0]
    assert list(found.cures) == cures
    assert found.first_rows.num_rows == 5 and found.command in repr(found)
    command = found.command.replace("rowmill", shlex.join(COMMAND), 1)
    subprocess.run(["bash", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    table = pq.read_table(tmp_path / "it.parquet")
    assert (table.num_rows, table["n"].type) == (rows, pa.int64())
    assert "pwned" not in os.listdir(tmp_path)


@pytest.mark.parametrize("seed", range(2))
def test_inspect_never_fails_on_content(seed):
    dice = random.Random(seed)
    samples = [
        b"name,n\n" + ROWS[:90],
        b'<?xml version="1.0"?><a><b c="1">x</b><b c="2">&amp;</b></a>',
        b'[{"a": [1, {"b": null}]}, {"a": "2024-01-05"}]',
        b'level=info msg="a b"\nlevel=warn n=1\n',
        gzip.compress(b"name,n\n" + ROWS),
        b"PAR1\x15\x04\x00\x00",
        b"PK\x03\x04" + bytes(40),
    ]
    for _ in range(40):
        content = bytearray(dice.choice(samples))
        for _ in range(dice.randrange(4)):
            at = dice.randrange(len(content) + 1)
            content[at : at + dice.choice([0, 1, 1, 50])] = dice.choice(
                [b'"', b"\xff", b"\0", b"<"]
            )
        found = warned(rowmill.inspect, bytes(content))[0]
        assert (found.command in found.describe()) == bool(found.cures or not found.faults)
        try:
            warned(rowmill.read, bytes(content))
        except rowmill.Error:
            assert found.faults, content
        else:
            assert not found.faults, content
