"""The command destroys no file by accident, and delivers all its output or fails."""

import os
import pty
import select
import subprocess
import time

import pytest

import rowmill
from rowmill._cli.main import main
from support import COMMAND, run_command

A, B = "n,t\n1,a\n", "n,t\n2,b\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text(A)
    (tmp_path / "b.csv").write_text(B)
    return tmp_path


@pytest.fixture
def call(capsys):
    """Run a command line in this process, off any terminal, for its status, stdout and stderr."""
    return lambda line: (main(line.split()), *capsys.readouterr())


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("spelling", ["-o all.csv", "-oall.csv", "--output=all.csv"])
def test_with_o_every_operand_is_an_input(call, folder, spelling):
    (folder / "all.csv").write_text("old")
    status, _, err = call(f"convert a.csv {spelling} b.csv")
    assert status == 0 and "warning" not in err
    assert contents(folder) == {"a.csv": A, "b.csv": B, "all.csv": "n,t\n1,a\n2,b\n"}


@pytest.mark.parametrize("line", ["convert a.csv -", "convert a.csv -o -"])
def test_stdout_gets_json_lines_by_default(call, line):
    assert call(line)[:2] == (0, '{"n":1,"t":"a"}\n')


def test_a_value_may_start_with_a_dash_but_is_not_a_flag(call, folder):
    (folder / "c.csv").write_text("n,t\n-999,a\n")
    assert call("convert c.csv - --null-values -999,NA")[1] == '{"n":null,"t":"a"}\n'
    status, _, err = call("convert a.csv -o --quiet")
    assert status == 2 and "-o needs a value" in err


@pytest.mark.parametrize("inputs", ["a.csv", "./a.csv", "a*.csv"])
def test_a_forgotten_output_is_kept_once_as_bak(call, folder, inputs):
    for _ in range(2):
        status, _, err = call(f"convert {inputs} b.csv --quiet")
        assert status == 0 and "warning" in err and "b.csv.bak" in err and "-o" in err
        assert contents(folder) == {"a.csv": A, "b.csv": A, "b.csv.bak": B}


def test_a_forgotten_output_is_doubted_among_inputs_in_sibling_folders(call, folder):
    for name in ["2023/jan", "2023/feb", "2023/mar", "out/jan"]:
        (folder / name).mkdir(parents=True)
        (folder / name / "a.csv").write_text(A)
    for output in ["out/jan/a.csv", "2023/mar/a.csv"]:
        assert call(f"convert 2023/jan/a.csv 2023/feb/a.csv {output}")[0] == 0
    assert list(folder.rglob("*.bak")) == [folder / "2023/mar/a.csv.bak"]


def test_the_bak_of_a_link_holds_the_old_data(call, folder):
    os.symlink("b.csv", "link.csv")
    assert call("convert a.csv link.csv")[0] == 0
    assert contents(folder) == {"a.csv": A, "b.csv": A, "link.csv": A, "link.csv.bak": B}


def test_the_bak_is_a_copy_where_there_are_no_hard_links(call, folder, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr("os.link", refuse)
    assert call("convert a.csv b.csv")[0] == 0
    assert contents(folder) == {"a.csv": A, "b.csv": A, "b.csv.bak": B}


@pytest.mark.parametrize("flags", ["--strict", "--types t=int64"])
def test_a_failure_leaves_the_doubted_output_alone(call, folder, flags):
    assert call(f"convert a.csv b.csv {flags}")[0] == 1
    assert contents(folder) == {"a.csv": A, "b.csv": B}


@pytest.mark.parametrize("output", ["a.jsonl", "out/a.csv"])
def test_another_folder_or_extension_is_not_doubted(call, folder, output):
    (folder / "out").mkdir()
    (folder / output).write_text("old")
    status, _, err = call(f"convert a.csv {output}")
    assert status == 0 and "warning" not in err and not list(folder.rglob("*.bak"))


@pytest.mark.parametrize(("answer", "status", "after"), [(b"y\n", 0, A), (b"\n", 2, B)])
def test_a_terminal_is_asked(folder, answer, status, after):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    words = [*COMMAND, "convert", "a.csv", "b.csv", "--quiet"]
    assert subprocess.run(words, stdin=theirs, stderr=theirs, timeout=60).returncode == status
    shown = b""
    while b"[y/N]" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert contents(folder) == {"a.csv": A, "b.csv": after}


@pytest.mark.parametrize("pattern", ["[^x].csv", "[[:alpha:]].csv", "**/a.csv", "?.csv"])
@pytest.mark.parametrize("target", ["a.csv", "-o a.csv", "out.jsonl --rejects a.csv"])
def test_what_a_glob_matches_is_never_written(call, folder, pattern, target):
    status, _, err = call(f"convert {pattern} {target}")
    assert status == 2 and "input" in err and contents(folder) == {"a.csv": A, "b.csv": B}


@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}"])
def test_a_descriptor_that_appends_is_appended_to_under_any_name(folder, name):
    (folder / "log").write_text("old\n")
    scan = rowmill.scan("a.csv")
    with open("log", "a") as log:
        path = name.format(log.fileno())
        scan.write(path, to="csv")
        rowmill.save_schema(scan.schema, path)
        with pytest.warns(rowmill.RowmillWarning):
            rowmill.read("a.csv", types={"t": "int8"}, on_error="null", rejects=path)
    rowmill.save_schema(scan.schema, "schema.json")
    start = f"old\n{A}{(folder / 'schema.json').read_text()}" + '{"version":1,"file":"a.csv"'
    assert (folder / "log").read_text().startswith(start)


PRINTING = [
    "convert wide.csv -",
    "convert wide.csv - --to parquet",
    "convert wide.csv - --to arrows",
    "convert wide.csv /dev/stdout --to csv",
    "head wide.csv",
    "schema wide.csv",
    "schema wide.csv --json",
    "inspect wide.csv",
    "count wide.csv",
    "count --help",
    "--version",
]


@pytest.fixture
def wide(folder):
    names = ",".join(f"{'column' * 12}{n}" for n in range(1000))
    (folder / "wide.csv").write_text(f"{names}\n{','.join('1' * 1000)}\n")


@pytest.mark.parametrize("line", PRINTING)
def test_a_full_non_blocking_stdout_gets_everything(wide, line):
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    filled = 0
    while select.select([], [writing], [], 0)[1]:
        filled += os.write(writing, bytes(4096))
    with subprocess.Popen([*COMMAND, *line.split()], stdout=writing) as process:
        os.close(writing)
        expected = run_command(*line.split()).stdout
        received = b""
        while data := os.read(reading, 16384):
            received += data
            time.sleep(0.001)
    os.close(reading)
    assert process.returncode == 0 and expected and received[filled:] == expected


@pytest.mark.parametrize("line", PRINTING)
def test_a_closed_stdout_is_an_error(wide, line):
    result = run_command(*line.split(), preexec_fn=lambda: os.close(1))
    assert result.returncode == 1 and b"error" in result.stderr


def test_a_non_blocking_stdin_is_read_to_its_end():
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    with subprocess.Popen([*COMMAND, "count", "-"], stdin=reading, stdout=subprocess.PIPE) as child:
        os.close(reading)
        with open(writing, "wb") as pipe:
            pipe.write(b"a,b\n" + b"1,2\n" * 100_000)
        assert child.stdout.read() == b"100000\n"
