"""The ways to make related tables. Each does its set-up, and returns the part that is timed."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.contenders import Job, Timed, rowmill_read

# The rows of the one nested table that holds the same records as the related tables.
NESTED_ROWS = {"osm": "node|way|relation", "purchases": None, "export": "orders"}


def read_tables(job: Job) -> Timed:
    import pyarrow  # noqa: F401  (rowmill would import it inside the timer.)

    import rowmill

    return partial(rowmill.read_tables, job.source, threads=job.threads)


def read_nested(job: Job) -> Timed:
    return rowmill_read(job, rows=NESTED_ROWS[job.case])


def flatterer_convert(job: Job, out: Path) -> Timed:
    import flatterer

    options = {"csv": False, "parquet": True, "arrays_new_table": True, "threads": job.threads}
    return partial(flatterer.flatten, job.source, str(out), ndjson=True, **options)


def dlt_normalize(job: Job, out: Path) -> Timed:
    """Only the normalize step is timed. Parsing the input and extracting it come before that."""
    os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
    import dlt
    import pyarrow.parquet  # noqa: F401  (dlt would import it inside the timer.)

    destination = dlt.destinations.filesystem(str(out / "loaded"))
    pipeline = dlt.pipeline("bench", pipelines_dir=str(out), destination=destination)
    with job.path.open() as file:
        orders = list(map(json.loads, file))
    pipeline.extract(orders, table_name="orders", loader_file_format="parquet")
    return partial(pipeline.normalize, workers=job.threads)


RELATED_READERS: dict[str, Callable[[Job], Timed]] = {"tables": read_tables, "nested": read_nested}
RELATED_CONVERTERS: dict[str, Callable[[Job, Path], Timed]] = {
    "flatterer": flatterer_convert,
    "dlt": dlt_normalize,
}
