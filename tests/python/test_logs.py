"""Line formats at sizes beyond the head."""

import json
import random

import pytest

import rowmill
from support import read_every_way

STAMP = '10.0.0.1 - - [10/Oct/2000:13:55:36 -0700] "GET / HTTP/1.1" 200 1'


@pytest.mark.parametrize(
    ("line", "column"), [('text="{}" n=1\n', "text"), (STAMP + ' "-" "{}"\n', "user_agent")]
)
def test_a_huge_first_value_is_read_whole(line, column):
    value = "a b" * 5_000_000
    assert rowmill.read(line.format(value).encode())[column].to_pylist() == [value]


def test_logfmt_reads_back_what_a_logger_writes():
    rng = random.Random(1)
    keys = [f"k{number}" for number in range(80)]
    rows = [
        {"id": str(row), "at": "x"}
        | {key: "".join(rng.choices('a =\\"\n\té😀', k=5)) for key in rng.sample(keys, 6)}
        for row in range(300)
    ]
    lines = (" ".join(f"{key}={json.dumps(text)}" for key, text in row.items()) for row in rows)
    table = read_every_way("\n".join(lines).encode(), infer="none")
    assert [{k: v for k, v in row.items() if v is not None} for row in table.to_pylist()] == rows
