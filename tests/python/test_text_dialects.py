"""Delimiters of any text, whitespace, fixed widths and the escapes of database dumps."""

import random

import pytest

import rowmill
from accounting import read_counted_every_way
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("error")


def rows_of(table):
    return [list(row.values()) for row in table.to_pylist()]


def random_table(rng, words, null_share):
    makers = [
        lambda: rng.randrange(-(10**9), 10**9) >> rng.randrange(30),
        lambda: rng.randrange(10**5) + 0.5,
        lambda: "x" + "".join(rng.choices(words, k=rng.choice([0, 1, 3, 30]))) + "z",
    ]
    makers = rng.choices(makers, k=rng.choice([1, 3, 12]))
    names = ["id", *(f"c{index}" for index in range(len(makers)))]
    count = rng.choice([2, 9, 200])
    cells = [[None if rng.random() < null_share else m() for m in makers] for _ in range(count)]
    return names, [[index, *row] for index, row in enumerate(cells)]


def joined(rng, lines):
    end = rng.choice(["\n", "\r\n", "\r"])
    text = "".join(line + end * rng.choice([1] * 20 + [2]) for line in lines)
    return text.removesuffix(rng.choice(["", end])).encode()


def quoted(value, is_needed):
    text = "" if value is None else str(value)
    return '"' + text.replace('"', '""') + '"' if is_needed(text) else text


@pytest.mark.parametrize("seed", range(12))
def test_any_delimiter_reads_back(seed):
    rng = random.Random(seed)
    delimiter = ["::", "||", "§", "~|~", " - ", "\x01"][seed % 6]
    names, rows = random_table(rng, ["a", " ", ":", "|", "°", '"', "\n", delimiter], 0.2)

    def needs_quotes(text):
        return delimiter in text or '"' in text or "\n" in text

    lines = [delimiter.join(quoted(v, needs_quotes) for v in row) for row in [names, *rows]]
    table = read_every_way(joined(rng, lines), delimiter=delimiter, quote_char='"')
    assert (table.column_names, rows_of(table)) == (names, rows)


@pytest.mark.parametrize("seed", range(12))
def test_whitespace_reads_back(seed):
    rng = random.Random(seed)
    names, rows = random_table(rng, ["a", "é", ","] + [" ", '"', "\n"] * (seed % 2), 0)

    def line(row):
        cells = [quoted(value, lambda text: set(text) & set(' "\n')) for value in row]
        gaps = rng.choices([" ", " ", "\t", "  \t ", " " * 70], k=len(row))
        text = "".join(gap + cell for gap, cell in zip(gaps, cells, strict=True))
        return rng.choice([text, text.lstrip(), text + " "])

    data = joined(rng, map(line, [names, *rows]))
    table = read_every_way(data, delimiter="whitespace", quote_char='"')
    assert (table.column_names, rows_of(table)) == (names, rows)


@pytest.mark.parametrize("seed", range(12))
def test_fixed_widths_read_back_given_or_found(seed):
    rng = random.Random(seed)
    names, rows = random_table(rng, ["a", "b c", '"', ","] + ["é", "東"] * (seed % 2), 0.15)
    cells = [["" if value is None else str(value) for value in row] for row in [names, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = rng.choices([str.ljust, str.rjust], k=len(names))

    def written(gap):
        lines = [
            gap.join(a(c, w) for a, c, w in zip(aligns, row, widths, strict=True)) for row in cells
        ]
        return joined(rng, [rng.choice([line, line.rstrip()]) for line in lines])

    table = read_every_way(written(""), widths=widths)
    assert (table.column_names, rows_of(table)) == (names, rows)
    if len(rows) > 9:
        assert read_every_way(written("  "), format="fixed").equals(table)


@pytest.mark.parametrize("seed", range(6))
def test_a_dump_reads_back(seed):
    rng = random.Random(seed)
    escapes = {"\\": "\\\\", "\t": "\\t", "\n": rng.choice(["\\n", "\\\n"]), "\r": "\\r"}
    _, rows = random_table(rng, ["a", "N", '"', "\\N", *escapes], 0.2)
    rows = [[*row, rng.choice(["", '"q"', "t"])] for row in rows]
    table = str.maketrans(escapes)
    lines = ["\t".join("\\N" if v is None else str(v).translate(table) for v in r) for r in rows]
    data = "\n".join([*lines, "\\.", ""]).encode()
    assert rows_of(read_every_way(data, unescape=True, has_header=False)) == rows


def test_text_beyond_the_widths_is_an_error_or_a_reject():
    data = b"ab cd\n1  2\n3  4 5\n6  7\n"
    with pytest.raises(rowmill.ParseError, match=":3: text follows the last column"):
        read_every_way(data, widths=[3, 2])
    outcome = read_counted_every_way(data, widths=[3, 2], on_error="skip")
    assert rows_of(outcome.table) == [[1, 2], [6, 7]]


def test_a_late_value_that_crosses_a_found_edge_is_never_cut():
    data = b"name   n\n" + b"Ann    1\n" * 130_000 + b"Wolfgang 2\n"
    with pytest.raises(rowmill.ParseError, match=":130002: a value crosses.*widths"):
        rowmill.read(data, format="fixed")


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ("1::2", {"delimiter": "::"}),
        ("1  2", {"delimiter": "whitespace"}),
        ("1  2", {"widths": [2, 2]}),
    ],
)
def test_limits_hold_in_every_dialect(row, options):
    with pytest.raises(rowmill.LimitError, match="max_columns"):
        rowmill.read(row.encode(), max_columns=1, has_header=False, **options)
    data = (f"{row}\n" * 300_000 + row + " " * 999 + "\n").encode()
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        rowmill.read(data, max_record_size=500, has_header=False, **options)


def test_rows_below_the_header_are_skipped_and_counted():
    outcome = read_counted_every_way(b'a,b\n"k\ng",m\nnote\n1,2\n', skip_after_header=2)
    assert outcome.table.to_pylist() == [{"a": 1, "b": 2}]
    assert (outcome.left_out, outcome.warnings) == ({"after_header": 3}, [])
    many = b"a,b\n" + b"x,y\n" * 300_000 + b"1,2\n"
    assert rowmill.read(many, skip_after_header=300_000).to_pylist() == [{"a": 1, "b": 2}]


@pytest.mark.parametrize(
    "options",
    [
        {"widths": []},
        {"widths": [3, 0]},
        {"widths": [1], "delimiter": ","},
        {"delimiter": "a\nb"},
        {"unescape": True, "escape_char": "^"},
        {"skip_after_header": -1},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(rowmill.PlanError, match="|".join(options)):
        rowmill.read(b"a\n1\n", **options)
