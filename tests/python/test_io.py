"""Every kind of source gives the rows of the plain file, or an error."""

import bz2
import gzip
import io
import lzma
import os
import subprocess
import sys
import tarfile
import threading
import zipfile

import pyarrow as pa
import pytest

import rowmill

ROWS = 60_000
TEXT = ("id,name\n" + "".join(f"{n},café {n * 7919 % 10007}\n" for n in range(ROWS))).encode()


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return out.getvalue()


def tarred_and_gzipped(members):
    return gzip.compress(tarred(members), 1)


PACKERS = {
    "gz": lambda data: gzip.compress(data, 1),
    "bz2": lambda data: bz2.compress(data, 1),
    "xz": lambda data: lzma.compress(data, preset=0),
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
    "zip": lambda data: zipped({"a.csv": data}),
    "tar": lambda data: tarred({"a.csv": data}),
    "tgz": lambda data: tarred_and_gzipped({"a.csv": data}),
}
COMPRESSIONS = ["gz", "bz2", "xz", "zst", "lz4"]


class Unseekable(io.RawIOBase):
    def __init__(self, data, failure=None):
        self.rest = io.BytesIO(data)
        self.failure = failure

    def readable(self):
        return True

    def readinto(self, buffer):
        count = self.rest.readinto(memoryview(buffer)[:30_001])
        if count == 0 and self.failure:
            raise self.failure
        return count


@pytest.fixture(scope="module")
def expected():
    names = [f"café {n * 7919 % 10007}" for n in range(ROWS)]
    return pa.table({"id": range(ROWS), "name": names})


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("kind", PACKERS)
def test_every_packing_reads_from_every_source(kind, threads, expected, tmp_path):
    stored = PACKERS[kind](TEXT)
    path = tmp_path / "no-extension"
    path.write_bytes(stored)
    with path.open("rb") as file:
        for source in (path, stored, file, Unseekable(stored)):
            assert rowmill.read(source, threads=threads, chunk_size=70_000).equals(expected)


@pytest.mark.parametrize("kind", COMPRESSIONS)
def test_a_record_may_span_streams(kind):
    stored = b"".join(PACKERS[kind](part) for part in (b"<d>", b"<r k=", b'"1"/>', b"</d>"))
    assert rowmill.read(stored).to_pylist() == [{"k": 1}]


@pytest.mark.parametrize("on_error", ["fail", "skip"])
@pytest.mark.parametrize("kind", PACKERS)
def test_cut_data_is_an_error(kind, on_error, tmp_path):
    stored = PACKERS[kind](TEXT)
    end = len(stored.rstrip(b"\0")) if kind == "tar" else len(stored) - 1
    path = tmp_path / f"cut.{kind}"
    for size in (0, 1, 20, end // 2, end - 8, end):
        path.write_bytes(stored[:size])
        with pytest.raises(rowmill.ParseError, match="truncated") as caught:
            rowmill.read(path, on_error=on_error)
        assert caught.value.path == str(path)
        with pytest.raises(rowmill.ParseError):
            rowmill.scan(path, on_error=on_error).count()


@pytest.mark.parametrize("kind", ["gz", "bz2", "xz", "zip", "tgz"])
def test_a_flipped_bit_is_an_error(kind):
    stored = PACKERS[kind](TEXT)
    for at in range(100, len(stored) - 200, len(stored) // 5):
        damaged = bytearray(stored)
        damaged[at] ^= 0x10
        with pytest.raises(rowmill.ParseError):
            rowmill.read(bytes(damaged))


def test_a_limit_does_not_reach_late_damage():
    stored = gzip.compress(TEXT + TEXT[8:] * 5, 1)
    assert rowmill.read(stored[:-100], limit=3)["id"].to_pylist() == [0, 1, 2]


def test_an_error_in_compressed_input_has_its_line():
    with pytest.raises(rowmill.ParseError) as caught:
        rowmill.read(PACKERS["gz"](TEXT.replace(b"\n", b"\r\n") + b"1,2,3\r\n"), chunk_size=9000)
    assert caught.value.line == ROWS + 2


@pytest.mark.parametrize("pack", [zipped, tarred, tarred_and_gzipped])
def test_members_are_chosen_by_name_or_glob(pack, tmp_path):
    path = tmp_path / "all"
    path.write_bytes(
        pack({"d/é.csv": b"a\n1\n", "b.csv.gz": gzip.compress(b"a,b\n2,x\n"), "README": b"Hello\n"})
    )
    with pytest.raises(rowmill.PlanError, match=r"member.*d/é\.csv.*README"):
        rowmill.read(path)
    with pytest.raises(rowmill.PlanError, match="matches nothing"):
        rowmill.read(path, member="c.csv")
    assert rowmill.read(path, member="d/é.csv").to_pylist() == [{"a": 1}]
    assert rowmill.read(path, member="*.csv*", file_column="file").to_pylist() == [
        {"a": 1, "b": None, "file": f"{path}/d/é.csv"},
        {"a": 2, "b": "x", "file": f"{path}/b.csv.gz"},
    ]


@pytest.mark.parametrize("threads", [1, 4])
def test_many_members_keep_their_order(threads):
    stored = tarred_and_gzipped({f"{n}.csv": b"a\n%d\n" % n for n in range(500)})
    table = rowmill.read(Unseekable(stored), member="*", threads=threads)
    assert table["a"].to_pylist() == list(range(500))


def test_files_are_united_by_name_in_a_fixed_order(tmp_path):
    (tmp_path / "d").mkdir()
    files = {"B.csv": b"a\n1\n", "a.csv": b"b,a\nx,2.5\n", "d/c.csv": gzip.compress(b"b\ny\n")}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    assert rowmill.read(tmp_path / "**" / "*.csv", file_column="file").to_pydict() == {
        "a": [1.0, 2.5, None],
        "b": [None, "x", "y"],
        "file": [str(tmp_path / name) for name in files],
    }
    assert rowmill.read([tmp_path / "a.csv", tmp_path / "B.csv"])["a"].to_pylist() == [2.5, 1.0]
    with pytest.raises(FileNotFoundError):
        rowmill.read(tmp_path / "*.xml")
    assert rowmill.read(tmp_path) == rowmill.read(tmp_path / "**")


def test_a_directory_is_its_visible_files_at_any_depth(tmp_path):
    folder = tmp_path / "in[1]"
    names = ["in[1]/b.csv", "in[1]/a/z.csv", "in[1]/.x.csv", "in[1]/.git/y.csv", "other/c.csv"]
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"n\n{number}\n")
    (folder / "linked").symlink_to(tmp_path / "other")
    (folder / "a" / "circle").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    for source in folder, f"{folder}/", tmp_path / "in*":
        table = rowmill.read(source, file_column="file")
        assert table["n"].to_pylist() == [1, 0, 4]
        assert table["file"][0].as_py() == f"{folder}/a/z.csv"
    (tmp_path / "empty").mkdir()
    with pytest.raises(FileNotFoundError, match="cannot find a file in it"):
        rowmill.read(tmp_path / "empty")


def test_many_files_need_few_descriptors(tmp_path):
    for n in range(300):
        (tmp_path / f"{n:03}.csv").write_text(f"a\n{n}\n")
    program = (
        "import resource, rowmill;"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64));"
        "assert rowmill.read('*.csv', threads=4)['a'].to_pylist() == list(range(300))"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_a_pipe_is_read_again_to_widen(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    data = b"z\n" + b"1.50\n" * 800_000 + b"00420\n"
    writer = threading.Thread(target=path.write_bytes, args=(data,), daemon=True)
    writer.start()
    scan = rowmill.scan(path)
    column = scan.to_arrow()["z"]
    writer.join()
    assert (column[0].as_py(), column[-1].as_py()) == ("1.50", "00420")
    assert scan.count() == 800_001


def test_standard_input_may_be_named_as_a_path():
    program = "import rowmill; print(rowmill.read('/dev/stdin').num_rows)"
    done = subprocess.run(
        [sys.executable, "-c", program], input=PACKERS["gz"](TEXT), capture_output=True, check=True
    )
    assert int(done.stdout) == ROWS


def test_a_file_object_is_read_from_its_position(expected, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"a title\n" + TEXT)
    with path.open("rb") as file:
        file.readline()
        assert rowmill.read(file).equals(expected)


def test_a_failing_file_object_fails_the_read():
    with pytest.raises(ConnectionResetError):
        rowmill.read(Unseekable(TEXT, ConnectionResetError("gone")))


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_names_the_encoding(codec, expected):
    assert rowmill.read(TEXT.decode().encode(codec)).equals(expected)


@pytest.mark.parametrize("codec", ["ISO-8859-1", "windows-1252", "UTF-16LE", "UTF-16BE"])
def test_an_xml_declaration_names_the_encoding(codec):
    text = f'<?xml version="1.0" encoding="{codec}"?><d><r k="é"/><r k="ü"/></d>'
    assert rowmill.read(gzip.compress(text.encode(codec)))["k"].to_pylist() == ["é", "ü"]


def test_another_encoding_needs_the_option(expected):
    stored = TEXT.decode().encode("latin-1")
    with pytest.raises(rowmill.ParseError, match="encoding"):
        rowmill.read(stored)
    assert rowmill.read(stored, encoding="latin-1").equals(expected)
    with pytest.raises(rowmill.PlanError, match="unknown encoding"):
        rowmill.read(stored, encoding="Klingon")
    with pytest.raises(rowmill.ParseError, match="encoding") as caught:
        rowmill.read(stored + b"1,\x81\n", encoding="cp1252")
    assert (caught.value.line, caught.value.offset) == (ROWS + 2, len(TEXT) + 2)


@pytest.mark.parametrize("pack", [bytes, PACKERS["gz"]])
def test_memory_may_be_smaller_than_a_row(pack):
    value = "x" * 5000
    stored = pack(("t\n" + f"{value}\n" * 400).encode())
    batches = list(rowmill.scan(stored, memory="1KiB").batches())
    assert pa.Table.from_batches(batches)["t"].to_pylist() == [value] * 400
    assert len(batches) < 100


def shrink(path):
    os.truncate(path, len(TEXT))


def replace(path):
    other = path.with_suffix(".new")
    other.write_bytes(path.read_bytes())
    other.replace(path)


@pytest.mark.parametrize("change", [shrink, replace])
def test_a_file_that_changes_during_a_read_is_an_error(change, tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(TEXT + TEXT[8:] * 20)
    batches = rowmill.scan(path, memory="1MiB", chunk_size=65_536, threads=2).batches()
    batches.read_next_batch()
    change(path)
    with pytest.raises(OSError, match="changed"):
        batches.read_all()
