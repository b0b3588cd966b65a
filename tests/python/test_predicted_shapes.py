"""Pivoted, raw and mixed fields, and rows keyed by id, are the same with prediction as without."""

import json
import random
import re
import uuid
import warnings

import pytest

import rowmill
from support import read_every_way

ROWS = 120


def _outcome(source, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            table = rowmill.read(source, **options)
            outcome = table.schema, table.to_pylist()
        except rowmill.Error as error:
            outcome = str(error)
    return outcome, [re.sub(r"zz\d+", "", str(warning.message)) for warning in caught]


# The first few forms of each kind are common, so that they are learnt. The others are rare.
PAIRS = [
    '<t k="{key}" v="{text}"/>',
    '<t v="{text}" k="{key}"/>',
    '<t k="{key}"/>',
    "<p><k>{key}</k><v>{text}</v></p>",
    "<p><v>{text}</v><k>{key}</k></p>",
    "<p><v/><k>{key}</k></p>",
    "<p><k>{key}</k><v/></p>",
    "<p><k>{key}</k></p>",
    '<d n="{key}">{text}</d>',
    '<d n="{key}"/>',
    '<d n="s{key}" unit="{text}">{text}</d>',
    '<d n="s{key}"><d n="{key}">{text}</d></d>',
    '<d unit="{text}" n="s{key}">{text}</d>',
    "<a>{text}</a><a>{text}</a>",
    "<b>{text}</b><b>{text}</b>",
    '<t k="" v="{text}"/>',
    '<t v="{text}"/>',
    '<t k="{key}" v="1">{text}</t>',
    "<p><v>{text}</v></p>",
    "<p><v/><k>{key}</k><v>{text}</v></p>",
    "<p><k>{key}</k><k>{key}</k></p>",
    "<p><k>{key}</k><v>{text}<i/></v></p>",
    '<p><k>{key}</k><v xsi:nil="true">{text}</v></p>',
    '<d n="{key}">{text}<i>x</i></d>',
]
CONTENTS = [
    "<m>{text}</m>",
    "<m>{text}<b>{text}</b>.</m>",
    "<m/>",
    '<m id="{text}"/>',
    '<m id="{text}">a<i class="{text}"><b/></i></m>',
    "<w><m><b>x</b>{text}</m></w>",
    "<r>{text}</r>",
    '<r a="{text}"><x>{text}</x><y/></r>',
    '<r a="{text}"/>',
    "<w><r><x><x>{text}</x></x></r></w>",
    '<r xmlns:q="u"><q:x/></r>',
    '<w xmlns:q="u"><r><q:x/></r></w>',
    "<m>a<!-- b -->c<![CDATA[<d>]]></m>",
    '<m xsi:nil="true">{text}</m>',
]
FAULTS = [
    "<r><x></r>",
    "<m>a<b></i></m>",
    "<r><q:x/></r>",
    "<m>a<q:x/></m>",
    '<t k="a" v="&x;"/>',
    '<t k="a" k="b"/>',
    "<w><r><x><x><x/></x></x></r></w>",
]


def _xml_rows(dice, forms, common_count, faults):
    common = dice.sample(forms[:common_count], 3)

    def element():
        chance = dice.random()
        form = dice.choice(common if chance < 0.95 else forms if chance < 0.99 else faults or forms)
        key = dice.choice("efg" if dice.random() < 0.98 else ["h", "i&amp;", " "])
        return form.format(key=key, text=dice.choice(["1", "2", "", " ", "x &lt; y"]))

    return ["".join(element() for _ in range(dice.randint(1, 3))) for _ in range(ROWS)]


def _xml(rows, is_predictable):
    """A namespace that differs in each row changes no value, but no markup then repeats."""
    prefixes = (f'xmlns:z="zz{number:04}"' for number in range(ROWS))
    lines = (
        f'<row {" " * len(xmlns) if is_predictable else xmlns} id="{number}">{row}</row>'
        for number, (xmlns, row) in enumerate(zip(prefixes, rows, strict=True))
    )
    xsi = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
    return "\n".join([f"<all {xsi}>", *lines, "</all>"]).encode()


@pytest.mark.parametrize("seed", range(40))
def test_xml_is_the_same_with_prediction(seed):
    dice = random.Random(seed)
    options = {"rows": "row"} | dice.choice(
        [{}, {"on_error": "skip"}, {"filter": "id > 3"}, {"drop": ["id"]}, {"null_values": ["1"]}]
    )
    faults = FAULTS if "on_error" in options or seed % 5 == 0 else []
    if seed % 2:
        rows = _xml_rows(dice, PAIRS, 15, faults)
        options["pivot"] = {"t": ("@k", "@v"), "p": ("k", "v"), "d": ("@n", ".")}
    else:
        rows = _xml_rows(dice, CONTENTS, len(CONTENTS), faults)
        rows[0] = "<m>a<b/></m><r/><w><m>a<b/></m><r/></w>"
        options |= {"types": {"r": "list<raw>", "w.r": "raw"}, "max_depth": 6}
    assert _outcome(_xml(rows, True), **options) == _outcome(_xml(rows, False), **options)


def _json_rows(dice):
    values = [1, "a", None, [], [1, [2]], {}, {"k": [{"x": "}"}]}]
    rows = []
    for number in range(ROWS):
        pairs = [{"k": key, "v": dice.randrange(9)} for key in dice.sample("efg", number % 3)]
        row = {"raw": dice.choice(values), "n": number, "pairs": pairs, "box": {"w": number}}
        names = list(row) if dice.random() < 0.8 else dice.sample(list(row), dice.randrange(5))
        rows.append({name: row[name] for name in names})
    return rows


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("is_keyed", [False, True])
def test_json_gives_its_raw_and_pivoted_values(is_keyed, seed):
    dice = random.Random(seed)
    rows = _json_rows(dice)
    keys = [str(uuid.UUID(int=dice.getrandbits(128))) for _ in rows]
    options = {"types": {"raw": "raw"}, "pivot": {"pairs": ("k", "v")}}
    if is_keyed:
        source = json.dumps(dict(zip(keys, rows, strict=True)))
        options["rows"] = "/*"
    else:
        source = "\n".join(map(json.dumps, rows))
    expected = [
        ({"_tag": key} if is_keyed else {})
        | {"raw": None if row.get("raw") is None else json.dumps(row["raw"])}
        | {"n": row.get("n"), "box": row.get("box")}
        | dict.fromkeys("efg")
        | {pair["k"]: pair["v"] for pair in row.get("pairs", [])}
        for key, row in zip(keys, rows, strict=True)
    ]
    assert read_every_way(source.encode(), format="json", **options).to_pylist() == expected


def test_a_raw_column_of_scalar_rows_does_not_take_the_objects_among_them():
    source = b"1\n2\n3\n" + b'{"a": 4}\n'
    table = rowmill.read(source, format="json", types={"value": "raw"})
    assert table.to_pydict() == {"value": ["1", "2", "3", None], "a": [None, None, None, 4]}
