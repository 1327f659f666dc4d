"""The fast path gives what the general methods give, to the type and the bit."""

import copy
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from astropy import units

import ordstat
from ordstat._api.indexed import Slice
from ordstat._api.methods import Spans
from tests import awkward
from tests.awkward import pick, seeded
from tests.reference import METHODS

DTYPES = ["?", "i1", "u2", "i4", "i8", "u8", "f2", "f4", "f8", "M8[s]", "m8[ns]"]
ODD = [None, True, "1", 1.5, 2**70, -(2**63), np.nan, np.inf, [0], np.int8(1), np.int64(0)]
PLAIN = [
    *((name, ()) for name in ("count", "min", "max", "argmin", "argmax", "median", "mad", "mean")),
    *((name, (2,)) for name in ("kth", "argkth", "count_below", "sum_smallest", "sum_largest")),
    ("quantile", (0.9,)),
    ("quantile", (1, "hazen")),
    ("argquantile", (np.float64(0.3),)),
    ("count_below", (2.5, True)),
    ("kth", (np.int64(-1),)),
]


def questions(rng, values):
    yield from PLAIN
    for method in METHODS:
        q = pick(rng, [0.0, 0.25, 1 / 3, 0.5, 1.0, float(rng.random())])
        yield from ((name, (q, method)) for name in ("quantile", "argquantile"))
    for name in ("kth", "argkth", "sum_smallest", "sum_largest", "quantile", "mad"):
        yield name, (int(rng.integers(-len(values) - 1, len(values) + 2)),)
        yield name, (pick(rng, ODD),)
    limits = [*np.ma.getdata(values)[:3].tolist(), -0.5, 0.0, -1, 2**53 + 1, 2.0**63, *ODD]
    for limit in limits:
        yield "count_below", (limit, pick(rng, [True, False, False, 1]))
    yield "quantile", (0.5, pick(rng, ODD))


def outcome(call, *arguments):
    try:
        with warnings.catch_warnings(action="error"):
            found = call(*arguments)
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        return type(error), str(error)
    return type(found), getattr(found, "dtype", None), repr(found)


def compare(rng, span, values):
    for name, arguments in questions(rng, values):
        general = outcome(getattr(Spans, name), span, *arguments)
        assert outcome(getattr(span, name), *arguments) == general, (name, arguments)


@pytest.mark.parametrize("dtype", DTYPES)
def test_slices_answer_as_the_general_methods_do(every_path, dtype):
    rng = seeded(dtype, *every_path)
    for size in 3, 300:
        values = awkward.array(rng, size, dtype)
        moved = ordstat.MutableIndex(values)
        for _ in range(size // 3):
            moved[:].count()
            moved.insert(int(rng.integers(size)), moved.pop(int(rng.integers(size))))
        for index in ordstat.Index(values), ordstat.MutableIndex(values), moved:
            start, stop = sorted(rng.integers(0, size + 1, 2).tolist())
            compare(rng, index[start:stop], values)


@pytest.mark.parametrize("dtype", DTYPES)
def test_streams_answer_as_the_general_methods_do(every_path, dtype):
    rng = seeded(dtype, *every_path)
    values = awkward.array(rng, 200, dtype)
    for window in 5, "70s":
        options = {
            "min_count": pick(rng, [0, 1, 4]),
            "nan_policy": pick(rng, ["omit", "propagate"]),
        }
        closed = "right" if window == 5 else pick(rng, ["left", "both"])
        stream = ordstat.Stream(window, dtype=dtype, closed=closed, **options)
        for row, value in enumerate(values):
            if row in (0, 2, 199):
                compare(rng, stream, values)
            stream.push(value, at=None if window == 5 else row // 2)


@pytest.mark.parametrize("kind", [int, float])
@pytest.mark.parametrize(("name", "arguments"), PLAIN)
def test_plain_questions_do_not_take_the_long_way(kind, name, arguments, monkeypatch):
    values = [kind(x) for x in (3, 1, 4, 1, 5, 9, 2, 6)]
    slots, stream, filling = ordstat.MutableIndex(values), ordstat.Stream(5), ordstat.Stream(50)
    stream.extend(values), filling.extend(values)
    spans = [ordstat.Index(values)[1:], slots[1:], stream, filling]
    for span in spans:
        span.trimmed_mean(0.1)  # builds every structure
    spans[1] = slots[1:]
    slots[2] = values[0]
    stream.push(values[0])
    expected = [repr(getattr(Spans, name)(span, *arguments)) for span in spans]
    for each in Slice, ordstat.Stream:
        monkeypatch.delattr(each, "_answer")
    assert [repr(getattr(span, name)(*arguments)) for span in spans] == expected


def test_zones_and_units_are_kept():
    times = pd.Series(pd.date_range("2024-07-01", periods=3, freq="h", tz="Europe/Oslo"))
    assert ordstat.Index(times)[:].median() == times[1]
    slots, stream = ordstat.MutableIndex(), ordstat.Stream(2, min_count=1, dtype=float)
    assert slots[:].count() == stream.count() == 0
    slots.extend([1, 3] * units.km), stream.extend([1, 3] * units.km)
    for span in slots[:], stream, slots[:], stream:
        assert (span.median(), span.count_below(2000 * units.m)) == (2 * units.km, 1)


def test_the_methods_keep_their_manual_and_their_advice():
    assert ordstat.Stream.quantile.__doc__ == Spans.quantile.__doc__
    with pytest.raises(TypeError, match="it is called method here"):
        ordstat.Index([1])[:].quantile(0.5, interpolation="lower")


@pytest.mark.parametrize("kind", [ordstat.Index, ordstat.MutableIndex])
def test_a_slice_can_be_copied_and_pickled(kind):
    span = kind([5, 1, 4, 2])[1:]
    for twin in copy.copy(span), copy.deepcopy(span), pickle.loads(pickle.dumps(span)):
        assert twin.argmax() == 2
