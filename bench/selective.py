"""Compares a read whose filter keeps 1% of the rows with a full read, and with crxml."""

from collections.abc import Iterator
from importlib.util import find_spec

from bench.findings import Finding, Line, Note, bold_if, describe_threads
from bench.schemas import SELECTIVE_FILTERS
from bench.session import Failure, Session, execute, paired, worker
from bench.workloads import megabytes_of

CASES = list(SELECTIVE_FILTERS)
TABLE = "A filter that keeps 1% of the rows"
TIME_TARGET = 0.6
CRXML_TARGET = 2


def run(session: Session, case: str) -> Iterator[Finding]:
    path = session.input(case)
    megabytes, readers = megabytes_of(path), ["rowmill", "rowmill-selective"]
    if case == "crystal" and not find_spec("crxml"):
        yield Note("crxml is not installed, so no ratio against it was measured.")
    elif case == "crystal":
        if fault := execute(worker("compare_selective", case, path, 2))["fault"]:
            raise Failure(f"the table of crxml differs: {fault}")
        readers.append("crxml-selective")
    entrants = {(name, n): worker("read", case, path, n, name) for n in (1, 2) for name in readers}
    runs = session.race(entrants, rows_are_equal=False)
    kept = runs["rowmill-selective", 1][0]["rows"] / runs["rowmill", 1][0]["rows"]
    for threads in 1, 2:
        ours = runs["rowmill-selective", threads]
        figures = paired(megabytes, ours, runs["rowmill", threads])
        share = 1 / figures["ratio"]
        cells = {
            "Work": f"{case}, {describe_threads(threads)}",
            "Filter": f"`{SELECTIVE_FILTERS[case]}`",
            "Rows kept": f"{kept:.1%}",
            "MB/s": f"{figures['ours']:,.0f}",
            f"Time of a full read ({TIME_TARGET})": bold_if(share > TIME_TARGET, f"{share:.2f}"),
        }
        if theirs := runs.get(("crxml-selective", threads)):
            ratio = paired(megabytes, ours, theirs)["ratio"]
            cells[f"Ratio to crxml ({CRXML_TARGET})"] = bold_if(
                ratio < CRXML_TARGET, f"{ratio:.2f}×"
            )
        yield Line(TABLE, cells)
