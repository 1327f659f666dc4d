"""Every short sequence over a few values, so every pattern of ties and holes."""

from itertools import combinations_with_replacement, product

import numpy as np
import pytest

import ordstat
from tests import reference
from tests.api.checks import check, same
from tests.api.trials import CLOSED, EDGES

pytestmark = pytest.mark.usefixtures("every_path")


def sequences(alphabet, length):
    return np.array(list(product(alphabet, repeat=length)))


def check_every_rank(actual, expected, width):
    for k in range(-1, width + 1):
        check(actual, expected, "kth", k)
        check(actual, expected, "argkth", k)
    check(actual, expected, "median")
    check(actual, expected, "mad")


@pytest.mark.parametrize("alphabet", [[0, 1, 2], [0.0, 1.0, np.nan]], ids=["whole", "holes"])
def test_every_window_of_up_to_four_values(alphabet):
    values = sequences(alphabet, 4).ravel()
    for width in range(1, 5):
        actual = ordstat.rolling(values, width, min_count=1)
        expected = reference.rolling(values, width, min_count=1)
        check_every_rank(actual, expected, width)
        check(actual, expected, "rank")


@pytest.mark.parametrize("edges", EDGES)
def test_every_series_of_up_to_three_values_under_each_edge_rule(edges):
    for length, width, center in product([1, 2, 3], [1, 2, 3, 4, 7], [False, True]):
        values = sequences([0, 1], length)
        options = {"center": center, "edges": edges, "min_count": 1}
        actual = ordstat.rolling(values, width, **options)
        expected = reference.rolling(values, width, **options)
        check(actual, expected, "median")
        check(actual, expected, "argkth", np.arange(width).reshape(-1, 1, 1))


@pytest.mark.parametrize("closed", CLOSED)
def test_every_order_of_three_repeated_times(closed):
    values = sequences([0, 1], 3)
    for by, duplicates in product(sequences([0, 1, 2], 3), ["together", "arrival"]):
        options = {"by": by, "closed": closed, "duplicates": duplicates}
        actual = ordstat.rolling(values, 1, **options)
        expected = reference.rolling(values, 1, **options)
        check(actual, expected, "argkth", np.arange(3).reshape(-1, 1, 1))


def test_every_rank_of_every_range_of_four_values():
    starts, stops = np.repeat(list(combinations_with_replacement(range(5), 2)), 6, axis=0).T
    ks = np.resize(np.arange(-1, 5), len(starts))
    for values in sequences([0.0, 1.0, np.nan], 4):
        wanted = reference.ranges(values, starts, stops).answers("argkth", ks)
        same(ordstat.ranges(values, starts, stops).argkth(ks), wanted)
        same(ordstat.Index(values).ranges(starts, stops).argkth(ks), wanted)
        same(ordstat.MutableIndex(values).ranges(starts, stops).argkth(ks), wanted)
