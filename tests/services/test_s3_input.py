import gzip
import pickle
import subprocess
import sys
import traceback

import pyarrow as pa
import pytest

import rowmill

CSV = b"id,text\n" + b"".join(b"%d,%s\n" % (n, b"x" * 100) for n in range(40_000))


def test_an_object_by_url_and_by_file_system(bucket):
    bucket.put("a b/ü%20.csv", CSV)
    expected = rowmill.read(CSV)
    assert rowmill.read(bucket.url("a b/ü%20.csv")) == expected
    assert rowmill.read(f"{bucket.name}/a b", filesystem=bucket.filesystem) == expected
    assert rowmill.read(f"s3://{bucket.name}/a b/", filesystem=bucket.filesystem) == expected


@pytest.mark.parametrize("pattern", ["in", "in/", "in/**/*.gz", "in/day=?/*"])
def test_globs_and_prefixes(bucket, pattern):
    for day in 2, 1:
        bucket.put(f"in/day={day}/a.csv.gz", gzip.compress(b"n\n%d\n" % day))
    bucket.put("in/.hidden.gz", b"n\n3\n")
    bucket.put("input.gz", b"n\n4\n")
    assert rowmill.read(bucket.url(pattern), file_column="file").to_pylist() == [
        {"n": day, "file": f"s3://{bucket.name}/in/day={day}/a.csv.gz"} for day in (1, 2)
    ]


def test_an_object_that_is_replaced_by_one_of_its_size_is_an_error(bucket):
    bucket.put("a.csv", CSV)
    scan = rowmill.scan(bucket.url("a.csv"))
    pieces = [pickle.loads(pickle.dumps(piece)) for piece in scan.partitions(2)]
    assert pa.concat_tables(piece.to_arrow() for piece in pieces) == rowmill.read(CSV)
    late = pickle.dumps(pieces[1])
    bucket.put("a.csv", CSV.replace(b"x", b"y"))
    with pytest.raises(OSError, match="changed"):
        pickle.loads(late).to_arrow()


def test_a_missing_object_is_named_without_the_secret(bucket):
    url = bucket.url("none.csv", login="dummy:hunter/2")
    with pytest.raises(FileNotFoundError, match=f"s3://{bucket.name}/none.csv") as caught:
        rowmill.read(url)
    assert "hunter" not in "".join(traceback.format_exception(caught.value))


def test_the_command_reads_a_url(bucket):
    bucket.put("a.csv", CSV)
    command = [sys.executable, "-m", "rowmill", "count", bucket.url("*.csv")]
    assert subprocess.check_output(command, text=True).replace(",", "") == "40000\n"
