"""The names and kinds of the options, as the library lists them in src/plan/option_list.c."""

from __future__ import annotations

from rowmill import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rowmill._native import Kind

_OPTIONS = _native.list_options()

PLAN_KINDS: dict[str, Kind] = {name: kind for name, kind, scope in _OPTIONS if scope == "table"}

SCAN_KINDS: dict[str, Kind] = {
    name: kind for name, kind, scope in _OPTIONS if scope not in ("partition", "output")
}
# These are functions, so the library takes them through calls and not as options.
SCAN_KINDS |= {"progress": "CALLBACK", "on_reject": "FUNCTION"}
# The package reads an XSD itself, and passes on what it finds: see _xsd.
SCAN_KINDS |= {"xsd": "PATH", "all_columns": "FLAG"}

OUTPUT_KINDS: dict[str, Kind] = {name: kind for name, kind, scope in _OPTIONS if scope == "output"}

# A Partition sets these itself, so they are accepted but not documented.
PARTITION_OPTIONS = [name for name, _, scope in _OPTIONS if scope == "partition"]
