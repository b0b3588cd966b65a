"""The data source, on a cluster of separate processes."""

import json
import pickle
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.errors import PySparkException
from pyspark.sql.types import LongType, StructField, StructType

import rowmill
from rowmill.spark import RowmillDataSource
from web_server import serving

ROWS = range(600)
XML = "".join(f'<row id="{i}"><t>a &amp; {i}</t><t>b</t><p x="{i}.5"/></row>\n' for i in ROWS)
JSON = "".join(json.dumps({"id": i, "at": "2024-05-06T07:08:09Z"}) + "\n" for i in ROWS)
INPUTS = {
    "in.xml": f'<rows>{XML}<row id="x" late="2024-01-02"/></rows>',
    "in.csv": "id,note\n" + "".join(f'{i},"one\ntwo, ""{i}"""\n' for i in ROWS) + "0.5,\n",
    "in.jsonl": JSON + '{"id": 1.5, "late": {"list": [1, null]}}\n',
}
MISLEADING = "<rows><row>1</row><row><![CDATA[" + "<row>0</row>" * 99 + "]]></row></rows>"


def write(folder, name, text):
    (folder / name).write_text(text)
    return str(folder / name)


def load(spark, path, schema=None, **options):
    return spark.read.load(path, format="rowmill", schema=schema, **{"partitions": 3} | options)


@pytest.mark.parametrize("name", INPUTS)
def test_rows_are_those_of_read(spark, tmp_path, name):
    path = write(tmp_path, name, INPUTS[name])
    frame = load(spark, path)
    expected = rowmill.read(path)
    assert frame.rdd.getNumPartitions() == 3
    assert frame.toArrow().equals(expected)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ('{"items":[{"a":1},{"a":2}],"errors":{"n":1}}', {}, "left out"),
        ('{"a":1}\n{"a":2}\n', {"types": "a=uint8"}, "Spark has no uint8"),
    ],
)
def test_strict_makes_errors_of_warnings(spark, tmp_path, text, options, cause):
    with pytest.raises(PySparkException, match=cause):
        load(spark, write(tmp_path, "in.json", text), strict=True, **options)


def test_executors_find_the_schema(spark, tmp_path):
    path = write(tmp_path, "in.xml", INPUTS["in.xml"])
    tracker = spark.sparkContext.statusTracker()
    before = set(tracker.getJobIdsForGroup())
    frame = spark.read.format("rowmill").option("rows", "row").option("partitions", 4).load(path)
    assert frame.columns == ["id", "t", "p", "late"]
    (job,) = set(tracker.getJobIdsForGroup()) - before
    (stage,) = tracker.getJobInfo(job).stageIds
    assert tracker.getStageInfo(stage).numTasks == 4


def test_options_are_text_and_paths_may_be_relative(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        write(tmp_path, name, "1;x;y\n2;x;y\n")
    frame = load(
        spark,
        ["a.csv", "b.csv"],
        has_header=False,
        names='["n", "s,t", "u"]',
        columns='file,n,"s,t"',
        filter="n > 1",
        types="n=decimal(4,1)",
        file_column="file",
    )
    assert frame.schema.simpleString() == "struct<file:string,n:decimal(4,1),s,t:string>"
    assert list(map(tuple, frame.collect())) == [("a.csv", 2, "x"), ("b.csv", 2, "x")]


def test_a_given_schema_is_honoured(spark, tmp_path):
    path = write(tmp_path, "in.xml", f"<rows>{XML}</rows>")
    frame = load(spark, path, "p struct<x: float>, id string, absent int", on_unknown="ignore")
    rows = [row.asDict(recursive=True) for row in frame.collect()]
    assert rows == [{"p": {"x": i + 0.5}, "id": str(i), "absent": None} for i in ROWS]


def test_types_that_spark_lacks_keep_their_values_and_warn(spark, tmp_path):
    values = [2**64 - 1, "2024-05-06 07:08:09.123456789", "07:08:09.000001", "x"]
    path = write(tmp_path, "in.csv", "u,ns,t,d\n" + ",".join(map(str, values)))
    with pytest.warns(rowmill.RowmillWarning, match="Spark has no") as caught:
        frame = load(spark, path, types='{"u": "uint64", "t": "time"}', dictionary="d")
    assert sum("Spark has no" in str(one.message) for one in caught) == 4
    assert list(frame.first()) == values


def test_warnings_of_executors_reach_the_user(spark, tmp_path):
    path = write(tmp_path, "in.csv", "a,b\n" + "1,2\n" * 99 + "3\n")
    with pytest.warns(rowmill.RowmillWarning, match="skipped 1 record"):
        load(spark, path, on_error="skip")


def test_a_wrong_guess_fails_and_exact_planning_cures_it(spark, tmp_path):
    path = write(tmp_path, "in.xml", MISLEADING)
    with pytest.raises(PySparkException, match="exact=True"):
        load(spark, path, rows="row")
    assert load(spark, path, rows="row", exact=True).count() == 2


def test_a_filter_does_not_reach_other_uses_of_the_frame(spark, tmp_path):
    spark.conf.set("spark.sql.python.filterPushdown.enabled", "true")
    frame = load(spark, write(tmp_path, "in.csv", "n\n1\n2\n3\n"), partitions=1)
    assert [row.n for row in frame.where("n = 2").union(frame).collect()] == [2, 1, 2, 3]


def test_related_tables_come_from_a_url_with_the_keys_of_the_whole(spark, tmp_path):
    with serving() as server:
        url = server.put("in.xml", INPUTS["in.xml"].encode())
        expected = rowmill.read_tables(url, rows="row", types={"row.id": "string"})
        frames = rowmill.spark.read_tables(
            url, rows="row", types={"row.id": "string"}, partitions=3
        )
        assert list(frames) == list(expected) == ["row", "row__t"]
        assert frames["row"].toArrow().equals(expected["row"])
        frames["row__t"].write.parquet(str(tmp_path / "t"))
    parts = sorted((tmp_path / "t").glob("*.parquet"))
    assert len(parts) == 3
    assert pa.concat_tables(map(pq.read_table, parts)).equals(expected["row__t"])


def test_each_task_fetches_its_own_range_of_a_url():
    data = b"n,text\n" + b"1,%s\n" % (b"x" * 997) * 24_000
    with serving() as server, mock.patch("os.cpu_count", return_value=3):
        source = RowmillDataSource({"path": server.put("in.csv", data)})
        reader = source.reader(source.schema())
        pieces = pickle.loads(pickle.dumps(reader.partitions()))
        assert len(pieces) == 3
        rows = 0
        for piece in pieces:
            server.sent.clear()
            rows += sum(map(len, reader.read(piece)))
            assert sum(server.sent) < 0.6 * len(data)
    assert rows == 24_000


def test_the_class_plans_without_a_session(tmp_path):
    source = RowmillDataSource({"path": "file://" + write(tmp_path, "in.csv", "a\n1\n")})
    reader = source.reader(source.schema())
    batches = [batch for piece in reader.partitions() for batch in reader.read(piece)]
    assert pa.Table.from_batches(batches).to_pydict() == {"a": [1]}


def test_a_null_in_a_column_that_forbids_it_is_an_error(tmp_path):
    source = RowmillDataSource({"path": write(tmp_path, "in.csv", "a,b\n,1\n")})
    reader = source.reader(StructType([StructField(n, LongType(), False) for n in "ab"]))
    with pytest.raises(ValueError, match="null"):
        list(reader.read(reader.partitions()[0]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colums": "a"}, 'did you mean "columns"'),
        ({"columns": "b"}, '"b"'),
        ({"types": "{a: int8}"}, "starts like JSON"),
        ({"partitions": "0"}, "positive"),
        ({"exact": "yes"}, "true or false"),
        ({"limit": "1"}, "limit cannot be shared"),
    ],
)
def test_bad_options_are_named(tmp_path, options, message):
    source = RowmillDataSource({"path": write(tmp_path, "in.csv", "a\n1\n"), **options})
    with pytest.raises(rowmill.PlanError, match=message):
        source.schema()
