"""Every record is accounted for: read = kept + filtered + rejected."""

import json

import pytest

import rowmill
from support import read_every_way

DIRTY = {
    "csv": b"id,n\n1,10\n2,n/a\n3,30,extra\n4,40\n5,50\n",
    "json": b'{"id":1,"n":10}\n{"id":2,"n":"n/a"}\n{"id":3,"n":30,}\n'
    b'{"id":4,"n":40}\n{"id":5,"n":50}\n',
    "xml": b"<d><r id='1' n='10'/>\n<r id='2' n='n/a'/>\n<r id='3' n=30/>\n"
    b"<r id='4' n='40'/>\n<r id='5' n='50'/></d>",
}
PLAN = {"types": {"n": "int64"}, "filter": "id <> 5"}


@pytest.fixture(params=DIRTY)
def dirty(request, tmp_path):
    path = tmp_path / f"dirty.{request.param}"
    path.write_bytes(DIRTY[request.param])
    return path


def first_data_line(path):
    return 2 if path.suffix == ".csv" else 1


def test_the_first_error_has_its_place(dirty):
    with pytest.raises(rowmill.ParseError, match='"n/a" is not an int64') as caught:
        read_every_way(dirty, **PLAN)
    assert (caught.value.line, caught.value.column) == (first_data_line(dirty) + 1, "n")


def test_a_bad_value_in_a_row_that_is_not_kept_is_no_error(dirty):
    table = read_every_way(dirty, types={"n": "int64"}, filter="id <> 2", limit=1)
    assert table.to_pylist() == [{"id": 1, "n": 10}]
    with pytest.raises(rowmill.ParseError) as caught:
        read_every_way(dirty, types={"n": "int64"}, filter="id = 1")
    assert caught.value.line == first_data_line(dirty) + 2


@pytest.mark.parametrize(
    ("policy", "values", "rejected", "nulled"),
    [("skip", [10, 40], 2, 0), ("null", [10, None, 40], 1, 1)],
)
def test_forgiven_errors_are_counted_and_logged(dirty, tmp_path, policy, values, rejected, nulled):
    with pytest.warns(rowmill.RowmillWarning, match="skipped"):
        assert read_every_way(dirty, on_error=policy, **PLAN)["n"].to_pylist() == values

    rejects = tmp_path / "rejects.jsonl"
    scan = rowmill.scan(dirty, on_error=policy, rejects=rejects, **PLAN)
    with pytest.warns(rowmill.RowmillWarning):
        scan.to_arrow()
    report = scan.report
    assert (report.rows_read, report.rows_kept, report.rows_filtered) == (5, len(values), 1)
    assert (report.rows_rejected, report.values_nulled) == (rejected, nulled)

    entries = [json.loads(line) for line in rejects.read_text().splitlines()]
    line = first_data_line(dirty)
    assert [(entry["line"], entry["column"]) for entry in entries] == [
        (line + 1, "n"),
        (line + 2, None),
    ]
    lines = dirty.read_text().splitlines()
    for entry in entries:
        assert list(entry) == ["version", "file", "line", "offset", "column", "reason", "raw"]
        assert (entry["version"], entry["file"]) == (1, str(dirty))
        assert entry["raw"].strip() == lines[entry["line"] - 1]
        assert dirty.read_bytes()[: entry["offset"]].count(b"\n") + 1 == entry["line"]


def test_the_budget_is_exact(dirty):
    with pytest.warns(rowmill.RowmillWarning):
        assert len(read_every_way(dirty, on_error="skip", max_errors=2, **PLAN)) == 2
    with pytest.raises(rowmill.ParseError, match="max_errors"):
        read_every_way(dirty, on_error="skip", max_errors=1, **PLAN)


def test_invalid_bytes_survive_in_the_rejects_file(tmp_path):
    rejects = tmp_path / "rejects.jsonl"
    with pytest.warns(rowmill.RowmillWarning, match="encoding"):
        table = rowmill.read(b"a,b\n1,x\n2,caf\xe9\n3,y\n", on_error="skip", rejects=rejects)
    assert table["a"].to_pylist() == [1, 3]
    [entry] = rowmill.read(rejects).to_pylist()
    assert bytes.fromhex(entry["raw_hex"]).strip() == b"2,caf\xe9"


def test_a_skipped_record_changes_no_type_and_adds_no_column():
    with pytest.warns(rowmill.RowmillWarning):
        table = read_every_way(b'{"a":1}\n{"a":"x","b":{"c":1},}\n{"a":2}\n', on_error="skip")
    assert table.to_pylist() == [{"a": 1}, {"a": 2}]


def test_the_rejects_file_may_not_be_an_input(dirty):
    with pytest.raises(rowmill.PlanError, match="input"):
        rowmill.read(dirty, on_error="skip", rejects=dirty)
    assert dirty.read_bytes() == DIRTY[dirty.suffix[1:]]
