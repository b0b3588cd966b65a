"""URLs, file systems and seekable file objects give what a local file gives."""

import errno
import gzip
import io
import pickle
import random
import threading
import traceback
import zipfile

import fsspec
import pyarrow as pa
import pyarrow.fs
import pytest

import rowmill
from rowmill._urls import Url
from web_server import serving

ROWS = 120_000
CSV = b"id,text\r\n" + b"".join(b"%d,row %d %s\r\n" % (n, n, b"x" * 200) for n in range(ROWS))
# With this, the cache holds a third of the file.
SMALL = {"memory": "16MiB"}


@pytest.fixture(scope="module")
def table():
    return rowmill.read(CSV)


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as server:
        yield server


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("pack", [bytes, lambda data: gzip.compress(data, 0)], ids=["plain", "gz"])
def test_a_read_fetches_each_byte_about_once(server, table, threads, pack):
    url = server.put("a.csv", pack(CSV))
    assert rowmill.read(url, threads=threads, **SMALL) == table
    assert len(CSV) <= sum(server.sent) <= 1.1 * len(CSV)


def test_the_first_rows_cost_little(server):
    assert len(rowmill.read(server.put("a.csv", CSV), limit=5)) == 5
    assert sum(server.sent) < len(CSV) / 4


def test_requests_overlap(server, table):
    meeting = threading.Barrier(4, timeout=20)
    late = iter(range(4))

    def wait_for_others(offset):
        if offset > len(CSV) / 2 and next(late, None) is not None:
            meeting.wait()

    server.fault = wait_for_others
    assert rowmill.read(server.put("a.csv", CSV), threads=1, **SMALL) == table
    assert not meeting.broken


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_the_line_of_an_error_costs_no_second_download(server, start):
    url = server.put("a.csv", start + CSV + b"oops,x\r\n")
    with pytest.raises(rowmill.ParseError) as caught:
        rowmill.read(url, types={"id": "int64"}, **SMALL)
    assert (caught.value.path, caught.value.line) == (url, ROWS + 2)
    assert sum(server.sent) <= 1.1 * len(CSV)


def test_passing_faults_change_nothing(server, table):
    faults = [503, "short", "drop", None, None, None] * 4
    random.Random(1).shuffle(faults)
    server.fault = lambda offset: faults.pop() if offset and faults else None
    assert rowmill.read(server.put("a.csv", CSV), **SMALL) == table
    assert not faults


def test_a_lasting_fault_is_an_error_and_leaves_no_output(server, tmp_path):
    server.fault = lambda offset: 403 if offset > len(CSV) / 2 else None
    with pytest.raises(PermissionError, match="403"):
        rowmill.scan(server.put("a.csv", CSV), **SMALL).write(tmp_path / "out.parquet")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("new", [CSV.replace(b"x", b"y"), CSV[:-9], CSV * 2], ids=len)
def test_a_file_that_changes_is_an_error(server, new):
    server.put("new.csv", new)

    def replace(offset):
        if offset > len(CSV) / 2:
            server.files["/a.csv"] = server.files["/new.csv"]

    server.fault = replace
    with pytest.raises(OSError, match="changed") as caught:
        rowmill.read(server.put("a.csv", CSV), **SMALL)
    assert caught.value.errno == errno.ESTALE


def test_a_stalled_server_does_not_hold_up_a_cancelled_read(server):
    released = threading.Event()
    stalled = []

    def stall(offset):
        if offset > len(CSV) / 2:
            stalled.append(offset)
            assert released.wait(60)

    def progress(done, total):
        if stalled:
            raise KeyboardInterrupt

    server.fault = stall
    try:
        with pytest.raises(KeyboardInterrupt):
            rowmill.read(server.put("a.csv", CSV), progress=progress, **SMALL)
    finally:
        released.set()


def test_a_server_without_ranges_is_streamed(server, table):
    server.gives_ranges = False
    urls = [server.put("a.csv", CSV), server.put("b.csv", b"id,text\n1,x\n")]
    assert rowmill.read(urls).slice(0, ROWS) == table
    server.fault = lambda offset: "drop"
    with pytest.raises(OSError, match="IncompleteRead"):
        rowmill.read(urls[0])


def test_empty_files_and_archives(server, table):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", CSV)
        archive.writestr("b.csv", "n\n1\n")
    url = server.put("a.zip", packed.getvalue())
    assert rowmill.read(url, member="b.csv").to_pylist() == [{"n": 1}]
    assert sum(server.sent) < len(CSV) / 4
    assert rowmill.read(url, member="a.csv") == table
    assert len(rowmill.read([server.put("1.csv", b"n\n1\n"), server.put("2.csv", b"")])) == 1


def test_partitions_fetch_their_own_ranges(server, table):
    scan = rowmill.scan(server.put("a.csv", CSV), **SMALL)
    pieces = [pickle.loads(pickle.dumps(piece)) for piece in scan.partitions(3)]
    server.sent.clear()
    assert pa.concat_tables(piece.to_arrow() for piece in pieces) == table
    assert sum(server.sent) < 1.4 * len(CSV)


def test_secrets_are_used_but_never_shown(server, monkeypatch):
    monkeypatch.setattr("urllib3.Retry.sleep", lambda *arguments: None)
    shown = server.put("a.csv", b"n\n1\nx\n")
    url = shown.replace("//", "//ann:hunter2@") + "?signature=hunter3"
    scan = rowmill.scan(url, file_column="file")
    assert scan.to_arrow()["file"][0].as_py() == shown
    assert server.logins == {"Basic YW5uOmh1bnRlcjI="}
    texts = [repr(scan), str(rowmill.inspect(url))]
    for source, fault in (url, None), (url.replace("a.csv", "b.csv"), None), (url, "drop"):
        server.fault = lambda offset, fault=fault: fault
        with pytest.raises((OSError, rowmill.ParseError)) as caught:
            rowmill.read(source, types={"n": "int64"})
        texts += traceback.format_exception(caught.value)
    assert "hunter" not in "".join(texts)


@pytest.mark.parametrize(
    "url, name",
    [
        ("s3://key:se/cr+et@bucket/a?.csv?region=x", "s3://bucket/a?.csv"),
        ("https://host:8080/a@b.csv#part", "https://host:8080/a@b.csv"),
        ("https://token@host/a.csv?sig", "https://host/a.csv"),
        ("https://ann:p@ss@host/a.csv", "https://host/a.csv"),
        ("abfs://box@account.example/a.csv", "abfs://box@account.example/a.csv"),
    ],
)
def test_the_name_of_a_url(url, name):
    assert Url(url).name == name


@pytest.mark.parametrize(
    "pattern", ["", "/*", "/*.csv", "/**/*.csv", "/a/**", "/?/[xy].csv", "/.h*"]
)
def test_globs_in_a_file_system_match_as_local_ones_do(tmp_path, pattern):
    names = [
        "b.csv",
        "B.csv",
        ".h.csv",
        "a/x.csv",
        "a/z.csv",
        "a/.d/y.csv",
        "a/e f/y.csv",
        "c/y.csv",
    ]
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"n\n{number}\n")
    source = f"{tmp_path}{pattern}"
    local = rowmill.read(source, file_column="file")
    for filesystem in pyarrow.fs.LocalFileSystem(), fsspec.filesystem("file"):
        assert rowmill.read(source, filesystem=filesystem, file_column="file") == local


def test_other_schemes_go_to_fsspec():
    fsspec.filesystem("memory").pipe({"/box/a.csv": b"n\n1\n", "/box/b.csv": b"n\n2\n"})
    table = rowmill.read("memory://box/*.csv", file_column="file")
    assert table["file"].to_pylist() == ["memory://box/a.csv", "memory://box/b.csv"]
    with pytest.raises(FileNotFoundError, match="memory://box/c.csv"):
        rowmill.read("memory://box/c.csv")


class Seekable(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


def test_a_seekable_object_is_read_in_place_from_its_position(table, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/nonexistent")
    file = Seekable(b"skipped" + CSV)
    file.seek(7)
    assert rowmill.read(file, **SMALL) == table
    assert file.bytes_read <= 1.1 * len(CSV)
    assert rowmill.read(pa.BufferReader(CSV)) == table


def test_a_seekable_object_that_grows_is_an_error():
    file = Seekable(CSV)
    scan = rowmill.scan(file)
    file.seek(0, io.SEEK_END)
    file.write(b"1,x\r\n")
    with pytest.raises(OSError, match="grown"):
        scan.count()
