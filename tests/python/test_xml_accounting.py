"""Every value of an XML document or a Crystal report is in the table, or is counted as left out.

Each value gets a text of its own, such as w17w, and lxml finds its path. The values that are
nowhere in the table must then be exactly those that the report counts.
"""

import csv
import itertools
import random
import re
from collections import Counter

import pytest
from lxml import etree

from accounting import read_counted, read_counted_every_way

NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"
MARKER = re.compile(r"w\d+w")
LEFT_OUT = "outside the rows: "


def local(name) -> str:
    return etree.QName(name).localname


def path_of(element) -> str:
    return "".join(f"/{local(e)}" for e in [*reversed(list(element.iterancestors())), element])


def is_blank(text) -> bool:
    return not (text or "").strip(" \t\r\n")


def mark_texts(element, markers) -> list[str]:
    """Replace each text directly inside the element, and return the replacements."""
    made = []
    for holder, side in [(element, "text"), *((child, "tail") for child in element)]:
        if not is_blank(getattr(holder, side)):
            made.append(next(markers))
            setattr(holder, side, made[-1])
    return made


def new_markers():
    return (f"w{n}w" for n in itertools.count())


def mark_xml(roots) -> dict[str, str]:
    """Give each value a text of its own, and return the path of each such text."""
    markers, paths = new_markers(), {}
    for element in itertools.chain.from_iterable(root.iter() for root in roots):
        path = path_of(element)
        for name in element.attrib:
            if name != NIL:
                element.set(name, next(markers))
                paths[element.get(name)] = f"{path}/@{local(name)}"
        paths |= dict.fromkeys(mark_texts(element, markers), path)
    return paths


def check_law(outcome, paths: dict[str, str], columns_of) -> None:
    """`columns_of` gives the names of the columns that a value could be in."""
    found = set(MARKER.findall(repr(outcome.table.to_pylist())))  # Pivoted keys are names.
    assert found <= paths.keys()
    missing = [marker for marker in paths if marker not in found]
    own_warnings = " ".join(text for text in outcome.warnings if LEFT_OUT not in text)
    quoted = re.findall(r'"([^"]*)"', own_warnings)
    named = {*quoted, *(name.split(".")[-1].split(":")[-1] for name in quoted)}
    unexplained = Counter(paths[m] for m in missing if not named & columns_of(m))
    assert unexplained <= Counter(outcome.left_out) <= Counter(paths[m] for m in missing)


def check_xml_law(outcome, paths) -> None:
    def columns_of(marker):
        return set(paths[marker].split("/")[2:])

    # Without a warning that names a column, both bounds of the law are the same.
    losses = [text for text in outcome.warnings if re.search("were removed|is left out", text)]
    # Inside a row xsi:nil stands for a null, so it has no text of its own to look for.
    left_out = {path: n for path, n in outcome.left_out.items() if not path.endswith("/@nil")}
    check_law(outcome._replace(warnings=losses, left_out=left_out), paths, columns_of)


def random_element(rng, name, depth):
    element = etree.Element(name, nsmap={"n": "urn:n"})
    for attribute in rng.sample(["k", "v", "a", "{urn:n}k"], rng.choice([0, 0, 1, 2, 3])):
        element.set(attribute, "?")
    child_count = rng.choice([0, 0, 1, 2, 4]) if depth > 0 else 0
    for _ in range(child_count):
        name = rng.choice(["a", "b", "c", "p", "p", "{urn:n}b", "r"])
        element.append(random_element(rng, name, depth - 1))
    add_texts(rng, element, 0.1 if child_count else 0.8)
    return element


def add_texts(rng, element, chance):
    for holder, side in [(element, "text"), *((child, "tail") for child in element)]:
        setattr(holder, side, "?" if rng.random() < chance else rng.choice([None, "\n "]))


def random_holder(rng, name, depth):
    """An element with rows, unlike siblings and further such elements, in any order."""
    element = random_element(rng, name, 0)
    for name in rng.choices(["r", "g", "head", "a"], [5, 2 * depth, 1, 2], k=rng.randrange(7)):
        is_holder = name == "g"
        element.append(
            random_holder(rng, name, depth - 1) if is_holder else random_element(rng, name, 2)
        )
    add_texts(rng, element, 0.15)
    return element


def random_xml_options(rng) -> dict:
    options = {}
    if rng.random() < 0.6:
        options["rows"] = rng.choice(["r", "/d/r", "g/r", "/d/*", "r[@k]", "r|head"])
    if rng.random() < 0.5:
        paths = ["../a", "../@k", "/d/a", "/d/g/a", "/d/g/@k", "../../head/b", "../a/@v", "/d/@k"]
        options["context"] = {f"c{n}": rng.choice(paths) for n in range(rng.randint(1, 4))}
    if rng.random() < 0.3:
        options["pivot"] = {"p": rng.choice([("@k", "@v"), ("@k", "."), ("a", "b")])}
    return options


def serialize(rng, root) -> bytes:
    """Comments and CDATA sections do not divide a text into several values."""
    data = etree.tostring(root, xml_declaration=rng.random() < 0.5)
    forms = [rb">\1\2<"] * 3 + [rb">\1<!-- -->\2<", rb"><![CDATA[\1]]>\2<"]
    return re.sub(rb">(w\d+)(w)<", lambda match: match.expand(rng.choice(forms)), data)


@pytest.mark.parametrize("seed", range(100))
def test_each_xml_value_is_in_the_table_or_counted(seed):
    rng = random.Random(seed)
    roots = [random_holder(rng, "d", 2) for _ in range(rng.choice([1, 1, 2, 3]))]
    # Every choice of rows then matches something.
    roots[0].insert(rng.randint(0, len(roots[0])), etree.XML('<g><r k=""/></g>'))
    roots[0].insert(rng.randint(0, len(roots[0])), etree.XML("<r/>"))
    paths = mark_xml(roots)
    documents = [serialize(rng, root) for root in roots]
    options = random_xml_options(rng)
    source = rng.choice([documents, b"\n".join(documents)])
    outcome = read_counted_every_way(source, chunk_sizes=(1, 50), **options)
    check_xml_law(outcome, paths)
    is_expected = "rows" in options or all(p.startswith("/d/@") for p in outcome.left_out)
    assert sum(LEFT_OUT in text for text in outcome.warnings) == (not is_expected)


def crystal_step(element) -> str | None:
    """The element's step in the path of a value, or None if it has none."""
    name, kind = local(element), element.get("Type")
    if name == "FormattedAreaPair":
        return kind if kind in ("Group", "Details") else None
    if name == "FormattedArea":
        return None if kind == "Details" else element.getparent().get("Type") + kind
    if name == "Subreport" or any("Subreport" in v for k, v in element.items() if "}type" in k):
        return element.get("Name") or element.findtext("{*}ObjectName")
    return None if name.startswith("Formatted") or name in ("CrystalReport", "Section") else name


def mark_crystal(root) -> tuple[dict[str, list[str]], dict[str, set[str]]]:
    """Return the steps above each value, and the names that its field may have as a column."""
    markers, steps, names = new_markers(), {}, {}
    for element in root.iter():
        if local(element) in ("Value", "TextValue", "FormattedValue", "ObjectName"):
            continue
        made = mark_texts(element, markers)
        spellings = list(element.iterchildren("{*}Value", "{*}TextValue", "{*}FormattedValue"))
        if not all(is_blank(spelling.text) for spelling in spellings):
            made.append(next(markers))
            for spelling in spellings:
                spelling.text = made[-1]
        above = [*reversed(list(element.iterancestors())), element] if made else []
        own_names = {re.sub("[{}]", "", element.get("FieldName", "")), element.get("Name")}
        for marker in made:
            steps[marker] = [step for step in map(crystal_step, above) if step]
            names[marker] = own_names if spellings else set()
    return steps, names


def check_crystal_law(outcome, steps, names) -> None:
    """An area that is left out whole has one path, so a value has the longest that leads to it."""
    paths = {}
    for marker, above in steps.items():
        prefixes = ["/".join(above[:size]) for size in range(len(above), 0, -1)]
        if names[marker]:  # A field is left out only with a whole area.
            prefixes = [p for p in prefixes if p.endswith(("Header", "Footer", "Details"))]
        paths[marker] = next((p for p in prefixes if p in outcome.left_out), "CrystalReport")
    hiding = [text for text in outcome.warnings if "was kept" in text]
    check_law(outcome._replace(warnings=hiding), paths, names.get)


class RandomReport:
    def __init__(self, rng):
        self.rng = rng
        self.is_formatted = rng.random() < 0.4

    def field(self) -> str:
        name = f"f{self.rng.randrange(25)}"
        raw, formatted = "<Value>?</Value>", "<FormattedValue>?</FormattedValue>"
        values = self.rng.choice([formatted + raw] * 4 + [raw + formatted, raw, formatted, ""])
        if not self.is_formatted:
            return f'<Field Name="O{name}" FieldName="{{{name}}}">{values}</Field>'
        start = f'<FormattedReportObject x:type="CTFormattedField" FieldName="{{{name}}}">'
        return f"{start}<ObjectName>O{name}</ObjectName>{values}</FormattedReportObject>"

    def subreport(self, depth) -> str:
        name, areas = f"S{self.rng.randrange(99)}", self.pair("Report", 1, depth - 1)
        if not self.is_formatted:
            return f'<Subreport Name="{name}">{areas}</Subreport>'
        start = '<FormattedReportObject x:type="CTFormattedSubreport">'
        return f"{start}<ObjectName>{name}</ObjectName>{areas}</FormattedReportObject>"

    def section(self, depth) -> str:
        makers = [
            self.field,
            lambda: self.subreport(depth),
            lambda: "<CrossTab><C>?</C></CrossTab>",
        ]
        chosen = self.rng.choices(makers, [12, depth, 1], k=self.rng.randrange(4))
        name = "FormattedSection" if self.is_formatted else "Section"
        return f"<{name}>{''.join(make() for make in chosen)}</{name}>"

    def area(self, pair, kind, depth) -> str:
        if not self.is_formatted:
            return f"<{pair}{kind}>{self.section(depth)}</{pair}{kind}>"
        area = f'<FormattedArea Type="{kind}">{self.section(depth)}</FormattedArea>'
        return area if pair else f'<FormattedAreaPair Type="Details">{area}</FormattedAreaPair>'

    def pair(self, name, levels, depth) -> str:
        """A report or a group. Its areas are usually in the order that Crystal Reports writes."""
        rng = self.rng
        parts = [self.area(name, "Header", depth) for _ in range(rng.choice([0, 1, 1, 1, 2]))]
        for _ in range(rng.randrange(4)):
            is_group = levels > 0 and rng.random() < 0.7
            parts.append(
                self.pair("Group", levels - 1, depth)
                if is_group
                else self.area("", "Details", depth)
            )
        parts += [self.area(name, "Footer", depth)] * rng.randrange(2) + ["?"] * (
            rng.random() < 0.1
        )
        if rng.random() < 0.2:
            rng.shuffle(parts)
        if self.is_formatted:
            return f'<FormattedAreaPair Type="{name}">{"".join(parts)}</FormattedAreaPair>'
        return "".join(parts) if name == "Report" else f"<Group>{''.join(parts)}</Group>"

    def root(self):
        name = "FormattedReport" if self.is_formatted else "CrystalReport"
        areas = "".join(self.area("Group", kind, 0) for kind in ("Header", "Footer"))
        areas += self.area("", "Details", 0)
        start, end = ("<Group>", "</Group>")
        if self.is_formatted:
            start, end = '<FormattedAreaPair Type="Group">', "</FormattedAreaPair>"
        report = self.pair("Report", 2, 2) + start + areas + end
        return etree.XML(f'<{name} xmlns:x="urn:x">{report}</{name}>')


@pytest.mark.parametrize("seed", range(60))
def test_each_crystal_value_is_in_the_table_or_counted(seed):
    rng = random.Random(seed)
    root = RandomReport(rng).root()
    steps, names = mark_crystal(root)
    rows = rng.choice([None] * 4 + ["Details", "Group", "GroupFooter", "GroupHeader|Details"])
    options = {"values": rng.choice(["raw", "formatted"])} | ({"rows": rows} if rows else {})
    outcome = read_counted_every_way(etree.tostring(root), chunk_sizes=(13, 300), **options)
    check_crystal_law(outcome, steps, names)
    if rows is None:
        assert sum(LEFT_OUT in text for text in outcome.warnings) == bool(outcome.left_out)


def corpus_files(corpus, folder):
    """Yield the path, the manifest's rows, the root and the options of each file."""
    with open(corpus / "MANIFEST.tsv", newline="", encoding="utf-8") as file:
        entries = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for entry in entries:
        path = corpus / entry["file"]
        if not entry["file"].startswith(folder) or not entry["record"]:
            continue
        dtd = path.with_suffix(".dtd")
        parser = etree.XMLParser(
            remove_comments=True, remove_pis=True, load_dtd=dtd.exists(), resolve_entities=True
        )
        data = path.read_bytes().lstrip(b"\xef\xbb\xbf")
        root = etree.fromstring(data, parser, base_url=str(path))
        yield path, entry["record"], root, {"dtd": dtd} if dtd.exists() else {}


def test_each_value_of_the_xml_corpus_is_in_the_table_or_counted(corpus):
    for path, rows, root, options in corpus_files(corpus, "xml/"):
        paths = mark_xml([root])
        check_xml_law(read_counted(etree.tostring(root, encoding="utf-8")), paths)
        outcome = read_counted(etree.tostring(root, encoding="utf-8"), rows=rows)
        check_xml_law(outcome, paths)
        original = read_counted(path, rows=rows, chunk_size=5000, **options)
        assert original.left_out == outcome.left_out, path


def test_each_value_of_the_crystal_corpus_is_in_the_table_or_counted(corpus):
    for path, _, root, _ in corpus_files(corpus, "crystal/"):
        steps, names = mark_crystal(root)
        outcome = read_counted(etree.tostring(root, encoding="utf-8"))
        check_crystal_law(outcome, steps, names)
        assert read_counted(path, chunk_size=50_000).left_out == outcome.left_out, path
