"""Random arguments for the trials: series, labels, coordinates, bounds and weights."""

import numpy as np
import pandas as pd

from tests import awkward
from tests.awkward import pick

EDGES = ["shrink", "valid", "reflect", "mirror", "nearest", "wrap", "constant"]
CLOSED = ["right", "left", "both", "neither"]
POLICIES = ["omit", "omit", "propagate"]
THREADS = [None, 1, 2, 3]


def some(rng, **options):
    """A random part of the options, so that defaults are tried too."""
    return {name: value for name, value in options.items() if rng.random() < 0.4}


def number(rng, low, high):
    return int(rng.integers(low, high + 1))


def labels(rng, size):
    """Group labels of several types, mixed or in runs, some of them missing."""
    codes = rng.integers(0, pick(rng, [1, 2, 3, 12]), size)
    codes = pick(rng, [codes, np.sort(codes), np.sort(codes)[::-1]])
    holes = awkward.holes(rng, size)
    words = np.array([f"group {code}" for code in codes], str)
    with_holes = [
        np.where(holes, np.nan, codes / 2),
        np.ma.array(codes, mask=holes),
        np.where(holes, None, words.astype(object)),
    ]
    return pick(rng, [codes, codes * 2**59 - 5, words, *with_holes])


def keys(rng, size, *, always_a_tuple=False):
    """One array of labels, or a tuple of several."""
    columns = tuple(labels(rng, size) for _ in range(pick(rng, [1, 1, 1, 2, 2, 3])))
    return columns if always_a_tuple or len(columns) > 1 else columns[0]


def shaped(rng, longest, dtype=None):
    """Values of one to three dimensions, their length along one axis, and that axis."""
    others = pick(rng, [[], [], [], [], [1], [3], [2, 2]])
    size = awkward.length(rng, max(4, longest // int(np.prod(others))))
    axis = number(rng, 0, len(others))
    values = awkward.array(rng, (*others[:axis], size, *others[axis:]), dtype)
    return values, size, pick(rng, [axis, axis - values.ndim])


def series(rng, longest, dtype=None):
    """Such values, their length, and the options of any window over them."""
    values, size, axis = shaped(rng, longest, dtype)
    options = some(
        rng,
        step=pick(rng, [2, 3, 7, size + 1]),
        groups=keys(rng, size),
        nan_policy=pick(rng, POLICIES),
        threads=pick(rng, THREADS),
    )
    return values, size, options | {"axis": axis}


def scale(rng, *, only_times=False):
    """Two functions that turn small whole numbers into coordinates and into lengths along them.

    Lengths come in half steps of the coordinates, which floats hold exactly.
    """

    def times(dtype, origin, half, unit):
        return (
            lambda steps: (np.asarray(steps) + origin).astype(dtype),
            lambda halves: np.timedelta64(halves * half, unit),
        )

    def numbers(dtype, origin):
        return (
            lambda steps: np.asarray(steps).astype(dtype) + np.dtype(dtype).type(origin),
            lambda halves: halves / 2 if halves % 2 else halves // 2,
        )

    clocks = [
        times("M8[s]", 1_700_000_000, 500, "ms"),
        times("M8[D]", -3, 12, "h"),
        times("M8[ns]", 1_700_000_000 * 10**9, 1, "ns"),
        times("m8[ms]", -5, 1, "s"),
    ]
    rulers = [
        numbers("i8", -5),
        numbers("i8", -(2**63)),
        numbers("i8", 2**63 - 128),
        numbers("u8", 2**64 - 128),
        numbers("u8", 2**63 - 5),
        numbers("u1", 0),
        numbers("f8", -2.25),
        numbers("f4", 0.5),
    ]
    return pick(rng, clocks if only_times else clocks + rulers)


def coordinates(rng, size, place):
    """Coordinates with repeats and gaps, in any order and layout, some of them missing."""
    steps = rng.integers(0, pick(rng, [2, 10, 40, 120]), size)
    by = place(pick(rng, [steps, np.sort(steps), np.sort(steps), np.sort(steps)[::-1]]))
    if rng.random() < 0.3:
        holes = awkward.holes(rng, size)
        if by.dtype.kind in "iu":
            return np.ma.array(by, mask=holes)
        by[holes] = np.nan if by.dtype.kind == "f" else "NaT"
    return pick(rng, awkward.LAYOUTS)(by)


def bounds(rng, size):
    """Starts and stops, of the kinds that different methods suit: few, short, advancing, any."""
    count = pick(rng, [0, 1, 3, 20, 50])
    starts, stops = np.sort(rng.integers(0, size + 1, (2, count)), axis=0)
    short = np.minimum(starts + rng.integers(0, 4, count), size)
    return pick(rng, [(starts, stops), (starts, short), (np.sort(starts), np.sort(stops))])


def range_rules(rng):
    return some(rng, min_count=number(rng, 0, 4), nan_policy=pick(rng, POLICIES))


def weights(rng, shape, axis=None):
    """Awkward weights for values of this shape: one for each, or for each row along `axis`."""
    return awkward.weights(rng, shape if axis is None else pick(rng, [shape, shape[axis]]))


def fill_value(rng):
    """Python's numbers, which have no say in a type of their kind, and NumPy's, which have."""
    return pick(rng, [0, 7, np.nan, 0.5, -np.inf, np.int16(-1), np.uint8(200), np.float32(2.5)])


def zoned(rng, instants, zone):
    """The instants in any order and unit, some of them missing, and in the zone if there is one."""
    times = pick(rng, [instants, np.sort(instants)]).astype(f"M8[{pick(rng, ['s', 'us', 'ns'])}]")
    if rng.random() < 0.2:
        times[awkward.holes(rng, len(times))] = "NaT"
    return pd.DatetimeIndex(times, tz="UTC").tz_convert(zone) if zone else times


def clock_times(rng, size, hours):
    """Times within so many hours of a change of the clocks, many of them on a round minute."""
    zone, change = pick(rng, awkward.CLOCK_CHANGES)
    step = pick(rng, [1, 300, 900, 1800])
    seconds = rng.integers(-hours * 3600, hours * 3600, size) // step * step
    return zoned(rng, np.datetime64(change, "s") + seconds, zone)


def calendar_times(rng, size, months):
    """Times about a whole number of months from a change of the clocks, or near a month's end."""
    zone, change = pick(rng, awkward.CLOCK_CHANGES)
    change = np.datetime64(change, "s")
    month = change.astype("M8[M]")
    anchors = (month + rng.integers(-(months // 2), months // 2 + 1, size)).astype("M8[s]")
    anchors += pick(rng, [change - month, change - month, np.timedelta64(0, "s")])
    halves = rng.integers(-4, 5, size) + 48 * rng.integers(-2, 2, size) * pick(rng, [0, 1])
    return zoned(rng, anchors + halves * 1800, zone)
