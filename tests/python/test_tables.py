"""Related tables: their names, their options, and the folder that they are written to."""

import gzip
import io
import json
import os
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import run_command

OSM = b"""<osm version="0.6"><bounds minlat="1.5"/>
<node id="7"><tag k="a" v="x"/><tag k="b" v="y"/></node><node id="9"/>
<way id="3"><nd ref="7"/><nd ref="9"/><tag k="c" v="z"/></way><way id="4"><nd ref="9"/></way>
<note>end</note></osm>"""


def read(source, **options):
    """The rows of each table without their keys, which must not depend on tuning."""
    tables = rowmill.read_tables(source, **options)
    for tuning in ({"threads": 1, "chunk_size": 16}, {"threads": 3, "chunk_size": 50}):
        assert rowmill.read_tables(source, **options, **tuning) == tables
    keys = ("_id", "_parent_id", "_index")
    return {
        name: [{k: v for k, v in row.items() if k not in keys} for row in table.to_pylist()]
        for name, table in tables.items()
    }


def written(folder):
    return {path.stem: pq.ParquetFile(path).read() for path in folder.glob("*.parquet")}


def test_a_document_has_a_table_for_each_repeat():
    assert read(OSM) == {
        "_document": [{"version": 0.6, "bounds__minlat": 1.5, "note": "end"}],
        "node": [{"id": 7}, {"id": 9}],
        "node__tag": [{"k": "a", "v": "x"}, {"k": "b", "v": "y"}],
        "way": [{"id": 3, "tag__k": "c", "tag__v": "z"}, {"id": 4, "tag__k": None, "tag__v": None}],
        "way__nd": [{"ref": 7}, {"ref": 9}, {"ref": 9}],
    }


@pytest.mark.parametrize(
    ("source", "names"),
    [
        (b'{"a": {"x": [1]}, "b": {"x": [2], "y": [3]}}', ["_document", "a__x", "b__x", "y"]),
        (b'{"a": [[1], [2]], "e": []}', ["_document", "a", "a__value", "e"]),
        (b'[{"t": [1]}]', ["rows", "rows__t"]),
        (b'{"s": {"t": [1]}}\n{"s": null}\n', ["rows", "rows__s__t"]),
        (b"a,b\n1,2\n", ["rows"]),
        (b"<r/>", ["_document"]),
        (b'{"_document": [1]}', ["_document", "_document_2"]),
        (b"<r><p><p/><p><p/><p/></p></p><p/></r>", ["_document", "p", "p__p", "p__p__p"]),
    ],
)
def test_names(source, names):
    assert list(read(source)) == names


def test_a_field_keeps_its_value_beside_the_key_of_its_name():
    table = rowmill.read_tables(b'{"_id": "x", "a__b": 1, "a": {"b": 2}}\n' * 2)["rows"]
    assert table.to_pylist()[1] == {"_id": 2, "_id_2": "x", "a__b": 1, "a__b_2": 2}


def test_text_among_the_records_is_kept():
    assert read(b"<r>one<a>1</a>two<a>2</a>three</r>")["_text"] == [
        {"value": text} for text in ("one", "two", "three")
    ]


def test_objects_keyed_by_ids_are_tables():
    users = {"u1": {"n": 1}, "u2": {"n": 2}}
    expected = [{"_key": "u1", "n": 1}, {"_key": "u2", "n": 2}]
    assert read(json.dumps({"users": users}).encode())["users"] == expected
    assert read(json.dumps(users).encode())["rows"] == expected
    assert read(json.dumps({"users": users}).encode(), rows="users/*") == {"users": expected}
    assert read(b'{"cloud": {"ec2": {"n": 1}}}') == {"_document": [{"cloud__ec2__n": 1}]}
    declared = read(b'{"m": {"a": 1, "b": 2}}', types={"m": "map<int8>"})
    assert declared["m"] == [{"_key": "a", "value": 1}, {"_key": "b", "value": 2}]


def test_a_wide_object_is_one_table_and_not_one_for_each_key(tmp_path):
    names = ["".join(chr(97 + int(digit)) for digit in str(i)) for i in range(150)]
    source = json.dumps({"by": {name: {"t": [1]} for name in names}}).encode()
    limits = {"max_columns": 290, "max_tables": 120}
    assert list(read(source, **limits)) == ["_document", "by", "by__t"]
    rowmill.scan(source, **limits).write(tmp_path, tables=True)
    assert written(tmp_path)["by"]["_key"].to_pylist() == names


def test_rows_chooses_the_tables():
    scan = rowmill.scan(OSM, rows="node|way")
    tables = scan.to_tables()
    assert list(tables) == ["node", "node__tag", "way", "way__nd"]
    assert tables["node"].column_names == ["_id", "id"]
    assert tables["node"].schema.metadata is None
    assert scan.report.left_out == {"/osm/@version": 1, "/osm/bounds/@minlat": 1, "/osm/note": 1}
    assert read(OSM, rows="way", filter="id = 4", drop="tag", context={"v": "../@version"}) == {
        "way": [{"v": 0.6, "id": 4}],
        "way__nd": [{"ref": 9}],
    }


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (b'{"v": 1, "t": "a"}\n{"t": "b", "v": "x"}\n{"t": "a", "v": 2}\n', {}),
        (b"t,v\na,1\nb,x\na,2\n", {}),
        (b't=a v=1\nv=x t="\\u0062"\nt=a v=2\n', {}),
        (b"a 1\nb x\na 2\n", {"pattern": r"(?P<t>\w) (?P<v>\w)"}),
        (b"#Version: 1.0\n#Fields: t v\na 1\n#Fields: v t\nx b\n2 a\n", {}),
        (b'<r><e t="a" v="1"/><e t="b" v="x"/><e t="a" v="2"/></r>', {"rows": "e"}),
        (b"<r><e><v>1</v><t>a</t></e><e><v>x</v><t>b</t></e><e><v>2</v><t>a</t></e></r>", {}),
        (b'{"e": [{"t": "a", "v": 1}, {"t": "b", "v": "x"}, {"t": "a", "v": 2}]}', {}),
    ],
)
def test_split_by_gives_each_value_its_own_schema(source, options):
    tables = read(source, split_by="t", **options)
    tables.pop("_document", None)
    assert tables == {"a": [{"t": "a", "v": 1}, {"t": "a", "v": 2}], "b": [{"t": "b", "v": "x"}]}


def test_split_by_divides_a_detected_log():
    line = b'10.0.0.1 - %s [01/Mar/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 %d\n'
    source = b"".join(line % (user, i) for i, user in enumerate([b"ann", b"-", b"bo", b"ann"]))
    rows = rowmill.read(source).to_pylist()
    expected = {"ann": [rows[0], rows[3]], "rows": [rows[1]], "bo": [rows[2]]}
    assert read(source, split_by="user") == expected


@pytest.mark.parametrize("name", ["t", "Sheet.t"])
def test_split_by_divides_the_sheets_that_have_its_column(name):
    book = openpyxl.Workbook()
    for row in [("v", "t"), (1, "a"), ("x", 7), (2.5, None), (2, "a")]:
        book.active.append(row)
    other = book.create_sheet("Other")
    other.append(["n"])
    other.append([5])
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue(), split_by=name) == {
        "a": [{"v": 1, "t": "a"}, {"v": 2, "t": "a"}],
        "7": [{"v": "x", "t": 7}],
        "Sheet": [{"v": 2.5, "t": None}],
        "Other": [{"n": 5}],
    }


@pytest.mark.parametrize("give", [list, iter])
def test_split_by_divides_rows_from_python(give):
    rows = [{"v": [1, 2], "e": {"t": 'a"'}}, {"e": {"t": 7}, "v": "x"}, {"e": None, "v": 0.5}]
    tables = rowmill.from_rows(give(rows), split_by="e.t").to_tables()
    assert list(tables) == ['a"', 'a"__v', "7", "rows"]
    assert tables['a"__v']["value"].to_pylist() == [1, 2]
    assert tables["7"].to_pylist() == [{"_id": 1, "e__t": 7, "v": "x"}]
    assert tables["rows"]["v"].to_pylist() == [0.5]


@pytest.mark.parametrize(
    "source", [b't="a\\u0000b"\nt="a\\u0000c"\n', b'{"t": "a\\u0000b"}\n{"t": "a\\u0000c"}\n']
)
def test_a_zero_byte_does_not_end_the_name_of_a_table(source):
    assert list(read(source, split_by="t")) == ["a\\u0000b", "a\\u0000c"]


def test_split_by_follows_a_path_and_keeps_rows_without_a_value():
    source = b'{"entry": [{"r": {"type": "P"}}, {"r": {"n": 1}}]}'
    assert read(source, split_by="r__type") == {
        "_document": [{}],
        "entry": [{"r__n": 1}],
        "P": [{"r__type": "P"}],
    }


@pytest.mark.parametrize(
    ("start", "row", "end", "options"),
    [
        (b"", b'{"t": "t%d", "v": %d}\n', b"", {}),
        (b"t,v\n", b"t%d,%d\n", b"", {}),
        (b"", b"t=t%d v=%d\n", b"", {}),
        (b"<r>", b'<e t="t%d" v="%d"/>', b"</r>", {"rows": "e"}),
    ],
)
def test_a_row_takes_no_memory_in_the_other_tables(tmp_path, start, row, end, options):
    paths = [tmp_path / "a", tmp_path / "b"]
    for path in paths:
        path.write_bytes(start + b"".join(row % (i % 500, i) for i in range(20_000)) + end)
    tables = rowmill.read_tables(paths, split_by="t", file_column="file", threads=1, **options)
    assert len(tables) == 500
    assert tables["t7"]["v"].to_pylist() == [*range(7, 20_000, 500)] * 2
    assert tables["t7"]["file"].to_pylist() == [str(path) for path in paths for _ in range(40)]
    # A batch ends when it has used up its share of memory.
    assert tables["t7"]["v"].num_chunks <= 2


def test_options_name_columns_by_their_table():
    tables = read(
        OSM,
        types={"way__nd.ref": "string", "_document.bounds__minlat": "string"},
        rename={"way.tag__k": "key", "node": "point"},
        drop=["way.tag__v", "point__tag"],
        order=["way.key"],
    )
    assert list(tables) == ["_document", "point", "way", "way__nd"]
    assert tables["_document"][0]["bounds__minlat"] == "1.5"
    assert list(tables["way"][0].items()) == [("key", "c"), ("id", 3)]
    assert tables["way__nd"][0] == {"ref": "7"}
    source = b'{"d": {"o": [{"n": 1, "t": [1, 2]}]}}'
    assert read(source, types={"o__t.value": "string"}, columns=["o__t.value", "o._id"]) == {
        "_document": [{}],
        "o": [{}],
        "o__t": [{"value": "1"}, {"value": "2"}],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"carry": "way.nothing"}, "no table has it"),
        ({"keep_nested": "nothing"}, "no table has it"),
        ({"split_by": "nothing"}, "no row has a value"),
        ({"types": {"id": "string"}}, "several tables"),
        ({"filter": "version > 0"}, "give rows"),
        ({"rows": "node|way", "keep_nested": "node"}, "a table without a parent"),
    ],
)
def test_options_that_mean_nothing_are_refused(options, message):
    with pytest.raises(rowmill.PlanError, match=message):
        rowmill.read_tables(OSM, **options)


def test_the_options_of_tables_are_refused_for_one_table():
    with pytest.raises(rowmill.PlanError, match="read_tables"):
        rowmill.read(OSM, carry="id")


def test_the_warning_of_values_left_out_names_tables():
    with pytest.warns(rowmill.RowmillWarning, match="tables keeps all"):
        rowmill.read(OSM)


def test_keep_nested_joins_the_parts_of_a_list():
    assert read(OSM, keep_nested=["node", "way.nd"], drop=["tag__k", "node.tag"])["_document"][0][
        "node"
    ] == [{"id": 7}, {"id": 9}]


def test_a_pivot_applies_above_the_records_too():
    expected = {"_document": [{"a": 1, "b": 2}], "e": [{"c": 3}, {"c": 4}]}
    pairs = [f'<t k="{k}" v="{v}"/>' for k, v in zip("abcc", "1234", strict=True)]
    source = "<r>{}{}<e>{}</e><e>{}</e></r>".format(*pairs).encode()
    assert read(source, pivot={"t": ("@k", "@v")}) == expected
    a, b, c, d = ({"k": k, "v": v} for k, v in zip("abcc", range(1, 5), strict=True))
    source = json.dumps({"t": [a, b], "e": [{"t": [c]}, {"t": [d]}]}).encode()
    assert read(source, pivot={"t": ("k", "v")}) == expected


def test_a_bad_record_is_skipped_alone():
    source = b"<r><a><b>1</b><b>2</b></a><a><b>3</b><b>x</c></a><a><b>4</b></a><z>1</z></r>"
    with pytest.warns(rowmill.RowmillWarning, match="skipped 1 record"):
        tables = read(source, on_error="skip")
    assert tables == {
        "_document": [{"z": 1}],
        "a": [{}, {}],
        "a__b": [{"value": v} for v in (1, 2, 4)],
    }


def test_a_report_keeps_its_headers_footers_and_subreports():
    def area(tag, name, value, inner=""):
        field = f'<Field Name="o" FieldName="{{{name}}}"><Value>{value}</Value></Field>'
        return f"<{tag}><Section>{field}{inner}</Section></{tag}>"

    sub = (
        f'<Subreport Name="Pay">{area("Details", "p", 5)}{area("ReportFooter", "t", 6)}</Subreport>'
    )
    group = area("GroupHeader", "g", "x") + area("Details", "d", 1, sub) + area("Details", "d", 2)
    source = (
        f"<CrystalReport>{area('ReportHeader', 'h', 'T', '<CrossTab><Cell>8</Cell></CrossTab>')}"
        f"<Group>{group}{area('GroupFooter', 's', 3)}</Group></CrystalReport>"
    ).encode()
    assert read(source, carry="GroupFooter__s") == {
        "_document": [{"ReportHeader__h": "T", "ReportHeader__CrossTab__Cell": 8}],
        "Group": [{"GroupHeader__g": "x", "GroupFooter__s": 3}],
        "Group__Details": [
            {"d": 1, "Pay__ReportFooter__t": 6, "Group__GroupFooter__s": 3},
            {"d": 2, "Pay__ReportFooter__t": None, "Group__GroupFooter__s": 3},
        ],
        "Group__Details__Pay__Details": [{"p": 5, "Group__GroupFooter__s": 3}],
    }
    with pytest.warns(rowmill.RowmillWarning, match="Pay/ReportFooter .without rows"):
        chosen = read(source, rows="Details|GroupFooter")
    assert list(chosen) == ["Details", "Details__Pay", "GroupFooter"]


class Pipe(io.RawIOBase):
    def __init__(self, data):
        self.readinto = io.BytesIO(data).readinto

    def readable(self):
        return True


@pytest.mark.parametrize("to", ["parquet", "csv"])
def test_late_changes_give_the_tables_of_a_whole_read(tmp_path, to):
    rows = b"<e><n>1</n><t>a</t></e>" * 50_000
    source = b"<r><s>%b<e><n>2.5</n><t>b</t><t>c</t><u>1</u></e><id>9</id></s><s/></r>" % rows
    scan = rowmill.scan(Pipe(gzip.compress(source)), carry="s.id", chunk_size="256KiB")
    scan.write(tmp_path, tables=True, to=to)
    tables = rowmill.read_tables(source, carry="s.id")
    assert list(tables) == ["_document", "s", "s__e", "s__e__t"]
    assert tables["s__e__t"]["s__id"].unique().to_pylist() == [9]
    for name, table in tables.items():
        path = tmp_path / f"{name}.{to}"
        assert (pq.read_table(path) if to == "parquet" else rowmill.read(path)) == table


def test_a_late_column_takes_no_second_pass(tmp_path):
    source = b'{"n": 1}\n' * 150_000 + b'{"n": 2.5, "t": [1], "u": "x"}\n'
    report = rowmill.scan(source, chunk_size="256KiB").write(tmp_path, tables=True)
    assert (report.passes, report.rows_kept) == (1, 150_002)
    assert written(tmp_path) == rowmill.read_tables(source)


def test_too_many_tables_are_refused_before_the_rest_is_read(tmp_path):
    source = b"".join(b'{"t": "t%d"}\n' % i for i in range(1001)) + b"{}\n" * 10**6 + b"{"
    scan = rowmill.scan(source, split_by="t")
    for attempt in (scan.to_tables, lambda: scan.write(tmp_path / "out", tables=True)):
        with pytest.raises(rowmill.LimitError, match="more than 1000 tables"):
            attempt()
    assert not os.listdir(tmp_path)


def test_no_name_leaves_the_folder(tmp_path):
    names = ["../up", "/abs", ".", "a%2Fb", "a/b", "-x", "", "é" * 300, "é" * 301, "nul\0"]
    source = json.dumps({name: [1] for name in names}).encode()
    rowmill.scan(source).write(tmp_path / "out", tables=True)
    assert os.listdir(tmp_path) == ["out"]
    files = os.listdir(tmp_path / "out")
    assert len(files) == len(names) + 1
    assert {"%2E.%2Fup.parquet", "a%252Fb.parquet", "a%2Fb.parquet"} < set(files)


def test_a_failure_leaves_no_folder_and_an_old_one_as_it_was(tmp_path):
    bad = rowmill.scan(OSM[:-3])
    with pytest.raises(rowmill.ParseError):
        bad.write(tmp_path / "out", tables=True)
    assert not os.listdir(tmp_path)
    rowmill.scan(OSM).write(tmp_path / "out", tables=True)
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    with pytest.raises(rowmill.ParseError):
        bad.write(tmp_path / "out", tables=True)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_a_second_write_removes_only_the_tables_that_it_cuts_off(tmp_path):
    rowmill.scan(OSM).write(tmp_path, tables=True)
    (tmp_path / "notes.txt").write_text("mine")
    pq.write_table(pa.table({"a": [1]}), tmp_path / "mine.parquet")
    with pytest.warns(rowmill.RowmillWarning, match="also holds mine.parquet"):
        rowmill.scan(b'{"x": [1]}').write(tmp_path, tables=True)
    assert sorted(os.listdir(tmp_path)) == [
        "_document.parquet",
        "mine.parquet",
        "notes.txt",
        "x.parquet",
    ]


def test_an_input_is_not_replaced(tmp_path):
    (tmp_path / "rows.csv").write_text("a\n1\n")
    with pytest.raises(rowmill.PlanError, match="also an input"):
        rowmill.scan(tmp_path / "rows.csv").write(tmp_path, tables=True, to="csv")
    assert os.listdir(tmp_path) == ["rows.csv"]


def test_the_options_of_a_write_apply_to_each_file(tmp_path):
    scan = rowmill.scan(OSM)
    scan.write(tmp_path / "a", tables=True, to="jsonl", compression="gzip")
    assert rowmill.read(tmp_path / "a/way__nd.jsonl.gz")["ref"].to_pylist() == [7, 9, 9]
    scan.write(tmp_path / "b", tables=True, row_group_size=2, bloom_filters=["way.id"])
    assert pq.ParquetFile(tmp_path / "b/way__nd.parquet").num_row_groups == 2
    with pytest.raises(rowmill.PlanError, match="no table has"):
        scan.write(tmp_path / "c", tables=True, bloom_filters=["way.ref"])


def test_the_command_converts_a_pipe_and_draws_the_tables(tmp_path):
    done = run_command("convert", "-", f"{tmp_path}/out/", "--tables", stdin=OSM)
    assert b"wrote 10 rows" in done.stderr
    assert written(tmp_path / "out") == rowmill.read_tables(OSM)
    drawn = run_command("inspect", "-", "--tables", stdin=OSM).stdout.decode()
    assert "\n      way__nd    3 rows" in drawn


@pytest.mark.slow
@pytest.mark.parametrize(
    "parts",
    [
        ("<r><s><id>1</id>", "<e><n>12345</n><t>some text</t></e>", "<end>2</end></s><s/></r>"),
        ('[{"id": 1, "e": [', '{"n": 12345, "t": "some text"},', '{}], "end": 2}]'),
    ],
)
def test_ten_million_children_take_bounded_memory(tmp_path, parts):
    with open(tmp_path / "in", "w") as file:
        file.writelines([parts[0], *[parts[1] * 10_000] * 1000, parts[2]])
    code = (
        "import rowmill; rowmill.scan('in', memory='64MiB', carry='end').write('out', tables=True);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)) < 128 * 1024
    children = pq.read_table(next((tmp_path / "out").glob("*__e.parquet")))
    assert children["_index"][9_999_999].as_py() == 9_999_999
    assert children.columns[-1].unique().to_pylist() == [2]
