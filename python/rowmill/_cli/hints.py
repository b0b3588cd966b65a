"""The library's messages name options as Python and C do. The command spells them as flags."""

import re

from rowmill._cli.parser import flag, reading_kinds
from rowmill._kinds import OUTPUT_KINDS

# Quoted text comes first, so that what a file or its user wrote is passed over as a whole.
_TOKENS = re.compile(
    r"""(?P<quoted>"[^"]*")|(?P<open>\()|(?P<close>\))"""
    r"""|(?<![\w./\\-])(?P<name>[a-z][a-z_]*)(?:=(?P<value>"[\w.-]+"|\w+)|(?![\w/\\-]|\.\w))"""
)

# A name such as `format` or `rows` is also a word. It means the option only in a hint, which is in
# parentheses, and between words such as these.
_BEFORE = re.compile(r"(\b(set|try|raise|check|give|use|in|with|or|and)|,) \Z")
_AFTER = re.compile(r"[,;)]| (or|and|to|if|for)\b")


def spell_as_flags(message: str) -> str:
    """Lines after the first are left alone, since they quote a filter."""
    line, newline, rest = message.partition("\n")
    options = {*reading_kinds(), *OUTPUT_KINDS, "skip_existing"}
    depth = 0

    def respell(token: re.Match[str]) -> str:
        nonlocal depth
        depth = max(depth + bool(token["open"]) - bool(token["close"]), 0)
        name, value = token["name"], token["value"]
        if name not in options:
            return token[0]
        if value is not None:
            return " ".join([flag(name), value.strip('"')]) if depth else token[0]
        is_hinted = (
            depth and _BEFORE.search(line, 0, token.start()) and _AFTER.match(line, token.end())
        )
        return flag(name) if "_" in name or is_hinted else name

    return _TOKENS.sub(respell, line) + newline + rest
