"""Seeded random Arrow tables of every type that rowmill produces, at any nesting."""

import decimal
import math
import os
import random
import struct

import pyarrow as pa

from rowmill import _native
from rowmill._encoding import encode_options
from rowmill._kinds import OUTPUT_KINDS

INTEGERS = [pa.type_for_alias(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)]
UNITS = ["s", "ms", "us", "ns"]
DICTIONARY = pa.dictionary(pa.int32(), pa.string())
TEXTS = [pa.string(), pa.large_string(), DICTIONARY]
PLAIN_TYPES = [
    *INTEGERS,
    *TEXTS * 3,
    pa.bool_(),
    pa.float32(),
    pa.float64(),
    pa.date32(),
    *(pa.decimal128(*digits) for digits in [(1, 0), (9, 2), (10, 3), (18, 4), (19, 0), (38, 9)]),
    *(pa.time32(unit) for unit in UNITS[:2]),
    *(pa.time64(unit) for unit in UNITS[2:]),
    *(pa.timestamp(unit, zone) for unit in UNITS for zone in (None, "UTC")),
    pa.timestamp("us", "Europe/Paris"),
]
# The last bytes of these characters cannot all be raised to make an upper bound.
CHARACTERS = "ab~\x7f\u00bf\u00e9\u07ff\ud7ff\u4e2d\U0001f600\U0010ffff"
ODD_FLOATS = [0.0, -0.0, math.inf, -math.inf, math.nan]


def random_type(rng, depth):
    kind = rng.random() if depth > 0 else 1
    if kind < 0.25:
        return pa.struct(random_fields(rng, rng.randint(1, 3), depth - 1))
    if kind < 0.5:
        return rng.choice([pa.list_, pa.large_list])(random_type(rng, depth - 1))
    return rng.choice(PLAIN_TYPES)


def random_fields(rng, count, depth):
    return [pa.field(f"c{index}", random_type(rng, depth)) for index in range(count)]


def is_list(kind):
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _limits(kind):
    if pa.types.is_decimal(kind):
        return 1 - 10**kind.precision, 10**kind.precision - 1
    if pa.types.is_unsigned_integer(kind):
        return 0, 2**kind.bit_width - 1
    if pa.types.is_integer(kind):
        return -(2 ** (kind.bit_width - 1)), 2 ** (kind.bit_width - 1) - 1
    if pa.types.is_date(kind):
        return -50_000, 50_000
    second = 1000 ** UNITS.index(kind.unit)
    return (0, 86_400 * second - 1) if pa.types.is_time(kind) else (-second << 31, second << 31)


def _value_maker(rng, kind):
    if kind in TEXTS:
        prefix = rng.choice(["", "", "id-", "x" * 61, rng.choice(CHARACTERS) * 70])
        longest = rng.choice([2, 8, 30])
        return lambda: prefix + "".join(rng.choices(CHARACTERS, k=rng.randint(0, longest)))
    if pa.types.is_boolean(kind):
        return lambda: rng.random() < 0.5
    if pa.types.is_floating(kind):
        odd = rng.sample(ODD_FLOATS, rng.randint(1, 3))
        low, high = rng.choice([(-1e6, 1e6), (0, 1), (-1, 0)])
        return lambda: (
            rng.choice(odd)
            if rng.random() < 0.05
            else struct.unpack("f", struct.pack("f", rng.uniform(low, high)))[0]
        )
    low, high = _limits(kind)
    if rng.random() < 0.6:
        middle = rng.choice([low, high, max(low, 0), (low + high) // 2, rng.randint(low, high)])
        reach = rng.choice([1, 100, 32_768, 300_000])
        low, high = max(low, middle - reach), min(high, middle + reach)
    if pa.types.is_decimal(kind):
        return lambda: decimal.Decimal(f"{rng.randint(low, high)}e-{kind.scale}")
    return lambda: rng.randint(low, high)


def _in_runs(rng, count, make):
    longest = rng.choice([1, 1, 20, 300])
    items = []
    while len(items) < count:
        items += [make()] * rng.randint(1, longest)
    return items[:count]


def _values(rng, kind, count):
    make = _value_maker(rng, kind)
    pool = [make() for _ in range(min(rng.choice([1, 3, 40, 700]), count + 1))]
    makers = [make, lambda: rng.choice(pool)]
    first_count = rng.choice([0, count, rng.randint(0, count)])
    rng.shuffle(makers)
    values = _in_runs(rng, first_count, makers[0]) + _in_runs(rng, count - first_count, makers[1])
    return sorted(values, reverse=rng.random() < 0.5) if rng.random() < 0.3 else values


def random_array(rng, kind, count):
    """It has an offset, and there are values under its null structs."""
    skipped = rng.choice([0, 0, 3])
    count += skipped
    null_share = rng.choice([0, 0, 0, 0.02, 0.5, 0.98, 1])
    nulls = _in_runs(rng, count, lambda: rng.random() < null_share)
    mask = pa.array(nulls, pa.bool_())
    if pa.types.is_struct(kind):
        members = [random_array(rng, field.type, count) for field in kind]
        array = pa.StructArray.from_arrays(members, fields=list(kind), mask=mask)
    elif is_list(kind):
        offsets = [0]
        for is_null in nulls:
            offsets.append(offsets[-1] + (0 if is_null else rng.choice([0, 1, 1, 2, 4])))
        items = random_array(rng, kind.value_type, offsets[-1])
        lists = pa.ListArray if pa.types.is_list(kind) else pa.LargeListArray
        array = lists.from_arrays(offsets, items, mask=mask)
    else:
        values = _values(rng, kind, count)
        array = pa.array([None if n else v for n, v in zip(nulls, values, strict=True)], kind)
    return array.slice(skipped)


def random_table(seed, depth):
    rng = random.Random(seed)
    row_count = rng.choice([0, 1, 9, 70, 70, 600, 600, 600, 5000, 5000, 40_000 // (1 + depth)])
    schema = pa.schema(random_fields(rng, rng.randint(1, 6), depth))
    arrays = [random_array(rng, field.type, row_count) for field in schema]
    return pa.Table.from_arrays(arrays, schema=schema)


def write_batches(batches, path, schema=None, **options):
    """Write through the library's rowmill_writer, and return its warnings. A batch with a wider
    schema than the one before it is a late change."""
    first = [] if schema is None else [pa.RecordBatch.from_pylist([], schema)]
    capsules = (batch.__arrow_c_array__() for batch in [*first, *batches])
    encoded = encode_options(options, OUTPUT_KINDS | {"memory": "SIZE", "strict": "FLAG"})
    return _native.write_batches(capsules, os.fsencode(path), encoded)
