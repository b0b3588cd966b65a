"""Reads `orders` in each compression, on one thread and on two.

A gzip file of one member can only be decoded by one thread, so it is compared with ISA-L, which
decompresses it and does nothing else.
"""

import bz2
import gzip
import shutil
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from bench.findings import Finding, Line, bold_if, describe_threads
from bench.reading import THREADS
from bench.session import Entrant, Failure, Session, cached, execute, paired, speed, worker
from bench.workloads import megabytes_of

TABLE = "Reading compressed files, in MB/s of text"
ISAL_TARGET = 0.85
BZ2_SCALING_TARGET = 1.7
BZ2_SHARE = 0.25  # Of the usual size, since it is slow to write and to read.


def write_gzip(source: BinaryIO, out: BinaryIO) -> None:
    with gzip.open(out, "wb", compresslevel=6) as packed:
        shutil.copyfileobj(source, packed)


def write_bz2(source: BinaryIO, out: BinaryIO) -> None:
    with bz2.open(out, "wb") as packed:
        shutil.copyfileobj(source, packed)


def write_bgzf(source: BinaryIO, out: BinaryIO) -> None:
    """Writes members of under 64 KiB, whose headers state their size, and then an empty one."""
    for text in (*iter(partial(source.read, 0xFF00), b""), b""):
        deflated = zlib.compress(text, 6)[2:-4]
        out.write(b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0")
        out.write(struct.pack("<H", len(deflated) + 25) + deflated)
        out.write(struct.pack("<II", zlib.crc32(text), len(text)))


def write_zstd_frames(source: BinaryIO, out: BinaryIO) -> None:
    import pyarrow as pa

    for text in iter(partial(source.read, 2 << 20), b""):
        out.write(pa.Codec("zstd", 3).compress(text))


WRITERS: dict[str, Callable[[BinaryIO, BinaryIO], None]] = {
    "gz": write_gzip,
    "bgz": write_bgzf,
    "bz2": write_bz2,
    "zst": write_zstd_frames,
}
CASES = list(WRITERS)
TITLES = {
    "gz": "gzip, one member",
    "bgz": "BGZF",
    "bz2": "bz2, one stream",
    "zst": "zstd, frames of 2 MiB",
}


def run(session: Session, case: str) -> Iterator[Finding]:
    plain = session.input("orders", session.megabytes * (BZ2_SHARE if case == "bz2" else 1))
    megabytes = megabytes_of(plain)

    def compress(out: Path) -> None:
        with plain.open("rb") as source, out.open("wb") as packed:
            WRITERS[case](source, packed)

    path = cached(plain.with_name(f"{plain.name}.{case}"), compress)
    if not execute(worker("compare_sources", "orders", path, 2, plain))["are_equal"]:
        raise Failure("the table differs from that of the plain file")
    entrants = {str(n): worker("read", "orders", path, n, "rowmill") for n in THREADS}
    if case == "gz":
        entrants["isal"] = Entrant([session.programs / "bare_isal"], stdin=path)
    runs = session.race(entrants)

    def ratio(other: str, target: float | None) -> str:
        figure = paired(megabytes, runs["2"], runs[other])["ratio"]
        if target is None:
            return f"{figure:.2f}"
        return bold_if(figure < target, f"{figure:.2f} ({target:g})")

    cells = {"Work": f"{TITLES[case]}, {megabytes:.0f} MB"}
    for threads in THREADS:
        cells[f"{describe_threads(threads)}, MB/s"] = f"{speed(megabytes, runs[str(threads)]):,.0f}"
    cells["Scaling"] = ratio("1", BZ2_SCALING_TARGET if case == "bz2" else None)
    if case == "gz":
        cells["2 threads over bare ISA-L"] = ratio("isal", ISAL_TARGET)
    yield Line(TABLE, cells)
