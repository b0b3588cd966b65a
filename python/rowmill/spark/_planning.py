"""Turning Spark's options into a schema and a list of partitions."""

import json
import math
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pyspark.sql.types import StructType

from rowmill._cli.parser import is_switch, parse_option
from rowmill._errors import PlanError
from rowmill._kinds import SCAN_KINDS
from rowmill._partitions import Outcome
from rowmill._scan import Partition, Scan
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
    count = options.pop("partitions", None) or _usual_count(paths, cluster)
    exact = options.pop("exact", False)
    if given is not None:
        if "schema" in options:
            raise PlanError("give either a Spark schema or the option schema, not both")
        options["schema"] = to_arrow_schema(given)

    def spread(survey: Callable[[Partition], Outcome], pieces: list[Partition]) -> list[Outcome]:
        assert cluster is not None
        tasks = cluster.parallelize(list(map(for_task, pieces)), len(pieces))
        return list(tasks.map(survey).collect())

    def for_task(piece: Partition) -> Partition:
        """Use one thread by default, because Spark already runs a task on each core."""
        return piece.with_options(threads=options.get("threads", 1))

    scan = Scan(paths, **options)
    pieces = scan.partitions(count, exact=exact, map=spread if cluster else None)
    found = pieces[0].with_options().schema
    if given is not None and found.names != given.names:
        raise PlanError(f"the Spark schema has {given.names}, but the options give {found.names}")
    schema = to_spark_schema(found, scan._reading.warn) if given is None else given
    return Plan(schema, list(map(for_task, pieces)))


def _usual_count(paths: list[str], cluster: "SparkContext | None") -> int:
    size = sum(file.st_size for one in list_inputs(paths) for file in one.files())
    cores: int = cluster.defaultParallelism if cluster else os.cpu_count() or 1
    return max(math.ceil(size / _LARGEST_PIECE), min(cores, size // _SMALLEST_PIECE), 1)


def _take_paths(options: dict[str, Any]) -> list[str]:
    paths = [options.pop("path")] if "path" in options else []
    paths += options.pop("paths", [])
    if not paths:
        raise PlanError("there is nothing to read: give load() a path, a glob or a list of them")
    return [_local_path(path) for path in paths]


def _local_path(path: str) -> str:
    if path.startswith("file:/"):
        return "/" + path.removeprefix("file:").lstrip("/")
    if "://" in path and urlsplit(path).scheme:
        raise PlanError(
            f"{path}: rowmill reads files that every executor has at one path, not URLs"
        )
    return path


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
