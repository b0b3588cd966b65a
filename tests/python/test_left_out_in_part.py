"""What `limit` and `inspect` say of the values outside the rows."""

import pytest

import rowmill


def page(item_count: int, last: str = '{"n":0}') -> bytes:
    return ('{"day":1,"items":[' + '{"n":0},' * item_count + last + '],"a":1,"b":2}').encode()


def test_a_read_that_stops_at_its_limit_gives_a_lower_bound():
    with pytest.warns(rowmill.RowmillWarning, match="left out at least 1 value "):
        rowmill.read(page(9), limit=2)
    with pytest.warns(rowmill.RowmillWarning, match="left out 3 values "):
        rowmill.read(page(9), limit=11)


@pytest.mark.parametrize(
    ("item_count", "last", "count"),
    [(9, '{"n":0}', "3"), (200_000, '{"n":0}', "at least 1")],
)
def test_inspect_counts_all_of_a_short_and_sound_input(item_count, last, count):
    with pytest.warns(rowmill.RowmillWarning, match=f"left out {count} value") as caught:
        found = rowmill.inspect(page(item_count, last), types={"n": "int8"})
    assert (found.first_rows.num_rows, len(caught)) == (5, 1)
