"""The rowmill command."""

import gzip
import os
import resource
import select
import signal
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rowmill._cli.main import main
from support import COMMAND, ROOT, run_command

PEOPLE = "id,name,score\n1,Ada,9.5\n2,Alan,7\n3,Grace,\n"
LONG = b"n,t\n" + b"".join(b"%d,text\n" % n for n in range(300_000))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "people.csv").write_text(PEOPLE)
    return tmp_path


@pytest.fixture
def call(capsys):
    """Run a command line in this process, for its status, stdout and stderr."""

    def call(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return call


def test_convert_writes_a_file_and_one_line():
    result = run_command("convert", ROOT / "examples/orders.xml", "out.parquet")
    assert (result.returncode, result.stdout) == (0, b"")
    assert result.stderr.count(b"\n") == 1 and b"3 rows to out.parquet" in result.stderr
    assert pq.read_table("out.parquet")["zip"].to_pylist() == ["01210", "04109", None]


@pytest.mark.parametrize(
    ("to", "reader"),
    [("parquet", pq.ParquetFile), ("arrow", pa.ipc.open_file), ("arrows", pa.ipc.open_stream)],
)
def test_convert_works_between_pipes(to, reader):
    source = gzip.compress(b'{"t":"a","e":{}}\n{"t":"b"}')
    result = run_command("convert", "-", "-", "--to", to, "--dictionary", "t", stdin=source)
    opened = reader(pa.BufferReader(result.stdout))
    table = opened.read() if to == "parquet" else opened.read_all()
    assert table["t"].to_pylist() == ["a", "b"]


def test_options_are_lists_mappings_and_flags_anywhere_on_the_line(call):
    status, out, err = call(
        *("convert", "--rename", "name=a,b", "people.csv", "--columns", '"a,b",score', "-"),
        *("--types", "score=decimal(4,2)", "--types", "id=int8", "--filter", "id < 3", "--to=csv"),
    )
    assert (status, out) == (0, '"a,b",score\nAda,9.50\nAlan,7.00\n')
    assert "1 filtered out" in err


@pytest.mark.parametrize("words", [["--no-has-header"], ["--has-header", "false"]])
def test_a_flag_can_be_turned_off(call, words):
    assert call("count", *words, "people.csv")[:2] == (0, "4\n")


def test_head_shows_names_types_and_rows(call):
    assert call("head", "people.csv", "-n", 2)[1].splitlines() == [
        "   id  name      score",
        "int64  string  float64",
        "─────  ──────  ───────",
        "    1  Ada         9.5",
        "    2  Alan        7.0",
    ]


@pytest.mark.parametrize("command", ["head", "inspect", "schema"])
def test_text_from_a_file_cannot_steer_the_terminal(call, folder, command):
    (folder / "a.csv").write_text("k,\x1b[2J[red]x\u202e\n1,\x1b]0;t\x07\x9b[/red]\n")
    status, out, err = call(command, "a.csv")
    assert status == 0 and "\\x1b[2J[red]x\\u202e" in out
    assert all(line.isprintable() for line in (out + err).split("\n"))


def test_a_narrow_terminal_gets_a_block_for_each_row(call, monkeypatch):
    monkeypatch.setattr("rowmill._cli.console.screen_width", lambda: 12)
    assert (
        call("head", "people.csv", "-n", 1)[1] == "── row 1 ──\nid     1\nname   Ada\nscore  9.5\n"
    )


def test_a_printed_schema_can_be_edited_and_passed_back(call, folder):
    (folder / "s.json").write_text(
        call("schema", "people.csv", "--json")[1].replace("int64", "int8")
    )
    printed = call("schema", "people.csv", "--schema", "s.json")[1]
    assert printed == "id     int8\nname   string\nscore  float64\n"


@pytest.mark.parametrize("name", ["it's $(touch x) a.xml", "-a.xml", "a\x1b\n'.xml"])
def test_the_command_that_inspect_prints_runs_in_a_shell(call, folder, name):
    (folder / name).write_text("<d><r k='1'/><r k='2'/><r k='3'/></d>")
    command = call("inspect", "--filter", '"k" != 2', "--", name)[1].splitlines()[-1]
    script = f'rowmill() {{ {COMMAND[0]} -m rowmill "$@"; }}; {command}'
    subprocess.run(["bash", "-c", script], check=True)
    (output,) = folder.glob("*.parquet")
    assert pq.read_table(output)["k"].to_pylist() == [1, 3] and not (folder / "x").exists()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("", 2, "usage"),
        ("covert a b", 2, 'did you mean "convert"'),
        ("convert people.csv", 2, "OUT"),
        ("convert people.csv out", 2, "--to"),
        ("convert people.csv people.csv", 2, "also an input"),
        ("head people.csv --colums id", 2, 'did you mean "--columns"'),
        ("head people.csv --columns nmae", 2, "name"),
        ("head people.csv --types id", 2, "KEY=VALUE"),
        ("head people.csv -n x", 2, "-n"),
        ("head none.csv", 1, "none.csv: cannot open"),
        ("convert people.csv out.csv --types name=int64", 1, "people.csv:2"),
    ],
)
def test_a_failure_has_its_status_and_cause(call, folder, words, status, cause):
    result = call(*words.split())
    assert result[:2] == (status, "") and cause in result[2]
    assert os.listdir(folder) == ["people.csv"]


@pytest.mark.parametrize("command", ["", "convert", "head", "schema", "inspect", "count"])
def test_help_has_examples(call, command):
    status, out, _ = call(*command.split(), "--help")
    assert status == 0 and f"examples:\n  rowmill {command}" in out


def test_warnings_go_to_stderr(call, folder):
    (folder / "f.csv").write_text("k,t\n1,=1+1\n")
    _, out, err = call("convert", "f.csv", "-", "--to", "csv")
    assert out == "k,t\n1,'=1+1\n" and "warning: put ' before 1 text cell" in err
    assert call("convert", "f.csv", "-", "--to", "csv", "--verbatim")[1] == "k,t\n1,=1+1\n"


@pytest.mark.parametrize("to", ["csv", "parquet"])
def test_a_reader_that_leaves_early_is_no_error(folder, to):
    (folder / "long.csv").write_bytes(LONG)
    words = [*COMMAND, "convert", "long.csv", "-", "--to", to]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_dev_stdout_and_dev_stderr_are_appended_to(folder):
    words = [*COMMAND, "convert", "people.csv", "/dev/stdout", "--to", "csv", "--columns", "score"]
    words += ["--types", "score=int8", "--on-error", "skip", "--rejects", "/dev/stderr"]
    for name in ("out", "err"):
        (folder / name).write_text("old\n")
    with open("out", "a") as out, open("err", "a") as err:
        subprocess.run(words, stdout=out, stderr=err, check=True)
    assert (folder / "out").read_text() == 'old\nscore\n7\n""\n'
    assert (folder / "err").read_text().startswith("old\n{")


def start_with_full_pipe(words, *, blocking, unbuffered=""):
    """Start the command, and wait until it has filled its stdout. Return it and the pipe."""
    reading, writing = os.pipe()
    os.set_blocking(writing, blocking)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    process = subprocess.Popen([*COMMAND, *words.split()], stdout=writing, env=environment)
    while process.poll() is None and select.select([], [writing], [], 0)[1]:
        time.sleep(0.01)
    os.close(writing)
    return process, open(reading, "rb")


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("words", ["convert long.csv - --to csv", "head long.csv -n 20000"])
def test_a_non_blocking_stdout_gets_every_row(call, folder, words, unbuffered):
    (folder / "long.csv").write_bytes(LONG)
    process, pipe = start_with_full_pipe(words, blocking=False, unbuffered=unbuffered)
    with process, pipe:
        assert pipe.read().decode() == call(*words.split())[1]
    assert process.returncode == 0


@pytest.mark.parametrize("blocking", [False, True])
def test_ctrl_c_stops_a_write_to_a_stalled_reader(folder, blocking):
    (folder / "long.csv").write_bytes(LONG)
    process, pipe = start_with_full_pipe("convert long.csv - --to csv", blocking=blocking)
    with process, pipe:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("convert people.csv - --to csv", 1),
        ("convert people.csv /dev/stdout --to csv", 1),
        ("count people.csv", 1),
        ("convert people.csv out.csv", 0),
    ],
)
def test_a_closed_stdout_is_an_error_if_it_is_written_to(words, status):
    assert run_command(*words.split(), preexec_fn=lambda: os.close(1)).returncode == status


def test_a_closed_stderr_does_not_stop_a_conversion(folder):
    reading, writing = os.pipe()
    os.close(reading)
    words = [*COMMAND, "convert", "-", "out.csv"]
    result = subprocess.run(words, input=b"k,t\n1,=1\n", stderr=writing)
    os.close(writing)
    assert result.returncode == 0 and (folder / "out.csv").read_text() == "k,t\n1,'=1\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_the_old_output_and_nothing_else(folder, number):
    words = [*COMMAND, "convert", "-", "people.csv"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(LONG)
        process.stdin.flush()
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read()) == (-number, b"")
    assert os.listdir(folder) == ["people.csv"] and (folder / "people.csv").read_text() == PEOPLE


@pytest.mark.parametrize("name", ["out.parquet", "out.arrow", "out.csv"])
def test_running_out_of_room_leaves_the_old_output(folder, name):
    (folder / "long.csv").write_bytes(LONG)
    (folder / name).write_text("old")
    result = run_command(
        *("convert", "long.csv", name),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (result.returncode, result.stderr.decode()) == (
        1,
        f"rowmill: error: {name}: File too large\n",
    )
    assert (folder / name).read_text() == "old" and len(os.listdir(folder)) == 3
