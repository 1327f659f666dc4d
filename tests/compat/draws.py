"""Seeded arrays for comparisons with the originals, and what counts as the same outcome."""

import inspect
import math
import warnings

import numpy as np
import pytest

from ordstat import compat
from tests import awkward
from tests.awkward import pick

NUMBERS = awkward.INTEGERS + awkward.FLOATS
TAME = [awkward.ties, awkward.noise, awkward.rising, awkward.falling, awkward.two_levels]
"""Patterns on which no original overflows or rounds."""


def draw_shape(rng):
    """A shape and one of its axes: a long line, many short ones, or three dimensions."""
    length = int(rng.integers(1, pick(rng, [6, 20, 70, 300])))
    others = pick(rng, [[], [], [1], [3], [9], [21], [2, 5], [4, 8]])
    axis = int(rng.integers(len(others) + 1))
    shape = (*others[:axis], length, *others[axis:])
    return shape, axis - pick(rng, [0, len(shape)])


def draw(rng, shape, dtype, patterns=TAME, *, gaps=True):
    """In any layout. Floats and times may have gaps, scattered or in a run."""
    dtype = np.dtype(dtype)
    values = pick(rng, patterns)(rng, math.prod(shape), dtype)
    if gaps and dtype.kind in "fmM":
        missing = rng.random(values.size) < pick(rng, [0, 0, 0.03, 0.3, 0.9])
        if rng.random() < 0.2:
            missing[slice(*np.sort(rng.integers(0, values.size + 1, 2)))] = True
        values[missing] = "nan" if dtype.kind == "f" else "NaT"
    values = values.reshape(shape)
    return pick(rng, awkward.LAYOUTS)(values) if rng.random() < 0.5 else values


def draw_reduction(rng, dtypes):
    """An array, and options for `axis` and `keepdims`."""
    shape, axis = draw_shape(rng)
    some = tuple(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist())
    options = {"axis": pick(rng, [axis, axis, None, some])}
    options |= pick(rng, [{}, {"keepdims": True}, {"keepdims": False}])
    return draw(rng, shape, pick(rng, dtypes)), options


def assert_same(ours, theirs, case=""):
    """The same class, type, shape and values. Only the sign of a zero may differ."""
    assert type(ours) is type(theirs), case
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), case
    if not np.array_equal(ours, theirs, equal_nan=ours.dtype.kind in "fmM"):
        np.testing.assert_array_equal(ours, theirs, str(case))


def assert_as(library, name, a, *arguments, **options):
    """A drop-in has the answers and the warnings of its original."""
    ours, warned = with_warnings(getattr(compat, name), a, *arguments, **options)
    plain = a.astype(a.dtype.newbyteorder("=")) if isinstance(a, np.ndarray) else a
    theirs, expected = with_warnings(getattr(library, name), plain, *arguments, **options)
    case = np.shape(a), np.asarray(a).dtype, arguments, options
    assert_same(ours, theirs, case)
    assert warned == expected, case


def assert_same_error(ours, theirs, *arguments, **options):
    with pytest.raises((ValueError, TypeError, RuntimeError)) as expected:
        theirs(*arguments, **options)
    with pytest.raises(expected.type) as found:
        ours(*arguments, **options)
    assert found.type is expected.type


def with_warnings(function, *arguments, **options):
    """What a call gives, and the class and the text of each warning about its values."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", "The 'generic' unit", DeprecationWarning, "numpy")
        result = function(*arguments, **options)
    return result, [(each.category, str(each.message).replace("NaT", "NaN")) for each in caught]


def parameters_of(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]
