"""Compares rowmill's Spark data source with Spark's own XML source.

Both run in one warm session of two cores, and hand every column of every row to the `noop` sink.
Run as a program (CASE SAMPLE PATH REPEATS), this prints their timings as JSON.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from typing import Any

from bench.findings import Finding, Note, Ratio
from bench.session import Entrant, Failure, Run, Session, execute, paired
from bench.workloads import megabytes_of

ROW_TAGS = {"orders": "order", "posts": "row"}
CASES = list(ROW_TAGS)
CORES = 2
MOST_REPEATS = 3  # Spark's own source is slow.
TARGET = 5
WORKS = ("types inferred", "schema given")


def run(session: Session, case: str) -> Iterator[Finding]:
    if find_spec("pyspark") is None:
        yield Note(f"{case} was not run on Spark: pyspark is not installed.")
        return
    path, repeats = session.input(case), min(session.repeats, MOST_REPEATS)
    command = [sys.executable, "-m", "bench.spark", case, session.sample(case), path, repeats]
    timings = execute(Entrant(command, CORES))
    if len(set(timings["counts"])) > 1:
        raise Failure(f"the sources gave different numbers of rows: {timings['counts']}")
    against = f"Spark {metadata.version('pyspark')} xml"
    for work in WORKS:
        figures = paired(megabytes_of(path), timings[work]["rowmill"], timings[work]["xml"])
        yield Ratio("On Spark", f"{case}, {work}", CORES, against, **figures, target=TARGET)


def start_spark() -> Any:
    from pyspark.sql import SparkSession

    import rowmill.spark

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "2g",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master(f"local[{CORES}]").config(map=settings).getOrCreate()
    rowmill.spark.register(spark)
    return spark


def measure(case: str, sample: str, path: str, repeats: str) -> dict[str, Any]:
    options = {"rowmill": {"rows": ROW_TAGS[case]}, "xml": {"rowTag": ROW_TAGS[case]}}

    def load(source: str, file: str, schema: Any = None) -> Any:
        return spark.read.load(file, format=source, schema=schema, **options[source])

    def drain(source: str, file: str, schema: Any = None) -> Run:
        start = time.perf_counter()
        load(source, file, schema).write.format("noop").mode("overwrite").save()
        return {"seconds": time.perf_counter() - start}

    with start_spark() as spark:
        for source in options:
            drain(source, sample)
        frames = {source: load(source, path) for source in options}
        timings: dict[str, Any] = {work: {source: [] for source in options} for work in WORKS}
        for _ in range(int(repeats)):
            for source, frame in frames.items():
                for work, schema in zip(WORKS, (None, frame.schema), strict=True):
                    timings[work][source].append(drain(source, path, schema))
        return timings | {"counts": [frame.count() for frame in frames.values()]}


if __name__ == "__main__":
    print(json.dumps(measure(*sys.argv[1:])))
