"""Seeded arrays of every type and layout, full of what breaks order statistics."""

import zlib

import numpy as np

INTEGERS = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
TIMES = ["datetime64[ns]", "datetime64[D]", "timedelta64[ms]"]
DTYPES = INTEGERS + FLOATS + TIMES

# A zone, and a time in UTC at which its clocks or its calendar do something awkward.
CLOCK_CHANGES = [
    ("Europe/Oslo", "2024-03-31T01:00"),  # from 02:00 to 03:00
    ("Europe/Oslo", "2024-10-27T01:00"),  # from 03:00 back to 02:00
    ("America/Sao_Paulo", "2017-10-15T03:00"),  # a day without a midnight
    ("America/Sao_Paulo", "2018-02-18T02:00"),  # from midnight back to 23:00
    ("America/Havana", "2024-03-10T05:00"),  # a day without a midnight
    ("America/Havana", "2020-11-01T05:00"),  # a month with two first midnights
    ("Australia/Lord_Howe", "2024-10-05T15:30"),  # from 02:00 to 02:30
    ("Australia/Lord_Howe", "2024-04-06T15:00"),  # from 02:00 back to 01:30
    ("America/St_Johns", "2024-03-10T05:30"),  # at -03:30, from 02:00 to 03:00
    ("America/St_Johns", "2024-11-03T04:30"),  # at -02:30, from 02:00 back to 01:00
    ("Asia/Kolkata", "2024-02-29T18:30"),  # at +05:30, the end of a leap day
    ("Asia/Kathmandu", "2023-12-31T18:15"),  # at +05:45, the end of a year
    (None, "2024-03-31T00:00"),  # a day that the months on both sides lack
    (None, "1970-01-01T00:00"),  # where ticks change their sign
]


def seeded(*labels):
    """A generator whose stream depends on the labels alone."""
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def extremes(dtype):
    """The ends of a type and the values around its awkward places. None of them is missing."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        info = np.finfo(dtype)
        sizes = [0, info.smallest_subnormal, info.tiny, 1, 1 + info.eps, info.max, np.inf]
        return np.array([sign * size for size in sizes for sign in (-1.0, 1.0)], dtype)
    if dtype.kind in "mM":
        return np.array([-(2**62) + 1, -(2**53) - 1, -1, 0, 1, 2**53 + 1, 2**62 - 1], dtype)
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    near = [low, low + 1, -1, 0, 1, high // 2, high // 2 + 1, 2**53 + 1, high - 1, high]
    return np.array([value for value in near if low <= value <= high], dtype)


def ties(rng, size, dtype):
    return rng.integers(0, pick(rng, [1, 2, 3, 5]), size).astype(dtype)


def noise(rng, size, dtype):
    if dtype.kind == "f":
        return rng.normal(0, 100, size).astype(dtype)
    return rng.integers(0 if dtype.kind in "bu" else -100, 100, size).astype(dtype)


def rising(rng, size, dtype):
    return np.sort(noise(rng, size, dtype))


def falling(rng, size, dtype):
    return rising(rng, size, dtype)[::-1].copy()


def two_levels(rng, size, dtype):
    ordered = rising(rng, size, dtype)
    return np.where(np.arange(size) % 2, ordered, ordered[::-1])


def extreme(rng, size, dtype):
    return rng.choice(extremes(dtype), size)


def signed_zeros(rng, size, dtype):
    return (
        rng.choice([0.0, -0.0, 1.0], size).astype(dtype if dtype.kind == "f" else int).astype(dtype)
    )


def any_bits(rng, size, dtype):
    if dtype.kind == "b":
        return rng.random(size) < 0.5
    if dtype.kind in "mM":
        return rng.integers(-(2**62), 2**62, size).astype(dtype)
    values = rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(dtype)
    return np.where(np.isnan(values), dtype.type(0), values)


def last_bits(rng, size, dtype):
    """Values that differ only in their last bits, among a few far away that widen the range."""
    if dtype.kind == "b":
        return ties(rng, size, dtype)
    base = np.full(size, 1 if dtype.kind == "f" else extremes(dtype)[-1], dtype)
    bits = base.view(f"u{dtype.itemsize}")
    bits -= rng.integers(0, 6, size).astype(bits.dtype)
    return np.where(rng.random(size) < pick(rng, [0, 0.1]), extreme(rng, size, dtype), base)


PATTERNS = [ties, noise, rising, falling, two_levels, extreme, signed_zeros, any_bits, last_bits]


def strided(array):
    return np.repeat(array, 3, axis=-1)[..., 1::3]


def backwards(array):
    return np.flip(np.flip(array).copy())


def byte_swapped(array):
    return array.astype(array.dtype.newbyteorder())


def unaligned(array):
    shifted = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


LAYOUTS = [np.array, np.asfortranarray, strided, backwards, byte_swapped, unaligned, read_only]


def holes(rng, shape):
    """Where values are missing: nowhere, here and there, nearly everywhere, or in runs."""
    size = int(np.prod(shape))
    run = pick(rng, [1, 1, 7])
    return np.repeat(rng.random(size) < pick(rng, [0, 0.1, 0.3, 0.9]), run)[:size].reshape(shape)


def array(rng, shape, dtype=None, *, masks=True):
    """An array of a random pattern and layout; NaN, NaT or a mask (or both) may punch holes."""
    dtype = np.dtype(dtype or pick(rng, [*DTYPES, "float64", "float64", "float32", "int64"]))
    values = pick(rng, PATTERNS)(rng, int(np.prod(shape)), dtype).reshape(shape)
    if dtype.kind in "fmM" and rng.random() < 0.5:
        marks = [np.nan, -np.nan] if dtype.kind == "f" else ["NaT"]
        values[holes(rng, shape)] = pick(rng, marks)
    values = pick(rng, LAYOUTS)(values)
    if masks and rng.random() < 0.3:
        return np.ma.array(values, mask=holes(rng, shape))
    return values


def length(rng, longest):
    """Mostly middling, sometimes empty or tiny."""
    return int(rng.integers(0, 4) if rng.random() < 0.15 else rng.integers(4, longest + 1))


def whole_weights(rng, size):
    """Small ones with zeros, of any type."""
    drawn = rng.integers(0, pick(rng, [2, 3, 6]), size)
    return drawn.astype(pick(rng, ["i8", "i8", "f8", "f8", "u1", "i4", "u8", "f4", "f2", "?"]))


def huge_weights(rng, size):
    drawn = pick(rng, [rng.integers(0, 10**12, size), rng.choice([0, 1, 10**12], size)])
    return drawn.astype(pick(rng, ["i8", "f8"]))


def dyadic_weights(rng, size):
    """Their sums are floats, and often meet a quantile exactly."""
    return (rng.integers(0, 5, size) / pick(rng, [2, 8])).astype(pick(rng, ["f8", "f4"]))


def tenths(rng, size):
    """Most of their sums are no floats, and still meet a quantile exactly."""
    return pick(rng, [np.full(size, 0.1), rng.choice([0, 0.1, 0.2], size)])


def random_weights(rng, size):
    return rng.random(size).astype(pick(rng, ["f8", "f8", "f4"]))


def far_apart_weights(rng, size):
    """Equal large ones leave the answer to the smallest. The first is never whole."""
    drawn = pick(rng, [10 ** rng.uniform(-300, 300, size), rng.choice([1e-300, 1, 1e300], size)])
    drawn[:1] = 1e-300
    return drawn


WEIGHTS = [whole_weights] * 3
WEIGHTS += [huge_weights, dyadic_weights, tenths, random_weights, far_apart_weights]


def weights(rng, shape):
    """Weights of a random pattern and layout; NaN or a mask may punch holes."""
    drawn = pick(rng, WEIGHTS)(rng, int(np.prod(shape))).reshape(shape)
    missing = holes(rng, shape) & (rng.random() < 0.3)
    missing.flat[:1] = False
    if drawn.dtype.kind == "f" and rng.random() < 0.7:
        drawn[missing] = np.nan
        missing[...] = False
    drawn = pick(rng, LAYOUTS)(drawn)
    return np.ma.array(drawn, mask=missing) if missing.any() else drawn
