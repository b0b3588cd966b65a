"""Condenses the findings into the tables of docs/performance.md, which give each figure once.

The full tables, with every peer and setting, are printed during a run and saved with the results.
"""

from collections.abc import Iterable, Iterator

from bench import builder, convert, memory, reading
from bench.findings import (
    RUN_ONCE,
    Finding,
    Line,
    Note,
    Ratio,
    bold_if,
    describe_threads,
    markdown_table,
    verdict,
)

Cell = tuple[str, str, str]  # The row's name, the column's name and the text.
MISSED = verdict(False)


def pivot(corner: str, cells: Iterable[Cell]) -> str:
    """Lays the cells out as a table. Texts for the same row and column are joined."""
    rows: dict[str, dict[str, str]] = {}
    for name, column, text in cells:
        row = rows.setdefault(name, {corner: name})
        row[column] = f"{row[column]}, {text}" if column in row else text
    return markdown_table(list(rows.values())) if rows else ""


def rows_of(findings: list[Finding], table: str) -> list[dict[str, str]]:
    return [one.cells for one in findings if isinstance(one, Line) and one.table == table]


def describe_ratio(ratio: Ratio) -> str:
    text = f"{ratio.ratio:.2f}× {ratio.against}"
    if ratio.target is None:
        return text
    return bold_if(ratio.ratio < ratio.target, f"{text} ({ratio.target:g})")


def reading_cells(findings: list[Finding], ratios: list[Ratio]) -> Iterator[Cell]:
    scaling = rows_of(findings, reading.SCALING_TABLE)
    for row in scaling:
        for column in "1 thread, MB/s", "2 threads, MB/s":
            yield row["Work"], column, row[column]
    for ratio in ratios:
        yield ratio.work, f"Ratio on {describe_threads(ratio.threads)}", describe_ratio(ratio)
    for one in findings:
        if isinstance(one, Ratio) and one.table == reading.KERNEL_TABLE:
            yield one.work, "With AVX2, on 1 thread", describe_ratio(one)
    for row in scaling:
        yield row["Work"], "Scaling", bold_if(row[reading.SCALING_MET] == MISSED, row["Ratio"])
        is_missed = row[reading.SERIAL_SHARE_MET] == MISSED
        yield row["Work"], "Serial share", bold_if(is_missed, row["Serial share"])


def other_speed_cells(ratios: list[Ratio]) -> Iterator[Cell]:
    for ratio in ratios:
        yield ratio.work, "MB/s", f"{ratio.ours:,.0f}"
        yield ratio.work, "Ratio", describe_ratio(ratio)


def memory_cells(findings: list[Finding]) -> Iterator[Cell]:
    for row in rows_of(findings, memory.TABLE):
        work, _, form = row["Work"].partition(", ")
        peaks = [text.removesuffix(" MiB") for name, text in row.items() if name.startswith("Peak")]
        cell = bold_if(row[memory.GROWTH_MET] == MISSED, " → ".join(peaks))
        if row[memory.CEILING_MET] == MISSED:
            cell += ", **over the ceiling**"
        if row[memory.TIME_MET] == MISSED:
            cell += f", **{row['Time ratio']}× the time**"
        yield work, f"{row['Through']}, {form}", cell


def builder_cells(findings: list[Finding], table: str, name: str, column: str) -> Iterator[Cell]:
    for row in rows_of(findings, table):
        cell = row["Instructions per field"]
        if row.get("Steady allocations", "0") != "0":
            cell += f", {row['Steady allocations']} steady allocations"
        yield row[name], row[column], cell


def converting_cells(findings: list[Finding]) -> Iterator[Cell]:
    for ratio in (one for one in findings if isinstance(one, Ratio) and one.table != RUN_ONCE):
        on = describe_threads(ratio.threads)
        yield ratio.work, f"{on}, MB/s", f"{ratio.ours:,.0f}"
        yield ratio.work, f"Ratio on {on}", describe_ratio(ratio)
    for row in rows_of(findings, convert.XML_TABLE) + rows_of(findings, convert.COST_TABLE):
        yield from ((row["Work"], name, text) for name, text in row.items() if name != "Work")


def converting_tables(findings: list[Finding]) -> Iterator[str]:
    yield pivot("Work", converting_cells(findings))
    yield " ".join(
        [
            f"Memory is the peak with a budget of {memory.BUDGET_MIB} MiB, for the input and for "
            f"one {memory.FACTOR} times its size. It should stay under "
            f"{memory.CEILINGS['command'] / memory.MIB:.0f} MiB, and\ngrow by under "
            f"{memory.GROWTH_TARGET - 1:.0%}.",
            *(
                f"A file of one row takes {row['Time']}, which is {row['Ratio']}."
                for row in rows_of(findings, convert.START_TABLE)
            ),
        ]
    )


def reading_tables(findings: list[Finding]) -> Iterator[str]:
    """Yields each table that has any figures, under its caption."""
    apart = (RUN_ONCE, reading.KERNEL_TABLE)
    ratios = [one for one in findings if isinstance(one, Ratio) and one.table not in apart]
    ceilings = " and ".join(
        f"{ceiling / memory.MIB:.0f} MiB for the {program}"
        for program, ceiling in memory.CEILINGS.items()
    )
    captioned = {
        "### Reading into a table\n\n"
        "Scaling is the speed on two threads over that on one "
        f"(target: {reading.SCALING_TARGET}). The target for the serial share is under "
        f"{reading.SERIAL_SHARE_TARGET:.1%}.\n"
        "It is the calling thread's CPU time in a read on two threads, over the time of a read on "
        "one.": pivot("Work", reading_cells(findings, [one for one in ratios if one.is_charted])),
        "### Spark, on two threads": pivot(
            "Work", other_speed_cells([one for one in ratios if not one.is_charted])
        ),
        f"### Peak memory in MiB, with a budget of {memory.BUDGET_MIB} MiB\n\n"
        f"Each cell gives the peak for the input and for one {memory.FACTOR} times its size. "
        f"The peak should grow by under {memory.GROWTH_TARGET - 1:.0%}, and the time at most "
        f"{memory.TIME_TARGET}-fold.\nThe ceilings are {ceilings}. "
        "Time and ceiling are shown only where they are missed.": pivot(
            "Work", memory_cells(findings)
        ),
    }
    return captioned_tables(captioned)


def builder_tables(findings: list[Finding]) -> Iterator[str]:
    captioned = {
        "### Instructions per field": pivot(
            "Fields in a row", builder_cells(findings, builder.PUT_TABLE, "Row", "Put")
        ),
        "With a filter that keeps 1% of rows of 16 fields, by strategy:": pivot(
            "Filter's column",
            builder_cells(findings, builder.FILTER_TABLE, "Filter's column", "Strategy"),
        ),
        "### From a list of dicts in Python, with `TableBuilder.extend`": pivot(
            "Fields in a dict",
            (
                (row["Fields in a dict"], name, row[name])
                for row in rows_of(findings, builder.EXTEND_TABLE)
                for name in list(row)[1:]
            ),
        ),
    }
    return captioned_tables(captioned)


def captioned_tables(captioned: dict[str, str]) -> Iterator[str]:
    return (f"{caption}\n\n{table}" for caption, table in captioned.items() if table)


def whole_tables(findings: list[Finding]) -> Iterator[str]:
    for table in {one.table: None for one in findings if isinstance(one, Line)}:
        yield markdown_table(rows_of(findings, table))


def remarks(findings: list[Finding]) -> list[str]:
    """Says where a peer is faster than rowmill, and what was not measured."""
    losses = [
        f"{one.work}, {describe_threads(one.threads)}: {one.against} reaches {one.theirs:,.0f} MB/s"
        f" and rowmill {one.ours:,.0f}."
        for one in findings
        if isinstance(one, Ratio) and one.ratio < 1
    ]
    notes = [one.text for one in findings if isinstance(one, Note)]
    if not any(isinstance(one, Ratio) for one in findings):
        return notes
    return (losses or ["No peer is faster than rowmill in any case measured."]) + notes
