"""partition_by and max_file_size."""

import datetime
import json
import os
import random
import resource
import signal
import subprocess
from urllib.parse import unquote

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

import rowmill
from support import COMMAND, run_command, warned

NULL = "__HIVE_DEFAULT_PARTITION__"


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def parts_in(folder):
    return sorted(folder.glob("part-*"), key=lambda path: int(path.name[5:].split(".")[0]))


def write(source, path, options=None, **settings):
    return rowmill.scan(source, **(options or {})).write(path, **settings)


def random_rows(rng, count, key_count):
    def maybe(value):
        return value if rng.random() < 0.8 else None

    def text():
        return rng.randbytes(rng.choice([0, 2, 30])).hex() + "é"

    key = 0
    for number in range(count):
        key = rng.randrange(key_count) if rng.random() < 0.7 else rng.choice([0, key])
        yield {
            "n": number,
            "key": key or None,
            "flag": maybe(rng.random() < 0.5),
            "text": maybe(text()),
            "kind": maybe(rng.choice(["x", "yy", ""])),
            "price": maybe(f"{rng.randrange(999)}.25"),
            "day": maybe(f"2024-03-{rng.randint(10, 28)}"),
            "items": maybe([maybe({"a": maybe([text()]), "b": 1.5})] * rng.randrange(3)),
            "tags": maybe({text(): maybe(number) for _ in range(rng.randrange(3))}),
        }


TYPES = {
    "price": "decimal(9,2)",
    "tags": pa.map_(pa.string(), pa.int64()),
    "text": pa.large_string(),
}


@pytest.mark.parametrize("seed", range(6))
def test_the_parts_of_each_folder_are_its_rows_in_order(seed, tmp_path):
    rng = random.Random(seed)
    source = lines_of(random_rows(rng, 1500, [2, 9, 40, 3][seed % 4]))
    options = {"types": TYPES, "dictionary": ["kind"], "threads": 1 + seed % 3}
    options |= {"memory": rng.choice(["200KB", "1MB", "64MB"]), "chunk_size": 20_000}
    limit = [None, 9000, 60_000][seed % 3]
    settings = rng.choice(
        [{}, {"row_group_size": 70}, {"bloom_filters": ["n"], "parquet_version": 2}]
    )
    write(source, tmp_path, options, partition_by=["key", "flag"], max_file_size=limit, **settings)
    table = rowmill.read(source, **options)
    expected = {}
    for row in table.to_pylist():
        names = (f"{name}={NULL if (value := row.pop(name)) is None else str(value).lower()}"
                 for name in ("key", "flag"))  # fmt: skip
        expected.setdefault(tmp_path.joinpath(*names), []).append(row)
    assert set(tmp_path.glob("*/*")) == set(expected)
    for folder, rows in expected.items():
        parts = parts_in(folder)
        assert len(parts) == 1 if limit is None else all(p.stat().st_size <= limit for p in parts)
        found = pa.concat_tables(pq.ParquetFile(part).read() for part in parts)
        assert found.schema == table.drop_columns(["key", "flag"]).schema
        assert found.to_pylist() == rows


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("extension", ["parquet", "csv", "jsonl.zst"])
def test_parts_are_nearly_full_and_never_too_large(extension, threads, tmp_path):
    rng = random.Random(0)
    source = lines_of({"n": n, "t": "t" + rng.randbytes(n % 50).hex()} for n in range(9000))
    out = tmp_path / f"out.{extension}"
    write(source, out, {"threads": threads, "chunk_size": 9000}, max_file_size="60KB")
    parts = parts_in(out)
    assert [part.name for part in parts] == [f"part-{n}.{extension}" for n in range(len(parts))]
    assert len(parts) > 3
    assert all(50_000 < part.stat().st_size <= 60_000 for part in parts[:-1])
    read = pq.read_table if extension == "parquet" else rowmill.read
    assert pa.concat_tables(map(read, parts)) == rowmill.read(source)


@pytest.mark.parametrize("to", ["parquet", "csv"])
def test_a_row_that_is_too_large_gets_a_part_and_a_warning(to, tmp_path):
    source = b"t\na\nb\nt%s\nc\n" % random.Random(0).randbytes(3000).hex().encode()
    _, warnings = warned(write, source, tmp_path, to=to, max_file_size=2000)
    assert warnings == ["max_file_size: 1 file is larger, with just one row"]
    read = pq.read_table if to == "parquet" else lambda path: rowmill.read(path, has_header=True)
    assert [len(read(part)) for part in parts_in(tmp_path)] == [2, 1, 1]


def test_awkward_values_stay_inside_and_read_back(tmp_path):
    values = ["..", "../../x", "/etc", "a/b", "a\\b", "a=b", "%2F", "a b+", "", None, "NULL", "é日"]
    values += [".", "a\nb", "a\0b", "*?[", "A", "a"]
    day = datetime.date(2024, 3, 1)
    source = lines_of({"n": n, "the key": v, "day": str(day)} for n, v in enumerate(values))
    out = tmp_path / "a" / "out"
    out.parent.mkdir()
    write(source, out, partition_by=["the key", "day"])
    assert len(files_in(tmp_path)) == len(list(out.glob("*/*/part-0.parquet"))) == len(values)
    assert {unquote(name) for name in os.listdir(out)} == {
        f"the key={NULL if value is None else value}" for value in values
    }
    tables = [
        duckdb.sql(
            f"FROM read_parquet('{out}/**/*.parquet', hive_partitioning=1)"
        ).to_arrow_table(),
        pyarrow.dataset.dataset(out, partitioning="hive").to_table(),
        pl.read_parquet(out, hive_partitioning=True).to_arrow(),
    ]
    for table in tables:
        assert table.sort_by("n")["the key"].to_pylist() == values
        assert set(map(str, table["day"].to_pylist())) == {str(day)}


@pytest.mark.parametrize(
    ("name", "values", "warning"),
    [
        ("zip", ["007", "12"], 'such as "007"'),
        ("k", ["a", NULL], "as null"),
        ("../k", ["a"], "is escaped"),
        ("_k", ["a"], "is escaped"),
    ],
)
def test_what_readers_would_change_gives_a_warning(name, values, warning, tmp_path):
    source = lines_of({"n": 1, name: value} for value in values)
    with pytest.raises(rowmill.Error, match=warning):
        write(source, tmp_path / "out", {"strict": True}, partition_by=name)
    assert os.listdir(tmp_path) == []
    with pytest.warns(rowmill.RowmillWarning, match=warning):
        write(source, tmp_path / "out", partition_by=name)
    found = pyarrow.dataset.dataset(tmp_path / "out", partitioning="hive").to_table()
    assert (found.column_names, len(found)) == (["n", name], len(values))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"partition_by": "citi"}, 'did you mean "city"'),
        ({"partition_by": ["city", "city"]}, "twice"),
        ({"partition_by": "l"}, "nested"),
        ({"partition_by": "long"}, "too long"),
        ({"partition_by": "city", "to": "arrow"}, "not for arrow"),
        ({"partition_by": "city", "tables": True}, "neither"),
        ({"max_file_size": 0}, "positive"),
        ({"if_exists": "append", "to": "csv"}, "if_exists is only"),
    ],
)
def test_what_cannot_be_partitioned_is_refused(settings, message, tmp_path):
    with pytest.raises(rowmill.Error, match=message):
        write(lines_of([{"city": "a", "l": [1], "long": "/" * 90}]), tmp_path / "o", **settings)
    assert os.listdir(tmp_path) == []


def test_a_table_without_rows_or_without_other_columns(tmp_path):
    write(b"k,n\na,1\n", tmp_path / "a", {"filter": "n > 1"}, partition_by="k")
    write(b"k,n\na,1\n", tmp_path / "b", {"filter": "n > 1"}, max_file_size="1MB")
    assert files_in(tmp_path) == ["b/part-0.parquet"]
    with pytest.raises(rowmill.PlanError, match="every column"):
        write(b"k\n1\n", tmp_path / "a", partition_by="k")


@pytest.mark.parametrize("settings", [{"partition_by": "k"}, {"max_file_size": "50KB"}])
def test_all_parts_get_a_late_schema(settings, tmp_path):
    early = b"".join(b'{"k":%d,"n":%d,"t":"%s"}\n' % (n % 3, n, b"x" * 900) for n in range(10_000))
    with pytest.warns(rowmill.RowmillWarning, match="writing again"):
        write(early + b'{"k":0,"n":0.5,"late":1}', tmp_path, {"memory": "8MB"}, **settings)
    parts = [pq.ParquetFile(part) for part in tmp_path.rglob("*.parquet")]
    assert {tuple(map(str, part.schema_arrow.types[-3:])) for part in parts} == {
        ("double", "string", "int64")
    }
    assert sum(part.metadata.num_rows for part in parts) == 10_001


def test_earlier_parts(tmp_path):
    write(b"k,n\na,1\nb,2\n", tmp_path, partition_by="k")
    (tmp_path / "k=a" / "notes.txt").touch()
    before = files_in(tmp_path)
    for if_exists in None, "fail":
        with pytest.raises(rowmill.PlanError, match="if_exists"):
            write(b"k,n\na,3\n", tmp_path, partition_by="k", if_exists=if_exists)
    with pytest.raises(rowmill.ParseError):
        write(b"k,n\nc,3\n" + b'c,"', tmp_path, partition_by="k", if_exists="replace")
    assert files_in(tmp_path) == before

    def numbers():
        return [pq.ParquetFile(p).read()["n"][0].as_py() for p in sorted(tmp_path.glob("*/part*"))]

    write(b"k,n\na,3\nc,4\n", tmp_path, partition_by="k", if_exists="append")
    assert numbers() == [1, 3, 2, 4]
    write(b"k,n\na,5\nb,6\nc,7\n", tmp_path, partition_by="k")
    assert numbers() == [5, 6, 7]
    (tmp_path / "other.parquet").touch()
    with pytest.warns(rowmill.RowmillWarning, match="other.parquet is not a part"):
        write(b"k,n\nd,8\n", tmp_path, partition_by="k", if_exists="replace")
    assert files_in(tmp_path) == ["k=a/notes.txt", "k=d/part-0.parquet", "other.parquet"]
    assert sorted(os.listdir(tmp_path)) == ["k=a", "k=d", "other.parquet"]


def test_a_failed_move_puts_the_earlier_parts_back(tmp_path):
    write(b"k,n\na,1\n", tmp_path, partition_by="k")
    (tmp_path / "k=c" / "part-0.parquet").mkdir(parents=True)
    with pytest.raises(FileExistsError):
        write(b"k,n\na,2\nb,3\nc,4\n", tmp_path, partition_by="k")
    assert sorted(os.listdir(tmp_path)) == ["k=a", "k=c"]
    assert pq.ParquetFile(tmp_path / "k=a/part-0.parquet").read().to_pydict() == {"n": [1]}


def test_neither_a_link_nor_an_input_is_written_through(tmp_path):
    out, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    write(b"k,n\na,1\n", out, max_file_size="1MB", to="csv")
    with pytest.raises(rowmill.PlanError, match="also an input"):
        write(out, out, partition_by="k", to="csv", if_exists="replace")
    elsewhere.mkdir()
    (out / "k=a").symlink_to(elsewhere)
    with pytest.raises(NotADirectoryError):
        write(b"k,n\na,1\n", out, partition_by="k")
    assert files_in(tmp_path) == ["out/part-0.csv"]


def test_the_command_writes_many_partitions_with_few_descriptors(tmp_path):
    source = b"k,n\n" + b"".join(b"%d,%d\n" % (n % 200, n) for n in range(20_000))
    result = run_command(
        *("convert", "-", tmp_path / "out", "--partition-by", "k", "--memory", "400KB"),
        stdin=source,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24)),
    )
    assert result.returncode == 0, result.stderr
    assert len(files_in(tmp_path)) == 200
    assert pq.read_table(tmp_path / "out")["n"].sort().to_pylist() == list(range(20_000))


def test_a_killed_write_leaves_no_part(tmp_path):
    words = ["convert", "-", tmp_path, "--max-file-size", "5KB", "--memory", "4MB"]
    schema = tmp_path / "schema.json"
    rowmill.scan(b"n,t\n1,x\n", save_schema=schema).count()
    with subprocess.Popen([*COMMAND, *words, "--schema", schema], stdin=subprocess.PIPE) as child:
        child.stdin.write(b"n,t\n")
        while len(list(tmp_path.glob(".rowmill-*/*"))) < 2:
            child.stdin.write(b"".join(b"%d,x\n" % n for n in range(50_000)))
        child.send_signal(signal.SIGKILL)
        child.stdin.raw.close()
    assert not list(tmp_path.rglob("*.parquet"))
