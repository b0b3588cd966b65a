"""The peers' ways to convert CSV or JSON Lines to Parquet, with types inferred as rowmill's are.

A converter does its imports and set-up, and returns the part that is timed. That favours the peer,
because rowmill is timed as a whole process.
"""

from collections.abc import Callable
from pathlib import Path

from bench.contenders import Job, Timed, duckdb_connect, sql_text


def polars_convert(job: Job, out: Path, codec: str) -> Timed:
    import polars as pl

    def convert() -> None:
        if job.is_json:
            frame = pl.scan_ndjson(job.source)
        else:
            # polars infers from the first 100 rows, and fails if it meets NA only after them.
            null = "NA" if job.workload == "flights" else None
            frame = pl.scan_csv(job.source, try_parse_dates=True, null_values=null)
        frame.sink_parquet(out, compression=codec)

    return convert


def duckdb_convert(job: Job, out: Path, codec: str) -> Timed:
    connection = duckdb_connect(job)
    query = f"COPY (FROM {sql_text(job.source)}) TO {sql_text(out)} (COMPRESSION {codec})"
    return lambda: connection.execute(query)


def pyarrow_convert(job: Job, out: Path, codec: str) -> Timed:
    import pyarrow as pa
    from pyarrow import csv, parquet
    from pyarrow import json as pa_json

    pa.set_cpu_count(job.threads)
    read = pa_json.read_json if job.is_json else csv.read_csv
    return lambda: parquet.write_table(read(job.source), out, compression=codec)


def clickhouse_convert(job: Job, out: Path, codec: str) -> Timed:
    import chdb.session

    session = chdb.session.Session()
    form = "JSONEachRow" if job.is_json else "CSVWithNames"
    return lambda: session.query(
        f"INSERT INTO FUNCTION file({sql_text(out)}, Parquet) "
        f"SELECT * FROM file({sql_text(job.source)}, {form}) "
        f"SETTINGS max_threads = {job.threads}, engine_file_truncate_on_insert = 1, "
        f"output_format_parquet_compression_method = '{codec}'"
    )


CONVERTERS: dict[str, Callable[[Job, Path, str], Timed]] = {
    "polars": polars_convert,
    "duckdb": duckdb_convert,
    "pyarrow": pyarrow_convert,
    "clickhouse": clickhouse_convert,
}


def duckdb_scan(job: Job) -> Timed:
    """Decodes every value of a Parquet file. Statistics cannot answer for a hash."""
    connection = duckdb_connect(job)
    query = f"SELECT bit_xor(hash(COLUMNS(*))) FROM read_parquet({sql_text(job.source)})"
    return lambda: connection.execute(query).fetchall()
