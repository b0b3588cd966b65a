"""Options on a command line: parsing them, and spelling them again."""

import argparse
import csv
import io
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rowmill import _adapters
from rowmill._errors import PlanError
from rowmill._options import SCAN_OPTIONS, Form
from rowmill._schema_file import type_name


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _forms() -> dict[str, Form]:
    built_in = {name: option.form for name, option in SCAN_OPTIONS.items()}
    return built_in | {n: Form.TEXT for n in _adapters.option_names() if n not in built_in}


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    for name, form in _forms().items():
        meaning = SCAN_OPTIONS[name].meaning if name in SCAN_OPTIONS else "An option of a plug-in."
        if form is Form.CALLBACK:
            meaning = "Show a progress bar (on a terminal)."
        if form in (Form.FLAG, Form.CALLBACK):
            group.add_argument(flag(name), action=argparse.BooleanOptionalAction, help=meaning)
        else:
            group.add_argument(flag(name), action="append", metavar=form.value, help=meaning)


def as_operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") and path != "-" else path


def normalize(arguments: Sequence[str]) -> list[str]:
    """Respell what argparse cannot take: `--has-header false` and `--has-header=false`, and, when
    options and operands mix, the operands after `--`."""
    flags = {flag(n) for n, form in _forms().items() if form in (Form.FLAG, Form.CALLBACK)}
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
        (name, form, getattr(parsed, name.replace("-", "_"))) for name, form in _forms().items()
    )
    return {
        name: parse_option(name, form, texts) for name, form, texts in given if texts is not None
    }


def parse_option(name: str, form: Form, texts: Any) -> object:
    if form in (Form.FLAG, Form.CALLBACK):
        return texts
    if form is Form.LIST_OR_AUTO and texts == ["auto"]:
        return "auto"
    if form in (Form.LIST, Form.LIST_OR_AUTO):
        return [item for text in texts for item in _split(name, text)]
    if form is Form.MAPPING or (form is Form.PATTERNS and any(map(_names_column, texts))):
        return dict(_entry(name, text) for text in texts)
    if form is Form.CHARACTER and texts[-1] in ("\\t", "tab"):
        return "\t"
    return texts[-1] if name in SCAN_OPTIONS or len(texts) == 1 else texts


def _split(name: str, text: str) -> list[str]:
    """A list is a line of CSV, so that quotes protect a comma."""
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
    """Quote for a shell, spelling out what a terminal would not show."""
    if word.isprintable():
        return shlex.quote(word)
    plain = set(range(32, 127)) - set(b"'\\")
    escaped = (chr(byte) if byte in plain else f"\\{byte:03o}" for byte in os.fsencode(word))
    return f"$'{''.join(escaped)}'"
