"""Counts the instructions and allocations of the table builder, and times it from Python.

callgrind counts 20,000 rows after 5,000 others have warmed the builder up. The count includes the
loop, beginning and ending rows, and growing buffers. The adapter's path is compiled for AVX2, and
parses its numbers from text. An allocation counts as growth if its row enlarged the columns, and
otherwise as steady. There should be no steady allocations.
"""

import itertools
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.findings import Finding, Line, bold_if
from bench.session import ROOT, Entrant, Failure, Session, execute, paired

CASES = ["puts", "filters", "extend"]
INPUTS = "rows in memory"
WAYS = {
    "adapter": "In a built-in adapter",
    "row": "Whole row",
    "slot": "By slot",
    "resolved": "By resolved name",
    "name": "By name",
}
SHAPES = {"dense": "16 of 16 columns", "sparse": "8 of 128 columns"}
VALUES = {"texts": "short texts", "numbers": "numbers"}
FILTERED_COLUMNS = {"first": "column_0", "last": "column_15"}
STRATEGIES = ["adaptive", "buffering", "pushing"]
PYTHON_SHAPES = {
    "plain": "8 numbers, texts and bools",
    "dated": "Those, a date and a datetime",
    "nested": "Those, a dict and a list",
}
ADAPTER_TARGET = 40
DENSE_TARGETS = {"slot": 60, "name": 110}
ROW_FACTOR = 1.25
EXTEND_TARGET = 2
PUT_TABLE = "The builder: puts"
FILTER_TABLE = "The builder: a filter that keeps 1% of rows of 16 fields"
EXTEND_TABLE = "The builder: TableBuilder.extend"
# callgrind counts an instruction for each byte of `rep movsb`, so memcpy and memset must avoid it.
NO_REP_PREFIX = {
    "GLIBC_TUNABLES": ":".join(
        f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("movsb", "stosb")
    )
}


def run(session: Session, case: str) -> Iterator[Finding]:
    return {"puts": puts, "filters": filters, "extend": extend}[case](session)


def puts(session: Session) -> Iterator[Line]:
    arrow_rows = compile_arrow_rows(session)
    for shape, values in itertools.product(SHAPES, VALUES):
        row = f"{SHAPES[shape]}, {VALUES[values]}"
        targets: dict[str, float] = dict(DENSE_TARGETS) if shape == "dense" else {}
        if (shape, values) == ("dense", "texts"):
            targets["adapter"] = ADAPTER_TARGET
        for way, way_text in WAYS.items():
            command = [session.programs / "put_rows", way, shape, values]
            per_field, cells = count(command, targets.get(way))
            if way == "adapter":
                targets["row"] = round(ROW_FACTOR * per_field, 1)
            yield Line(PUT_TABLE, {"Put": way_text, "Row": row, **cells})
        _, cells = count([arrow_rows, shape, values])
        yield Line(PUT_TABLE, {"Put": "Arrow C++", "Row": row, **cells})


def compile_arrow_rows(session: Session) -> Path:
    import pyarrow as pa

    program = session.programs / "arrow_rows"
    library = next(Path(pa.get_library_dirs()[0]).glob("libarrow.so.*"))
    flags = ["-std=c++20", "-O3", "-DNDEBUG", "-Iinclude", "-isystem", pa.get_include()]
    source = ROOT / "bench/native/arrow_rows.cc"
    execute(
        Entrant(["c++", *flags, source, library, f"-Wl,-rpath,{library.parent}", "-o", program])
    )
    return program


def filters(session: Session) -> Iterator[Line]:
    command = [session.programs / "put_rows", "adapter", "dense", "texts"]
    for place, column in FILTERED_COLUMNS.items():
        for strategy in STRATEGIES:
            _, cells = count([*command, column, strategy])
            yield Line(FILTER_TABLE, {"Filter's column": place, "Strategy": strategy, **cells})


def count(program: list[object], target: float | None = None) -> tuple[float, dict[str, str]]:
    with tempfile.NamedTemporaryFile("r") as profile:
        callgrind = ["valgrind", "--tool=callgrind", "--toggle-collect=measure_rows*"]
        command = [*callgrind, f"--callgrind-out-file={profile.name}", *program]
        result = execute(Entrant(command, environment=NO_REP_PREFIX))
        total = re.search(r"^totals: ([1-9]\d*)", Path(profile.name).read_text(), re.MULTILINE)
    if total is None:
        raise Failure("callgrind counted nothing")
    per_field = int(total[1]) / (result["rows"] * result["fields"])
    text = f"{per_field:.1f}"
    if target is not None:
        text = bold_if(per_field > target, f"{text} ({target:g})")
    cells = {"Instructions per field": text}
    if "steady" in result:
        growth = 1000 * result["growth"] / result["rows"]
        cells["Steady allocations"] = bold_if(result["steady"] > 0, str(result["steady"]))
        cells["Growth allocations per 1,000 rows"] = f"{growth:.1f}"
    return per_field, cells


def extend(session: Session) -> Iterator[Line]:
    for shape, text in PYTHON_SHAPES.items():
        command = [sys.executable, "-m", "bench.python_rows", shape]
        runs = session.race({name: Entrant([*command, name]) for name in ("rowmill", "pyarrow")})
        ours = runs["rowmill"]
        ratio = paired(1, ours, runs["pyarrow"])["ratio"]
        per_second = ours[0]["rows"] / median(run["seconds"] for run in ours)
        cell = bold_if(ratio < EXTEND_TARGET, f"{ratio:.2f}× from_pylist ({EXTEND_TARGET})")
        cells = {"Fields in a dict": text, "Million rows a second": f"{per_second / 1e6:.1f}"}
        yield Line(EXTEND_TABLE, cells | {"Ratio": cell})
