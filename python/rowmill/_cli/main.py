"""The rowmill command."""

import argparse
import contextlib
import os
import shutil
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn, TextIO

import rowmill
from rowmill import _native
from rowmill._cli.arguments import add_options, collect_options, normalize
from rowmill._cli.display import count_of, printable, schema_lines, table_lines
from rowmill._errors import PlanError, suggestion
from rowmill._output import FORMATS
from rowmill._output.destination import destination

_FAILURE, _BAD_USAGE = 1, 2


def _convert(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    started = time.monotonic()
    to_stdout = arguments.output == "-"
    if to_stdout and arguments.to in ("parquet", "arrow", "arrows") and sys.stdout.isatty():
        raise PlanError(f"{arguments.to} is not for a terminal: redirect it, or name a file")
    options.setdefault("progress", sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty()))
    report = rowmill.scan(_sources(arguments), **options).write(
        sys.stdout.buffer if to_stdout else arguments.output,
        to=arguments.to,
        compression=arguments.compression,
        row_group_size=arguments.row_group_size,
        verbatim=arguments.verbatim,
    )
    sys.stdout.flush()
    target = "stdout" if to_stdout else arguments.output
    _tell(f"wrote {_summary(report, target, time.monotonic() - started)}")


def _summary(report: rowmill.Report, target: str, seconds: float) -> str:
    counts = {
        f"{report.rows_filtered:,} filtered out": report.rows_filtered,
        f"{report.rows_rejected:,} rejected": report.rows_rejected,
        f"{count_of(report.values_nulled, 'value')} nulled": report.values_nulled,
        f"{count_of(report.fields_ignored, 'field')} ignored": report.fields_ignored,
        f"{count_of(report.blank_rows, 'blank row')} skipped": report.blank_rows,
    }
    losses = "".join(f", {phrase}" for phrase, count in counts.items() if count)
    megabytes = report.bytes_read / 1e6
    size = f"{megabytes:,.1f} MB" if megabytes >= 0.1 else count_of(report.bytes_read, "byte")
    return f"{count_of(report.rows_kept, 'row')} to {target}{losses} ({size} in {seconds:.2f} s)"


def _head(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    options["limit"] = options.get("limit", 10) if arguments.n is None else arguments.n
    _print(table_lines(rowmill.read(_sources(arguments), **options), _screen_width()))


def _schema(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    schema = rowmill.scan(_sources(arguments), **options).schema
    if arguments.json:
        _write(_native.schema_to_json(schema.__arrow_c_schema__()).encode())
    else:
        _print(schema_lines(schema))


def _inspect(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    _print([rowmill.inspect(_sources(arguments), **options).describe(_screen_width())])


def _count(arguments: argparse.Namespace, options: dict[str, Any]) -> None:
    options.setdefault("progress", sys.stderr.isatty())
    _print([str(rowmill.scan(_sources(arguments), **options).count())])


class _Command(NamedTuple):
    run: Callable[[argparse.Namespace, dict[str, Any]], None]
    operands: str
    summary: str
    examples: list[str]


_COMMANDS = {
    "convert": _Command(
        _convert,
        "IN... OUT",
        "Convert files to .parquet, .arrow, .arrows, .csv or .jsonl.",
        [
            "Posts.xml posts.parquet",
            "Posts.xml.gz top.csv --columns Id,Title --filter 'Score > 10'",
            "'logs/*.jsonl' - --to csv --types price=float64 --types day=date",
        ],
    ),
    "head": _Command(_head, "IN...", "Show the first rows.", ["export.xml --rows Record -n 3"]),
    "schema": _Command(
        _schema, "IN...", "Show the columns and their types.", ["orders.csv --json > schema.json"]
    ),
    "inspect": _Command(
        _inspect, "IN...", "Describe an unknown file, and how to convert it.", ["dump.xml.bz2"]
    ),
    "count": _Command(_count, "IN...", "Count the rows.", ["events.jsonl --filter 'status = 500'"]),
}


def _sources(arguments: argparse.Namespace) -> list[Any]:
    if arguments.inputs.count("-") > 1:
        raise PlanError('"-" can be read only once')
    return [_stdin() if name == "-" else name for name in arguments.inputs]


def _stdin() -> object:
    file = open(0, "rb", buffering=0, closefd=False)  # noqa: SIM115
    file.name = "<stdin>"
    return file


def _screen_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def _print(lines: Iterable[str]) -> None:
    _write("".join(f"{line}\n" for line in lines).encode(sys.stdout.encoding, "backslashreplace"))


def _write(data: bytes) -> None:
    """Write to stdout. Unlike print(), this loses nothing if stdout is non-blocking."""
    with destination(sys.stdout.buffer) as sink:
        sink.write(data)


def _tell(message: str) -> None:
    """Write a message to stderr. Its line ends are kept, since it may point into a filter."""
    text = "\n".join(map(printable, message.split("\n")))
    with contextlib.suppress(OSError):
        print("rowmill:", text, file=sys.stderr)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(formatter_class=formatter, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise PlanError(f"{printable(message)} (see {self.prog} --help)")

    def parse_all(self, arguments: Sequence[str]) -> argparse.Namespace:
        parsed, unknown = self.parse_known_intermixed_args(arguments)
        if unknown:
            name = unknown[0].partition("=")[0]
            self.error(
                f'there is no option "{name}"{suggestion(name, self._option_string_actions)}'
            )
        return parsed


def _examples(names: Iterable[str]) -> str:
    lines = (f"  rowmill {name} {words}" for name in names for words in _COMMANDS[name].examples)
    return "\n".join(["examples:", *lines])


def _overview() -> str:
    commands = "\n".join(f"  {name:9}{command.summary}" for name, command in _COMMANDS.items())
    return (
        "usage: rowmill COMMAND IN... [options]\n\n"
        "Turn XML, Crystal Reports, CSV, JSON and logs into Parquet and Arrow.\n\n"
        f"commands:\n{commands}\n\n{_examples(_COMMANDS)}\n\n"
        "rowmill COMMAND --help lists the options, and rowmill --version gives the version."
    )


def _command_parser(name: str) -> _Parser:
    command = _COMMANDS[name]
    parser = _Parser(
        prog=f"rowmill {name}",
        usage=f"%(prog)s {command.operands} [options]",
        description=f"{command.summary}\n\n{_examples([name])}",
    )
    parser.add_argument("inputs", nargs="+", metavar="IN", help="A file, a glob, or - for stdin.")
    if name == "convert":
        parser.add_argument("output", metavar="OUT", help="A file, or - for stdout.")
        _add_output_options(parser)
    elif name == "head":
        parser.add_argument("-n", type=int, metavar="N", help="How many rows (10).")
    elif name == "schema":
        parser.add_argument("--json", action="store_true", help="Print a file for --schema.")
    parser.add_argument("--adapter", action="append", metavar="FILE", help="Load a plug-in format.")
    add_options(parser)
    return parser


def _add_output_options(parser: _Parser) -> None:
    group = parser.add_argument_group("writing")
    group.add_argument("--to", choices=FORMATS, help="The output's format (by its extension).")
    group.add_argument(
        "--compression",
        metavar="CODEC",
        help="Parquet: snappy (default), zstd, lz4, gzip, brotli or none. Arrow: zstd or lz4.",
    )
    group.add_argument("--row-group-size", type=int, metavar="N", help="Parquet: rows in a group.")
    group.add_argument(
        "--verbatim", action="store_true", help="CSV: put no ' before text like a formula."
    )


def _load_adapters(name: str, arguments: Sequence[str]) -> None:
    """Load plug-ins before the other arguments are parsed, since they add options."""
    parser = _Parser(prog=f"rowmill {name}", add_help=False)
    parser.add_argument("--adapter", action="append", default=[])
    for path in parser.parse_known_args(arguments)[0].adapter:
        rowmill.load_adapter(path)


def _dispatch(arguments: Sequence[str]) -> None:
    match arguments:
        case []:
            raise PlanError(f"a command is needed\n\n{_overview()}")
        case ["-h" | "--help" | "help"]:
            _print([_overview()])
        case ["--version"]:
            _print([f"rowmill {rowmill.__version__}"])
        case [name, *rest] if name in _COMMANDS:
            _load_adapters(name, rest)
            parsed = _command_parser(name).parse_all(normalize(rest))
            _COMMANDS[name].run(parsed, collect_options(parsed))
        case _:
            hint = suggestion(arguments[0], _COMMANDS) or " (see rowmill --help)"
            raise PlanError(f'there is no command "{arguments[0]}"{hint}')


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        named = error.filename is None or str(error.filename) in error.strerror
        return error.strerror if named else f"{printable(str(error.filename))}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    return str(error) if isinstance(error, rowmill.Error) else f"{type(error).__name__}: {error}"


def main(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", rowmill.RowmillWarning)
            warnings.showwarning = lambda message, *_, **__: _tell(f"warning: {message}")
            with contextlib.suppress(SystemExit):  # argparse raises it after --help.
                _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader has closed the pipe, as `head` does. That is not an error.
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception as error:
        _tell(f"error: {_explain(error)}")
        return _BAD_USAGE if isinstance(error, PlanError) else _FAILURE
    return 0


def _unwritable_stdout() -> TextIO:
    """Stand in for a closed stdout. Writes to it fail, and no other file can get descriptor 1."""
    read_only = os.open(os.devnull, os.O_RDONLY)
    if read_only != 1:
        os.dup2(read_only, 1)
        os.close(read_only)
    return open(1, "w", closefd=False)


def run() -> NoReturn:
    """The entry point of the process."""
    # pyarrow works without these, but if they are installed it spends longer importing them than
    # most conversions take.
    sys.modules.update(dict.fromkeys(["numpy", "pandas"]))  # type: ignore[arg-type]
    # pyarrow's own allocator keeps tens of megabytes for each thread, and is no faster here.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Python has None for a stream that the shell closed.
    sys.stdout = sys.stdout or _unwritable_stdout()
    nowhere = open(os.devnull, "w")  # noqa: SIM115
    sys.stderr = sys.stderr or nowhere
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    if status == 128 + signal.SIGINT:
        # A shell script stops at Ctrl-C only if its child was killed by the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    # Python flushes these at exit, and would print a second error if writing to them has failed.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere.fileno(), stream.fileno())
    sys.exit(status)
