"""Scan.write."""

import csv
import datetime as dt
import io
import json
import math
import os
import random
import socket
import stat
import struct
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill

READERS = {
    "parquet": pq.read_table,
    "arrow": lambda path: pa.ipc.open_file(path).read_all(),
    "arrows": lambda path: pa.ipc.open_stream(path).read_all(),
    "jsonl": rowmill.read,
}
NESTED = [
    {"n": 1, "t": 'a "b",\n\x01é\\', "s": {"x": 1.0, "l": ["p", None]}, "d": "2024-02-29"},
    {"n": None, "t": "", "s": None, "d": None},
]


def lines(rows) -> bytes:
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def written(source, to, verbatim=False, **options) -> str:
    file = io.BytesIO()
    rowmill.scan(source, **options).write(file, to=to, verbatim=verbatim)
    return file.getvalue().decode()


@pytest.mark.parametrize("to", READERS)
def test_a_file_reads_back_equal(tmp_path, to):
    scan = rowmill.scan(lines(NESTED * 50), chunk_size=512)
    assert scan.write(tmp_path / f"out.{to}").rows_kept == 100
    assert READERS[to](tmp_path / f"out.{to}") == scan.to_arrow()
    assert os.listdir(tmp_path) == [f"out.{to}"]


@pytest.mark.parametrize("to", ["parquet", "arrow", "arrows"])
@pytest.mark.parametrize("dictionary", [None, ["t"]])
def test_no_rows_still_give_the_columns(tmp_path, to, dictionary):
    scan = rowmill.scan(lines(NESTED), filter="n > 5", dictionary=dictionary)
    scan.write(tmp_path / "out", to=to)
    assert READERS[to](tmp_path / "out").shape == (0, 4)


@pytest.mark.parametrize("to", READERS)
def test_dictionaries_that_differ_by_batch_are_written(tmp_path, to):
    rows = [{"t": f"v{n // 9}" if n % 5 else None, "s": [{"u": f"w{n % 40}"}]} for n in range(600)]
    path = tmp_path / f"out.{to}"
    rowmill.scan(lines(rows), dictionary=["t", "s.u"], chunk_size=700).write(path)
    table = READERS[to](path)
    assert table.to_pylist() == rows
    assert pa.types.is_dictionary(table["t"].type) == (to != "jsonl")
    if to == "arrow":
        assert pl.read_ipc(path).to_dicts() == rows


def test_parquet_keeps_an_empty_object(tmp_path):
    rowmill.scan(b'{"k":1,"m":{},"l":[{"e":{}}]}\n{"k":2}').write(tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert rows == [{"k": 1, "m": "{}", "l": [{"e": "{}"}]}, {"k": 2, "m": None, "l": None}]


@pytest.mark.parametrize("to", ["parquet", "csv"])
def test_rows_without_columns_are_not_lost_in_silence(to):
    with pytest.warns(rowmill.RowmillWarning, match="2 rows have no columns"):
        rowmill.scan(b"{}\n{}\n").write(io.BytesIO(), to=to)


@pytest.mark.parametrize("threads", [1, 4])
def test_parquet_has_the_rows_groups_and_types_that_pyarrow_writes(tmp_path, threads):
    lines = (f'{{"n":{n},"s":{{"w":"w{n % 3}"}},"l":[{n}.5,null]}}\n' for n in range(20_000))
    source = "".join(lines).encode()
    ours, theirs = tmp_path / "ours.parquet", tmp_path / "theirs.parquet"
    rowmill.scan(source, threads=threads).write(ours, row_group_size=1000)
    pq.write_table(rowmill.read(source), theirs, row_group_size=1000)
    assert pq.read_table(ours) == pq.read_table(theirs)
    assert pq.read_metadata(ours).schema == pq.read_metadata(theirs).schema
    assert pq.read_metadata(ours).num_row_groups == 20


def test_parquet_takes_a_codec_and_a_row_group_size(tmp_path):
    source = lines({"id": n, "l": [{"kind": f"k{n % 3}"}]} for n in range(1000))
    path = tmp_path / "out.parquet"
    rowmill.scan(source, chunk_size=999).write(path, compression="zstd", row_group_size=300)
    metadata = pq.read_metadata(path)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    assert [group.num_rows for group in groups] == [300, 300, 300, 100]
    assert groups[0].column(0).compression == "ZSTD"
    assert [groups[0].column(i).has_dictionary_page for i in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("out.xlsx", {}, ".parquet"),
        ("out.csv.rar", {}, ".parquet"),
        ("out.parquet.gz", {}, ".parquet"),
        ("out.parquet", {"compression": "rar"}, "snappy"),
        ("out.parquet", {"row_group_size": 0}, "row_group_size"),
    ],
)
def test_bad_settings_are_plan_errors(tmp_path, name, settings, cause):
    with pytest.raises(rowmill.PlanError, match=cause):
        rowmill.scan(b"a\n1\n").write(tmp_path / name, **settings)


def test_csv_flattens_structs_and_tells_null_from_empty():
    assert written(lines(NESTED), "csv") == (
        'n,t,s.x,s.l,d\n1,"a ""b"",\n\x01é\\",1.0,"[""p"",null]",2024-02-29\n,"",,,\n'
    )


def test_csv_keeps_the_null_rows_of_a_lone_number_column():
    text = written(lines([{"n": 1}, {"n": None}]), "csv")
    assert rowmill.read(text.encode())["n"].to_pylist() == [1, None]


def test_csv_guards_formulas_in_text_and_headers_but_not_numbers():
    texts = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1,2", "-5.5", "a=b"]
    source = lines({"=t": text, "n": -1} for text in texts)
    with pytest.warns(rowmill.RowmillWarning, match="7 text cells"):
        guarded = list(csv.reader(io.StringIO(written(source, "csv"))))
    expected = [f"'{text}" for text in ["=t", *texts[:6]]] + texts[6:]
    assert [row[0] for row in guarded] == expected and guarded[1][1] == "-1"
    verbatim = csv.reader(io.StringIO(written(source, "csv", verbatim=True)))
    assert [row[0] for row in verbatim] == ["=t", *texts]


@pytest.mark.parametrize(
    ("data_type", "text"),
    [
        ("int8", "-128"),
        ("uint16", "65535"),
        ("int64", str(-(2**63))),
        ("uint64", str(2**64 - 1)),
        ("float32", "0.1"),
        ("float64", "-0.0"),
        ("float64", "1e+300"),
        ("float64", "0.30000000000000004"),
        ("decimal(38,0)", "-" + "9" * 38),
        ("decimal(38,30)", "0.000000000010000000000000000001"),
        ("decimal(5,2)", "-0.05"),
        ("time", "23:59:59.250"),
        ("timestamp[s]", "1969-12-31T23:59:59"),
        ("timestamp[ns,UTC]", "1900-03-01T00:00:00.000000001Z"),
        (pa.large_string(), "text"),
    ],
)
def test_csv_spells_a_value_as_it_was_read(data_type, text):
    assert written(f"v\n{text}\n".encode(), "csv", types={"v": data_type}) == f"v\n{text}\n"


def test_every_float_reads_back_to_the_bit():
    generator = random.Random(1)
    numbers = [struct.unpack("d", generator.randbytes(8))[0] for _ in range(5000)]
    numbers += [round(generator.uniform(-1e7, 1e7), n % 12) for n in range(5000)]
    rows = [{"v": number} for number in [*numbers, 5e-324, 1e15, 2.0**53] if math.isfinite(number)]
    text = written(lines(rows), "jsonl", types={"v": "float64"})
    assert repr([json.loads(line) for line in text.splitlines()]) == repr(rows)


def test_dates_of_every_century_are_spelled_as_python_does():
    days = [*range(1, dt.date.max.toordinal(), 97), *range(729_000, 731_000)]
    text = "d\n" + "".join(f"{dt.date.fromordinal(day)}\n" for day in days)
    assert written(text.encode(), "csv", types={"d": "date"}) == text


def test_json_lines_keep_long_decimals_and_stay_valid_json():
    source = b"d,f\n1234567890123456789012.5,NaN\n"
    text = written(source, "jsonl", types={"f": "float64"})
    row = json.loads(text, parse_float=Decimal)
    assert row == {"d": Decimal("1234567890123456789012.5"), "f": "NaN"}


@pytest.fixture(scope="module")
def late_misfit():
    """One odd value, where no window of a sample falls on it."""
    for before in (1_234_567, 1_765_432, 2_111_111):
        source = b"v\n" + b"1234567\n" * before + b"x\n" + b"1234567\n" * (3_000_000 - before)
        if rowmill.scan(source).schema.field("v").type == pa.int64():
            return source
    raise AssertionError("every misfit was sampled")


def test_a_late_misfit_starts_the_file_again(tmp_path, late_misfit):
    with pytest.warns(rowmill.RowmillWarning, match="again"):
        rowmill.scan(late_misfit).write(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == late_misfit


def test_a_late_misfit_fails_a_file_object_and_leaves_it_without_an_ending(late_misfit):
    file = io.BytesIO()
    with pytest.raises(rowmill.SchemaError, match='"v"'):
        rowmill.scan(late_misfit).write(file, to="parquet", row_group_size=100_000)
    assert file.getvalue().startswith(b"PAR1") and not file.getvalue().endswith(b"PAR1")


@pytest.mark.parametrize("to", [*READERS, "csv"])
def test_a_failure_leaves_the_old_file(tmp_path, to):
    path = tmp_path / f"out.{to}"
    path.write_text("old")
    with pytest.raises(rowmill.ParseError):
        rowmill.scan(b"a,b\n" + b"1,2\n" * 400_000 + b"x,2\n", types={"a": "int8"}).write(path)
    assert path.read_text() == "old" and os.listdir(tmp_path) == [path.name]


def test_a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode_and_links(tmp_path):
    path, link, plain = tmp_path / "out.csv", tmp_path / "link.csv", tmp_path / "plain"
    plain.touch()
    rowmill.scan(b"a\n1\n").write(path)
    assert path.stat().st_mode == plain.stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    rowmill.scan(b"a\n2\n").write(link)
    assert link.is_symlink() and path.read_text() == "a\n2\n"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write to any file")
def test_a_read_only_file_is_not_replaced(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        rowmill.scan(b"a\n1\n").write(path)
    assert path.read_text() == "old"


def test_a_full_non_blocking_socket_is_an_error():
    ours, theirs = socket.socketpair()
    ours.setblocking(False)
    with ours, theirs, ours.makefile("wb", 0) as file, pytest.raises(BlockingIOError):
        rowmill.scan(b"a\n" + b"1234567\n" * 500_000).write(file, to="csv")


@pytest.mark.parametrize("pattern", ["[^x].csv", "[[:alpha:]].csv", "\\a*.csv"])
def test_the_output_may_not_match_an_input_glob(tmp_path, pattern):
    (tmp_path / "a.csv").write_text("a\n1.50\n")
    with pytest.raises(rowmill.PlanError, match="also an input"):
        rowmill.scan(tmp_path / pattern).write(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "a\n1.50\n"


def test_the_output_may_not_be_an_input_under_any_name(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("a\n1.50\n")
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to(path)
    with open(path, "rb") as file:
        for source in (path, tmp_path / "**/i*.csv", file):
            for name in ("in.csv", "soft.csv", "hard.csv"):
                with pytest.raises(rowmill.PlanError, match="also an input"):
                    rowmill.scan(source).write(tmp_path / name)
    with pytest.raises(rowmill.PlanError, match="rejects"):
        rowmill.scan(path, on_error="skip", rejects=tmp_path / "o.jsonl").write(
            tmp_path / "o.jsonl"
        )
    assert path.read_text() == "a\n1.50\n"


def test_a_missing_folder_is_reported_under_the_outputs_name(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        rowmill.scan(b"a\n1\n").write(tmp_path / "none/out.csv")
    assert caught.value.filename == str(tmp_path / "none/out.csv")
