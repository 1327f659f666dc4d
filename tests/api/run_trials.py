"""Random trials of indexes of runs, against the runs written out or weighed by their overlaps."""

import pickle
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

import ordstat
from tests import awkward, reference, reference_weights
from tests.api.arguments import THREADS, fill_value, keys, range_rules, scale, some
from tests.api.checks import check_agg, check_all
from tests.awkward import pick
from tests.reference import plain


class OverlapSpan(reference_weights.WeightedSpan):
    """Its weights are overlaps along floats, which are never repetitions."""

    whole = False


class TimeSpan(OverlapSpan):
    """Its weights are exact lengths of time, whose unit has no say."""

    @cached_property
    def decimals(self):
        return {weight: weight for _, _, weight in self.entries}


def steps_of_runs(rng, labels, longest):
    """Starts and stops up to about `longest`, with gaps and empty runs, in any order."""
    starts, stops = np.zeros((2, len(labels)), int)
    for label in dict.fromkeys(labels):
        rows = [row for row, own in enumerate(labels) if own == label]
        cuts = np.sort(rng.choice(longest + 1, len(rows) + 1, replace=len(rows) > longest // 2))
        rows = pick(rng, [rows, rows, rng.permutation(rows)])
        starts[rows] = cuts[:-1]
        stops[rows] = cuts[1:] - (rng.random(len(rows)) < pick(rng, [0, 0.3])) * (np.diff(cuts) > 0)
    return starts, stops


def intervals(rng, longest):
    """Steps for the starts and stops of a few intervals, which are short or long."""
    starts, stops = np.sort(rng.integers(0, longest + 2, (2, pick(rng, [0, 1, 3, 12]))), axis=0)
    short = np.minimum(starts + rng.integers(0, 6, len(starts)), longest + 1)
    return pick(rng, [(starts, stops), (starts, short), (starts // 8, longest + 1 - starts // 8)])


def ask(rng, values, place, place_bound, longest):
    """Some intervals of an index of these values, and for each the rows and the exact bounds.

    Each row comes with its own exact bounds, in the order of the runs.
    """
    size, (lows, highs) = len(values), intervals(rng, longest)
    columns = keys(rng, size + len(lows), always_a_tuple=True)
    groups, asked = (tuple(x[part] for x in columns) for part in (np.s_[:size], np.s_[size:]))
    groups, asked = pick(rng, [(groups, asked), (None, None)])
    labels = reference.keys(groups, size)
    by, until = (pick(rng, awkward.LAYOUTS)(place(x)) for x in steps_of_runs(rng, labels, longest))
    index = ordstat.Index(values, by=by, until=until, groups=groups, threads=pick(rng, THREADS))
    index = pickle.loads(pickle.dumps(index)) if rng.random() < 0.3 else index

    given = [None if rng.random() < 0.15 else place_bound(each) for each in (lows, highs)]
    given[0] = place_bound(lows) if given[0] is given[1] is asked else given[0]
    rules = range_rules(rng)
    fill = some(rng, fill_value=fill_value(rng)) if values.dtype.kind not in "mMb" else {}
    actual = index.between(*given, groups=asked, **rules, **fill)

    runs = sorted(zip(exact(by), exact(until), range(size), strict=True))
    ends = [
        [x] * len(lows) if end is None else exact(end) for end, x in zip(given, OPEN, strict=True)
    ]
    overlaps = [
        [
            (row, max(start, low), min(stop, high))
            for start, stop, row in runs
            if label is not None and labels[row] == label and max(start, low) < min(stop, high)
        ]
        for low, high, label in zip(*ends, reference.keys(asked, len(lows)), strict=True)
    ]
    return actual, overlaps, rules, fill


OPEN = -np.inf, np.inf


def exact(coordinates):
    """Fractions, with short decimals as they are written."""
    if coordinates.dtype.kind != "f":
        return reference.coordinates(coordinates)
    texts = [np.format_float_positional(each, trim="-") for each in coordinates]
    return [
        Fraction(text if reference_weights.is_short(text) else float(each))
        for text, each in zip(texts, coordinates, strict=True)
    ]


def runs_along_integers(rng, longest):
    values = awkward.array(rng, awkward.length(rng, longest))
    dtype, origin = pick(
        rng,
        [
            ("i8", 0),
            ("i8", -20),
            ("i4", -20),
            ("u1", 0),
            ("i8", -(2**63)),
            ("i8", 2**63 - 255),
            ("u8", 2**63 - 9),
            ("u8", 2**64 - 255),
        ],
    )

    def place(steps):
        return np.array([origin + int(step) for step in steps], dtype)

    def halfway(steps):
        return place(steps) - 0.5

    place_bound = pick(rng, [place, halfway]) if abs(origin) < 100 else place
    actual, overlaps, rules, fill = ask(rng, values, place, place_bound, min(250, 3 * longest))
    rows = reference.objects(
        [row for row, start, stop in each for _ in range(-(-start // 1), -(-stop // 1))]
        for each in overlaps
    )
    expected = replace(reference.gather(values, rows, **rules), **fill)
    check_all(rng, actual, expected)
    check_agg(rng, actual, expected)


def floats(rng):
    """Functions that turn steps into floats for the runs, and for the bounds."""
    dtype = pick(rng, ["f8", "f8", "f4"])
    drawn = rng.random(3000) * 10.0 ** rng.integers(*pick(rng, [(0, 1), (-40, 40)]), 3000)
    spread = np.sort([x for x in drawn if float(f"{x:.14e}") != x])  # none is a short decimal

    def tenths(steps):
        return ((steps - 7) / 10).astype(dtype)

    return pick(
        rng,
        [
            (tenths, tenths),
            (tenths, lambda steps: (steps - 7) / 8),
            (lambda steps: steps * 1.0, tenths),
            (lambda steps: steps / 4, lambda steps: steps // 4),
            (lambda steps: spread[2 * steps], lambda steps: spread[steps + steps // 2]),
            (
                lambda steps: steps / 10,
                lambda steps: np.where(steps % 2, steps / 10, steps / 10 + 1e-3 / 3),
            ),
        ],
    )


def times(rng):
    """Such functions for times. The bounds may be in a finer unit, and lie between two ticks."""
    place, length = scale(rng, only_times=True)
    return place, pick(rng, [place, lambda steps: place(steps) + length(1)])


def runs_along_floats_and_times(rng, longest):
    values, are_times = awkward.array(rng, awkward.length(rng, longest)), rng.random() < 0.5
    places = times(rng) if are_times else floats(rng)
    actual, overlaps, rules, fill = ask(rng, values, *places, min(900, 3 * longest))
    items = plain(values)

    def span(overlaps):
        if are_times:
            entries = [(items[row], row, stop - start) for row, start, stop in overlaps]
            return TimeSpan(entries, values.dtype, **rules)
        entries = [(items[row], row, length_of(start, stop)) for row, start, stop in overlaps]
        return OverlapSpan(entries, values.dtype, **rules)

    refused = {name: (name, "runs") for name in reference_weights.UNWEIGHTED}
    refused |= {x: (x, "runs") for x in reference.METHODS if x not in reference_weights.SCALE_FREE}
    if are_times or values.dtype.kind != "f":
        refused["sum"] = ("sum",)
    spans = reference.objects(map(span, overlaps))
    expected = reference.Spans(spans, values.dtype, refused=refused, **fill)
    check_all(rng, actual, expected)
    check_agg(rng, actual, expected)


def length_of(start, stop):
    """Between short decimals as they are written, and otherwise as floats subtract."""
    are_short = all((end * 1000).denominator == 1 and abs(end) < 1000 for end in (start, stop))
    return float(stop - start) if are_short else float(stop) - float(start)


TRIALS = [runs_along_integers, runs_along_floats_and_times]
