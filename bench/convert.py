"""Times the whole command `rowmill convert`, and weighs the Parquet file and the peak memory.

Each peer first converts the input once with each codec, and its table must agree with rowmill's.
The fastest on each number of threads then alternates with rowmill. No peer converts XML, so there
the command is compared with rowmill's own `read`.
"""

import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import median

from bench import memory
from bench.converters import CONVERTERS
from bench.findings import RUN_ONCE, Finding, Line, Note, Ratio, bold_if, describe_threads
from bench.session import COMMAND, Entrant, Failure, Run, Session, execute, paired, speed, worker
from bench.workloads import WORKLOADS, megabytes_of

TARGETS = {"lineitem": 3, "flights": 3, "trips": 3, "events": 4}
XML_CASES = ["orders", "crystal"]
CASES = [*TARGETS, *XML_CASES, "one-row"]
THREADS = (1, 2)
CODEC = "snappy"
# With the second codec, rowmill also uses the encodings of Parquet's version 2.
SIZE_TARGETS = {CODEC: 1.05, "zstd": 1}
SCAN_TARGET = 1
READ_TARGET = 2.5
START_TARGET = 3
START_ROUNDS_PER_REPEAT = 10
# A peer that takes this many times as long as the best on two threads cannot win on one.
HOPELESS_SLOWDOWN = 2.5

SPEED_TABLE = "Converting to Parquet"
XML_TABLE = "Converting XML, against reading it"
COST_TABLE = "The Parquet file, and memory"
START_TABLE = "Converting one row"


@dataclass(frozen=True)
class Conversion:
    session: Session
    case: str
    path: Path
    scratch: Path

    def out(self, name: str, codec: str = CODEC) -> Path:
        return self.scratch / f"{name}-{codec}.parquet"

    def entrant(self, name: str, threads: int, codec: str = CODEC) -> Entrant:
        out = self.out(name, codec)
        if name != "rowmill":
            peer = worker("convert", self.case, self.path, threads, name, out, codec)
            return replace(peer, output=out)
        options = ["--threads", threads, "--compression", codec]
        options += ["--parquet-version", 2] * (codec != CODEC)
        return Entrant([COMMAND, "convert", self.path, out, *options], threads, output=out)


def run(session: Session, case: str) -> Iterator[Finding]:
    path = session.unpooled_input("flights" if case == "one-row" else case)
    with tempfile.TemporaryDirectory(dir=session.inputs) as scratch:
        conversion = Conversion(session, case, path, Path(scratch))
        if case == "one-row":
            yield time_one_row(conversion)
            return
        if case in XML_CASES:
            cells = {}
            yield from race_reading(conversion)
        else:
            screened = yield from screen(conversion)
            yield from race_peers(conversion, screened)
            cells = weigh_files(conversion, list(screened[max(THREADS)])) | time_scans(conversion)
        yield Line(COST_TABLE, {"Work": case, **cells, "Peak memory, MiB": find_peaks(conversion)})


def at_most(target: float, ratio: float, against: str) -> str:
    return bold_if(ratio > target, f"{ratio:.2f}× {against} ({target:g})")


def time_ratio(ours: list[Run], theirs: list[Run]) -> float:
    return 1 / paired(1, ours, theirs)["ratio"]


def compare(conversion: Conversion, peers: list[str], codec: str) -> dict[str, str | None]:
    """Returns what is wrong with each peer's file, when set beside rowmill's with this codec."""
    files = [conversion.out(peer) for peer in peers]
    ours = conversion.out("rowmill", codec)
    verdicts = execute(worker("compare_files", conversion.case, ours, max(THREADS), *files))
    return {peer: verdicts[str(file)] for peer, file in zip(peers, files, strict=True)}


def screen(conversion: Conversion) -> Generator[Note, None, dict[int, dict[str, Run]]]:
    """Runs each peer once on each number of threads, leaving out those whose tables differ."""
    session, case, most = conversion.session, conversion.case, max(THREADS)
    execute(conversion.entrant("rowmill", most))
    runs = {}
    for peer in CONVERTERS:
        try:
            runs[peer] = session.time(conversion.entrant(peer, most))
        except Failure as failure:
            yield Note(f"{case}: {peer} failed: {failure}")
    for peer, fault in compare(conversion, list(runs), CODEC).items():
        if fault:
            yield Note(f"{case}: {peer} is left out, since {fault}.")
            del runs[peer]
    if not runs:
        raise Failure("no peer's table agrees")
    limit = HOPELESS_SLOWDOWN * min(run["seconds"] for run in runs.values())
    hopeful = [peer for peer in runs if runs[peer]["seconds"] <= limit]
    return {1: {peer: session.time(conversion.entrant(peer, 1)) for peer in hopeful}, most: runs}


def race_peers(conversion: Conversion, screened: dict[int, dict[str, Run]]) -> Iterator[Ratio]:
    case, megabytes = conversion.case, megabytes_of(conversion.path)
    for threads, once in screened.items():
        best = min(once, key=lambda peer: once[peer]["seconds"])
        entrants = {name: conversion.entrant(name, threads) for name in ("rowmill", best)}
        runs = conversion.session.race(entrants)
        figures = paired(megabytes, runs["rowmill"], runs[best])
        target, ours = TARGETS[case], figures["ours"]
        yield Ratio(SPEED_TABLE, case, threads, best, **figures, target=target, is_charted=True)
        for peer in (peer for peer in once if peer != best):
            theirs = speed(megabytes, [once[peer]])
            yield Ratio(RUN_ONCE, case, threads, peer, ours, theirs, ours / theirs)


def race_reading(conversion: Conversion) -> Iterator[Line]:
    case, path = conversion.case, conversion.path
    cells = {"Work": case}
    for threads in THREADS:
        read = worker("read", case, path, threads, "rowmill")
        runs = conversion.session.race(
            {"convert": conversion.entrant("rowmill", threads), "read": read}
        )
        ratio = time_ratio(runs["convert"], runs["read"])
        on = describe_threads(threads)
        cells[f"{on}, MB/s"] = f"{speed(megabytes_of(path), runs['convert']):,.0f}"
        cells[f"Ratio on {on}"] = at_most(READ_TARGET, ratio, "the time of `read`")
    if not execute(worker("compare_sources", case, path, 2, conversion.out("rowmill")))[
        "are_equal"
    ]:
        raise Failure("the file differs from the table that `read` gives")
    yield Line(XML_TABLE, cells)


def weigh_files(conversion: Conversion, peers: list[str]) -> dict[str, str]:
    cells = {}
    for codec, target in SIZE_TARGETS.items():
        if codec != CODEC:
            for name in ["rowmill", *peers]:
                execute(conversion.entrant(name, max(THREADS), codec))
            if fault := compare(conversion, peers[:1], codec)[peers[0]]:
                raise Failure(f"the file of {peers[0]} and rowmill's with {codec} differ: {fault}")
        sizes = {name: conversion.out(name, codec).stat().st_size for name in ["rowmill", *peers]}
        smallest = min(peers, key=sizes.__getitem__)
        column = f"Size with {codec}" + " and version 2" * (codec != CODEC)
        cells[column] = at_most(target, sizes["rowmill"] / sizes[smallest], smallest)
    return cells


def time_scans(conversion: Conversion) -> dict[str, str]:
    runs = conversion.session.race(
        {
            name: worker("scan", conversion.case, conversion.out(name), 1)
            for name in ("rowmill", "pyarrow")
        }
    )
    ratio = time_ratio(runs["rowmill"], runs["pyarrow"])
    return {"DuckDB's time to scan it": at_most(SCAN_TARGET, ratio, "pyarrow")}


def find_peaks(conversion: Conversion) -> str:
    session, path, scratch = conversion.session, conversion.path, conversion.scratch
    if workload := WORKLOADS.get(conversion.case):
        header, footer = workload.header.encode(), workload.footer.encode()
    else:
        with path.open("rb") as file:
            header, footer = file.readline(), b""
    parts = memory.split(path, header, footer)
    large = memory.write_repeated(scratch / path.name, parts, memory.FACTOR)
    inputs = [*[path] * memory.SMALL_RUNS, large]
    *small, big = (
        memory.stream(session, "command", one, "plain", scratch)["peak"] for one in inputs
    )
    large.unlink()
    os.sync()
    is_missed = (
        big > memory.GROWTH_TARGET * median(small) or max(*small, big) > memory.CEILINGS["command"]
    )
    return bold_if(is_missed, f"{median(small) / memory.MIB:.0f} → {big / memory.MIB:.0f}")


def time_one_row(conversion: Conversion) -> Line:
    path = conversion.scratch / "one-row.csv"
    with conversion.path.open("rb") as file:
        path.write_bytes(b"".join(islice(file, 2)))
    out = conversion.out("rowmill")
    entrants = Entrant([COMMAND, "convert", path, out]), Entrant([sys.executable, "-c", "pass"])
    ours, bare = [], []
    for _ in range(START_ROUNDS_PER_REPEAT * conversion.session.repeats):
        out.unlink(missing_ok=True)
        ours.append(execute(entrants[0]))
        bare.append(execute(entrants[1]))
    milliseconds = 1000 * median(run["seconds"] for run in ours)
    ratio = at_most(START_TARGET, time_ratio(ours, bare), "the start-up of bare Python")
    return Line(START_TABLE, {"Time": f"{milliseconds:.0f} ms", "Ratio": ratio})
