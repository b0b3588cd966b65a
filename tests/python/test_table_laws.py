"""Laws of related tables: they hold each value once, every key joins, the document can be rebuilt
from them, and neither tuning nor the way of reading changes them."""

import itertools
import json
import pickle
import random
import re
import warnings
import xml.etree.ElementTree as ET
from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from rowmill._tables import stream_table

KEYS = {"_id", "_parent_id", "_index"}
# A small max_record_size makes most elements large enough to be read in parts.
TUNINGS = [
    {"threads": 1, "chunk_size": 37},
    {"threads": 3, "chunk_size": 211},
    {"threads": 1, "chunk_size": 64, "max_record_size": 120},
    {"threads": 3, "chunk_size": 300, "max_record_size": 200, "on_error": "skip"},
]


def parent_of(table):
    name = (table.schema.metadata or {}).get(b"rowmill.parent")
    return name and name.decode()


def check_keys(tables):
    for table in tables.values():
        assert table["_id"].to_pylist() == list(range(1, len(table) + 1))
        assert not any(pa.types.is_nested(field.type) for field in table.schema)
        table.validate(full=True)
        if (parent := parent_of(table)) is None:
            assert KEYS & set(table.column_names) == {"_id"}
            continue
        parents = table["_parent_id"].to_pylist()
        assert parents == sorted(parents)
        assert set(parents) <= set(tables[parent]["_id"].to_pylist())
        seen = Counter()
        for parent_id, index in zip(parents, table["_index"].to_pylist(), strict=True):
            assert index == seen[parent_id]
            seen[parent_id] += 1


def last_part(child, _parent):
    return child.rpartition("__")[2]


def rebuild(tables, name, name_child=last_part):
    """The rows of a table, with their children. Nulls and empty lists are left out."""
    rows = defaultdict(lambda: defaultdict(list))
    for one, table in tables.items():
        for row in table.to_pylist():
            rows[one][row.get("_parent_id")].append(row)

    def nest(name, parent_id):
        children = [one for one, table in tables.items() if parent_of(table) == name]
        return [
            {key: value for key, value in row.items() if key not in KEYS and value is not None}
            | {
                name_child(child, name): items
                for child in children
                if (items := nest(child, row["_id"]))
            }
            for row in rows[name][parent_id]
        ]

    return nest(name, None)


class Shape:
    """A random kind of value. Each field has its own name, except where it nests in itself."""

    def __init__(self, rng, depth, names):
        self.name = "f" + "".join(chr(ord("a") + int(digit)) for digit in str(next(names)))
        kinds = ["leaf", "leaf", "struct", "list", "scalars", "map"] if depth else ["leaf"]
        self.kind = rng.choice(kinds)
        self.is_number = rng.random() < 0.5
        self.share = rng.choice([1, 1, 0.6, 0.1])
        self.repeat_share = rng.choice([1, 0.5, 0.03])
        self.nests = self.kind == "list" and rng.random() < 0.2
        count = 0 if self.kind in ("leaf", "scalars") else rng.randint(1, 4)
        self.fields = [Shape(rng, depth - 1, names) for _ in range(count)]

    def scalar(self, rng):
        return rng.randrange(10**6) if self.is_number else f"é<{rng.randrange(10**6)}"

    def present(self, rng, depth):
        fields = self.fields + [self] * (self.nests and depth < 4 and rng.random() < 0.4)
        return [field for field in fields if rng.random() < field.share]


def random_root(rng):
    names = iter(range(10**6))
    root = Shape(rng, 0, names)
    root.fields = [Shape(rng, 3, names) for _ in range(rng.randint(2, 5))]
    root.fields[0].kind, root.fields[0].share, root.fields[0].repeat_share = "list", 1, 1
    root.fields[0].fields += [Shape(rng, 0, names), Shape(rng, 2, names)]
    return root


def count_items(rng, shape, depth):
    if rng.random() > shape.repeat_share:
        return 1
    return rng.randint(0, 25 if depth == 0 else 3)


def json_object(rng, shape, depth=0):
    """Return an object, and the row that it must become."""
    made, row = {}, {}
    for field in shape.present(rng, depth):
        count = range(count_items(rng, field, depth))
        if field.kind == "leaf":
            made[field.name] = row[field.name] = field.scalar(rng)
        elif field.kind == "struct":
            made[field.name], inner = json_object(rng, field, depth + 1)
            row |= {
                key if isinstance(value, list) else f"{field.name}__{key}": value
                for key, value in inner.items()
            }
        elif field.kind == "scalars":
            made[field.name] = [field.scalar(rng) for _ in count]
            row[field.name] = [{"value": value} for value in made[field.name]]
        else:
            items = [json_object(rng, field, depth + 1) for _ in count]
            made[field.name], row[field.name] = [a for a, _ in items], [b for _, b in items]
            if field.kind == "map":
                keys = [str(key) for key in rng.sample(range(10**4), len(items))]
                made[field.name] = dict(zip(keys, made[field.name], strict=True))
                row[field.name] = [
                    {"_key": key} | item for key, item in zip(keys, row[field.name], strict=True)
                ]
    return made, {key: value for key, value in row.items() if value != []}


def xml_element(rng, shape, depth=0):
    element = ET.Element(shape.name)
    if not shape.fields:
        element.text = str(shape.scalar(rng))
        return element
    element.set("at", str(rng.randrange(100)))
    children = []
    for field in shape.present(rng, depth):
        count = 1 if field.kind in ("leaf", "struct") else count_items(rng, field, depth)
        children += [xml_element(rng, field, depth + 1) for _ in range(count)]
    if rng.random() < 0.3:
        rng.shuffle(children)
    element.extend(children)
    return element


def repeated_paths(element, path=()):
    counts = Counter(child.tag for child in element)
    found = {(*path, tag) for tag, count in counts.items() if count > 1}
    return found.union(*(repeated_paths(child, (*path, child.tag)) for child in element))


def xml_row(element, repeated, path=(), prefix=""):
    if element.text:
        text = int(element.text) if element.text.isdigit() else element.text
        return {prefix.removesuffix("__") or "value": text}
    row = {f"{prefix}at": int(element.get("at"))}
    for child in element:
        inner = (*path, child.tag)
        if inner in repeated:
            row.setdefault(prefix + child.tag, []).append(xml_row(child, repeated, inner))
        else:
            row |= xml_row(child, repeated, inner, f"{prefix}{child.tag}__")
    return row


def without_empty_structs(rows):
    return [
        {
            key: without_empty_structs(value) if isinstance(value, list) else value
            for key, value in row.items()
            if value != "{}"
        }
        for row in rows
    ]


def check_all_ways(sources, folder, seed, tunings=TUNINGS, **options):
    scan = rowmill.scan(sources, **options)
    tables = scan.to_tables()
    assert scan.report.left_out == {}
    assert scan.report.rows_kept == sum(map(len, tables.values()))
    check_keys(tables)
    for tuning in tunings:
        tuned = rowmill.read_tables(sources, **options, **tuning)
        assert list(tuned) == list(tables)
        for name, table in tables.items():
            assert tuned[name].equals(table, check_metadata=True), (name, tuning)
    rowmill.scan(sources, **options, **tunings[seed % len(tunings)]).write(folder, tables=True)
    assert {path.stem for path in folder.iterdir()} == set(tables)
    for name, table in tables.items():
        written = pq.ParquetFile(folder / f"{name}.parquet").read()
        assert written.equals(table)
        assert parent_of(written) == parent_of(table)
    return tables


SEEDS = [*range(12), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(12, 300))]


@pytest.mark.parametrize("seed", SEEDS)
def test_json_can_be_rebuilt(seed, tmp_path):
    rng = random.Random(seed)
    shape = random_root(rng)
    documents = [json_object(rng, shape) for _ in range(rng.choice([1, 1, 3]))]
    indent = rng.choice([None, 1])
    sources = [json.dumps(made, indent=indent).encode() for made, _ in documents]
    tables = check_all_ways(sources, tmp_path / "out", seed, format="json")
    assert without_empty_structs(rebuild(tables, "_document")) == [row for _, row in documents]


@pytest.mark.parametrize("seed", SEEDS)
def test_xml_can_be_rebuilt(seed, tmp_path):
    rng = random.Random(seed)
    shape = random_root(rng)
    roots = [xml_element(rng, shape) for _ in range(rng.choice([1, 1, 3]))]
    repeated = set().union(*map(repeated_paths, roots))
    tables = check_all_ways([ET.tostring(root) for root in roots], tmp_path / "out", seed)
    outermost = {
        "__".join(path)
        for path in repeated
        if not any(path[:size] in repeated for size in range(len(path)))
    }

    def whole_name(child, parent):
        if parent != "_document":
            return child.removeprefix(f"{parent}__")
        return min((name for name in outermost if f"__{name}".endswith(f"__{child}")), key=len)

    assert rebuild(tables, "_document", whole_name) == [xml_row(root, repeated) for root in roots]


@pytest.mark.parametrize("seed", SEEDS)
def test_carried_columns_are_those_of_a_join(seed, tmp_path):
    rng = random.Random(seed)
    source = ET.tostring(xml_element(rng, random_root(rng)))
    plain = rowmill.read_tables(source)
    carry = [f"{name}.{table.column_names[-1]}" for name, table in plain.items()]
    tables = check_all_ways(source, tmp_path / "out", seed, carry=carry)
    for name, table in tables.items():
        if (parent := parent_of(table)) is not None:
            column = plain[parent].column_names[-1]
            joined = plain[parent][column].take([i - 1 for i in table["_parent_id"].to_pylist()])
            carried = f"{parent}__{column}"
            # An element that nests in itself may have a column of that name already.
            carried += "_2" * (carried in plain[name].column_names)
            assert table[carried].equals(joined), name


# These documents follow no schema. Their names clash with each other and with rowmill's own, and
# the kinds of their values conflict. Each value is unique, so it can be found in any text.
NAMES = ["a", "b", "c", "a__b", "value", "_id", "rows"]


def any_json_value(rng, values, depth):
    choice = rng.random()
    if depth == 0 or choice < 0.3:
        return next(values) if rng.random() < 0.85 else None
    if choice < 0.6:
        makers = rng.choices([any_json_value, any_json_object], [1, 6], k=rng.randint(0, 3))
        return [make(rng, values, depth - 1) for make in makers]
    return any_json_object(rng, values, depth - 1, NAMES if choice < 0.9 else range(1000, 1050))


def any_json_object(rng, values, depth, keys=NAMES):
    return {key: any_json_value(rng, values, depth) for key in rng.sample(keys, rng.randint(0, 3))}


def any_json(rng, values):
    return json.dumps(any_json_object(rng, values, 4))


def any_json_lines(rng, values):
    rows = [any_json_object(rng, values, 2) for _ in range(rng.randint(2, 9))]
    return "".join(json.dumps({"kind": rng.choice("xyz")} | row) + "\n" for row in rows)


def any_xml(rng, values, depth=4, tag="r"):
    names = rng.sample(NAMES, rng.choice([0, 0, 1, 2]))
    attributes = "".join(f' {name}="{next(values)}"' for name in names)
    if depth == 0 or rng.random() < 0.25:
        content = next(values) if rng.random() < 0.7 else ""
    else:
        tags = rng.choices(NAMES[: rng.choice([2, 7])], k=rng.randint(1, 4))
        content = "".join(any_xml(rng, values, depth - 1, tag) for tag in tags)
    return f"<{tag}{attributes}>{content}</{tag}>"


def any_report(rng, values, tag="CrystalReport"):
    def areas(area, most):
        return "".join(
            f"<{area}><Section>{objects()}</Section></{area}>" for _ in range(rng.randint(0, most))
        )

    def objects():
        has_subreport = tag == "CrystalReport" and rng.random() < 0.2
        return "".join(
            f'<Field Name="{name}" FieldName="{{t.{name}}}"><Value>{next(values)}</Value></Field>'
            for name in rng.sample("pqrs", rng.randint(0, 3))
        ) + (any_report(rng, values, "Subreport") if has_subreport else "")

    def groups(depth):
        if depth == 0:
            return areas("Details", 3)
        return "".join(
            f"<Group>{areas('GroupHeader', 1)}{groups(depth - 1)}{areas('GroupFooter', 1)}</Group>"
            for _ in range(rng.randint(1, 3))
        )

    parts = areas("ReportHeader", 1), areas("PageHeader", 2), groups(rng.randint(0, 2))
    name = f' Name="{rng.choice("ST")}"' * (tag == "Subreport")
    return f"<{tag}{name}>{''.join(parts)}{areas('ReportFooter', 1)}</{tag}>"


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
@pytest.mark.parametrize(
    ("make", "options"),
    [
        (any_json, {}),
        (any_json_lines, {}),
        (any_json_lines, {"split_by": "kind", "file_column": "file"}),
        (any_xml, {}),
        (any_report, {}),
    ],
)
@pytest.mark.parametrize("seed", SEEDS[:6] + SEEDS[12:100])
def test_documents_without_a_schema_keep_each_value_once(make, options, seed, tmp_path):
    rng = random.Random(seed)
    values = (f"v{number}v" for number in itertools.count())
    sources = [make(rng, values).encode() for _ in range(rng.choice([1, 1, 2]))]
    tables = check_all_ways(sources, tmp_path / "out", seed, TUNINGS[:2], **options)
    found = re.findall(r"v\d+v", str([table.to_pydict() for table in tables.values()]))
    assert sorted(found) == sorted(re.findall(r"v\d+v", str(sources)))


def check_partitions(sources, count, **options):
    """Return how many pieces there were."""
    exact, map_function = options.pop("exact", False), options.pop("map", None)
    tables = rowmill.read_tables(sources, **options)
    scan = rowmill.scan(sources, **options)
    pieces = scan.partitions(count, tables=True, exact=exact, map=map_function)
    parts = [pickle.loads(pickle.dumps(piece)).to_tables() for piece in pieces]
    assert all(list(part) == list(tables) for part in parts)
    for name, table in tables.items():
        joined = pa.concat_tables(part[name] for part in parts)
        assert joined.equals(table, check_metadata=True), name
    streamed = [batch for piece in pieces for batch in stream_table(piece._reading, name)]
    assert pa.Table.from_batches(streamed) == table
    return len(pieces)


@pytest.mark.parametrize("seed", SEEDS[:3] + SEEDS[12:30])
def test_partitions_give_the_tables_and_keys_of_the_whole(seed):
    rng = random.Random(seed)
    shape = random_root(rng)
    how = {"map": rng.choice([None, map]), "exact": rng.random() < 0.5}
    lines = "".join(json.dumps(json_object(rng, shape, 1)[0]) + "\n" for _ in range(30)).encode()
    assert check_partitions(lines, 4, **how) > 1
    elements = [ET.tostring(xml_element(rng, shape, 1)) for _ in range(30)]
    document = b"<all>%s</all>" % b"".join(elements)
    assert check_partitions(document, 4, rows=shape.name, carry=f"{shape.name}.at", **how) > 1
    assert check_partitions([document, b"<all>%s</all>" % elements[0]] * 2, 4, **how) > 1
    # Most rows are now read in parts.
    how |= {"exact": True, "max_record_size": 120, "chunk_size": 64}
    check_partitions(lines, 4, **how)
    check_partitions(document, 4, rows=shape.name, **how)


def test_a_partition_is_read_as_it_was_planned(tmp_path):
    source = b"".join(b'{"k": "%c", "n": [1, 2]}\n' % b"ab"[n // 70] for n in range(90))
    assert check_partitions(source, 3, split_by="k", map=map) == 3
    saved = tmp_path / "schema.json"
    rowmill.read_tables(source, split_by="k", save_schema=saved)
    assert check_partitions(source, 3, split_by="k", schema=saved, map=map) == 3
    scan = rowmill.scan(source)
    last = scan.partitions(3, tables=True)[-1]
    last.write(tmp_path / "out", tables=True)
    assert pq.read_table(tmp_path / "out/rows__n.parquet")["_id"][-1].as_py() == 180
    with pytest.raises(rowmill.PlanError, match="as one table"):
        last.to_arrow()
    with pytest.raises(rowmill.PlanError, match="as related tables"):
        scan.partitions(3)[-1].to_tables()


def xml_values(path):
    for element in ET.parse(path).iter():
        yield from (v for k, v in element.attrib.items() if not k.endswith("-instance}nil"))
        yield from (element.text, element.tail)


def report_values(path):
    elements = ET.parse(path).iter()
    return (one.text for one in elements if one.tag.rpartition("}")[2] in ("Value", "TextValue"))


def json_values(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from json_values(inner)
    else:
        yield json.dumps(value) if isinstance(value, bool) else value


def count_values(values):
    return Counter(value.strip() for value in values if value is not None and value.strip())


@pytest.mark.parametrize(
    "name",
    [
        *("xml/apple_health_synthetic.xml", "xml/atom_github_releases.xml", "xml/osm_munich.osm"),
        *("xml/camt053_multi_statement.xml", "xml/camt054_v8.xml", "xml/discogs_masters.xml"),
        *("xml/ecb_rates_90d.xml", "xml/gpx_hawaii_places.gpx", "xml/marcxml_sru_zdb.xml"),
        *("xml/mediawiki_en.xml", "xml/rss_no_items.xml", "xml/stackexchange_tags.xml"),
        *("json/apache_builds.json", "json/citm_catalog.json", "json/earthquakes.geojson"),
        *("json/nbg_rates_wrapped.json", "json/penguins.json", "json/switzerland.geojson"),
        *("crystal/boulder_2008_p008.xml", "crystal/boulder_cumulative_no_namespace.xml"),
        *("crystal/cranach_graphics_20190329.xml", "crystal/cranach_restoration_20201209.xml"),
    ],
)
def test_real_files_keep_each_value_once(corpus, name):
    path = corpus / name
    if name.startswith("xml"):
        expected = xml_values(path)
    elif name.startswith("crystal"):
        expected = report_values(path)
    else:
        expected = json_values(json.loads(path.read_bytes(), parse_int=str, parse_float=str))
    tables = rowmill.read_tables(path, infer="none", strict=True)
    check_keys(tables)
    found = (
        value
        for table in tables.values()
        for column in set(table.column_names) - KEYS - {"_key"}
        for value in table[column].to_pylist()
        if value != "{}"
    )
    assert count_values(found) == count_values(expected)


def test_tuning_changes_nothing_in_real_files(corpus):
    paths = [*(corpus / "crystal").glob("*.xml"), *(corpus / "xml").glob("pubmed*.xml")]
    for path in [*paths, corpus / "xml/osm_munich.osm", corpus / "json/citm_catalog.json"]:
        with warnings.catch_warnings(action="ignore", category=rowmill.RowmillWarning):
            scan = rowmill.scan(path)
            tables = scan.to_tables()
            assert scan.report.left_out == {}
            check_keys(tables)
            assert rowmill.read_tables(path, threads=3, chunk_size=3000) == tables, path
