"""Reads files that would expose tuning to the usual workloads. The target is to be the fastest."""

from collections.abc import Iterator

from bench.findings import Finding
from bench.reading import DECLARED, Contest, hold
from bench.session import Session

CASES = ["sparse", "nested", "floats", "multilingual", "files"]


def run(session: Session, case: str) -> Iterator[Finding]:
    return hold(session, case, Contest(DECLARED, target=1), "Reading unusual files")
