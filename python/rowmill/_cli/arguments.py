"""Turning options back into the arguments of a command line."""

import csv
import io
import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from rowmill._arrow import type_name
from rowmill._cli.parser import flag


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
        texts = {key: _spell_values(entry)[0] for key, entry in value.items()}
        return [text if key is None else f"{key}={text}" for key, text in texts.items()]
    if isinstance(value, list | tuple):
        line = io.StringIO()
        # Outside quotes, an equals sign would end the name of a column.
        has_equals = any("=" in str(item) for item in value)
        csv.writer(line, quoting=csv.QUOTE_ALL if has_equals else csv.QUOTE_MINIMAL).writerow(value)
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
