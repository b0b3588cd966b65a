"""With no options, a file with one sensible reading gets it, and any other names the option."""

import random
import re

import pytest

import rowmill
from accounting import read_counted, read_counted_every_way

NAMES = ["name", "n", "x"]
ROWS = [["Ann", 1, 2.5], ["Bob", 22, 3.5], ["Cy", 333, 4.5]]


def read(text, *patterns, **options):
    """The names and rows, having checked that there is one warning for each pattern."""
    outcome = read_counted_every_way(text.encode(), chunk_sizes=(1, 7), **options)
    assert len(outcome.warnings) == len(patterns), outcome.warnings
    for pattern in patterns:
        assert any(re.search(pattern, warning) for warning in outcome.warnings), outcome.warnings
    return outcome.table.column_names, [list(row.values()) for row in outcome.table.to_pylist()]


def written(delimiter, rows=(NAMES, *ROWS)):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize(
    "delimiter", ["::", "||", "§", "\x01", "\x1f", "~|~", "^", ":", " ", "   "]
)
def test_any_consistent_delimiter_is_found(delimiter):
    assert read(written(delimiter)) == (NAMES, ROWS)
    assert read("Stock in May\n\n" + written(delimiter), "title") == (NAMES, ROWS)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("id::tags\n1::a|b, c\n2::\n3::d\n", ["id", "tags"], [[1, "a|b, c"], [2, None], [3, "d"]]),
        ('a,b\n1,"say \\"hi\\", Al"\n', ["a", "b"], [[1, 'say "hi", Al']]),
        ("a,b\n1,x\\,y\n2,z\n", ["a", "b"], [[1, "x,y"], [2, "z"]]),
        ('a,b\n1,"C:\\d\\"\n2,\\\\host\n', ["a", "b"], [[1, "C:\\d\\"], [2, "\\\\host"]]),
        ("a,b\n1,'x, y'\n2,'it''s'\n", ["a", "b"], [[1, "x, y"], [2, "it's"]]),
        ("a,b\n1,'tis\n2,dogs'\n3,x\n", ["a", "b"], [[1, "'tis"], [2, "dogs'"], [3, "x"]]),
        (
            "Full name   Born  Unit price\n---------   ----  ----------\n"
            "Ann Lee     1990           3\nBo                        14\n",
            ["Full name", "Born", "Unit price"],
            [["Ann Lee", 1990, 3], ["Bo", None, 14]],
        ),
        ("a b   n\nx y   1\nz w   2\n", ["a b", "n"], [["x y", 1], ["z w", 2]]),
        (
            "Disk    Mode Mounted on\nsda     rwx- /\ntmpfs   r--- /dev/shm\n",
            ["Disk", "Mode", "Mounted on"],
            [["sda", "rwx-", "/"], ["tmpfs", "r---", "/dev/shm"]],
        ),
        ("full name\nAnn Lee\nBob Ray\n", ["full name"], [["Ann Lee"], ["Bob Ray"]]),
        ("url\nhttp://a.b/c\nhttp://d.e/f\n", ["url"], [["http://a.b/c"], ["http://d.e/f"]]),
        ("symbol\nstd::map\nstd::set\n", ["symbol"], [["std::map"], ["std::set"]]),
        (
            "note\nit is a fine day\nso it is now\n",
            ["note"],
            [["it is a fine day"], ["so it is now"]],
        ),
        ("country,1990,1991\nPeru,1995,2\n", ["country", "1990", "1991"], [["Peru", 1995, 2]]),
        ("k,2024-01,2024-02\nx,1,2\n", ["k", "2024-01", "2024-02"], [["x", 1, 2]]),
        ("#id,n\nx,1\ny,2\n", ["#id", "n"], [["x", 1], ["y", 2]]),
        ("c,n\n#f00,1\nred,2\n", ["c", "n"], [["#f00", 1], ["red", 2]]),
    ],
)
def test_a_file_with_one_reading_gets_it_in_silence(text, names, rows):
    assert read(text) == (names, rows)


@pytest.mark.parametrize("delimiter", [",", "\t", "::", "  "])
def test_a_first_row_like_the_others_is_data(delimiter):
    names = ["column_1", "column_2", "column_3"]
    assert read(written(delimiter, ROWS), "no header.*has_header") == (names, ROWS)
    assert read(written(delimiter, ROWS), has_header=True) == (["Ann", "1", "2.5"], ROWS[1:])


@pytest.mark.parametrize(
    "text",
    [
        "1,NA,2024-01-05\n2,3.5,2024-01-06\n",
        "Ann,1990,1984\nBo,1975,2001\n",
        "AB-104,Ann\nCD-977,Bo\nAB-300,Cy\n",
        "1,2,3\n4,5,6\n",
    ],
)
def test_nulls_years_and_codes_do_not_make_a_header(text):
    assert len(read(text, "no header", null_values="NA")[1]) == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        ",0,1\n0,5,6\n1,7,8\n",
        "10,20\n0.5,0.1\n",
        "age,1,2,3\nmen,7,4,9\n",
        "7,unknown,2.5\n8,1,3.5\n",
        "Ann,F\nBo,M\nCy,F\n",
    ],
)
def test_a_doubtful_header_is_kept_with_a_warning(text):
    assert len(read(text, "looks like data.*has_header")[1]) == text.count("\n") - 1


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
@pytest.mark.parametrize("quote", ['"', ""])
def test_a_header_from_r_is_one_name_short(delimiter, quote):
    rows = [[f"{quote}{name}{quote}" for name in NAMES[1:]]]
    rows += [[f"{quote}{row[0]}{quote}", *row[1:]] for row in ROWS]
    assert read(written(delimiter, rows), "one name short") == (["column_1", "n", "x"], ROWS)


@pytest.mark.parametrize(
    "top", ["12,Leeds,UK,53.8,-1.5\n", "v2,7\n", "# one, two, three\n" * 99, "#\n#made today\n\n"]
)
def test_lines_of_metadata_are_skipped(top):
    assert read(top + written(","), "skipped.*skip_rows") == (NAMES, ROWS)


def test_a_last_comment_may_name_the_columns():
    assert read("# A survey\n# name n x\n" + written(" ", ROWS), "title", "last comment") == (
        NAMES,
        ROWS,
    )


def test_comments_among_the_rows_and_notes_below_them_are_skipped():
    text = written(",").replace("Bob", "# checked\nBob")
    assert read(text, "comment_prefix") == (NAMES, ROWS)
    assert read(written(",") + "\nSource: a survey\n* rounded\n", "skip_footer") == (NAMES, ROWS)


def test_quotes_that_may_be_text_give_a_warning():
    assert read("a,b\n1,'x'\n2,'y'\n", "single quotes")[1] == [[1, "x"], [2, "y"]]
    assert read("'a' 'b' 'c'\n1 2 3\n4 5 6\n7 8 9\n", "single quotes")[0] == ["a", "b", "c"]
    assert read('a\tb\n1\t"Al" Lee\n2\ty\n', "plain text")[1] == [[1, '"Al" Lee'], [2, "y"]]


def test_a_csv_file_that_could_be_split_at_spaces_stays_whole(tmp_path):
    (tmp_path / "a.csv").write_text("net amount\n1 234\n12 500\n")
    outcome = read_counted(tmp_path / "a.csv", infer="none")
    assert outcome.table.to_pydict() == {"net amount": ["1 234", "12 500"]}
    assert any("whitespace" in warning for warning in outcome.warnings)


def test_gaps_that_make_no_table_give_a_warning():
    assert len(read("items\nx  y\nlonger  z  w\nq  r\n", "one column.*widths")[0]) == 1


def test_text_that_is_no_table_keeps_every_line():
    lines = ["It was a dark night", "and the rain fell, as ever, in torrents", "except at times"]
    assert read("\n".join(lines), "no table.*pattern.*widths")[1] == [[line] for line in lines]


@pytest.mark.parametrize("delimiter", [",", "::", "  "])
@pytest.mark.parametrize("seed", range(4))
def test_joined_files_give_the_rows_of_each(delimiter, seed):
    rng = random.Random(seed)
    rows = ROWS * 9 if seed % 2 else [["a", "b", "c"], ["name", "n", "d"]] * 9
    parts = [written(delimiter, [NAMES, *rows])]
    for _ in range(3):
        quote, mark = rng.choice(['"', ""]), rng.choice(["", "\ufeff", "\n"])
        parts.append(mark + written(delimiter, [[quote + n + quote for n in NAMES], *rows]))
    text = "".join(parts) + rng.choice(["\x1a", "\x1a\r\n"])
    outcome = read_counted_every_way(text.encode(), delimiter=delimiter.strip() or "whitespace")
    assert [list(row.values()) for row in outcome.table.to_pylist()] == rows * 4
    assert outcome.left_out == {"header": 9, "end_mark": 1}


def test_a_row_that_equals_a_header_of_numbers_is_kept():
    assert read("0,1\n5,6\n0,1\n", has_header=True)[1] == [[5, 6], [0, 1]]


@pytest.mark.parametrize("repeats", [1, 30, 40_000])
@pytest.mark.parametrize(
    "second", ["k,v\na,1\n", "k,v,w\na,1,2\n", "a,b,c,d,e,f,g\n" + "1,2,3,4,5,6,7\n" * 9]
)
def test_two_tables_are_refused_or_warned_of(repeats, second):
    text = written(",", [NAMES, *ROWS * repeats]) + "\n" + second
    try:
        messages = read_counted(text.encode()).warnings
    except rowmill.ParseError as error:
        messages = [str(error)]
    assert any("two tables" in message for message in messages)
    assert not any("title line" in message for message in messages)


@pytest.mark.parametrize("encoding", ["UTF-16LE", "UTF-16BE"])
@pytest.mark.parametrize("text", ["a,b\n1,x\n", "a,b\n1,café\n", "été,b\n1,x\n"])
@pytest.mark.parametrize("name", ["in.csv", "in.txt"])
def test_utf16_without_a_mark_is_named(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    with pytest.raises(rowmill.ParseError, match="UTF-16"):
        rowmill.read(tmp_path / name)
