"""XML against a plain reference built on lxml."""

import csv
import random
import warnings
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
from lxml import etree

import rowmill
from support import read_every_way

NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


def attributes(element):
    return {name: value for name, value in element.attrib.items() if name != NIL}


def has_own_text(element):
    return any((text or "").strip(" \t\r\n") for text in [element.text, *(c.tail for c in element)])


def column_names(attribute_names, children):
    """Local names, but for those that clash. `children` maps a tag to its elements."""
    local = {name: etree.QName(name).localname for name in [*attribute_names, *children]}
    counts = Counter(local[tag] for tag in children)
    names = {("@", name): "@" * (local[name] in counts) + local[name] for name in attribute_names}
    for tag, elements in children.items():
        prefix = elements[0].prefix if counts[local[tag]] > 1 else None
        names["<", tag] = f"{prefix}:{local[tag]}" if prefix else local[tag]
    return names


def reference(elements, *, are_rows=True):
    """The value of each of these elements, which share a path and so a shape."""
    is_mixed = any(len(e) and has_own_text(e) for e in elements)
    attribute_names = {name for e in elements for name in attributes(e)}
    children = {}
    for element in elements if are_rows or not is_mixed else []:
        for child in element:
            children.setdefault(child.tag, []).append(child)
    if not (attribute_names or children or are_rows):
        return [None if e.get(NIL) == "true" else "".join(e.itertext()) for e in elements]

    names = column_names(attribute_names, children)
    structs = [{names["@", name]: e.get(name) for name in attribute_names} for e in elements]
    for tag, found in children.items():
        values = iter(reference(found, are_rows=False))
        groups = [[next(values) for _ in e.iterchildren(tag)] for e in elements]
        repeats = any(len(group) > 1 for group in groups)
        for struct, group in zip(structs, groups, strict=True):
            struct[names["<", tag]] = (group if repeats else group[0]) if group else None
    if any(map(has_own_text, elements)):
        for struct, element in zip(structs, elements, strict=True):
            text = "".join(element.itertext())
            if is_mixed and not are_rows:
                struct["_text"] = text
            else:
                struct["_text"] = text if has_own_text(element) else element.text or None
                if len(element) and not has_own_text(element):
                    struct["_text"] = None
    return structs


def parse(data: bytes, dtd: Path | None = None):
    class LocalDtd(etree.Resolver):
        def resolve(self, url, public_id, context):
            return self.resolve_filename(str(dtd), context)

    parser = etree.XMLParser(
        remove_comments=True, remove_pis=True, load_dtd=dtd is not None, resolve_entities=True
    )
    parser.resolvers.add(LocalDtd())
    while data.startswith(b"\xef\xbb\xbf"):
        data = data[3:]
    return etree.fromstring(data, parser)


def select(root, record: str):
    """The outermost elements that a path of the manifest names."""
    steps = []
    for step in record.strip("/").split("/"):
        name, bracket, test = step.partition("[")
        steps.append(("*" if name == "*" else f"*[local-name()='{name}']") + bracket + test)
    found = root.xpath(("/" if record.startswith("/") else "//") + "/".join(steps))
    return [e for e in found if not set(e.iterancestors()) & set(found)]


def manifest(corpus: Path):
    with open(corpus / "MANIFEST.tsv", newline="", encoding="utf-8") as file:
        entries = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [e for e in entries if e["file"].startswith("xml/") and e["record"]]


def dtd_beside(path: Path) -> Path | None:
    dtd = path.with_suffix(".dtd")
    return dtd if dtd.exists() else None


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
def test_every_corpus_file_has_the_reference_values(corpus):
    for entry in manifest(corpus):
        path = corpus / entry["file"]
        dtd = dtd_beside(path)
        options = {"rows": entry["record"]} | ({"dtd": dtd} if dtd else {})
        elements = select(parse(path.read_bytes(), dtd), entry["record"])
        expected = reference(elements)
        if entry["record"].endswith("*"):
            for row, element in zip(expected, elements, strict=True):
                row["_tag"] = etree.QName(element).localname
        assert rowmill.read(path, infer="none", **options).to_pylist() == expected, path
        assert read_every_way(path, **options).num_rows == int(entry["rows"]), path


# Where the default is not the manifest's record: the rows that it gives.
OTHER_DEFAULTS = {
    "camt054_v8.xml": 3,  # The one entry's transactions, which are the outermost that repeat.
    "dblp.xml": 39,  # Articles; a warning names the other kinds.
    "ecb_rates_90d.xml": 65,  # Days, each with a list of rates.
    "osm_munich.osm": 28,  # Nodes; a warning names the ways.
    "rss_no_items.xml": 1,  # The channel.
}


def test_corpus_files_need_no_rows_option(corpus):
    found, expected = {}, {}
    for entry in manifest(corpus):
        path = corpus / entry["file"]
        options = {"dtd": dtd} if (dtd := dtd_beside(path)) else {}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rowmill.RowmillWarning)
            found[path.name] = rowmill.read(path, **options).num_rows
        expected[path.name] = OTHER_DEFAULTS.get(path.name, int(entry["rows"]))
    assert found == expected


def test_a_file_that_needs_its_dtd_says_so(corpus):
    with pytest.raises(rowmill.ParseError, match=r"uuml.*\bdtd\b"):
        rowmill.read(corpus / "xml/dblp.xml", rows="/dblp/*")


def test_openstreetmap_tags_pivot_into_columns(corpus):
    path = corpus / "xml/osm_munich.osm"
    rows = read_every_way(
        path, rows="/osm/*", pivot={"tag": ("@k", "@v")}, infer="none"
    ).to_pylist()
    elements = list(parse(path.read_bytes()))
    tags = [{tag.get("k"): tag.get("v") for tag in e.iter("tag")} for e in elements]
    keys = {key for row in tags for key in row}
    assert keys
    assert [{key: row[key] for key in keys if row[key] is not None} for row in rows] == tags


def test_rates_get_the_date_of_their_parent(corpus):
    path = corpus / "xml/ecb_rates_90d.xml"
    table = read_every_way(path, rows="Cube[@currency]", context={"day": "../@time"})
    rates = select(parse(path.read_bytes()), "Cube[@currency]")
    assert [str(day) for day in table["day"].to_pylist()] == [
        rate.getparent().get("time") for rate in rates
    ]


def random_content(element, shape: int, values: random.Random, depth: int):
    """Fill an element much as others of its shape, so that most gaps are predicted."""
    plan = random.Random(shape)
    pieces = ["1", "", " ", "x", "<&>", "\"'", "\n", "\r", "\t", "é€", "long " * 30, "]]>"]
    for name in plan.sample(["k", "l", "m", "a"], plan.randrange(3)):
        if values.random() < 0.9:
            element.set(name, "".join(values.choices(pieces, k=2)))
    if depth == 0 or plan.random() < 0.4:
        element.text = "".join(values.choices(pieces, k=values.randrange(3)))
        return
    for name in plan.choices("abcdef", k=4):
        child_shape = plan.getrandbits(32)
        for _ in range(values.choices([0, 1, 2], [1, 20, name == "f"])[0]):
            random_content(etree.SubElement(element, name), child_shape, values, depth - 1)


@pytest.mark.filterwarnings("ignore:.*alternate irregularly")
@pytest.mark.parametrize("seed", range(12))
def test_random_documents_have_the_reference_values(seed):
    values = random.Random(seed)
    root = etree.Element("d")
    for _ in range(300):
        row = etree.SubElement(root, "r", id="1")
        random_content(etree.SubElement(row, "e"), seed, values, 3)
    data = etree.tostring(root, encoding="utf-8", pretty_print=seed % 2 == 0)
    assert read_every_way(data, infer="none").to_pylist() == reference(list(parse(data)))


def test_a_huge_value_is_read_whole():
    text = "a < b\n" * 2_500_000
    escaped = text.replace("<", "&lt;").replace("\n", "&#10;")
    table = rowmill.read(f"<d><r k='{escaped}'/><r><t>{escaped}</t></r></d>".encode())
    assert table.to_pydict() == {"k": [text, None], "t": [None, text]}


def test_entities_are_limited_by_growth_and_not_by_count():
    rows = 3_000_000
    table = rowmill.read(
        b'<!DOCTYPE d [<!ENTITY e "x">]><d>' + b"<r><t>&e;</t></r>" * rows + b"</d>"
    )
    assert table["t"].value_counts().to_pylist() == [{"values": "x", "counts": rows}]

    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(rowmill.LimitError):
        rowmill.read(f'<!DOCTYPE d [<!ENTITY e0 "x">{entities}]><d><r>&e10;</r></d>'.encode())


def test_shapes_widen_after_the_head():
    early = "<r><t>a</t><p>4</p><m><i>x</i></m></r>" * 40_000
    late = '<r><t>a</t><t>b</t><p cur="EUR">5</p><m>y<i>z</i></m></r>'
    table = read_every_way(f"<d>{early}{late}</d>".encode())
    assert table.schema.field("t").type == pa.list_(pa.string())
    assert table.take([0, 40_000]).to_pylist() == [
        {"t": ["a"], "p": {"_text": 4, "cur": None}, "m": {"i": "x", "_text": None}},
        {"t": ["a", "b"], "p": {"_text": 5, "cur": "EUR"}, "m": {"i": "z", "_text": "yz"}},
    ]


def test_records_first_met_after_the_head_get_a_warning():
    nodes = '<node id="1"/>' * 100_000
    with pytest.warns(rowmill.RowmillWarning, match="way"):
        assert read_every_way(f'<osm>{nodes}<way id="2"/></osm>'.encode()).num_rows == 100_000
    nested = f'<osm>{nodes}<way><node id="2"/></way></osm>'.encode()
    with pytest.warns(rowmill.RowmillWarning, match="further path.*way"):
        assert read_every_way(nested, rows="node").num_rows == 100_001


def test_a_file_without_an_element_is_not_read_in_silence():
    with pytest.raises(rowmill.ParseError, match=":2: the file ends before its first element"):
        read_every_way(b'<?xml version="1.0"?>\n<!DOCTYPE d>\n')
    with pytest.warns(rowmill.RowmillWarning, match="the file is empty"):
        assert read_every_way(b"\n", format="xml").num_rows == 0
