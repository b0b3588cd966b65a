"""Records and shapes that the first MiB gives no hint of."""

import datetime
import json

import pytest

import rowmill
from support import read_every_way

LONG = [{"text": "x" * 1000}] * 1200
PADDING = " " * (1 << 20)
GAP = " " * (1 << 16)


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        ({"2023": {"items": LONG}, "2024": {"items": LONG[:1]}}, r"1 at /\*/items/text"),
        ({"rows": LONG, "more": {"lost": LONG[:1]}}, "1 at /more/lost/text"),
        ({"name": ["x" * 1000] * 1200, "size": [1] * 1200}, "1200 at /size"),
        ({"rows": LONG, "by_id": {str(i): {"n": i} for i in range(99)}}, r"99 at /by_id/\*/n"),
        ([{"n": 1, "items": LONG}, {"n": 2}], "2 at /n"),
    ],
)
def test_json_that_the_default_rows_leave_out_is_warned_of(document, warning):
    with pytest.warns(rowmill.RowmillWarning, match=warning) as caught:
        assert read_every_way(json.dumps(document).encode()).num_rows == 1200
    assert len(caught) == 1


def test_a_short_json_trailer_is_warned_of():
    document = {"features": LONG, "bbox": [1, 2, 3, 4], "crs": {"properties": {"name": "x"}}}
    with pytest.warns(rowmill.RowmillWarning, match="4 at /bbox, 1 at /crs/properties/name"):
        assert rowmill.read(json.dumps(document).encode()).num_rows == 1200


@pytest.mark.parametrize("shape", ["[1]", '{"k":1}'])
@pytest.mark.parametrize("step", [1, -1])
def test_the_shape_of_a_filtered_row_counts_wherever_the_input_is_cut(shape, step):
    late = [f'{{"a":{shape},"z":0}}', '{"a":"x","z":1}'][::step]
    source = ('{"z":1}\n' + PADDING + (GAP + "\n").join(late)).encode()
    assert read_every_way(source, filter="z = 1")["a"].to_pylist() == [None, '"x"']


def test_a_json_number_follows_the_format_of_a_declared_time():
    table = read_every_way(
        b'{"t":86400,"d":20240102}\n{"t":1,"d":20240103}\n',
        types={"t": "timestamp", "d": "date"},
        timestamp_format={"t": "%s"},
        date_format={"d": "%Y%m%d"},
        filter="t >= DATE '1970-01-02'",
    )
    assert table.to_pylist() == [
        {"t": datetime.datetime(1970, 1, 2), "d": datetime.date(2024, 1, 2)}
    ]


@pytest.mark.parametrize("value", [{"k": 1}, [1], [{"k": 1}]])
@pytest.mark.parametrize("options", [{"filter": "z = 1"}, {"on_error": "skip"}])
def test_the_first_value_of_a_late_shape_survives_a_held_back_row(value, options):
    source = ('{"z":1}\n' + PADDING + json.dumps({"a": value, "z": 1})).encode()
    assert read_every_way(source, **options)["a"].to_pylist() == [None, value]


def test_mixed_content_may_share_the_column_of_an_attribute():
    source = b'<d><r a="x"/><r><b>CO<sub>2</sub></b></r></d>'
    assert read_every_way(source, rename={"b": "a"}).to_pydict() == {"a": ["x", "CO2"]}


@pytest.mark.filterwarnings("ignore:the filter could not read", "ignore:.*JSON text")
@pytest.mark.parametrize("padding", ["", PADDING], ids=["early", "late"])
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"filter": "a = 'é/'"}, []),
        ({"filter": "a LIKE '\"%'"}, ['"\\u00e9\\/"', '"NA"']),
        ({"filter": "a > 1 AND a < 2", "decimal_comma": True}, ["1.5"]),
        ({"null_values": ["NA", "1.5"]}, ['{"k":1}', None, '"\\u00e9\\/"', None]),
    ],
)
def test_json_text_of_clashing_kinds_is_filtered_as_text_and_nulled_by_value(
    padding, options, expected
):
    late = ['{"a":1.5}', '{"a":"\\u00e9\\/"}', '{"a":"NA"}']
    source = ('{"a":{"k":1}}\n' + padding + (GAP + "\n").join(late)).encode()
    assert read_every_way(source, **options)["a"].to_pylist() == expected


@pytest.mark.parametrize("options", [{"columns": ["a.b"]}, {"filter": "a.b = 1"}])
def test_a_child_that_late_mixed_content_swallows_is_not_read_as_null(options):
    source = (
        f"<d><r><a>t</a></r><r><a><b>1</b></a></r>{PADDING}<r><a><b>1</b>x</a></r></d>".encode()
    )
    with pytest.raises(rowmill.PlanError, match=r"a\.b"):
        read_every_way(source, rows="r", **options)


def test_a_later_file_with_only_other_fields_is_warned_of(tmp_path):
    for index, document in enumerate([{"d": [{"a": 1}] * 20}, {"d": []}, {"error": "x"}]):
        (tmp_path / f"{index}.json").write_text(json.dumps(document))
    with pytest.warns(rowmill.RowmillWarning, match=r"1 at /error .*2\.json") as caught:
        assert rowmill.read(str(tmp_path / "*.json")).num_rows == 20
    assert len(caught) == 1


@pytest.mark.parametrize("threads", [1, 2])
def test_a_stream_refuses_a_column_that_was_null_when_it_first_came(threads):
    # The late rows lie between the windows of the sample.
    filler = '{"z":1}' + PADDING + "\n"
    late = '{"new":null}\n' + " " * 100_000 + '{"new":"x"}\n'
    source = (filler * 21 + late + filler * 43).encode()
    scan = rowmill.scan(source, threads=threads, chunk_size=1 << 14)
    assert scan.schema.names == ["z"]
    with pytest.raises(rowmill.SchemaError, match="new column"):
        scan.batches().read_all()
