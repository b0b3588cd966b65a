"""`batch_size`, `iter_rows`, `on_reject` and `dtype_backend`."""

import io
import json
import random

import pandas as pd
import pyarrow as pa
import pytest

import rowmill


def varied(count: int) -> bytes:
    rng = random.Random(1)
    values = {
        "n": lambda: rng.randrange(1000),
        "flag": lambda: rng.random() < 0.5,
        "text": lambda: "é" * rng.randrange(4),
        "word": lambda: f"w{rng.randrange(40)}",
        "day": lambda: "2024-02-29",
        "price": lambda: rng.randrange(1000) / 4,
        "map": lambda: {f"k{rng.randrange(9)}": 1},
        "large": lambda: ["x"] * rng.randrange(3),
        "items": lambda: [{"a": [True] * rng.randrange(3)}, None, {}][: rng.randrange(4)],
    }
    rows = ({k: make() for k, make in values.items() if rng.random() < 0.8} for _ in range(count))
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


TYPES = {"price": "decimal(9,2)", "map": "map<int8>", "large": pa.large_list(pa.large_string())}


@pytest.mark.parametrize(("size", "chunk_size"), [(1, None), (7, 300), (64, 9000), (999, 1000)])
def test_batches_have_the_size_that_is_asked_for(size, chunk_size):
    options = {"types": TYPES, "dictionary": "word", "chunk_size": chunk_size}
    table = rowmill.read(varied(320), **options)
    batches = list(rowmill.scan(varied(320), batch_size=size, **options).batches())
    assert list(map(len, batches)) == [min(size, 320 - at) for at in range(0, 320, size)]
    for batch in batches:
        batch.validate(full=True)
        assert batch["word"].dictionary.unique() == batch["word"].dictionary
    assert batches[0].schema == table.schema
    assert [row for batch in batches for row in batch.to_pylist()] == table.to_pylist()


def test_the_rows_before_an_error_are_delivered():
    reader = rowmill.scan(b"n\n1\n2\n3\nx\n", types={"n": "int8"}, batch_size=2).batches()
    assert [len(next(reader)), len(next(reader))] == [2, 1]
    with pytest.raises(rowmill.ParseError):
        next(reader)
    with pytest.raises(rowmill.PlanError, match="at least 1"):
        rowmill.scan(b"", batch_size=0)


def test_rows_are_iterated_as_dicts():
    scan = rowmill.scan(varied(2500), filter="n > 100")
    assert list(scan.iter_rows()) == scan.to_arrow().to_pylist()


READS = {
    "read": lambda scan, _: scan.to_arrow(),
    "count": lambda scan, _: scan.count(),
    "stream": lambda scan, _: pa.table(scan),
    "parquet": lambda scan, folder: scan.write(folder / "out.parquet"),
    "arrow": lambda scan, folder: scan.write(folder / "out.arrow"),
    "file": lambda scan, _: scan.write(io.BytesIO(), to="jsonl"),
    "tables": lambda scan, _: scan.to_tables(),
    "folder": lambda scan, folder: scan.write(folder / "out", tables=True),
}


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize("infer", ["auto", "all"])
@pytest.mark.parametrize("read", READS)
def test_on_reject_gets_each_entry_of_the_rejects_file_once(read, infer, tmp_path):
    # The entries pass a MiB, and the last row makes a read go through the input again.
    pair = b"1,1,%s\n1,x,%s\n" % (b"p" * 20, b"p" * 4000)
    entries = []
    options = {"types": {"n": "int8"}, "on_error": "skip", "filter": "k LIKE '1%'", "infer": infer}
    rejects = tmp_path / "rejects.jsonl"
    data = b"k,n,pad\n" + pair * 600 + b"1a,1,p\n"
    scan = rowmill.scan(data, rejects=rejects, on_reject=entries.append, **options)
    READS[read](scan, tmp_path)
    assert [entry["line"] for entry in entries] == list(range(3, 1202, 2))
    assert entries == list(map(json.loads, rejects.read_text().splitlines()))


@pytest.mark.parametrize("read", READS)
def test_an_exception_from_on_reject_ends_the_read(read, tmp_path):
    scan = rowmill.scan(b"n\nx\n", types={"n": "int8"}, on_error="null", on_reject=lambda _: 1 / 0)
    with pytest.raises((ZeroDivisionError, pa.ArrowException), match="division by zero"):
        READS[read](scan, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_pandas_gets_the_dtypes_of_the_backend():
    scan = rowmill.scan(b'{"n": 1, "x": 0.5, "s": "a", "l": [1]}\n{"n": 2}\n')
    frame = scan.to_pandas(dtype_backend="pyarrow")
    assert list(frame.dtypes) == [pd.ArrowDtype(field.type) for field in scan.schema]
    frame = scan.to_pandas(dtype_backend="numpy_nullable")
    assert list(map(str, frame.dtypes)) == ["Int64", "Float64", "string", "object"]
    with pytest.raises(rowmill.PlanError, match="dtype_backend"):
        scan.to_pandas(dtype_backend="arrow")
