"""Real CSV files, against their manifest and against Python's csv module."""

import csv
import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime

import duckdb
import pytest

import rowmill
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")


@dataclass
class Case:
    delimiter: str = ","
    encoding: str = "utf-8-sig"
    quote: str = '"'
    escape: str | None = None
    has_header: bool = True
    titles: int = 0  # Lines above the header.
    footer: int = 0  # Lines below the table.
    needs: dict = field(default_factory=dict)  # Options that a first attempt must be told of.
    uncounted: int = 0  # Records of the manifest that are titles, header, footer or blank.


CP1252 = {"encoding": "cp1252", "needs": {"encoding": "cp1252"}}
CASES = {
    "ca_precincts_mixed_eol.csv": Case(),
    "cnb_rates_pipe_decimal_comma.txt": Case("|", titles=1),
    "co2_title_lines.csv": Case(titles=3, uncounted=1),
    "de_doctors_semicolon_preamble.csv": Case(";", titles=11, footer=22, uncounted=26),
    "de_research_budget_cp1252.csv": Case(**CP1252, uncounted=37),
    "fr_communes_triple_header.csv": Case(";", titles=2),
    "fr_meteo_semicolon.csv": Case(";"),
    "imdb_backslash_escapes.csv": Case(escape="\\"),
    "mx_budget_cp1252.csv": Case(**CP1252, uncounted=1),
    "nasa_temperature_cr_only.csv": Case(titles=3),
    "nhs_admissions_utf16le.csv": Case(encoding="utf-16"),
    "nhs_airedale_spend.csv": Case(),
    "nl_provinces_multi_header.csv": Case(uncounted=2),
    "semicolon_decimal_comma_bom.csv": Case(";"),
    "semicolon_pounds_cp1252.csv": Case(";", **CP1252, quote="'", has_header=False),
    "uk_milk_tabs.csv": Case("\t", uncounted=1),
    "us_zipcodes.csv": Case(),
    "utf8_bom_one_line.csv": Case(uncounted=1),
}


@pytest.fixture(scope="module")
def manifest(corpus):
    with (corpus / "MANIFEST.tsv").open(encoding="utf-8") as lines:
        entries = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {
            entry["file"].removeprefix("csv/"): int(entry["rows"])
            for entry in entries
            if entry["file"].startswith("csv/")
        }


def reference(path, case):
    with path.open(encoding=case.encoding, newline="") as file:
        lines = file.readlines()
    lines = lines[case.titles : len(lines) - case.footer]
    records = csv.reader(
        lines, delimiter=case.delimiter, quotechar=case.quote, escapechar=case.escape
    )
    return [record for record in records if any(record)]


def means(text, value):
    if value is None:
        return not text.strip()
    if isinstance(value, str):
        return text == value
    if isinstance(value, date):
        return datetime.strptime(text, "%d/%m/%Y").date() == value
    return value in {float(text.replace(",", mark)) for mark in ("", ".")[: 1 + ("." not in text)]}


def test_every_file_has_a_case(manifest):
    assert set(manifest) == {*CASES, "csv-spectrum/"}


@pytest.mark.parametrize(("name", "case"), CASES.items(), ids=CASES)
def test_a_real_file_gives_the_values_that_python_finds(corpus, manifest, name, case):
    path = corpus / "csv" / name
    for option in case.needs:
        with pytest.raises(rowmill.ParseError, match=option):
            rowmill.read(path)
    rows = reference(path, case)
    header = rows.pop(0) if case.has_header else [""] * len(rows[0])
    table = read_every_way(path, **case.needs)
    assert table.num_rows == len(rows) == manifest[name] - case.uncounted
    columns = zip(header, table.column_names, table.columns, strict=True)
    for index, (spelled, column_name, column) in enumerate(columns):
        assert column_name.strip().startswith(spelled.strip() or f"column_{index + 1}")
        for row, value in zip(rows, column.to_pylist(), strict=True):
            assert means(row[index], value), (column_name, row[index], value)


def has_the_right_rows(table, path, case):
    """Whether the header and the shape are right. Readers may differ on types and on blank rows."""
    rows = reference(path, case)
    header = rows.pop(0) if case.has_header else [""] * len(rows[0])
    cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
    filled = sum(any(value is not None for value in row) for row in cells)
    return (filled, table.num_columns) == (len(rows), len(header)) and all(
        name.strip().startswith(spelled.strip())
        for name, spelled in zip(table.column_names, header, strict=True)
    )


def count_outcomes(read, failure, folder):
    outcomes = Counter()
    for name, case in CASES.items():
        try:
            table = read(folder / name)
        except failure:
            outcomes["refused"] += 1
        else:
            outcomes["right" if has_the_right_rows(table, folder / name, case) else "wrong"] += 1
    return outcomes


@pytest.mark.slow
def test_more_files_are_right_with_no_options_than_in_duckdb(corpus):
    ours = count_outcomes(rowmill.read, rowmill.ParseError, corpus / "csv")
    theirs = count_outcomes(
        lambda path: duckdb.read_csv(str(path)).to_arrow_table(), duckdb.Error, corpus / "csv"
    )
    print(f"rowmill: {dict(ours)}, DuckDB: {dict(theirs)}")
    assert ours["right"] > theirs["right"] and ours["wrong"] == 0


def test_csv_spectrum_passes_whole(corpus, manifest):
    folder = corpus / "csv" / "csv-spectrum"
    rows = 0
    for path in (folder / "csvs").glob("*.csv"):
        expected = json.loads((folder / "json" / f"{path.stem}.json").read_bytes())
        assert read_every_way(path, infer="none").to_pylist() == expected, path.name
        rows += len(expected)
    assert rows == manifest["csv-spectrum/"]
