"""Compares reading columns that are aligned with spaces with pandas, which has one thread.

rowmill gets no options. pandas is told the separator or the widths, and which columns are times.
"""

from collections.abc import Iterator

from bench.findings import Finding, Line, bold_if, describe_threads
from bench.reading import THREADS, require_agreement
from bench.session import Session, paired, worker
from bench.workloads import megabytes_of

# The share of the usual size. pandas reads fixed widths in Python, slowly and in much memory.
SHARES = {"whitespace": 1, "fixed": 0.25}
CASES = list(SHARES)
TABLE = "Reading aligned text"
TARGET = 10


def run(session: Session, case: str) -> Iterator[Finding]:
    path = session.input(case, session.megabytes * SHARES[case])
    megabytes = megabytes_of(path)
    require_agreement(case, session.input(case, min(megabytes, 2)), ["pandas-aligned"])
    ours = {str(n): worker("read", case, path, n, "rowmill") for n in THREADS}
    runs = session.race(ours | {"theirs": worker("read", case, path, 1, "pandas-aligned")})
    cells = {"Work": f"{case}, {megabytes:.0f} MB"}
    for threads in THREADS:
        figures = paired(megabytes, runs[str(threads)], runs["theirs"])
        cells["pandas, MB/s"] = f"{figures['theirs']:,.0f}"
        ratio = bold_if(figures["ratio"] < TARGET, f"{figures['ratio']:.1f}×")
        cells[f"{describe_threads(threads)}, MB/s"] = f"{figures['ours']:,.0f}, {ratio}"
    yield Line(TABLE, cells)
