"""In CSV, logs and plug-ins, every value of the input is in the table or is counted as left out."""

import csv
import io
import itertools
import json
import random
import re
import subprocess
from collections import Counter

import pytest

import rowmill
from accounting import read_counted, read_counted_every_way, table_values
from support import ROOT
from test_csv_corpus import CASES

SEEDS = range(25)


def count_cells(lines, **dialect) -> int:
    return sum(bool(cell.strip()) for row in csv.reader(lines, **dialect) for cell in row)


def count_kept(table) -> int:
    return sum(bool(str(value).strip()) for value in table_values(table))


class RandomCsv:
    """Writes files that share their options, and remembers where it put each value."""

    def __init__(self, seed):
        rng = self.rng = random.Random(seed)
        self.numbers = itertools.count(1)
        self.dialect = {"delimiter": rng.choice(",;\t|"), "quotechar": rng.choice('""\'')}
        self.quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        self.line_end = rng.choice(["\n", "\r\n", "\r"])
        self.width = rng.randint(1, 6)
        self.titles, self.footers = rng.choice([0, 0, 1, 3]), rng.choice([0, 0, 1, 3])
        self.options = {"format": "csv", "infer": "none", "skip_footer": self.footers}
        for name, value, chance in [
            ("delimiter", self.dialect["delimiter"], 1),
            ("quote_char", "'", self.dialect["quotechar"] == "'"),
            ("escape_char", "\\", 0.2),
            ("skip_rows", self.titles, 1),
            ("comment_prefix", "#", 0.4),
            ("has_header", False, 0.2),
            ("names", [f"n{index}" for index in range(self.width)], 0.2),
            ("on_error", "skip", 0.4),
            ("pad_rows", True, 0.2),
            ("skip_blank_rows", False, 0.2),
        ]:
            if rng.random() < chance:
                self.options[name] = value
        if "escape_char" in self.options:
            self.dialect |= {"escapechar": "\\", "doublequote": False}
        self.kept, self.left_out, self.rejected_rows, self.rejected_cells = [], Counter(), 0, 0

    def cells(self, count, awkward=("", "", " x", ",;|\t", "\"'", "\n", "\r\n#", "é")):
        rest = [self.rng.random() < 0.8 for _ in range(count - 1)]
        return [
            f"v{next(self.numbers)}{self.rng.choice(awkward)}" if is_filled else ""
            for is_filled in [True, *rest]
        ]

    def line(self, cells):
        out = io.StringIO()
        csv.writer(out, quoting=self.quoting, **self.dialect).writerow(cells)
        return out.getvalue().removesuffix("\r\n")

    def skipped_line(self, path, count):
        cells = self.cells(count, awkward=("", " x", ",;|\t"))
        self.left_out[path] += sum(map(bool, cells))
        return self.line(cells)

    def row(self, width):
        cells = self.cells(width)
        values = [cell for cell in cells if cell]
        if width > self.width or (width < self.width and "pad_rows" not in self.options):
            self.rejected_rows += 1
            self.rejected_cells += len(values)
        else:
            self.kept += values
        return self.line(cells)

    def filler(self):
        if "comment_prefix" in self.options and self.rng.random() < 0.2:
            self.left_out["comment"] += 1
            yield f"# note {next(self.numbers)}"
        if self.rng.random() < 0.1:
            yield self.rng.choice(["", self.dialect["delimiter"] * (self.width - 1)])

    def file(self):
        """Return a file's text, and how many of its cells are only names."""
        rng, names = self.rng, 0
        lines = [self.skipped_line("title", rng.randint(1, 4)) for _ in range(self.titles)]
        lines += self.filler()
        if "has_header" not in self.options and "names" in self.options:
            lines.append(self.skipped_line("header", self.width))
        elif "has_header" not in self.options:
            names = self.width
            lines.append(self.line([f"c{index}" for index in rng.sample(range(9), self.width)]))
        lines.append(self.row(self.width))
        # Without a header, a long row would widen a padded table.
        is_ragged = "on_error" in self.options and not {"has_header", "pad_rows"} <= {*self.options}
        for _ in range(rng.choice([0, 3, 30, 90])):
            lines += self.filler()
            width = rng.randint(1, 8) if is_ragged and rng.random() < 0.15 else self.width
            lines.append(self.row(width))
        lines += [self.skipped_line("footer", rng.randint(1, 4)) for _ in range(self.footers)]
        return self.line_end.join(lines) + rng.choice(["", self.line_end]), names


@pytest.mark.parametrize("seed", range(100))
def test_every_cell_of_random_csv_files_is_accounted_for(seed):
    writer = RandomCsv(seed)
    files = [writer.file() for _ in range(writer.rng.choice([1, 1, 3]))]
    source = [text.encode() for text, _ in files]
    outcome = read_counted_every_way(source, chunk_sizes=(5, 64, 300), **writer.options)

    cells = sum(
        count_cells(io.StringIO(text, newline=""), **writer.dialect) - names
        for text, names in files
    )
    kept = [value for value in table_values(outcome.table) if value]
    assert len(kept) + sum(outcome.left_out.values()) + writer.rejected_cells == cells
    assert sorted(kept) == sorted(writer.kept)
    assert outcome.left_out == writer.left_out
    skipped = re.search(r"skipped (\d+) record", " ".join(outcome.warnings))
    assert (int(skipped[1]) if skipped else 0) == writer.rejected_rows


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_is_detected_every_cell_is_accounted_for(seed):
    rng = random.Random(seed)
    delimiter, width = rng.choice(",;\t|"), rng.randint(3, 6)
    titles = [["Sales by region"], ["Source: survey"], ["Region:", "North"], [], ["# made today"]]
    rows = rng.choices(titles, k=rng.randint(0, 4))
    rows = [row + [""] * (width - len(row)) for row in rows] if rng.random() < 0.5 else rows
    rows += [[f"c{index}" for index in range(width)]] * rng.choice([1, 1, 2])
    rows += [[rng.choice([n, f"v {n}", ""]) for n in range(width)] for _ in range(20)]
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    text = out.getvalue()
    outcome = read_counted_every_way(text.encode(), format="csv", infer="none", on_error="skip")

    names = sum(not name.startswith("column_") for name in outcome.table.column_names)
    accounted = count_kept(outcome.table) + names + sum(outcome.left_out.values())
    if accounted != count_cells(text.splitlines(), delimiter=delimiter):
        assert any(re.match(r"skipped \d+ record|read as one column", w) for w in outcome.warnings)
    assert bool(outcome.left_out) == any(
        re.search("title line|repeat the header", warning) for warning in outcome.warnings
    )


@pytest.mark.parametrize(("name", "case"), CASES.items(), ids=CASES)
def test_every_cell_of_a_real_file_is_accounted_for(corpus, name, case):
    path = corpus / "csv" / name
    outcome = read_counted_every_way(path, chunk_sizes=(997,), infer="none", **case.needs)
    with path.open(encoding=case.encoding, newline="") as file:
        lines = file.readlines()
    dialect = {"delimiter": case.delimiter, "escapechar": case.escape}
    header = next(csv.reader(lines[case.titles :], **dialect))
    names = sum(bool(cell.strip()) for cell in header) * case.has_header
    counted = sum(outcome.left_out.values())
    assert count_kept(outcome.table) + names + counted == count_cells(lines, **dialect)
    assert outcome.left_out.get("title", 0) == count_cells(lines[: case.titles], **dialect)
    assert not [
        warning for warning in outcome.warnings if re.search("plain text|skip_blank_rows", warning)
    ]


@pytest.mark.parametrize(
    ("text", "options", "left_out"),
    [
        (b"sep=;\na;b\n1;2\n", {}, {}),
        (b"sep=;\nx;y;;z\na;b\n1;2\n", {"skip_rows": 2}, {"title": 3}),
        (b'"open, title\n"" x\na,b\n1,"2"\n', {"skip_rows": 2}, {"title": 2}),
        (b"x,y\n1,2\n", {"skip_rows": 5}, {"title": 4}),
        (b"a,b\n1,2\n3,4\n", {"skip_footer": 5}, {"footer": 4}),
        (b"a,b\n#\n# x, y\n1,2\n", {"comment_prefix": "#"}, {"comment": 1}),
        (b"t\n" * 600_000 + b"a,b\n1,2\n", {"skip_rows": 600_000}, {"title": 600_000}),
    ],
    ids=range(7),
)
def test_lines_that_an_option_skips_are_counted(text, options, left_out):
    assert read_counted(text, format="csv", **options).left_out == left_out


@pytest.mark.parametrize("seed", SEEDS)
def test_every_value_of_random_logfmt_is_accounted_for(seed):
    rng = random.Random(seed)
    numbers = itertools.count()
    lines = [
        [(key, f"v{next(numbers)}" + rng.choice(["", ' "=\n'])) for key in keys]
        for keys in (
            rng.choices("abcdefgh", k=rng.randint(1, 4)) for _ in range(rng.randint(1, 30))
        )
    ]
    text = "".join(
        " ".join(f"{key}={json.dumps(value)}" for key, value in pairs) + rng.choice(["\n", "\n\n"])
        for pairs in lines
    )
    outcome = read_counted_every_way(text.encode(), format="logfmt")
    kept = table_values(outcome.table)
    assert sorted(kept) == sorted(value for pairs in lines for value in dict(pairs).values())
    assert len(kept) + outcome.left_out.get("repeated_key", 0) == sum(map(len, lines))
    assert bool(outcome.warnings) == bool(outcome.left_out)


@pytest.mark.parametrize("seed", SEEDS)
def test_text_outside_the_match_of_a_pattern_is_counted(seed):
    rng = random.Random(seed)
    pattern = r"user=(?P<user>\w+)(?: id=(?P<id>\d+))?"
    lines = [
        rng.choice(["", " ", "at noon "])
        + f"user={rng.choice(['ada', 'José', 'Łukasz', '太郎'])}"
        + rng.choice(["", " id=7"])
        + rng.choice(["", "\t", "-Luc", " user=bo"])
        for _ in range(rng.randint(1, 30))
    ]
    outcome = read_counted_every_way("\n".join(lines).encode(), pattern=pattern, infer="none")
    matches = [re.search(pattern, line) for line in lines]
    sides = [side for m in matches for side in (m.string[: m.start()], m.string[m.end() :])]
    assert outcome.table.to_pylist() == [match.groupdict() for match in matches]
    assert outcome.left_out.get("unmatched", 0) == sum(bool(side.strip()) for side in sides)
    assert outcome.warnings == []


def test_text_that_a_group_captures_by_looking_ahead_is_not_counted():
    assert read_counted(b"1 2\n", pattern=r"(?P<a>\d)(?= (?P<b>\d))").left_out == {}


def test_a_group_that_another_of_its_name_overwrites_is_counted():
    outcome = read_counted_every_way(b"a b\na \n b\n", pattern="(?J)(?P<x>a)? (?P<x>b)?")
    assert outcome.table["x"].to_pylist() == ["b", "a", "b"]
    assert outcome.left_out == {"repeated_key": 1}
    [warning] = outcome.warnings
    assert 'two groups named "x"' in warning


def random_ldif(rng):
    lines = ["version: 1"] * rng.randint(0, 1)
    for record in range(rng.randint(1, 12)):
        lines += [*["# before"] * rng.randint(0, 2), f"dn: v{record}"]
        for field in range(rng.randint(0, 5)):
            lines.append(rng.choice(["# inside", "cn: {}", "mail: {}\n  folded"]).format(field))
        lines += [""] * rng.randint(1, 2)
    return "\n".join(lines)


def test_every_line_of_the_plugin_example_is_accounted_for(prefix, tmp_path, monkeypatch):
    monkeypatch.setattr("rowmill._adapters.LOADED", {})
    plugin = tmp_path / "ldif.so"
    words = ["cc", "-shared", "-fPIC", f"-I{prefix / 'include'}", ROOT / "examples/ldif.c"]
    subprocess.run([*words, "-o", plugin], check=True)
    rowmill.load_adapter(plugin)
    for seed in SEEDS:
        text = random_ldif(random.Random(seed))
        outcome = read_counted_every_way(text.encode(), format="ldif")
        starts = Counter(line[0] for line in text.splitlines() if line and line[0] != " ")
        assert outcome.left_out == +Counter(comment=starts["#"], version=starts["v"])
        assert len(table_values(outcome.table)) + sum(outcome.left_out.values()) == starts.total()
        assert outcome.warnings == []
