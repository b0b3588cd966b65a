"""`python_rows SHAPE CONTENDER` makes a batch from a list of dicts, and prints JSON."""

import datetime
import json
import random
import sys
import time
from collections.abc import Callable

import pyarrow as pa

import rowmill

ROWS = 100_000
WORDS = ["dispute", "card", "cash", "no charge", "bank transfer"]
Row = dict[str, object]


def plain(draw: random.Random) -> Row:
    return {
        "id": draw.randrange(10**9),
        "name": f"customer {draw.randrange(10**6)}",
        "method": draw.choice(WORDS),
        "quantity": draw.randrange(100),
        "price": draw.randrange(10**5) / 100,
        "weight": draw.random(),
        "is_paid": draw.random() < 0.5,
        "note": draw.choice([None, *WORDS]),
    }


def dated(draw: random.Random) -> Row:
    moment = datetime.datetime(2024, 1, 1) + datetime.timedelta(seconds=draw.randrange(10**8))
    return plain(draw) | {"day": moment.date(), "updated": moment}


def nested(draw: random.Random) -> Row:
    address = {"city": draw.choice(WORDS), "zip": draw.randrange(10**5)}
    return plain(draw) | {"address": address, "tags": draw.sample(WORDS, draw.randrange(4))}


SHAPES: dict[str, Callable[[random.Random], Row]] = {f.__name__: f for f in (plain, dated, nested)}


def extend(rows: list[Row]) -> pa.RecordBatch:
    builder = rowmill.TableBuilder()
    builder.extend(rows)
    return builder.finish()


CONTENDERS = {"rowmill": extend, "pyarrow": pa.RecordBatch.from_pylist}


def main(shape: str, contender: str) -> None:
    draw = random.Random(1)
    rows = [SHAPES[shape](draw) for _ in range(ROWS)]
    # This also makes both import all that they need before the timing.
    if extend(rows[:1000]) != pa.RecordBatch.from_pylist(rows[:1000]):
        sys.exit("the two batches differ")
    start = time.perf_counter()
    batch = CONTENDERS[contender](rows)
    print(json.dumps({"seconds": time.perf_counter() - start, "rows": len(batch)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
