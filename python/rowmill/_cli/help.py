"""The command's help."""

import argparse
from collections.abc import Iterable, Mapping

from rowmill import _adapters
from rowmill._cli.commands import COMMANDS, Flag
from rowmill._cli.parser import SHORT_FLAGS, flag, is_switch, reading_kinds
from rowmill._options import SCAN_OPTIONS

_PLACEHOLDERS = {
    "TEXT": "TEXT",
    "CHARACTER": "CHAR",
    "PATH": "FILE",
    "NUMBER": "N",
    "SIZE": "SIZE",
    "LIST": "A,B",
    "LIST_OR_AUTO": "A,B|auto",
    "LISTS": "[COLUMN=]A,B",
    "MAPPING": "KEY=VALUE",
    "PATTERNS": "[COLUMN=]PATTERN",
}


def overview() -> str:
    commands = "\n".join(f"  {name:9}{command.summary}" for name, command in COMMANDS.items())
    return (
        "usage: rowmill COMMAND IN... [options]\n\n"
        "Turn XML, Crystal Reports, CSV, JSON and logs into Parquet and Arrow.\n\n"
        f"commands:\n{commands}\n\n{_examples(COMMANDS)}\n\n"
        "rowmill COMMAND --help lists the options, and rowmill --version gives the version."
    )


def command_help(name: str) -> str:
    command = COMMANDS[name]
    parser = argparse.ArgumentParser(
        usage=f"rowmill {name} IN...{' [-o] OUT' * ('output' in command.flags)} [options]",
        description=f"{command.summary}\n\n{_examples([name])}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
    )
    parser.add_argument("IN", help="A file, a glob, or - for stdin.")
    _add_group(parser, "options", command.flags, "store_true")
    reading = {name: Flag(kind, _meaning(name)) for name, kind in reading_kinds().items()}
    _add_group(parser, "reading", reading, argparse.BooleanOptionalAction)
    return parser.format_help().rstrip()


def _examples(names: Iterable[str]) -> str:
    lines = (f"  rowmill {name} {words}" for name in names for words in COMMANDS[name].examples)
    return "\n".join(["examples:", *lines])


def _meaning(name: str) -> str:
    if name == "progress":
        return "Show a progress bar (on a terminal)."
    return (SCAN_OPTIONS.get(name) or _adapters.options()[name]).meaning


def _add_group(
    parser: argparse.ArgumentParser,
    title: str,
    flags: Mapping[str, Flag],
    switch_action: str | type[argparse.Action],
) -> None:
    group = parser.add_argument_group(title)
    for name, one in flags.items():
        spellings = [SHORT_FLAGS[name]] if name in SHORT_FLAGS else []
        spellings += [flag(name)] if len(name) > 1 else []
        meaning = one.meaning.replace("%", "%%")
        if is_switch(one.kind):
            group.add_argument(*spellings, action=switch_action, help=meaning)
        else:
            placeholder = one.placeholder or _PLACEHOLDERS[one.kind]
            group.add_argument(*spellings, metavar=placeholder, help=meaning)
