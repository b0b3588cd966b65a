"""The results that a suite yields. Those with the same `table` are shown under that heading."""

from dataclasses import dataclass

RUN_ONCE = "Other peers and settings, run once"


@dataclass(frozen=True)
class Ratio:
    """rowmill's speed divided by another program's. Speeds are in MB/s."""

    table: str
    work: str
    threads: int
    against: str
    ours: float
    theirs: float
    ratio: float
    target: float | None = None
    runs: int = 1
    is_charted: bool = False


@dataclass(frozen=True)
class Line:
    """A row of a table that does not hold ratios."""

    table: str
    cells: dict[str, str]


@dataclass(frozen=True)
class Note:
    """Something that was not measured, and why."""

    text: str


Finding = Ratio | Line | Note


def verdict(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def bold_if(is_missed: bool, text: str) -> str:
    return f"**{text}**" if is_missed else text


def describe_threads(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"


def markdown_table(rows: list[dict[str, str]]) -> str:
    names = list({name: None for row in rows for name in row})
    lines = [names, ["---"] * len(names), *([row.get(name, "") for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
