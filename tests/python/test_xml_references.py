"""Every kernel decodes references as expat does, wherever they fall in a vector."""

import random
from xml.etree import ElementTree

import pytest

import rowmill
from support import read_every_way

NAMES = ["lt", "gt", "amp", "quot", "apos", "#xA", "#xD", "#x9", "#10", "#13", "#39", "#34"]
REFERENCES = [f"&{name};" for name in NAMES]
OTHER_PIECES = ["&#x41;", "&#100;", "&#xAB;", "&#345;", "lt;", ";", "#", "é", "\t", "\r\n", ">"]


def draw_text(draws: random.Random) -> str:
    pieces = REFERENCES * 8 + (OTHER_PIECES if draws.random() < 0.3 else [])
    longest_run = draws.choice([0, 3, 20, 300])
    count = draws.randrange(40)
    runs = ("x" * draws.randint(0, longest_run) + draws.choice(pieces) for _ in range(count))
    return f"a{''.join(runs)}z"


def test_random_references_are_decoded_in_text_and_in_both_kinds_of_quotes():
    draws = random.Random(1)
    row = """<r a="{}'" b='{}"'><c>{}"'.</c></r>"""
    rows = (row.format(*(draw_text(draws) for _ in "abc")) for _ in range(150))
    data = f"<t>{''.join(rows)}</t>".encode()
    expected = [{**one.attrib, "c": one.findtext("c")} for one in ElementTree.fromstring(data)]
    assert read_every_way(data).to_pylist() == expected


@pytest.mark.parametrize("reference", REFERENCES)
def test_a_reference_with_one_wrong_byte_is_refused(reference):
    for place in range(1, len(reference)):
        # This byte has the same low bits as the right one, and so the same hash.
        wrong = chr(ord(reference[place]) % 16 + (0x60 if reference[place] > "o" else 0x70))
        flawed = reference[:place] + wrong + reference[place + 1 :]
        rows = '<r a="x&lt;y"/>' * 20 + f'<r a="{"x" * (26 + place)}{flawed}y"/>'
        with pytest.raises(rowmill.ParseError):
            rowmill.read(f"<t>{rows}</t>".encode())
