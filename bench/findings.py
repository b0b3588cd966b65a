"""What a suite yields. Findings with the same `table` are shown together, under that heading."""

from dataclasses import dataclass

RUN_ONCE = "Other peers and settings, run once"


@dataclass(frozen=True)
class Ratio:
    """rowmill's speed over another's. Speeds are in MB/s."""

    table: str
    work: str
    threads: int
    against: str
    ours: float
    theirs: float
    ratio: float
    target: float | None = None
    runs: int = 1
    is_peer: bool = True  # Rather than a floor, or rowmill itself.
    is_charted: bool = False


@dataclass(frozen=True)
class Line:
    """A row of any other table."""

    table: str
    cells: dict[str, str]


@dataclass(frozen=True)
class Note:
    """Something that was not measured, and why."""

    text: str


Finding = Ratio | Line | Note


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def describe_threads(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"
