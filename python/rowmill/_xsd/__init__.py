"""The options `xsd` and `all_columns`, which become options of the library."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

from rowmill._errors import KeywordError, PlanError
from rowmill._xsd.members import Graph

# Finding the rows looks at no more paths of the XSD than this.
_MAX_PATHS = 10_000


def expand_xsd(options: Mapping[str, Any]) -> dict[str, Any]:
    """Replace the two options by `xsd_fields` (see src/plan/xsd_types.h) and `xsd_repeats`."""
    others = dict(options)
    path, all_columns = others.pop("xsd", None), others.pop("all_columns", None)
    if not isinstance(all_columns, bool | None):
        raise KeywordError(f"all_columns takes True or False, not {all_columns!r}")
    if path is None:
        if all_columns:
            raise PlanError("all_columns adds the columns of an XSD (name one in xsd)")
        return others
    if not isinstance(path, str | os.PathLike):
        raise KeywordError(f"xsd takes the path of a file, not {path!r}")
    if others.get("format") not in (None, "xml"):
        raise PlanError(f'xsd is for the format "xml", not "{others["format"]}"')
    if all_columns and others.get("keep_namespaces"):
        raise PlanError("all_columns cannot know the prefixes that keep_namespaces would keep")
    from rowmill._xsd.files import read_graph

    graph = read_graph(os.fspath(path))
    fields = _spell_fields(graph, bool(all_columns), others.get("attribute_prefix") or "")
    return others | {
        "format": "xml",
        "xsd_fields": list(fields),
        "xsd_repeats": list(_outermost_repeats(graph)),
    }


def _spell_fields(graph: Graph, all_columns: bool, attribute_prefix: str) -> Iterator[str]:
    recursive = _find_recursion(graph)
    for owner, members in enumerate(graph):
        elements = {member.name for member in members if not member.is_attribute}
        for member in members:
            name = f"{attribute_prefix}{member.name}" if member.is_attribute else member.name
            if member.is_attribute and name in elements:
                name = f"@{name}"
            is_optional = not all_columns or (owner, member.target) in recursive
            spelled = f"list<{member.type}>" if member.repeats else member.type
            yield f"{owner} {member.target or 0} {is_optional:d} {spelled} {name}"


def _find_recursion(graph: Graph) -> set[tuple[int, int | None]]:
    """The pairs of an owner and a target that lead back to a type around the owner."""
    found: set[tuple[int, int | None]] = set()
    seen = {0}
    path = {0: iter(graph[0])}
    while path:
        owner = next(reversed(path))
        member = next(path[owner], None)
        if member is None:
            del path[owner]
        elif member.target in path:
            found.add((owner, member.target))
        elif member.target is not None and member.target not in seen:
            seen.add(member.target)
            path[member.target] = iter(graph[member.target])
    return found


def _outermost_repeats(graph: Graph) -> Iterator[str]:
    """The paths from the document to each element that can repeat, and is inside no such."""
    queue: deque[tuple[str, tuple[int, ...]]] = deque([("", (0,))])
    for _ in range(_MAX_PATHS):
        if not queue:
            return
        path, owners = queue.popleft()
        for member in graph[owners[-1]]:
            if member.repeats:
                yield f"{path}/{member.name}"
            elif member.target is not None and member.target not in owners:
                queue.append((f"{path}/{member.name}", (*owners, member.target)))
