"""Counts the instructions and allocations of the table builder.

callgrind counts 20,000 rows after 5,000 others have warmed the builder up. The count includes the
loop, beginning and ending rows, and growing buffers. The adapter's path is compiled for AVX2.
An allocation counts as growth if its row enlarged the columns, and otherwise as steady. There
should be no steady allocations.
"""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.findings import Finding, Line, verdict
from bench.session import Entrant, Failure, Session, execute

CASES = ["puts", "filters"]
WAYS = {
    "adapter": "by slot, in a built-in adapter",
    "slot": "by slot, public",
    "resolved": "by resolved name, public",
    "name": "by name, public",
}
SHAPES = {"dense": "16 of 16 columns", "sparse": "8 of 128 columns"}
FILTERED_COLUMNS = {"first": "column_0", "last": "column_15"}
STRATEGIES = ["adaptive", "buffering", "pushing"]
PUT_TARGET = 40
PUT_MET = f"At most {PUT_TARGET}"
PUT_TABLE = "The builder: short texts"
FILTER_TABLE = "The builder: a filter that keeps 1% of rows of 16 fields"
# callgrind counts an instruction for each byte of `rep movsb`, so memcpy and memset must avoid it.
NO_REP_PREFIX = {
    "GLIBC_TUNABLES": ":".join(
        f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("movsb", "stosb")
    )
}


def run(session: Session, case: str) -> Iterator[Finding]:
    return puts(session) if case == "puts" else filters(session)


def puts(session: Session) -> Iterator[Line]:
    for shape, shape_text in SHAPES.items():
        for way, way_text in WAYS.items():
            per_field, cells = count(session, way, shape)
            has_target = (way, shape) == ("adapter", "dense")
            cells[PUT_MET] = verdict(per_field <= PUT_TARGET) if has_target else ""
            yield Line(PUT_TABLE, {"Put": way_text, "Row": shape_text, **cells})


def filters(session: Session) -> Iterator[Line]:
    for place, column in FILTERED_COLUMNS.items():
        for strategy in STRATEGIES:
            _, cells = count(session, "adapter", "dense", column, strategy)
            yield Line(FILTER_TABLE, {"Filter's column": place, "Strategy": strategy, **cells})


def count(session: Session, *arguments: str) -> tuple[float, dict[str, str]]:
    with tempfile.NamedTemporaryFile("r") as profile:
        callgrind = ["valgrind", "--tool=callgrind", "--toggle-collect=measure_rows*"]
        command = [*callgrind, f"--callgrind-out-file={profile.name}"]
        command += [session.programs / "put_rows", *arguments]
        result = execute(Entrant(command, environment=NO_REP_PREFIX))
        total = re.search(r"^totals: ([1-9]\d*)", Path(profile.name).read_text(), re.MULTILINE)
    if total is None:
        raise Failure("callgrind counted nothing")
    per_field = int(total[1]) / (result["rows"] * result["fields"])
    return per_field, {
        "Steady allocations": f"**{result['steady']}**" if result["steady"] else "0",
        "Growth allocations per 1,000 rows": f"{1000 * result['growth'] / result['rows']:.1f}",
        "Instructions per field": f"{per_field:.1f}",
    }
