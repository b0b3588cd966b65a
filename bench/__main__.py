"""Runs the benchmarks of the suites and cases that you name, or all of them.

`quick` times rowmill alone and saves nothing. `report` rewrites docs/performance.md and its charts
from the saved results, as does any run of the standard size and repeats. Some suites have their own
part of the page and the others share one. A run rewrites only the parts of the suites it names.
Results are saved beside the inputs, in results/SUITE.json, and a run replaces only the cases
that it measured.
"""

import argparse
import compileall
import sys
import time
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bench import machine, report
from bench.findings import Finding, Note
from bench.session import (
    ROOT,
    STANDARD_MEGABYTES,
    STANDARD_REPEATS,
    Failure,
    Session,
    speed,
    worker,
)
from bench.workloads import megabytes_of

# A suite is a module with CASES, and with run(session, case), which yields findings.
SUITES = {
    name: import_module(f"bench.{module}")
    for name, module in {
        "convert": "convert",
        "read": "reading",
        "unusual": "unusual",
        "compressed": "compressed",
        "selective": "selective",
        "aligned": "aligned",
        "tables": "tables",
        "excel": "excel",
        "remote": "remote",
        "databases": "databases",
        "memory": "memory",
        "builder": "builder",
        "spark": "spark",
    }.items()
}
CASES = list({case: None for suite in SUITES.values() for case in suite.CASES})
QUICK_REPEATS = 5


def parse_arguments() -> argparse.Namespace:
    names = f"Suites: {', '.join(SUITES)}. Cases: {', '.join(CASES)}."
    parser = argparse.ArgumentParser("bench", description=__doc__, epilog=names)
    parser.add_argument("only", nargs="*", metavar="NAME")
    parser.add_argument("--megabytes", type=float, default=STANDARD_MEGABYTES)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--inputs", type=Path, default=ROOT / "build/bench")
    parser.add_argument("--programs", type=Path, default=ROOT / "build/release/bench/native")
    arguments = parser.parse_args()
    arguments.only = " ".join(arguments.only).replace(",", " ").split()
    if unknown := set(arguments.only) - {*SUITES, *CASES, "quick", "report"}:
        parser.error(f"nothing is called {', '.join(sorted(unknown))}. {names}")
    if arguments.megabytes <= 0 or (arguments.repeats is not None and arguments.repeats < 1):
        parser.error("the size and the repeats must be positive")
    return arguments


def time_alone(session: Session, cases: list[str]) -> None:
    print(f"{'MB/s':14}{'1: best':>9}{'median':>8}{'2: best':>9}{'median':>8}{'serial':>8}")
    for case in cases:
        path = session.input(case)
        size = megabytes_of(path)
        runs = session.race({n: worker("read", case, path, n, "rowmill") for n in (1, 2)})
        best = {n: min(some, key=lambda run: run["seconds"]) for n, some in runs.items()}
        speeds = "".join(f"{speed(size, [best[n]]):9.0f}{speed(size, runs[n]):8.0f}" for n in runs)
        print(f"{case:14}{speeds}{best[2]['thread_seconds'] / best[1]['seconds']:8.1%}", flush=True)


def results_file(session: Session, suite: str) -> Path:
    return session.folder() / "results" / f"{suite}.json"


def run_case(session: Session, name: str, suite: ModuleType, case: str) -> bool:
    """Prints and saves the findings. A failure is recorded, and does not stop other cases."""
    start, succeeded = time.perf_counter(), True
    findings: list[Finding] = []
    try:
        for finding in suite.run(session, case):
            findings.append(finding)
    except Failure as failure:
        findings.append(Note(f"{case} failed in the {name} suite: {failure}"))
        succeeded = False
    inputs = getattr(suite, "INPUTS", f"{session.megabytes:g} MB")
    setting = {
        "Hardware": machine.hardware(),
        "Versions": machine.versions(report.part_of(name).packages),
        "Inputs": f"{inputs}, with the median of {session.repeats} paired ratios",
    }
    report.save(results_file(session, name), case, setting, findings)
    print(f"\n## {name} {case} ({time.perf_counter() - start:.0f} s)\n")
    print(report.render(report.sections(findings)), flush=True)
    return succeeded


def publish(session: Session, suites: list[str]) -> None:
    results: dict[str, list[report.Result]] = {report.part_of(name).name: [] for name in suites}
    for name, suite in SUITES.items():
        saved = report.load(results_file(session, name))
        if (some := results.get(report.part_of(name).name)) is not None:
            some += [saved[case] for case in suite.CASES if case in saved]
    if not any(results.values()):
        sys.exit(f"there are no results in {session.folder()}")
    for part in report.READING, *report.OWN_PARTS.values():
        if results.get(part.name):
            report.publish(part, results[part.name])
    print(f"\nRewrote {report.PAGE.relative_to(ROOT)}")


def main() -> None:
    arguments = parse_arguments()
    # pip compiles a package as it installs it. A checkout may never be, if Python writes no cache.
    compileall.compile_dir(ROOT / "python", quiet=1)
    only = arguments.only
    repeats = arguments.repeats or (QUICK_REPEATS if "quick" in only else STANDARD_REPEATS)
    folders = arguments.inputs.resolve(), arguments.programs.resolve()
    session = Session(*folders, arguments.megabytes, repeats)
    suites = [name for name in SUITES if name in only] or list(SUITES)
    cases = [case for case in CASES if case in only] or CASES
    chosen = [(name, case) for name in suites for case in SUITES[name].CASES if case in cases]
    if "quick" in only:
        time_alone(session, [case for name, case in chosen if name in ("read", "unusual")])
        return
    if only == ["report"]:
        chosen = []
    failed = [f"{n} {case}" for n, case in chosen if not run_case(session, n, SUITES[n], case)]
    if "report" in only or (
        session.megabytes == STANDARD_MEGABYTES and repeats >= STANDARD_REPEATS
    ):
        publish(session, suites)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
