"""Writing a scan's rows to a file."""

import os

from rowmill._errors import PlanError, WidenedError
from rowmill._options import Path
from rowmill._output.destination import Sink, Writable, destination
from rowmill._output.settings import FORMATS, OutputFormat, Settings
from rowmill._reading import Reading, Stream
from rowmill._sources import refuse_overwriting

__all__ = ["FORMATS", "OutputFormat", "Settings", "Writable", "write"]


def write(reading: Reading, target: Path | Writable, settings: Settings) -> None:
    if isinstance(target, str | os.PathLike):
        target = os.path.expanduser(target)
    settings = settings.checked(target if isinstance(target, str) else None)
    _refuse_clashes(reading, target)
    with reading.holding_rejects():
        _write_until_settled(reading, target, settings)


def _write_until_settled(reading: Reading, target: str | Writable, settings: Settings) -> None:
    while True:
        try:
            with destination(target) as sink, reading.streaming(widens=sink.can_restart) as stream:
                _write_stream(stream, sink, settings)
                _warn_of_lost_rows(reading, stream, settings)
            return
        except WidenedError as cause:
            reading.warn(f"writing again from the start, with a wider schema: {cause}")


def _write_stream(stream: Stream, sink: Sink, settings: Settings) -> None:
    """Import a writer only when it is used, so that CSV and JSON Lines do not load pyarrow."""
    stream.start()
    if settings.to == "parquet":
        from rowmill._output.parquet import write_parquet as write_format
    elif settings.to in ("arrow", "arrows"):
        from rowmill._output.ipc import write_ipc as write_format
    else:
        from rowmill._output.text import write_text as write_format
    write_format(stream, sink, settings)


def _warn_of_lost_rows(reading: Reading, stream: Stream, settings: Settings) -> None:
    rows = reading.figures()["rows_kept"]
    if rows and settings.to in ("parquet", "csv") and not stream.has_columns():
        subject = "the row has" if rows == 1 else f"the {rows:,} rows have"
        reading.warn(f"{subject} no columns, and {settings.to} cannot hold such rows")


def _refuse_clashes(reading: Reading, target: str | Writable) -> None:
    if isinstance(target, str):
        refuse_overwriting(reading.files_read(), target, f"the output {target}")
        rejects = reading.options.get("rejects")
        if rejects is not None and os.path.realpath(rejects) == os.path.realpath(target):
            raise PlanError(f"the output {target} is also the rejects file: choose another")
    elif (descriptor := _descriptor(target)) is not None:
        refuse_overwriting(reading.files_read(), descriptor, "the output")


def _descriptor(file: object) -> int | None:
    try:
        return int(file.fileno())  # type: ignore[attr-defined]
    except (AttributeError, OSError, ValueError):
        return None
