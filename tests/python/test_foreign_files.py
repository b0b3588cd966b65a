"""Rarer kinds of compression, and binary files that rowmill does not read."""

import gzip
import io
import random
import sqlite3
import struct
import zipfile

import pyarrow as pa
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet
import pytest

import rowmill

TEXT = b"n\n1\n2\n"
TABLE = pa.table({"n": [1, 2]})


@pytest.mark.parametrize("codec", ["zstd", "lz4"])
def test_empty_and_skippable_frames_may_stand_anywhere(codec):
    extras = [struct.pack("<II", 0x184D2A5E, size) + b"x" * size for size in (0, 3000)]
    for extra in [*extras, pa.compress(b"", codec, asbytes=True)]:
        frames = [pa.compress(part, codec, asbytes=True) for part in (TEXT[:3], TEXT[3:])]
        assert rowmill.read(extra + extra.join(frames) + extra).equals(TABLE)


def test_the_legacy_frames_of_lz4_are_read():
    blocks = [
        pa.compress(part, "lz4_raw", asbytes=True) for part in (TEXT[:2], TEXT[2:4], TEXT[4:])
    ]
    first, second, third = (struct.pack("<I", len(block)) + block for block in blocks)
    magic = struct.pack("<I", 0x184C2102)
    stored = magic + first + second + magic + third
    assert rowmill.read(stored).equals(TABLE)
    with pytest.raises(rowmill.ParseError, match="truncated"):
        rowmill.read(stored[:-1])


def test_the_window_of_zstd_is_a_limit():
    header = b"\x28\xb5\x2f\xfd\x00" + bytes([(31 - 10) << 3])
    stored = header + (len(TEXT) << 3 | 1).to_bytes(3, "little") + TEXT
    with pytest.raises(rowmill.LimitError, match=r"max_window_size.*zstd -d --long=31"):
        rowmill.read(stored)
    assert rowmill.read(stored, max_window_size="2GiB").equals(TABLE)


def zipped(*names):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name in names:
            archive.writestr(name, TEXT)
    return out.getvalue()


@pytest.mark.parametrize("codec", ["cp437", "utf-8"])
def test_a_member_is_found_by_a_name_that_is_not_marked_as_utf8(codec):
    name = "Größe.csv".encode(codec)
    stored = zipped("other.csv", "x" * len(name)).replace(b"x" * len(name), name)
    table = rowmill.read(stored, member="Größe.csv", file_column="file")
    assert table["file"][0].as_py() == "<bytes>/Größe.csv"


@pytest.mark.parametrize(
    ("offset", "value", "cause"), [(8, 9, "Deflate64.*unzip"), (6, 1, "encrypted.*7z x")]
)
def test_a_zip_that_cannot_be_read_names_the_cause(offset, value, cause):
    stored = bytearray(zipped("a.csv"))
    stored[offset] = stored[stored.index(b"PK\1\2") + offset + 2] = value
    with pytest.raises(rowmill.ParseError, match=cause):
        rowmill.read(stored)


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write(table)


def write_sqlite(_, path):
    database = sqlite3.connect(path)
    database.execute("create table t (n)")
    database.close()


def starting_with(signature):
    return lambda _, path: path.write_bytes(signature + b"\nrest\n")


WRITERS = {
    "Parquet": pyarrow.parquet.write_table,
    "Arrow IPC .Feather": pyarrow.feather.write_feather,
    "Arrow IPC stream": write_stream,
    "ORC": pyarrow.orc.write_table,
    "SQLite": write_sqlite,
    "Avro": starting_with(b"Obj\1\4\x16avro.schema\0"),
    "xls": starting_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
    "PDF": starting_with(b"%PDF-1.4"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_binary_format_is_named(name, tmp_path):
    path = tmp_path / "data.csv"
    WRITERS[name](TABLE, path)
    for source in (path, gzip.compress(path.read_bytes()), [TEXT, path]):
        for options in ({}, {"format": "csv", "on_error": "skip"}):
            with pytest.raises(rowmill.ParseError, match=f"this is .*{name}"):
                rowmill.read(source, **options)


def test_text_may_start_like_a_binary_format():
    assert rowmill.read(b"ORCID,PAR1\n1,2\n").column_names == ["ORCID", "PAR1"]


def test_unknown_binary_data_is_not_taken_for_another_encoding():
    with pytest.raises(rowmill.ParseError, match="binary data"):
        rowmill.read(b"\xff" + random.Random(1).randbytes(999))
