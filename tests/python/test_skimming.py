"""Skimming the rows that a filter rejects changes no table, count, warning or error.

Only predicted rows are skimmed. So each input is compared with a copy in which random spaces make
all the markup unpredictable.
"""

import random
import re

import pytest

import rowmill
from support import KERNELS, read_every_way, warned

HEAD = " " * (1 << 20)

# Each "~" is a place where spaces may stand. The first row of each list is the ordinary one.
JSON_ROWS = [
    '{"a":~%d,"s":{"k":~"x"},"b":~"%s","l":[~1,~2],"c":~1.5}',
    '{"a":~%d,"s":{"k":~"y"},"b":~"%s","a":~1}',
    '{"a":~1,"c":~%d,"b":~"%s","a":~7}',
    '{"a":~%d,"s":{"k":~"y"},"b":~"%s","s":{"j":~2}}',
    '{"a":~%d,"s":~null,"b":~"%s","c":~1e-3}',
    '{"c":~%d,"b":~"\\u0079%s","l":[],"e":{}}',
    '{"a":~null,"c":~%d,"b":~"%s","l":[~NaN]}',
]
JSON_FLAWS = [
    ("1.5", "01.5"),
    ("1.5", "1.5e"),
    ("1.5", "tru"),
    ("1.5", '"\\q"'),
    ("1.5", '"\\ud800"'),
    ("1.5", '"\x01"'),
    ("1.5", '"\udcff"'),
    ("1.5", f'"{"x" * 3000}"'),
    ("1.5", '1,"late":2'),
    ("1.5", "[1]"),
    ("2]", "2}"),
    ('"a":~', '"a":~1.0'),
    ('"x"', "[]"),
]
XML_ROWS = [
    '<r~ a="%d" z="1"~><s><k~>x</k~></s><b>%s</b~><l>1</l~><l>2</l~><c>1.5</c~></r>',
    '<r~ a="%d"~><s><k~>y</k~></s><b>%s</b~><e/></r>',
    '<r~ a="%d"~><s><k/></s><b>&#121;%s</b~><c><![CDATA[2]]></c~></r>',
    '<r~ z="%d"~><b>%s</b~><c u="kg"~>3</c~></r>',
]
XML_FLAWS = [
    ("1.5", "&nope;"),
    ("1.5", "&amp"),
    ("1.5", "]]>"),
    ("1.5", "\udcff"),
    ("1.5", "x" * 3000),
    ("1.5", "x<i>y</i>"),
    ("</c", "</q"),
    ("</r>", "<late>1</late></r>"),
    ("</r>", "<b>y</b></r>"),
    ("</r>", "<s><k>y</k></s></r>"),
    ('z="1"', 'z="1" z="1"'),
    ('z="1"', 'z="<"'),
    ('a="', 'a="1.0'),
]
FORMATS = {
    "lines": (JSON_ROWS, JSON_FLAWS, "", "\n", "\n", {"format": "json"}),
    "array": (
        JSON_ROWS,
        JSON_FLAWS,
        '{"g":"y","r":[',
        ",\n",
        "]}",
        {"rows": "r", "context": {"g": "../g"}},
    ),
    "xml": (
        XML_ROWS,
        XML_FLAWS,
        '<d g="y">',
        "\n",
        "</d>",
        {"rows": "r", "context": {"g": "../@g"}},
    ),
}
FILTERS = [
    "a = 1",
    "b = 'y'",
    "s.k = 'y'",
    "a = 1 AND c > 1",
    "a IS NULL OR b = 'y&'",
    "s IS NULL",
    "b > 0",
    "g = 'y' AND a = 2",
    "g != 'y'",
]
OPTIONS = [{}, {"limit": 3}, {"columns": ["b"]}, {"file_column": "f"}, {"on_error": "skip"}]
OPTIONS += [{"on_error": "null"}, {"on_error": "skip", "types": {"a": "int8"}}]


def outcome(path, options):
    scan = rowmill.scan(path, threads=1, **options)
    try:
        table, warnings = warned(scan.to_arrow)
        found = table.schema.to_string(), table.to_pylist(), warnings, scan.report.rows_filtered
    except rowmill.Error as error:
        found = error
    # A message may quote the input, with its spaces.
    return re.sub("`.*?`", "", repr(found))


@pytest.mark.parametrize("name", FORMATS)
def test_predicted_rows_are_filtered_as_others_are(name, tmp_path):
    patterns, flaws, first, between, last, fixed = FORMATS[name]
    rng, path = random.Random(name), tmp_path / "in"
    for flaw in [("", ""), *flaws] * 2:
        kinds = [patterns[0]] * 4 + rng.sample(patterns, 2)
        picks = [rng.choice(kinds) for _ in range(60)]
        for at in rng.sample(range(30, 60), 3):
            picks[at] = patterns[0].replace(*flaw, 1)
        rows = [pick % (rng.randrange(12), rng.choice(["", "y", *"pqrstuvw"])) for pick in picks]
        # The schema is first inferred from the head, without the filter.
        rows[10] += (gap := rng.choice(["", HEAD, HEAD]))
        text = first + between.join(rows) + last
        options = fixed | rng.choice(OPTIONS) | {"max_record_size": 2 * len(gap) + 2500}
        options["filter"] = rng.choice(FILTERS if "context" in fixed else FILTERS[:-2])
        outcomes = []
        for fill in " " * 12, lambda _: "".join(rng.choices(" \t", k=12)):
            path.write_bytes(re.sub("~", fill, text).encode(errors="surrogateescape"))
            outcomes.append(outcome(path, options))
        assert outcomes[0] == outcomes[1], (flaw, options)


def test_a_repeated_key_overturns_the_verdict():
    rows = b'{"a":2,"b":"no","a":3}\n' * 50 + b'{"a":2,"b":"yes","a":1}\n{"a":1,"b":"no","a":2}\n'
    table, _ = warned(read_every_way, rows * 2, filter="a = 1")
    assert table.to_pydict() == {"a": [1, 1], "b": ["yes", "yes"]}


REFERENCES = ["&lt;", "&gt;", "&amp;", "&quot;", "&#xA;", "&apos;", "&#233;", "é"]
BROKEN_REFERENCES = ["&lt", "&mt;", "&gu;", "&amp", "&anp;", "&quot", "&qout;", "&#xA", "&xA;"]
ESCAPES = ["\\n", '\\"', "\\\\", "\\u00e9", "é"]
VALUES = {
    "content": ("<d>", "<r><a>%d</a><b>%s</b></r>\n", "</d>", REFERENCES, BROKEN_REFERENCES),
    "attribute": ("<d>", '<r a="%d" b="%s"/>\n', "</d>", REFERENCES, [*BROKEN_REFERENCES, "<"]),
    "string": ("", '{"a":%d,"b":"%s"}\n', "", ESCAPES, ["\\x", "\t", "\\u00z", '"']),
    "number": ("", '{"a":%d,"b":1%s0}\n', "", ["0"], ["x", ".1.", "-", " "]),
}


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("name", VALUES)
def test_a_value_of_any_length_is_checked_to_its_end(name, kernel, monkeypatch):
    monkeypatch.setenv("ROWMILL_KERNEL", kernel)
    first, row, last, sound, broken = VALUES[name]
    rng = random.Random(name)

    def value():
        runs = ("1" * rng.randrange(rng.choice([3, 70, 700])) for _ in range(rng.randrange(5)))
        return "".join(run + rng.choice(sound) for run in runs)

    def read(rows):
        source = (first + "".join(rows) + last).encode()
        return rowmill.read(source, filter="a = 7", types={"b": "string"}, threads=1)

    rows = [row % (number % 10, value()) for number in range(40)]
    assert read(rows)["a"].to_pylist() == [7] * 4
    for flaw in broken:
        for offset in range(53, 65):
            flawed = row % (2, "1" * offset + flaw + "z" * (name != "number") + value())
            with pytest.raises(rowmill.ParseError, match=":21:"):
                read([*rows[:20], flawed, *rows[20:22]])
