"""The ways to read each workload: rowmill's, and each peer's best known settings.

  LIBRARY           types inferred
  LIBRARY-schema    every type declared
  polars-tuned      the same, streaming, with timestamps parsed afterwards by a format
  LIBRARY-regex     lines of a log, cut up by a regular expression and then given their types
  LIBRARY-selective every column, of the 1% of rows that pass a filter
  xml2arrow-bytes   from the file's bytes rather than its path

A contender does its imports and set-up, and returns the part that is timed.

Some peers do less work than rowmill. xml2arrow leaves dates and times as text, and crxml leaves
every column as text. lxml and pandas do not copy group headers onto the rows of `crystal`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from bench.rows import TRIPS_WIDTHS, long_name
from bench.schemas import (
    CRXML_FILTER,
    FILTERS,
    SCHEMAS,
    SELECTIVE_FILTERS,
    Schema,
    arrow_schema,
    translate,
)

Timed = Callable[[], Any]  # Returns a table whose len() is its rows, unless it writes a file.


@dataclass(frozen=True)
class Job:
    case: str  # A workload, or WORKLOAD-filter for 1% of its rows and 3 columns.
    path: Path
    threads: int

    @property
    def workload(self) -> str:
        return self.case.removesuffix("-filter")

    @property
    def filter(self) -> tuple[str, str, list[str]] | None:
        return FILTERS[self.workload] if self.case != self.workload else None

    @property
    def source(self) -> str:
        return str(self.path / "*.csv" if self.path.is_dir() else self.path)

    @property
    def schema(self) -> Schema:
        return SCHEMAS[self.workload]

    @property
    def is_json(self) -> bool:
        return self.path.suffix == ".jsonl"


def rowmill_read(job: Job, **options: Any) -> Timed:
    import pyarrow  # noqa: F401  (rowmill would import it inside the timer.)

    import rowmill

    if job.filter:
        column, value, kept = job.filter
        options |= {"filter": f"{column} = '{value}'", "columns": kept}
    return partial(rowmill.read, job.source, threads=job.threads, **options)


def pyarrow_read(job: Job, declared: bool) -> Timed:
    import pyarrow as pa
    from pyarrow import csv
    from pyarrow import json as pa_json

    pa.set_cpu_count(job.threads)
    threaded = job.threads > 1
    if job.is_json:
        # Inference leaves timestamps with a fraction as strings, so `ts` is always declared.
        schema = arrow_schema(job.schema if declared else {"ts": "time"})
        read = pa_json.ReadOptions(use_threads=threaded)
        parse = pa_json.ParseOptions(explicit_schema=schema)
        return partial(pa_json.read_json, job.source, read, parse)
    convert = csv.ConvertOptions(column_types=arrow_schema(job.schema) if declared else None)
    if job.path.is_dir():
        from pyarrow import dataset

        form = dataset.CsvFileFormat(convert_options=convert)
        return lambda: dataset.dataset(job.path, format=form).to_table(use_threads=threaded)
    parse = csv.ParseOptions(newlines_in_values=job.workload == "reviews")
    return partial(csv.read_csv, job.source, csv.ReadOptions(use_threads=threaded), parse, convert)


def polars_schema(schema: Schema) -> Schema:
    import polars as pl

    types = {
        "int": pl.Int64, "float": pl.Float64, "str": pl.String,
        "bool": pl.Boolean, "date": pl.Date, "time": pl.Datetime("us"),
    }  # fmt: skip
    return translate(schema, types, pl.Struct, pl.List)


def polars_read(job: Job, declared: bool) -> Timed:
    import polars as pl

    if declared:
        read = pl.read_ndjson if job.is_json else pl.read_csv
        return partial(read, job.source, schema=polars_schema(job.schema))
    if job.is_json:
        return partial(pl.read_ndjson, job.source, schema_overrides=polars_schema({"ts": "time"}))
    return partial(pl.read_csv, job.source, try_parse_dates=True)


def polars_query(job: Job) -> Any:
    import polars as pl

    times = [name for name, kind in job.schema.items() if kind == "time"]
    scan = pl.scan_ndjson if job.is_json else pl.scan_csv
    frame = scan(job.source, schema=polars_schema(job.schema | dict.fromkeys(times, "str")))
    kept = list(job.schema)
    if job.filter:
        column, value, kept = job.filter
        frame = frame.filter(pl.col(column) == value)
    time_format = "%Y-%m-%dT%H:%M:%S%.3fZ" if job.is_json else "%Y-%m-%d %H:%M:%S"
    parsed = pl.col(times).str.to_datetime(time_format, time_unit="us", cache=False)
    return frame.with_columns(parsed).select(kept)


def polars_tuned(job: Job) -> Timed:
    import polars  # noqa: F401

    return lambda: polars_query(job).collect(engine="streaming")


def duckdb_connect(job: Job) -> Any:
    import duckdb

    connection = duckdb.connect(config={"threads": job.threads})
    connection.execute("SET enable_progress_bar = false")
    return connection


def sql_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def duckdb_query(job: Job, declared: bool) -> str:
    def struct(fields: Schema) -> str:
        return f"STRUCT({', '.join(f'{name} {kind}' for name, kind in fields.items())})"

    types = {
        "int": "BIGINT", "float": "DOUBLE", "str": "VARCHAR",
        "bool": "BOOLEAN", "date": "DATE", "time": "TIMESTAMP",
    }  # fmt: skip
    arguments = [sql_text(job.source)]
    if declared:
        arguments.append(f"columns={translate(job.schema, types, struct, '{}[]'.format)}")
        if not job.is_json:
            arguments.append("""auto_detect=false, header=true, quote='"', escape='"' """)
    source = f"{'read_ndjson' if job.is_json else 'read_csv'}({', '.join(arguments)})"
    if job.filter:
        column, value, kept = job.filter
        return f"SELECT {', '.join(kept)} FROM {source} WHERE {column} = {sql_text(value)}"
    # Inference leaves `ts` as a string, so it is cast.
    selected = "* REPLACE (ts::TIMESTAMP AS ts)" if job.is_json and not declared else "*"
    return f"SELECT {selected} FROM {source}"


def duckdb_read(job: Job, declared: bool) -> Timed:
    import pyarrow.dataset  # noqa: F401  (DuckDB would import it inside the timer.)

    connection, query = duckdb_connect(job), duckdb_query(job, declared)
    return lambda: connection.sql(query).to_arrow_table()


# Unlike rowmill, this allows no escaped quotes and no malformed requests, which makes it faster.
ACCESS_LOG = (
    r"^(?P<host>[^ ]+) (?P<ident>[^ ]+) (?P<user>[^ ]+) \[(?P<time>[^\]]+)\] "
    r'"(?P<request>(?P<method>[^ ]+) (?P<path>[^ ]+) (?P<protocol>[^"]+))" '
    r'(?P<status>[0-9]+) (?P<size>[^ ]+) "(?P<referer>[^"]*)" "(?P<user_agent>[^"]*)"$'
)
ACCESS_TIME = "%d/%b/%Y:%H:%M:%S %z"
OFTEN_MISSING = ["ident", "user", "size", "referer"]


def polars_regex(job: Job) -> Timed:
    import polars as pl

    lines = pl.scan_csv(
        job.source, has_header=False, separator="\x1f", quote_char=None, schema={"line": pl.String}
    )
    query = (
        lines.select(pl.col("line").str.extract_groups(ACCESS_LOG))
        .unnest("line")
        .with_columns(pl.when(pl.col(name) != "-").then(pl.col(name)) for name in OFTEN_MISSING)
        .with_columns(
            pl.col("status", "size").cast(pl.Int64),
            pl.col("time").str.to_datetime(ACCESS_TIME, time_unit="us", cache=False),
        )
    )
    return partial(query.collect, engine="streaming")


def duckdb_regex(job: Job) -> Timed:
    import pyarrow.dataset  # noqa: F401

    def typed(name: str, kind: str) -> str:
        text = f"nullif(f.{name}, '-')" if name in OFTEN_MISSING else f"f.{name}"
        casts = {"int": f"{text}::BIGINT", "time": f"strptime({text}, {sql_text(ACCESS_TIME)})"}
        return f'{casts.get(kind, text)} AS "{name}"'

    lines = (
        f"read_csv({sql_text(job.source)}, columns={{'line': 'VARCHAR'}}, auto_detect=false, "
        "header=false, delim='\x1f', quote='', escape='')"
    )
    query = (
        f"SELECT {', '.join(typed(*column) for column in job.schema.items())} FROM "
        f"(SELECT regexp_extract(line, {sql_text(ACCESS_LOG)}, {list(job.schema)}) f FROM {lines})"
    )
    connection = duckdb_connect(job)
    return lambda: connection.sql(query).to_arrow_table()


CRYSTAL_NAMESPACE = "{urn:crystal-reports:schemas:report-detail}"
COMMERCE_NAMESPACE = "{urn:example:commerce}"


def pandas_read(job: Job) -> Timed:
    import lxml.etree  # noqa: F401  (pandas would import it inside the timer.)
    import pandas as pd

    if job.workload != "crystal":
        dates = [name for name, kind in job.schema.items() if kind in ("date", "time")]
        fields = {XML_ROWS[job.workload][0].rpartition("}")[2]: list(job.schema)}
        return partial(pd.read_xml, job.source, iterparse=fields, parse_dates=dates)
    types = {"int": "int64", "float": "float64", "str": "str", "time": "datetime64[us]"}
    dtypes = {name: types[kind] for name, kind in job.schema.items() if name != "Text20"}

    def read_crystal() -> Any:
        # read_xml cannot name a column after an attribute's value, so read cells and pivot.
        cells = pd.read_xml(job.source, iterparse={"Field": ["FieldName", "Value"]}, dtype=str)
        cells["column"] = cells["FieldName"].str[3:-1]
        cells["row"] = (cells["column"] == "amount").cumsum()
        cells = cells[cells["column"].isin(list(dtypes))]
        return cells.pivot(index="row", columns="column", values="Value").astype(dtypes)

    return read_crystal


def pandas_aligned(job: Job) -> Timed:
    import pandas as pd

    times = [name for name, kind in job.schema.items() if kind == "time"]
    options = {"parse_dates": times, "date_format": "ISO8601"}
    if job.workload == "fixed":
        return partial(pd.read_fwf, job.source, widths=TRIPS_WIDTHS, **options)
    return partial(pd.read_csv, job.source, sep=r"\s+", **options)


def crystal_record(row: Any) -> dict[str, str]:
    record = {}
    for cell in row[0]:
        field = cell.get("FieldName")
        record[field[3:-1] if field else cell.get("Name")] = cell[-1].text
    return record


def orders_record(row: Any, skipped: int = 0) -> dict[str, str]:
    record = {element.tag[skipped:]: element.text for element in row.iterdescendants()}
    record["id"] = row.get("id")
    return record


def posts_record(row: Any) -> dict[str, str]:
    return dict(row.items())


XML_ROWS = {
    "crystal": (CRYSTAL_NAMESPACE + "Details", crystal_record),
    "posts": ("row", posts_record),
    "shuffled": ("row", posts_record),
    "orders": ("order", orders_record),
    "respelled": (
        COMMERCE_NAMESPACE + "PurchaseOrderOrder",
        partial(orders_record, skipped=len(COMMERCE_NAMESPACE)),
    ),
}


def lxml_read(job: Job) -> Timed:
    import pyarrow as pa
    import pyarrow.compute  # noqa: F401  (cast would import it inside the timer.)
    from lxml import etree

    tag, to_record = XML_ROWS[job.workload]
    typed, text = arrow_schema(job.schema), pa.struct(dict.fromkeys(job.schema, pa.string()))
    pa.array([""])  # The first conversion imports pandas.

    def records() -> Iterator[dict[str, str]]:
        for _, row in etree.iterparse(job.source, tag=tag):
            yield to_record(row)
            row.clear()
            while row.getprevious() is not None:
                del row.getparent()[0]

    def batches() -> Iterator[Any]:
        rows = records()
        while batch := list(islice(rows, 8192)):
            yield pa.RecordBatch.from_struct_array(pa.array(batch, text)).cast(typed)

    return lambda: pa.Table.from_batches(batches())


def xml2arrow_mapping(job: Job) -> dict[str, Any]:
    """xml2arrow has no types for dates and times, so it does not have to convert them."""
    if job.workload in ("posts", "shuffled"):
        root, paths = "/posts", [f"/posts/row/@{name}" for name in job.schema]
    else:
        spell = long_name if job.workload == "respelled" else str
        root, paths = f"/{spell('orders')}", []
        for name in SCHEMAS["orders"]:
            inner = ["shipping"] if name in ("city", "country", "shipped_at") else []
            parent = "/".join([root, *map(spell, ["order", *inner])])
            paths.append(f"{parent}/{'@id' if name == 'id' else spell(name)}")
    types = {"int": "Int64", "float": "Float64"}
    fields = [
        {"name": name, "xml_path": path, "data_type": types.get(kind, "Utf8"), "nullable": True}
        for (name, kind), path in zip(job.schema.items(), paths, strict=True)
    ]
    return {"tables": [{"name": "rows", "xml_path": root, "levels": [], "fields": fields}]}


def xml2arrow_read(job: Job, from_bytes: bool) -> Timed:
    import json
    import tempfile

    import pyarrow  # noqa: F401  (xml2arrow would import it inside the timer.)
    from xml2arrow import XmlToArrowParser

    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(xml2arrow_mapping(job), file)  # JSON is YAML.
        file.flush()
        parser = XmlToArrowParser(file.name)
    return lambda: parser.parse(job.path.read_bytes() if from_bytes else job.source)["rows"]


def crxml_read(job: Job, **options: Any) -> Timed:
    import pyarrow  # noqa: F401
    from crxml import CrystalXMLSource

    # A source caches its table, so each run makes its own.
    options["engine"] = "parallel" if job.threads > 1 else "columnar"
    return lambda: CrystalXMLSource(job.source, row_tag="Details", **options).to_arrow()


def fastexcel_read(job: Job) -> Timed:
    import fastexcel
    import pyarrow  # noqa: F401  (fastexcel would import it inside the timer.)

    return lambda: fastexcel.read_excel(job.path).load_sheet(0, eager=True)


LIBRARIES = {"pyarrow": pyarrow_read, "polars": polars_read, "duckdb": duckdb_read}
READERS: dict[str, Callable[[Job], Timed]] = {
    "rowmill": rowmill_read,
    **{name: partial(read, declared=False) for name, read in LIBRARIES.items()},
    **{f"{name}-schema": partial(read, declared=True) for name, read in LIBRARIES.items()},
    "polars-tuned": polars_tuned,
    "polars-regex": polars_regex,
    "duckdb-regex": duckdb_regex,
    "pandas": pandas_read,
    "pandas-aligned": pandas_aligned,
    "lxml": lxml_read,
    "xml2arrow": partial(xml2arrow_read, from_bytes=False),
    "xml2arrow-bytes": partial(xml2arrow_read, from_bytes=True),
    "crxml": crxml_read,
    "crxml-selective": partial(crxml_read, filter=CRXML_FILTER),
    "rowmill-selective": lambda job: rowmill_read(job, filter=SELECTIVE_FILTERS[job.workload]),
    "fastexcel": fastexcel_read,
}
