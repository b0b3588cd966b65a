"""The examples in the README and the manual run. Recipes and URLs have tests of their own."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest
import xlsxwriter

from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {
    "python": [sys.executable, "-c"],
    "sh": ["bash", "-ec", 'rowmill() { "$0" -m rowmill "$@"; }; eval "$1"', sys.executable],
}
EXAMPLES = [
    pytest.param(language, code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"```(python|sh)\n(.*?)```", page.read_text(), re.DOTALL)
    )
    if page.name not in ("recipes.md", "remote.md")
    # An example with a URL would reach out to the host that it names.
    and "://" not in code
    and "rowmill.spark" not in code
]


@pytest.fixture
def folder(tmp_path):
    """Holds the files that the examples name."""
    shutil.copy(ROOT / "examples/orders.xml", tmp_path)
    posts = b'<posts><row Id="1" Score="3"/><row Id="2" Score="12"/></posts>'
    files = {
        "Posts.xml": posts,
        "Posts.xml.gz": gzip.compress(posts),
        "export.csv": "name\ncafé\n".encode("cp1252"),
        "logs/may/1.jsonl.zst": pa.compress(b'{"n": 1}\n', "zstd", asbytes=True),
        "map.osm": b'<osm><node id="1"><tag k="name" v="A"/></node><way id="2"/></osm>',
        "rates.xml": b'<Cube><Cube time="2024-03-01"><Cube currency="USD"/></Cube></Cube>',
    }
    for name, content in files.items():
        os.makedirs((tmp_path / name).parent, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "dump.zip", "w") as archive:
        archive.writestr("Posts.xml", posts)
    with xlsxwriter.Workbook(tmp_path / "sales.xlsx") as book:
        book.add_worksheet("Orders").write_column("A1", ["total", 7, 12])
    return tmp_path


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(folder, language, code):
    if language == "python":
        code = f"import rowmill\n{code}"
    result = subprocess.run([*RUNNERS[language], code], cwd=folder, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
