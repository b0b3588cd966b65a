"""Parsing a command line into operands and options.

argparse cannot take a value that starts with a dash, such as `--null-values -999,NA`, or a flag
with an optional value, such as `--has-header false`. Importing it also takes longer than converting
a small file. So it only lays out the help.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from rowmill import _adapters
from rowmill._errors import PlanError, suggestion
from rowmill._kinds import SCAN_KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rowmill._native import Kind

SHORT_FLAGS = {"help": "-h", "n": "-n", "output": "-o"}


class UsageError(PlanError):
    """The command line is malformed, so the message should point to the help."""


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def is_switch(kind: Kind) -> bool:
    """Whether the option's flag needs no value."""
    return kind in ("FLAG", "CALLBACK")


def as_operand(path: str) -> str:
    return f"./{path}" if path.startswith("-") and path != "-" else path


def reading_kinds() -> dict[str, Kind]:
    """The options of a scan, with those of the plug-ins that are loaded."""
    added: dict[str, Kind] = {
        name: one.kind or "TEXT"
        for name, one in _adapters.options().items()
        if name not in SCAN_KINDS
    }
    return {name: kind for name, kind in SCAN_KINDS.items() if kind != "FUNCTION"} | added


def adapter_paths(arguments: Sequence[str]) -> Iterator[str]:
    """Find the plug-ins, which must be loaded before the rest is parsed, since they add options."""
    words = iter(arguments)
    for word in words:
        if word == "--":
            return
        if word.startswith("--adapter="):
            yield word.partition("=")[2]
        elif word == "--adapter" and (path := next(words, None)) is not None:
            yield path


def parse(arguments: Sequence[str], kinds: Mapping[str, Kind]) -> tuple[list[str], dict[str, Any]]:
    """Return the operands, and for each option that is given its list of texts, or its bool."""
    names = {flag(name): name for name in kinds if len(name) > 1}
    names |= {short: name for name, short in SHORT_FLAGS.items() if name in kinds}
    negations = {flag(f"no_{name}"): name for name, kind in kinds.items() if is_switch(kind)}
    operands: list[str] = []
    given: dict[str, Any] = {}
    words = list(reversed(arguments))
    while words and (word := words.pop()) != "--":
        if word == "-" or not word.startswith("-"):
            operands.append(word)
            continue
        spelled, value = _split_flag(word)
        if word in negations:
            given[negations[word]] = False
        elif spelled not in names:
            hint = suggestion(spelled, [*names, *negations])
            raise UsageError(f'there is no option "{spelled}"{hint}')
        elif is_switch(kinds[names[spelled]]):
            if value is None and words and words[-1].lower() in ("true", "false"):
                value = words.pop()
            given[names[spelled]] = value is None or _truth(spelled, value)
        elif value is None and (not words or words[-1] in names or words[-1] in negations):
            raise UsageError(f"{spelled} needs a value")
        else:
            given.setdefault(names[spelled], []).append(words.pop() if value is None else value)
    return [*operands, *map(as_operand, reversed(words))], given


def _split_flag(word: str) -> tuple[str, str | None]:
    """Separate the value that is attached in `--limit=5`, `-n=5` and `-n5`."""
    if word[:2] in SHORT_FLAGS.values() and word[2:]:
        return word[:2], word[2:].removeprefix("=")
    spelled, equals, value = word.partition("=")
    return spelled, value if equals else None


def _truth(spelled: str, text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise UsageError(f'{spelled} takes true or false, not "{text}"')
    return text.lower() == "true"


def parse_integer(name: str, text: str) -> int:
    try:
        return int(text)
    except ValueError:
        spelled = SHORT_FLAGS.get(name, flag(name))
        raise UsageError(f'{spelled} takes a whole number, not "{text}"') from None


def parse_option(name: str, kind: Kind, texts: Any) -> object:
    """Turn what `parse` found for an option of a scan into the value of its keyword."""
    if is_switch(kind):
        return texts
    if kind == "LIST_OR_AUTO" and texts == ["auto"]:
        return "auto"
    if kind in ("LIST", "LIST_OR_AUTO"):
        return [item for text in texts for item in _split(name, text)]
    if kind == "LISTS":
        return _lists_by_column(name, texts)
    if kind == "MAPPING" or (kind == "PATTERNS" and any(map(_names_column, texts))):
        return dict(_entry(name, text) for text in texts)
    if kind == "CHARACTER" and texts[-1] in ("\\t", "tab"):
        return "\t"
    added = None if name in SCAN_KINDS else _adapters.options().get(name)
    return texts if added is not None and added.kind is None and len(texts) > 1 else texts[-1]


def _split(name: str, text: str) -> list[str]:
    """Parse a list as a line of CSV, so that an item in quotes may hold a comma."""
    if '"' not in text:
        return text.split(",")
    import csv

    try:
        return next(csv.reader([text], strict=True))
    except csv.Error as error:
        raise PlanError(f"{flag(name)} takes a comma-separated list: {error}") from None


def _lists_by_column(name: str, texts: list[str]) -> object:
    """A list is for one column if it starts with that and an equals sign, outside quotes."""
    lists: dict[str | None, list[str]] = {}
    for text in texts:
        key, equals, items = text.partition("=")
        is_keyed = bool(key and equals) and '"' not in key
        lists.setdefault(key if is_keyed else None, []).extend(
            _split(name, items if is_keyed else text)
        )
    return lists[None] if list(lists) == [None] else lists


def _names_column(pattern: str) -> bool:
    return "=" in pattern.partition("%")[0]


def _entry(name: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise PlanError(f'{flag(name)} takes KEY=VALUE, once for each entry, not "{text}"')
    return key, value
