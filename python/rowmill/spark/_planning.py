"""Turning Spark's options into a schema and a list of partitions."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from pyspark.sql.types import StructType

from rowmill._cli.parser import is_switch, parse_option
from rowmill._errors import PlanError
from rowmill._kinds import SCAN_KINDS
from rowmill._options import Path
from rowmill._partitions import Division, Job, Outcome, Piece, divide
from rowmill._reading import Reading
from rowmill._scan import Partition
from rowmill._sources import list_inputs
from rowmill.spark._types import to_arrow_schema, to_spark_schema

# The package pyspark-client has no SparkContext.
if TYPE_CHECKING:
    from pyspark import SparkContext

_SMALLEST_PIECE = 4 << 20
_LARGEST_PIECE = 128 << 20
_LISTS = ("LIST", "LIST_OR_AUTO", "LISTS")
_MAPPINGS = ("MAPPING", "PATTERNS", "LISTS")


class Plan(NamedTuple):
    schema: StructType
    pieces: list[Partition]


def make_plan(
    texts: Mapping[str, str], given: StructType | None, cluster: "SparkContext | None" = None
) -> Plan:
    options = {name: _parse(name, text) for name, text in texts.items()}
    paths = _take_paths(options)
    count, exact = options.pop("partitions", None), options.pop("exact", False)
    if given is not None:
        if "schema" in options:
            raise PlanError("give either a Spark schema or the option schema, not both")
        options["schema"] = to_arrow_schema(given)

    reading = open_reading(paths, options)
    pieces = divide_for_tasks(reading, count, exact, cluster, tables=False).pieces
    found = Partition(*pieces[0]).schema
    if given is not None and found.names != given.names:
        raise PlanError(f"the Spark schema has {given.names}, but the options give {found.names}")
    schema = to_spark_schema(found, reading.warn) if given is None else given
    return Plan(schema, [Partition(*piece) for piece in pieces])


def open_reading(paths: Iterable[Path], options: Mapping[str, Any]) -> Reading:
    return Reading(list_inputs([_respell(os.fsdecode(path)) for path in paths]), options)


def divide_for_tasks(
    reading: Reading,
    count: int | None,
    exact: bool,
    cluster: "SparkContext | None",
    *,
    tables: bool,
) -> Division:
    def for_tasks(pieces: list[Piece]) -> list[Piece]:
        """Use one thread by default, because Spark already runs a task on each core."""
        return [piece.with_options(threads=reading.options.get("threads") or 1) for piece in pieces]

    def spread(job: Job, pieces: list[Piece]) -> list[Outcome]:
        assert cluster is not None
        return list(cluster.parallelize(for_tasks(pieces), len(pieces)).map(job).collect())

    count = _usual_count(reading, cluster) if count is None else count
    division = divide(reading, count, exact, tables, spread if cluster else None)
    return division._replace(pieces=for_tasks(division.pieces))


def _usual_count(reading: Reading, cluster: "SparkContext | None") -> int:
    size = sum(file.st_size for one in reading.inputs for file in one.files())
    size += sum(one.value.size for one in reading.inputs if one.kind == "remote")
    cores: int = cluster.defaultParallelism if cluster else os.cpu_count() or 1
    return max(math.ceil(size / _LARGEST_PIECE), min(cores, size // _SMALLEST_PIECE), 1)


def _take_paths(options: dict[str, Any]) -> list[str]:
    paths = [options.pop("path")] if "path" in options else []
    paths += options.pop("paths", [])
    if not paths:
        raise PlanError("there is nothing to read: give load() a path, a glob or a list of them")
    return paths


def _respell(path: str) -> str:
    """Hadoop has its own spellings of two kinds of URL."""
    if path.startswith("file:/"):
        return "/" + path.removeprefix("file:").lstrip("/")
    return re.sub("^s3[an]://", "s3://", path)


def _parse(name: str, text: str) -> Any:
    if name == "exact":
        if text.lower() not in ("true", "false"):
            raise PlanError(f'exact takes true or false, not "{text}"')
        return text.lower() == "true"
    if name == "partitions":
        if not text.isdecimal() or int(text) < 1:
            raise PlanError(f'partitions takes a positive whole number, not "{text}"')
        return int(text)
    kind = SCAN_KINDS.get(name, "TEXT")
    if (
        name == "paths"
        or (kind in _LISTS and text[:1] == "[")
        or (kind in _MAPPINGS and text[:1] == "{")
    ):
        try:
            return json.loads(text)
        except ValueError as error:
            raise PlanError(f"{name} starts like JSON, but is not: {error}") from None
    return text if is_switch(kind) else parse_option(name, kind, [text])
