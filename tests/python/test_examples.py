"""The C programs in examples/ and in the manual, built against the installed library."""

import os
import re
import shutil
import subprocess

import pyarrow.parquet as pq
import pytest

import rowmill
from support import ROOT, read_every_way, run_command

LDIF = """version: 1

# people
dn: uid=ada,dc=example
uidNumber: 1001
mail: ada@example.com
mail: a@example.com
description: one line,
  folded

dn: uid=bo,dc=example
uidNumber: 1002
cn:: QsO4
"""


@pytest.fixture
def compile_c(prefix, tmp_path):
    libraries = next(prefix.rglob("librowmill.a")).parent
    variables = os.environ | {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}

    def build(source, *flags, link=True):
        query = ["pkg-config", "--cflags", *(["--libs"] if link else []), "rowmill"]
        found = subprocess.check_output(query, env=variables, text=True).split()
        words = ["cc", "-std=c11", "-Wall", "-Werror", source, *flags, *found]
        subprocess.run([*words, "-o", tmp_path / "built"], check=True)
        return tmp_path / "built"

    return build


def test_the_builder_example_builds_a_table(compile_c):
    assert subprocess.check_output([compile_c(ROOT / "examples/build_table.c")], text=True) == (
        "2 rows\nroom: format u, 0 null\ncelsius: format g, 0 null\nnote: format u, 1 null\n"
    )


def test_the_converter_example_converts(compile_c, tmp_path):
    convert, orders = compile_c(ROOT / "examples/convert.c"), ROOT / "examples/orders.xml"
    words = [convert, orders, tmp_path / "out.parquet", "threads=2", "--", "compression=zstd"]
    expected = rowmill.read(orders)
    assert subprocess.check_output(words, text=True) == f"wrote {len(expected)} rows\n"
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == expected.to_pylist()
    assert pq.read_metadata(tmp_path / "out.parquet").row_group(0).column(0).compression == "ZSTD"
    failed = subprocess.run([convert, orders, "out.xlsx"], capture_output=True, cwd=tmp_path)
    assert failed.returncode == 1 and b"output's format" in failed.stderr


def test_the_manuals_program_counts_rows(compile_c, tmp_path):
    [program] = re.findall(r"```c\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.DOTALL)
    (tmp_path / "main.c").write_text(program)
    orders = shutil.copy(ROOT / "examples/orders.xml", tmp_path)
    kept = sum(total > 10 for total in rowmill.read(orders)["total"].to_pylist())
    printed = subprocess.check_output([compile_c(tmp_path / "main.c")], cwd=tmp_path, text=True)
    assert printed == f"{kept} rows\n"


def test_the_manuals_program_feeds_a_file(compile_c, tmp_path):
    [program] = re.findall(r"```c\n(.*?)```", (ROOT / "docs/code.md").read_text(), re.DOTALL)
    (tmp_path / "main.c").write_text(program)
    orders = shutil.copy(ROOT / "examples/orders.xml", tmp_path)
    printed = subprocess.check_output([compile_c(tmp_path / "main.c")], cwd=tmp_path, text=True)
    assert printed == f"{len(rowmill.read(orders))} rows\n"


def test_the_plugin_example_gets_types_threads_and_pushdown(compile_c, tmp_path, monkeypatch):
    monkeypatch.setattr("rowmill._adapters.LOADED", {})
    plugin = compile_c(ROOT / "examples/ldif.c", "-shared", "-fPIC", link=False)
    people = tmp_path / "people.ldif"
    people.write_text(LDIF)
    rowmill.load_adapter(plugin)
    assert read_every_way(people).to_pydict() == {
        "dn": ["uid=ada,dc=example", "uid=bo,dc=example"],
        "uidNumber": [1001, 1002],
        "mail": [["ada@example.com", "a@example.com"], None],
        "description": ["one line, folded", None],
        "cn:": [None, "QsO4"],
    }
    kept = read_every_way(
        LDIF.replace("\n", "\r\n").encode(),
        format="ldif",
        filter="uidNumber > 1001",
        columns=["dn"],
    )
    assert kept.to_pylist() == [{"dn": "uid=bo,dc=example"}]
    assert run_command("count", people, "--adapter", plugin).stdout.split() == [b"2"]

    people.write_text(LDIF + "broken\n")
    with pytest.raises(rowmill.ParseError, match=r"people\.ldif:14: a line has no colon"):
        read_every_way(people)
