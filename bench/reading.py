"""Compares rowmill with its peers at reading each workload into a table, on one thread and two.

Before any timing, each peer's values must equal rowmill's on a 10 MB sample. Each setting of each
peer then runs once, and the fastest must also agree on the whole input. Where there is a target,
that fastest peer then alternates with rowmill. A setting that runs only once has a noisier figure.

crxml is measured only on Python 3.13, for which it has a wheel. It is the only XML peer with
threads, so the others show their speed on one thread beside rowmill's on two.
"""

from collections.abc import Collection, Generator, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from bench.findings import RUN_ONCE, Finding, Line, Note, Ratio, verdict
from bench.machine import has_avx512
from bench.session import Entrant, Failure, Run, Session, execute, paired, speed, worker
from bench.workloads import megabytes_of

THREADS = (1, 2)
SCALING_TARGET = 1.8
SERIAL_SHARE_TARGET = 0.015
SCALING_TABLE = "Two threads against one"
SCALING_MET = f"At least {SCALING_TARGET}"
SERIAL_SHARE_MET = f"Under {SERIAL_SHARE_TARGET:.1%}"
KERNEL_TABLE = "Reading with AVX2 instead of AVX-512"

DECLARED = ("pyarrow-schema", "polars-schema", "polars-tuned", "duckdb-schema")
EVERY_SETTING = ("pyarrow", "polars", "duckdb", *DECLARED)
FILTERING = ("polars-tuned", "duckdb-schema")
XML2ARROW = ("xml2arrow", "xml2arrow-bytes")
SLOW = ("lxml", "pandas")  # These are so slow that they run only once, on the sample.


@dataclass(frozen=True)
class Contest:
    peers: tuple[str, ...]  # The fastest of these alternates with rowmill.
    target: float | None = None
    peer_threads: tuple[int, ...] = THREADS
    expat_target: float | None = None  # Only XML is compared with bare expat.
    compares_kernels: bool = False


CONTESTS = {
    "crystal": Contest(("crxml",), 2.5, expat_target=25, compares_kernels=True),
    "posts": Contest(XML2ARROW, 4, (1,), expat_target=18, compares_kernels=True),
    "orders": Contest(XML2ARROW, 4, (1,), expat_target=15, compares_kernels=True),
    "respelled": Contest(XML2ARROW, None, (1,), expat_target=11),
    "shuffled": Contest(XML2ARROW, None, (1,), expat_target=3),
    "trips": Contest(EVERY_SETTING, 2.5, compares_kernels=True),
    "reviews": Contest(EVERY_SETTING, 2.5, compares_kernels=True),
    "events": Contest(EVERY_SETTING, 4.5, compares_kernels=True),
    "access": Contest(("polars-regex", "duckdb-regex"), 3),
    "trips-filter": Contest(FILTERING, 2.5),
    "events-filter": Contest(FILTERING, 2.5),
}
CASES = list(CONTESTS)


def run(session: Session, case: str) -> Iterator[Finding]:
    return hold(session, case, CONTESTS[case], "Reading")


def hold(session: Session, case: str, contest: Contest, table: str) -> Iterator[Finding]:
    path, slow = session.input(case), SLOW if contest.expat_target else ()
    megabytes = megabytes_of(path)
    agreeing = yield from admit(case, session.sample(case), [*contest.peers, *slow])
    screened = yield from screen(
        session, case, path, [p for p in agreeing if p not in slow], contest
    )
    fastest = {
        n: min(runs, key=lambda p: runs[p]["seconds"]) for n, runs in screened.items() if runs
    }
    require_agreement(case, path, set(fastest.values()))
    finalists = fastest if contest.target else {}
    runs = session.race(line_up(session, case, path, contest, finalists))

    rivals = [(n, peer, runs[peer, n], contest.target) for n, peer in sorted(finalists.items())]
    if contest.expat_target:
        expat = runs["expat", 1]
        rivals += [(1, "bare expat", expat, contest.expat_target), (2, "bare expat", expat, None)]
    for threads, name, their_runs, target in rivals:
        figures = paired(megabytes, runs["rowmill", threads], their_runs)
        yield Ratio(table, case, threads, name, **figures, target=target, is_charted=True)
    yield compare_threads(case, megabytes, runs["rowmill", 1], runs["rowmill", 2])
    if ("avx2", 1) in runs:
        # The main target holds for AVX2 too. That of XML is the last, against bare expat.
        *_, (_, name, their_runs, target) = (rival for rival in rivals if rival[0] == 1)
        figures = paired(megabytes, runs["avx2", 1], their_runs)
        yield Ratio(KERNEL_TABLE, case, 1, name, **figures, target=target)

    once = {
        (peer, threads): speed(megabytes, [only])
        for threads, some in sorted(screened.items())
        for peer, only in some.items()
        if peer != finalists.get(threads)
    }
    once |= {(peer, 1): speed_on_sample(session, case, peer) for peer in agreeing if peer in slow}
    for (peer, threads), theirs in once.items():
        ours = speed(megabytes, runs["rowmill", threads])
        figures = {"ours": ours, "theirs": theirs, "ratio": ours / theirs}
        yield Ratio(RUN_ONCE, case, threads, peer, **figures, is_charted=not finalists)


def speed_on_sample(session: Session, case: str, peer: str) -> float:
    sample = session.sample(case)
    return speed(megabytes_of(sample), [session.time(worker("read", case, sample, 1, peer))])


def compare(case: str, path: Path, peers: Collection[str]) -> dict[str, str]:
    """Returns what is wrong with each peer's table that differs from ours."""
    verdicts = execute(worker("compare", case, path, max(THREADS), *peers))
    return {peer: verdicts[peer] for peer in peers if verdicts[peer]}


def require_agreement(case: str, path: Path, peers: Collection[str]) -> None:
    if faults := compare(case, path, peers):
        raise Failure(f"the tables of the whole input differ: {faults}")


def admit(case: str, path: Path, peers: list[str]) -> Generator[Note, None, list[str]]:
    """Returns the peers whose tables agree with ours, and notes why the others are left out."""
    installed = [peer for peer in peers if find_spec(peer.partition("-")[0])]
    for peer in (peer for peer in peers if peer not in installed):
        yield Note(f"{case}: {peer} is not installed, so no ratio against it was measured.")
    faults = compare(case, path, installed)
    if len(faults) == len(installed):
        raise Failure(f"no peer's table agrees: {faults}")
    for peer, fault in faults.items():
        yield Note(f"{case}: {peer} was not timed, since {fault}.")
    return [peer for peer in installed if peer not in faults]


def screen(
    session: Session, case: str, path: Path, peers: list[str], contest: Contest
) -> Generator[Note, None, dict[int, dict[str, Run]]]:
    """Runs each setting once, on two threads and then on one.

    A setting that needs far more CPU time than the best on two threads cannot win on one, so it is
    not run there.
    """
    screened = {}
    for threads in sorted(contest.peer_threads, reverse=True):
        runs = screened[threads] = {}
        for peer in peers:
            try:
                runs[peer] = session.time(worker("read", case, path, threads, peer))
            except Failure as failure:
                yield Note(f"{case}: {peer} failed: {failure}")
        least = min((run["cpu_seconds"] for run in runs.values()), default=0)
        peers = [peer for peer in runs if runs[peer]["cpu_seconds"] <= 1.5 * least]
    return screened


def line_up(
    session: Session, case: str, path: Path, contest: Contest, finalists: dict[int, str]
) -> dict[tuple[str, int], Entrant]:
    entrants = {}
    if contest.expat_target:
        entrants["expat", 1] = Entrant([session.programs / "bare_expat"], stdin=path)
    for threads in THREADS:
        for name in filter(None, ["rowmill", finalists.get(threads)]):
            entrants[name, threads] = worker("read", case, path, threads, name)
    if contest.compares_kernels and has_avx512():
        entrants["avx2", 1] = replace(
            entrants["rowmill", 1], environment={"ROWMILL_KERNEL": "avx2"}
        )
    return entrants


def compare_threads(case: str, megabytes: float, one: list[Run], two: list[Run]) -> Line:
    """The serial share is the CPU time of the calling thread in a read on two threads, by its own
    clock, over the whole time of a read on one. That thread opens the input, chooses the rows,
    infers the head, verifies the segments and hands over the table. Some of that goes on beside the
    workers, but more cores would not shorten it."""
    figures = paired(megabytes, two, one)
    serial = median(run["thread_seconds"] for run in two)
    whole = median(run["seconds"] for run in one)
    return Line(
        SCALING_TABLE,
        {
            "Work": case,
            "1 thread, MB/s": f"{figures['theirs']:,.0f}",
            "2 threads, MB/s": f"{figures['ours']:,.0f}",
            "Ratio": f"{figures['ratio']:.2f}",
            SCALING_MET: verdict(figures["ratio"] >= SCALING_TARGET),
            "Serial share": f"{serial / whole:.1%} ({1000 * serial:.1f} of {1000 * whole:.0f} ms)",
            SERIAL_SHARE_MET: verdict(serial / whole < SERIAL_SHARE_TARGET),
        },
    )
