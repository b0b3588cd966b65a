"""Whatever comes after the sample, the file has what `read` gives."""

import io
import json
import warnings

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill

SAMPLE = 8 << 20
TUNINGS = [(1, None), (2, 100_000), (5, 1_500_000)]


def padded(rows, size):
    return "".join(row + " " * (size // len(rows)) + "\n" for row in rows)


def source_of(early, *late):
    """The late rows lie far enough apart to fall in different batches, with early ones between."""
    rows = [row for one in late for row in (one, early, early)]
    text = padded([early] * 90, SAMPLE + 500_000) + padded(rows, 80_000 * len(rows))
    return (f"<d>{text}</d>" if early.startswith("<") else text).encode()


def with_warnings(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return function(*arguments, **options), [str(warning.message) for warning in caught]


MENDED = {
    "column": ['{"a":1}', '{"b":"x"}', '{"c":[{"d":1.5}]}'],
    "member": ['{"s":{"a":1},"l":[{"a":1},null]}', '{"s":{"b":[2]}}', '{"l":[{"b":"x"}]}'],
    "float": ['{"a":1,"l":[2,null]}', '{"a":2.5}', '{"l":[0.5]}'],
    "decimal": ['{"a":9007199254740993}', '{"a":0.5}', '{"a":0.125}'],
    "timestamp": ['{"a":"2024-01-02"}', '{"a":"2024-01-02T03:04:05.123456"}'],
    "nulls": ['{"z":1,"a":null,"b":null,"c":[]}', '{"a":"x"}', '{"b":{"k":1}}', '{"c":[[1]]}'],
    "attribute": ['<r a="1"><p x="1"/></r>', '<r b="2"/>', '<r><p y="z">t</p></r>'],
}
RESTARTED = {
    "text": ['{"a":1.50}', '{"a":"x"}'],
    "quoted text": ['{"a":"x"}', '{"a":5}'],
    "digits": ['{"a":0.1}', '{"a":1234567890123456789012.5}'],
    "list": ["<r><a>1</a></r>", "<r><a>2</a><a>3</a></r>"],
    "struct": ["<r><a>1</a></r>", '<r><a u="m">2</a></r>'],
    "mixed": ["<r><p>a<b>b</b></p></r>", '<r><p k="1">c<b>d</b></p></r>'],
    "empty object": ['{"a":{}}', '{"a":{"b":1}}'],
    "clash": ['<r a="1"/>', "<r><a>x</a></r>"],
    "settled date": ['<r a="03/04/2024"/>', '<r a="25/04/2024"/>'],
}
FLATTENED = {"taken name": ['{"s":{"x":1},"s.y":2}', '{"s":{"y":3}}']}


@pytest.mark.parametrize("case", [*MENDED, *RESTARTED, *FLATTENED])
def test_a_late_change_gives_the_file_of_the_final_schema(tmp_path, case):
    source = source_of(*(MENDED | RESTARTED | FLATTENED)[case])
    options = {"rows": "r"} if source.startswith(b"<") else {"format": "json"}
    options["flatten"] = case in FLATTENED
    settled = rowmill.scan(source, **options)
    table, _ = with_warnings(settled.to_arrow)
    for to in ("csv", "jsonl"):
        with_warnings(settled.write, tmp_path / f"settled.{to}")
    for to, (threads, chunk_size) in [
        *(("parquet", tuning) for tuning in TUNINGS),
        ("csv", TUNINGS[1]),
        ("jsonl", TUNINGS[1]),
    ]:
        path, expected = tmp_path / f"out.{to}", tmp_path / f"settled.{to}"
        scan = rowmill.scan(source, threads=threads, chunk_size=chunk_size, **options)
        settings = {"row_group_size": 25} if to == "parquet" and threads < 5 else {}
        report, warned = with_warnings(scan.write, path, **settings)
        restarts = case not in MENDED or to == "csv"
        assert (report.passes > 1, any("again" in text for text in warned)) == (restarts, restarts)
        if to == "parquet":
            assert pq.read_table(path).equals(table)
        elif restarts:
            assert path.read_bytes() == expected.read_bytes()
        else:
            assert rowmill.read(path).equals(rowmill.read(expected))


def test_rows_parsed_before_a_new_column_became_text_keep_their_spelling(tmp_path):
    source = source_of('<r a="1"/>', '<r b="x"/>', *['<r b="1.50"/>'] * 9)
    scan = rowmill.scan(source, rows="r", threads=4, chunk_size=100_000)
    report, _ = with_warnings(scan.write, tmp_path / "out.parquet")
    assert report.passes == 1
    assert (
        pq.read_table(tmp_path / "out.parquet")["b"].drop_null().to_pylist() == ["x"] + ["1.50"] * 9
    )


def test_a_late_empty_struct_gets_its_mark_in_csv(tmp_path):
    scan = rowmill.scan(source_of('{"n":1,"s":{"a":2}}', '{"n":3,"s":{}}'), format="json")
    with pytest.warns(rowmill.RowmillWarning, match='again.*column "s"'):
        scan.write(tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert (lines[0], lines[1], lines[-3]) == ("n,s.a,s._empty", "1,2,", "3,,true")


@pytest.fixture(scope="module")
def beyond_a_streams_sample():
    early = padded(['{"a":1}'] * 2000, 18 << 20).encode()

    def make(late):
        for line in range(1000, 1060, 10):
            at = line * (len(early) // 2000)
            source = early[:at] + late + b"\n" + early[at:]
            if rowmill.scan(source, format="json").schema == pa.schema({"a": pa.int64()}):
                return source, line
        raise AssertionError("every late row was sampled")

    return make


@pytest.mark.parametrize("late", [b'{"a":2.5}', b'{"a":2,"b":[1]}', b'{"a":"x"}', b'{"a":[1]}'])
def test_json_lines_to_a_file_object_go_on_past_a_late_change(beyond_a_streams_sample, late):
    source, line = beyond_a_streams_sample(late)
    is_text = json.loads(late)["a"] in ("x", [1])
    for threads, chunk_size in TUNINGS:
        scan = rowmill.scan(source, format="json", threads=threads, chunk_size=chunk_size)
        _, warned = with_warnings(scan.write, file := io.BytesIO(), to="jsonl")
        rows = [json.loads(text) for text in file.getvalue().splitlines()]
        found = rows.pop(line)
        assert ({"a": json.loads(found["a"])} if is_text else found) == json.loads(late)
        assert len(rows) == 2000 and {row["a"] for row in rows} <= {1, "1" if is_text else 1}
        assert any('column "a", and rows that were' in text for text in warned) == is_text
