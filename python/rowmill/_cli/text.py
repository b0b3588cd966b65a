"""Words for messages. Nothing from a file reaches a terminal unescaped."""

# Controls, marks that reorder or hide text, line separators, and bytes that are not UTF-8.
_ESCAPED_CATEGORIES = {"Cc", "Cf", "Zl", "Zp", "Cs"}


def printable(text: str) -> str:
    if text.isprintable():
        return text
    import unicodedata

    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in _ESCAPED_CATEGORIES else char
        for char in text
    )


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
