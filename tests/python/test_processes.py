"""Scans beside forks, signals, callbacks, the garbage collector and pickle."""

import copy
import fcntl
import gc
import io
import os
import pickle
import signal
import subprocess
import sys
import termios
import time
import weakref

import pyarrow as pa
import pytest

import rowmill

LONG = b"n,t\n" + b"1234567,some text\n" * 300_000
PEOPLE = b"id,name\n1,Ada\n2,Alan\n"


def run_python(code, *arguments):
    words = [sys.executable, "-W", "ignore", "-c", code, *map(str, arguments)]
    return subprocess.check_output(words, text=True, timeout=100)


FORK = """
import gc, os, sys, rowmill
scan = rowmill.scan(sys.argv[1], threads=2, chunk_size="64KiB", memory="2MiB", rejects=sys.argv[2])
reader = scan.batches()
first = reader.read_next_batch()
for action in ("drop", "read", "start again"):
    if os.fork() == 0:
        if action == "read":
            try:
                reader.read_all()
            except rowmill.Error as error:
                print("forked" in str(error), flush=True)
        elif action == "start again":
            print(scan.count(), flush=True)
        del reader, first, scan
        gc.collect()
        os._exit(0)
    assert os.wait()[1] == 0
print(first.num_rows + reader.read_all().num_rows)
"""


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_forked_child_can_drop_a_reader_but_not_read_it(tmp_path, is_packed):
    (tmp_path / "in").write_bytes(pa.compress(LONG, "gzip", asbytes=True) if is_packed else LONG)
    shown = run_python(FORK, tmp_path / "in", tmp_path / "rejects")
    assert shown.split() == ["True", "300000", "300000"]


@pytest.mark.parametrize("inner", [lambda scan: scan.schema, rowmill.Scan.count])
@pytest.mark.parametrize("outer", [rowmill.Scan.to_arrow, rowmill.Scan.count])
def test_a_progress_function_that_enters_its_scan_gets_an_error(outer, inner):
    scan = rowmill.scan(PEOPLE, progress=lambda *_: inner(scan))
    with pytest.raises(rowmill.Error, match="callback cannot use the scan"):
        outer(scan)


def test_a_progress_function_may_use_the_report_and_a_known_schema():
    seen = []
    scan = rowmill.scan(
        PEOPLE, progress=lambda *_: seen and seen.append((scan.report, scan.schema))
    )
    seen.append(scan.schema)
    assert scan.count() == 2 and seen[-1][1] == seen[0]


class Owner(io.RawIOBase):
    """It is in a cycle with its scan, as the progress function or as the source."""

    def __init__(self, role):
        self._data = io.BytesIO(LONG)
        if role == "progress":
            self.scan = rowmill.scan(LONG, progress=self.tick)
        else:
            self.scan = rowmill.scan(self)

    def tick(self, done, total):
        pass

    def read(self, size):
        return self._data.read(size)


@pytest.mark.parametrize("role", ["progress", "source"])
def test_a_scan_in_a_cycle_is_collected(role):
    owner = Owner(role)
    table = owner.scan.to_arrow()
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None and table["n"][-1].as_py() == 1234567


STALLED = """
import os, sys, rowmill
sources = {
    "buffer": lambda: sys.stdin.buffer,
    "second": lambda: [b"n,t\\n1,a\\n", sys.stdin.buffer],
    "raw": lambda: sys.stdin.buffer.raw,
    "iterator": lambda: iter(lambda: os.read(0, 1000), b""),
}
try:
    rowmill.read(sources[sys.argv[1]](), threads=2)
except KeyboardInterrupt:
    sys.stdin.close()
    print("interrupted")
"""


@pytest.mark.parametrize("size", [22, 3 << 20])
@pytest.mark.parametrize("source", ["buffer", "second", "raw", "iterator"])
def test_ctrl_c_stops_a_read_of_a_stalled_pipe(source, size):
    words = [sys.executable, "-c", STALLED, source]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(LONG[:size])
        child.stdin.flush()
        while fcntl.ioctl(child.stdin, termios.FIONREAD, bytes(4)) != bytes(4):
            time.sleep(0.01)
        time.sleep(0.1)
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == 0 and child.stdout.read() == b"interrupted\n"


@pytest.mark.parametrize("is_blocking", [False, True])
def test_a_pipe_is_read_from_what_python_has_buffered(tmp_path, is_blocking):
    (tmp_path / "in").write_bytes(b"title\n" + LONG)
    with subprocess.Popen(["cat", tmp_path / "in"], stdout=subprocess.PIPE) as cat:
        assert cat.stdout.readline() == b"title\n"
        os.set_blocking(cat.stdout.fileno(), is_blocking)
        assert rowmill.read(cat.stdout) == rowmill.read(LONG)


def test_a_slow_source_loses_nothing():
    def pieces():
        for start in range(0, len(LONG), 2_000_003):
            time.sleep(0.15)
            yield LONG[start : start + 2_000_003]

    assert rowmill.read(pieces(), threads=2) == rowmill.read(LONG)


def test_an_iterator_of_bytes_is_one_stream_and_a_list_is_several_files(tmp_path):
    pieces = [b"", b"a,b\n1,", b"", bytearray(b"2\n"), memoryview(b"3,4")]
    assert rowmill.read(iter(pieces)).to_pydict() == {"a": [1, 3], "b": [2, 4]}
    assert rowmill.read([PEOPLE, PEOPLE]).num_rows == 4
    for name in "ab":
        (tmp_path / name).write_bytes(PEOPLE)
    assert rowmill.read(tmp_path.iterdir()).num_rows == 4
    with pytest.raises(TypeError, match="one stream"):
        rowmill.read(iter([PEOPLE, tmp_path / "a"]))


def test_an_exception_from_an_iterator_reaches_the_caller():
    def pieces():
        yield LONG
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        rowmill.read(pieces(), threads=2)


def test_a_pickled_scan_reads_the_same_from_another_folder(tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_bytes(PEOPLE)
    monkeypatch.chdir(tmp_path)
    options = {"types": {"id": pa.int8()}, "file_column": "file", "progress": lambda *_: None}
    scan = rowmill.scan("*.csv", **options)
    table, pickled = scan.to_arrow(), pickle.dumps(scan)
    monkeypatch.chdir("/")
    again = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    assert type(again) is rowmill.Scan and again.to_arrow() == table
    assert again.partitions(1)[0].to_arrow() == table


def test_a_scan_of_a_file_object_can_be_copied_but_not_pickled():
    scan = rowmill.scan(io.BufferedReader(io.BytesIO(PEOPLE)))
    with pytest.raises(rowmill.PlanError, match="cannot be pickled"):
        pickle.dumps(scan)
    assert copy.copy(scan).count() == 2
