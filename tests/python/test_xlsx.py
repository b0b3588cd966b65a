"""Excel workbooks, as three programs write them and as the standard allows."""

import datetime as dt
import io
import random
import shutil
import subprocess
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import rowmill
from support import read_every_way, run_command

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
STYLES = (
    '<numFmts><numFmt numFmtId="164" formatCode="{}"/></numFmts>'
    '<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs>'
)


def by_xlsxwriter(sheets, **settings):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, **settings}) as book:
        codes = {dt.date: "d mmm yyyy", dt.datetime: "yyyy-mm-dd hh:mm", dt.time: "h:mm AM/PM"}
        styles = {kind: book.add_format({"num_format": code}) for kind, code in codes.items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for y, row in enumerate(rows):
                for x, value in enumerate(row):
                    sheet.write(y, x, value, styles.get(type(value)))
    return file.getvalue()


def by_openpyxl(sheets, iso_dates=False):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def workbook(*rows):
    return by_xlsxwriter({"Data": rows})


def from_xml(rows, strings="", code="General", method=zipfile.ZIP_DEFLATED, change=lambda xml: xml):
    links = "".join(
        f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="/xl/{kind}.xml"/>'
        for kind in ("worksheet", "sharedStrings", "styles")
    )
    members = {
        "workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
        '<sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>',
        "_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "worksheet.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>',
        "sharedStrings.xml": f"<sst>{strings}</sst>",
        "styles.xml": f"<styleSheet>{STYLES.format(code)}</styleSheet>",
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, xml in members.items():
            archive.writestr(f"xl/{name}", change(xml))
    return file.getvalue()


def one_column(*cells, **settings):
    cells = ['<c t="inlineStr"><is><t>a</t></is></c>', *cells]
    rows = "".join(f'<row r="{n}">{cell}</row>' for n, cell in enumerate(cells, 1))
    return from_xml(rows, **settings)


def values(source, **options):
    return read_every_way(source, **options).column(0).to_pylist()


def random_columns(count):
    rng = random.Random(count)
    makers = {
        "id": lambda: rng.randrange(-(10**14), 10**14) // 10 ** rng.randrange(14),
        "price": lambda: round(rng.uniform(-1000, 1000), rng.randrange(4)),
        "tiny": lambda: float(f"{rng.random():.9f}e{rng.randrange(-30, 15)}"),
        "text": lambda: rng.choice(["007", "1.10", " a ", "<&>\"'", "é😀", "a\nb", "true", "a_b"]),
        "flag": lambda: rng.random() < 0.5,
        "day": lambda: dt.date(1905, 1, 1) + dt.timedelta(rng.randrange(90000)),
        "when": lambda: dt.datetime(1950, 1, 1) + dt.timedelta(0, rng.randrange(2**32)),
    }
    return {
        name: [make() if name == "id" or rng.random() < 0.9 else None for _ in range(count)]
        for name, make in makers.items()
    }


def as_rows(columns):
    return [list(columns), *zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(
    "write",
    [
        by_xlsxwriter,
        lambda sheets: by_xlsxwriter(sheets, constant_memory=True),
        lambda sheets: by_xlsxwriter(sheets, date_1904=True),
        by_openpyxl,
        lambda sheets: by_openpyxl(sheets, iso_dates=True),
    ],
)
def test_values_come_back_as_they_were_written(write):
    columns = random_columns(150)
    assert read_every_way(write({"Data": as_rows(columns)})) == pa.table(columns)


@pytest.mark.slow
def test_a_workbook_that_libreoffice_has_saved(tmp_path):
    if shutil.which("soffice") is None:
        pytest.skip("LibreOffice is not installed")
    columns = random_columns(150)
    del columns["tiny"]
    rows = as_rows(columns | {"twice": [f"=A{n}*2" for n in range(2, 152)]})
    (tmp_path / "in.xlsx").write_bytes(by_openpyxl({"Data": rows}))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    words = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "in.xlsx"]
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    expected = pa.table(columns | {"twice": [2 * n for n in columns["id"]]})
    assert read_every_way(tmp_path / "out/in.xlsx") == expected


def test_options_act_as_on_the_table():
    columns = random_columns(150)
    book, table = workbook(*as_rows(columns)), pa.table(columns)
    kept = read_every_way(book, columns=["day", "text"], filter="price > 10 AND flag", limit=20)
    wanted = [row for row in table.to_pylist() if (row["price"] or 0) > 10 and row["flag"]]
    assert kept.to_pylist() == [{"day": row["day"], "text": row["text"]} for row in wanted[:20]]
    assert rowmill.scan(book).count() == 150
    assert rowmill.read([book, book]) == pa.concat_tables([table, table])


def test_the_command_reads_a_file_and_a_pipe(tmp_path):
    book = by_xlsxwriter({"One": [["a"], [1]], "Two": [["b"], [2.5]]})
    (tmp_path / "book").write_bytes(book)
    run_command("convert", "book", "out.parquet", "--sheet", "2", cwd=tmp_path)
    assert pq.read_table(tmp_path / "out.parquet").to_pydict() == {"b": [2.5]}
    assert run_command("convert", "-", "-", "--sheet", "one", stdin=book).stdout == b'{"a":1}\n'


def test_sheets_are_chosen_by_name_or_position():
    book = by_xlsxwriter({"First": [["a"], [1]], "2024": [["a"], [2]], "Empty": []})
    with pytest.warns(Warning, match='only the sheet "First" is read, and not "2024", "Empty"'):
        assert values(book) == [1]
    assert values(book, sheet=2) == values(book, sheet="2024") == values(book, sheet=2024) == [2]
    for wrong in (0, 4, "Second"):
        with pytest.raises(rowmill.PlanError, match='from 1 to 3, or to one of "First", "2024"'):
            rowmill.read(book, sheet=wrong)
    with pytest.warns(Warning, match='the sheet "Empty" is empty'):
        assert rowmill.read(book, sheet="Empty").shape == (0, 0)


@pytest.mark.parametrize("tuning", [{}, {"threads": 2, "chunk_size": 100}, {"chunk_size": 1}])
def test_each_sheet_is_a_table_as_if_read_alone(tuning, tmp_path):
    sheets = {
        "Many kinds": as_rows(random_columns(40)),
        "Only.header": [["x", "y"]],
        "Empty": [],
        "Titled": [["Sales report"], [], ["id", "n", "none"], ["a", 1], ["b", "x"], ["c", 2.5]],
        "One": [["id"], [1]],
    }
    book = by_xlsxwriter(sheets)
    with pytest.warns(Warning):
        tables = rowmill.read_tables(book, **tuning)
        alone = {name: rowmill.read(book, sheet=name) for name in sheets}
        rowmill.scan(book, **tuning).write(tmp_path / "out", tables=True)
    assert list(tables) == list(sheets)
    for name, table in tables.items():
        assert table["_id"].to_pylist() == list(range(1, len(alone[name]) + 1))
        assert table.drop_columns("_id").to_pydict() == alone[name].to_pydict()
        assert pq.read_table(tmp_path / f"out/{name}.parquet") == table
    twice = rowmill.read_tables([book, book], sheet="One", types={"One.id": "string"}, **tuning)
    assert {name: table["id"].to_pylist() for name, table in twice.items()} == {"One": ["1", "1"]}


@pytest.mark.parametrize("declared", ["string", "raw", "float64", "list<string>", "map<string>"])
def test_a_sheet_cannot_be_declared_as_a_column(declared):
    with pytest.raises(rowmill.PlanError, match="write table.column"):
        rowmill.read_tables(workbook(["a"], [1]), types={"Data": declared})


def test_titles_are_skipped_and_counted_as_in_csv():
    book = workbook(["Sales report"], [], [None, "item", "n"], [None, "tea", 7], [None, "milk", 2])
    with pytest.warns(Warning, match="skipped 2 title lines"):
        assert read_every_way(book).to_pydict() == {"item": ["tea", "milk"], "n": [7, 2]}
    scan = rowmill.scan(book, skip_rows=2, skip_footer=1)
    assert scan.to_arrow().to_pydict() == {"item": ["tea"], "n": [7]}
    assert scan.report.left_out == {"title": 1, "footer": 2}


def test_every_column_gets_a_name():
    book = workbook([" a ", "a", None, "x,\ny", 2024], *[[1, 2, 3, 4, 5]] * 70, [1, *[None] * 5, 9])
    table = read_every_way(book)
    assert table.column_names == ["a", "a_2", "column_3", "x,\ny", "2024", "column_7"]
    assert table["column_7"].to_pylist() == [None] * 70 + [9]
    book = workbook([None, 1, 2], [None, 3, 4])
    assert read_every_way(book, has_header=False).to_pydict() == {
        "column_2": [1, 3],
        "column_3": [2, 4],
    }
    assert read_every_way(book, has_header=False, names=["x", "y"])["y"].to_pylist() == [2, 4]


def test_blank_rows_are_counted_or_kept():
    book = workbook(["a", "b"], [], [1, 2], [], [], [3], [], ["Total", 2])
    scan = rowmill.scan(book, skip_footer=2)
    assert scan.to_arrow().to_pydict() == {"a": [1, 3], "b": [2, None]}
    assert scan.report.blank_rows == 3
    assert values(book, skip_footer=2, skip_blank_rows=False) == [None, 1, None, None, 3]
    with pytest.warns(Warning, match="they may be nulls"):
        assert values(workbook(["a"], [1], [], [2])) == [1, 2]


def test_a_column_of_several_kinds_is_plain_text():
    book = workbook(["a"], [1], [1.1], [dt.date(2024, 3, 1)], [True], ["n/a"], [dt.time(8, 5)])
    assert values(book) == ["1", "1.1", "2024-03-01", "true", "n/a", "08:05:00"]
    assert values(workbook(["a"], [1], [-999], ["n/a"]), null_values=["-999", "n/a"]) == [
        1,
        None,
        None,
    ]


@pytest.mark.parametrize("rows", [[1, "1.10", 2.5], ["1.10", 1, 2.5], [1, 2.5, "1.10"]])
def test_digits_in_a_cell_of_text_stay_text_in_any_order(rows):
    assert values(workbook(["a"], *([value] for value in rows))) == list(map(str, rows))


def test_clean_reads_a_sheet_as_it_does_csv():
    rows = [["item", "weight", "paid"], [None, "kg"], ["tea", 1.5, "yes"], ["jam", "N/A", "no"]]
    rows += [["oil", "(2)", "no"], [], ["Total", -0.5]]
    with pytest.warns(Warning, match="skipped a row of units .* and skipped a row of totals"):
        assert read_every_way(workbook(*rows), clean=True).to_pydict() == {
            "item": ["tea", "jam", "oil"],
            "weight": [1.5, None, -2],
            "paid": [True, False, False],
        }


def test_numbers_keep_their_value():
    cells = [f'<c r="A2"><v>{text}</v></c>' for text in ("1.1000000000000001", "2E+3", "1E-2")]
    assert values(one_column(*cells)) == [1.1, 2000, 0.01]
    assert values(one_column(*cells), types={"a": "decimal(9,2)"})[0] == Decimal("1.10")
    assert values(one_column("<c><v>-INF</v></c>")) == [float("-inf")]
    assert values(one_column("<c><v>9007199254740993</v></c>")) == [2**53 + 1]


@pytest.mark.parametrize(
    ("code", "number", "expected"),
    [
        ("General", 45352, 45352),
        ("0.00E+00", 45352, 45352),
        ("#,##0 &quot;days&quot;;[Red]\\-0", 45352, 45352),
        ("0.00 USD", 45352, 45352),
        ("[$-F800]dddd\\,\\ mmmm\\ dd", 45352, dt.date(2024, 3, 1)),
        ("mmm;@", 59, dt.date(1900, 2, 28)),
        ("YYYY", 61, dt.date(1900, 3, 1)),
        ("d/m/yy", 45352.5, dt.datetime(2024, 3, 1, 12)),
        ("d/m/yy h:mm", 45352.9999999999, dt.datetime(2024, 3, 2)),
        ("h:mm", 45352.5, dt.datetime(2024, 3, 1, 12)),
        ("mm:ss.000", 0.5 + 0.25 / 86400, "12:00:00.250"),
        ("[h]:mm", 1.5, "36:00:00"),
    ],
)
def test_the_number_format_tells_dates_from_numbers(code, number, expected):
    book = one_column(f'<c r="A2" s="2"><v>{number}</v></c>', code=code)
    assert rowmill.read(book)["a"].to_pylist() == [expected]


@pytest.mark.parametrize("number", [60, 3_000_000])
def test_a_date_that_cannot_be_keeps_its_number(number):
    with pytest.warns(Warning, match="no date has its number"):
        assert values(one_column(f'<c s="1"><v>{number}</v></c>')) == [number]


def test_strings_may_be_rich_and_escaped():
    rich = '<r><rPr><b/></rPr><t xml:space="preserve">a </t></r><r><t>b</t></r><rPh><t>x</t></rPh>'
    escaped = "<t>_x000D__x005F_x0041__xD83D__xDE00__xD83D_&amp;</t>"
    cells = [f'<c r="A2" t="s"><v>{n}</v></c>' for n in (0, 1)]
    cells += [f'<c r="A2" t="inlineStr"><is>{text}</is></c>' for text in (rich, escaped)]
    book = one_column(*cells, strings=f"<si>{rich}</si><si>{escaped}</si>")
    assert values(book) == ["a b", "\r_x0041_😀_xD83D_&"] * 2


def test_formulas_give_their_saved_results():
    cells = ["<c><f>1+1</f><v>2</v></c>", '<c t="str"><f>""</f><v></v></c>', "<c><v>3</v></c>"]
    assert values(one_column(*cells), skip_blank_rows=False) == [2, None, 3]
    with pytest.warns(Warning, match='"b": a formula has no saved result.*:2'):
        assert values(by_openpyxl({"S": [["b", "a"], ["=1+1", 1]]})) == [None]
    with pytest.warns(Warning, match="may never have been calculated"):
        assert values(by_xlsxwriter({"S": [["a"], ["=1+1"]]}, strings_to_formulas=True)) == [0]


def test_an_error_is_a_null_that_is_counted():
    book = one_column('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "<c><v>3</v></c>")
    scan = rowmill.scan(book)
    with pytest.warns(Warning, match="the error #DIV/0! is read as null"):
        assert scan.to_arrow()["a"].to_pylist() == [None, 3]
    assert scan.report.left_out == {"error": 1}
    assert values(book, null_values=["#DIV/0!"]) == [None, 3]


def prefixed(xml):
    return xml.replace("<", "<x:").replace("<x:/", "</x:").replace('xmlns="', 'xmlns:x="')


@pytest.mark.parametrize(
    "settings",
    [
        {"method": zipfile.ZIP_STORED},
        {"change": lambda xml: prefixed(xml) if MAIN in xml else xml},
        {"change": lambda xml: xml.replace("><", ">\n  <").replace('"', "'")},
        {"change": lambda xml: xml.encode("utf-16")},
        {
            "change": lambda xml: xml.replace(
                MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main"
            ).replace(LINKS, "http://purl.oclc.org/ooxml/officeDocument/relationships")
        },
    ],
)
def test_other_spellings_of_the_same_workbook(settings):
    cells = ['<c r="A2" s="1"><v>45352</v></c>', '<c r="A3" s="1" t="d"><v>2024-03-02</v></c>']
    assert values(one_column(*cells, **settings)) == [dt.date(2024, 3, 1), dt.date(2024, 3, 2)]


def test_members_longer_than_a_head():
    texts = [f"{n}: {'é' * 300}" for n in range(2500)]
    cells = [f'<c t="s"><v>{n}</v></c>' for n in range(len(texts))]
    strings = "".join(f"<si><t>{text}</t></si>" for text in texts)
    book = one_column(*cells, strings=strings, method=zipfile.ZIP_STORED)
    assert rowmill.read(book)["a"].to_pylist() == texts


def test_damage_is_named_with_its_row():
    book = one_column("<c><v>1</v></c>", '<c t="s"><v>7</v></c>', "<c><v>2</v></c>")
    with pytest.raises(rowmill.ParseError, match=':3: sheet "S": the cell in column A is damaged'):
        read_every_way(book)
    with pytest.warns(Warning, match="skipped 1 record"):
        assert values(book, on_error="skip") == [1, 2]
    with pytest.raises(rowmill.ParseError, match=':3: sheet "S" is damaged: mismatched end tag'):
        read_every_way(one_column("<c><v>1</v></c>", "<c><v>1</c>"))
    with pytest.raises(rowmill.ParseError, match="DOCTYPE"):
        rowmill.read(one_column(change=lambda xml: f"<!DOCTYPE a>{xml}"))
    stored = one_column("<c><v>123456</v></c>", method=zipfile.ZIP_STORED)
    with pytest.raises(rowmill.ParseError, match="checksum"):
        rowmill.read(stored.replace(b"123456", b"123457"))
    with pytest.raises(rowmill.ParseError):
        rowmill.read(stored[:-30])
    with pytest.raises(rowmill.ParseError, match="no zip file"):
        rowmill.read(b"a\n1\n", format="xlsx")


@pytest.mark.parametrize("names", [["xl/workbook.bin"], ["mimetype", "content.xml"]])
def test_other_spreadsheets_are_named(names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "")
    with pytest.raises(rowmill.ParseError, match="save it as .xlsx"):
        rowmill.read(file.getvalue())


def test_a_workbook_may_expand_only_so_far():
    strings = f"<si><t>{'x' * 5000}</t></si>"
    book = one_column(*['<c t="s"><v>0</v></c>'] * 100, strings=strings)
    assert len(values(book, max_expanded_size=500_000)) == 100
    for limit in (499_999, 4000):
        with pytest.raises(rowmill.LimitError, match="max_expanded_size"):
            read_every_way(book, max_expanded_size=limit)
