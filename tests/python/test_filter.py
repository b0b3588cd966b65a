"""Random expressions keep the rows, and compute the values, that they do in DuckDB."""

import csv
import io
import json
import random
from decimal import Decimal
from xml.sax.saxutils import escape

import duckdb
import pytest

import rowmill

WORDS = ["a", "A", "ab", "abc", "a_c", "50%", " a ", "it's", "été", "ÉTÉ", "Жук", "日本", "a" * 17]
DAYS = ["2023-12-31", "2024-01-01", "2024-02-29", "2024-11-05"]
TIMES = ["2024-01-01T00:00:00", "2024-01-01T10:30:00", "2024-02-29T23:59:59.25"]
IDS = [2**53 - 1, 2**53, 2**53 + 1, 2**62 + 1, -(2**62)]
REALS = [-1.5, 0.1, 0.2, 0.3, 2.0, 2.5, 3, 10.25, 100.0]
VALUES = {
    "i": range(-3, 13),
    "j": range(4),
    "big": IDS,
    "x": REALS,
    "s": WORDS,
    "t": WORDS,
    "flag": [True, False],
    "d": DAYS,
    "ts": TIMES,
}
TYPES = {"i": "int32", "j": "int64", "x": "float64", "s": "string", "d": "date", "ts": "timestamp"}


def make_rows(rng):
    return [
        {"row": row}
        | {name: rng.choice(pool) for name, pool in VALUES.items() if rng.random() < 0.85}
        for row in range(150)
    ]


def as_json(rows, rng):
    return "".join(json.dumps(dict(rng.sample(list(r.items()), len(r)))) + "\n" for r in rows)


def as_csv(rows, rng):
    out = io.StringIO()
    writer = csv.DictWriter(out, rng.sample(["row", *VALUES], len(VALUES) + 1))
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def as_xml(rows, _rng):
    records = ("".join(f"<{k}>{escape(str(v))}</{k}>" for k, v in row.items()) for row in rows)
    return "<d>" + "".join(f"<r>{record}</r>" for record in records) + "</d>"


def quote(text):
    return "'" + text.replace("'", "''") + "'"


class Expressions:
    def __init__(self, rng):
        self.rng = rng

    def pick(self, *choices):
        return self.rng.choice(choices)

    def number(self, depth=2):
        if depth > 0 and self.rng.random() < 0.3:
            left, right = self.number(depth - 1), self.number(depth - 1)
            # The sign of a zero, which a division shows, depends on the type that holds it.
            divided = f"{left} / {self.pick('j', 2, 0.5)}"
            joined = f"({left} {self.pick(*'+-*')} {right})"
            cast = f"try_cast({self.pick('i', 'x', 's')} AS double)"
            return self.pick(joined, divided, f"-({left})", f"coalesce({left}, {right})", cast)
        return self.pick("i", "j", "x", f"length({self.text(0)})", self.number_literal())

    def number_literal(self):
        return str(self.pick(self.rng.randint(-3, 12), self.pick(*REALS), "1e1"))

    def text(self, depth=2):
        if depth > 0 and self.rng.random() < 0.4:
            inner = self.text(depth - 1)
            replaced = f"replace({inner}, {self.text(0)}, {self.text_literal()})"
            called = f"{self.pick('lower', 'upper', 'trim', 'ltrim', 'rtrim')}({inner})"
            trimmed = f"{self.pick('ltrim', 'rtrim')}({inner}, 'ac')"
            return self.pick(called, trimmed, replaced, f"coalesce({inner}, {self.text(0)})")
        return self.pick("s", "t", self.text_literal())

    def text_literal(self):
        return quote(self.pick("", *WORDS))

    def time_literal(self):
        day, time = quote(self.pick(*DAYS)), quote(self.pick(*TIMES).replace("T", " "))
        return self.pick(f"DATE {day}", f"TIMESTAMP {time}")

    def sides(self):
        """A subject, and a maker of what it can be compared with."""
        return self.pick(
            (self.pick("i", "j", "x"), self.number_literal),
            (self.number(), self.number),
            (self.pick("s", "t"), self.text_literal),
            (self.text(), self.text),
            ("big", lambda: str(self.pick(*IDS))),
            (self.pick("d", "ts"), lambda: self.pick("d", "ts", self.time_literal())),
            (self.pick("d", "ts"), lambda: quote(self.pick(*DAYS))),
            (self.pick("coalesce(d, ts)", "try_cast(ts AS date)"), self.time_literal),
            ("flag", lambda: self.pick("TRUE", "false")),
        )

    def test(self):
        subject, other = self.sides()
        no = self.pick("", "NOT ")
        items = [other() for _ in range(self.pick(1, 3, 12))] + self.pick([], [], ["NULL"])
        pieces = self.rng.choices(
            ["%", "%", "_", "a", "é", "T", "c", "!%", "!_"], k=self.pick(1, 2, 4)
        )
        like = f"{self.pick('LIKE', 'ILIKE')} {quote(''.join(pieces))}"
        operator = self.pick("=", "!=", "<>", "<", "<=", ">", ">=")
        return self.pick(
            f"{subject} {operator} {other()}",
            f"{other()} {operator} {subject}",
            f"{subject} {no}IN ({', '.join(items)})",
            f"{subject} {no}BETWEEN {other()} AND {other()}",
            f"{subject} IS {no}NULL",
            f"{self.text()} {no}{like}" + self.pick("", " ESCAPE '!'"),
            self.pick("flag", f"flag IS {no}TRUE", "NULL", "TRUE"),
        )

    def condition(self, depth=3):
        if depth == 0 or self.rng.random() < 0.35:
            return self.test()
        left, right = self.condition(depth - 1), self.condition(depth - 1)
        joined = f"{left} {self.pick('AND', 'or')} {right}"
        return self.pick(joined, f"({joined})", f"NOT ({joined})", f"(({left}) IS NULL)")


@pytest.mark.parametrize("types", [{}, TYPES], ids=["inferred", "declared"])
@pytest.mark.parametrize("write", [as_json, as_csv, as_xml])
def test_a_random_filter_keeps_what_duckdb_keeps(write, types):
    rng = random.Random(f"{write.__name__} {len(types)}")
    data = write(make_rows(rng), rng).encode()
    database = duckdb.connect(config={"threads": 1})
    database.from_arrow(rowmill.read(data, types=types)).create("whole")
    database.execute("PRAGMA disable_optimizer")
    for _ in range(150):
        condition = Expressions(rng).condition()
        expected = database.sql(f'SELECT "row" FROM whole WHERE {condition} ORDER BY 1').fetchall()
        kept = rowmill.read(data, types=types, filter=condition, columns=["row"])
        assert kept["row"].to_pylist() == [row for (row,) in expected], condition


def comparable(value):
    """DuckDB may hold a number in another type."""
    is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return pytest.approx(float(value), nan_ok=True) if is_number else value


@pytest.mark.parametrize("types", [{}, TYPES], ids=["inferred", "declared"])
@pytest.mark.parametrize("write", [as_json, as_csv, as_xml])
def test_random_columns_are_computed_as_duckdb_computes_them(write, types):
    rng = random.Random(f"compute {write.__name__} {len(types)}")
    data = write(make_rows(rng), rng).encode()
    database = duckdb.connect(config={"threads": 1})
    database.from_arrow(rowmill.read(data, types=types)).create("whole")
    database.execute("PRAGMA disable_optimizer")
    for _ in range(25):
        make = Expressions(rng)
        compute = {"n": make.number(), "u": make.text(), "c": make.condition(1)}
        compute |= {"copy": rng.choice(list(VALUES)), "m": "coalesce(n, j) + length(u)"}
        condition = make.pick("TRUE", "c", "n > 2 OR u = 'a'", f"m < 9 AND {make.test()}")
        listed = ", ".join(f'{text} AS "{name}"' for name, text in compute.items())
        query = f'SELECT "row", {listed} FROM whole WHERE {condition} ORDER BY 1'
        expected = [tuple(map(comparable, row)) for row in database.sql(query).fetchall()]
        options = {"compute": compute, "filter": condition, "columns": ["row", *compute]}
        rows = rowmill.read(data, types=types, **options).to_pylist()
        found = [tuple(float(v) if type(v) is Decimal else v for v in r.values()) for r in rows]
        assert found == expected, query


@pytest.mark.parametrize("pattern", ["a", "^a.$", "(?i)^ét", r"\d+%$", "^..$", "b|к"])
def test_regexp_searches_as_duckdb_does(pattern):
    data = "".join(json.dumps({"s": word}) + "\n" for word in [*WORDS, "ab\n"]).encode()
    whole = duckdb.from_arrow(rowmill.read(data))
    expected = whole.filter(f"regexp_matches(s, {quote(pattern)})").fetchall()
    kept = rowmill.read(data, filter=f"s REGEXP {quote(pattern)}")
    assert kept["s"].to_pylist() == [text for (text,) in expected]


def test_a_value_that_cannot_be_compared_is_null_and_warned_of():
    with pytest.warns(rowmill.RowmillWarning, match="filter"):
        kept = rowmill.read(b"n\n100\nn/a\n5\n", filter="NOT n < 9")
    assert kept["n"].to_pylist() == ["100"]
