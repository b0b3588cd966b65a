"""Installing as users do, into clean environments outside the checkout."""

import gzip
import lzma
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLE = (ROOT / "examples/orders.xml").read_bytes()
OPTIONAL = ["ISAL", "BZIP2", "LIBARCHIVE", "PCRE2"]


class Environment:
    def __init__(self, folder: Path, *requirement: str | Path):
        self.folder = folder
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        installed = self.run("pip", "install", *requirement)
        assert installed.returncode == 0, installed.stdout + installed.stderr

    def run(self, program: str, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        words = [self.folder / "venv/bin" / program, *arguments]
        return subprocess.run(words, cwd=self.folder, env=variables, capture_output=True, text=True)

    def convert(self, name: str, content: bytes) -> subprocess.CompletedProcess[str]:
        (self.folder / name).write_bytes(content)
        return self.run("rowmill", "convert", name, "out.parquet")

    def converted_ids(self) -> str:
        code = "import pyarrow.parquet as p; print(p.read_table('out.parquet')['id'].to_pylist())"
        return self.run("python", "-c", code).stdout.strip()


@pytest.fixture
def wheel() -> Path:
    (path,) = (ROOT / "dist").glob("rowmill-*.whl")
    return path


def test_the_wheel_is_abi3_and_carries_its_libraries_but_not_icu(wheel):
    assert "-cp311-abi3-manylinux" in wheel.name
    names = " ".join(zipfile.ZipFile(wheel).namelist())
    for carried in ["libisal", "libpcre2", "libzstd", "py.typed", "include/rowmill/adapter.h"]:
        assert carried in names
    assert "libicu" not in names and "libxml2" not in names


def test_the_wheel_converts_plain_and_compressed_files(wheel, tmp_path):
    environment = Environment(tmp_path, wheel)
    for name, content in [("a.xml", SAMPLE), ("a.xml.xz", lzma.compress(SAMPLE))]:
        assert environment.convert(name, content).returncode == 0
        assert environment.converted_ids() == "[1001, 1002, 1003]"


def test_a_git_url_installs_even_without_the_optional_libraries(tmp_path):
    without = [f"--config-settings=cmake.define.ROWMILL_WITH_{name}=OFF" for name in OPTIONAL]
    environment = Environment(tmp_path, f"git+{ROOT.as_uri()}", *without)
    assert environment.convert("a.xml.gz", gzip.compress(SAMPLE)).returncode == 0
    assert environment.converted_ids() == "[1001, 1002, 1003]"
    refused = environment.convert("a.xml.xz", lzma.compress(SAMPLE))
    assert refused.returncode != 0 and "libarchive" in refused.stderr
