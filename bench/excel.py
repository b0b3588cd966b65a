"""Compares reading an Excel workbook with fastexcel, which wraps calamine."""

import datetime
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.findings import Finding, Line, bold_if, describe_threads
from bench.session import COMMAND, Entrant, Failure, Session, cached, execute, paired, worker

# Excel keeps each distinct text once, in a table. Streaming writers put it in its cell.
CASES = ["shared-strings", "inline-strings"]
TABLE = "Reading a workbook"
TARGET = 3
ROWS_PER_MEGABYTE = 5000
MAX_ROWS = 2**20 - 1


def write_orders(out: Path, rows: int, has_inline_strings: bool) -> None:
    import xlsxwriter

    rng = random.Random(1)
    start = datetime.datetime(2020, 1, 1)
    with xlsxwriter.Workbook(str(out), {"constant_memory": has_inline_strings}) as book:
        sheet = book.add_worksheet()
        when = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        sheet.write_row(0, 0, ["id", "at", "customer", "region", "count", "price", "share", "paid"])
        for row in range(1, rows + 1):
            sheet.write_number(row, 0, row)
            sheet.write_datetime(row, 1, start + datetime.timedelta(0, rng.randrange(10**8)), when)
            sheet.write_string(row, 2, f"Customer {rng.randrange(rows // 5 + 1)}")
            sheet.write_string(row, 3, rng.choice(["North", "South", "East", "West"]))
            sheet.write_number(row, 4, rng.randrange(1, 100))
            sheet.write_number(row, 5, rng.randrange(100_000) / 100)
            sheet.write_number(row, 6, rng.random())
            sheet.write_boolean(row, 7, rng.random() < 0.8)


def peak_mebibytes(command: list[object], peak_file: Path) -> int:
    execute(Entrant(["time", "--format=%M", f"--output={peak_file}", *command], threads=2))
    return int(peak_file.read_text()) // 1024


def run(session: Session, case: str) -> Iterator[Finding]:
    rows = min(int(session.megabytes * ROWS_PER_MEGABYTE), MAX_ROWS)
    write = partial(write_orders, rows=rows, has_inline_strings=case == "inline-strings")
    path = cached(session.folder() / f"{case}.xlsx", write)
    if not execute(worker("compare_workbook", case, path, 2))["are_equal"]:
        raise Failure("the table differs from that of fastexcel")
    readers = {"theirs": worker("read", case, path, 2, "fastexcel")}
    runs = session.race(
        readers | {str(n): worker("read", case, path, n, "rowmill") for n in (1, 2)}
    )
    cells = {"Work": f"{case}, {rows:,} rows"}
    for threads in 1, 2:
        figures = paired(rows, runs[str(threads)], runs["theirs"])
        cells["fastexcel"] = f"{rows / figures['theirs']:.2f} s"
        ratio = bold_if(figures["ratio"] < TARGET, f"{figures['ratio']:.1f}×")
        cells[describe_threads(threads)] = f"{rows / figures['ours']:.2f} s, {ratio}"
    out, peak_file = path.with_suffix(".parquet"), path.with_suffix(".peak")
    converting = [COMMAND, "convert", path, "-o", out, "--memory", "64MiB", "--quiet"]
    cells["Peak of `convert`"] = f"{peak_mebibytes(converting, peak_file)} MiB"
    cells["Peak of fastexcel"] = f"{peak_mebibytes([*readers['theirs'].command], peak_file)} MiB"
    out.unlink()
    yield Line(TABLE, cells)
