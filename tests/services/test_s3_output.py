import io
import subprocess
import sys
import time
import traceback

import pyarrow.dataset
import pyarrow.fs
import pyarrow.parquet as pq
import pytest

import rowmill

CSV = b"k,n\na/b,1\n..,2\nc d,3\n"


def keys(bucket):
    found = bucket.filesystem.get_file_info(pyarrow.fs.FileSelector(bucket.name, recursive=True))
    return sorted(one.path.removeprefix(f"{bucket.name}/") for one in found if one.is_file)


def test_an_object_by_url_and_by_file_system(bucket):
    bucket.put("in.csv", CSV)
    scan = rowmill.scan(f"{bucket.name}/in.csv", filesystem=bucket.filesystem)
    scan.write(bucket.url("a b/ü.csv.gz"))
    scan.write(f"s3://{bucket.name}/b.csv")
    scan.write(f"{bucket.name}/c.csv", filesystem=bucket.filesystem)
    assert keys(bucket) == ["a b/ü.csv.gz", "b.csv", "c.csv", "in.csv"]
    for key in keys(bucket):
        assert rowmill.read(bucket.url(key)) == rowmill.read(CSV)
    with pytest.raises(rowmill.PlanError, match="also an input"):
        scan.write(bucket.url("in.csv"))


def test_bad_input_leaves_the_old_object(bucket):
    bucket.put("a.csv", CSV)
    with pytest.raises(rowmill.ParseError):
        rowmill.scan(io.BytesIO(CSV + b'"')).write(bucket.url("a.csv"))
    assert rowmill.read(bucket.url("*")) == rowmill.read(CSV)


def test_a_partitioned_folder_is_written_and_replaced(bucket):
    bucket.put("outer.parquet", b"")
    for source in CSV, CSV[:10]:
        rowmill.scan(source).write(bucket.url("out/"), partition_by="k", if_exists="replace")
        found = pyarrow.dataset.dataset(
            f"{bucket.name}/out", filesystem=bucket.filesystem, partitioning="hive"
        )
        assert found.to_table().sort_by("n").select(["k", "n"]) == rowmill.read(source)
    assert keys(bucket) == ["out/k=a%2Fb/part-0.parquet", "outer.parquet"]


def test_related_tables(bucket):
    rowmill.scan(b'{"l": [1, 2]}\n{"l": []}\n').write(bucket.url("out"), tables=True)
    assert keys(bucket) == ["out/rows.parquet", "out/rows__l.parquet"]


def test_the_command_converts_each_object_once(bucket):
    for name in "a", "b?x=1":
        bucket.put(f"in/{name}.csv", CSV)
    # S3 keeps its times in seconds.
    time.sleep(1.1)
    output = bucket.url("out/{stem}.parquet", login="dummy:hunter/2")
    command = [sys.executable, "-m", "rowmill", "convert", bucket.url("in"), output]
    for summary in "wrote 6 rows", "2 inputs up to date":
        result = subprocess.run([*command, "--skip-existing"], capture_output=True, text=True)
        assert summary in result.stderr
        assert "hunter" not in result.stderr
    assert keys(bucket)[2:] == ["out/a.parquet", "out/b?x=1.parquet"]
    assert len(pq.read_table(f"{bucket.name}/out", filesystem=bucket.filesystem)) == 6


@pytest.mark.parametrize("settings", [{}, {"partition_by": "k"}])
def test_a_missing_bucket_is_named_without_the_secret(bucket, settings):
    url = bucket.url("a.parquet", login="dummy:hunter/2").replace(bucket.name, "none")
    with pytest.raises(OSError, match="s3://none/a.parquet") as caught:
        rowmill.scan(CSV).write(url, **settings)
    assert "hunter" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("settings", [{}, {"max_file_size": "20MB"}])
def test_a_refused_part_of_an_upload_leaves_what_was_there(bucket, settings, monkeypatch):
    from moto.s3.exceptions import AccessDeniedByLock
    from moto.s3.models import S3Backend

    output = bucket.url("out.csv")
    rowmill.scan(CSV).write(output, **settings)
    before, upload_part = keys(bucket), S3Backend.upload_part

    def refuse_second(self, bucket_name, upload, number, *rest, **named):
        if number == 2:
            raise AccessDeniedByLock
        return upload_part(self, bucket_name, upload, number, *rest, **named)

    monkeypatch.setattr(S3Backend, "upload_part", refuse_second)
    with pytest.raises(OSError, match=f"s3://{bucket.name}/out.csv"):
        rowmill.scan(b"k,n\n" + (b"x" * 100_000 + b",1\n") * 250).write(output, **settings)
    assert keys(bucket) == before
    assert rowmill.read(output) == rowmill.read(CSV)
