"""What Python accepts as a source."""

import gzip
import io
import subprocess
import sys

import pytest

import rowmill
from accounting import read_counted

TEXT = b"n\n1\n2\n"
LONG = b"n\n" + b"12345\n" * 600_000


class Reader:
    """A file object with nothing but read."""

    def __init__(self, content: bytes, failure: BaseException | None = None):
        self._file, self._failure = io.BytesIO(content), failure

    def read(self, size):
        piece = self._file.read(min(size, 50_000))
        if not piece and self._failure:
            raise self._failure
        return piece


@pytest.fixture
def path(tmp_path):
    (tmp_path / "a.csv").write_bytes(TEXT)
    return tmp_path / "a.csv"


def numbers(source, **options):
    return rowmill.read(source, **options)["n"].to_pylist()


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, io.BytesIO, Reader])
def test_bytes_come_in_any_wrapping(wrap):
    assert numbers(wrap(TEXT)) == [1, 2]


def test_paths_globs_and_lists(path):
    path.with_name("b.csv").write_bytes(b"n\n3\n")
    assert numbers(path) == numbers(str(path)) == [1, 2]
    assert numbers(path.with_name("*.csv")) == [1, 2, 3]
    assert numbers(iter([path.with_name("b.csv"), path])) == [3, 1, 2]


def test_a_name_need_not_be_utf8(tmp_path):
    path = tmp_path / "caf\udce9.csv"
    path.write_bytes(TEXT)
    assert numbers(path) == [1, 2]


def test_an_open_file_is_read_from_where_it_stands(path):
    path.write_bytes(b"skip me\n" + TEXT)
    with open(path, "rb") as file:
        file.readline()
        assert numbers(file) == [1, 2]
    with open(path, "rb") as file:
        file.seek(8)
        assert numbers(file) == [1, 2]


def test_a_wrapper_around_a_file_is_read_through_the_wrapper(path):
    path.write_bytes(gzip.compress(TEXT))
    with gzip.open(path) as file:
        assert numbers(file) == [1, 2]


def test_a_file_object_is_spooled_for_a_second_pass():
    assert numbers(Reader(LONG + b"x\n"))[-2:] == ["12345", "x"]


@pytest.mark.parametrize("content", [TEXT, LONG], ids=["short", "long"])
def test_an_exception_from_a_file_object_comes_back_as_itself(content):
    failure = ConnectionResetError("gone")
    with pytest.raises(ConnectionResetError) as caught:
        rowmill.read(Reader(content, failure), threads=2)
    assert caught.value is failure


@pytest.mark.parametrize("source", [io.StringIO("n\n1\n"), 3, None, [], [None]])
def test_what_is_no_source_is_refused(source):
    with pytest.raises(rowmill.PlanError):
        rowmill.scan(source)


def test_a_file_object_that_gives_text_is_refused():
    reader = Reader(b"")
    reader.read = lambda size: "n\n"
    with pytest.raises(TypeError, match="binary"):
        rowmill.read(reader)


@pytest.mark.parametrize("ending", ["del reader", "pass"])
def test_a_stream_over_a_file_object_can_be_left_unfinished(ending):
    code = f"""
import pyarrow as pa, rowmill
class Endless:
    def read(self, size):
        return b"1\\n" * (size // 2) or b"1"
schema = pa.schema({{"n": pa.string()}})
reader = rowmill.scan(Endless(), names=["n"], has_header=False, schema=schema, threads=2).batches()
reader.read_next_batch()
{ending}
"""
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_rejects_may_not_overwrite_an_input(path):
    with pytest.raises(rowmill.PlanError, match="input"):
        rowmill.read(path.with_name("*.csv"), on_error="skip", rejects=path)
    assert path.read_bytes() == TEXT


@pytest.mark.filterwarnings("error::rowmill.RowmillWarning")
def test_a_later_file_of_another_format_is_warned_of(tmp_path):
    for name, text in {"a.log": "k\n1\n", "b.log": "n=1 m=2\n", "c.log": "\n"}.items():
        (tmp_path / name).write_text(text)
    warnings = read_counted(tmp_path / "*.log").warnings
    assert any("b.log: this looks like logfmt, but is" in warning for warning in warnings)
    (tmp_path / "a.log").write_text("")
    assert rowmill.read(tmp_path / "*.log").column_names == ["n", "m"]
    assert rowmill.read(tmp_path / "[bc].log").num_rows == 1


@pytest.mark.parametrize("name", ["out.parquet", "out.arrow"])
def test_an_output_given_as_an_input_is_told_apart_from_a_wrong_encoding(tmp_path, name):
    rowmill.scan(b"n\n-1\n").write(tmp_path / name)
    with pytest.raises(rowmill.ParseError, match="does not read them"):
        rowmill.read(tmp_path / name)
