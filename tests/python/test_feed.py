"""A feed gives what reading the same bytes gives, however they are cut."""

import bz2
import gzip
import json
import lzma
import os
import random

import pyarrow as pa
import pytest

import rowmill

ROWS = [{"id": n, "name": f"café {n}"} for n in range(100, 300)]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS).encode()
CSV = "id,name\r\n" + "".join(f'{row["id"]},"{row["name"]}"\r\n' for row in ROWS)
XML = "".join(f'<r id="{row["id"]}"><name>{row["name"]}</name></r>' for row in ROWS)
INPUTS = {
    "lines": LINES,
    "array": json.dumps(ROWS).encode(),
    "csv": CSV.rstrip().encode(),
    "utf-16": CSV.encode("utf-16"),
    "xml": f'<?xml version="1.0"?><d>{XML}</d>'.encode(),
    "gzip": gzip.compress(LINES),
    "zstd": pa.compress(LINES[:999], "zstd", True) + pa.compress(LINES[999:], "zstd", True),
    "lz4": pa.compress(LINES, "lz4", True),
    "bz2": bz2.compress(LINES),
    "xz": lzma.compress(LINES),
}


def push(feed, data, longest):
    rng = random.Random(longest)
    batches = []
    while data:
        size = rng.randint(0, longest)
        batches += feed.feed(data[:size])
        data = data[size:]
    return batches


@pytest.mark.parametrize("longest", [2, 50, 100_000])
@pytest.mark.parametrize("name", INPUTS)
def test_any_pieces_give_the_rows_of_the_whole(name, longest):
    feed = rowmill.Feed(batch_size=16, filter="id != 105")
    early = push(feed, INPUTS[name], longest)
    batches = early + feed.close()
    assert pa.Table.from_batches(batches) == rowmill.read(INPUTS[name], filter="id != 105")
    assert list(map(len, batches)) == [16] * 12 + [7]
    assert len(early) == 12 or name in ("bz2", "xz")
    assert (feed.report.rows_filtered, feed.schema, feed.close()) == (1, batches[0].schema, [])


def test_the_first_mebibyte_decides_the_schema_and_no_thread_is_started():
    line = b'{"n": 1, "pad": "%s"}\n' % (b"x" * 1000)
    threads = set(os.listdir("/proc/self/task"))
    feed = rowmill.Feed(format="json", threads=4)
    assert push(feed, line * 1000 + b'{"n": 1.5}\n', 70_000) == []
    assert feed.schema is None
    assert sum(map(len, push(feed, line * 3000, 70_000))) == 4001
    assert [len(batch) for batch in feed.feed(line + line[:9])] == [1]
    assert set(os.listdir("/proc/self/task")) <= threads
    for call in (lambda: feed.feed(b'"new": 1}\n'), feed.close):
        with pytest.raises(rowmill.SchemaError, match="<feed>:4003"):
            call()


def test_with_a_schema_each_row_comes_at_once():
    entries = []
    schema = pa.schema({"n": pa.int8()})
    feed = rowmill.Feed(format="csv", schema=schema, on_error="skip", on_reject=entries.append)
    assert feed.feed(b"n\n1") == []
    assert feed.feed(b"2\nx\n")[0].to_pylist() == [{"n": 12}]
    assert [entry["raw"].strip() for entry in entries] == ["x"]
    with pytest.warns(rowmill.RowmillWarning, match="skipped 1 record"):
        assert feed.close() == []


def test_a_long_record_is_delivered():
    feed = rowmill.Feed(format="json", batch_size=1)
    batches = push(feed, b'{"s": "a"}\n{"s": "%s"}\n' % (b"x" * 3_000_000), 200_000) + feed.close()
    assert [len(batch["s"][0].as_py()) for batch in batches] == [1, 3_000_000]


def test_a_limit_ends_the_feed():
    feed = rowmill.Feed(batch_size=2, limit=3)
    assert list(map(len, push(feed, LINES, 20))) == [2, 1]
    assert feed.close() == []


def test_mistakes_are_reported():
    with pytest.raises(rowmill.PlanError, match="jsno"):
        rowmill.Feed(format="jsno")
    feed = rowmill.Feed(format="json")
    with pytest.raises(TypeError):
        feed.feed("text")
    feed.feed(b'{"a": 1}\n{"a":')
    with pytest.raises(rowmill.ParseError):
        feed.close()
    feed = rowmill.Feed(format="csv")
    assert feed.close() == []
    with pytest.raises(rowmill.Error, match="closed"):
        feed.feed(b"late")
