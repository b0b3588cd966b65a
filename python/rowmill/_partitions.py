"""Pieces of a scan that other processes can read alone, all with one schema."""

import functools
import glob
import operator
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from rowmill import _adapters
from rowmill._errors import Error, PlanError, warn
from rowmill._reading import Reading
from rowmill._scan import Scan
from rowmill._schema_file import load_schema
from rowmill._sources import Input


class Partition(Scan):
    """A picklable scan of one piece of the input. `Scan.partitions` makes them."""

    __module__ = "rowmill"

    def __init__(self, inputs: list[Input], options: dict[str, Any], plug_in: str | None) -> None:
        self._recipe = (inputs, options, plug_in)

    # Nothing is opened before it is needed, since a piece is mostly made only to be sent away.
    @functools.cached_property
    def _reading(self) -> Reading:  # type: ignore[override]
        inputs, options, plug_in = self._recipe
        if plug_in is not None:
            _adapters.load_adapter(plug_in)
        return Reading(inputs, options)

    @functools.cached_property
    def _latest(self) -> Reading:  # type: ignore[override]
        return self._reading

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Partition, self._recipe

    def __repr__(self) -> str:
        return f"<rowmill.Partition of {self._recipe[0][0].name!r}>"

    def with_options(self, **changes: object) -> "Partition":
        """The same piece, with other options that do not change its rows, such as `threads`."""
        inputs, options, plug_in = self._recipe
        return Partition(inputs, options | changes, plug_in)


class Findings(NamedTuple):
    survey: str
    warnings: list[str]


# An error comes back as a value, so that the first in the input is raised, whichever came first.
Outcome: TypeAlias = Findings | Exception
Mapper: TypeAlias = Callable[[Callable[[Partition], Outcome], list[Partition]], Iterable[Outcome]]


def partition(reading: Reading, count: int, exact: bool, mapper: Mapper | None) -> list[Partition]:
    whole = _make_portable(reading)
    with reading.running() as scan:
        cuts = scan.partition(operator.index(count), bool(exact))["partition"]
    pieces = [whole.with_options(partition=token) for _, token in cuts]

    options = reading.options
    if options.get("schema") is not None and options.get("on_error") in (None, "fail"):
        _check_start(whole)
        return pieces
    found = [] if mapper is None else [_unwrap(one) for one in mapper(_survey_piece, pieces)]
    uniting = (
        whole.with_options(survey=[one.survey for one in found])._reading if found else reading
    )
    survey, warnings = uniting.survey()
    for message in dict.fromkeys([*(text for one in found for text in one.warnings), *warnings]):
        warn(message)
    return [piece.with_options(survey=survey) for piece in pieces]


def _check_start(whole: Partition) -> None:
    """Report what no single piece can, such as that there are no records at all."""
    with whole.with_options(limit=1, filter=None)._reading.running() as scan:
        scan.count()


def _survey_piece(piece: Partition) -> Outcome:
    try:
        return Findings(*piece._reading.survey())
    except (Error, OSError) as error:
        return error


def _unwrap(outcome: Outcome) -> Findings:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _make_portable(reading: Reading) -> Partition:
    """The whole scan, free of this process's folder, plug-ins and callbacks."""
    for one in reading.inputs:
        if not one.can_be_reopened():
            raise PlanError(
                f"{one.name}: other processes cannot read a pipe or a file object, so it cannot be "
                "partitioned (pass the path of a file)"
            )
    # The dot sets relative paths apart from those that were absolute already.
    prefix = os.path.join(os.getcwd(), ".", "")
    inputs = [_anchor(one, prefix) for one in reading.inputs]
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
    return Partition(inputs, options | {"name_prefix": prefix}, plug_in)


def _anchor(one: Input, prefix: str) -> Input:
    if one.kind != "path":
        return one
    folder = prefix if os.path.exists(one.name) else glob.escape(prefix)
    return one._replace(name=os.path.join(folder, one.name))


def _portable_value(name: str, value: Any) -> object:
    if name == "dtd":
        return os.path.abspath(value)
    if name == "schema" and isinstance(value, str | os.PathLike):
        return load_schema(value)
    if hasattr(value, "__arrow_c_schema__"):
        import pyarrow as pa

        return pa.schema(value)
    if isinstance(value, Mapping):
        return dict(value)
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if is_list else value
