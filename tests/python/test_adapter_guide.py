"""The plug-in that docs/adapters.md prints, built as that page says."""

import datetime
import gzip
import json
import random
import re
import struct
import subprocess
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import ROOT, read_every_way, run_command

SCHEMA = pa.schema(
    {
        "time": pa.timestamp("ms", "UTC"),
        "degrees": pa.decimal128(5, 2),
        "sensor": pa.string(),
        "payload": pa.binary(),
    }
)


def frame(seconds, hundredths, sensor, payload):
    body = struct.pack("<qhB", seconds, hundredths, len(sensor)) + sensor + payload
    return struct.pack("<I", len(body)) + body


LOG = b"RDG1" + frame(1, -50, b"1.10", b"\xff\0\r\n") + frame(2, 2100, b"1.1", b"\xe2\x82")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    page = (ROOT / "docs/adapters.md").read_text()
    (folder / "readings.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1])
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include"]
    words = ["cc", "-shared", "-fPIC", "readings.c", *flags, "-o", "readings.so"]
    subprocess.run(words, cwd=folder, check=True)
    return folder / "readings.so"


@pytest.fixture(autouse=True)
def plugin(built, monkeypatch):
    monkeypatch.setattr("rowmill._adapters.LOADED", {})
    assert rowmill.load_adapter(built) == "readings"


def test_any_records_come_back_with_their_declared_types():
    rng = random.Random(1)
    records = [
        (
            rng.randrange(2**31),
            rng.randrange(-30000, 30000),
            rng.choice([b"1.10", b"007", b"", b"true", "é".encode()]),
            rng.randbytes(rng.randrange(40)),
        )
        for _ in range(300)
    ]
    table = read_every_way(b"RDG1" + b"".join(frame(*record) for record in records))
    assert table.schema == SCHEMA
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        (datetime.datetime.fromtimestamp(t, datetime.UTC), Decimal(d) / 100, s.decode(), p)
        for t, d, s, p in records
    ]


def test_the_users_types_win():
    table = read_every_way(LOG, types={"sensor": "float64", "degrees": "float64"})
    assert table["sensor"].to_pylist() == [1.1, 1.1]
    assert table["degrees"].to_pylist() == [-0.5, 21.0]


@pytest.mark.parametrize("name", ["sensor", "id"])
def test_a_filter_compares_by_the_declared_type(name):
    options = {"filter": f"{name} = '1.10'", "rename": {"sensor": name} if name == "id" else None}
    table = read_every_way(LOG, columns=[name, "payload"], **options)
    assert table.to_pylist() == [{name: "1.10", "payload": b"\xff\0\r\n"}]
    assert rowmill.scan(LOG, **options).count() == 1


@pytest.mark.parametrize("columns", [["time"], ["payload"], ["sensor", "time"]])
def test_skipping_the_rest_of_a_row_changes_nothing(columns):
    whole = rowmill.read(LOG)
    assert read_every_way(LOG, columns=columns) == whole.select(columns)
    assert read_every_way(LOG, columns=columns, filter="degrees > 0") == whole.select(columns)[1:]


def test_faults_are_placed_by_their_byte(tmp_path):
    with pytest.raises(rowmill.ParseError, match=f"byte {len(LOG)}: .* middle of a record"):
        read_every_way(LOG + b"\x20\0\0\0ab")
    with pytest.raises(rowmill.Error, match='column "sensor".*UTF-8'):
        read_every_way(LOG + frame(3, 0, b"\xff", b""))
    rejects = tmp_path / "rejects.jsonl"
    with pytest.warns(Warning, match=f"byte {len(LOG)}: the record is too short"):
        assert len(rowmill.read(LOG + b"\1\0\0\0\xff", on_error="skip", rejects=rejects)) == 2
    assert json.loads(rejects.read_text())["offset"] == len(LOG)


def test_text_formats_are_still_found():
    assert rowmill.read("a\né\n".encode("utf-16")).to_pydict() == {"a": ["é"]}


def test_an_option_has_its_kind_and_help(built, tmp_path):
    (tmp_path / "day.rdg.gz").write_bytes(gzip.compress(LOG))
    run_command("convert", "--adapter", built, "--kelvin", "day.rdg.gz", "o.parquet", cwd=tmp_path)
    assert pq.read_table(tmp_path / "o.parquet")["degrees"][0].as_py() == Decimal("272.65")
    assert b"in kelvin" in run_command("convert", "--adapter", built, "--help").stdout
    with pytest.raises((rowmill.PlanError, TypeError), match="kelvin"):
        rowmill.read(LOG, kelvin="perhaps")
