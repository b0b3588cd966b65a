"""`worker ACTION CASE PATH THREADS ARGUMENT...` does one run in a fresh process and prints JSON."""

import json
import os
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

from bench.contenders import READERS, Job, Timed, rowmill_read
from bench.converters import CONVERTERS, duckdb_scan
from bench.schemas import CRXML_FILTER
from bench.table_contenders import RELATED_CONVERTERS, RELATED_READERS


def read(job: Job, contender: str) -> object:
    timed = READERS[contender](job)
    start, cpu_start, thread_start = time.perf_counter(), time.process_time(), time.thread_time()
    table = timed()
    return {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - cpu_start,
        "thread_seconds": time.thread_time() - thread_start,
        "rows": len(table),
    }


def time_once(timed: Timed) -> object:
    start = time.perf_counter()
    _result = timed()  # Freeing it is not part of the work.
    return {"seconds": time.perf_counter() - start}


def convert(job: Job, peer: str, out: str, codec: str) -> object:
    return time_once(CONVERTERS[peer](job, Path(out), codec))


def read_related(job: Job, contender: str) -> object:
    return time_once(RELATED_READERS[contender](job))


def convert_related(job: Job, peer: str, out: str) -> object:
    return time_once(RELATED_CONVERTERS[peer](job, Path(out)))


def scan(job: Job) -> object:
    return time_once(duckdb_scan(job))


def compare(job: Job, *peers: str) -> object:
    from bench.agreement import compare_readers

    return compare_readers(job, list(peers))


def compare_files(job: Job, *others: str) -> object:
    from bench.agreement import compare_parquet

    return compare_parquet(job.path, others)


def compare_sources(job: Job, other: str) -> object:
    import pyarrow.parquet as pq

    ours = rowmill_read(job)()
    if other.endswith(".parquet"):
        return {"are_equal": ours.equals(pq.read_table(other).cast(ours.schema))}
    return {"are_equal": ours.equals(rowmill_read(replace(job, path=Path(other)))())}


def compare_selective(job: Job) -> object:
    from bench.agreement import crxml_difference

    condition = "{field} = '{value}'".format_map(CRXML_FILTER)
    return {"fault": crxml_difference(job, "crxml-selective", filter=condition)}


def compare_workbook(job: Job) -> object:
    import pyarrow as pa

    ours = rowmill_read(job)()
    return {"are_equal": ours.equals(pa.table(READERS["fastexcel"](job)()).cast(ours.schema))}


def main(action: str, case: str, path: str, threads: str, *arguments: str) -> None:
    os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = threads
    # Otherwise importing numpy would leave a thread spinning for the first 0.1 s of the timed run.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    comparisons = (compare, compare_files, compare_sources, compare_selective, compare_workbook)
    timings = (read, convert, scan, read_related, convert_related)
    act = {one.__name__: one for one in (*timings, *comparisons)}[action]
    print(json.dumps(act(Job(case, Path(path), int(threads)), *arguments)))


if __name__ == "__main__":
    main(*sys.argv[1:])
