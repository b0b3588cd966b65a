"""Measures the peak memory and time of streaming an input, and one ten times its size.

The large input repeats the body of the small one. A peak depends on how full the queues ever get,
which a short run may not show. The Parquet footer also grows with the output.
"""

import gzip
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.findings import Finding, Line, verdict
from bench.session import COMMAND, Entrant, Failure, Run, Session
from bench.workloads import WORKLOADS

CASES = ["crystal", "orders", "trips", "events"]
FACTOR = 10
SMALL_RUNS = 3
BUDGET_MIB = 64
MIB = 1 << 20
CEILINGS = {"command": BUDGET_MIB * MIB + 40e6, "C library": (BUDGET_MIB + 16) * MIB}
GROWTH_TARGET = 1.1
TIME_TARGET = 11
TABLE = f"Memory, with a budget of {BUDGET_MIB} MiB"
GROWTH_MET = "Grows under 10%"
CEILING_MET = "Under it"
TIME_MET = f"At most {TIME_TARGET}"


def run(session: Session, case: str) -> Iterator[Finding]:
    workload, plain = WORKLOADS[case], session.input(case)
    parts = split(plain, workload.header.encode(), workload.footer.encode())
    with tempfile.TemporaryDirectory(dir=session.inputs) as folder:
        scratch = Path(folder)
        large = write_repeated(scratch / plain.name, parts, FACTOR)
        # Gzip members can be concatenated, so the body is compressed only once.
        members = [gzip.compress(part, compresslevel=1) for part in parts]
        packed = [write_repeated(scratch / f"{n}-{plain.name}.gz", members, n) for n in (1, FACTOR)]
        os.sync()
        for form, paths in {
            "plain": [plain, large],
            "gzip": packed,
            "piped": [plain, large],
        }.items():
            for program in CEILINGS:
                small = [
                    stream(session, program, paths[0], form, scratch) for _ in range(SMALL_RUNS)
                ]
                big = stream(session, program, paths[1], form, scratch)
                yield describe(session, f"{case}, {form}", program, small, big)


def split(path: Path, header: bytes, footer: bytes) -> list[bytes]:
    whole = path.read_bytes()
    return [header, whole[len(header) : len(whole) - len(footer)], footer]


def write_repeated(path: Path, parts: list[bytes], count: int) -> Path:
    header, body, footer = parts
    with path.open("wb") as file:
        file.writelines([header, *[body] * count, footer])
    return path


def stream(session: Session, program: str, path: Path, form: str, scratch: Path) -> Run:
    source = "/dev/stdin" if form == "piped" else path
    out, peak_file, budget = scratch / "out.parquet", scratch / "peak", f"{BUDGET_MIB}MiB"
    if program == "command":
        command = [COMMAND, "convert", source, out, "--memory", budget]
    else:
        command = [session.programs / "drain", source, budget]
    # A child of this process would inherit its peak; a child of GNU time starts from almost none.
    command = ["time", "--format=%M", f"--output={peak_file}", *command]
    if form == "piped":
        command = ["sh", "-c", 'cat "$0" | "$@"', path, *command]
    result = session.time(Entrant(command, threads=2, output=out))
    return result | {"peak": int(peak_file.read_text()) * 1024}


def describe(session: Session, work: str, program: str, small: list[Run], big: Run) -> Line:
    if big.get("rows", 0) != FACTOR * small[0].get("rows", 0):
        raise Failure(f"{work}: the large input did not give {FACTOR} times the rows")
    small_peak, ceiling = median(run["peak"] for run in small), CEILINGS[program]
    growth = big["peak"] / small_peak
    slowdown = big["seconds"] / median(run["seconds"] for run in small)
    highest = max(run["peak"] for run in [*small, big])
    return Line(
        TABLE,
        {
            "Work": work,
            "Through": program,
            f"Peak for {session.megabytes:g} MB": f"{small_peak / MIB:.0f} MiB",
            f"Peak for {session.megabytes * FACTOR:g} MB": f"{big['peak'] / MIB:.0f} MiB",
            GROWTH_MET: verdict(growth <= GROWTH_TARGET),
            "Ceiling": f"{ceiling / MIB:.0f} MiB",
            CEILING_MET: verdict(highest <= ceiling),
            "Time ratio": f"{slowdown:.1f}",
            TIME_MET: verdict(slowdown <= TIME_TARGET),
        },
    )
