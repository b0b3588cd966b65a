"""Runs timed programs in alternation, each as a fresh, pinned process with its input cached."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from bench.outside import OUTSIDE
from bench.workloads import WORKLOADS, files_of, generate

ROOT = Path(__file__).resolve().parent.parent
COMMAND = Path(sys.executable).with_name("rowmill")
STANDARD_MEGABYTES = 200
STANDARD_REPEATS = 7
SAMPLE_MEGABYTES = 10

Key = TypeVar("Key", bound=Hashable)
# The JSON that a process printed. If that has no `seconds`, they are the process's whole run time.
Run = dict[str, Any]


class Failure(Exception):
    """A case that cannot be measured."""


@dataclass(frozen=True)
class Entrant:
    command: Sequence[object]
    threads: int = 1
    environment: Mapping[str, str] = field(default_factory=dict)
    stdin: Path | None = None
    output: Path | None = None  # Removed before each run.


def worker(action: str, case: str, path: Path, threads: int, *arguments: object) -> Entrant:
    command = [sys.executable, "-m", "bench.worker", action, case, path, threads, *arguments]
    return Entrant(command, threads)


def execute(entrant: Entrant) -> Run:
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[-entrant.threads :]))
    command = list(map(str, entrant.command))
    with open(entrant.stdin or os.devnull, "rb") as stdin:
        start = time.perf_counter()
        done = subprocess.run(
            ["taskset", "-c", cpus, *command],
            stdin=stdin,
            capture_output=True,
            text=True,
            cwd=ROOT,
            env={**os.environ, **entrant.environment},
        )
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        print(" ".join(command), done.stderr, sep="\n", file=sys.stderr)
        raise Failure(done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}")
    return {"seconds": seconds} | json.loads(done.stdout or "{}")


def cached(path: Path, make: Callable[[Path], None]) -> Path:
    """Makes `path` unless it exists, and brings it into the page cache."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(path.name + ".unfinished")
        make(unfinished)
        unfinished.rename(path)
        os.sync()  # Otherwise writing to disk would compete with the first runs.
    for name in files_of(path):
        with name.open("rb") as file:
            while file.read(1 << 20):
                pass
    return path


@dataclass(frozen=True)
class Session:
    inputs: Path
    programs: Path
    megabytes: float
    repeats: int

    def folder(self, megabytes: float | None = None) -> Path:
        size = megabytes or self.megabytes
        return self.inputs if size == STANDARD_MEGABYTES else self.inputs / f"{size:g}MB"

    def input(self, case: str, megabytes: float | None = None) -> Path:
        name, size = case.removesuffix("-filter"), megabytes or self.megabytes
        path = self.folder(size) / (name + WORKLOADS[name].suffix)
        return cached(path, lambda out: generate(WORKLOADS[name], size, out))

    def unpooled_input(self, case: str) -> Path:
        size, folder = self.megabytes, self.folder() / "unpooled"
        if case in OUTSIDE:
            return cached(folder / f"{case}.csv", lambda out: OUTSIDE[case](size, out))
        path = folder / (case + WORKLOADS[case].suffix)
        return cached(path, lambda out: generate(WORKLOADS[case], size, out, is_pooled=False))

    def sample(self, case: str) -> Path:
        return self.input(case, min(SAMPLE_MEGABYTES, self.megabytes))

    def time(self, entrant: Entrant) -> Run:
        if entrant.output and entrant.output.is_dir():
            shutil.rmtree(entrant.output)
        elif entrant.output:
            entrant.output.unlink(missing_ok=True)
        execute(Entrant([self.programs / "touch"], entrant.threads))
        return execute(entrant)

    def race(
        self, entrants: Mapping[Key, Entrant], rows_are_equal: bool = True
    ) -> dict[Key, list[Run]]:
        """Runs the entrants in turn, `repeats` times, so that the runs of one round make pairs."""
        runs: dict[Key, list[Run]] = {key: [] for key in entrants}
        for _ in range(self.repeats):
            for key, entrant in entrants.items():
                runs[key].append(self.time(entrant))
        counts = {run["rows"] for some in runs.values() for run in some if "rows" in run}
        if rows_are_equal and len(counts) > 1:
            raise Failure(f"the runs gave different numbers of rows: {sorted(counts)}")
        return runs


def speed(megabytes: float, runs: list[Run]) -> float:
    return megabytes / median(run["seconds"] for run in runs)


def paired(megabytes: float, ours: list[Run], theirs: list[Run]) -> dict[str, Any]:
    """Returns the speeds and the median ratio, as keyword arguments for a Ratio."""
    ratios = [other["seconds"] / one["seconds"] for one, other in zip(ours, theirs, strict=True)]
    return {
        "ours": speed(megabytes, ours),
        "theirs": speed(megabytes, theirs),
        "ratio": median(ratios),
        "runs": len(ratios),
    }
