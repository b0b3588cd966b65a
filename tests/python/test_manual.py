"""The examples in the manual run."""

import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT

PAGES = ["usage.md", "output.md"]
RUNNERS = {
    "python": [sys.executable, "-c"],
    "sh": ["bash", "-ec", 'rowmill() { "$0" -m rowmill "$@"; }; eval "$1"', sys.executable],
}
EXAMPLES = [
    pytest.param(language, code, id=f"{page}-{number}")
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"```(python|sh)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    )
]


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(tmp_path, language, code):
    shutil.copy(ROOT / "examples/orders.xml", tmp_path)
    result = subprocess.run([*RUNNERS[language], code], cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
