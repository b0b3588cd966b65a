"""Seeded random inputs whose columns change their type, shape or spelling from row to row."""

import datetime
import json
from decimal import Decimal

HEAD_SIZE = 1 << 20

# Each text, with the values that some type and spelling could make of it.
MEANINGS = {
    **{str(number): [number] for number in (-3, 0, 1, 7, 12, 100)},
    "2.5": [2.5],
    "7.0": [7],
    "12.50": [12.5],
    "0.1234567890123456789012": [Decimal("0.1234567890123456789012")],
    "2,5": [2.5],
    "1.234,5": [1234.5],
    "1,613": [1613, 1.613],
    "1.613": [1613, 1.613],
    "true": [True],
    "FALSE": [False],
    "2024-01-05": [datetime.date(2024, 1, 5)],
    "2024-03-04": [datetime.date(2024, 3, 4)],
    "2024-01-05 10:30:00": [datetime.datetime(2024, 1, 5, 10, 30)],
    "03/04/2024": [datetime.date(2024, 4, 3), datetime.date(2024, 3, 4)],
    "25/04/2024": [datetime.date(2024, 4, 25)],
    "04/25/2024": [datetime.date(2024, 4, 25)],
    "": [None],
    " ": [None],
}
INTEGERS = ["-3", "0", "1", "7", "12", "100"]
TEXTS = [
    INTEGERS,
    INTEGERS,
    ["2.5", "7.0", "12.50"],
    ["0.1234567890123456789012"],
    ["2,5", "1.234,5"],
    ["1,613"],
    ["1.613"],
    ["true", "FALSE"],
    ["2024-01-05", "2024-03-04"],
    ["2024-01-05 10:30:00"],
    ["03/04/2024"],
    ["25/04/2024", "03/04/2024"],
    ["04/25/2024"],
    ["a", "b", "it's", "é"],
    ["007"],
    ["", " "],
]
JSON_LEAVES = [
    INTEGERS,
    INTEGERS,
    ["2.5", "7.0", "12.50"],
    ["true", "false"],
    ["null"],
    ['"a"', '"b"', '"\\u00e9"', '""'],
    ['"7"', '"12"'],
    ['"2024-01-05"', '"2024-03-04"'],
    ['"2024-01-05 10:30:00"'],
]


def choice_of(texts):
    return lambda rng: rng.choice(texts)


def drifting(rng, make_kind):
    """Returns a function that makes values of one kind early on, and may add others later."""
    kinds = [make_kind() for _ in range(rng.choice([1, 2, 2, 3]))]
    early = rng.choice([kinds[:1], kinds[:1], kinds[:1], kinds, []])

    def make(is_late):
        choices = kinds if is_late else early
        return rng.choice(choices)(rng) if choices and rng.random() < 0.85 else None

    return make


def json_object(pairs):
    return "{" + ",".join(f'"{key}":{value}' for key, value in pairs if value is not None) + "}"


def json_kind(rng, depth=0):
    shape = rng.random() + depth / 5
    if shape > 0.3:
        return choice_of(rng.choice(JSON_LEAVES))
    inner = json_kind(rng, depth + 1)
    if shape > 0.25:
        return lambda rng: "[" + ",".join(inner(rng) for _ in range(rng.randrange(3))) + "]"
    members = [("x", inner), ("y", json_kind(rng, depth + 1))]
    return lambda rng: json_object((key, make(rng)) for key, make in members if rng.random() < 0.7)


def xml_kind(rng, name):
    text, other = choice_of(rng.choice(TEXTS)), choice_of(rng.choice(TEXTS))
    pattern = rng.choice(
        [
            *["<{name}>{text}</{name}>"] * 6,
            *['<{name} u="{other}">{text}</{name}>'] * 3,
            "<{name}/>",
            '<{name} u="{other}"/>',
            "<{name}><x>{text}</x></{name}>",
            "<{name}><u>{text}</u></{name}>",
            "<{name}>{text}</{name}><{name}>{other}</{name}>",
            "<{name}>a<x>{text}</x></{name}>",
            "<p:{name}>{text}</p:{name}>",
        ]
    )
    return lambda rng: pattern.format(name=name, text=text(rng), other=other(rng))


def json_row(rng, fields):
    if rng.random() < 0.1:
        fields = fields + [(rng.choice(fields[2:])[0], rng.choice(["null", fields[2][1]]))]
    return json_object(fields)


def make_rows(rng, make_kind, is_long, quote=str):
    """Returns the fields of each row. With `is_long`, the late rows lie beyond the head."""
    columns = {name: drifting(rng, lambda name=name: make_kind(name)) for name in "abc"}
    padding = {7: quote("p" * (HEAD_SIZE if is_long else 1))}
    return [
        [("id", str(row)), ("pad", padding.get(row, quote("p")))]
        + [(name, make(row > 7)) for name, make in columns.items()]
        for row in range(20)
    ]


def make_json(rng, is_long):
    rows = make_rows(rng, lambda _: json_kind(rng), is_long, json.dumps)
    lines = [json_row(rng, fields) for fields in rows]
    text = rng.choice(["\n".join(lines), "[" + ",\n".join(lines) + "]"])
    return text.encode(), {"format": "json"}


def make_xml(rng, is_long):
    rows = make_rows(rng, lambda name: xml_kind(rng, name), is_long)
    clash = rng.choice(["", "", ' a="1"'])
    text = "".join(
        f'<r id="{number}" pad="{pad}"{clash * (number == "15")}>'
        + "".join(element or "" for _, element in fields)
        + "</r>\n"
        for (_, number), (_, pad), *fields in rows
    )
    return f'<d xmlns:p="urn:p">{text}</d>'.encode(), {"rows": "/d/r"}


def make_csv(rng, is_long):
    rows = make_rows(rng, lambda _: choice_of(rng.choice(TEXTS)), is_long)
    delimiter = rng.choice(",;\t")
    lines = [[name for name, _ in rows[0]]]
    lines += [["" if text is None else f'"{text}"' for _, text in fields] for fields in rows]
    text = "".join(delimiter.join(line) + "\n" for line in lines)
    return text.encode(), {"format": "csv", "delimiter": delimiter, "has_header": True}


def make_logfmt(rng, is_long):
    rows = make_rows(rng, lambda _: choice_of(rng.choice(TEXTS)), is_long)
    lines = [" ".join(f'{key}="{text}"' for key, text in row if text is not None) for row in rows]
    return "\n".join(lines).encode(), {"format": "logfmt"}


MAKERS = [make_json, make_xml, make_csv, make_logfmt]
