"""Compares reading a URL with the longer of reading a local file and downloading it in parallel.

`python -m bench.remote read SOURCE` and `download URL BYTES` do one timed run each.
"""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from bench.findings import Finding, Line, bold_if
from bench.session import Entrant, Session
from bench.worker import time_once

CASES = ["trips", "events", "orders"]
TABLE = "Reading a URL"
TIME_TARGET = 1.3
BYTES_TARGET = 1.1
SIZE_FACTOR = 5
DELAY_SECONDS = 0.03
# These are the defaults of the AWS command.
PART_BYTES = 8 << 20
CONNECTIONS = 10


def read(source: str) -> object:
    import pyarrow  # noqa: F401  (rowmill would import these inside the timer.)
    import urllib3  # noqa: F401

    import rowmill

    return time_once(partial(rowmill.read, source, threads=2))


def download(url: str, size: str) -> object:
    import urllib3

    connections = urllib3.PoolManager(maxsize=CONNECTIONS)

    def fetch(start: int) -> None:
        connections.request(
            "GET", url, headers={"Range": f"bytes={start}-{start + PART_BYTES - 1}"}
        )

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return time_once(lambda: list(pool.map(fetch, range(0, int(size), PART_BYTES))))


def entrant(*arguments: object) -> Entrant:
    # Otherwise importing numpy would leave a thread spinning.
    environment = {"OPENBLAS_NUM_THREADS": "1"}
    return Entrant([sys.executable, "-m", "bench.remote", *arguments], 2, environment)


def run(session: Session, case: str) -> Iterator[Finding]:
    from tests.python.web_server import serving

    path = session.input(case, session.megabytes * SIZE_FACTOR)
    size = path.stat().st_size
    with serving() as server:
        server.delay = DELAY_SECONDS
        url = server.put(path.name, path.read_bytes())
        entrants = {
            "Download": entrant("download", url, size),
            # The table is larger than what the session touches, so this run warms its memory.
            "Warm-up": entrant("read", path),
            "Local file": entrant("read", path),
            "URL": entrant("read", url),
        }
        session.time(entrants["URL"])
        fetched = sum(server.sent) / size
        runs = session.race(entrants)
    del runs["Warm-up"]
    seconds = {name: [one["seconds"] for one in some] for name, some in runs.items()}
    ratio = median(ours / max(others) for *others, ours in zip(*seconds.values(), strict=True))
    cells = {"Work": f"{case}, {size / 1e6:,.0f} MB"}
    cells |= {name: f"{median(some):.2f} s" for name, some in seconds.items()}
    cells["Time"] = bold_if(ratio > TIME_TARGET, f"{ratio:.2f}× ({TIME_TARGET})")
    cells["Bytes fetched"] = bold_if(fetched > BYTES_TARGET, f"{fetched:.2f}× ({BYTES_TARGET})")
    yield Line(TABLE, cells)


if __name__ == "__main__":
    print(json.dumps({"read": read, "download": download}[sys.argv[1]](*sys.argv[2:])))
