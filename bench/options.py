"""Times reads with options that concern values, each against a plain read of the same rows.

Run it as `python -m bench.options [MEGABYTES]`. Both reads use one thread, in one process, and take
turns. A ratio is the median over the pairs.
"""

import datetime
import re
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any

import rowmill
from bench.workloads import WORKLOADS, generate

PAIRS = 7
NULLS = ["NA", "N/A", "NULL", "-999"]
NARROW_TYPES = {"int64": "int32", "double": "decimal(12,4)", "timestamp[us]": "timestamp[ms]"}
ISO_TIME = re.compile(rb"(\d{4})-(\d\d)-(\d\d)[T ](\d\d:\d\d:\d\d)(\.\d+)?Z?")

Case = tuple[str, Path, dict[str, Any]]


def respelled(path: Path, name: str, change: Callable[[bytes], bytes]) -> Path:
    copy = path.with_stem(f"{path.stem}-{name}")
    copy.write_bytes(change(path.read_bytes()))
    return copy


def as_epoch(found: re.Match[bytes]) -> bytes:
    return b"%d" % (datetime.datetime.fromisoformat(found[0].decode()).timestamp() * 1000)


def as_spreadsheet(data: bytes) -> bytes:
    """Gives `trips` NA for its empty cells, and a currency in one of its seven amounts."""
    return re.sub(rb",([\d.]+\n)", rb",$\1", data.replace(b",,", b",NA,"))


def cases(path: Path) -> Iterator[Case]:
    schema = rowmill.scan(path, limit=1000).schema
    flat = rowmill.scan(path, limit=1000, flatten=True).schema
    times = [field.name for field in flat if str(field.type).startswith("timestamp")]
    narrow = {f.name: NARROW_TYPES[str(f.type)] for f in schema if str(f.type) in NARROW_TYPES}
    yield "`null_values`", path, {"null_values": NULLS}
    yield "`types`, as inferred", path, {"types": schema}
    yield "`types`, narrower", path, {"types": narrow}
    day_first = respelled(path, "day", lambda data: ISO_TIME.sub(rb"\3.\2.\1 \4", data))
    yield "A strptime format", day_first, {"timestamp_format": dict.fromkeys(times, "%d.%m.%Y %T")}
    epochs = respelled(path, "epoch", lambda data: ISO_TIME.sub(as_epoch, data))
    yield "`epoch_ms`", epochs, {"timestamp_format": dict.fromkeys(times, "epoch_ms")}
    yield "`clean`", path, {"clean": True}
    if path.suffix == ".csv":
        yield (
            "`clean`, with `NA` and `$`",
            respelled(path, "sheet", as_spreadsheet),
            {"clean": True},
        )


def seconds(path: Path, options: dict[str, Any]) -> float:
    start = time.perf_counter()
    rowmill.read(path, threads=1, **options)
    return time.perf_counter() - start


def main(megabytes: float) -> None:
    warnings.simplefilter("ignore", rowmill.RowmillWarning)
    names = ["trips", "events", "orders"]
    table: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            plain = Path(folder, name + WORKLOADS[name].suffix)
            generate(WORKLOADS[name], megabytes, plain)
            for title, path, options in cases(plain):
                pairs = (seconds(path, options) / seconds(plain, {}) for _ in range(PAIRS))
                table.setdefault(title, {})[name] = median(pairs)
    print("| Option |", " | ".join(names), "|")
    print("| --- " * (len(names) + 1) + "|")
    for title, ratios in table.items():
        cells = (f"{ratios[name]:.2f}" if name in ratios else "" for name in names)
        print(f"| {title} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 100)
