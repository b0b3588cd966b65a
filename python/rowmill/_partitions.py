"""Cutting a scan into pieces that other processes can read alone, all with one schema.

To agree on a schema, each piece is read once for a survey: text that records which columns and
types it has. The library merges the surveys, and every piece is given the result.
"""

import functools
import json
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rowmill import _adapters, _native
from rowmill._errors import Error, KeywordError
from rowmill._reading import Reading
from rowmill._schema_file import load_schema
from rowmill._sources import Input
from rowmill._tables import TableSummary, summarize

if TYPE_CHECKING:
    import pyarrow as pa


class Piece(NamedTuple):
    """All that another process needs to open a scan. It can be pickled."""

    inputs: list[Input]
    options: dict[str, Any]
    plug_in: str | None
    """The path of the shared library that reads its format, if that is not built in."""

    def with_options(self, **changes: object) -> "Piece":
        return self._replace(options=self.options | changes)

    def open(self) -> Reading:
        if self.plug_in is not None:
            _adapters.load_adapter(self.plug_in)
        return Reading(self.inputs, self.options)


class Findings(NamedTuple):
    survey: str
    warnings: list[str]


# An error is returned rather than raised, so that the caller sees the one that comes first in the
# input, whichever process fails first.
Outcome: TypeAlias = Findings | dict[str, TableSummary] | Exception
Job: TypeAlias = Callable[[Piece], Outcome]
RunAll: TypeAlias = Callable[[Job, list[Piece]], Iterable[Outcome]]


class Division(NamedTuple):
    pieces: list[Piece]
    tables: "dict[str, pa.Schema]"
    """It is empty unless the pieces are of related tables."""


def divide(
    reading: Reading, count: int, exact: bool, tables: bool, run_all: RunAll | None
) -> Division:
    """Cut a scan into at most `count` pieces. Without `run_all`, they are surveyed here."""
    whole = make_portable(reading, "partitioned")
    with reading.running() as scan:
        cuts = scan.partition(operator.index(count), bool(exact), tables)["partition"]
    pieces = [whole.with_options(partition=token) for _, token in cuts]

    options = reading.options
    is_fixed = options.get("schema") is not None and options.get("on_error") in (None, "fail")
    if is_fixed and not tables:
        _check_start(whole)
        return Division(pieces, {})
    found: list[Findings] = []
    if run_all is not None:
        found = _run(run_all, functools.partial(_survey, tables=tables), pieces)
    merging = whole.with_options(survey=[one.survey for one in found]).open() if found else reading
    survey, warnings = merging.survey(tables=tables)
    for message in _first_of_each_cause([*(w for one in found for w in one.warnings), *warnings]):
        reading.warn(message)
    pieces = [piece.with_options(survey=survey) for piece in pieces]
    return _number_rows(pieces, run_all or map) if tables else Division(pieces, {})


def _number_rows(pieces: list[Piece], run_all: RunAll) -> Division:
    """The rows can be counted only now, because which tables there are depends on the schema."""
    found: list[dict[str, TableSummary]] = _run(run_all, _count_rows, pieces)
    numbered, totals = [], dict.fromkeys(found[0], 0)
    for piece, summaries in zip(pieces, found, strict=True):
        numbered.append(piece.with_options(rows_before={k: str(n) for k, n in totals.items()}))
        totals = {name: total + summaries[name].rows for name, total in totals.items()}
    return Division(numbered, {name: one.schema for name, one in found[0].items()})


def _first_of_each_cause(messages: list[str]) -> Iterable[str]:
    """Pieces warn of one cause in the same words, but each names its own first place."""
    by_cause: dict[str, str] = {}
    for message in messages:
        by_cause.setdefault(message.rsplit("; first at ", 1)[0], message)
    return by_cause.values()


def _survey(piece: Piece, *, tables: bool) -> Findings:
    return Findings(*piece.open().survey(tables=tables))


def _count_rows(piece: Piece) -> dict[str, TableSummary]:
    reading = piece.open()
    # The survey has given the warnings.
    with reading.changing_warnings(lambda _: None):
        return summarize(reading)


def _attempt(job: Job, piece: Piece) -> Outcome:
    try:
        return job(piece)
    except (Error, OSError) as error:
        return error


def _run(run_all: RunAll, job: Job, pieces: list[Piece]) -> list[Any]:
    results = []
    for outcome in run_all(functools.partial(_attempt, job), pieces):
        if isinstance(outcome, Exception):
            raise outcome
        results.append(outcome)
    return results


def _check_start(whole: Piece) -> None:
    """Raise the errors that no single piece can find, such as that there are no records at all."""
    with whole.with_options(limit=1, filter=None).open().running() as scan:
        scan.count()


def make_portable(reading: Reading, purpose: str) -> Piece:
    """Describe the whole scan without this process's working folder, plug-ins or callbacks."""
    for one in reading.inputs:
        if not one.can_be_reopened():
            raise KeywordError(
                f"{one.name}: other processes cannot read a pipe or a file object, so it cannot be "
                f"{purpose} (pass the path of a file)"
            )
    # The library strips `name_prefix` from file names. The dot keeps it from also matching paths
    # that were absolute already.
    prefix = os.path.join(os.getcwd(), ".", "")
    inputs = [_make_absolute(one, prefix) for one in reading.inputs]
    options = {
        name: _portable_value(name, value)
        for name, value in reading.options.items()
        if value is not None and name != "progress"
    }
    plug_in = None
    if _adapters.LOADED:
        with reading.running() as scan:
            name = scan.inspect()["format"][0][1]
        if name in _adapters.LOADED:
            options["format"], plug_in = name, _adapters.LOADED[name].path
    return Piece(inputs, {"name_prefix": prefix} | options, plug_in)


def _make_absolute(one: Input, prefix: str) -> Input:
    if one.kind != "path":
        return one
    if not os.path.lexists(one.name):
        prefix = os.fsdecode(_native.escape_glob(os.fsencode(prefix)))
    return Input("path", os.path.join(prefix, one.name))


def _portable_value(name: str, value: Any) -> object:
    if name in ("dtd", "xsd", "rejects", "save_schema") and (name, value) != ("dtd", "html"):
        return os.path.abspath(value)
    if name == "schema" and isinstance(value, str | os.PathLike):
        schema = load_schema(value)
        # A pyarrow schema cannot hold what the file says of related tables.
        with open(value, "rb") as file:
            return os.path.abspath(value) if "tables" in json.load(file) else schema
    if hasattr(value, "__arrow_c_schema__"):
        import pyarrow as pa

        return pa.schema(value)
    if isinstance(value, Mapping):
        return dict(value)
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if is_list else value
