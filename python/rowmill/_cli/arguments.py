"""Parsing options from a command line, and turning options back into arguments."""

import argparse
import csv
import io
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rowmill import _adapters
from rowmill._arrow import type_name
from rowmill._errors import PlanError
from rowmill._options import SCAN_OPTIONS, Kind


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _kinds() -> dict[str, Kind]:
    built_in = {name: option.kind for name, option in SCAN_OPTIONS.items()}
    return built_in | {n: Kind.TEXT for n in _adapters.option_names() if n not in built_in}


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    for name, kind in _kinds().items():
        meaning = SCAN_OPTIONS[name].meaning if name in SCAN_OPTIONS else "An option of a plug-in."
        if kind is Kind.CALLBACK:
            meaning = "Show a progress bar (on a terminal)."
        if kind in (Kind.FLAG, Kind.CALLBACK):
            group.add_argument(flag(name), action=argparse.BooleanOptionalAction, help=meaning)
        else:
            group.add_argument(flag(name), action="append", metavar=kind.value, help=meaning)


def as_operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") and path != "-" else path


def normalize(arguments: Sequence[str]) -> list[str]:
    """Rewrite two forms that argparse cannot take: a flag with a value, as in `--has-header false`
    or `--has-header=false`, and operands after `--` when options and operands are mixed."""
    flags = {flag(n) for n, kind in _kinds().items() if kind in (Kind.FLAG, Kind.CALLBACK)}
    folded: list[str] = []
    for index, argument in enumerate(arguments):
        if argument == "--":
            return [*folded, *map(as_operand, arguments[index + 1 :])]
        name, _, value = argument.partition("=")
        if folded and folded[-1] in flags and argument.lower() in ("true", "false"):
            name, value = folded.pop(), argument
        if name in flags and value.lower() in ("true", "false"):
            folded.append(name if value.lower() == "true" else f"--no-{name[2:]}")
        else:
            folded.append(argument)
    return folded


def collect_options(parsed: argparse.Namespace) -> dict[str, Any]:
    given = (
        (name, kind, getattr(parsed, name.replace("-", "_"))) for name, kind in _kinds().items()
    )
    return {
        name: parse_option(name, kind, texts) for name, kind, texts in given if texts is not None
    }


def parse_option(name: str, kind: Kind, texts: Any) -> object:
    if kind in (Kind.FLAG, Kind.CALLBACK):
        return texts
    if kind is Kind.LIST_OR_AUTO and texts == ["auto"]:
        return "auto"
    if kind in (Kind.LIST, Kind.LIST_OR_AUTO):
        return [item for text in texts for item in _split(name, text)]
    if kind is Kind.MAPPING or (kind is Kind.PATTERNS and any(map(_names_column, texts))):
        return dict(_entry(name, text) for text in texts)
    if kind is Kind.CHARACTER and texts[-1] in ("\\t", "tab"):
        return "\t"
    return texts[-1] if name in SCAN_OPTIONS or len(texts) == 1 else texts


def _split(name: str, text: str) -> list[str]:
    """Parse a list as a line of CSV, so that an item in quotes may hold a comma."""
    try:
        return next(csv.reader([text], strict=True)) or [""]
    except csv.Error as error:
        raise PlanError(f"{flag(name)} takes a comma-separated list: {error}") from None


def _names_column(pattern: str) -> bool:
    return "=" in pattern.partition("%")[0]


def _entry(name: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise PlanError(f'{flag(name)} takes KEY=VALUE, once for each entry, not "{text}"')
    return key, value


def spell_options(options: Mapping[str, Any]) -> Iterator[str]:
    """The arguments that ask for the same options."""
    for name, value in options.items():
        if isinstance(value, bool):
            yield flag(name if value else f"no_{name}")
        elif value is not None:
            for text in _spell_values(value):
                yield from [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]


def _spell_values(value: Any) -> list[str]:
    if hasattr(value, "names"):
        value = dict(zip(value.names, value.types, strict=True))
    if isinstance(value, Mapping):
        return [f"{key}={_spell_values(entry)[0]}" for key, entry in value.items()]
    if isinstance(value, list | tuple):
        line = io.StringIO()
        csv.writer(line).writerow(value)
        return [line.getvalue().removesuffix("\r\n")]
    if hasattr(value, "num_fields"):
        return [type_name(value)]
    return [os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)]


def shell_quote(word: str) -> str:
    """Quote a word for a shell, with escapes for what a terminal would not show."""
    if word.isprintable():
        return shlex.quote(word)
    plain = set(range(32, 127)) - set(b"'\\")
    escaped = (chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
