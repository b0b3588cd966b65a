"""What a DTD adds to a document, and dates as XML Schema spells them."""

import html.entities
import pickle
import random
from datetime import date

import pytest
from lxml import etree

import rowmill
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

DEFAULTS = """<!ENTITY e "x">
<!ATTLIST d xmlns:p CDATA #FIXED "urn:p">
<!ATTLIST r a CDATA #IMPLIED b CDATA "&e;&#38;" p:c (1|2) "1">
<!ATTLIST r a CDATA "ignored" b CDATA "ignored">
<!ATTLIST t xml:lang CDATA "en" empty CDATA "">
<!ATTLIST q:u xmlns:q CDATA #FIXED "urn:q">"""


@pytest.mark.parametrize("seed", range(5))
def test_defaults_read_as_if_they_were_written(seed, tmp_path):
    rng = random.Random(seed)

    def row():
        attributes = rng.sample(["a='3'", "b='y'", "p:c='2'"], rng.randint(0, 3))
        children = rng.choice(["", "<t>1</t>", "<t xml:lang='no'>2</t>", "<q:u>4</q:u>"])
        return f"<r {' '.join(attributes)}>{children}</r>"

    body = f"<d>{''.join(row() for _ in range(60))}</d>"
    source = f"<!DOCTYPE d [{DEFAULTS}]>{body}".encode()
    written = etree.tostring(etree.fromstring(source, etree.XMLParser(attribute_defaults=True)))
    expected = rowmill.read(written).to_pylist()
    assert read_every_way(source).to_pylist() == expected
    (tmp_path / "d.dtd").write_text(DEFAULTS)
    assert rowmill.read(body.encode(), dtd=tmp_path / "d.dtd").to_pylist() == expected


def test_a_fault_in_a_default_is_reported_at_its_tag():
    source = b"<!DOCTYPE d [<!ATTLIST r p:k CDATA 'v'>]>\n<d>\n<r/></d>"
    with pytest.raises(rowmill.ParseError, match=r":3: .*xmlns:p is missing"):
        read_every_way(source)


def test_documents_in_one_file_must_have_the_same_defaults():
    first, second = (f"<!DOCTYPE r [<!ATTLIST r k CDATA '{k}'>]><r n='1'/>".encode() for k in "ab")
    assert rowmill.read(first + first)["k"].to_pylist() == ["a", "a"]
    with pytest.raises(rowmill.ParseError, match="other entities or defaults"):
        rowmill.read(first + second)


@pytest.mark.parametrize(
    "declared",
    [f"k CDATA '{'x' * 100_000}'", " ".join(f"k{n} CDATA ''" for n in range(257))],
    ids=["long", "many"],
)
def test_defaults_cannot_grow_the_input_without_limit(declared):
    with pytest.raises(rowmill.LimitError, match="default attributes"):
        rowmill.read(f"<!DOCTYPE d [<!ATTLIST r {declared}>]><d>{'<r/>' * 1000}</d>".encode())


def test_the_entities_of_html(tmp_path):
    names = list(html.entities.name2codepoint)
    path = tmp_path / "feed.xml"
    path.write_text("<d>" + "".join(f"<r t='[&{name};]'/>" for name in names) + "</d>")
    expected = [html.unescape(f"[&{name};]") for name in names]
    scan = pickle.loads(pickle.dumps(rowmill.scan(path, dtd="html")))
    assert scan.to_arrow()["t"].to_pylist() == expected
    with pytest.raises(rowmill.ParseError, match="set dtd to html"):
        rowmill.read(path)


def test_a_declared_date_may_have_a_zone():
    source = b"<d><r t='2024-01-31+01:00'/><r t='2024-01-31Z'/><r t='2024-01-31-12:00'/></d>"
    assert read_every_way(source, types={"t": "date"})["t"].to_pylist() == [date(2024, 1, 31)] * 3
    dates = rowmill.read(b"t\n2024-01-31\n").schema
    for options in ({}, {"schema": dates, "evolve": True}):
        assert rowmill.read(source, **options)["t"][0].as_py() == "2024-01-31+01:00"
    with pytest.raises(rowmill.ParseError):
        rowmill.read(b"t\n2024-01-31-05\n", types={"t": "date"})
