"""The rowmill command.

Converting a small file takes less time than importing typing, re or dataclasses. So the modules
that `convert` and `count` need import those only for the type checker, or in the function that uses
them. For the same reason these two commands use `Reading`, and not `Scan`.
"""

from __future__ import annotations

import gc
import os
import sys
import warnings
from collections.abc import Sequence

import rowmill
from rowmill._adapters import load_adapter
from rowmill._cli import console, parser
from rowmill._cli.commands import COMMANDS, Command
from rowmill._cli.request import Request
from rowmill._cli.text import printable
from rowmill._errors import PlanError, suggestion

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn, TextIO

_FAILURE, _BAD_USAGE, _INTERRUPTED = 1, 2, 130


def _parse_request(command: Command, arguments: Sequence[str]) -> Request:
    for path in parser.adapter_paths(arguments):
        load_adapter(path)
    kinds = parser.reading_kinds() | {name: flag.kind for name, flag in command.flags.items()}
    operands, given = parser.parse(arguments, kinds)
    flags: dict[str, Any] = {}
    options: dict[str, Any] = {}
    for name, texts in given.items():
        if name not in command.flags:
            options[name] = parser.parse_option(name, kinds[name], texts)
        elif kinds[name] == "NUMBER":
            flags[name] = parser.parse_integer(name, texts[-1])
        else:
            flags[name] = parser.parse_option(name, kinds[name], texts)
    return Request(operands, flags, options)


def _run_command(name: str, arguments: Sequence[str]) -> None:
    request = _parse_request(COMMANDS[name], arguments)
    if request.flags.get("help"):
        from rowmill._cli.help import command_help

        console.show([command_help(name)])
    elif not request.operands:
        raise parser.UsageError("the input is missing: give IN")
    else:
        COMMANDS[name].run(request)


def _overview() -> str:
    from rowmill._cli.help import overview

    return overview()


def _dispatch(arguments: Sequence[str]) -> None:
    match arguments:
        case []:
            raise PlanError(f"a command is needed\n\n{_overview()}")
        case ["-h" | "--help" | "help"]:
            console.show([_overview()])
        case ["--version"]:
            console.show([f"rowmill {rowmill.__version__}"])
        case [name, *rest] if name in COMMANDS:
            try:
                _run_command(name, rest)
            except parser.UsageError as error:
                raise PlanError(f"{printable(str(error))} (see rowmill {name} --help)") from None
        case _:
            hint = suggestion(arguments[0], COMMANDS) or " (see rowmill --help)"
            raise PlanError(f'there is no command "{arguments[0]}"{hint}')


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        named = error.filename is None or str(error.filename) in error.strerror
        return error.strerror if named else f"{printable(str(error.filename))}: {error.strerror}"
    if isinstance(error, MemoryError):
        return "out of memory"
    return (
        str(error)
        if isinstance(error, rowmill.Error | ImportError)
        else f"{type(error).__name__}: {error}"
    )


def _tell(kind: str, message: str) -> None:
    from rowmill._cli.hints import spell_as_flags

    console.tell(f"{kind}: {spell_as_flags(message)}")


def main(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", rowmill.RowmillWarning)
            warnings.showwarning = lambda message, *_, **__: _tell("warning", str(message))
            _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        pass  # The reader has closed the pipe, as `head` does. That is not an error.
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        _tell("error", _explain(error))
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
    status = main(sys.argv[1:])
    if status == _INTERRUPTED:
        import signal

        # A shell script stops at Ctrl-C only if its child was killed by the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    # Python flushes these at exit, and would print a second error if writing to them has failed.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(nowhere.fileno(), stream.fileno())
    # Otherwise Python would search every object for cycles on its way out.
    gc.freeze()
    sys.exit(status)
