"""Every case runs against each database."""

import datetime
import decimal
import json
import math
import sqlite3
import subprocess
import sys
import traceback
import warnings

import adbc_driver_postgresql.dbapi
import duckdb
import pyarrow as pa
import pytest

import rowmill

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")


class Database:
    def __init__(self, kind, target, connect):
        self.kind, self.target, self._connect = kind, target, connect

    def query(self, statement):
        connection = self._connect(self.target)
        try:
            cursor = connection.cursor()
            cursor.execute(statement)
            rows = cursor.fetchall() if statement.startswith("SELECT") else None
            connection.commit()
            cursor.close()
            return rows
        finally:
            connection.close()

    def load(self, data, table="t", if_exists=None, **options):
        return rowmill.scan(data, **options).write(self.target, table=table, if_exists=if_exists)


@pytest.fixture(params=["duckdb", "sqlite", "postgresql"])
def database(request, tmp_path):
    kind = request.param
    if kind == "postgresql":
        url = request.getfixturevalue("postgres_url")
        return Database(kind, url, adbc_driver_postgresql.dbapi.connect)
    connect = duckdb.connect if kind == "duckdb" else sqlite3.connect
    return Database(kind, str(tmp_path / f"main.{kind}"), connect)


def test_the_command_names_the_table_after_its_input(database, tmp_path):
    (tmp_path / "orders.csv").write_text('id,total,paid,note\n1,2.5,true,""\n2,,false,ü\n')
    command = [sys.executable, "-m", "rowmill", "convert", tmp_path / "orders.csv", database.target]
    summary = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert "wrote 2 rows" in summary and "hunter" not in summary
    assert database.query("SELECT * FROM orders") == [(1, 2.5, True, ""), (2, None, False, "ü")]


def test_names_stay_text(database):
    name = "a\"; DROP TABLE b; -- %s ? $1 .x'"
    database.load(json.dumps([{name: 1}]).encode(), table=name)
    database.load(json.dumps([{name: 2.0}]).encode(), table=name, if_exists="append")
    quoted = '"' + name.replace('"', '""') + '"'
    assert database.query(f"SELECT {quoted} FROM {quoted}") == [(1,), (2,)]


def test_names_that_the_database_would_merge_or_refuse(database):
    row = {"id": 1, "Id": 2, "xmin": 3, "é" * 40 + "a": 4, "é" * 40 + "b": 5}
    with pytest.warns(rowmill.RowmillWarning, match='"Id" is "Id_2"|"xmin" is "xmin_2"'):
        database.load(json.dumps([row]).encode())
    assert database.query("SELECT * FROM t") == [(1, 2, 3, 4, 5)]


def test_if_exists(database):
    database.load(b"a,b\n1,x\n")
    with pytest.raises(rowmill.PlanError, match="if_exists"):
        database.load(b"a,b\n2,y\n")
    database.load(b"b,a\ny,2\n", if_exists="append")
    database.load(b"a\n3.0\n", if_exists="append")
    database.load(b"a,b\n,4\n", if_exists="append")
    rows = [(1, "x"), (2, "y"), (3, None), (None, "4")]
    assert database.query("SELECT * FROM t") == rows
    for data in b"a\n00420\n", b"c\n1\n":
        with pytest.raises(rowmill.SchemaError):
            database.load(data, if_exists="append")
    assert database.query("SELECT * FROM t") == rows
    database.load(b"c\n1\n", if_exists="replace")
    assert database.query("SELECT * FROM t") == [(1,)]


@pytest.mark.parametrize(
    "sql_type, value", [("bigint", "2.5"), ("double precision", "9007199254740993")]
)
def test_an_append_keeps_a_value_or_fails(database, sql_type, value):
    database.query(f"CREATE TABLE t (a {sql_type})")
    try:
        database.load(f"a\n{value}\n".encode(), if_exists="append")
    except rowmill.SchemaError as error:
        assert value in str(error) and database.query("SELECT * FROM t") == []
    else:
        assert database.query("SELECT * FROM t") == [(json.loads(value),)]


LONG = b"a,b\n" + (b"1," + b"x" * 1000 + b"\n") * 18_000


def test_a_failed_load_changes_nothing(database):
    database.load(b"a,b\n7,x\n")
    for if_exists in "replace", "append":
        with pytest.raises(rowmill.ParseError):
            database.load(LONG + b"1,2,3\n", if_exists=if_exists)
    with pytest.raises(rowmill.Error, match="Id_2|xmin_2"):
        database.load(b"id,Id,xmin\n1,2,3\n", if_exists="replace", strict=True)
    assert database.query("SELECT * FROM t") == [(7, "x")]


@pytest.mark.parametrize("name", ["new.duckdb", "new.sqlite"])
def test_a_failed_load_leaves_no_new_file(tmp_path, name):
    with pytest.raises(rowmill.ParseError):
        rowmill.scan(LONG + b"1,2,3\n").write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_late_value_starts_the_load_again(database):
    with pytest.warns(rowmill.RowmillWarning, match="again"):
        database.load(LONG + b"2.5,y\n")
    assert database.query("SELECT count(*), sum(a) FROM t") == [(18_001, 18_002.5)]


def parse_json(value):
    return json.loads(value) if isinstance(value, str) else value


def parse_time(value):
    return datetime.datetime.fromisoformat(value) if isinstance(value, str) else value


@pytest.mark.parametrize(
    "declared, value, parse, expected",
    [
        ("int8", -128, int, -128),
        ("uint32", 2**32 - 1, int, 2**32 - 1),
        ("uint64", 2**64 - 1, int, 2**64 - 1),
        ("float32", 0.5, float, 0.5),
        ("float64", "NaN", lambda value: math.isnan(float(value)), True),
        ("float64", "-Infinity", float, -math.inf),
        ("decimal(38,30)", "1e-30", decimal.Decimal, decimal.Decimal("1e-30")),
        ("decimal(38,0)", "-" + "9" * 38, int, -int("9" * 38)),
        ("string", "a\0b", lambda text: text if isinstance(text, str) else text.decode(), "a\0b"),
        ("binary", "\0ü", bytes, "\0ü".encode()),
        ("date", "0001-01-01", str, "0001-01-01"),
        ("time", "23:59:59.999999", str, "23:59:59.999999"),
        ("timestamp[s]", "1969-12-31T23:59:59", parse_time, parse_time("1969-12-31T23:59:59")),
        ("timestamp[us]", "0001-01-01T00:00:00.5", parse_time, parse_time("0001-01-01T00:00:00.5")),
        ("timestamp[ns,UTC]", "2024-01-01T00:00:00.123456789Z", str, None),
        ("list<int64>", [1, None], parse_json, None),
        ("list<string>", ["a\0"], parse_json, None),
        ("map<int64>", {"k": 1}, lambda value: dict(parse_json(value)), None),
        (None, {"a": [{"b": '"\n'}], "A": None}, parse_json, None),
    ],
    ids=str,
)
def test_no_value_is_changed(database, declared, value, parse, expected):
    data = json.dumps([{"n": 1, "v": value}, {"n": 2}]).encode()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        database.load(data, types={"v": declared} if declared else None)
    (first,), (second,) = database.query("SELECT v FROM t ORDER BY n")
    assert (parse(first), second) == (value if expected is None else expected, None)


def test_a_type_that_is_lacking_is_warned_of(database):
    with pytest.warns(rowmill.RowmillWarning, match=r'\.at" \(timestamp.*\) is stored as text'):
        database.load(b"at,kind\n2024-01-01T00:00:00.123456789Z,x\n", dictionary=["kind"])
    assert database.query("SELECT kind FROM t") == [("x",)]


@pytest.mark.parametrize("output", ["{stem}.duckdb", "memory://box/a.sqlite"])
def test_a_database_file_is_one_local_path(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rowmill.PlanError, match="one file on this machine"):
        rowmill.scan(b"a\n1\n").write(output)
    assert not list(tmp_path.iterdir())


def test_related_tables_load_together_or_not_at_all(database):
    orders = [{"id": n, "items": [{"n": n}, {"n": 0}]} for n in range(3)]
    scan = rowmill.scan(json.dumps(orders).encode())
    database.query("CREATE TABLE rows__items (a integer)")
    with pytest.raises(rowmill.PlanError, match="rows__items"):
        scan.write(database.target, tables=True)
    database.query("DROP TABLE rows__items")
    scan.write(database.target, tables=True)
    join = 'SELECT id, n FROM "rows" r JOIN rows__items i ON r._id = _parent_id ORDER BY i._id'
    assert database.query(join) == [(0, 0), (0, 0), (1, 1), (1, 0), (2, 2), (2, 0)]
    with pytest.raises(rowmill.PlanError, match="_id"):
        scan.write(database.target, tables=True, if_exists="append")


def test_late_changes_of_related_tables(tmp_path):
    early = json.dumps({"a": 1, "d": 1, "t": None, "pad": "x" * 1000}).encode() + b"\n"
    data = early * 3000 + b'{"a": 2.5, "d": 1.000000000000000000000001, "t": true, "new": [1]}\n'
    scan = rowmill.scan(data, chunk_size="128KiB")
    scan.write(tmp_path / "a.duckdb", tables=True)
    with duckdb.connect(tmp_path / "a.duckdb") as connection:
        for name, table in scan.to_tables().items():
            assert pa.table(connection.table(f'"{name}"')).to_pylist() == table.to_pylist()


def test_a_password_is_never_shown(postgres_url):
    url = postgres_url.replace("hunter2", "hunter3@%")
    with pytest.raises(OSError, match="authentication failed") as caught:
        rowmill.scan(b"a\n1\n").write(url, table="t")
    assert "hunter" not in "".join(traceback.format_exception(caught.value))


def test_a_missing_driver_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_sqlite.dbapi", None)
    with pytest.raises(ImportError, match=r'pip install "rowmill\[sqlite\]"'):
        rowmill.scan(b"a\n1\n").write(tmp_path / "a.sqlite")
