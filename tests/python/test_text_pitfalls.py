"""CSV files, logs and containers that are easy to misread give the right table, or say so."""

import io
import re
import zipfile

import pyarrow as pa
import pytest

import rowmill
from accounting import read_counted, read_counted_every_way
from support import read_every_way
from test_io import PACKERS, Unseekable, zipped

# Enough rows before a pitfall to put it after the sample, or after the head.
DISTANCES = [0, 100, 160_000]


def warnings_of(header, row, distance, pitfall, **options):
    text = (f"{header}\n" + f"{row}\n" * distance + pitfall).encode()
    if distance < 1000:
        return read_counted_every_way(text, **options).warnings
    return read_counted(text, threads=2, chunk_size=99_991, **options).warnings


@pytest.mark.parametrize(
    ("delimiter", "distance"), list(zip("\t,;|", [*DISTANCES, 5], strict=True))
)
@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("id,size", '1,"wide\n2,x\n3,6"\n'),
        ("size,id", '"wide,1\r\n6",2\r\n'),
        ("id,size,n", '1,"wide,5\n\n2,x,6\nragged\n2,x,6\n3,6",7\n'),
    ],
)
def test_a_quoted_value_that_holds_rows_gives_a_warning(header, rows, delimiter, distance):
    parts = [part.replace(",", delimiter) for part in (header, re.sub(r"\w+", "123", header), rows)]
    [warning] = warnings_of(parts[0], parts[1], distance, parts[2] * 2, types={"size": "string"})
    assert re.search(f'column "size".*quote_char.*:{distance + 2}$', warning)


def test_swallowed_rows_are_found_in_the_header_and_in_columns_that_are_not_read():
    [warning] = warnings_of('id\t"size', "1\tx", 2, '3\t6"\n4\ty\n', has_header=True)
    assert re.search("header.*quote_char", warning)
    [warning] = warnings_of("id,size", "1,x", 99, '1,"a\n2,b"\n', columns=["id"], filter="id > 5")
    assert "quote_char" in warning


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize(
    "rows",
    [
        '1,"x, y",z\n2,$5"Cap, blue"\n',
        '2,$5"Cap, blue"\n',
        '2, "x, y"\n',
        f'2,{"x" * 57}"a,b"\n2,x"a,{"b" * 57}"\n',
    ],
)
def test_quotes_inside_fields_that_enclose_a_delimiter_give_a_warning(rows, distance):
    [warning] = warnings_of("a,b,c", "11,xx,yy", distance, rows, delimiter=",")
    assert re.search('column "b".*quote_char', warning)


@pytest.mark.parametrize("distance", DISTANCES)
def test_any_quote_inside_a_field_gives_a_warning_in_a_file_that_uses_quoting(distance):
    [warning] = warnings_of('a,b,c\n1,"x, y",z', "11,xx,yy", distance, '2,x,3" nail\n')
    assert 'column "c"' in warning


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ('name,address\nAnn,"1 High St\nLeeds, UK"\n', {}),
        ('id,json\n1,"{\n ""a"": 1,\n ""b"": 2\n}"\n', {}),
        ('note\n"one\ntwo"\n', {}),
        ('a,b,c\n1,"x\ny",z\n', {}),
        ('a,b,c\n1,3" nail,4"\n2,say "hi",5"\n', {}),
        ('id\tjson\n1\t{"a":"b"}\n', {}),
        ('a,b\n1,"x\n2,y"\n3,4"\n', {"quote_char": '"'}),
        ('a,b\n1,"x\n2,y"\n3,4"\n', {"quote_char": ""}),
        ('a,b\n"1",4\\"\n', {"escape_char": "\\"}),
        ("a,b\n1,2\n\n3,4\n\n", {}),
        ("\na\n1\n2\n", {}),
        ("a\n1\n\n2\n", {"skip_blank_rows": True}),
    ],
)
def test_ordinary_quotes_and_blank_lines_give_no_warning(text, options):
    assert read_counted_every_way(text.encode(), **options).warnings == []


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("rows", ["1\n\n5\n\n6\n", "1\r\n\r\n"])
def test_a_blank_line_in_a_file_of_one_column_gives_a_warning(rows, distance):
    [warning] = warnings_of("a", "123456", distance, rows)
    assert re.search(f'column "a".*skip_blank_rows.*:{distance + 3}$', warning)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_blank_rows_can_be_kept_as_nulls(end):
    def read(text):
        return read_every_way(text.replace("\n", end).encode(), skip_blank_rows=False).to_pydict()

    assert read("a\n\n1\n\n5\n\n") == {"a": [None, 1, None, 5, None]}
    assert read("a,b\n1,2\n,\n\n3,4") == {"a": [1, None, None, 3], "b": [2, None, None, 4]}


def test_our_own_csv_of_one_column_reads_back_whole(tmp_path):
    rowmill.scan(b'{}\n{"a":1}\n{}\n{"a":5}\n{}\n').write(tmp_path / "out.csv")
    outcome = read_counted_every_way(tmp_path / "out.csv")
    assert outcome.table["a"].to_pylist() == [None, 1, None, 5, None]
    assert outcome.warnings == []


@pytest.mark.parametrize("kind", PACKERS)
def test_bytes_after_the_end_of_a_container_are_an_error(kind):
    stored = PACKERS[kind](b"a\n1\n")
    for size in [*range(1, 14), 511, 70_000]:
        for junk in (b"2" * size, b"2".rjust(size, b"\0"), b"2".ljust(size, b"\0")):
            for source in (stored + junk, Unseekable(stored + junk)):
                with pytest.raises(rowmill.ParseError):
                    rowmill.read(source)


@pytest.mark.parametrize("kind", [kind for kind in PACKERS if kind != "zst"])
def test_zeros_after_the_end_of_a_container_are_padding(kind):
    for size in (4, 512, 4000):
        assert rowmill.read(PACKERS[kind](b"a\n1\n") + bytes(size)).num_rows == 1


@pytest.mark.parametrize("checksum", [False, True])
def test_an_empty_lz4_frame_may_come_last(checksum):
    with_checksum = bytes.fromhex("04224d186440a700000000055dcc02")
    empty = with_checksum if checksum else pa.compress(b"", "lz4", asbytes=True)
    stored = PACKERS["lz4"](b"a\n1\n") + empty
    assert rowmill.read(stored).num_rows == 1
    with pytest.raises(rowmill.ParseError, match="other bytes follow"):
        rowmill.read(stored + b"2\n3\n")


@pytest.mark.parametrize("kind", ["zip", "tar", "tgz"])
@pytest.mark.parametrize("second", [b"a\n1\n", b"a\n2\n3\n"])
@pytest.mark.parametrize("member", [None, "*"])
def test_joined_archives_are_an_error(kind, second, member):
    with pytest.raises(rowmill.ParseError, match=r"joined|other bytes follow"):
        rowmill.read(PACKERS[kind](b"a\n1\n") + PACKERS[kind](second), member=member)


def test_a_zip_may_have_a_comment_or_the_end_record_of_zip64(monkeypatch):
    out = io.BytesIO(zipped({"a.csv": b"a\n1\n"}))
    with zipfile.ZipFile(out, "a") as archive:
        archive.comment = b"made today " * 100
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 0)
    large = zipped({"a.csv": b"a\n1\n"})
    assert b"PK\6\6" in large
    for stored in (out.getvalue(), large):
        assert rowmill.read(stored).num_rows == 1
        with pytest.raises(rowmill.ParseError, match=r"joined|other bytes follow"):
            rowmill.read(stored * 2)


def test_regular_expressions_know_the_letters_of_every_script():
    text = "user=José\nuser=Jos\nuser=太郎\n".encode()
    table = read_every_way(text, pattern=r"user=(?P<u>\w+)", filter=r"u REGEXP '^\w+$'")
    assert table["u"].to_pylist() == ["José", "Jos", "太郎"]
    assert rowmill.read(text, filter=r"user REGEXP 'Jos\b'")["user"].to_pylist() == ["Jos"]


REQUEST = ' [10/Oct/2000:13:55:36 -0700] "GET / HTTP/1.1" 200 5 "-" "-"\n'


@pytest.mark.parametrize(
    "client",
    [
        "host ::1 -",
        "host 10.0.0.1 ann",
        "10.0.0.1 - - -",
        "10.0.0.1 - ann -",
        "10.0.0.1 - - 1234",
    ],
)
def test_a_web_log_with_other_fields_before_the_time_is_refused(client):
    with pytest.raises(rowmill.PlanError, match="set pattern"):
        rowmill.read((client + REQUEST).encode())
    with pytest.raises(rowmill.ParseError, match=":2: the line is not in the combined"):
        rowmill.read(("10.0.0.1 - -" + REQUEST + client + REQUEST).encode())


@pytest.mark.parametrize("user", ["Ann Lee", "Ann\N{NO-BREAK SPACE}Lee", "a-b -c"])
def test_the_user_of_a_web_log_may_have_several_words(user):
    source = f"::1 - {user}{REQUEST}".encode()
    assert rowmill.read(source, pattern="combined", strict=True)["user"].to_pylist() == [user]


def test_a_user_of_several_words_is_doubted_in_a_web_log_that_was_detected():
    source = f"::1 - ann{REQUEST}::1 - proxy7 ann{REQUEST}".encode()
    with pytest.warns(rowmill.RowmillWarning, match='"user".*"combined".*first at <bytes>:2'):
        assert rowmill.read(source)["user"].to_pylist() == ["ann", "proxy7 ann"]
    assert rowmill.read(source, drop=["user"], strict=True).num_rows == 2


def test_encodings_are_those_of_iconv():
    assert rowmill.read("p\nC:\\表\n".encode("cp932"), encoding="cp932")["p"][0].as_py() == "C:\\表"
    with pytest.raises(rowmill.PlanError, match=r"iconv.*EUC-JP"):
        rowmill.read(b"a\n1\n", encoding="euc_jp")


@pytest.mark.parametrize("name", ["Jose\u0301", "हिन्दी"])
def test_a_group_that_ends_inside_a_letter_warns(name):
    text = f"user=ada\nuser={name}\n".encode()
    with pytest.warns(rowmill.RowmillWarning, match='"u".*combining mark.*:2$'):
        rowmill.read(text, pattern=r"user=(?P<u>\w+)")
    table = rowmill.read(text, pattern=r"user=(?P<u>[\w\p{M}]+)", strict=True)
    assert table["u"].to_pylist() == ["ada", name]


@pytest.mark.parametrize("step", [1, -1])
def test_a_file_misread_as_one_line_warns_among_others(step):
    good, swapped = ("a,b\n1,2\n".encode(order) for order in ("utf-16-le", "utf-16-be"))
    with pytest.warns(rowmill.RowmillWarning, match="shares no column.*no rows"):
        rowmill.read([good, swapped][::step], encoding="utf-16-le")
    assert rowmill.read([b"a,b\n1,2\n", b"a,b\n"][::step], strict=True).num_rows == 1
