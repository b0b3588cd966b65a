"""Text files as other programs save them, and the commands that `inspect` gives for them."""

import gzip

import pytest

import rowmill
from accounting import read_counted
from test_io import Unseekable

pytestmark = pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")


@pytest.mark.parametrize("header", ["[id],[n]", "<ID>,<N>", "{id};{n}", "[id]\t[n]"])
def test_names_in_brackets_are_a_header(header):
    delimiter = header[4]
    table = rowmill.read(f"{header}\n1{delimiter}2\n".encode())
    assert table.to_pylist() == [dict(zip(header.split(delimiter), [1, 2], strict=True))]


@pytest.mark.parametrize(
    "text", [b"[1.000000] [2.000000]", b"<a>,<b>1</b></a>", b"{a: 1}", b"[a, b]"]
)
def test_markup_is_not_taken_for_names_in_brackets(text):
    assert rowmill.inspect(text).format != "csv"


def test_the_log_of_the_kernel_is_no_json():
    lines = ["[    0.000000] Linux version 5.4.0 is here", "[   12.345678] eth0: the link is up"]
    assert rowmill.read("\n".join(lines).encode())["uptime"].to_pylist() == [0, 12.345678]


@pytest.mark.parametrize(
    "text", ["x\xa0y\xa0z\n1 2 3\n4 5 6\n", "Wave length Flux\n1.5 2\n4 5\n", "run\n1.5 2\n4.5 5\n"]
)
def test_a_first_line_that_keeps_numbers_in_one_column_gives_a_warning(text):
    assert any("read as one column" in one for one in read_counted(text.encode()).warnings)
    cure = {"delimiter": "whitespace", "skip_rows": 1, "has_header": False}
    assert rowmill.read(text.encode(), **cure).num_columns > 1


def test_telephone_numbers_are_one_column_without_a_warning():
    assert not read_counted(b"phone\n0612 345 678\n0698 765 432\n").warnings


def test_years_show_that_the_row_above_them_is_not_the_header():
    rows = b"North,1,2,3,4\nSouth,5,6,7,8\n"
    [warning] = read_counted(b",Men,,Women,\nRegion,2020,2021,2020,2021\n" + rows).warnings
    assert "skip_rows" in warning
    titled = rowmill.read(b"Births,,,,\nRegion,2020,2021,2022,2023\n" + rows)
    assert titled.column_names == ["Region", "2020", "2021", "2022", "2023"]


def test_a_number_that_could_be_a_year_does_not_make_a_row_of_data_the_header():
    assert rowmill.read(b"AB-101,1999\nAB-102,35\nAC-207,4100\n").num_rows == 3
    [warning] = read_counted(b"tea,Ann,1999\njam,Bo,35\ntea,Cy,4100\n").warnings
    assert "has_header" in warning


def test_a_rule_with_gaps_shows_the_columns():
    text = b"id    name    amt\n----- ------- ----\n    1 Ann Lee 1.50\n   22 Bo      0.25\n"
    assert rowmill.read(text).to_pydict() == {
        "id": [1, 22],
        "name": ["Ann Lee", "Bo"],
        "amt": [1.5, 0.25],
    }


@pytest.mark.parametrize(
    "text",
    [
        b"id;n\n1;5\n2;6\n__________\nCopyright: the office\n",
        b"id|n\n1|5\n2|6\n(2 rows)\n",
        b" id | n \n----+---\n  1 | 5\n  2 | 6\n(2 rows)\n\n",
    ],
)
def test_a_rule_or_a_count_of_rows_ends_the_table(text):
    assert rowmill.read(text).to_pydict() == {"id": [1, 2], "n": [5, 6]}
    assert any("below the table" in one for one in read_counted(text).warnings)


ACCESS = 'h - - [01/Jul/1995:00:00:06 -0400] "{}" 404 7\n'


def test_a_request_may_hold_a_quote_that_is_not_escaped():
    requests = ["GET / HTTP/1.0", 'GET /a" HTTP/1.0', 'GET /a.gif">x</a>"']
    table = rowmill.read("".join(map(ACCESS.format, requests)).encode())
    assert table["request"].to_pylist() == requests


@pytest.mark.parametrize("request_", ['GET /" "host', "GET /cut" + ACCESS.format("GET /")[:-8]])
def test_a_request_never_swallows_other_fields(request_):
    text = (ACCESS.format("GET /") * 20 + ACCESS.format(request_)).encode()
    with pytest.raises(rowmill.ParseError, match=r"\(try pattern, on_error\)"):
        rowmill.read(text)
    assert "multiline" not in rowmill.inspect(text).cures


def test_a_log_may_give_its_zone_in_whole_hours():
    table = rowmill.read(b"2024-03-01 10:00:00-08 mac softwareupdated[300]: Scan started\n" * 2)
    assert (table["time"][0].as_py().hour, table["pid"][0].as_py()) == (18, 300)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (b'id,name\n1,"Ann "Annie" Lee"\n2,Bo\n', (2, 2)),
        (b'"a" ,"b"\n"1" ,"x"\n', (1, 2)),
        (b'id,name\n1, "Lee, Ann"\n2, "Bo"\n', (2, 2)),
        (b"price\n1,5\n2,25\n3\n", (3, 1)),
        (b"Report\nname,city\nAnn,Rome\nBo,Oslo\n", (2, 2)),
        (b"x y z\n1,2,3\n4,5,6\n", (2, 1)),
    ],
)
def test_inspect_prefers_a_cure_that_keeps_every_row(text, shape):
    assert rowmill.read(text, **rowmill.inspect(text).cures).shape == shape


@pytest.mark.parametrize("place", [5, 200_000])
def test_an_error_in_a_row_names_the_damage_that_caused_it(place):
    rows = [b"a,b\n", *[b"123,456\n"] * 400_000]
    rows[place] = b"777,888\n"
    packed = gzip.compress(b"".join(rows), compresslevel=0)
    with pytest.raises(rowmill.ParseError, match=f":{place + 1}: .*checksum does not match"):
        rowmill.read(packed.replace(b"777,888", b"777,8,8"))


def test_an_error_in_sound_compressed_data_names_no_damage():
    packed = gzip.compress(b"a,b\n1,2\n3,4,5\n6,7\n")
    with pytest.raises(rowmill.ParseError) as caught:
        rowmill.read(packed)
    assert "gzip" not in str(caught.value)
    with pytest.raises(rowmill.ParseError, match="checksum was not reached"):
        rowmill.read(Unseekable(packed))
