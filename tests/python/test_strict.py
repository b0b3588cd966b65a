"""`strict` makes an error of every warning, and `report.left_out` says what lay outside rows."""

import dataclasses
import os
import pickle
import warnings

import pytest

import rowmill
from support import run_command

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

BESIDE_ROWS = b'{"items":[{"a":1},{"a":2}],"errors":{"n":1,"m":2}}'
LATE_TEXT = b"n\n" + b"1234567\n" * 1_200_000 + b"x\n"

# An input, the options and the output's name that together give a warning, and words from it.
CAUSES = {
    "left out": (BESIDE_ROWS, {}, "out.parquet", "left out 2 values"),
    "rejected": (b"a,b\n1,2\n3\n4,5\n", {"on_error": "skip"}, "out.arrow", "skipped 1 record"),
    "ambiguous": (b"k,d\n1,03/04/2024\n", {}, "out.jsonl", "stays text"),
    "formula": (b"k,t\n1,=1+1\n", {}, "out.csv", "formula"),
    "formula, after a full pass": (b"k,t\n1,=1+1\n", {"infer": "all"}, "out.csv", "formula"),
    "no columns": (b"{}\n{}\n", {}, "out.parquet", "no columns"),
    "widened": (LATE_TEXT, {}, "out.arrow", "wider schema|text"),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("has_old_files", [False, True])
@pytest.mark.parametrize("cause", CAUSES)
def test_a_strict_write_leaves_no_output_and_no_rejects(folder, cause, has_old_files):
    data, options, output, words = CAUSES[cause]
    if has_old_files:
        (folder / output).write_text("old")
        (folder / "rejects").write_text("old")
    before = contents(folder)
    with pytest.raises(rowmill.Error, match=words):
        rowmill.scan(data, strict=True, rejects="rejects", **options).write(output)
    assert contents(folder) == before
    with pytest.warns(rowmill.RowmillWarning) as caught:
        rowmill.scan(data, rejects="rejects", **options).write(output)
    assert caught and set(os.listdir(folder)) == {output, "rejects"}


@pytest.mark.parametrize(
    "use",
    [
        rowmill.Scan.to_arrow,
        rowmill.Scan.count,
        lambda scan: list(scan.batches()),
        lambda scan: scan.partitions(2),
        lambda scan: scan.partitions(2, map=map),
        lambda scan: pickle.loads(pickle.dumps(scan)).to_arrow(),
    ],
)
def test_every_way_to_read_is_strict(use):
    with pytest.raises(rowmill.Error, match="left out"):
        use(rowmill.scan(BESIDE_ROWS, strict=True))
    use(rowmill.scan(BESIDE_ROWS, strict=True, rows="items"))


def test_a_strict_builder_raises_until_it_is_reset():
    options = {"types": {"n": "int64"}, "on_error": "skip"}
    lenient = rowmill.TableBuilder(**options)
    strict = rowmill.TableBuilder(strict=True, **options)
    for builder in (lenient, strict):
        builder.extend([{"n": 1}, {"n": "x"}])
    with pytest.warns(rowmill.RowmillWarning):
        lenient.finish()
    for _ in range(2):
        with pytest.raises(rowmill.Error):
            strict.finish()
    strict.reset()
    strict.append({"n": 1})
    assert strict.finish().num_rows == 1


@pytest.mark.parametrize("words", ["convert - out.csv", "count -", "head -"])
def test_a_strict_command_fails_with_status_1(folder, words):
    result = run_command(*words.split(), "--strict", stdin=BESIDE_ROWS)
    assert (result.returncode, result.stdout) == (1, b"")
    assert result.stderr.startswith(b"rowmill: error: ") and not contents(folder)


def test_quiet_drops_the_summary_but_not_the_warnings():
    summary = run_command("convert", "-", "-", "--rows", "items", stdin=BESIDE_ROWS).stderr
    assert b"left out 2 values outside the rows: 1 at /errors/n, 1 at /errors/m\n" in summary
    quiet = run_command("convert", "-", "-", "--quiet", "--progress", stdin=BESIDE_ROWS)
    (line,) = quiet.stderr.splitlines()
    assert line.startswith(b"rowmill: warning: ") and quiet.stdout == b'{"a":1}\n{"a":2}\n'


def test_a_report_is_still_made_and_compared_by_its_ten_numbers():
    scan = rowmill.scan(BESIDE_ROWS)
    with warnings.catch_warnings(action="ignore"):
        scan.count()
    report = scan.report
    assert report.left_out == {"/errors/n": 1, "/errors/m": 1}
    made = rowmill.Report(*dataclasses.astuple(report)[:10])
    assert made == report and hash(made) == hash(report) and made.left_out == {}
