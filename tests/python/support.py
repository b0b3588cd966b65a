"""What the Python tests share."""

import os
import platform
import subprocess
import sys
import warnings
from pathlib import Path
from unittest import mock

import pyarrow as pa

import rowmill

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-m", "rowmill"]


def _kernels() -> list[str]:
    if platform.machine() == "aarch64":
        return ["scalar", "neon"]
    flags = Path("/proc/cpuinfo").read_text().split()
    needs = {"avx2": "avx2", "avx512": "avx512_vbmi2"}
    return ["scalar", *(kernel for kernel, flag in needs.items() if flag in flags)]


KERNELS = _kernels()


def _size(source) -> int:
    if isinstance(source, bytes):
        return len(source)
    if isinstance(source, list):
        return sum(map(_size, source))
    return os.path.getsize(source) if os.path.exists(source) else 1 << 20


def _tunings(size: int) -> list[tuple[str, int, int | None]]:
    """Kernels, threads and chunk sizes. The chunks of a large input are not tiny."""
    chunk_sizes = [1, 2, 3, 7, 64] if size <= 4096 else [size // 97 + 1, size // 7 + 1]
    cuts = [
        (KERNELS[-1 - i % len(KERNELS)], (2, 8, 1)[i % 3], chunk_size)
        for i, chunk_size in enumerate(chunk_sizes)
    ]
    return [(kernel, 1, None) for kernel in KERNELS] + cuts


def _attempt(source, kernel, options):
    """The table or the error, and the warnings."""
    with (
        mock.patch.dict(os.environ, ROWMILL_KERNEL=kernel),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        try:
            outcome = rowmill.read(source, **options)
            outcome.validate(full=True)
        except (rowmill.Error, OSError) as error:
            outcome = error
    return outcome, [warning.message for warning in caught]


def _same(first, second) -> bool:
    if isinstance(first, pa.Table) and isinstance(second, pa.Table):
        # Batches have their own dictionaries, and NaN does not equal itself.
        return first.schema == second.schema and (
            first.equals(second) or repr(first.to_pylist()) == repr(second.to_pylist())
        )
    return repr(first) == repr(second)


def read_every_way(source, **options) -> pa.Table:
    """Act as rowmill.read, having checked that every kernel, thread count and chunk size gives the
    same valid table or the same error, and the same warnings."""
    expected, expected_warnings = _attempt(source, KERNELS[-1], options)
    for kernel, threads, chunk_size in _tunings(_size(source)):
        tuning = {"threads": threads, "chunk_size": chunk_size}
        outcome, warned = _attempt(source, kernel, options | tuning)
        assert _same(outcome, expected), f"{kernel}, {tuning}: {outcome!r} is not {expected!r}"
        assert sorted(map(str, warned)) == sorted(map(str, expected_warnings)), (kernel, tuning)
    for warning in expected_warnings:
        warnings.warn(warning, stacklevel=2)
    if isinstance(expected, Exception):
        raise expected
    return expected


def warned(function, *arguments, **options):
    """Return the function's result and the texts of its warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = function(*arguments, **options)
    return result, [str(warning.message) for warning in caught]


def csv_of(**columns) -> bytes:
    rows = zip(*columns.values(), strict=True)
    lines = (",".join(f'"{cell}"' if "," in cell else cell for cell in row) for row in rows)
    return "\n".join([",".join(columns), *lines, ""]).encode()


def run_command(*arguments, stdin=b"", **settings) -> subprocess.CompletedProcess[bytes]:
    """Run the rowmill command, which must never show a traceback."""
    words = [*COMMAND, *map(str, arguments)]
    result = subprocess.run(words, input=stdin, capture_output=True, timeout=120, **settings)
    assert b"Traceback" not in result.stderr, result.stderr.decode()
    return result
