"""Random trials that cross the options of each kind of span and check every statistic.

A trial takes a generator and the longest series to try. The quick suite runs a few of each, and
fuzz/differential.py runs them for as long as it is told.
"""

import numpy as np

import ordstat
from tests import awkward, reference
from tests.api.checks import check_all, check_call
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


def series(rng, longest):
    """Values of one to three dimensions, their length, and the options of any window over them."""
    others = pick(rng, [[], [], [], [], [1], [3], [2, 2]])
    size = awkward.length(rng, max(4, longest // int(np.prod(others))))
    axis = number(rng, 0, len(others))
    values = awkward.array(rng, (*others[:axis], size, *others[axis:]))
    options = some(
        rng,
        step=pick(rng, [2, 3, 7, size + 1]),
        groups=labels(rng, size),
        nan_policy=pick(rng, POLICIES),
        threads=pick(rng, THREADS),
    )
    return values, size, options | {"axis": pick(rng, [axis, axis - values.ndim])}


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


def row_windows(rng, longest, edges=None):
    values, size, options = series(rng, longest)
    width = number(rng, 1, pick(rng, [3, 9, size + 1, 2 * size + 3]))
    if rng.random() < 0.3:
        before = number(rng, -3, width + 2)
        window, rank = (before, width - 1 - before), 0 <= before < width
    else:
        window, rank = width, True
        options |= some(rng, center=True)
    options |= pick(rng, [{}, {"min_count": 1}, {"min_count": number(rng, 0, width)}])
    options["edges"] = edges or pick(rng, EDGES)
    if options["edges"] == "constant" and (values.dtype.kind in "mM" or rng.random() < 0.7):
        options["cval"] = pick(rng, awkward.extremes(values.dtype.newbyteorder("=")))
    check_call(rng, "rolling", values, window, rank=rank, **options)


def coordinate_windows(rng, longest):
    values, size, options = series(rng, longest)
    place, length = scale(rng)
    halves = number(rng, 1, pick(rng, [4, 20, 300]))
    if rng.random() < 0.3:
        before = number(rng, -3, halves + 3)
        window, rank = (length(before), length(halves - before)), 0 <= before <= halves
        looks_ahead = before < halves
    else:
        options |= some(rng, center=True) | {"closed": pick(rng, CLOSED)}
        window, looks_ahead = length(halves), "center" in options
        rank = looks_ahead or options["closed"] in ("right", "both")
    if not looks_ahead:
        options |= some(rng, duplicates="arrival")
    options |= some(rng, min_count=number(rng, 0, 4))
    by = coordinates(rng, size, place)
    check_call(rng, "rolling", values, window, by=by, rank=rank, **options)


def expanding_windows(rng, longest):
    values, _, options = series(rng, longest)
    options |= some(rng, min_count=number(rng, 1, 6))
    check_call(rng, "expanding", values, rank=True, **options)


def bounds(rng, size):
    """Starts and stops, of the kinds that different methods suit: few, short, advancing, any."""
    count = pick(rng, [0, 1, 3, 20, 50])
    starts, stops = np.sort(rng.integers(0, size + 1, (2, count)), axis=0)
    short = np.minimum(starts + rng.integers(0, 4, count), size)
    return pick(rng, [(starts, stops), (starts, short), (np.sort(starts), np.sort(stops))])


def range_rules(rng):
    return some(rng, min_count=number(rng, 0, 4), nan_policy=pick(rng, POLICIES))


def one_shot_ranges(rng, longest):
    values = awkward.array(rng, awkward.length(rng, longest))
    starts, stops = bounds(rng, len(values))
    check_call(rng, "ranges", values, starts, stops, threads=pick(rng, THREADS), **range_rules(rng))


def check_index(rng, index, values):
    """Check a batch of ranges and one slice of an index that should hold `values`."""
    (starts, stops), rules = bounds(rng, len(values)), range_rules(rng)
    expected = reference.ranges(values, starts, stops, **rules)
    check_all(rng, index.ranges(starts, stops, **rules), expected)
    start, stop = sorted(number(rng, 0, len(values)) for _ in range(2))
    check_all(rng, index[start:stop], reference.ranges(values, start, stop))


def indexed_ranges(rng, longest):
    values = awkward.array(rng, awkward.length(rng, longest))
    check_index(rng, ordstat.Index(values, threads=pick(rng, THREADS)), values)


def indexed_coordinates(rng, longest):
    values = awkward.array(rng, awkward.length(rng, longest))
    place, _ = scale(rng)
    by = coordinates(rng, len(values), place)
    starts, stops = map(place, bounds(rng, pick(rng, [12, 125])))
    index = ordstat.Index(values, by=by)
    expected = reference.between_coordinates(values, by, starts, stops)
    check_all(rng, index.between(starts, stops), expected)
    check_index(rng, index, values)


def edits(rng, longest):
    initial = awkward.array(rng, awkward.length(rng, longest))
    index = ordstat.MutableIndex(initial)
    stored, withdrawn = np.ma.array(initial, copy=True), np.zeros(len(initial), bool)
    for _ in range(3):
        for value in awkward.array(rng, number(rng, 1, longest), stored.dtype.name, masks=False):
            action = pick(rng, ["assign", "assign", "withdraw", "restore", "append"])
            if action == "append" or not len(stored):
                index.append(value)
                stored, withdrawn = np.ma.append(stored, [value]), np.append(withdrawn, False)
                continue
            where = rng.integers(0, len(stored), pick(rng, [None, None, 3]))
            withdrawn[where] = action == "withdraw"
            if action == "assign":
                index[where] = stored[where] = value
            else:
                getattr(index, action)(where)
        index._check()
        check_index(rng, index, np.ma.array(stored, mask=withdrawn, copy=True))


def check_newest(rng, stream, windows, row, *, rank=True):
    """Check a stream against one row of the reference's rolling windows."""
    newest = reference.Spans(windows.each[row, ...], windows.dtype)
    check_all(rng, stream, newest, rank=rank)


def streams(rng, longest):
    values = awkward.array(rng, number(rng, 1, longest))
    window = number(rng, 1, pick(rng, [3, 9, longest]))
    options = some(rng, min_count=number(rng, 1, window), nan_policy=pick(rng, POLICIES))
    if timed := rng.random() < 0.5:
        place, length = scale(rng, only_times=True)
        at = place(np.sort(rng.integers(0, pick(rng, [5, 40, 120]), len(values))))
        window, options["closed"] = length(window), pick(rng, CLOSED)
        windows = reference.rolling(values, window, by=at, duplicates="arrival", **options)
    else:
        windows = reference.rolling(values, window, **options)
    stream = ordstat.Stream(window, dtype=values.dtype, **options)
    rank, done = options.get("closed") not in ("left", "neither"), 0
    for stop in np.unique(rng.integers(1, len(values) + 1, 5)):
        if rng.random() < 0.5:
            stream.extend(values[done:stop], at=at[done:stop] if timed else None)
        else:
            for row in range(done, stop):
                stream.push(values[row], at=at[row] if timed else None)
        stream._check()
        check_newest(rng, stream, windows, stop - 1, rank=rank)
        done = stop


TRIALS = [
    row_windows,
    coordinate_windows,
    expanding_windows,
    one_shot_ranges,
    indexed_ranges,
    indexed_coordinates,
    edits,
    streams,
]
