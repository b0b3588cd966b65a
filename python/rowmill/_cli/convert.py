"""`rowmill convert`, and its summary."""

from __future__ import annotations

import contextlib
import os
import sys
import time

from rowmill._cli import console
from rowmill._cli.forgotten_output import guarding
from rowmill._cli.parser import UsageError
from rowmill._cli.text import count_of
from rowmill._errors import PlanError
from rowmill._kinds import OUTPUT_KINDS
from rowmill._reading import Reading
from rowmill._urls import shown_name
from rowmill._writing import write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowmill._cli.request import Request

_SHOWN_PATHS = 3


def convert(request: Request) -> None:
    started = time.monotonic()
    flags = request.flags
    is_named = "output" in flags
    if not is_named and len(request.operands) < 2:
        raise UsageError("the output is missing: give OUT after the inputs, or -o OUT")
    output = flags["output"] if is_named else request.operands.pop()
    to_stdout = output == "-"
    to_terminal = to_stdout and sys.stdout.isatty()
    to = flags.get("to", "jsonl" if to_stdout else None)
    if to_terminal and to in ("parquet", "arrow", "arrows"):
        raise PlanError(f"{to} is not for a terminal: redirect it, or name a file")
    settings = {name: flags.get(name) for name in (*OUTPUT_KINDS, "table")} | {"to": to}
    reading = request.open(shows_progress=not to_terminal)
    is_certain = is_named or to_stdout
    with contextlib.nullcontext() if is_certain else guarding(reading, os.path.expanduser(output)):
        place = sys.stdout.buffer if to_stdout else output
        write(reading, place, settings, skip_existing=bool(flags.get("skip_existing")))
    sys.stdout.flush()
    if not flags.get("quiet"):
        target = "stdout" if to_stdout else shown_name(output)
        console.tell(_summary(reading, target, time.monotonic() - started))


def _summary(reading: Reading, target: str, seconds: float) -> str:
    figures = reading.figures()
    filtered, rejected = figures["rows_filtered"], figures["rows_rejected"]
    nulled, ignored = figures["values_nulled"], figures["fields_ignored"]
    blank, size = figures["blank_rows"], figures["bytes_read"]
    current = figures.get("inputs_skipped", 0)
    counts = {
        f"{filtered:,} filtered out": filtered,
        f"{rejected:,} rejected": rejected,
        f"{count_of(nulled, 'value')} nulled": nulled,
        f"{count_of(ignored, 'field')} ignored": ignored,
        f"{count_of(blank, 'blank row')} skipped": blank,
        f"{count_of(current, 'input')} up to date": current,
    }
    losses = "".join(f", {phrase}" for phrase, count in counts.items() if count)
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e5 else count_of(size, "byte")
    return (
        f"wrote {count_of(figures['rows_kept'], 'row')} to {target}{losses} "
        f"({amount} in {seconds:.2f} s){_left_out_clause(reading.left_out())}"
    )


def _left_out_clause(left_out: dict[str, int]) -> str:
    if not left_out:
        return ""
    largest = sorted(left_out, key=lambda path: -left_out[path])[:_SHOWN_PATHS]
    places = ", ".join(f"{left_out[path]:,} at {path}" for path in largest)
    others = len(left_out) - len(largest)
    rest = f" and {count_of(others, 'more path')}" if others else ""
    values = count_of(sum(left_out.values()), "value")
    return f"; left out {values} outside the rows: {places}{rest}"
