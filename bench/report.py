"""Saved results, and the tables of docs/performance.md."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bench.findings import RUN_ONCE, Finding, Line, Note, Ratio, describe_threads, verdict
from bench.session import ROOT

PAGE = ROOT / "docs/performance.md"
CHART = PAGE.with_suffix(".svg")
BEGIN, END = "<!-- begin results -->", "<!-- end results -->"
KINDS = {kind.__name__: kind for kind in (Ratio, Line, Note)}

Result = dict[str, Any]  # Of one case: `setting`, as label and text, and `findings`.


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


def markdown_table(rows: list[dict[str, str]]) -> str:
    names = list({name: None for row in rows for name in row})
    lines = [names, ["---"] * len(names), *([row.get(name, "") for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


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


def defeats(ratios: list[Ratio]) -> str:
    lost = bullets(
        f"{one.work}, {describe_threads(one.threads)}: {one.against} reaches {one.theirs:,.0f} MB/s"
        f" and rowmill {one.ours:,.0f}."
        for one in ratios
        if one.is_peer and one.ratio < 1
    )
    return lost or "In none of the cases measured."


def publish(results: list[Result]) -> None:
    """Rewrites the page between its markers, and draws its chart."""
    from bench.chart import draw

    findings = [KINDS[kind](**fields) for one in results for kind, fields in one["findings"]]
    ratios = [finding for finding in findings if isinstance(finding, Ratio)]
    parts = []
    if charted := [ratio for ratio in ratios if ratio.is_charted]:
        draw(charted, CHART)
        parts.append(f"![Reading speed of rowmill and its fastest peers]({CHART.name})")
    parts.append(bullets(f"{k}: {text}." for one in results for k, text in one["setting"].items()))
    parts.append(render({"Where a peer wins": defeats(ratios), **sections(findings)}))
    before, _, rest = PAGE.read_text().partition(BEGIN)
    PAGE.write_text("\n\n".join([before + BEGIN, *parts, END + rest.partition(END)[2]]))
