"""Bytes that are not UTF-8, and lone surrogates, under on_error="null"."""

import json
import random

import pytest

import rowmill
from accounting import read_counted, read_counted_every_way

# What starts a file, the record of three values, what ends the file, and the options.
FORMATS = {
    "csv": (b"a,b,c\n", b'%b,"%b",%b\n', b"", {}),
    "jsonl": (b"", b'{"a":"%b","b":"%b","c":"%b"}\n', b"", {}),
    "json": (b'{"rows":[', b'{"a":"%b","b":"\\u0041%b","c":"%b"},', b"{}]}", {}),
    "xml": (b"<t>", b'<r a="%b"><b>%b</b><c>%b</c></r>', b"</t>", {}),
    "logfmt": (b"", b'a=%b b="%b" c=%b\n', b"", {}),
    "regex": (b"", b"%b %b %b\n", b"", {"pattern": r"(?<a>\w+) (?<b>\w+) (?<c>.*)"}),
    "w3c": (b"#Fields: a b c\n", b"%b %b %b\n", b"", {}),
}


@pytest.mark.parametrize("extra", [{}, {"filter": "a is null or a <> 'ü3'"}, {"drop": ["b"]}])
@pytest.mark.parametrize("name", FORMATS)
def test_only_the_bad_values_become_null(name, extra):
    start, record, end, options = FORMATS[name]
    rng = random.Random(name)
    spoilers = [b"\xe9", b"\xf0\x9f", b"\xed\xa0\x80"] + [b"\\ud83d", b"\\udc00"] * ("json" in name)
    clean = [[f"ü{n % 7}".encode(), f"é{n}".encode(), b"%d" % n] for n in range(60)]
    spoiled = {(rng.randrange(60), rng.randrange(3)) for _ in range(15)}
    rows = [
        [value + rng.choice(spoilers) * ((n, i) in spoiled) for i, value in enumerate(row)]
        for n, row in enumerate(clean)
    ]

    def write(rows):
        return start + b"".join(record % tuple(row) for row in rows) + end

    expected = read_counted(write(clean), **options).table.to_pylist()
    for n, i in spoiled:
        expected[n]["abc"[i]] = None
    if "filter" in extra:
        expected = [row for row in expected if row["a"] != "ü3"]
    if "drop" in extra:
        expected = [{"a": row["a"], "c": row["c"]} for row in expected]
    table, _, warnings = read_counted_every_way(write(rows), on_error="null", **options, **extra)
    table.validate(full=True)
    assert table.to_pylist() == expected
    assert len(warnings) == 1


def test_a_nulled_value_is_in_the_rejects_file_with_its_column(tmp_path):
    source = b'{"a":{"b":["x","\xff","y"]}}\n{"a":{"b":["\\ud800"]}}\n'
    outcome = read_counted(source, on_error="null", rejects=tmp_path / "rejects")
    assert outcome.table["a"].to_pylist() == [{"b": ["x", None, "y"]}, {"b": [None]}]
    entries = [json.loads(line) for line in (tmp_path / "rejects").read_text().splitlines()]
    assert [entry["line"] for entry in entries] == [1, 2]
    assert entries[0]["column"] is None and entries[0]["reason"].startswith('column "a.b')
    assert entries[1]["column"].startswith("a.b")


@pytest.mark.parametrize(
    "source",
    [
        b'{"a":2,"\xff":1}\n' * 9,
        b'{"\xff":{"b":[1]},"a":2}\n' * 9,
        b"a=2 a=2 b\xff=1\n" * 9,
        b"<t>" + b"<r><a>2</a><b\xff>1</b\xff></r>" * 9 + b"</t>",
        b"<t>" + b'<r a="2" b\xff="1"/>' * 9 + b"</t>",
    ],
)
def test_a_value_with_a_bad_name_is_counted(source):
    table, _, warnings = read_counted_every_way(source, on_error="null")
    assert table.to_pylist() == [{"a": 2}] * 9
    assert "9 values" in warnings[0]


def test_other_modes_still_refuse_the_record():
    with pytest.raises(rowmill.ParseError, match="surrogate"):
        rowmill.read(b'{"a":"\\ud800"}\n')
    assert read_counted(b"a,b\n\xff,1\nx,2\n", on_error="skip").table.num_rows == 1
