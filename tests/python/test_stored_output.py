"""Outputs in the file systems of pyarrow and fsspec. tests/services has those in S3."""

import os
import tempfile

import pyarrow.fs
import pyarrow.parquet as pq
import pytest
from fsspec.implementations.local import LocalFileSystem

import rowmill

CSV = b"k,n\na,1\nb,2\nc,3\n"


class Failing(LocalFileSystem):
    cachable = False

    def __init__(self, method, count):
        super().__init__()
        working, calls = getattr(self, method), iter(range(1000))

        def call(*arguments):
            if next(calls) == count:
                raise ConnectionError("the store is down")
            return working(*arguments)

        setattr(self, method, call)


@pytest.fixture(params=["pyarrow", "fsspec"])
def filesystem(request):
    return pyarrow.fs.LocalFileSystem() if request.param == "pyarrow" else LocalFileSystem()


@pytest.fixture
def store(tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield tmp_path / "store"
    assert os.listdir(tmp_path / "temporary") == []


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.parquet", {}),
        ("a.csv.gz", {}),
        ("a.arrow", {}),
        ("a", {"tables": True}),
        ("a", {"partition_by": "k", "if_exists": "append"}),
        ("a.csv", {"max_file_size": 9}),
    ],
)
def test_a_store_gets_what_a_local_folder_gets(name, settings, filesystem, store, tmp_path):
    (tmp_path / "local").mkdir()
    for source in CSV, CSV[:8]:
        rowmill.scan(source).write(tmp_path / "local" / name, **settings)
        rowmill.scan(source).write(store / name, filesystem=filesystem, **settings)
        assert contents(store) == contents(tmp_path / "local") != {}


def test_messages_name_the_store(filesystem, store):
    rowmill.scan(CSV).write(store, filesystem=filesystem, partition_by="k")
    with pytest.raises(rowmill.PlanError, match=f"^{store}/k=b/part-0.parquet is there"):
        rowmill.scan(CSV[:8]).write(store, filesystem=filesystem, partition_by="k")
    (store / "x.parquet").touch()
    with pytest.warns(rowmill.RowmillWarning, match=f"^{store}/x.parquet is not a part"):
        rowmill.scan(CSV).write(store, filesystem=filesystem, partition_by="k")


@pytest.mark.parametrize("method", ["put_file", "mv"])
@pytest.mark.parametrize("count", [0, 2])
def test_a_failed_upload_leaves_nothing(method, count, store, tmp_path):
    scan = rowmill.scan(CSV, on_error="skip", rejects=tmp_path / "rejects")
    with pytest.raises(OSError, match="the store is down"):
        scan.write(store, filesystem=Failing(method, count), partition_by="k")
    assert contents(tmp_path) == {}


def test_a_second_run_finishes_the_uploads(store, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.csv").write_bytes(CSV)
        os.utime(tmp_path / f"{name}.csv", (1, 1))
    scan, output = rowmill.scan(tmp_path / "*.csv"), store / "{stem}.parquet"
    with pytest.raises(OSError, match="the store is down"):
        scan.write(output, filesystem=Failing("put_file", 1))
    assert list(contents(store)) == ["a.parquet"]
    assert scan.write(output, filesystem=LocalFileSystem(), skip_existing=True).inputs_skipped == 1
    assert len(pq.read_table(store)) == 9


def test_an_input_in_the_store_is_not_replaced(filesystem, store):
    store.mkdir()
    (store / "part-0.csv").write_bytes(CSV)
    scan = rowmill.scan(store, filesystem=filesystem)
    for name, settings in ("part-0.csv", {}), ("{stem}.csv", {}), ("", {"max_file_size": 9}):
        with pytest.raises(rowmill.PlanError, match="also an input"):
            scan.write(store / name, filesystem=filesystem, to="csv", **settings)
    assert contents(store) == {"part-0.csv": CSV}


def test_a_web_server_is_refused_without_its_secret():
    with pytest.raises(rowmill.PlanError, match=r"^http://127.0.0.1:1/a.csv: a web server"):
        rowmill.scan(CSV).write("http://me:secret@127.0.0.1:1/a.csv?token=secret")


@pytest.mark.parametrize("is_stored", [False, True])
def test_appending_other_columns_is_warned_of(is_stored, filesystem, store):
    def append(source, **options):
        place = {"filesystem": filesystem} if is_stored else {}
        rowmill.scan(source, **options).write(store, partition_by="k", if_exists="append", **place)

    append(CSV)
    append(CSV, strict=True)
    before = contents(store)
    with pytest.raises(rowmill.Error, match="other columns or types"):
        append(b"k,n,m\nd,1,2\n", strict=True)
    assert contents(store) == before
    with pytest.warns(rowmill.RowmillWarning, match="store/k=a/part-0.parquet"):
        append(b"k,n\na,1.5\n")
