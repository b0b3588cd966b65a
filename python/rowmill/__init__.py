"""Turn big row-oriented files (XML, Crystal Reports, CSV, JSON, logs) into Arrow and Parquet.

table = rowmill.read("Posts.xml")
rowmill.scan("Posts.xml.gz", columns=["Id", "Title"], filter="Score > 10").write("posts.parquet")
"""

from rowmill._errors import Error, LimitError, ParseError, PlanError, RowmillWarning, SchemaError
from rowmill._native import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowmill._adapters import get_include, load_adapter
    from rowmill._builder import ColumnMemory, TableBuilder
    from rowmill._feed import Feed
    from rowmill._inspect import Inspection, inspect
    from rowmill._options import Options, PlanOptions
    from rowmill._report import Report
    from rowmill._rows import from_rows
    from rowmill._scan import Partition, Scan, read, read_tables, scan
    from rowmill._schema_file import load_schema, save_schema

__version__ = VERSION

__all__ = [
    "ColumnMemory",
    "Error",
    "Feed",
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
    "from_rows",
    "get_include",
    "inspect",
    "load_adapter",
    "load_schema",
    "read",
    "read_tables",
    "save_schema",
    "scan",
]

# These modules are imported on first use, because the command starts faster without them.
_NAMES_BY_MODULE = {
    "_adapters": ["get_include", "load_adapter"],
    "_builder": ["ColumnMemory", "TableBuilder"],
    "_feed": ["Feed"],
    "_inspect": ["Inspection", "inspect"],
    "_options": ["Options", "PlanOptions"],
    "_report": ["Report"],
    "_rows": ["from_rows"],
    "_scan": ["Partition", "Scan", "read", "read_tables", "scan"],
    "_schema_file": ["load_schema", "save_schema"],
}

# A type checker that saw __getattr__ would accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                import importlib

                globals()[name] = getattr(importlib.import_module(f"rowmill.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'rowmill' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
