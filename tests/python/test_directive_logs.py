"""W3C and Zeek logs, which name their fields in directives."""

import datetime as dt
import random

import pyarrow as pa
import pytest

import rowmill
from accounting import read_counted, read_counted_every_way

ZEEK = "#separator \\x09\n#set_separator\t,\n#empty_field\t(empty)\n#unset_field\t-\n#path\tconn\n"

# What starts a log, what names its fields, and what separates values.
DIALECTS = {"w3c": ("#Software: IIS\n", "#Fields: ", " "), "zeek": (ZEEK, "#fields\t", "\t")}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", DIALECTS)
def test_fields_may_change_anywhere(name, seed, tmp_path):
    start, directive, separator = DIALECTS[name]
    rng = random.Random(seed)
    log, rows = "", []
    for _ in range(12):
        fields = rng.sample(["a", "cs(b)", "c.d", "e-f", "g"], 3)
        log += start + directive + separator.join(fields) + "\n"
        for _ in range(rng.randrange(9)):
            row = {field: rng.randrange(99) for field in fields if rng.random() < 0.8}
            log += separator.join(str(row.get(field, "-")) for field in fields) + "\n"
            rows.append(row)
    path = tmp_path / "a.log"
    path.write_text(log)
    table, left_out, warnings = read_counted_every_way(path)
    assert [{k: v for k, v in row.items() if v is not None} for row in table.to_pylist()] == rows
    assert (left_out, warnings) == ({"comment": 12}, [])
    parts = rowmill.scan(path, format=name).partitions(3)
    assert pa.concat_tables(part.to_arrow() for part in parts).equals(table)


def test_zeek_values_have_the_types_that_the_log_gives():
    log = ZEEK + (
        "#fields\tts\tuid\tok\ttook\tports\n#types\ttime\tstring\tbool\tinterval\tset[port]\n"
        "1709287200.000250\t12\tT\t0.500000\t80,443\n1709287200.5\t(empty)\tF\t-\t(empty)\n#close\tx\n"
    )
    start = dt.datetime(2024, 3, 1, 10, tzinfo=dt.UTC)
    assert rowmill.read(log.encode()).to_pydict() == {
        "ts": [start.replace(microsecond=250), start.replace(microsecond=500_000)],
        "uid": ["12", ""],
        "ok": [True, False],
        "took": [0.5, None],
        "ports": [[80, 443], []],
    }
    as_text = rowmill.read(log.encode(), types={"ts": "string", "ports": "string"}).to_pylist()[0]
    assert (as_text["ts"], as_text["ports"]) == ("1709287200.000250", "80,443")


@pytest.mark.parametrize(
    ("fields", "line", "value"),
    [
        ("a b", '"x ""y"" z" 1', 'x "y" z'),
        ("a b", '"x 1', '"x'),
        ("a b", "x y\t1", "x y"),
        ("a,b", '"x,y",1', "x,y"),
    ],
)
def test_w3c_values_may_be_quoted_and_have_other_separators(fields, line, value):
    log = f"#Fields: {fields}\r\n{line}\r\n"
    assert rowmill.read(log.encode()).to_pylist() == [{"a": value, "b": 1}]


def test_a_line_of_another_width_is_malformed():
    log = b"#Fields: a b\n1 2\n3\n4 5\n"
    with pytest.raises(rowmill.ParseError, match="3: the line has 1 value, but #Fields names 2"):
        rowmill.read(log)
    assert read_counted(log, on_error="skip").table["a"].to_pylist() == [1, 4]
    with pytest.raises(rowmill.ParseError, match="no #fields line"):
        rowmill.read(b"1\t2\n", format="zeek")
