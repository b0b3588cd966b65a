"""Compares reading a gzip file on two threads with ISA-L, which only decompresses it."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.findings import Finding, Ratio
from bench.session import Entrant, Failure, Session, cached, execute, paired, worker
from bench.workloads import megabytes_of

CASES = ["orders"]
TARGET = 0.7


def run(session: Session, case: str) -> Iterator[Finding]:
    plain = session.input(case)

    def compress(out: Path) -> None:
        with plain.open("rb") as source, gzip.open(out, "wb", compresslevel=6) as packed:
            shutil.copyfileobj(source, packed)

    path = cached(plain.with_name(plain.name + ".gz"), compress)
    if not execute(worker("compare_sources", case, path, 2, plain))["are_equal"]:
        raise Failure("the table differs from that of the plain file")
    ours = worker("read", case, path, 2, "rowmill")
    runs = session.race(
        {"ours": ours, "isal": Entrant([session.programs / "bare_isal"], stdin=path)}
    )
    figures = paired(megabytes_of(plain), runs["ours"], runs["isal"])
    table = "Reading gzip, in MB/s of inflated text"
    yield Ratio(table, path.name, 2, "bare ISA-L", **figures, target=TARGET, is_peer=False)
