"""Outputs named by {stem}, and skip_existing."""

import gzip
import json
import os
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import run_command, warned

OUT = "out/{stem}.parquet"


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("in")


def put(name, content, age=100):
    with open(f"in/{name}", "wb") as file:
        file.write(content)
    time = os.path.getmtime(f"in/{name}") - age
    os.utime(f"in/{name}", (time, time))


def outputs():
    return {name: pq.read_table(f"out/{name}") for name in sorted(os.listdir("out"))}


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": b"n,t\n1,x\n", "b.1.csv.gz": gzip.compress(b"n,u\n2.5,7\n"), "c.csv": b""},
        {"a.xml": b"<r><i><t>1</t></i></r>", "b.1.xml": b"<r><i><t>1</t><t>x</t></i><i/></r>",
         "c.xml": b"<r/>"},
        {"a.jsonl": b'{"a":{"b":1}}', "b.1.jsonl": b'{"a":{"c":[1]}}\n{}', "c.jsonl": b"{}\n"},
    ],
)  # fmt: skip
def test_the_outputs_together_are_the_table_of_all_inputs(files):
    for name, content in files.items():
        put(name, content)
    scan = rowmill.scan("in", file_column="file")
    table, warnings = warned(rowmill.read, "in", file_column="file")
    report, own_warnings = warned(scan.write, OUT)
    assert list(outputs()) == ["a.parquet", "b.1.parquet", "c.parquet"]
    assert pa.concat_tables(outputs().values()) == table
    assert (report.rows_kept, report.passes, own_warnings) == (len(table), 2, warnings)
    assert scan.report == report
    assert scan.to_arrow() == table


def test_a_second_run_finishes_the_job():
    for name in "abc":
        put(f"{name}.csv", b"n\n1\n")
    os.makedirs("out/b.parquet")
    with pytest.raises(IsADirectoryError):
        rowmill.scan("in").write(OUT, skip_existing=True)
    os.rmdir("out/b.parquet")
    assert os.listdir("out") == ["a.parquet"]
    first = os.stat("out/a.parquet")
    report = rowmill.scan("in").write(OUT, skip_existing=True)
    assert (report.inputs_skipped, report.rows_kept, len(outputs())) == (1, 2, 3)
    put("b.csv", b"n\n2\n3\n", age=-100)
    result = run_command("convert", "in", OUT, "--skip-existing")
    assert b"wrote 2 rows to out/{stem}.parquet, 2 inputs up to date" in result.stderr
    assert [len(table) for table in outputs().values()] == [1, 2, 1]
    assert os.path.samestat(first, os.stat("out/a.parquet"))


def test_a_skipped_output_with_an_older_schema_gives_a_warning():
    put("a.csv", b"n\n1\n")
    rowmill.scan("in").write(OUT)
    put("b.csv", b"n\n1.5\n")
    with pytest.warns(rowmill.RowmillWarning, match="out/a.parquet was skipped, but has other"):
        rowmill.scan("in").write(OUT, skip_existing=True)


def test_with_a_schema_skipped_inputs_are_not_read():
    schema = pa.schema([("n", pa.int64())])
    put("a.csv", b"n\n1\n")
    put("b.csv", b"n\n2\n")
    assert rowmill.scan("in", schema=schema).write(OUT).passes == 1
    put("b.csv", b"n\nbad\n")
    put("c.csv", b"n\n3\n")
    assert rowmill.scan("in", schema=schema).write(OUT, skip_existing=True).rows_read == 1


def test_the_output_of_a_growing_file_is_not_up_to_date():
    put("a.csv", b"n\n1\n")

    def grow(*_):
        with open("in/a.csv", "ab") as file:
            file.write(b"2\n")

    with pytest.warns(rowmill.RowmillWarning, match="has grown"):
        rowmill.scan("in", progress=grow).write(OUT)
    assert len(outputs()["a.parquet"]) == 1
    assert rowmill.scan("in").write(OUT, skip_existing=True).rows_kept > 1


def test_all_inputs_share_the_rejects_and_each_warning_is_given_once():
    for name in "ab":
        put(f"{name}.csv", b"n,t\n1,=x\nbad,y\n")
    entries = []
    options = {"on_error": "skip", "rejects": "rejects.jsonl", "on_reject": entries.append}
    scan = rowmill.scan("in", types={"n": "int64"}, **options)
    report, warnings = warned(scan.write, "out/{stem}.csv")
    assert (report.rows_kept, report.rows_rejected, len(entries), report.passes) == (2, 2, 2, 2)
    assert sum(text.startswith("in/a.csv and 1 more: put ' before 1") for text in warnings) == 1
    with open("rejects.jsonl") as file:
        assert [json.loads(line)["file"] for line in file] == ["in/a.csv", "in/b.csv"]


def test_options_that_are_iterators_hold_for_every_input():
    for name in "ab":
        put(f"{name}.csv", b"k,n,secret\nx,1,2\n")
    rowmill.scan("in", drop=iter(["secret"])).write("out/{stem}", partition_by=iter(["k"]))
    assert [pq.read_schema(f"out/{name}/k=x/part-0.parquet").names for name in "ab"] == [["n"]] * 2


def test_members_of_an_archive_stay_in_the_folder():
    with zipfile.ZipFile("in/all.zip", "w") as archive:
        for name in "../../up.csv", "/root.csv", "~.csv":
            archive.writestr(name, b"k,n\na,1\n")
    rowmill.scan("in/all.zip", member="**").write("{stem}/t.arrow")
    assert sorted(os.listdir()) == ["in", "root", "up", "~"]
    rowmill.scan("in/all.zip", member="**").write("out/{stem}", partition_by="k")
    assert os.listdir("out/up/k=a") == ["part-0.parquet"]


@pytest.mark.parametrize(
    ("source", "output", "options", "message"),
    [
        ("in", OUT, {}, "would both be written to out/a.parquet"),
        ("in/*.csv", "in/{stem}.csv", {}, "also an input"),
        ("in/*.csv", OUT, {"limit": 1}, "neither limit"),
        ("in/*.csv", "out.parquet", {}, "skip_existing needs"),
        (b"n\n1\n", OUT, {}, "needs files"),
    ],
)
def test_what_is_refused_writes_nothing(source, output, options, message):
    put("a.csv", b"n\n1\n")
    put("a.txt", b"n\n2\n")
    with pytest.raises(rowmill.PlanError, match=message):
        rowmill.scan(source, **options).write(output, skip_existing=True)
    assert (os.listdir(), sorted(os.listdir("in"))) == (["in"], ["a.csv", "a.txt"])
