"""Inference warns where text that fits a type may mean something else."""

import re
from datetime import UTC, datetime

import pyarrow as pa
import pytest

import rowmill
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")

FORMATS = {
    "csv": lambda values: "id;v\n" + "".join(f"1;{value}\n" for value in values),
    "xml": lambda values: "<r>" + "".join(f'<row v="{value}"/>' for value in values) + "</r>",
    "logfmt": lambda values: "".join(f"id=1 v={value}\n" for value in values),
}
in_each_format = pytest.mark.parametrize("form", FORMATS)


def read_values(form, *values, **options):
    return read_every_way(FORMATS[form](values).encode(), format=form, **options)["v"].to_pylist()


@in_each_format
@pytest.mark.parametrize("values", [["46090E103", "2310E12"], ["7", "1e5", "12e3"]])
def test_codes_that_look_like_floats_stay_text(form, values):
    with pytest.warns(rowmill.RowmillWarning, match='"v" stays text.*codes'):
        assert read_values(form, *values) == values
    assert read_values(form, *values, types={"v": "float64"}) == list(map(float, values))


@in_each_format
@pytest.mark.parametrize("other", ["2.5", "1e-5", "12E+3"])
def test_a_point_or_a_signed_exponent_makes_them_floats(form, other):
    assert read_values(form, "2310E12", other, "11E2") == [2310e12, float(other), 1100]


def test_a_json_number_is_never_in_doubt():
    table = read_every_way(b'{"a": 2310E12, "b": 1.1}\n{"a": 12e3, "b": 1.10}\n')
    assert table.to_pydict() == {"a": [2310e12, 12e3], "b": [1.1, 1.1]}


@in_each_format
@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("10,20", "10,2"), ("3.0", "3.00")])
def test_two_spellings_of_one_number_give_a_warning(form, pair):
    with pytest.warns(rowmill.RowmillWarning, match='"{}" and "{}"'.format(*pair)):
        first, _, last = read_values(form, pair[0], "7", pair[1])
    assert first == last
    assert read_values(form, *pair, types={"v": "string"}) == list(pair)


@pytest.mark.parametrize("form", ["csv", "xml"])
def test_a_pair_is_found_late_in_the_head_of_a_large_input(form):
    values = ["1.1", "1.2"] * 1000 + ["1.10"] + ["1.25"] * 170_000
    with pytest.warns(rowmill.RowmillWarning, match='"1.1" and "1.10"'):
        read_every_way(FORMATS[form](values).encode())


def test_trailing_zeros_alone_give_none():
    assert read_values("csv", "1.10", "1.2", "1.10", "2", "2.0") == [1.1, 1.2, 1.1, 2, 2]


@in_each_format
def test_grouping_that_rests_on_one_value_gives_a_warning(form):
    with pytest.warns(rowmill.RowmillWarning, match='"v".*one value'):
        assert read_values(form, "7", "101,205,330", "101,205,330") == [7, 101205330, 101205330]
    assert read_values(form, "7", "101,205,330", thousands=",") == [7, 101205330]
    assert read_values(form, "1,000,000", "2,000,000") == [1000000, 2000000]
    assert read_values(form, "7", "1,234.5") == [7, 1234.5]


def test_a_format_for_all_columns_warns_of_numbers_that_fit_it():
    data = b"id,at\n1,1700000000\n2,1700000001\n"
    with pytest.warns(rowmill.RowmillWarning) as caught:
        rowmill.read(data, timestamp_format="%s")
    assert [str(warning.message)[:11] for warning in caught] == ['column "id"']
    with pytest.warns(rowmill.RowmillWarning, match="holds numbers") as caught:
        rowmill.read(b"phone,at\n4930123456,1700000000\n", timestamp_format="%s")
    assert len(caught) == 2
    for options in (
        {"timestamp_format": {"at": "%s"}},
        {"timestamp_format": "%s", "types": {"id": "int64"}},
    ):
        first = rowmill.read(data, **options).to_pylist()[0]
        assert first == {"id": 1, "at": datetime.fromtimestamp(1700000000, UTC)}
    rowmill.read(b"a,b\n20240101,20240102\n", date_format="%Y%m%d")


@pytest.mark.parametrize("types", [{}, {"v": "timestamp"}], ids=["inferred", "declared"])
def test_a_format_without_a_year_gives_a_warning(types):
    with pytest.warns(rowmill.RowmillWarning, match='"v".*1900'):
        values = read_values("xml", "Oct 11 22:14", timestamp_format="%b %d %H:%M", types=types)
    assert values == [datetime(1900, 10, 11, 22, 14)]


ZONED = b"t\n2024-01-01T00:00:00Z\n"


@pytest.fixture
def tz_database(tmp_path, monkeypatch):
    (tmp_path / "Europe").mkdir()
    for city in ("London", "Paris"):
        (tmp_path / "Europe" / city).touch()
    monkeypatch.setenv("TZDIR", str(tmp_path))


@pytest.mark.parametrize("zone", ["Europe/Pariss", "Europe", "Europe/../Europe/Paris", "+25:00"])
def test_an_unknown_zone_is_refused(tz_database, tmp_path, zone):
    arrow_type = pa.timestamp("us", zone)
    saved = tmp_path / "schema.json"
    rowmill.save_schema(pa.schema({"t": pa.timestamp("us", "Europe/Paris")}), saved)
    saved.write_text(saved.read_text().replace("Europe/Paris", zone))
    for options in (
        {"types": {"t": f"timestamp[us,{zone}]"}},
        {"types": {"t": pa.list_(arrow_type)}},
        {"schema": pa.schema({"t": arrow_type})},
        {"schema": saved},
    ):
        with pytest.raises(rowmill.PlanError, match=re.escape(zone)):
            rowmill.read(ZONED, **options)


@pytest.mark.parametrize("zone", ["Europe/Paris", "UTC", "+01:00", "-09:30"])
def test_a_known_zone_is_kept(tz_database, zone):
    assert rowmill.read(ZONED, types={"t": f"timestamp[us,{zone}]"})["t"].type.tz == zone


def test_without_a_database_only_the_spelling_of_a_zone_is_checked(tmp_path, monkeypatch):
    monkeypatch.setenv("TZDIR", str(tmp_path))
    assert rowmill.read(ZONED, types={"t": "timestamp[us,Asia/Tokyo]"})["t"].type.tz == "Asia/Tokyo"
    with pytest.raises(rowmill.PlanError, match="not a time zone"):
        rowmill.read(ZONED, types={"t": "timestamp[us,Tokyo time]"})
