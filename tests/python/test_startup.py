"""What the command imports, which is most of the time that a small conversion takes."""

import subprocess
import sys

import pytest

import rowmill

# Whatever Python has loaded by itself does not count. That depends on what else is installed.
LIST_IMPORTS = """
import sys
before = set(sys.modules)
from rowmill._cli.main import main
assert main(sys.argv[1:]) == 0
print(*set(sys.modules) - before)
"""
SLOW = {
    *("pyarrow", "rich", "numpy", "pandas", "polars"),
    *("argparse", "dataclasses", "enum", "inspect", "json", "re", "shutil", "tempfile"),
    *("threading", "typing"),
}


@pytest.mark.parametrize(
    "line",
    [
        "convert in.csv out.parquet",
        "convert in.csv -o out.csv --strict",
        "convert - -",
        "count in.csv",
        "count - --filter n>0 --types n=int8 --columns n",
    ],
)
def test_convert_and_count_import_nothing_slow(tmp_path, line):
    (tmp_path / "in.csv").write_text("n,t\n1,a\n")
    words = [sys.executable, "-c", LIST_IMPORTS, *line.split()]
    shown = subprocess.check_output(words, input="n,t\n1,a\n", text=True, cwd=tmp_path)
    imported = set(shown.splitlines()[-1].split())
    assert "rowmill._native" in imported and not imported & SLOW


def test_every_public_name_is_there_on_first_use():
    assert set(rowmill.__all__) <= set(dir(rowmill))
    assert all(getattr(rowmill, name).__name__ == name for name in rowmill.__all__)
    assert not hasattr(rowmill, "reed")
