"""Tests on children in a path, and the names, indexes and structs of `context`."""

import json
import random
import warnings
from itertools import count

import pytest
from lxml import etree

import rowmill
from accounting import read_counted, read_counted_every_way, table_values
from support import read_every_way, warned

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

STATEMENTS = b"""<Doc xmlns="urn:a" xmlns:x="urn:x">
  <Stmt><Acct><Id><IBAN>NL1</IBAN></Id><x:Ccy>E&amp;R</x:Ccy></Acct>
    <Bal><Amt Ccy="EUR">1</Amt><Tp><Cd>
      OPBD
    </Cd></Tp></Bal>
    <Bal><Amt Ccy="USD">2</Amt><Tp><Cd>CLBD</Cd></Tp></Bal>
    <Ntry n="1"/><Ntry n="2"/></Stmt>
  <Stmt/>
  <Stmt><Bal><Amt Ccy="EUR">3</Amt><Tp><Cd>OPBD</Cd></Tp></Bal><Ntry n="3"/></Stmt>
</Doc>"""


def random_tree(rng, ids, depth=0):
    """An element as a name, an id, the attribute k or None, and a text or a list of children."""
    is_leaf = depth > 0 and rng.random() < depth / 4
    content = (
        rng.choice("xy")
        if is_leaf
        else [random_tree(rng, ids, depth + 1) for _ in range(rng.randint(1, 3))]
    )
    return rng.choice("ab"), next(ids), rng.choice([None, "x", "y"]), content


def as_xml(tree):
    name, number, k, content = tree
    inside = content if isinstance(content, str) else "".join(map(as_xml, content))
    attribute = f" k='{k}'" if k else ""
    return f"<{name} id='{number}'{attribute}>{inside}</{name}>"


def as_json(tree):
    _, number, k, content = tree
    members = {"id": number, "k": k}
    if isinstance(content, str):
        return members | {"t": content}
    for child in content:
        members.setdefault(child[0], []).append(as_json(child))
    return members


@pytest.mark.parametrize("seed", range(12))
def test_child_tests_select_what_xpath_does(seed):
    rng, ids = random.Random(seed), count()
    tree = ("d", 0, None, [random_tree(rng, ids) for _ in range(6)])
    xml = as_xml(tree).encode()
    steps = "/".join(rng.choices("ab", k=rng.randint(1, 2)))
    end = rng.choice(["", "/@k", "/@k='x'", "='y'"])
    below = rng.choice(["", "/a", "/b[a]"])

    def selected(source, rows):
        options = {"columns": ["id"], "types": {"id": "int64"}, "allow_empty": True}
        outcome = read_counted_every_way(source, (5, 90), rows=rows, **options)
        return outcome.table["id"].to_pylist()

    test = "[not(*)]" * end.startswith("=") + end
    expected = etree.fromstring(xml).xpath(f"/d/a[{steps}{test}]{below}/@id")
    assert selected(xml, f"/d/a[{steps}{end}]{below}") == list(map(int, expected))
    document = json.dumps(as_json(tree), indent=seed % 2).encode()
    assert selected(
        document, f"/a[{steps}{end.replace('=', '/t=', end.startswith('='))}]{below}"
    ) == list(map(int, expected))


@pytest.mark.parametrize(
    ("rows", "amounts"),
    [
        ("Bal[Tp/Cd='OPBD']", [1, 3]),
        ("Bal[*/Cd=CLBD]", [2]),
        ("Bal[Amt/@Ccy='EUR'][Amt=3]", [3]),
        ("Stmt[Acct/Ccy='E&R']/Bal", [1, 2]),
    ],
)
def test_child_tests_on_statements(rows, amounts):
    table = read_every_way(STATEMENTS, rows=rows)
    assert [amount["_text"] for amount in table["Amt"].to_pylist()] == amounts
    assert rowmill.read_tables(STATEMENTS, rows=rows)["Bal"]["Amt___text"].to_pylist() == amounts


def test_a_test_looks_into_nested_arrays_and_escapes():
    source = rb'{"r": [{"n": 1, "t": [[], [["\u0061"]]]}, {"n": 2, "t": []}, {"n": 3, "t": "a"}]}'
    assert read_every_way(source, rows="r[t='a']", columns=["n"])["n"].to_pylist() == [1, 3]


@pytest.mark.parametrize(
    "source",
    [
        b"<d><r><n>1</n><t>a</t></r><r><n>2</m><t>a</t></r><r><n>3</n><t>a</t></r></d>",
        b'{"r": [{"n": 1, "t": "a"}, {"n": 2 2, "t": "a"}, {"n": 3, "t": "a"}]}',
    ],
)
def test_a_record_that_is_malformed_before_its_test_is_rejected(source):
    with pytest.raises(rowmill.ParseError):
        read_every_way(source, rows="r[t='a']")
    table, said = warned(read_every_way, source, rows="r[t='a']", on_error="skip")
    assert (table["n"].to_pylist(), len(said)) == ([1, 3], 1)


def test_a_test_looks_no_further_than_a_record():
    source = b"<d><g>" + b"<r>1</r>" * 50 + b"<t>a</t></g></d>"
    assert read_every_way(source, rows="g[t='a']/r").num_rows == 50
    with pytest.raises(rowmill.LimitError, match="max_record_size"):
        read_every_way(source, rows="g[t='a']/r", max_record_size=200)


@pytest.mark.parametrize("rows", ["r[last()]", "r[.='a']", "r[a/]", "r[a>1]", "r[a and b]"])
def test_other_xpath_is_refused(rows):
    with pytest.raises(rowmill.PlanError, match="expected"):
        rowmill.read(b"<r/>", rows=rows)


def test_a_report_refuses_child_tests(corpus):
    with pytest.raises(rowmill.PlanError, match="use filter"):
        rowmill.read(corpus / "crystal/boulder_2008_p008.xml", rows="Details[Section]")


def test_context_of_statements():
    context = {
        "opening": "../Bal[Tp/Cd='OPBD']/Amt",
        "account": "../Acct",
        "tag": "../_tag",
        "place": "../_index",
    }
    account = {"Id": {"IBAN": "NL1"}, "Ccy": "E&R"}
    table = read_every_way(STATEMENTS, rows="Ntry", context=context)
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        (1, account, "Stmt", 0, 1),
        (1, account, "Stmt", 0, 2),
        (3, None, "Stmt", 2, 3),
    ]
    options = {"filter": "account.Id.IBAN = 'NL1' AND n > 1", "columns": ["account.Ccy", "n"]}
    table = read_every_way(STATEMENTS, rows="Ntry", context=context, **options)
    assert table.to_pylist() == [{"account.Ccy": "E&R", "n": 2}]
    entries = rowmill.read_tables(STATEMENTS, rows="Ntry", context=context)["Ntry"]
    assert entries["account__Id__IBAN"].to_pylist() == ["NL1", "NL1", None]


def test_a_list_in_context_is_a_table_or_else_a_column_of_each():
    source, context = b"<d><h><a>1</a><a>2</a></h><r n='1'/><s n='2'/></d>", {"h": "../h"}
    tables = rowmill.read_tables(source, rows="r", context=context)
    assert tables["r__h__a"]["value"].to_pylist() == [1, 2]
    tables = rowmill.read_tables(source, rows="r|s", context=context)
    assert {name: table["h__a"].to_pylist() for name, table in tables.items()} == {
        "r": [[1, 2]],
        "s": [[1, 2]],
    }


def test_names_and_indexes_in_json():
    source = b"""{"v": [], "07": {"days": [0, {"r": [{"n": 1}]}, {}, {"r": [{"n": 2}]}]}}
                 {"x": {"days": [{"r": [{"n": 3}]}]}}"""
    context = {"key": "../../_tag", "member": "../../_index", "day": "../_index", "root": "/_index"}
    table = read_every_way(source, rows="/*/days/r", context=context)
    assert [tuple(row.values()) for row in table.to_pylist()] == [
        ("07", 1, 1, 0, 1),
        ("07", 1, 3, 0, 2),
        ("x", 0, 0, 1, 3),
    ]


def test_a_field_called_index_wins():
    options = {"rows": "/hits/r", "context": {"i": "../_index"}}
    source = b'{"hits": [{"_index": "logs", "r": [{"n": 1}]}]}'
    assert read_every_way(source, **options)["i"].to_pylist() == ["logs"]
    with pytest.warns(rowmill.RowmillWarning, match="only after its rows"):
        read_every_way(b'{"hits": [{"r": [{"n": 1}], "_index": "logs"}]}', **options)


def test_json_context_has_tests():
    source = b'{"m": [{"k": "a", "v": 1}, {"t": {"c": "b"}, "v": 2}], "r": [{"n": 1}]}'
    context = {"a": "/m[@k='a']/v", "b": "../m[t/c='b']"}
    assert read_every_way(source, rows="/r", context=context).to_pylist() == [
        {"a": 1, "b": {"t": {"c": "b"}, "v": 2}, "n": 1}
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_context_struct_is_what_it_would_be_inside_the_row(seed):
    rng, ids = random.Random(seed), count()
    groups = [(random_tree(rng, ids, rng.randint(0, 2)), rng.randint(1, 3)) for _ in range(5)]
    options = rng.choice([{}, {"filter": "n > 0"}, {"flatten": True}])
    xml_outside, xml_inside, json_outside, json_inside = "", "", [], []
    for tree, size in groups:
        xml, value = f"<h>{as_xml(tree)}</h>", as_json(tree)
        xml_outside += f"<g>{xml}" + "".join(f"<r><n>{n}</n></r>" for n in range(size)) + "</g>"
        xml_inside += "".join(f"<r>{xml}<n>{n}</n></r>" for n in range(size))
        json_outside.append({"h": value, "r": [{"n": n} for n in range(size)]})
        json_inside += [{"h": value, "n": n} for n in range(size)]
    for outside, inside in [
        (f"<d>{xml_outside}</d>", f"<d>{xml_inside}</d>"),
        (json.dumps(json_outside), json.dumps({"r": json_inside})),
    ]:
        got = read_counted_every_way(
            outside.encode(), (7, 200), rows="r", context={"h": "../h"}, **options
        )
        expected = read_counted(inside.encode(), rows="r", **options)
        assert (got.table, got.left_out) == (expected.table, {})


@pytest.mark.parametrize("seed", range(20))
def test_a_value_in_a_struct_is_left_out_only_if_no_row_gets_it(seed):
    rng, ids = random.Random(seed), count()

    def element(depth):
        name = rng.choice("aabbr")
        if name == "r" or rng.random() < depth / 4:
            return f"<{name}>v{next(ids)}</{name}>"
        children = "".join(element(depth + 1) for _ in range(rng.randint(1, 4)))
        return f"<{name} k='v{next(ids)}'>{children}</{name}>"

    source = f"<d>{''.join(element(0) for _ in range(8))}<r>v{next(ids)}</r></d>".encode()
    paths = ["../a", "../b", "../a/b", "../../a", "/d/a", "/d/b/a", "../a/@k", "../b[a]"]
    context = {f"c{n}": rng.choice(paths) for n in range(rng.randint(1, 4))}
    outcome = read_counted_every_way(source, (9,), rows="r", context=context)
    assert len(set(table_values(outcome.table))) + sum(outcome.left_out.values()) == next(ids)


@pytest.mark.parametrize(
    "source",
    [
        b"<d><h>" + b"<v>1</v>" * 40_000 + b"</h><r n='1'/></d>",
        b'{"h": {"v": [' + b"1,      " * 39_999 + b'1]}, "r": [{"n": 1}]}',
    ],
    ids=["xml", "json"],
)
def test_a_large_struct_is_null_and_counted(source):
    outcome = read_counted_every_way(source, (50_000,), rows="r", context={"h": "../h"})
    assert outcome.table.to_pylist() == [{"h": None, "n": 1}]
    assert sum(outcome.left_out.values()) == 40_000
    assert "larger than 256 KiB" in outcome.warnings[0]


def test_an_index_counts_a_limited_number_of_names():
    source = "<d>" + "".join(f"<g{n}><r n='1'/></g{n}>" for n in range(1001)) + "</d>"
    with pytest.raises(rowmill.LimitError, match="1000 different names"):
        rowmill.read(source.encode(), rows="/d/*/r", context={"i": "../_index"})


@pytest.mark.parametrize("options", [{}, {"lists": ["n"]}, {"types": {"n": "list<string>"}}])
def test_a_repeated_element_replaces_the_context_value_of_its_name(options):
    source = b"<r><n>outer</n>" + b"<e><n>a</n></e><e/><e><n>b</n><n>c</n></e>" * 40 + b"</r>"
    with pytest.warns(rowmill.RowmillWarning, match="two fields with this name"):
        table = read_every_way(source, rows="e", context={"n": "../n"}, **options)
    assert table["n"].to_pylist() == [["a"], ["outer"], ["b", "c"]] * 40


def test_a_replaced_context_value_need_not_fit_the_list():
    source = b"<r><n>outer</n><e><n>1</n><n>2</n></e></r>"
    with pytest.warns(rowmill.RowmillWarning, match="two fields with this name"):
        table = rowmill.read(source, rows="e", context={"n": "../n"}, types={"n": "list<int64>"})
    assert table["n"].to_pylist() == [[1, 2]]


@pytest.mark.parametrize("options", [{}, {"types": {"k": "raw"}}, {"filter": "k <> '1'"}])
def test_context_values_of_mixed_kinds_are_the_text_that_they_are_inside_a_row(options):
    keys = ["1", 1, 'a"b\\\n\x01é', True, "true", {"z": "q"}, "", None] * 40
    outside = json.dumps({"g": [{"k": k, "e": [{"x": 1}]} for k in keys]}, ensure_ascii=False)
    inside = json.dumps([{"k": k, "x": 1} for k in keys], ensure_ascii=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*strings keep their quotes")
        table = read_every_way(outside.encode(), rows="/g/e", context={"k": "../k"}, **options)
        assert table == rowmill.read(inside.encode(), **options)
