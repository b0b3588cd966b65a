"""The library's scan and streams, with the progress bar and the warnings that go with them."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping

from rowmill import _native
from rowmill._arrow import import_batch, import_schema
from rowmill._encoding import encode_options
from rowmill._errors import WarningRelay
from rowmill._kinds import SCAN_KINDS
from rowmill._sources import Input, refuse_overwriting, resolve_remote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    import pyarrow as pa

    from rowmill._progress import ProgressBar

# These are in the order of the C enum rowmill_figure.
_FIGURES = [
    "rows_read",
    "rows_kept",
    "rows_filtered",
    "rows_rejected",
    "values_nulled",
    "bytes_read",
    "blank_rows",
    "fields_ignored",
    "values_uncompared",
    "passes",
]


def _progress_bar(first: Input) -> ProgressBar:
    from rowmill._progress import ProgressBar

    return ProgressBar(os.path.basename(first.name))


def without_iterators(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options may be used more than once, and an iterator would be empty the second time."""
    return {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in options.items()
    }


def without_unsaved_schema(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """The first of the runs that evolve one file has no `schema` to start from."""
    start, saved = options.get("schema"), options.get("save_schema")
    if not (isinstance(start, str | os.PathLike) and isinstance(saved, str | os.PathLike)):
        return options
    is_first = os.path.abspath(start) == os.path.abspath(saved) and not os.path.lexists(start)
    return {**options, "schema": None} if is_first and options.get("evolve") else options


def figures_of(reader: _native.Scan | _native.Feed) -> dict[str, int]:
    """The numbers of a Report, by name."""
    return {name: reader.figure(index) for index, name in enumerate(_FIGURES)}


def reject_function(options: Mapping[str, Any]) -> Callable[[bytes], object] | None:
    """Wrap `on_reject`, because the library gives each entry as JSON."""
    on_reject = options.get("on_reject")
    if on_reject is None:
        return None
    import json

    return lambda entry: on_reject(json.loads(entry))


class Reading:
    """Wraps one of the library's scans."""

    def __init__(self, inputs: list[Input], options: Mapping[str, Any]) -> None:
        options = without_unsaved_schema(options)
        options = without_iterators(options)
        self.filesystem = options.pop("filesystem", None)
        self._encoded = encoded = encode_options(options, SCAN_KINDS)
        if inputs[0].holds_rows:
            encoded.choose_rows_format()
        self.inputs = resolve_remote(inputs, self.filesystem)
        self.options = options
        if options.get("rejects") is not None:
            refuse_overwriting(self.files_read(), options["rejects"], "rejects")
        if options.get("save_schema") is not None:
            others = self.files_read(("dtd", "xsd"))
            refuse_overwriting(others, options["save_schema"], "save_schema")
        self._bar = _progress_bar(inputs[0]) if options.get("progress") is True else None
        self.is_strict = encoded.get_bool("strict")
        self._totals: tuple[dict[str, int], dict[str, int]] | None = None
        self._open()

    def _open(self) -> None:
        progress = self.options.get("progress")
        inputs = tuple(one.for_library() for one in self.inputs)
        self._scan = _native.Scan(
            inputs, self._encoded, progress if callable(progress) else self._bar
        )
        if (on_reject := reject_function(self.options)) is not None:
            self._scan.set_on_reject(on_reject)
        self._warnings = WarningRelay(self._scan.warning, self.is_strict)
        self._streaming_process: int | None = None

    def _reopen_after_fork(self) -> None:
        """The library refuses a scan whose stream was open in the parent process."""
        is_inherited = self._streaming_process not in (None, os.getpid())
        if is_inherited and all(one.can_be_reopened() for one in self.inputs):
            self._open()

    def files_read(self, options: Iterable[str] = ("dtd", "xsd", "schema")) -> list[Input]:
        """The inputs, and the files that options name."""
        named = (self.options.get(name) for name in options)
        paths = [os.fspath(path) for path in named if isinstance(path, str | os.PathLike)]
        return [*self.inputs, *(Input("path", path) for path in paths)]

    @contextlib.contextmanager
    def running(self) -> Iterator[_native.Scan]:
        """Yield the library's scan. Afterwards, remove the progress bar and issue new warnings."""
        self._reopen_after_fork()
        self._totals = None
        try:
            yield self._scan
        finally:
            if self._bar is not None:
                self._bar.stop()
        self._warnings.flush()

    @contextlib.contextmanager
    def streaming(
        self, *, widens: bool = False, hints: Mapping[str, object] | None = None
    ) -> Iterator[Stream]:
        """`hints` are the columns, filter and limit that a query engine has pushed down."""
        encoded = None if hints is None else encode_options(hints, SCAN_KINDS)
        with self.running() as scan, contextlib.closing(scan.stream(widens, encoded)) as stream:
            self._streaming_process = os.getpid()
            yield Stream(stream, self._warnings)

    @contextlib.contextmanager
    def holding_rejects(self) -> Iterator[None]:
        """Let the rejects file appear only if the whole block succeeds."""
        self._reopen_after_fork()
        self._scan.hold_rejects()
        try:
            yield
        except BaseException:
            self._scan.release_rejects(False)
            raise
        self._scan.release_rejects(True)

    def input_names(self) -> list[tuple[str, str]]:
        """The name of each input, and that of its file. They differ for a member of an archive."""
        with self.running() as scan:
            return [(os.fsdecode(own), os.fsdecode(file)) for own, file in scan.input_names()]

    def select_input(self, number: int) -> None:
        """Make the scan read just this input from now on, and give its warnings anew."""
        self._scan.select_input(number)
        self._warnings = WarningRelay(self._scan.warning, self.is_strict)

    def survey(self, *, tables: bool = False) -> tuple[str, list[str]]:
        """Return the survey of all rows (see _partitions), and any warnings not yet issued."""
        with self.running() as scan:
            return scan.survey(tables)["survey"][0][1], self.take_warnings()

    def take_warnings(self) -> list[str]:
        """Return the warnings that have not been issued yet, which then never will be."""
        return list(self._warnings.take())

    def warn(self, message: str) -> None:
        """Issue a warning of the package's own, or raise it under `strict`."""
        self._warnings.warn(message)

    def all_warnings(self) -> set[str]:
        """The library's warnings so far, whether they have been issued or not."""
        return set(WarningRelay(self._scan.warning, is_strict=False).take())

    @contextlib.contextmanager
    def changing_warnings(self, change: Callable[[str], str | None]) -> Iterator[None]:
        """Let `change` reword each warning of the block, or take it by returning None."""
        changes = self._warnings.changes
        changes.append(change)
        try:
            yield
        finally:
            changes.remove(change)

    def set_totals(self, figures: dict[str, int], left_out: dict[str, int]) -> None:
        """Report what another scan has read for this one, until the next read."""
        self._totals = figures, left_out

    def figures(self) -> dict[str, int]:
        return figures_of(self._scan) if self._totals is None else self._totals[0]

    def left_out(self) -> dict[str, int]:
        return dict(self._scan.left_out() if self._totals is None else self._totals[1])


class Stream:
    """One pass over the rows, as capsules or as pyarrow's batches."""

    def __init__(self, stream: _native.Stream, warnings: WarningRelay) -> None:
        self._stream = stream
        self._warnings = warnings
        self._pulled: list[object] = []

    def start(self) -> None:
        """Pull the first batch, so that the parsers work ahead while the consumer gets ready."""
        self._pulled.append(self._stream.pull())

    def schema_capsule(self) -> object:
        return self._stream.schema()

    def capsules(self) -> Iterator[object]:
        while (capsule := self._pulled.pop() if self._pulled else self._stream.pull()) is not None:
            self._warnings.flush()
            yield capsule

    def schema(self) -> pa.Schema:
        return import_schema(self.schema_capsule())

    def batches(self) -> Iterator[pa.RecordBatch]:
        return (import_batch(self.schema_capsule(), capsule) for capsule in self.capsules())
