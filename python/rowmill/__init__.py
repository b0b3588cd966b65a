"""Turn big row-oriented files (XML, Crystal Reports, CSV, JSON, logs) into Arrow and Parquet.

table = rowmill.read("Posts.xml")
rowmill.scan("Posts.xml.gz", columns=["Id", "Title"], filter="Score > 10").write("posts.parquet")
"""

from rowmill._adapters import get_include, load_adapter
from rowmill._builder import ColumnMemory, TableBuilder
from rowmill._errors import Error, LimitError, ParseError, PlanError, RowmillWarning, SchemaError
from rowmill._inspect import Inspection, inspect
from rowmill._native import VERSION
from rowmill._options import Options, PlanOptions
from rowmill._reading import Report
from rowmill._scan import Partition, Scan, read, scan
from rowmill._schema_file import load_schema, save_schema

__version__ = VERSION

__all__ = [
    "ColumnMemory",
    "Error",
    "Inspection",
    "LimitError",
    "Options",
    "ParseError",
    "Partition",
    "PlanError",
    "PlanOptions",
    "Report",
    "RowmillWarning",
    "Scan",
    "SchemaError",
    "TableBuilder",
    "get_include",
    "inspect",
    "load_adapter",
    "load_schema",
    "read",
    "save_schema",
    "scan",
]
