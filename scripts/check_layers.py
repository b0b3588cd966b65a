"""Checks the shape of src/: `check_layers.py BUILD_FOLDER`.

Calls and includes must point down LAYERS, and no files may call each other in a cycle. Calls are
read from the symbols of the built objects, so those made through inline functions count too.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TypeAlias

# Lowest first. Folders on one line may not use each other.
LAYERS = """
    base
    simd
    value
    plan/filter
    plan
    plan/saved
    table/column
    table/row
    table/schema
    table/batch
    table/api table/related
    adapter
    adapter/row_detection
    formats
    formats/xml/tokenizer formats/csv/grammar
    formats/xml/reader formats/csv/detection
    formats/xml formats/csv formats/json formats/logfmt formats/regex formats/directives
    formats/crystal formats/xlsx
    io
    io/range
    io/file
    io/codec
    io/archive
    io/source
    write
    write/parquet/encoding
    write/parquet write/text
    write/table write/split
    exec/input
    exec/pass
    exec/scan
    exec/stream
    exec/write
    exec/tables
    exec/api
"""
HEIGHTS = {name: level for level, line in enumerate(LAYERS.splitlines()) for name in line.split()}

# Pairs of files that recurse into each other, because the data that they walk is nested.
RECURSIVE_PAIRS = [
    {"table/column/fields.c", "table/column/widen.c"},
    {"formats/xml/pivot.c", "formats/xml/put_elements.c"},
]

# Headers that only the files under one folder may include, even through another header.
PRIVATE_HEADERS = {"table/column/builder_state.h": "table/"}

MAX_FILES_IN_FOLDER = 16

# For each file, the files that it uses and what it uses of them.
Graph: TypeAlias = dict[str, dict[str, set[str]]]


def new_graph() -> Graph:
    return defaultdict(lambda: defaultdict(set))


def source_of(built: str) -> str:
    return built.rpartition(".dir/src/")[2].removesuffix(".o")


def read_calls(build: Path, sources: Path) -> Graph:
    objects = map(str, build.glob("CMakeFiles/rowmill_*.dir/src/**/*.o"))
    # A build folder keeps the objects of deleted files.
    objects = [built for built in objects if (sources / source_of(built)).exists()]
    if not objects:
        return new_graph()
    listing = subprocess.check_output(
        ["nm", "--extern-only", "--portability", "--print-file-name", *objects], text=True
    )
    defined_in, undefined = {}, defaultdict(set)
    for line in listing.splitlines():
        built, _, entry = line.rpartition(": ")
        symbol, kind, *_ = entry.split()
        if kind == "U":
            undefined[source_of(built)].add(symbol)
        else:
            defined_in[symbol] = source_of(built)
    calls = new_graph()
    for source, symbols in undefined.items():
        for symbol in symbols & defined_in.keys():
            calls[source][defined_in[symbol]].add(symbol)
    return calls


def read_includes(sources: Path) -> Graph:
    includes = new_graph()
    for path in sources.rglob("*.[ch]"):
        for header in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            if (sources / header).exists():
                includes[path.relative_to(sources).as_posix()][header].add("#include")
    return includes


def folder_of(file: str) -> str:
    return PurePath(file).parent.as_posix()


def describe(graph: Graph, user: str, used: str) -> str:
    return f"{user} -> {used} ({', '.join(sorted(graph[user][used]))})"


def find_upward_edges(graph: Graph) -> Iterator[str]:
    for user in sorted(graph):
        for used in sorted(graph[user]):
            above, below = folder_of(user), folder_of(used)
            if unlisted := {above, below} - HEIGHTS.keys():
                yield f"{unlisted.pop()} is not in LAYERS"
            elif above != below and HEIGHTS[above] <= HEIGHTS[below]:
                yield f"does not point down: {describe(graph, user, used)}"


def find_reachable(graph: Graph, start: str) -> set[str]:
    reached, pending = set(), [start]
    while pending:
        found = graph.get(pending.pop(), {}).keys() - reached
        reached |= found
        pending.extend(found)
    return reached


def find_cycles(graph: Graph) -> Iterator[str]:
    reachable = {file: find_reachable(graph, file) for file in graph}
    cycles = {
        frozenset(other for other in reachable[file] if file in reachable.get(other, ()))
        for file in graph
    }
    for cycle in sorted(map(sorted, cycles)):
        if len(cycle) > 1 and set(cycle) not in RECURSIVE_PAIRS:
            edges = (describe(graph, a, b) for a in cycle for b in cycle if b in graph[a])
            yield "\n    ".join(["cycle:", *edges])


def find_private_includes(includes: Graph) -> Iterator[str]:
    for file in sorted(includes):
        for header in find_reachable(includes, file) & PRIVATE_HEADERS.keys():
            if not file.startswith(PRIVATE_HEADERS[header]):
                yield f"{file} includes the private {header}"


def find_crowded_folders(sources: Path) -> Iterator[str]:
    for folder, count in Counter(path.parent for path in sources.rglob("*.c")).items():
        if count > MAX_FILES_IN_FOLDER:
            yield f"{folder.relative_to(sources)} has {count} C files"


def find_faults(build: Path, sources: Path) -> Iterator[str]:
    calls = read_calls(build, sources)
    if not calls:
        yield f"{build} holds no objects of the library"
    includes = read_includes(sources)
    for graph in calls, includes:
        yield from find_upward_edges(graph)
        yield from find_cycles(graph)
    yield from find_private_includes(includes)
    yield from find_crowded_folders(sources)


if __name__ == "__main__":
    faults = find_faults(Path(sys.argv[1]), Path(__file__).parents[1] / "src")
    sys.exit("\n".join(dict.fromkeys(faults)) or None)
