import csv
import io
import math
import random
import struct
import warnings
from datetime import date, datetime, timedelta

import pyarrow as pa
import pytest

import rowmill
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("error")

MANY = 600_000  # Rows of two bytes or more that reach past the head.


def random_float(rng):
    number = struct.unpack("d", rng.randbytes(8))[0]
    return number if math.isfinite(number) else -0.0


def random_text(rng):
    pieces = ["word", " ", ",", ";", "\t", "|", '"', '""', "\n", "\r\n", "\r", "é", "東", "\\", "'"]
    return "x" + "".join(rng.choices(pieces, k=rng.choice([0, 1, 3, 10, 80])))


MAKERS = [
    lambda rng: rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
    random_float,
    lambda rng: round(rng.uniform(-100, 100), 2),
    lambda rng: rng.random() < 0.5,
    lambda rng: date(1990, 1, 1) + timedelta(days=rng.randrange(20_000)),
    lambda rng: datetime(1990, 1, 1) + timedelta(microseconds=rng.randrange(10**15)),
    random_text,
    random_text,
]


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode()


@pytest.mark.parametrize("seed", range(60))
def test_what_python_writes_is_read_back_exactly(seed):
    # Random text may look like rows by chance.
    warnings.filterwarnings("ignore", ".*look like rows of the table")
    rng = random.Random(seed)
    makers = rng.choices(MAKERS, k=rng.choice([1, 2, 5, 9, 70]))
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    null_share = 0.2 if quoting == csv.QUOTE_MINIMAL else 0
    names = ["id", *(f"c{index}" for index in range(len(makers)))]
    rows = [
        [index, *(None if rng.random() < null_share else make(rng) for make in makers)]
        for index in range(rng.choice([1, 5, 300]))
    ]
    data = written([names, *rows], delimiter=rng.choice(",;\t|"), quoting=quoting)
    table = rowmill.read(
        data, threads=rng.choice([1, 2, 8]), chunk_size=rng.choice([17, 100, 999, 20_000, None])
    )
    table.validate(full=True)
    assert table.column_names == names
    # Equal reprs are equal types, and floats equal to the bit.
    assert repr([list(row.values()) for row in table.to_pylist()]) == repr(rows)


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONE, csv.QUOTE_ALL])
def test_what_python_escapes_is_read_back_exactly(quoting):
    # Random text may look like rows by chance.
    warnings.filterwarnings("ignore", ".*look like rows of the table")
    rng = random.Random(quoting)
    rows = [[random_text(rng), random_text(rng)] for _ in range(200)]
    data = written([["a", "b"], *rows], quoting=quoting, escapechar="\\", doublequote=False)
    table = read_every_way(data, escape_char="\\")
    assert [list(row.values()) for row in table.to_pylist()] == rows


def test_stray_quotes_are_read_as_python_reads_them():
    rng = random.Random(1)
    cells = ['3"', 'a""', 'a"b"c', '"q,""\n"', "plain", 'x"""', '"' + "long," * 30 + '"']
    text = "a,b\n" + "".join(",".join(rng.choices(cells, k=2)) + "\n" for _ in range(2000))
    with pytest.warns(rowmill.RowmillWarning, match="quote_char"):
        table = read_every_way(text.encode())
    assert table.to_pylist() == list(csv.DictReader(io.StringIO(text)))


def test_quoted_lines_that_look_like_rows_are_not_rows():
    with pytest.warns(rowmill.RowmillWarning, match="look like rows"):
        table = rowmill.read(b"k,t\n" + b'1,"p\n2,q"\n' * MANY, threads=4)
    assert table.num_rows == MANY
    assert table["t"].unique().to_pylist() == ["p\n2,q"]


@pytest.mark.parametrize(
    ("usual", "late", "first", "last"),
    [
        ("1", "2.5", 1.0, 2.5),
        ("1.50", "00420", "1.50", "00420"),
        ("a", '"b,c"', "a", "b,c"),
        ("a", "left;right", "a", "left;right"),
    ],
)
def test_a_value_past_the_head_is_kept_as_it_is(usual, late, first, last):
    column = rowmill.read(("v\n" + f"{usual}\n" * MANY + f"{late}\n").encode())["v"]
    assert len(column) == MANY + 1
    assert repr((column[0].as_py(), column[-1].as_py())) == repr((first, last))


def test_long_identifiers_stay_distinct():
    numbers = [1234567890123456789012345, 1234567890123456789012346]
    table = read_every_way(written([["id"], *zip(numbers)]))
    assert [int(value) for value in table["id"].to_pylist()] == numbers


@pytest.mark.parametrize("piece", ["x", 'a "b",\n'])
@pytest.mark.parametrize("size", [9_000, 65_450, 15_000_000])
def test_a_value_of_any_size_is_whole(piece, size):
    value = piece * (size // len(piece))
    table = rowmill.read(written([["k", "v"], [1, "a"], [2, value], [3, "b"]]))
    assert table["v"].to_pylist() == ["a", value, "b"]


def test_a_header_may_be_longer_than_the_head():
    names = [f"{index}_{'n' * 500}" for index in range(3000)]
    table = rowmill.read(written([names, range(3000)], delimiter=";"))
    assert table.to_pylist() == [dict(zip(names, range(3000), strict=True))]


def test_a_first_row_may_be_longer_than_the_head():
    value = "a,b\n" * 500_000
    table = rowmill.read(written([["k", "v"], [1, value]], delimiter=";"))
    assert table.to_pylist() == [{"k": 1, "v": value}]


@pytest.mark.parametrize("last", [b"7", b'7,"cut'])
def test_a_file_cut_in_a_record_is_an_error(last):
    with pytest.raises(rowmill.ParseError) as caught:
        rowmill.read(b"k,v\n" + b"1,a\n" * MANY + last, columns=["k"])
    assert caught.value.line == MANY + 2


def test_an_open_quote_stops_at_the_record_limit():
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        rowmill.read(b'k,v\n1,"' + b"1,a\n" * MANY, max_record_size="64KiB")


def test_a_footer_is_skipped_past_the_head():
    table = rowmill.read(b"k,v\n" + b"1,a\n" * MANY + b"\nTotal\n9,9\n", skip_footer=2, threads=2)
    assert table.num_rows == MANY


def test_blank_rows_are_counted():
    scan = rowmill.scan(b"\na,b\n1,2\n\r\n,\n3,4\n\n")
    assert scan.to_arrow().num_rows == 2
    assert (scan.report.rows_read, scan.report.blank_rows) == (2, 4)


@pytest.mark.parametrize("name", ["[id]", "{id}", "<id>"])
def test_the_extension_outweighs_a_header_that_starts_like_markup(tmp_path, name):
    path = tmp_path / "table.csv"
    path.write_text(f"{name},b\n1,2\n")
    assert rowmill.read(path).to_pylist() == [{name: 1, "b": 2}]


def test_decimal_commas_are_numbers_beside_semicolons():
    assert read_every_way(b"a;b\n1,5;x\n12,25;y\n")["a"].to_pylist() == [1.5, 12.25]


def test_a_filter_gives_the_rows_of_filtering_afterwards():
    rng = random.Random(2)
    rows = [[random_text(rng), rng.randrange(50), rng.choice([*"ab", None])] for _ in range(30_000)]
    data = written([["text", "n", "kind"], *rows])
    table = rowmill.read(data, columns=["text"], filter="n < 5 AND (kind = 'a' OR kind IS NULL)")
    assert table["text"] == pa.chunked_array([[t for t, n, kind in rows if n < 5 and kind != "b"]])


@pytest.mark.parametrize(
    ("usual", "late"),
    [
        *(("-17", late) for late in ["007", "-0", "-", "1.", "123456789012", '""', '"5"', "1e3"]),
        *(("2.5", late) for late in ["00.5", "-0.0", "1.2.3", ".125", "0.1234567890123", "."]),
        *(("2024-01-31", late) for late in ["2024-02-29", "2023-02-29", "2024-01-31 10:00:00"]),
        ("true", "FALSE"),
        ("", "first"),
    ],
)
def test_runs_of_rows_give_what_single_rows_give(usual, late):
    lines = [f"{n % 7 or ''},{usual if n % 5 else ''},{'t' * (n % 90)}\r\n" for n in range(25_000)]
    lines[-100] = f"1,{late},t\r\n"
    data = "".join(["n,v,t\r\n", *lines]).encode()
    warnings.filterwarnings("ignore", ".*stays text", rowmill.RowmillWarning)
    # A row that counts towards a limit is stored on its own.
    assert read_every_way(data).equals(rowmill.read(data, limit=len(lines)))


def test_sparse_columns_keep_their_nulls():
    rng = random.Random(3)
    makers = rng.choices(MAKERS, k=200)
    rows = [
        [n, *(make(rng) if rng.random() < 0.05 else None for make in makers)] for n in range(900)
    ]
    table = read_every_way(written([[f"c{index}" for index in range(201)], *rows]))
    assert repr([list(row.values()) for row in table.to_pylist()]) == repr(rows)


@pytest.mark.parametrize("options", [{}, {"names": ["n", "name"]}])
def test_a_header_that_looks_like_data_is_a_row(options):
    with pytest.warns(rowmill.RowmillWarning, match="looks like data.*has_header"):
        assert read_every_way(b"1,Ann\n2,Bob\n", **options).num_rows == 2


@pytest.mark.filterwarnings("error::rowmill.RowmillWarning")
def test_a_header_of_figures_can_be_beyond_doubt():
    assert rowmill.read(b"1,Ann\n2,Bob\n", has_header=True).num_rows == 1
    assert rowmill.read(b"land,2023,2024\nPeru,1,2\n").num_rows == 1
    assert rowmill.read(b"id,0.5,0.9\n7,1,2\n").num_rows == 1


def test_a_log_of_no_known_format_does_not_lose_its_first_line_in_silence():
    with pytest.warns(rowmill.RowmillWarning, match="no header.*pattern"):
        rowmill.read(b"at 09:00:01 the job starts\nat 09:00:02 the job stops for good\n")


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE"])
def test_utf16_without_a_mark_is_told_of_encoding(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("a,b\n1,x\n", encoding)
    with pytest.raises(rowmill.ParseError, match=f"encoding.*{encoding}"):
        read_every_way(tmp_path / "a.csv")
    assert rowmill.read(tmp_path / "a.csv", encoding=encoding).to_pylist() == [{"a": 1, "b": "x"}]
