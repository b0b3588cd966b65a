"""Kinds of fault that users have reported in other readers, through the package and the command."""

import bz2
import gzip
import io
import json
import warnings
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way, run_command

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

# Past the head, what `write` starts from, and the size up to which a stream samples everything.
PAST_ANY_SAMPLE = 17 << 20

SMALL = {
    "two empty rows": (b'<d><r k="1"/><r k="2"/></d>', {}, [{"k": 1}, {"k": 2}]),
    "a row's name inside it": (
        b"<d><box><n>A</n><in><box>B</box></in></box></d>",
        {"rows": "box"},
        [{"n": "A", "in": {"box": "B"}}],
    ),
    "rows in CDATA and comments": (
        b"<d><![CDATA[<r>0</r>]]><!-- <r>1</r> --><r><t><![CDATA[a</r>b]]></t></r></d>",
        {"rows": "r"},
        [{"t": "a</r>b"}],
    ),
    "a stray quote": (
        b'a,b\n1,3" nail\n2,bolt\n',
        {},
        [{"a": 1, "b": '3" nail'}, {"a": 2, "b": "bolt"}],
    ),
    "long identifiers": (
        b"id\n1234567890123456789012345\n1234567890123456789012346\n",
        {},
        [{"id": Decimal(1234567890123456789012345)}, {"id": Decimal(1234567890123456789012346)}],
    ),
    "a fraction beside a long integer": (
        b'{"v":0.5}\n{"v":9007199254740995}\n',
        {},
        [{"v": Decimal("0.5")}, {"v": Decimal(9007199254740995)}],
    ),
    "spaces and an empty number": (
        b"<d><r><n> 4 </n></r><r><n/></r></d>",
        {},
        [{"n": 4}, {"n": None}],
    ),
    "one child and then two": (
        b"<d><r><t>a</t></r><r><t>a</t><t>b</t></r></d>",
        {},
        [{"t": ["a"]}, {"t": ["a", "b"]}],
    ),
    "an attribute on a later leaf": (
        b'<d><r><p>4</p></r><r><p cur="EUR">5</p></r></d>',
        {},
        [{"p": {"_text": 4, "cur": None}}, {"p": {"_text": 5, "cur": "EUR"}}],
    ),
    "mixed content": (
        b"<d><r><t>CO<sub>2</sub> <i>net</i> sink</t></r></d>",
        {"types": {"t": "string"}},
        [{"t": "CO2 net sink"}],
    ),
    "text in pieces": (
        b"<d><r><t>one &amp; two<![CDATA[ <3]]></t></r></d>",
        {},
        [{"t": "one & two <3"}],
    ),
    "one name at two depths": (
        b"<d><r><id>1</id><cites><id>9</id></cites></r></d>",
        {},
        [{"id": 1, "cites": {"id": 9}}],
    ),
    "a path from the root": (
        b'<H><Record v="1"/><Group><Record v="1"/></Group></H>',
        {"rows": "/H/Record"},
        [{"v": 1}],
    ),
    "a default namespace": (b'<d xmlns="urn:x"><r><a>1</a></r></d>', {"rows": "r"}, [{"a": 1}]),
    "a parent without the value": (
        b'<d><shop id="7"><item k="1"/></shop><shop><item k="2"/></shop></d>',
        {"rows": "item", "context": {"shop": "../@id"}},
        [{"shop": 7, "k": 1}, {"shop": None, "k": 2}],
    ),
    "an empty Crystal field": (
        b'<CrystalReport><Details><Section><Field Name="A" FieldName="{a}"/>'
        b'<Field Name="B" FieldName="{b}"><Value>x</Value></Field>'
        b"</Section></Details></CrystalReport>",
        {},
        [{"a": "", "b": "x"}],
    ),
    "control characters": (
        b'<d><row B="x&#x0E;y&#xA;z" T="a > b"/></d>',
        {},
        [{"B": "x\x0ey\nz", "T": "a > b"}],
    ),
    "documents in a row": (
        b'<?xml version="1.0"?><p n="1"/>\n<?xml version="1.0"?><p n="2"/>',
        {},
        [{"n": 1}, {"n": 2}],
    ),
    "a semicolon in a lone column": (
        b"note\nplain\nleft;right\n",
        {},
        [{"note": "plain"}, {"note": "left;right"}],
    ),
    **{
        f"several {codec.__name__} streams": (
            b"".join(map(codec.compress, [b"<d>", b'<r k="1"/>', b"</d>"])),
            {},
            [{"k": 1}],
        )
        for codec in (bz2, gzip)
    },
}

# The start, the row that repeats, the end, and the first and last rows of the table.
LATE = {
    "quoted lines": (b"k,t\n", b'1,"p\n2,q"\n', b'3,"r"\n', [(1, "p\n2,q"), (3, "r")]),
    "a fraction": (b"q\n", b"1\n", b"2.5\n", [(1.0,), (2.5,)]),
    "a leading zero": (b"z\n", b"1.50\n", b"00420\n", [("1.50",), ("00420",)]),
    "a key": (b"", b'{"a":1}\n', b'{"a":2,"b":9}\n', [(1, None), (2, 9)]),
    "an item": (b"", b'{"t":[]}\n', b'{"t":["x"]}\n', [([],), (["x"],)]),
    "a quote": (b"k,v\n", b"1,a\n", b'2,"b,c"\n', [(1, "a"), (2, "b,c")]),
}


@pytest.mark.parametrize(("data", "options", "rows"), SMALL.values(), ids=SMALL)
def test_a_small_input_gives_its_rows(tmp_path, data, options, rows):
    assert read_every_way(data, **options).to_pylist() == rows
    rowmill.scan(io.BytesIO(data), **options).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == rows


def test_a_filter_sees_the_last_value_of_a_repeated_key(tmp_path):
    data, options = b'{"s":"no","v":1,"s":"yes"}', {"filter": "s = 'yes'"}
    with pytest.warns(rowmill.RowmillWarning, match="occurs twice"):
        assert read_every_way(data, **options).to_pylist() == [{"s": "yes", "v": 1}]
    with pytest.warns(rowmill.RowmillWarning, match="occurs twice"):
        rowmill.scan(io.BytesIO(data), **options).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == [{"s": "yes", "v": 1}]


@pytest.mark.parametrize(("start", "row", "end", "expected"), LATE.values(), ids=LATE)
def test_what_comes_past_any_sample_is_kept(tmp_path, start, row, end, expected):
    warnings.filterwarnings("ignore", ".*look like rows of the table")
    count = PAST_ANY_SAMPLE // len(row)
    (tmp_path / "in").write_bytes(start + row * count + end)
    table = rowmill.read(tmp_path / "in")
    assert table.num_rows == count + 1
    ends = table.slice(0, 1).to_pylist() + table.slice(count).to_pylist()
    assert repr([tuple(row.values()) for row in ends]) == repr(expected)
    assert run_command("convert", tmp_path / "in", tmp_path / "out.arrow").returncode == 0
    assert pa.ipc.open_file(tmp_path / "out.arrow").read_all().equals(table)


def test_a_name_at_two_paths_is_warned_of():
    data = b'<H><Record v="1"/><Group><Record v="1"/></Group></H>'
    with pytest.warns(rowmill.RowmillWarning, match="/H/Record.*/H/Group/Record"):
        assert read_every_way(data, rows="Record").num_rows == 2


def test_rows_in_the_wrong_case_are_offered_the_right_one():
    with pytest.raises(rowmill.PlanError, match='did you mean "r"'):
        read_every_way(b'<d xmlns="urn:x"><r><a>1</a></r></d>', rows="R")


def test_a_dtd_is_read_only_when_the_user_names_it(tmp_path):
    (tmp_path / "d.dtd").write_text('<!ENTITY eacute "&#233;">')
    (tmp_path / "d.xml").write_text('<!DOCTYPE d SYSTEM "d.dtd"><d><r><t>caf&eacute;</t></r></d>')
    arguments = ["convert", "d.xml", "-", "--to", "jsonl"]
    refused = run_command(*arguments, cwd=tmp_path)
    assert refused.returncode == 1
    assert b"&eacute;" in refused.stderr and b"dtd" in refused.stderr
    result = run_command(*arguments, "--dtd", "d.dtd", cwd=tmp_path)
    assert json.loads(result.stdout) == {"t": "café"}


@pytest.mark.parametrize(
    ("whole", "last"),
    [
        (b'<d><r k="1"/>', b'<r k="2"><t>x</t></r></d>'),
        (b'{"k":1}\n', b'{"k":2,"t":["x"]}'),
        (b'[{"k":1}', b',{"k":2,"t":["x"]}]'),
        (b'k,t\n1,"x"\n', b'2,"y\nz"'),
    ],
)
def test_a_file_cut_anywhere_in_its_last_record_never_gives_fewer_rows(whole, last):
    for size in range(1, len(last)):
        try:
            assert rowmill.read(whole + last[:size]).num_rows == 2
        except rowmill.ParseError as error:
            assert error.line is not None
