"""lists, patterns in types, numbers, allow_empty, evolve and save_schema."""

import datetime
import json
import random
import warnings
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way, run_command

ONE_LINE = b"<orders><order><id>1</id><line><sku>a</sku></line></order></orders>"


def lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


@pytest.mark.parametrize("name", ["line", "order.line", "order/line", "/orders/order/line", "l*"])
def test_lists_takes_names_and_paths(name):
    assert rowmill.read(ONE_LINE, lists=[name]).to_pylist() == [{"id": 1, "line": [{"sku": "a"}]}]


@pytest.mark.parametrize("name", ["other/line", "/order/line", "absent"])
def test_lists_leaves_other_paths_alone(name):
    assert rowmill.read(ONE_LINE, lists=[name]).equals(rowmill.read(ONE_LINE))


def test_lists_wraps_lone_json_values():
    items = [{"b": 1}, [{"b": 2}, {"b": 3}], None, {}, [], {"b": 4}] * 3
    source = lines(*({"a": item, "t": 5, "z": 1} for item in items))
    table = read_every_way(source, lists=["a", "t"], types={"a.b": "int8"})
    assert table["a"].type == pa.list_(pa.struct([("b", pa.int8())]))
    expected = [[{"b": 1}], [{"b": 2}, {"b": 3}], None, [{"b": None}], [], [{"b": 4}]] * 3
    assert table["a"].to_pylist() == expected
    assert table["t"].to_pylist() == [[5]] * len(items)


@pytest.mark.parametrize("source", [b"<r><o><n>1</n></o><o/></r>", lines({"n": 1}, {})])
def test_lists_keeps_a_declared_type_for_the_items(source):
    table = read_every_way(source, lists=["n"], types={"n": "string"})
    assert table["n"].to_pylist() == [["1"], None]


def test_an_open_struct_infers_its_members():
    source = b'<r><o><l>x</l></o><o><l k="1">y</l></o></r>'
    table = read_every_way(source, types={"l": "list<struct>"})
    assert table["l"].to_pylist() == [[{"_text": "x", "k": None}], [{"_text": "y", "k": 1}]]
    table = read_every_way(lines({"l": {"k": 1}}, {"l": [{"k": 2}]}), types={"l": "list<struct>"})
    assert table["l"].to_pylist() == [[{"k": 1}], [{"k": 2}]]


def test_a_pattern_types_the_text_of_elements_at_any_depth():
    source = b'<s><e><Amt Ccy="EUR">5</Amt><Fee><Amt>1</Amt></Fee></e><e/></s>'
    row = read_every_way(source, types={"*.Amt._text": "decimal(18,2)"}).to_pylist()[0]
    assert row == {"Amt": {"Ccy": "EUR", "_text": 5}, "Fee": {"Amt": {"_text": 1}}}
    assert str(row["Fee"]["Amt"]["_text"]) == "1.00"


def test_a_plain_pattern_leaves_shapes_alone_and_the_longest_wins():
    source = lines({"a": {"x": 1, "n": [2]}, "b": 3, "c": 4}, {"b": "three"})
    table = read_every_way(source, types={"*": "string", "*.n": "int8", "c": "float64"})
    assert table.to_pylist()[0] == {"a": {"x": "1", "n": [2]}, "b": "3", "c": 4.0}
    assert table["b"][1].as_py() == "three"


def test_a_pattern_is_declared():
    with pytest.raises(rowmill.ParseError, match='"x" is not an int64'):
        rowmill.read(b"a_id,b\n1,2\nx,3\n", types={"*_id": "int64"})
    with pytest.raises(rowmill.PlanError, match="no such column"):
        rowmill.read(b"a,b\n1,2\n", types={"*_id": "int64"})
    source = b"a_id,b\n10,2\n9,3\n"
    assert rowmill.read(source, types={"*_id": "string"}, filter="a_id > '5'").num_rows == 1
    table = rowmill.read(b"a;b\n1,5;2\n1.000,25;3\n", types={"a*": "decimal(9,2)"})
    assert table["a"].to_pylist() == [Decimal("1.5"), Decimal("1000.25")]


def test_a_column_with_a_star_in_its_name_is_no_pattern():
    table = rowmill.read(b"n(*),n(x)\n1,2\n", types={"n(*)": "string"})
    assert table.schema.types == [pa.string(), pa.int64()]


def test_a_builder_takes_patterns_and_decimals():
    builder = rowmill.TableBuilder(types={"*_id": "int8"}, numbers="decimal")
    builder.append({"a_id": 1, "price": 1.25})
    assert builder.finish().schema.types == [pa.int8(), pa.decimal128(38, 2)]


def test_numbers_decimal():
    table = read_every_way(b"a,b,c\n1,7.95,0.5\n2,0.1,1e-60\n3,12,1\n", numbers="decimal")
    assert table.schema.types == [pa.int64(), pa.decimal128(38, 2), pa.float64()]
    assert list(map(str, table["b"])) == ["7.95", "0.10", "12.00"]
    assert table["c"].to_pylist() == [0.5, 1e-60, 1]


@pytest.mark.parametrize("source", [b"<feed/>", b"<other><a>1</a></other>", b'{"a": 1}'])
def test_allow_empty_gives_the_declared_columns(source):
    types = {"id": "int64", "price.amount": "float64"}
    table = rowmill.read(source, rows="entry", types=types, allow_empty=True, filter="id > 1")
    price = pa.struct([("amount", pa.float64())])
    assert table.equals(pa.schema([("id", pa.int64()), ("price", price)]).empty_table())


@pytest.mark.parametrize(
    "source", [b"<r><o><n>1</n><p/></o><o><n>2</n></o></r>", lines({"n": 1, "p": None}, {"n": 2})]
)
def test_allow_empty_makes_absent_columns_null(source):
    table = read_every_way(source, types={"p.q": "int8", "z": "date"}, allow_empty=True)
    assert table.schema.types == [pa.int64(), pa.struct([("q", pa.int8())]), pa.date32()]
    with pytest.raises(rowmill.PlanError, match="no such column"):
        rowmill.read(source, drop=["typo"], allow_empty=True)


def test_allow_empty_keeps_dots_in_the_names_of_csv():
    table = rowmill.read(b"a.b,c\n1,2\n", types={"a.b": "int8", "x.y": "int8"}, allow_empty=True)
    assert table.column_names == ["a.b", "c", "x.y"]


@pytest.mark.parametrize(
    ("start", "text", "widened"),
    [
        (pa.int32(), "2147483647", pa.int32()),
        (pa.int32(), "2147483648", pa.int64()),
        (pa.uint8(), "-1", pa.int64()),
        (pa.uint64(), "-1", pa.decimal128(38, 0)),
        (pa.int64(), "1.5", pa.float64()),
        (pa.int64(), "00420", pa.string()),
        (pa.float64(), "3", pa.float64()),
        (pa.float32(), "0.5", pa.float32()),
        (pa.float32(), "16777217", pa.float64()),
        (pa.decimal128(10, 2), "1.5", pa.decimal128(10, 2)),
        (pa.decimal128(10, 2), "1.125", pa.decimal128(38, 3)),
        (pa.string(), "1", pa.string()),
        (pa.large_string(), "1", pa.large_string()),
        (pa.binary(), "1", pa.binary()),
        (pa.bool_(), "1", pa.string()),
        (pa.date32(), "2024-03-01T10:00:00", pa.timestamp("us")),
        (pa.timestamp("us"), "2024-03-01", pa.timestamp("us")),
        (pa.timestamp("us"), "2024-03-01T10:00:00Z", pa.string()),
        (pa.timestamp("ms", "+01:00"), "2024-03-01T10:00:00.5Z", pa.timestamp("ms", "+01:00")),
        (pa.timestamp("ms"), "2024-03-01T10:00:00.0005", pa.timestamp("us")),
        (pa.time64("us"), "10:00:00", pa.time64("us")),
        (pa.time64("us"), "soon", pa.string()),
    ],
)
def test_evolve_widens_only_as_needed(start, text, widened):
    source = f"b,a\n1,\n2,{text}\n".encode()
    table = rowmill.read(source, schema=pa.schema([("a", start)]), evolve=True)
    assert table.schema == pa.schema([("a", widened), ("b", pa.int64())])
    assert table["a"][1] == rowmill.read(source, types={"a": widened})["a"][1]


@pytest.mark.parametrize("flatten", [False, True])
def test_evolve_keeps_shapes_and_order(flatten):
    first = b'<r><o><a c="x">1.5</a><l>1</l><l>2</l><s><p>1</p><q>2</q></s></o><o/></r>'
    second = b"<r><o><new>1</new><s><q>3</q></s><l>3</l><a>2</a></o><o/></r>"
    start = rowmill.read(first, flatten=flatten).schema
    table = read_every_way(second, schema=start, evolve=True, flatten=flatten)
    assert table.schema == start.append(pa.field("new", pa.int64()))
    assert table.flatten()["a._text"][0].as_py() == 2
    assert table["l"][0].as_py() == [3]


def test_evolve_lets_options_name_absent_columns():
    start = pa.schema([("a", pa.int8()), ("b", pa.int8()), ("c", pa.int8()), ("d", pa.int8())])
    options = {"drop": ["b"], "rename": {"old": "c"}, "types": {"d": "date"}, "filter": "c IS NULL"}
    table = rowmill.read(lines({"a": 1}, {"a": 2}), schema=start, evolve=True, **options)
    assert table.schema == pa.schema([("a", pa.int8()), ("c", pa.int8()), ("d", pa.date32())])
    assert table.num_rows == 2


def test_evolve_warns_of_a_new_shape():
    start = pa.schema([("l", pa.int64())])
    with pytest.warns(match='"l" has a list where schema has a plain value'):
        table = rowmill.read(b"<r><o><l>1</l><l>2</l></o><o/></r>", schema=start, evolve=True)
    assert table["l"].to_pylist() == [[1, 2], None]


def test_a_stream_takes_a_known_column_that_its_sample_lacks():
    class Pipe:
        chunks = iter([lines({"a": 1}) * 120_000, lines({"b": {"c": 1}})])

        def read(self, size, left=bytearray()):  # noqa: B008
            left += b"" if left else next(self.chunks, b"")
            taken, left[:size] = bytes(left[:size]), b""
            return taken

    start = pa.schema([("b", pa.struct([("c", pa.int64())])), ("a", pa.int64())])
    table = rowmill.scan(Pipe(), schema=start, evolve=True).batches().read_all()
    assert table.slice(120_000).to_pylist() == [{"b": {"c": 1}, "a": None}]


def test_the_command_evolves_one_file_over_a_series(tmp_path):
    saved = tmp_path / "schema.json"
    flags = ["--schema", saved, "--evolve", "--save-schema", saved]
    for name, text in [("may", "id,note\n1,x\n"), ("june", "tax,id\n2,2.5\n")]:
        (tmp_path / f"{name}.csv").write_text(text)
        done = run_command("convert", tmp_path / f"{name}.csv", tmp_path / "out.parquet", *flags)
        assert done.returncode == 0, done.stderr
    expected = pa.schema([("id", pa.float64()), ("note", pa.string()), ("tax", pa.int64())])
    assert rowmill.load_schema(saved) == pq.read_schema(tmp_path / "out.parquet") == expected


@pytest.mark.parametrize(
    "consume", [rowmill.Scan.to_arrow, rowmill.Scan.count, lambda scan: scan.batches().read_all()]
)
def test_save_schema_follows_only_a_success(tmp_path, consume):
    saved = tmp_path / "schema.json"
    with pytest.raises(rowmill.ParseError):
        consume(rowmill.scan(b"a,b\nx,1\n", types={"a": "int8"}, save_schema=saved))
    rowmill.inspect(b"a,b\n1,1\n", schema=saved, evolve=True, save_schema=saved)
    assert not saved.exists()
    consume(rowmill.scan(b"a,b\n1,x\n", save_schema=saved))
    assert rowmill.load_schema(saved).types == [pa.int64(), pa.string()]


def test_save_schema_replaces_no_input_or_output(tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.parquet"
    source.write_text("a,b\n1,2\n")
    with pytest.raises(rowmill.PlanError, match="also an input"):
        rowmill.read(source, save_schema=source)
    with pytest.raises(rowmill.PlanError, match="also the save_schema file"):
        rowmill.scan(source, save_schema=output).write(output)


@pytest.mark.parametrize(
    ("column", "version"),
    [(pa.list_(pa.int8()), 1), (pa.binary(), 2), (pa.list_(pa.map_(pa.string(), pa.int8())), 2)],
)
def test_the_first_version_is_written_where_it_suffices(tmp_path, column, version):
    path, schema = tmp_path / "schema.json", pa.schema([("a", column)])
    rowmill.save_schema(schema, path)
    assert json.loads(path.read_text())["version"] == version
    assert rowmill.load_schema(path) == schema


# Laws

PLAIN_VALUES = [["1", "25", "-3"], ["1.5", "0.125"], ["x", "007"], ["2024-03-01"], ["true"]]


def random_element(generator, name, depth):
    if depth == 0 or generator.random() < 0.6:
        # A name mostly keeps its kind of value, so that not every column ends as text.
        kinds = PLAIN_VALUES if generator.random() < 0.1 else [PLAIN_VALUES[ord(name) % 5]]
        attribute = ' k="7"' * (generator.random() < 0.2)
        return f"<{name}{attribute}>{generator.choice(generator.choice(kinds))}</{name}>"
    names = sorted(generator.choices("abcde", k=generator.randint(1, 3)))
    return f"<{name}>{''.join(random_element(generator, one, depth - 1) for one in names)}</{name}>"


def values_of(value, path=()):
    """Each value with its path, whatever lists and text members are around it."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from values_of(member, path if name == "_text" else (*path, name))
    elif isinstance(value, list):
        for item in value:
            yield from values_of(item, path)
    elif isinstance(value, bool | datetime.date):
        yield path, str(value).lower()
    elif value is not None:
        yield path, str(value).removesuffix(".0")


def check_extends(old, new):
    """The members of `old` lead those of `new`, and no list or struct is given up."""
    if pa.types.is_list(old):
        assert pa.types.is_list(new)
        check_extends(old.value_type, new.value_type)
    elif pa.types.is_list(new):
        check_extends(old, new.value_type)
    elif pa.types.is_struct(old):
        assert [one.name for one in new][: old.num_fields] == [one.name for one in old]
        for before, after in zip(old, new, strict=False):
            check_extends(before.type, after.type)


@pytest.mark.parametrize("seed", range(20))
def test_evolving_over_files_loses_no_value_and_keeps_the_order(seed):
    generator = random.Random(seed)
    files = [
        f"<r>{''.join(random_element(generator, 'o', 3) for _ in range(2))}</r>".encode()
        for _ in range(5)
    ]
    schema = pa.schema([])
    for file in files:
        with warnings.catch_warnings(action="ignore"):
            table = rowmill.read(file, rows="/r/o", schema=schema, evolve=True)
        texts = rowmill.read(file, rows="/r/o", infer="none").to_pylist()
        for row, text in zip(table.to_pylist(), texts, strict=True):
            assert sorted(values_of(row)) == sorted(values_of(text))
        check_extends(pa.struct(schema), pa.struct(table.schema))
        schema = table.schema
    # The last schema fits every file, without a warning.
    for file in files:
        again = rowmill.read(file, rows="/r/o", schema=schema, evolve=True, chunk_size=7)
        assert again.schema == schema
