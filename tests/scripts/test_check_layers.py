"""scripts/check_layers.py reports each kind of fault in a small tree of compiled files."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_layers.py"


def function(name, calls=None):
    if calls is None:
        return f"int {name}(void) {{ return 0; }}\n"
    return f"int {calls}(void);\nint {name}(void) {{ return {calls}(); }}\n"


def unrelated_files(folder, count):
    return {f"{folder}/file_{n}.c": function(f"function_{n}") for n in range(count)}


# `base` is the lowest layer, so `value` may use it and not the other way round.
CLEAN_TREE = {
    "base/low.h": "int low(void);\n",
    "base/low.c": function("low"),
    "value/high.h": "int high(void);\n",
    "value/high.c": '#include "base/low.h"\n' + function("high", calls="low"),
}


@pytest.fixture
def check(tmp_path):
    """Compiles a tree of sources, and returns the checker's exit status and what it printed."""

    def run(files):
        sources, build = tmp_path / "src", tmp_path / "build"
        for name, text in files.items():
            (sources / name).parent.mkdir(parents=True, exist_ok=True)
            (sources / name).write_text(text)
        for source in sources.rglob("*.c"):
            built = build / "CMakeFiles/rowmill_objects.dir" / f"{source.relative_to(tmp_path)}.o"
            built.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["cc", "-c", "-I", sources, source, "-o", built], check=True)
        # The checker looks for src/ beside its own folder.
        (tmp_path / "scripts").mkdir()
        script = shutil.copy(SCRIPT, tmp_path / "scripts")
        result = subprocess.run([sys.executable, script, build], capture_output=True, text=True)
        return result.returncode, (result.stdout + result.stderr).splitlines()

    return run


def test_a_clean_tree_passes_silently(check):
    assert check(CLEAN_TREE | unrelated_files("simd", 16)) == (0, [])


def test_an_upward_call_fails(check):
    files = CLEAN_TREE | {"base/caller.c": function("caller", calls="high")}
    assert check(files) == (1, ["does not point down: base/caller.c -> value/high.c (high)"])


def test_an_upward_include_fails(check):
    files = CLEAN_TREE | {"base/user.h": '#include "value/high.h"\n'}
    assert check(files) == (1, ["does not point down: base/user.h -> value/high.h (#include)"])


def test_a_cycle_within_a_folder_fails(check):
    calls = {"a": "b", "b": "c", "c": "a"}
    files = CLEAN_TREE | {f"value/{name}.c": function(name, used) for name, used in calls.items()}
    edges = [f"    value/{name}.c -> value/{used}.c ({used})" for name, used in calls.items()]
    assert check(files) == (1, ["cycle:", *edges])


def test_a_crowded_folder_fails(check):
    assert check(CLEAN_TREE | unrelated_files("simd", 17)) == (1, ["simd has 17 C files"])


def test_a_build_folder_without_objects_fails(check, tmp_path):
    expected = f"{tmp_path / 'build'} holds no objects of the library"
    assert check({"base/low.h": CLEAN_TREE["base/low.h"]}) == (1, [expected])
