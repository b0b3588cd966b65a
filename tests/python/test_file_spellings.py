"""Each of several files settles its own spelling of numbers and dates."""

import gzip
import io
import random
import warnings
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import rowmill
from support import read_every_way

pytestmark = pytest.mark.filterwarnings("error::rowmill.RowmillWarning")


def write_files(folder, *texts, extension="csv"):
    paths = [folder / f"{name}.{extension}" for name in "abcdefgh"[: len(texts)]]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    return paths


def csv(delimiter, *values):
    quoted = (f'"{value}"' if delimiter in value else value for value in values)
    return f"id{delimiter}v\n" + "".join(f"{i}{delimiter}{v}\n" for i, v in enumerate(quoted))


def with_warnings(read, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = read(*arguments, **options)
    return table, sorted({str(warning.message) for warning in caught})


def streamed(paths, **options):
    return pa.table(rowmill.scan(paths, **options))


def written(paths, **options):
    output = paths[0].parent / "out.parquet"
    rowmill.scan(paths, **options).write(output)
    return pq.read_table(output)


def partitioned(paths, **options):
    pieces = rowmill.scan(paths, **options).partitions(3, map=map)
    return pa.concat_tables(piece.to_arrow() for piece in pieces)


def read_all_ways(paths, **options):
    """The values of column v and the warnings, which every way of reading must agree on."""
    table, warned = with_warnings(read_every_way, paths, **options)
    for read in (streamed, written, partitioned):
        other, other_warned = with_warnings(read, paths, **options)
        assert (other.to_pylist(), other_warned) == (table.to_pylist(), warned), read.__name__
    return table["v"].to_pylist(), warned


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([csv(",", "1,613", "2.5"), csv(";", "1,613", "2,5")], [1613, 2.5, 1.613, 2.5]),
        ([csv(";", "1.613", "2.5"), csv(";", "1.613", "2,5")], [1.613, 2.5, 1613, 2.5]),
        ([csv(";", "2,5"), csv(",", "1.613"), csv("|", "7")], [2.5, 1.613, 7]),
        (
            [csv(",", "03/04/2024", "13/04/2024"), csv(",", "03/04/2024", "04/13/2024")],
            [date(2024, 4, 3), date(2024, 4, 13), date(2024, 3, 4), date(2024, 4, 13)],
        ),
    ],
)
def test_files_that_disagree_give_one_typed_column(tmp_path, texts, expected):
    assert read_all_ways(write_files(tmp_path, *texts)) == (expected, [])


@pytest.mark.parametrize(
    "texts",
    [
        [csv(",", "1,613"), csv(";", "2,5")],
        [csv("\t", "1,613"), csv("|", "2,5")],
        [csv(",", "03/04/2024"), csv(";", "13/04/2024")],
        [csv(";", "2.5"), csv(";", "1,613"), csv(";", "2,5")],
    ],
    ids=["comma and semicolon", "tab and bar", "dates", "lenders disagree"],
)
def test_without_a_lender_the_column_stays_text(tmp_path, texts):
    values, (warning,) = read_all_ways(write_files(tmp_path, *texts))
    assert values == [text.split("\n")[1][2:].strip('"') for text in texts]
    assert 'column "v" stays text' in warning


@pytest.mark.parametrize("types", [{}, {"v": "float64"}], ids=["inferred", "declared"])
def test_files_borrow_from_one_with_their_delimiter(tmp_path, types):
    texts = csv(",", "2.5"), csv(";", "1,613"), csv(";", "1.613"), csv(";", "2,5")
    values, (warning,) = read_all_ways(write_files(tmp_path, *texts), types=types)
    assert values == [2.5, 1.613, 1613, 2.5]
    assert "b.csv" in warning and "d.csv" in warning and "decimal_comma" in warning


def test_a_loan_that_is_not_used_gives_no_warning(tmp_path):
    paths = write_files(tmp_path, csv(",", "03/04/2024"), csv(",", "13/04/2024"), csv(",", "x"))
    assert read_all_ways(paths) == (["03/04/2024", "13/04/2024", "x"], [])
    assert read_all_ways(paths[:2], types={"v": "string"})[1] == []
    assert read_all_ways(paths[:2], date_format={"v": "%d/%m/%Y"})[1] == []


def test_a_declared_column_that_stays_ambiguous_is_an_error(tmp_path):
    paths = write_files(tmp_path, csv(";", "2,5"), csv(",", "1,613"))
    with pytest.raises(rowmill.ParseError, match=r"b\.csv.*decimals or thousands"):
        read_every_way(paths, types={"v": "float64"})


@pytest.mark.parametrize("columns", [["id", "v"], ["id"]])
def test_the_filter_reads_each_file_in_its_spelling(tmp_path, columns):
    texts = csv(",", "1.613", "1,613"), csv(";", "2,5", "1,613", "1.613"), csv(";", "1.613", "2.5")
    table = read_every_way(write_files(tmp_path, *texts), filter="v > 1000", columns=columns)
    assert table["id"].to_pylist() == [1, 2]


@pytest.mark.parametrize("rows", [0, 12_000], ids=["small", "large"])
@pytest.mark.parametrize("ends", [("2,5", "2.5"), ("2.5", "2,5"), ("13/04/2024", "04/13/2024")])
def test_a_file_that_contradicts_itself_is_text(tmp_path, rows, ends):
    padding = [" " * 50] * rows
    paths = write_files(tmp_path, csv("\t", ends[0]), csv("\t", ends[0], *padding, ends[1]))
    assert read_every_way(paths)["v"].to_pylist() == [ends[0], ends[0], *padding, ends[1]]


@pytest.mark.parametrize("options", [{}, {"types": {"v": "float64"}}, {"filter": "v < 1000"}])
def test_evidence_may_come_after_the_head(tmp_path, options):
    late = "v;pad\n" + f"1,613;{'x' * 999}\n" * 1200 + "2,5;x\n"
    paths = write_files(tmp_path, "v;pad\n2.5;x\n", late)
    assert read_all_ways(paths, **options) == ([2.5] + [1.613] * 1200 + [2.5], [])


def test_xml_files_of_different_shapes_settle_their_own(tmp_path):
    first = "<r><row><v>1,613</v></row><row><v>2,5</v></row></r>"
    second = '<r><row><v unit="kg">1,613</v></row><row><v>2.5</v><v>1</v></row></r>'
    values, warned = read_all_ways(write_files(tmp_path, first, second, extension="xml"))
    assert [item["_text"] for items in values for item in items] == [1.613, 2.5, 1613, 2.5, 1]
    assert warned == []


def test_json_files_do_not_settle_each_others_strings(tmp_path):
    paths = write_files(tmp_path, '{"v": 2.5}\n', '{"v": "1,613"}\n', extension="jsonl")
    with pytest.raises(rowmill.ParseError, match="decimals or thousands"):
        read_every_way(paths, types={"v": "float64"})


def test_fields_that_are_renamed_to_one_column_settle_their_own(tmp_path):
    paths = write_files(tmp_path, "id;Wert\n1;1,613\n2;2,5\n", csv(";", "1,613", "2.5"))
    assert read_all_ways(paths, rename={"Wert": "v"}) == ([1.613, 2.5, 1613, 2.5], [])


def test_compressed_files_and_pipes_settle_their_own():
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    texts = [csv(";", *["1,613"] * 3000, last).encode() for last in ("2,5", "2.5")]
    expected = [1.613] * 3000 + [2.5] + [1613] * 3000 + [2.5]
    assert streamed([gzip.compress(text) for text in texts])["v"].to_pylist() == expected
    assert streamed([Pipe(text) for text in texts])["v"].to_pylist() == expected


def random_number(rng, has_comma):
    text = f"{rng.choice([9, 999, 99_999, 9_999_999]) * rng.uniform(-1, 1):,.{rng.randrange(4)}f}"
    text = text.replace(",", "") if rng.random() < 0.4 else text
    return text.translate(str.maketrans(",.", ".,")) if has_comma else text


def random_date(rng, is_day_first):
    day = date(2024, rng.randint(1, 12), rng.randint(1, rng.choice([12, 28])))
    return day.strftime("%d/%m/%Y" if is_day_first else "%m/%d/%Y")


def random_file(rng, is_xml):
    has_comma, is_day_first = rng.random() < 0.5, rng.random() < 0.5
    rows = [
        (random_number(rng, has_comma), random_date(rng, is_day_first))
        for _ in range(rng.choice([1, 3, 12, 12, 12]))
    ]
    if is_xml:
        return "<r>" + "".join(f'<row n="{n}"><d>{d}</d></row>' for n, d in rows) + "</r>", rows
    delimiter = rng.choice(";;\t|" if has_comma else ",,;\t")
    return f"n{delimiter}d\n" + "".join(f'"{n}"{delimiter}{d}\n' for n, d in rows), rows


@pytest.mark.parametrize("seed", range(60))
def test_a_file_that_settles_its_spelling_reads_as_it_does_alone(tmp_path, seed):
    rng = random.Random(seed)
    is_xml = seed % 3 == 0
    options = {"rows": "row"} if is_xml else {}
    texts, rows = zip(*(random_file(rng, is_xml) for _ in range(rng.randint(2, 5))), strict=True)
    paths = write_files(tmp_path, *texts, extension="xml" if is_xml else "csv")
    alone = [with_warnings(rowmill.read, path, **options)[0] for path in paths]
    types = set()
    for read in (rowmill.read, streamed, written, partitioned):
        order = rng.sample(range(len(paths)), len(paths))
        tuning = {"threads": rng.choice([1, 3]), "chunk_size": rng.choice([None, 7, 100])}
        table, warned = with_warnings(read, [paths[i] for i in order], **options, **tuning)
        types.add(tuple(table.schema.types))
        for place, name in enumerate("nd"):
            unsettled = [i for i in order if alone[i][name].type == pa.string()]
            values = table[name].to_pylist()
            if table[name].type == pa.string():
                assert unsettled
                assert values == [row[place] for i in order for row in rows[i]]
                continue
            assert not unsettled or any(f'"{name}" is ambiguous in' in text for text in warned)
            for i in order:
                own, values = values[: len(rows[i])], values[len(rows[i]) :]
                assert i in unsettled or own == alone[i][name].to_pylist()
    assert len(types) == 1
