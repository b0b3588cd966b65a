"""Files that grow while they are read, and pipes that stay open."""

import contextlib
import itertools
import os
import subprocess
import threading
import time
import zlib

import pyarrow as pa
import pytest

import rowmill
from support import COMMAND

# What starts a file, and the record of one number.
FORMATS = {
    "csv": (b"n,text\n", b'%d,"two\nlines"\n'),
    "jsonl": (b"", b'{"n": %d}\n'),
    "json": (b"[", b'{"n": %d},'),
    "xml": (b"<rows>", b'<row n="%d"/>'),
    "logfmt": (b"", b"at=x n=%d\n"),
}
CASES = list(zip(FORMATS, [2, 3, 1, 3, 1], strict=True))


def records(name, numbers):
    return b"".join(FORMATS[name][1] % number for number in numbers)


@pytest.mark.parametrize(("name", "threads"), CASES)
def test_a_growing_file_is_read_to_its_last_whole_record(name, threads, tmp_path):
    path = tmp_path / "log"
    late = records(name, range(50_000, 50_010))
    path.write_bytes(FORMATS[name][0] + records(name, range(50_000)) + late[:9])
    scan = rowmill.scan(path, threads=threads, chunk_size=30_000)
    assert "n" in scan.schema.names
    with path.open("ab") as file:
        file.write(late[9:])
    with pytest.warns(rowmill.RowmillWarning, match="log has grown"):
        assert scan.to_arrow()["n"].to_pylist() == list(range(50_000))
    assert scan.count() == 50_000


def test_a_file_that_is_written_anew_is_not_taken_to_have_grown(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"n\n" + b"1\n" * 1000)
    scan = rowmill.scan(path)
    assert scan.count() == 1000
    path.write_bytes(b"n\n" + b"1\n" * 999 + b"2\n" * 1000)
    with pytest.raises(OSError, match="changed"):
        scan.to_arrow()


@contextlib.contextmanager
def open_pipe():
    reading, writing = os.pipe()
    # A read that waits for the end then fails its test, instead of hanging.
    with open(reading, "rb") as source, open(writing, "wb", buffering=0) as sink:
        watchdog = threading.Timer(30, sink.close)
        watchdog.start()
        try:
            yield source, sink
        finally:
            watchdog.cancel()


def take(batches, count):
    numbers = []
    while len(numbers) < count:
        numbers += batches.read_next_batch()["n"].to_pylist()
    return numbers


@pytest.mark.parametrize(("name", "threads"), CASES[::2])
def test_a_limit_does_not_wait_for_an_open_pipe(name, threads):
    with open_pipe() as (source, sink):
        sink.write(FORMATS[name][0] + records(name, range(3)))
        assert rowmill.read(source, limit=3, threads=threads)["n"].to_pylist() == [0, 1, 2]
        assert not sink.closed


@pytest.mark.parametrize(("threads", "is_packed"), [(1, True), (3, False)])
def test_batches_follow_an_open_pipe(threads, is_packed):
    packer = zlib.compressobj(wbits=31)

    def send(data):
        sink.write(packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH) if is_packed else data)

    with open_pipe() as (source, sink):
        later = records("csv", range(2, 2000))
        send(FORMATS["csv"][0] + records("csv", range(2)) + later[:7])
        batches = rowmill.scan(source, threads=threads, chunk_size=5000).batches()
        assert take(batches, 2) == [0, 1]
        send(later[7:])
        assert take(batches, 1998) == list(range(2, 2000))
        sink.write(packer.flush() if is_packed else b"")
        sink.close()
        assert list(batches) == []


def test_text_output_follows_a_pipe_that_trickles():
    command = [*COMMAND, "convert", "-", "-", "--quiet"]
    lines = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        reader = threading.Thread(target=lambda: lines.append(run.stdout.readline()))
        reader.start()
        for number in itertools.takewhile(lambda _: reader.is_alive(), range(1000)):
            run.stdin.write(records("jsonl", [number]))
            time.sleep(0.03)
        assert lines == [b'{"n":0}\n']
        run.stdin.close()
        assert len(run.stdout.readlines()) == number


def test_a_whole_read_takes_no_notice_of_a_pause():
    def finish():
        sink.write(b"3;x\n")
        sink.close()

    with open_pipe() as (source, sink):
        sink.write(b"a,b;c\n")
        threading.Timer(0.6, finish).start()
        assert rowmill.read(source).equals(pa.table({"a,b": [3], "c": ["x"]}))
