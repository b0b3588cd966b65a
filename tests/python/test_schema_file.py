"""Saved schemas."""

import json
import random

import pyarrow as pa
import pytest

import rowmill

EVERY_TYPE = [
    *map(pa.type_for_alias, ["string", "large_string", "bool", "float32", "float64", "date32"]),
    *(pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *map(pa.type_for_alias, ["time32[s]", "time32[ms]", "time64[us]", "time64[ns]"]),
    *(pa.timestamp(unit, zone) for unit in ("s", "ns") for zone in (None, "UTC", "Europe/Paris")),
    pa.decimal128(38, 10),
    pa.dictionary(pa.int32(), pa.string()),
    pa.struct([]),
    pa.large_list(pa.list_(pa.struct({'a "b", é\n': pa.int8(), "c": pa.list_(pa.string())}))),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "schema.json"


def test_every_type_survives_the_file_and_the_library(path):
    schema = pa.schema({f"c{i}": data_type for i, data_type in enumerate(EVERY_TYPE)})
    rowmill.save_schema(schema, path)
    assert rowmill.load_schema(path) == schema
    assert rowmill.read(b"{}", format="json", schema=path).schema == schema


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_an_edited_file_pins_the_types(path, encoding):
    source = b"zip,n\n1234,1\n"
    rowmill.save_schema(rowmill.scan(source).schema, path)
    edited = path.read_text().replace("int64", "string", 1)
    path.write_text(edited, encoding=encoding, newline="\r\n")
    assert rowmill.read(source, schema=str(path)).to_pylist() == [{"zip": "1234", "n": 1}]


def test_any_name_is_saved_and_loaded_as_json_spells_it(path):
    generator = random.Random(1)
    alphabet = 'a"\\/ \n\x01\x7f\x9b<>,:é\u202e\u2028日😀\U000e0041'
    names = ["".join(generator.choices(alphabet, k=n % 8)) + str(n) for n in range(300)]
    schema = pa.schema({name: pa.struct({name: pa.int8()}) for name in ["", *names]})
    rowmill.save_schema(schema, path)
    text = path.read_text()
    assert all(line.isprintable() for line in text.split("\n"))
    assert [column["name"] for column in json.loads(text)["columns"]] == schema.names
    assert rowmill.load_schema(path) == schema
    path.write_text(json.dumps(json.loads(text), sort_keys=True))
    assert rowmill.load_schema(path) == schema


def document(*columns, version=1):
    return json.dumps({"version": version, "columns": columns})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(version=3), "upgrade"),
        ("[]", "version"),
        (document(version="1"), "version"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
        ('{"version": 1,', "line 1"),
        (document({"name": "a"}), '"type"'),
        (document({"name": "a", "type": "flaot64"}), 'did you mean "float64"'),
        (document({"name": "a", "type": "decimal(99,0)"}), "precision"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(path, text, cause):
    path.write_text(text)
    with pytest.raises(rowmill.PlanError, match=cause) as caught:
        rowmill.scan(b"a\n1\n", schema=path)
    assert caught.value.path == str(path)
