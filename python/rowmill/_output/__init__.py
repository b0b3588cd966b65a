"""Writing a scan's rows to a file. The library does it, except for Arrow IPC."""

from __future__ import annotations

import os
from collections.abc import Mapping

from rowmill._encoding import encode_options
from rowmill._errors import PlanError
from rowmill._kinds import OUTPUT_KINDS
from rowmill._output.destination import for_library
from rowmill._reading import Reading
from rowmill._sources import refuse_overwriting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rowmill._output.annotations import Writable

_IPC_EXTENSIONS = {".arrow": "arrow", ".feather": "arrow", ".ipc": "arrow", ".arrows": "arrows"}
STEM = "{stem}"
"""In the name of an output, it stands for the name of each input without its extensions."""


def write(reading: Reading, target: str | Writable, settings: Mapping[str, Any]) -> None:
    """`settings` holds the options of a write. Those that are None are not set."""
    refuse_clashes(reading, target)
    extension = os.path.splitext(target)[1].lower() if isinstance(target, str) else ""
    to = settings.get("to") or _IPC_EXTENSIONS.get(extension)
    if to in ("arrow", "arrows") and not settings.get("tables"):
        from rowmill._output.ipc import write_ipc

        write_ipc(reading, target, to, settings)
        return
    try:
        with reading.running() as scan:
            scan.write(for_library(target), encode_options(settings, OUTPUT_KINDS))
    except OSError as error:
        # The output fails in the words of Python's own files, whichever format it has.
        if error.errno and error.filename == target:
            error.strerror = os.strerror(error.errno)
        raise


def refuse_clashes(reading: Reading, target: str | Writable) -> None:
    """The library checks this too, but sees neither file objects nor what pyarrow writes."""
    if isinstance(target, str):
        refuse_overwriting(reading.files_read(), target, f"the output {target}")
        for name in ("rejects", "save_schema"):
            other = reading.options.get(name)
            if other is not None and os.path.realpath(other) == os.path.realpath(target):
                raise PlanError(f"the output {target} is also the {name} file: choose another")
    elif (descriptor := _descriptor(target)) is not None:
        refuse_overwriting(reading.files_read(), descriptor, "the output")


def _descriptor(file: object) -> int | None:
    try:
        return int(file.fileno())  # type: ignore[attr-defined]
    except (AttributeError, OSError, ValueError):
        return None
