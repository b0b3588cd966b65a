"""What `cmake --install` gives to C programs."""

import os
import subprocess
import sys

import pytest

import rowmill
from support import ROOT

PROGRAM = """
#include <rowmill/rowmill.h>
#include <stdio.h>

int main(int count, char **arguments)
{
    struct ArrowArrayStream table;
    struct ArrowArray batch;
    if (rowmill_path_read(arguments[1], NULL, &table, NULL) || table.get_next(&table, &batch))
        return 1;
    printf("%s %d", rowmill_version(), (int)batch.length);
}
"""


def output(*words, **settings) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, **settings).stdout


@pytest.fixture
def libraries(prefix):
    return next(prefix.rglob("librowmill.a")).parent


@pytest.fixture
def project(tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    (tmp_path / "in.csv").write_text("a\n1\n2\n")
    return tmp_path


@pytest.mark.parametrize(("name", "table"), [("librowmill.so", "-D"), ("librowmill.a", "-g")])
def test_only_public_names_are_visible(libraries, name, table):
    symbols = output("nm", table, "--defined-only", "--format=just-symbols", libraries / name)
    names = [symbol for symbol in symbols.split() if not symbol.endswith(":")]
    assert "rowmill_scan_new" in names
    assert [name for name in names if not name.startswith("rowmill_")] == []


def test_a_program_builds_with_pkg_config(libraries, project):
    variables = os.environ | {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    flags = output("pkg-config", "--cflags", "--libs", "rowmill", env=variables).split()
    output("cc", "main.c", *flags, cwd=project)
    assert output("./a.out", "in.csv", cwd=project) == f"{rowmill.__version__} 2"


@pytest.mark.parametrize("target", ["rowmill::rowmill", "rowmill::static"])
def test_a_program_builds_with_the_cmake_package(prefix, project, target):
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.21)\nproject(user C)\n"
        "find_package(rowmill 0.1 REQUIRED)\n"
        f"add_executable(user main.c)\ntarget_link_libraries(user {target})\n"
    )
    output("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=project)
    output("cmake", "--build", "out", cwd=project)
    assert output("out/user", "in.csv", cwd=project) == f"{rowmill.__version__} 2"


HOST = """
#include <rowmill/adapter.h>
#include <stdio.h>

int main(void)
{
    const rowmill_adapter *adapter;
    rowmill_error error;
    puts(rowmill_adapter_load("ldif.so", &adapter, &error) ? error.message : adapter->name);
}
"""

CTYPES_HOST = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
print(library.rowmill_adapter_load(b"ldif.so", ctypes.byref(ctypes.c_void_p()), None))
"""


def test_every_kind_of_host_loads_a_plugin_or_says_how(libraries, tmp_path):
    variables = os.environ | {"PKG_CONFIG_PATH": str(libraries / "pkgconfig")}
    flags = output("pkg-config", "--static", "--cflags", "--libs", "rowmill", env=variables)
    flags = flags.replace("-lrowmill", "-l:librowmill.a").split()
    plugin = ["-shared", "-fPIC", ROOT / "examples/ldif.c", flags[0], "-o", "ldif.so"]
    output("cc", *plugin, cwd=tmp_path)
    (tmp_path / "host.c").write_text(HOST)
    output("cc", "host.c", *flags, cwd=tmp_path)
    assert output("./a.out", cwd=tmp_path) == "ldif\n"
    output("cc", "host.c", *(flag for flag in flags if flag != "-rdynamic"), cwd=tmp_path)
    assert "-rdynamic" in output("./a.out", cwd=tmp_path)
    shared = libraries / "librowmill.so"
    assert output(sys.executable, "-c", CTYPES_HOST, shared, cwd=tmp_path) == "0\n"
