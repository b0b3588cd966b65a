"""Every JSON scalar is in the table or is counted as left out, for one file and for several."""

import json
import random
from collections import Counter

import pytest
from lxml import etree

import rowmill
from accounting import read_counted_every_way, scalars_in, table_values

# Each key, with the step that stands for it in a path.
NAMES = {name: name for name in ["a", "b", "meta", "sha256x", "é", "two words"]} | {
    "a/b": '"a/b"',
    '"q': '"""q"',
    "": '""',
    "*": '"*"',
}
IDS = ["17", "2024-01-05", "550e8400-e29b-41d4-a716-446655440000", "CVE-2021-4428"]
STEPS = NAMES | dict.fromkeys(IDS, "*") | {"items": "items", "data": "data", "id": "id"}


class Generator:
    """Makes documents in which every scalar is a different string."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0

    def scalar(self):
        self.count += 1
        return f"v{self.count}" + self.rng.choice(["", "", '"', "\\", ":", ",{", "]"])

    def value(self, depth):
        kind = self.rng.randrange(6 if depth > 0 else 1)
        if kind < 3:
            return self.scalar()
        if kind == 3:
            return [self.value(depth - 1) for _ in range(self.rng.randrange(3))]
        return self.members(NAMES if kind == 4 else IDS, depth - 1)

    def members(self, keys, depth):
        return {
            key: self.value(depth) for key in self.rng.sample(list(keys), self.rng.randrange(3))
        }

    def record(self):
        record = {"id": self.scalar()}
        if self.rng.random() < 0.5:
            record["b"] = [{"a": self.scalar()} for _ in range(self.rng.randrange(3))]
        return record

    def records(self):
        return [self.record() for _ in range(self.rng.choice([0, 1, 2, 5, 25]))]

    def around(self, key, inner):
        members = [*self.members(NAMES, 3).items()]
        members.insert(self.rng.randint(0, len(members)), (key, inner))
        return dict(members)

    def root(self, shape):
        if shape == "record":
            return self.record()
        if shape == "wrapped":
            return self.around("items", self.records())
        if shape == "nested":
            return self.around(
                "data", [self.root("wrapped") for _ in range(self.rng.randint(1, 2))]
            )
        keys = self.rng.sample(IDS, self.rng.randrange(4))
        return self.around("items", {key: self.record() for key in keys})

    def file(self, shape):
        """Return the text of a file, and its roots."""
        layout = self.rng.choice(["single", "single", "array", "lines", "concatenated"])
        roots = [
            self.root(shape) for _ in range(1 if layout == "single" else self.rng.randint(1, 3))
        ]
        style = {"ensure_ascii": self.rng.random() < 0.5}
        style["indent"] = None if layout == "lines" else self.rng.choice([None, 1])
        texts = [json.dumps(value, **style) for value in ([roots] if layout == "array" else roots)]
        return ("\n" if layout == "lines" else "").join(texts).encode(), roots


ROWS = {"record": "/", "wrapped": "/items", "nested": "/data/items", "keyed": "/items/*"}


def json_values(value, path=()):
    """Yield each scalar, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from json_values(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from json_values(inner, path)
    else:
        yield path, value


def spell(path):
    return "/" + "/".join(STEPS[key] for key in path)


def strings_in(table):
    """Return the table's strings that are not empty. A column of mixed kinds holds JSON text."""
    found = []
    for text in filter(None, table_values(table)):
        found += [text] if text.startswith("v") else scalars_in(json.loads(text))
    return found


def check_law(outcome, values, copies=False):
    """`values` maps each value of the input to its path."""
    kept = strings_in(outcome.table)
    assert set(kept) <= set(values)
    assert copies or len(kept) == len(set(kept))
    assert outcome.left_out == Counter(values[value] for value in set(values) - set(kept))


def warnings_of_left_out(outcome):
    return [text for text in outcome.warnings if "outside the rows:" in text]


@pytest.mark.parametrize("shape", ROWS)
@pytest.mark.parametrize("file_count", [1, 3])
def test_every_json_value_is_kept_or_counted(shape, file_count):
    for seed in range(15):
        generator = Generator(f"{shape} {file_count} {seed}")
        source, roots = zip(*(generator.file(shape) for _ in range(file_count)), strict=True)
        values = {value: spell(path) for path, value in json_values([*roots])}

        chosen = read_counted_every_way([*source], (1, 23))
        check_law(chosen, values)
        assert len(warnings_of_left_out(chosen)) == bool(chosen.left_out), seed
        if file_count > 1:
            assert 10 * sum(chosen.left_out.values()) <= len(values), seed

        try:
            asked = read_counted_every_way([*source], (5, 64), rows=ROWS[shape])
        except rowmill.PlanError as error:
            assert "matches nothing" in str(error)
            continue
        check_law(asked, values)
        assert warnings_of_left_out(asked) == [], seed


@pytest.mark.parametrize("path", ["../a", "/a", "/data/b", "../../meta", "../meta/a"])
def test_a_context_value_is_left_out_only_if_no_row_gets_it(path):
    for seed in range(15):
        generator = Generator(f"{path} {seed}")
        source, roots = generator.file("nested")
        values = {value: spell(keys) for keys, value in json_values(roots)}
        outcome = read_counted_every_way(source, (1, 23), rows="/data/items", context={"c": path})
        check_law(outcome, values, copies=True)


def random_xml_file(generator, shape):
    rng = generator.rng

    def add_record(parent):
        record = etree.SubElement(parent, "r", id=generator.scalar())
        for _ in range(rng.randrange(3)):
            etree.SubElement(record, "line").text = generator.scalar()

    root = etree.Element(rng.choice(["d", "d", "d", "e"]))
    if rng.random() < 0.3:
        root.set("n", generator.scalar())
    holder = etree.SubElement(root, "list") if shape == "nested" else root
    for _ in range(rng.choice([0, 1, 2, 3] if shape == "small" else [0, 1, 20])):
        add_record(holder)
    for name in rng.sample(["head", "note"], rng.randrange(3)):
        root.insert(rng.randint(0, len(root)), etree.XML(f"<{name}/>"))
        root.find(name).text = generator.scalar()
    return etree.tostring(root)


def xml_values(data):
    for element in etree.fromstring(data).iter():
        path = "".join(f"/{one.tag}" for one in [*element.iterancestors()][::-1] + [element])
        yield from ((value, f"{path}/@{name}") for name, value in element.items())
        if element.text:
            yield element.text, path


@pytest.mark.parametrize("shape", ["small", "flat", "nested"])
def test_every_value_of_several_xml_files_is_kept_or_counted(shape):
    for seed in range(25):
        generator = Generator(f"{shape} {seed}")
        source = [random_xml_file(generator, shape) for _ in range(generator.rng.randint(2, 5))]
        values = dict(pair for data in source for pair in xml_values(data))
        outcome = read_counted_every_way(source, (1, 23))
        check_law(outcome, values)
        assert 10 * sum(outcome.left_out.values()) <= len(values), seed
        is_due = any(not path.endswith("/@n") for path in outcome.left_out)
        assert len(warnings_of_left_out(outcome)) == is_due, seed


def parse_roots(data):
    decoder = json.JSONDecoder()
    text, roots = data.decode().strip(), []
    while text:
        root, end = decoder.raw_decode(text)
        roots.append(root)
        text = text[end:].lstrip()
    return roots


@pytest.mark.filterwarnings("ignore::rowmill.RowmillWarning")
def test_every_value_of_the_corpus_is_kept_or_counted(corpus):
    folder = corpus / "json"
    paths = [*folder.glob("*json"), *folder.glob("JSONTestSuite/y_*")]
    assert len(paths) > 100
    for path in paths:
        outcome = read_counted_every_way(path, (path.stat().st_size // 7 + 1,))
        steps = tuple(filter(None, rowmill.inspect(path).rows.split("/")))
        values = [*json_values(parse_roots(path.read_bytes()))]
        inside = [value for keys, value in values if keys[: len(steps)] == steps]
        assert sum(outcome.left_out.values()) == len(values) - len(inside), path.name
        assert len(warnings_of_left_out(outcome)) == bool(outcome.left_out), path.name
        expected = sum(value is not None for value in inside)
        assert len(table_values(outcome.table)) == expected, path.name


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ('{"items":[{"a":1},{"a":2}],"errors":{"n":1}}', {"/errors/n": 1}),
        ('{"ok":true,"next":null,"items":[{"a":1},{"a":2}]}', {"/ok": 1, "/next": 1}),
        ('{"by":{"7":{"n":1},"u8":{"n":2}},"items":[{"a":1},{"a":2}]}', {"/by/*/n": 2}),
        ('{"sha256":"x","line2":"y","items":[{"a":1},{"a":2}]}', {"/sha256": 1, "/line2": 1}),
        ('{"a\\u0000b":[[1],[]],"items":[{"a":1},{"a":2}]}', {'/"a\\u0000b"': 1}),
        ('{"time":["2024-01-01T00:00","2024-01-01T01:00"],"temp":[3.5,4.0]}', {"/temp": 2}),
    ],
)
def test_values_beside_the_chosen_rows_are_counted_and_warned_of(text, left_out):
    outcome = read_counted_every_way(text.encode())
    assert (outcome.table.num_rows, outcome.left_out) == (2, left_out)
    assert len(outcome.warnings) == 1
    assert all(path in outcome.warnings[0] for path in left_out)
    with pytest.raises(rowmill.Error, match="left out"):
        rowmill.read(text.encode(), strict=True)


def test_a_scalar_root_is_counted_under_the_root_path():
    outcome = read_counted_every_way(b'{"i":[{"a":1}]}\n7\n[8,{"k":9}]\n', rows="/i")
    assert (outcome.left_out, outcome.warnings) == ({"/": 2, "/k": 1}, [])


def test_the_values_of_a_skipped_line_are_not_counted_as_left_out():
    lines = b'{"n":1,"i":[{"a":1}]}\n{"n":2,"i":[{"a":}]}\n{"n":3,"i":[]}\n'
    assert read_counted_every_way(lines, rows="/i", on_error="skip").left_out == {"/n": 2}


def test_keys_beyond_the_limits_are_counted_together():
    names = ["".join(chr(97 + int(digit)) for digit in str(number)) for number in range(1200)]
    document = {"k" * 5000: [1, 2], "by": dict.fromkeys(names, 1), "items": [{"a": 1}]}
    outcome = read_counted_every_way(json.dumps(document).encode(), (500,), rows="/items")
    assert len(outcome.left_out) <= 1001
    assert sum(outcome.left_out.values()) == 1202
    assert outcome.left_out["..."] >= 202
