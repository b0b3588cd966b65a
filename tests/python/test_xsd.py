"""The options xsd and all_columns."""

import random
import sys
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way, run_command

pytest.importorskip("xmlschema")

TYPES = """
<simpleType name="Money"><restriction base="decimal">
  <totalDigits value="9"/><fractionDigits value="2"/></restriction></simpleType>
<complexType name="Amount"><simpleContent><extension base="b:Money">
  <attribute name="Ccy" type="string"/></extension></simpleContent></complexType>
<complexType name="Party"><sequence>
  <element name="Name" type="string" minOccurs="0"/>
  <element name="Agent" type="b:Party" minOccurs="0"/></sequence></complexType>
"""
DOCUMENT = """
<include schemaLocation="{included}"/>
<element name="Statement"><complexType><sequence>
  <element name="Entry" minOccurs="0" maxOccurs="unbounded"><complexType><sequence>
    <element name="Ref" type="string" minOccurs="0"/>
    <element name="Amt" type="b:Amount" minOccurs="0"/>
    <element name="Day" type="date" minOccurs="0"/>
    <choice minOccurs="0" maxOccurs="3"><element name="Code" type="short"/></choice>
    <element name="Payer" type="b:Party" minOccurs="0"/>
    <element name="Extra" minOccurs="0"/>
  </sequence><attribute name="ok" type="boolean"/></complexType></element>
</sequence></complexType></element>
"""
COLUMNS = pa.schema(
    [
        ("ok", pa.bool_()),
        ("Ref", pa.string()),
        ("Amt", pa.struct([("Ccy", pa.string()), ("_text", pa.decimal128(11, 2))])),
        ("Day", pa.date32()),
        ("Code", pa.list_(pa.int16())),
        ("Payer", pa.struct([("Name", pa.string())])),
        ("Extra", pa.string()),
    ]
)


def write_xsd(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<schema xmlns="http://www.w3.org/2001/XMLSchema" xmlns:b="urn:bank" '
        f'targetNamespace="urn:bank" elementFormDefault="qualified">{body}</schema>'
    )
    return path


@pytest.fixture(scope="module")
def xsd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("xsd")
    write_xsd(folder / "parts" / "types.xsd", TYPES)
    return write_xsd(folder / "bank.xsd", DOCUMENT.format(included="parts/types.xsd"))


def statement(*entries):
    body = "".join(f"<Entry>{entry}</Entry>" for entry in entries)
    return f'<Statement xmlns="urn:bank">{body}</Statement>'.encode()


def test_the_xsd_gives_types_lists_and_order(xsd):
    source = statement("<Code>4</Code><Amt>5</Amt><Ref>12</Ref><Extra><n>1</n></Extra><New>2</New>")
    (row,) = read_every_way(source, xsd=xsd).to_pylist()
    expected = {"Ref": "12", "Amt": {"_text": Decimal(5)}, "Code": [4], "Extra": {"n": 1}, "New": 2}
    assert list(row.items()) == list(expected.items())


def test_its_types_are_declared(xsd):
    with pytest.raises(rowmill.ParseError, match='"soon" is not a date'):
        rowmill.read(statement("<Day>soon</Day>"), xsd=xsd)
    table = rowmill.read(statement("<Day>soon</Day>"), xsd=xsd, types={"Day": "string"})
    assert table.to_pylist() == [{"Day": "soon"}]


def test_options_may_name_columns_that_the_file_lacks(xsd):
    options = {"columns": ["Ref", "Amt._text", "Code"], "filter": "Day IS NULL"}
    table = rowmill.read(statement("<Ref>1</Ref>"), xsd=xsd, **options)
    assert table.schema.types == [pa.string(), pa.decimal128(11, 2), pa.list_(pa.int16())]
    assert table.num_rows == 1


def test_a_type_inside_itself_goes_as_deep_as_the_input(xsd):
    source = statement("<Payer><Agent><Agent><Name>7</Name></Agent></Agent></Payer>")
    payer = rowmill.read(source, xsd=xsd, all_columns=True)["Payer"][0].as_py()
    assert payer == {"Name": None, "Agent": {"Name": None, "Agent": {"Name": "7"}}}


def test_an_empty_file_has_all_columns(xsd):
    table = rowmill.read(statement(), rows="Entry", xsd=xsd, all_columns=True, allow_empty=True)
    assert table.equals(COLUMNS.empty_table())


def test_monthly_files_have_compatible_schemas(xsd):
    choices = [
        ["<Ref>12</Ref>", "<Ref>A</Ref>", "<Ref/>"],
        ["<Amt>5</Amt>", '<Amt Ccy="EUR">0.25</Amt>', "<Amt/>"],
        ["<Day>2024-03-01</Day>", "<Day/>"],
        ["<Code>1</Code>", "<Code>1</Code><Code>2</Code>"],
        ["<Payer/>", "<Payer><Name>1</Name></Payer>"],
    ]
    generator = random.Random(1)
    for _ in range(30):
        entries = [
            "".join(generator.choice(one) for one in choices if generator.random() < 0.5)
            for _ in range(generator.randint(1, 2))
        ]
        assert rowmill.read(statement(*entries), xsd=xsd, all_columns=True).schema == COLUMNS
        own = rowmill.read(statement(*entries), xsd=xsd).schema
        assert pa.unify_schemas([COLUMNS, own], promote_options="permissive") == COLUMNS
        assert own.names == [name for name in COLUMNS.names if name in own.names]


def test_the_command_puts_a_late_column_in_its_place(xsd, tmp_path):
    source, output = tmp_path / "in.xml", tmp_path / "out.parquet"
    source.write_bytes(statement(*["<Day>2024-03-01</Day>"] * 40_000, "<Ref>1</Ref>"))
    assert run_command("convert", source, output, "--xsd", xsd).returncode == 0
    assert pq.read_table(output).slice(40_000).to_pylist() == [{"Ref": "1", "Day": None}]


@pytest.mark.parametrize("how", ["above", "link", "url"])
def test_only_files_under_the_folder_are_opened(tmp_path, how):
    outside = write_xsd(tmp_path / "types.xsd", TYPES)
    location = {"above": "../types.xsd", "link": "link.xsd", "url": outside.as_uri()}[how]
    path = write_xsd(tmp_path / "inner" / "bank.xsd", DOCUMENT.format(included=location))
    (path.parent / "link.xsd").symlink_to(outside)
    with pytest.raises(rowmill.PlanError, match="not under its folder"):
        rowmill.read(statement(), xsd=path)


def test_the_xml_namespace_is_built_in(tmp_path):
    body = """<import namespace="http://www.w3.org/XML/1998/namespace"
      schemaLocation="http://www.w3.org/2001/xml.xsd"/>
    <element name="a"><complexType><attribute ref="xml:lang"/></complexType></element>"""
    table = rowmill.read(b'<a xml:lang="en"/>', xsd=write_xsd(tmp_path / "a.xsd", body))
    assert table.to_pylist() == [{"lang": "en"}]


def test_mistakes_are_plan_errors(xsd, tmp_path):
    with pytest.raises(rowmill.PlanError, match="xsd declares no element"):
        rowmill.read(b"<a><b>1</b><b>2</b></a>", xsd=xsd)
    with pytest.raises(rowmill.PlanError, match="name one in xsd"):
        rowmill.read(statement(), all_columns=True)
    (tmp_path / "bad.xsd").write_text("<a")
    with pytest.raises(rowmill.PlanError, match="not a usable XML schema"):
        rowmill.read(statement(), xsd=tmp_path / "bad.xsd")
    with pytest.raises(rowmill.LimitError, match="all_columns gives more than 3"):
        rowmill.read(statement(""), xsd=xsd, all_columns=True, max_columns=3)


def test_a_missing_package_gives_the_install_command(xsd, monkeypatch):
    monkeypatch.setitem(sys.modules, "xmlschema", None)
    monkeypatch.delitem(sys.modules, "rowmill._xsd.files", raising=False)
    with pytest.raises(rowmill.PlanError, match=r"pip install 'rowmill\[xsd\]'"):
        rowmill.read(statement(), xsd=xsd)


@pytest.mark.parametrize("rows", [None, "Entry", "Entry|Other"])
def test_related_tables_follow_the_xsd(xsd, rows):
    def schemas(source):
        tables = rowmill.read_tables(source, rows=rows, xsd=xsd, all_columns=True)
        return {name: table.schema for name, table in tables.items()}

    sparse = schemas(statement("<Ref>1</Ref>"))
    assert sparse == schemas(
        statement("<Amt>5</Amt><Code>1</Code>", "<Code>1</Code><Code>2</Code>")
    )
    assert sparse["Entry"].field("Amt___text").type == pa.decimal128(11, 2)
    assert sparse["Entry__Code"].field("value").type == pa.int16()
