"""Times related tables: reading against one nested table, and converting against peers.

The peers must give tables with the same numbers of rows as rowmill's. They are slow, so converting
gets a quarter of the usual size, and dlt gets a small sample and runs once.
"""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.findings import Finding, Line, bold_if
from bench.session import COMMAND, Entrant, Failure, Run, Session, paired, speed, worker
from bench.workloads import megabytes_of

CASES = ["osm", "purchases", "export", "purchases-convert"]
THREADS = (1, 2)
NESTED_TARGET = 1.3
EXPAT_TARGET = 8
PEER_TARGETS = {"flatterer": 10, "dlt": 50}
DLT_MEGABYTES = 4
READ_TABLE = "Reading related tables"
CONVERT_TABLE = "Converting to related tables"


def at_least(target: float, ratio: float) -> str:
    return bold_if(ratio < target, f"{ratio:.1f}× ({target:g})")


def race_reading(session: Session, case: str) -> Iterator[Line]:
    path = session.unpooled_input(case)
    size = megabytes_of(path)
    entrants = {
        (name, threads): worker("read_related", case, path, threads, name)
        for threads in THREADS
        for name in ("tables", "nested")
    }
    if path.suffix == ".xml":
        entrants["expat", 1] = Entrant([session.programs / "bare_expat"], stdin=path)
    runs = session.race(entrants)
    for threads in THREADS:
        ours = runs["tables", threads]
        share = 1 / paired(size, ours, runs["nested", threads])["ratio"]
        cells = {
            "Work": case,
            "Threads": str(threads),
            "`read_tables`, MB/s": f"{speed(size, ours):,.0f}",
            "Time against a nested `read`": bold_if(
                share > NESTED_TARGET, f"{share:.2f}× ({NESTED_TARGET})"
            ),
        }
        if expat := runs.get(("expat", 1)):
            ratio = paired(size, ours, expat)["ratio"]
            cells["Speed against bare expat"] = at_least(EXPAT_TARGET, ratio)
        yield Line(READ_TABLE, cells)


def converting(name: str, case: str, path: Path, threads: int, scratch: Path) -> Entrant:
    out = scratch / name
    if name == "rowmill":
        command = [COMMAND, "convert", path, "-o", out, "--tables", "--threads", threads]
        return Entrant(command, threads, output=out)
    return replace(worker("convert_related", case, path, threads, name, out), output=out)


def count_rows(folder: Path) -> list[int]:
    """The sizes of the tables of orders, since each program has its own names for them."""
    import pyarrow.parquet as pq

    counts: dict[Path, int] = {}
    for file in folder.rglob("*.parquet"):
        table = file.with_name(file.name.partition(".")[0])
        if not table.name.startswith("_"):
            counts[table] = counts.get(table, 0) + pq.read_metadata(file).num_rows
    return sorted(counts.values())


def race_pair(
    session: Session, peer: str, case: str, path: Path, threads: int
) -> dict[str, list[Run]]:
    with tempfile.TemporaryDirectory(dir=session.inputs) as folder:
        scratch = Path(folder)
        names = "rowmill", peer
        runs = session.race({one: converting(one, case, path, threads, scratch) for one in names})
        if count_rows(scratch / peer) != count_rows(scratch / "rowmill"):
            raise Failure(f"the tables of {peer} have other numbers of rows")
    return runs


def race_converting(session: Session, case: str) -> Iterator[Line]:
    path = replace(session, megabytes=session.megabytes / 4).unpooled_input(case)
    sample = session.input(case, min(DLT_MEGABYTES, session.megabytes))
    size = megabytes_of(path)
    for threads in THREADS:
        runs = race_pair(session, "flatterer", case, path, threads)
        figures = paired(size, runs["rowmill"], runs["flatterer"])
        once = race_pair(replace(session, repeats=1), "dlt", case, sample, threads)
        dlt_speed = speed(megabytes_of(sample), once["dlt"])
        cells = {
            "Work": f"{case}, {size:.0f} MB",
            "Threads": str(threads),
            "`convert --tables`, MB/s": f"{figures['ours']:,.0f}",
            "flatterer, MB/s": f"{figures['theirs']:.1f}",
            "Against flatterer": at_least(PEER_TARGETS["flatterer"], figures["ratio"]),
            "dlt, MB/s": f"{dlt_speed:.1f}",
            "Against dlt": at_least(PEER_TARGETS["dlt"], figures["ours"] / dlt_speed),
        }
        yield Line(CONVERT_TABLE, cells)


def run(session: Session, case: str) -> Iterator[Finding]:
    workload = case.removesuffix("-convert")
    return race_reading(session, case) if workload == case else race_converting(session, workload)
