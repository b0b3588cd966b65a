"""Compares loading a file into a database with ADBC's ingest of a table that is already in memory.

`python -m bench.databases LOADER PATH TARGET` does one timed run.
"""

import contextlib
import json
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from bench.findings import Finding, Line, bold_if
from bench.session import Entrant, Session, paired
from bench.worker import time_once

CASES = ["trips", "reviews"]
TABLE = "Loading a database"
TARGET = 1.2


def load(loader: str, path: str, target: str) -> object:
    import rowmill

    kind = "postgresql" if target.startswith("postgresql:") else "sqlite"
    driver = import_module(f"adbc_driver_{kind}.dbapi")
    with driver.connect(target, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute("DROP TABLE IF EXISTS loaded")
    scan = rowmill.scan(path, threads=2)
    if loader == "rowmill":
        return time_once(lambda: scan.write(target, table="loaded"))
    table = scan.to_arrow()

    def ingest() -> None:
        with driver.connect(target) as connection, connection.cursor() as cursor:
            cursor.adbc_ingest("loaded", table)
            connection.commit()

    return time_once(ingest)


@contextlib.contextmanager
def targets(folder: Path) -> Iterator[dict[str, str]]:
    from tests.services.postgres_server import running_postgres

    file = folder / "loaded.sqlite"
    with running_postgres() as server:
        yield {"PostgreSQL": f"{server}/postgres", "SQLite": str(file)}
    file.unlink()


def run(session: Session, case: str) -> Iterator[Finding]:
    path = session.input(case)
    cells = {"Work": case}
    with targets(session.folder()) as databases:
        for name, target in databases.items():
            command = [sys.executable, "-m", "bench.databases"]
            runs = session.race(
                {one: Entrant([*command, one, path, target], 2) for one in ("rowmill", "adbc")}
            )
            figures = paired(path.stat().st_size / 1e6, runs["rowmill"], runs["adbc"])
            ratio = 1 / figures["ratio"]
            verdict = bold_if(ratio > TARGET, f"{ratio:.2f}× the time ({TARGET})")
            cells[name] = f"{figures['ours']:,.0f} MB/s, {verdict}"
    yield Line(TABLE, cells)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(load(*sys.argv[1:])))
