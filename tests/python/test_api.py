"""read, scan, options, errors, warnings and progress."""

import gc
import inspect
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
import tomllib
import warnings

import pyarrow as pa
import pytest

import rowmill
from rowmill import _native
from rowmill._options import PLAN_OPTIONS, SCAN_OPTIONS
from support import ROOT

PEOPLE = b"id,name,born\n1,Ada,1815-12-10\n2,Alan,1912-06-23\n3,Grace,1906-12-09\n"


def many(rows: int) -> bytes:
    return b"n,t\n" + b"".join(b"%d,row\n" % n for n in range(rows))


def thread_count() -> int:
    return len(os.listdir("/proc/self/task"))


def test_the_package_and_the_library_have_one_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert rowmill.__version__ == project["version"]


def library_options(*scopes) -> set[str]:
    return {name for name, _, scope in _native.list_options() if scope in scopes}


def test_the_signatures_and_the_manual_have_the_librarys_options():
    assert set(PLAN_OPTIONS) == library_options("table")
    assert set(SCAN_OPTIONS) == library_options("table", "scan", "format") | {
        "filesystem",
        "progress",
        "on_reject",
        "xsd",
        "all_columns",
    }
    manual = (ROOT / "docs/options.md").read_text()
    cells = re.findall(r"^\|(?:[\w ]*\|)? ((?:`\w+`(?:, )?)+) \| [^|]+", manual, re.MULTILINE)
    writing = {*library_options("output"), "skip_existing", "table"}
    assert set(re.findall(r"\w+", " ".join(cells))) == {*SCAN_OPTIONS, *writing}


def test_importing_and_counting_need_no_heavy_library():
    code = "import sys, rowmill; rowmill.scan(b'a\\n1\\n').count(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pyarrow", "rich", "pandas", "polars", "numpy"} & set(loaded)


def test_a_scan_is_read_again_in_every_way():
    scan = rowmill.scan(PEOPLE, filter="id > 1")
    table = scan.to_arrow()
    assert table["name"].to_pylist() == ["Alan", "Grace"]
    assert scan.schema == pa.schema(scan) == table.schema
    assert scan.batches().read_all() == pa.table(scan) == table
    assert scan.count() == 2


def test_the_report_accounts_for_every_row():
    source = b"n\n1\n2\nx\n4\n"
    scan = rowmill.scan(source, types={"n": "int64"}, on_error="skip")
    with pytest.warns(rowmill.RowmillWarning):
        scan.to_arrow()
    report = scan.report
    assert (report.rows_read, report.rows_kept, report.rows_rejected) == (4, 3, 1)
    assert report.bytes_read == len(source)


def test_options_take_lists_mappings_and_pyarrow_types():
    table = rowmill.read(
        PEOPLE,
        rename={"id": "key"},
        columns=("name", "key", "born"),
        types={"key": pa.uint8(), "born": "string"},
        dictionary="name",
        limit=None,
    )
    text_codes = pa.dictionary(pa.int32(), pa.string())
    assert table.schema == pa.schema({"name": text_codes, "key": pa.uint8(), "born": pa.string()})


@pytest.mark.parametrize("patterns", ["%Y|%m|%d", {"d": "%Y|%m|%d"}])
def test_a_date_format_is_for_all_columns_or_for_one(patterns):
    table = rowmill.read(b"n,d\n1,2024|02|29\n", date_format=patterns)
    assert str(table["d"][0]) == "2024-02-29"


def test_a_pivot_is_given_as_a_pair():
    source = b'<d><n><tag k="a" v="x"/></n><n><tag k="a" v="y"/></n></d>'
    table = rowmill.read(source, rows="n", pivot={"tag": ("@k", "@v")}, flatten=True)
    assert table.column(0).to_pylist() == ["x", "y"]


def test_a_misspelt_keyword_suggests_the_nearest():
    with pytest.raises(rowmill.PlanError, match='did you mean "skip_rows"') as caught:
        rowmill.scan(PEOPLE, skiprows=1)
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    "options",
    [
        {"rename": ["a"]},
        {"columns": 3},
        {"types": {"id": int}},
        {"schema": 3},
        {"filter": ["a"]},
        {"filter": "a\0"},
        {"pivot": {"tag": ("@k",)}},
        {"progress": "yes"},
        {"threads": "many"},
    ],
)
def test_a_wrong_value_is_a_plan_error_that_names_the_option(options):
    with pytest.raises(rowmill.PlanError, match=next(iter(options))):
        rowmill.read(PEOPLE, **options)


@pytest.mark.parametrize("function", [rowmill.read, rowmill.scan, rowmill.inspect])
def test_every_option_is_in_the_signature_and_the_docstring(function):
    assert set(SCAN_OPTIONS) <= set(inspect.signature(function).parameters)
    assert all(f"{name}: " in function.__doc__ for name in SCAN_OPTIONS)


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/options.md").read_text()
    assert [name for name in SCAN_OPTIONS if f"`{name}`" not in manual] == []


def test_an_error_carries_its_place_through_pickling(tmp_path):
    path = tmp_path / "bad.csv"
    path.write_text("n\n1\nx\n")
    with pytest.raises(rowmill.ParseError) as caught:
        rowmill.read(path, types={"n": "int64"})
    error = pickle.loads(pickle.dumps(caught.value))
    assert type(error) is rowmill.ParseError and str(error) == str(caught.value)
    assert (error.path, error.line, error.offset, error.column) == (str(path), 3, 4, "n")


def test_io_errors_have_the_class_of_their_errno(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        rowmill.read(tmp_path / "none.csv")
    assert pickle.loads(pickle.dumps(caught.value)).filename == str(tmp_path / "none.csv")
    with pytest.raises(NotADirectoryError):
        rowmill.read(f"{__file__}/a.csv")


def test_a_limit_has_its_own_class():
    with pytest.raises(rowmill.LimitError, match="max_columns"):
        rowmill.read(PEOPLE, max_columns=2)


def test_an_error_from_batches_keeps_its_class():
    reader = rowmill.scan(many(300_000) + b"x,row\n", types={"n": "int64"}).batches()
    with pytest.raises(rowmill.ParseError) as caught:
        reader.read_all()
    assert caught.value.line == 300_002


def test_a_warning_comes_once_and_points_at_the_caller():
    scan = rowmill.scan(b"n,d\n1,03/04/2024\n")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        scan.to_arrow()
        scan.batches().read_all()
    assert [(one.category, one.filename) for one in caught] == [(rowmill.RowmillWarning, __file__)]


def test_progress_ends_at_the_total():
    source, calls = many(50_000), []
    rowmill.read(source, chunk_size=65536, progress=lambda *call: calls.append(call))
    assert len(calls) > 2 and calls[-1] == (len(source), len(source))


def test_an_exception_from_progress_comes_back_as_itself():
    with pytest.raises(ZeroDivisionError):
        rowmill.read(many(1000), progress=lambda done, total: 1 / 0)


def test_the_bar_goes_to_stderr_and_shows_names_as_they_are(tmp_path, capsys):
    path = tmp_path / "[bold]a.csv"
    path.write_bytes(PEOPLE)
    rowmill.read(path, progress=True)
    shown = capsys.readouterr()
    assert shown.out == "" and "[bold]a.csv" in shown.err and "bytes" in shown.err


def test_a_signal_stops_a_read_that_waits_for_a_pipe():
    reading, writing = os.pipe()
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    with open(reading, "rb", buffering=0) as pipe, open(writing, "wb"):
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            rowmill.read(pipe)


def test_dropping_a_reader_stops_its_threads():
    scan = rowmill.scan(many(300_000), threads=4, chunk_size=4096, memory="1MiB")
    assert scan.schema.names == ["n", "t"]
    before = thread_count()
    reader = scan.batches()
    batch = reader.read_next_batch()
    assert thread_count() > before
    del reader, scan
    gc.collect()
    # A joined thread stays listed for a moment.
    for _ in range(100):
        time.sleep(0.01 * (thread_count() > before))
    assert thread_count() <= before
    assert batch["n"][0].as_py() == 0


def test_repr_shows_the_call_without_reading(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text('"unclosed')
    assert repr(rowmill.scan(path, limit=3)) == f"rowmill.scan('{path}', limit=3)"


def test_inspect_describes_a_file():
    found = rowmill.inspect(b'<d><head/><r k="1"/><r k="2"/></d>')
    assert (found.format, found.rows, found.sampled) == ("xml", "/d/r", False)
    assert found.candidates["/d/r"] == 2
    assert found.first_rows.to_pydict() == {"k": [1, 2]}
    assert "/d/r" in str(found) and "int64" in str(found)


def test_inspect_says_when_it_sampled():
    found = rowmill.inspect(many(300_000))
    assert found.sampled and "sampled" in str(found)
    assert found.dialect["delimiter"] == ","
