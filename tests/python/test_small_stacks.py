"""Deep nesting works or is a LimitError, whatever the stack of the calling thread."""

import json
import resource
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import run_command

# This runs in a process of its own, because a failure is a crash.
ON_A_THREAD = """
import sys, threading, warnings
import pyarrow, rowmill

warnings.simplefilter("ignore")
kibibytes, depth = map(int, sys.argv[1:])
objects = b'{"a":' * depth + b"1" + b"}" * depth + b"\\n"
inputs = [
    (objects, {}),
    (objects, {"flatten": True}),
    (b'{"a":1}\\n' * 150_000 + b'{"b":' + objects[:-1] + b"}", {"chunk_size": "256KiB"}),
    (b'{"a":' + b"[" * depth + b"1" + b"]" * depth + b"}\\n", {}),
    (b"<d><r>" + b"<a>" * depth + b"1" + b"</a>" * depth + b"</r></d>", {"rows": "r"}),
    (b"<d><r>" + b"<a k='1'/><a>" * depth + b"1" + b"</a>" * depth + b"</r></d>", {"rows": "r"}),
    (b"<d><r b='1'>" + b"<a>" * depth + b"</a>" * depth + b"</r></d>", {"rows": "r", "drop": "a"}),
]
uses = [
    rowmill.Scan.to_arrow,
    rowmill.Scan.count,
    lambda scan: scan.write("/dev/null", to="jsonl"),
    lambda scan: scan.write("/dev/null", to="csv"),
    lambda scan: scan.write("/dev/null", to="parquet"),
]
outcomes = set()


def attempt(action, *arguments):
    def run():
        try:
            action(*arguments)
            outcomes.add("worked")
        except BaseException as error:
            outcomes.add(type(error).__name__)

    thread = threading.Thread(target=run)
    thread.start()
    thread.join()


def build(row, **options):
    builder = rowmill.TableBuilder(max_depth=2000, **options)
    builder.append(row)
    builder.finish()


threading.stack_size(kibibytes << 10)
rowmill.scan(b"a\\n1\\n").write("/dev/null", to="parquet")
for data, options in inputs:
    for use in uses:
        attempt(use, rowmill.scan(data, max_depth=2000, threads=2, **options))
    # The main thread infers a schema that the small thread cannot visit.
    scan = rowmill.scan(data, max_depth=2000, threads=2, **options)
    scan.write("/dev/null", to="jsonl") if options.get("chunk_size") is None else scan.count()
    attempt(uses[0], scan)
row = 1
for _ in range(min(depth, 900)):
    row = {"a": row}
attempt(build, row)
attempt(lambda: build({"b": 1, "a": row}, drop="a"))
deep_type = "list<" * min(depth, 1000) + "int8" + ">" * min(depth, 1000)
attempt(lambda: rowmill.scan(b"a\\n", types={"a": deep_type}))
print(*sorted(outcomes))
"""


@pytest.mark.parametrize(("kibibytes", "depth"), [(128, 52), (128, 250), (128, 1990), (256, 124)])
def test_deep_input_works_or_is_a_limit_error(kibibytes, depth):
    words = [sys.executable, "-c", ON_A_THREAD, str(kibibytes), str(depth)]
    outcomes = subprocess.check_output(words, text=True).split()
    assert "worked" in outcomes and set(outcomes) <= {"worked", "LimitError", "SchemaError"}


@pytest.mark.parametrize(("depth", "status"), [(100, 0), (1990, 1)])
def test_the_command_keeps_to_a_small_stack_limit(depth, status):
    data = b'{"a":' * depth + b"1" + b"}" * depth + b"\n"
    result = run_command(
        *("convert", "-", "-", "--max-depth", 2000),
        stdin=data,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (256 << 10, 256 << 10)),
    )
    assert result.returncode == status
    assert (b"stack" in result.stderr) if status else (result.stdout == data)


@pytest.mark.parametrize("to", ["parquet", "arrow"])
@pytest.mark.parametrize("brackets", [(b"[", b"]"), (b'{"a":', b"}")])
def test_a_deep_table_is_written_readably_or_is_a_limit_error(tmp_path, to, brackets):
    path, written = tmp_path / f"out.{to}", []
    for depth in (30, 48, 49, 50, 62, 63, 64, 98, 99, 120):
        data = b'{"a":' + brackets[0] * depth + b"1" + brackets[1] * depth + b"}\n"
        try:
            rowmill.scan(data).write(path)
        except rowmill.LimitError:
            continue
        table = pq.read_table(path) if to == "parquet" else pa.ipc.open_file(path).read_all()
        assert table.to_pylist() == [json.loads(data)]
        written.append(depth)
    assert 48 in written and 120 not in written
