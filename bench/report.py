"""Saves results, formats them in full for the terminal, and updates docs/performance.md."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from bench import machine, summary
from bench.findings import RUN_ONCE, Finding, Line, Note, Ratio, markdown_table, verdict
from bench.session import ROOT

PAGE = ROOT / "docs/performance.md"
KINDS = {kind.__name__: kind for kind in (Ratio, Line, Note)}

# The result of one case has `setting`, which maps labels to texts, and `findings`.
Result = dict[str, Any]


@dataclass(frozen=True)
class Part:
    """A part of the page, with its own chart and setting. A run rewrites only its own parts."""

    name: str  # This is in the markers that enclose the part.
    chart_name: str
    chart_title: str
    packages: list[str]
    tables: Callable[[list[Finding]], Iterable[str]]


CONVERTING = Part(
    "converting",
    "performance.svg",
    "Converting to Parquet with Snappy",
    machine.CONVERTING_PACKAGES,
    summary.converting_tables,
)
READING = Part(
    "reading", "reading.svg", "Reading into a typed table", machine.PACKAGES, summary.reading_tables
)
# The suites that have a part to themselves.
OWN_PARTS = {
    "convert": CONVERTING,
    "selective": Part("selective", "", "", ["crxml"], summary.whole_tables),
    "aligned": Part("aligned", "", "", ["pandas"], summary.whole_tables),
    "compressed": Part("compressed", "", "", [], summary.whole_tables),
    "tables": Part("tables", "", "", ["pyarrow", "flatterer", "dlt"], summary.whole_tables),
    "excel": Part("excel", "", "", ["fastexcel", "xlsxwriter"], summary.whole_tables),
    "builder": Part("builder", "", "", ["pyarrow"], summary.builder_tables),
    "memory": Part("memory", "", "", [], summary.reading_tables),
    "spark": Part("spark", "", "", ["pyspark"], summary.reading_tables),
    "remote": Part("remote", "", "", ["urllib3"], summary.whole_tables),
    "databases": Part("databases", "", "", machine.DATABASE_PACKAGES, summary.whole_tables),
}


def part_of(suite: str) -> Part:
    return OWN_PARTS.get(suite, READING)


def load(path: Path) -> dict[str, Result]:
    return json.loads(path.read_text()) if path.exists() else {}


def save(path: Path, case: str, setting: dict[str, str], findings: list[Finding]) -> None:
    """Replaces one case in a suite's file."""
    spelled = [[type(finding).__name__, asdict(finding)] for finding in findings]
    path.parent.mkdir(parents=True, exist_ok=True)
    results = load(path) | {case: {"setting": setting, "findings": spelled}}
    path.write_text(json.dumps(results, indent=1) + "\n")


def cells_of(finding: Ratio | Line) -> dict[str, str]:
    if isinstance(finding, Line):
        return finding.cells
    cells = {
        "Work": finding.work,
        "Threads": str(finding.threads),
        "rowmill, MB/s": f"{finding.ours:,.0f}",
        "Against": finding.against,
        "Its MB/s": f"{finding.theirs:,.0f}",
        "Ratio": f"{finding.ratio:.2f}",
    }
    if finding.target is not None:
        cells |= {"Target": f"{finding.target:g}", "Met": verdict(finding.ratio >= finding.target)}
    return cells


def bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {text}" for text in dict.fromkeys(texts))


def sections(findings: list[Finding]) -> dict[str, str]:
    tables: dict[str, list[dict[str, str]]] = {}
    for finding in findings:
        if not isinstance(finding, Note):
            tables.setdefault(finding.table, []).append(cells_of(finding))
    if RUN_ONCE in tables:
        tables[RUN_ONCE] = tables.pop(RUN_ONCE)
    notes = bullets(finding.text for finding in findings if isinstance(finding, Note))
    tabled = {title: markdown_table(rows) for title, rows in tables.items()}
    return ({"Not measured": notes} if notes else {}) | tabled


def render(titled: dict[str, str]) -> str:
    return "\n\n".join(f"### {title}\n\n{body}" for title, body in titled.items())


def write_page(part: Part, results: list[Result], findings: list[Finding], has_chart: bool) -> None:
    """Replaces the part of the page between its markers."""
    begin, end = f"<!-- begin {part.name} -->", f"<!-- end {part.name} -->"
    chart = [f"![{part.chart_title}: rowmill and its fastest peers]({part.chart_name})"] * has_chart
    settings = [f"{label}: {text}." for one in results for label, text in one["setting"].items()]
    texts = [*chart, bullets(settings + summary.remarks(findings)), *part.tables(findings)]
    before, _, rest = PAGE.read_text().partition(begin)
    PAGE.write_text("\n\n".join([before + begin, *texts, end + rest.partition(end)[2]]))


def publish(part: Part, results: list[Result]) -> None:
    """Rewrites one part of docs/performance.md, and draws its chart."""
    findings = [KINDS[kind](**fields) for one in results for kind, fields in one["findings"]]
    charted = [one for one in findings if isinstance(one, Ratio) and one.is_charted]
    if charted:
        from bench.chart import draw

        draw(charted, part.chart_title, PAGE.with_name(part.chart_name))
    write_page(part, results, findings, has_chart=bool(charted))
