"""Draws the speed of rowmill and of its fastest peer for each workload."""

from dataclasses import replace
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.findings import Ratio, describe_threads

OURS, THEIRS, INK, PAPER = "#1f6feb", "#aab2bc", "#1f2328", "#ffffff"
BAR = 0.38
STYLE = {"font.size": 10, "text.color": INK, "svg.hashsalt": "rowmill"}


def draw(ratios: list[Ratio], title: str, path: Path) -> None:
    works = list(dict.fromkeys(ratio.work for ratio in ratios))
    widest = max(max(ratio.ours, ratio.theirs) for ratio in ratios)
    with matplotlib.rc_context(STYLE):
        # With its own background, the chart looks the same on a light page and a dark one.
        figure = Figure((10, 1 + 0.46 * len(works)), layout="constrained", facecolor=PAPER)
        for threads, axes in enumerate(figure.subplots(1, 2, sharey=True), 1):
            draw_panel(axes, [closest_race(ratios, work, threads) for work in works])
            axes.set_title(describe_threads(threads), loc="left", fontweight="bold")
            axes.set(xlim=(0, widest * 1.35), ylim=(len(works) - 0.5, -0.5), xticks=[])
            axes.set_yticks(range(len(works)), works)
        figure.suptitle(f"{title}, in MB/s: rowmill (blue) and its fastest peer")
        figure.savefig(path, metadata={"Date": None})


def closest_race(ratios: list[Ratio], work: str, threads: int) -> Ratio | None:
    """Returns the ratio against the fastest peer that uses at most this many threads."""
    races = [ratio for ratio in ratios if ratio.work == work and ratio.threads <= threads]
    ours = next((race.ours for race in races if race.threads == threads), None)
    if ours is None:
        return None
    best = max(races, key=lambda race: race.theirs)
    return best if best.threads == threads else replace(best, ours=ours, ratio=ours / best.theirs)


def draw_panel(axes: Axes, ratios: list[Ratio | None]) -> None:
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    axes.spines["left"].set_color(THEIRS)
    axes.tick_params(length=0)
    for place, ratio in enumerate(ratios):
        if ratio is None:
            axes.text(0, place, " not measured", va="center", color="#6e7781", size=9)
            continue
        ours = axes.barh(place - BAR / 2, ratio.ours, BAR, color=OURS)
        theirs = axes.barh(place + BAR / 2, ratio.theirs, BAR, color=THEIRS)
        label = f"{ratio.ours:,.0f} ({ratio.ratio:.1f}×)"
        axes.bar_label(ours, [label], padding=3, size=9, fontweight="bold")
        peer = ratio.against.partition("-")[0]
        axes.bar_label(theirs, [f"{ratio.theirs:,.0f} {peer}"], padding=3, size=9)
