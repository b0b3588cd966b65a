"""Times the whole process of converting to Parquet, on two threads and with the same codec."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.contenders import CODEC, CONVERTERS
from bench.findings import RUN_ONCE, Finding, Ratio
from bench.session import Entrant, Failure, Session, execute, paired, speed, worker
from bench.workloads import megabytes_of

CASES = ["trips", "events"]
THREADS = 2
TARGET = 1.5


def run(session: Session, case: str) -> Iterator[Finding]:
    path, work = session.input(case), f"{case} to Parquet"
    megabytes = megabytes_of(path)
    with tempfile.TemporaryDirectory(dir=session.inputs) as scratch:
        our_file = Path(scratch, "rowmill.parquet")
        command = [sys.executable, "-m", "rowmill", "convert", path, our_file]
        options = ["--threads", THREADS, "--compression", CODEC]
        ours = Entrant([*command, *options], THREADS, output=our_file)
        peers = {}
        for peer in CONVERTERS:
            out = Path(scratch, f"{peer}.parquet")
            peers[peer] = replace(worker("convert", case, path, THREADS, peer, out), output=out)
        screened = {peer: speed(megabytes, [session.time(one)]) for peer, one in peers.items()}
        best = max(screened, key=screened.__getitem__)

        execute(ours)
        check = worker("compare_files", case, path, THREADS, our_file, peers[best].output)
        if difference := execute(check)["difference"]:
            raise Failure(f"the file of {best} does not agree: {difference}")
        runs = session.race({"rowmill": ours, best: peers[best]})

    figures = paired(megabytes, runs["rowmill"], runs[best])
    yield Ratio("Converting to Parquet", work, THREADS, best, **figures, target=TARGET)
    for peer, theirs in screened.items():
        if peer != best:
            our_speed = figures["ours"]
            yield Ratio(RUN_ONCE, work, THREADS, peer, our_speed, theirs, our_speed / theirs)
