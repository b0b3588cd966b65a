"""Several XML or JSON files share one row path."""

import io
import json
import os
import random
import tarfile
import threading
import zipfile

import pyarrow as pa
import pytest

import rowmill
from accounting import read_counted, read_counted_every_way
from support import run_command

pytestmark = pytest.mark.filterwarnings("ignore:.*outside the rows")


def order_as_json(number, line_count):
    return json.dumps({"id": number, "lines": [{"s": "a"}] * line_count}).encode()


def order_as_xml(number, line_count):
    return f'<order id="{number}">{"<line><s>a</s></line>" * line_count}</order>'.encode()


ORDERS = pytest.mark.parametrize("order", [order_as_json, order_as_xml])


@ORDERS
@pytest.mark.parametrize("line_counts", [(0, 2, 0), (2, 0, 1), (1, 1, 1), (3, 3, 3)])
def test_files_of_one_order_give_a_row_each(order, line_counts):
    outcome = read_counted_every_way([order(i, n) for i, n in enumerate(line_counts)])
    assert outcome.table["id"].to_pylist() == [0, 1, 2]
    assert (outcome.left_out, outcome.warnings) == ({}, [])


@ORDERS
def test_a_folder_of_a_thousand_orders_gives_every_id(order, tmp_path):
    rng = random.Random(1)
    for number in range(1000):
        (tmp_path / f"{number:04}").write_bytes(order(number, rng.randrange(4)))
    source = str(tmp_path / "*")
    outcome = read_counted(source)
    assert outcome.table["id"].to_pylist() == list(range(1000))
    assert outcome.warnings == []
    parts = [part.to_arrow() for part in rowmill.scan(source).partitions(5)]
    assert len(parts) > 1
    assert pa.concat_tables(parts).equals(outcome.table)


@pytest.mark.parametrize(
    ("empty", "full"),
    [
        (b"<r/>", b"<r><x><a>1</a></x><x><a>2</a></x></r>"),
        (b"<r>\n</r>", b"<other><x><a>1</a></x><x><a>2</a></x></other>"),
        (b"{}", b'{"x": [{"a": 1}, {"a": 2}]}'),
        (b'{"x": []}', b'{"x": [{"a": 1}, {"a": 2}]}'),
        (b'{"x": null}', b'{"x": [{"a": 1}, {"a": 2}' + b', {"a": 3}' * 9 + b"]}"),
        (b"[]", b'{"x": [{"a": 1}, {"a": 2}]}'),
        (b"{}", b'[{"a": 1}, {"a": 2}]'),
        (b"<r/>", b"<r><a>1</a><b>2</b></r>"),
        (b"{}", b'{"a": 1}'),
    ],
)
def test_an_empty_root_invents_no_row(empty, full):
    expected = rowmill.read(full)
    for source in [empty, full], [full, empty], [empty, full, empty]:
        outcome = read_counted_every_way(source)
        assert outcome.table.equals(expected)
        assert outcome.warnings == []
    if empty != b'{"x": null}':
        assert read_counted(empty).table.num_rows == 0


@pytest.mark.parametrize(
    ("source", "options", "count"),
    [
        (b"[{}]", {}, 1),
        (b"{}\n{}", {}, 2),
        (b"{}", {"rows": "/"}, 1),
        (b"<r/>", {"rows": "/r"}, 1),
        (b'<r a=""/>', {}, 1),
        ([b"<r/><r><a>1</a></r>", b"<r><b>1</b></r>"], {}, 3),
    ],
)
def test_an_empty_record_is_still_a_row(source, options, count):
    assert read_counted(source, **options).table.num_rows == count


def page(number, item_count):
    return json.dumps({"page": number, "items": [{"a": 1, "b": 2}] * item_count}).encode()


def test_a_repeated_path_that_holds_nearly_all_values_is_chosen_wherever_it_shows():
    outcome = read_counted_every_way([page(1, 0), page(2, 1), page(3, 30)])
    assert outcome.table.to_pylist() == [{"a": 1, "b": 2}] * 31
    assert outcome.left_out == {"/page": 3}
    assert len(outcome.warnings) == 1
    assert "rows are /items" in outcome.warnings[0]


@pytest.mark.parametrize(
    ("files", "rows"),
    [
        ([b"<all><o><a>1</a></o></all>", b"<all><o><a>2</a></o></all>"], "/all/o"),
        ([b'<m id="1"><o><a>1</a></o></m>', b'<m id="2"><o><a>2</a></o></m>'], "/m"),
        ([b"<a><r>1</r><r>2</r></a>", b"<b><r>3</r></b>"], "/*/r"),
        ([b'<a n="1"/>', b'<b n="2"/>'], "/*"),
        ([b'<a xmlns:p="u"><p:r>1</p:r><p:r>2</p:r></a>', b'<a xmlns="u"><r>3</r></a>'], "/a/r"),
        ([json.dumps({"id": 1, "vector": [0.5] * 99}).encode()] * 2, "/"),
        ([b'{"values": [1, 2]}', b'{"values": [3]}'], "/values"),
        ([page(1, 30), page(2, 30) + b"\n" + page(3, 30)], "/"),
        ([b"[" + page(1, 30) + b"]"] * 2, "/items"),
    ],
)
def test_the_shared_path_does_not_depend_on_the_order_of_the_files(files, rows):
    for source in files, files[::-1]:
        assert rowmill.inspect(source).rows == rows
        assert read_counted(source).table.equals(rowmill.read(source, rows=rows))


def test_a_file_outside_the_sample_is_counted_and_warned_of():
    files = [b'{"items": [{"a": 1}]}'] * 1000
    files[1] = b'{"error": "x"}'
    outcome = read_counted(files)
    assert (outcome.table.num_rows, outcome.left_out) == (999, {"/error": 1})
    assert len(outcome.warnings) == 1


def test_a_root_of_another_name_outside_the_sample_is_a_row():
    files = [order_as_xml(number, 0) for number in range(1000)]
    files[1] = b'<refund id="1"/>'
    assert read_counted(files).table["id"].to_pylist() == list(range(1000))


def test_a_header_is_weighed_against_the_whole_of_a_long_file():
    document = {"names": ["x"] * 30_000, "items": [{"a": 1}] * 500_000}
    outcome = read_counted([json.dumps(document).encode()] * 2)
    assert (outcome.table.num_rows, outcome.left_out) == (1_000_000, {"/names": 60_000})


def test_files_too_large_to_be_rows_give_their_largest_repeat():
    data = b"<d>" + b'<a k="1"/>' * 300 + b'<b k="1"/>' * 200 + b"</d>"
    assert read_counted([data, data]).table.num_rows == 2
    outcome = read_counted([data, data], max_record_size=4096)
    assert (outcome.table.num_rows, outcome.left_out) == (600, {"/d/b/@k": 400})


def test_a_malformed_file_in_the_sample_is_reported_in_its_turn(tmp_path):
    for name, text in {"a": "<r><x>1</x><x>2</x></r>", "b": "<r><x></r>", "c": "<?xml"}.items():
        (tmp_path / f"{name}.xml").write_text(text)
    with pytest.raises(rowmill.ParseError, match=r"b\.xml"):
        rowmill.read(str(tmp_path / "*.xml"))


@ORDERS
@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_the_members_of_an_archive_share_a_path(order, kind, tmp_path):
    path = tmp_path / f"orders.{kind}"
    files = {f"{number:03}": order(number, (2 + number) % 3) for number in range(200)}
    if kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(path, "w:gz") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    assert rowmill.read(path, member="*")["id"].to_pylist() == list(range(200))
    piped = run_command(
        "convert", "-", "-", "--to", "jsonl", "--member", "*", stdin=path.read_bytes()
    )
    assert [json.loads(line)["id"] for line in piped.stdout.splitlines()] == list(range(200))


def read_from_pipes(files):
    """Read pipes that one writer fills, each only after the one before."""
    pipes = [os.pipe() for _ in files]

    def write():
        for (_, descriptor), data in zip(pipes, files, strict=True):
            with open(descriptor, "wb") as pipe:
                pipe.write(data)

    writer = threading.Thread(target=write)
    writer.start()
    try:
        return read_counted([f"/dev/fd/{descriptor}" for descriptor, _ in pipes], threads=1)
    finally:
        for descriptor, _ in pipes:
            os.close(descriptor)
        writer.join()


@ORDERS
def test_pipes_share_a_path(order):
    outcome = read_from_pipes([order(0, 2), order(1, 0), order(2, 1)])
    assert outcome.table["id"].to_pylist() == [0, 1, 2]


def test_the_sample_does_not_wait_for_a_pipe_behind_a_long_one():
    assert read_from_pipes([page(1, 200_000), page(2, 1)]).table.num_rows == 200_001


def test_inspect_gives_the_share_of_the_values_in_each_candidate():
    found = rowmill.inspect(b'{"n": 1, "a": [{"k": [[1, "x:"]]}, {}], "b": [{"k": null}]}')
    assert found.candidates == {"/a": 2, "/b": 1}
    assert found.shares == {"/a": 0.5, "/b": 0.25}
    assert found.dialect == {}
    assert "/a  2  50% of values" in found.describe()

    found = rowmill.inspect(b'<d v="1"><r k="1">x<t>1</t> <t>2</t>y</r><r/><w>1</w><w>2</w></d>')
    assert found.shares == {"/d/r": 0.625, "/d/r/t": 0.25, "/d/w": 0.25}


def test_the_command_shows_the_shares():
    shown = run_command("inspect", "-", stdin=page(1, 500)).stdout.decode()
    assert "/items  500  99% of values" in shown
