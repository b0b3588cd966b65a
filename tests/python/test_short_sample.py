"""A write starts from a short sample. A change soon after it must leave no trace."""

import pyarrow.parquet as pq
import pytest

import rowmill

pytestmark = pytest.mark.filterwarnings("error:writing again", "ignore:column .a. has strings")

ROWS = 20_000
PADDING = "x" * 60


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("suffix", ["parquet", "csv"])
@pytest.mark.parametrize("late", ['{"a":"text"}', '{"a":2.5}', '{"a":1,"new":2}'])
def test_an_early_change_costs_no_pass_and_no_warning(tmp_path, late, suffix, threads):
    source, out = tmp_path / "in.jsonl", tmp_path / f"out.{suffix}"
    lines = [f'{{"a":{row},"b":"{PADDING}"}}' for row in range(ROWS)]
    source.write_text("\n".join([*lines, late, *lines[:10]]))
    scan = rowmill.scan(source, threads=threads, chunk_size=65536)
    scan.write(out)
    assert (scan.report.passes, scan.report.rows_kept) == (1, ROWS + 11)
    expected = rowmill.read(source)
    if suffix == "parquet":
        assert pq.read_table(out).equals(expected)
        assert pq.ParquetFile(out).num_row_groups == 1
    else:
        rowmill.scan(source, infer="all").write(tmp_path / "whole.csv")
        assert out.read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_bad_row_before_an_early_change_is_rejected_once(tmp_path):
    source, out, rejects = tmp_path / "in.jsonl", tmp_path / "out.parquet", tmp_path / "rejects"
    lines = [f'{{"a":{row},"b":"{PADDING}"}}' for row in range(ROWS)]
    source.write_text("\n".join([*lines, "{oops", *lines, '{"a":"text"}']))
    scan = rowmill.scan(source, chunk_size=65536, on_error="skip", rejects=rejects)
    with pytest.warns(rowmill.RowmillWarning, match="skipped 1 record"):
        scan.write(out)
    assert (scan.report.rows_rejected, len(pq.read_table(out))) == (1, 2 * ROWS + 1)
    assert rejects.read_text().count("{oops") == 1
