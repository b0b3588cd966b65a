"""What a command line asks of one command."""

from __future__ import annotations

import sys

from rowmill._errors import PlanError
from rowmill._reading import Reading
from rowmill._sources import list_inputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Request:
    def __init__(self, operands: list[str], flags: dict[str, Any], options: dict[str, Any]) -> None:
        self.operands = operands
        self.flags = flags
        """Those of the command's own flags that were given."""
        self.options = options | {"progress": False} if flags.get("quiet") else options
        """The options of the scan."""

    def sources(self) -> list[Any]:
        if self.operands.count("-") > 1:
            raise PlanError('"-" can be read only once')
        return [_stdin() if name == "-" else name for name in self.operands]

    def open(self, *, shows_progress: bool = True) -> Reading:
        """Open the scan. By default it has a progress bar if stderr is a terminal."""
        defaults = {"progress": shows_progress and sys.stderr.isatty()}
        return Reading(list_inputs(self.sources()), defaults | self.options)


def _stdin() -> object:
    file = open(0, "rb", buffering=0, closefd=False)  # noqa: SIM115
    file.name = "<stdin>"
    return file
