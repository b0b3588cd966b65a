"""Crystal Reports exports, against a plain lxml reference."""

import random
import warnings

import pytest
from lxml import etree

import rowmill
from support import read_every_way


def kind(element):
    name = etree.QName(element).localname
    if name in ("FormattedAreaPair", "FormattedArea"):
        return name.removeprefix("Formatted") + element.get("Type")
    return name


def children(element, *kinds):
    return [child for child in element if kind(child) in kinds]


def objects(area):
    for section in area.iter("{*}Section", "{*}FormattedReportObjects"):
        holder = next(
            a for a in section.iterancestors() if kind(a).endswith(("Details", "Header", "Footer"))
        )
        if area in (holder, holder.getparent()):
            yield from section


def fields(area, field_names, values):
    found = {}
    for item in objects(area):
        name = item.get("Name") or item.findtext("{*}ObjectName")
        if kind(item) == "Subreport":
            found[name] = list(records(item, {}, field_names, values))
        elif kind(item) != "Picture":
            if field_names == "source" and item.get("FieldName"):
                name = item.get("FieldName").replace("{", "").replace("}", "")
            order = ["Value", "FormattedValue"][:: 1 if values == "raw" else -1] + ["TextValue"]
            texts = (item.findtext("{*}" + tag) for tag in order)
            found[name] = next((text for text in texts if text is not None), "")
    return found


def records(holder, carried, field_names="source", values="raw"):
    inner = ("Details", "Group", "AreaPairDetails", "AreaPairGroup", "AreaPairReport")
    for child in children(holder, *inner):
        if kind(child).endswith("Details"):
            yield carried | fields(child, field_names, values)
            continue
        own = dict(carried)
        if kind(child).endswith("Group"):
            for header in children(child, "GroupHeader", "AreaHeader"):
                own |= fields(header, field_names, values)
        if children(child, *inner):
            yield from records(child, own, field_names, values)
        else:
            yield own


def without_nulls(value):
    if value == "{}":  # A struct that never has a field is kept as text.
        return {}
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def read_quietly(source, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rowmill.RowmillWarning)
        return read_every_way(source, **options)


@pytest.mark.parametrize("options", [{}, {"field_names": "object", "values": "formatted"}])
@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("cranach_restoration_20201209", 232),  # The manifest counts its 158 groups.
        ("cranach_miniexport_20190712", 45),
        ("cranach_graphics_20190329", 18),
        ("boulder_2008_p008", 162),
        ("boulder_cumulative_no_namespace", 159),
    ],
)
def test_real_exports_equal_the_reference(corpus, name, count, options):
    path = corpus / "crystal" / f"{name}.xml"
    table = read_quietly(path, infer="none", **options)
    assert table.num_rows == count
    expected = records(etree.parse(path).getroot(), {}, **options)
    assert without_nulls(table.to_pylist()) == list(expected)


@pytest.mark.parametrize(
    ("name", "rows", "count"),
    [
        ("cranach_restoration_20201209", "/CrystalReport/Group", 158),
        ("cranach_restoration_20201209", "Details", 232),
        ("boulder_2008_p008", "FormattedAreaPair[@Type='Details']", 162),
        ("boulder_2008_p008", "GroupFooter", 71),
        ("boulder_2008_p008", "FormattedArea[@Type='Footer']", 71),
        ("boulder_2008_p008", "GroupHeader|Details", 71 + 162),
    ],
)
def test_rows_selects_areas_of_the_main_report(corpus, name, rows, count):
    assert read_every_way(corpus / "crystal" / f"{name}.xml", rows=rows).num_rows == count


def random_report(rng):
    def leaf(tag):
        text = rng.choice(["", "1", "x &amp; y", "<![CDATA[<Details>]]>", "é", "2.50", "word"])
        return f"<{tag}/>" if rng.random() < 0.1 else f"<{tag}>{text}</{tag}>"

    def field(name):
        shapes = [["FormattedValue", "Value"], ["Value", "FormattedValue"], ["Value"], []]
        (tags,) = rng.choices([*shapes, ["FormattedValue"]], [30, 1, 1, 1, 1])
        return f'<Field Name="F{name}" FieldName="{{{name}}}">{"".join(map(leaf, tags))}</Field>'

    def area(tag, prefix, nests):
        items = [field(prefix + name) for name in "abc" if rng.random() < 0.8]
        if nests and rng.random() < 0.05:
            items.append(f'<Subreport Name="{prefix}S">{groups(2, False)}</Subreport>')
        return f"<{tag}><Section>{''.join(items)}</Section></{tag}>\n"

    def groups(level, nests):
        if level == 3:
            return "".join(area("Details", "d", nests) for _ in range(rng.randrange(9)))
        return "".join(
            f'<Group Level="{level}">{area("GroupHeader", f"h{level}", nests)}'
            f"{groups(level + 1, nests)}</Group>"
            for _ in range(rng.randrange(1, 6))
        )

    return f"<CrystalReport>{groups(1, True)}</CrystalReport>".encode()


@pytest.mark.parametrize("seed", range(20))
def test_random_reports_equal_the_reference(seed):
    report = random_report(random.Random(seed))
    values = ("raw", "formatted")[seed % 2]
    table = read_every_way(report, infer="none", values=values)
    expected = records(etree.fromstring(report), {}, values=values)
    assert without_nulls(table.to_pylist()) == list(expected)


def details(*pairs):
    cells = "".join(f'<Field FieldName="{{{k}}}"><Value>{v}</Value></Field>' for k, v in pairs)
    return f"<Details><Section>{cells}</Section></Details>"


def test_a_repeat_is_found_among_predicted_rows():
    rows = (details(("a", 1), ("b", 2)) + details(("b", 2), ("a", 1))) * 20
    report = f"<CrystalReport>{rows}{details(('a', 1), ('b', 2), ('a', 3))}</CrystalReport>"
    with pytest.warns(rowmill.RowmillWarning, match="a_2"):
        table = read_every_way(report.encode())
    assert table.to_pylist()[-1] == {"a": 1, "b": 2, "a_2": 3}


def test_skipping_a_malformed_row_does_not_promote_its_subreport():
    subreport = f'&bad;<Subreport Name="S">{details(("s", 9))}</Subreport></Section>'
    broken = details(("a", 2)).replace("</Section>", subreport)
    report = f"<CrystalReport>{details(('a', 1))}{broken}{details(('a', 3))}</CrystalReport>"
    assert read_quietly(report.encode(), on_error="skip").to_pydict() == {"a": [1, 3]}


def test_skipping_a_malformed_header_keeps_its_rows():
    def group(name, number):
        header = details(("h", name)).replace("Details", "GroupHeader")
        return f"<Group>{header}{details(('a', number))}</Group>"

    report = f"<CrystalReport>{group('x', 1)}{group('&bad;', 2)}{group('z', 3)}</CrystalReport>"
    table = read_quietly(report.encode(), on_error="skip")
    assert table.to_pydict() == {"h": ["x", None, "z"], "a": [1, 2, 3]}
