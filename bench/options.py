"""Measures reads with ordinary options, each against a plain read of the same rows.

Run it as `python -m bench.options [--instructions] [--megabytes N] [WORD...]`. Both reads use one
thread, in one process. They take turns, and a ratio is the median over the pairs. With
`--instructions`, callgrind counts each read once instead, which a busy machine does not disturb.
Words choose the cases whose workload and title have them all.
"""

import argparse
import datetime
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import rowmill
from bench.builder import NO_REP_PREFIX
from bench.workloads import WORKLOADS, generate

PAIRS = 7
NULLS = ["NA", "N/A", "NULL", "-999"]
NARROW_TYPES = {"int64": "int32", "double": "decimal(12,4)", "timestamp[us]": "timestamp[ms]"}
ISO_TIME = re.compile(rb"(\d{4})-(\d\d)-(\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?Z?")
GROUP_ROWS = 50
COUNTED = "rowmill_scan_read"

# For each workload, a filter on an early number and one on a late text. Both keep every row.
FILTERS = {
    "trips": ("trip_id > 0", "payment_type <> 'x'"),
    "events": ("id > 0", "geo.country <> 'x'"),
    "orders": ("id > 0", "shipping.country <> 'x'"),
}


@dataclass(frozen=True)
class Case:
    title: str
    options: dict[str, Any]
    respell: Callable[[bytes], bytes] | None = None
    plain: dict[str, Any] | None = None  # If set, the plain read is of the respelled file too.


def as_day_first(data: bytes) -> bytes:
    return ISO_TIME.sub(rb"\3.\2.\1 \4", data)


def as_epochs(data: bytes) -> bytes:
    def milliseconds(found: re.Match[bytes]) -> bytes:
        return b"%d" % (datetime.datetime.fromisoformat(found[0].decode()).timestamp() * 1000)

    return ISO_TIME.sub(milliseconds, data)


def as_spreadsheet(data: bytes) -> bytes:
    """Gives `trips` NA for its empty cells, and a currency in one of its seven amounts."""
    return re.sub(rb",([\d.]+\n)", rb",$\1", data.replace(b",,", b",NA,"))


def in_groups(rows: list[bytes], group: bytes, separator: bytes) -> bytes:
    starts = range(0, len(rows), GROUP_ROWS)
    return b"".join(group % (at, separator.join(rows[at : at + GROUP_ROWS])) for at in starts)


def as_json_groups(data: bytes) -> bytes:
    return in_groups(data.splitlines(), b'{"batch":%d,"rows":[%s]}\n', b",")


def as_xml_groups(data: bytes) -> bytes:
    rows = re.findall(rb"(?s)  <order .*?</order>\n", data)
    return b"<all>%s</all>" % in_groups(rows, b'<rows batch="%d">\n%s</rows>\n', b"")


def as_keyed_by_id(data: bytes) -> bytes:
    return b"{%s}" % b",\n".join(b'"u%d":%s' % pair for pair in enumerate(data.splitlines()))


def as_json_pairs(data: bytes) -> bytes:
    def pairs(found: re.Match[bytes]) -> bytes:
        items = re.sub(rb'("\w+"): ?("[^"]*"|[^,]+)', rb'{"k":\1,"v":\2}', found[1])
        return b'"geo":[%s]' % items

    return re.sub(rb'"geo": ?\{(.*?)\}', pairs, data)


def as_xml_pairs(data: bytes) -> bytes:
    return re.sub(rb"<(status|product|quantity|price)>(.*?)</\1>", rb'<tag k="\1" v="\2"/>', data)


def as_mixed(data: bytes) -> bytes:
    return re.sub(rb"<product>(\w+) (\w+)", rb"<product>\1 <b>\2</b>", data)


def cases(name: str, path: Path) -> Iterator[Case]:
    schema = rowmill.scan(path, limit=1000).schema
    flat = rowmill.scan(path, limit=1000, flatten=True).schema
    times = [field.name for field in flat if str(field.type).startswith("timestamp")]
    narrow = {f.name: NARROW_TYPES[str(f.type)] for f in schema if str(f.type) in NARROW_TYPES}
    yield Case("`null_values`", {"null_values": NULLS})
    yield Case("`file_column`", {"file_column": "file"})
    yield Case("`types`, as inferred", {"types": schema})
    yield Case("`types`, narrower", {"types": narrow})
    day_first = {"timestamp_format": dict.fromkeys(times, "%d.%m.%Y %T")}
    yield Case("A strptime format", day_first, as_day_first)
    yield Case("`epoch_ms`", {"timestamp_format": dict.fromkeys(times, "epoch_ms")}, as_epochs)
    yield Case('`on_error="skip"`', {"on_error": "skip"})
    yield Case('`on_error="null"`', {"on_error": "null"})
    yield Case("`filter` on an early number", {"filter": FILTERS[name][0]})
    yield Case("`filter` on a late text", {"filter": FILTERS[name][1]})
    yield Case("`clean`", {"clean": True})
    if name == "trips":
        yield Case("`clean`, with `NA` and `$`", {"clean": True}, as_spreadsheet)
    if name == "events":
        rows = {"rows": "/rows"}
        yield Case("`context`", rows | {"context": {"batch": "../batch"}}, as_json_groups, rows)
        yield Case("A `raw` field", {"types": {"geo": "raw"}})
        yield Case("`pivot`", {"pivot": {"geo": ("k", "v")}}, as_json_pairs)
        yield Case("Rows keyed by id", {"rows": "/*"}, as_keyed_by_id)
    if name == "orders":
        rows = {"rows": "order"}
        yield Case("`context`", rows | {"context": {"batch": "../@batch"}}, as_xml_groups, rows)
        yield Case("A `raw` field", {"types": {"shipping": "raw"}})
        yield Case("`pivot`", {"pivot": {"tag": ("@k", "@v")}}, as_xml_pairs)
        yield Case("Mixed content", {}, as_mixed)


def seconds(path: Path, options: dict[str, Any]) -> float:
    start = time.perf_counter()
    rowmill.read(path, threads=1, **options)
    return time.perf_counter() - start


class Counter:
    """Runs inside callgrind, which writes a numbered profile after each read."""

    def __init__(self, profiles: str) -> None:
        self.profiles = (Path(f"{profiles}.{number}") for number in itertools.count(1))

    def __call__(self, path: Path, options: dict[str, Any]) -> float:
        switch = ["callgrind_control", "--instr=on", str(os.getpid())]
        subprocess.run(switch, check=True, capture_output=True)
        rowmill.read(path, threads=1, **options)
        subprocess.run([switch[0], "--instr=off", switch[2]], check=True, capture_output=True)
        total = re.search(r"(?m)^totals: (\d+)", next(self.profiles).read_text())
        assert total is not None
        return float(total[1])


def measure(
    folder: Path, name: str, arguments: argparse.Namespace, counter: Counter | None
) -> Iterator[tuple[str, float]]:
    original = folder / (name + WORKLOADS[name].suffix)
    generate(WORKLOADS[name], arguments.megabytes, original)
    plain_count = None
    for case in cases(name, original):
        if not all(word in f"{name} {case.title}" for word in arguments.words):
            continue
        path = original
        if case.respell is not None:
            path = original.with_stem("respelled")
            path.write_bytes(case.respell(original.read_bytes()))
        plain = (original, {}) if case.plain is None else (path, case.plain)
        if counter is None:
            ratio = median(seconds(path, case.options) / seconds(*plain) for _ in range(PAIRS))
        elif case.plain is not None:
            ratio = counter(path, case.options) / counter(*plain)
        else:
            plain_count = plain_count or counter(*plain)
            ratio = counter(path, case.options) / plain_count
        yield case.title, ratio


def restart_in_callgrind(profiles: Path) -> int:
    flags = ["--instr-atstart=no", f"--toggle-collect={COUNTED}", f"--dump-after={COUNTED}"]
    callgrind = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={profiles}", *flags]
    command = [sys.executable, "-m", "bench.options", *sys.argv[1:], f"--profiles={profiles}"]
    return subprocess.call([*callgrind, *command], env=os.environ | NO_REP_PREFIX)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instructions", action="store_true")
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--profiles", help=argparse.SUPPRESS)
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rowmill.RowmillWarning)
    table: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        if arguments.instructions and arguments.profiles is None:
            return restart_in_callgrind(Path(folder, "profile"))
        counter = Counter(arguments.profiles) if arguments.instructions else None
        for name in FILTERS:
            for title, ratio in measure(Path(folder), name, arguments, counter):
                table.setdefault(title, {})[name] = ratio
    print("| Option |", " | ".join(FILTERS), "|")
    print("| --- " * (len(FILTERS) + 1) + "|")
    for title, ratios in table.items():
        cells = (f"{ratios[name]:.2f}" if name in ratios else "" for name in FILTERS)
        print(f"| {title} |", " | ".join(cells), "|")
    return 0


if __name__ == "__main__":
    sys.exit(main())
