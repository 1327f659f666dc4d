"""`local`: its arguments, its limits, and its agreement with SciPy and with `rolling`."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage

import ordstat
from tests import awkward, reference_local
from tests.api.checks import check_all, refusing, same
from tests.awkward import seeded

IMAGE = seeded("image").integers(0, 50, (7, 9)).astype(float)
RING = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)


@pytest.mark.parametrize("edges", ["reflect", "mirror", "nearest", "wrap", "constant"])
@pytest.mark.parametrize("size", [3, 4, (2, 5)])
def test_windows_lie_where_scipys_do(size, edges):
    ours = ordstat.local(IMAGE, size, edges=edges, cval=7).kth(3)
    assert_array_equal(ours, ndimage.rank_filter(IMAGE, 3, size, mode=edges, cval=7))


def test_along_one_axis_it_is_a_centred_rolling_with_flat_positions():
    rolling = ordstat.rolling(IMAGE, 4, center=True, min_count=1, axis=0)
    local = ordstat.local(IMAGE, 4, axis=0)
    assert_array_equal(local.mad(), rolling.mad())
    assert_array_equal(local.argmax(), rolling.argmax() * 9 + np.arange(9))


def test_positions_count_in_c_order_whatever_the_layout():
    found = ordstat.local(np.asfortranarray(IMAGE), 3).argquantile(0.5)
    assert_array_equal(IMAGE.flat[found], ordstat.local(IMAGE, 3).quantile(0.5, "lower"))
    assert ordstat.local(np.zeros((2, 3)), 3).argmax().tolist() == [[0, 0, 1], [0, 0, 1]]


def test_each_way_to_name_the_axes_gives_the_same_windows():
    cube = seeded("cube").random((4, 5, 6))
    wanted = ordstat.local(cube, (2, 1, 3), edges=("wrap", "shrink", "shrink")).median()
    for options in (
        {"size": (3, 2), "axis": (-1, 0), "edges": ["shrink", "wrap"]},
        {"size": {2: 3, 0: 2}, "edges": {-3: "wrap"}},
        {"size": np.array([2, 3]), "dim": [0, 2], "edges": {0: "wrap"}},
        {"footprint": np.ones((3, 2)), "axis": (2, 0), "edges": {0: "wrap"}},
    ):
        assert_array_equal(ordstat.local(cube, **options).median(), wanted)


def test_a_footprint_is_copied():
    footprint = RING.astype(bool)
    windows = ordstat.local(IMAGE, footprint=footprint)
    footprint[0] = False
    assert_array_equal(windows.median(), ordstat.local(IMAGE, footprint=RING).median())


@pytest.mark.parametrize("edges", ["shrink", "valid", "reflect", "wrap", "constant"])
def test_a_window_may_be_larger_than_the_array(edges, every_path):
    rng = seeded("larger", edges)
    values = awkward.array(rng, (3, 2), "float32")
    expected = reference_local.local(values, (11, 8), edges=edges)
    check_all(rng, ordstat.local(values, (11, 8), edges=edges), expected, rank=True)


def test_a_window_that_shrinks_may_have_any_size():
    same(ordstat.local(IMAGE, 10**30).median(), np.full(IMAGE.shape, np.median(IMAGE)))
    assert ordstat.local(IMAGE, 10**30, edges="valid").median().shape == (0, 0)


def test_a_window_past_the_limit_is_refused_at_once():
    with refusing("67,108,864", "8193 x 8193"):
        ordstat.local(IMAGE, 8193, edges="wrap")
    with refusing("67,108,864"):
        ordstat.local(np.broadcast_to(0, (5000, 5000)), 10**6)
    with refusing("can reach at most"):
        ordstat.local(IMAGE, (1, 10**9), edges="reflect")


def test_rank_needs_the_own_cell():
    with refusing("rank", "own row", "count_below"):
        ordstat.local(IMAGE, footprint=RING).rank()


def test_a_missing_value_is_named_under_the_policy_raise():
    holed = IMAGE.copy()
    holed[2, 5] = np.nan
    with refusing(r"\(2, 5\)"):
        ordstat.local(holed, 3, nan_policy="raise")
    with refusing("missing"):
        ordstat.local(IMAGE, 3, edges="constant", cval=np.nan, nan_policy="raise").median()
    same(ordstat.local(IMAGE, 3, nan_policy="raise").mad(), ordstat.local(IMAGE, 3).mad())


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({}, TypeError, "either a size or a footprint"),
        ({"size": 3, "footprint": RING}, TypeError, "either a size or a footprint"),
        ({"size": 0}, ValueError, "size must be at least 1"),
        ({"size": 3.0}, TypeError, "size must be an integer"),
        ({"size": (3, True)}, TypeError, "size must be an integer"),
        ({"size": RING}, TypeError, "footprint="),
        ({"size": {3, 5}}, TypeError, "size must be an integer"),
        ({"size": 3, "mode": "wrap"}, TypeError, "edges"),
        ({"size": (3, 3, 3)}, ValueError, "each of the 2 axes"),
        ({"size": {0: 3}, "axis": 1}, ValueError, "size names the axes"),
        ({"size": {"x": 3}}, TypeError, "axis must be an integer"),
        ({"size": 3, "axis": (0, -2)}, ValueError, "none twice"),
        ({"size": 3, "axis": ()}, ValueError, "at least one"),
        ({"size": 3, "axis": 2}, ValueError, "out of range"),
        ({"size": 3, "axis": 0, "dim": 0}, ValueError, "only one"),
        ({"size": 3, "edges": "edge"}, ValueError, "edges must be one of"),
        ({"size": 3, "edges": ["wrap"]}, ValueError, "each of the 2 axes"),
        ({"size": 3, "axis": 0, "edges": {1: "wrap"}}, ValueError, "only axes that the windows"),
        ({"size": 3, "edges": "constant", "cval": [1, 2]}, TypeError, "one value"),
        ({"size": 3, "min_count": 10}, ValueError, "window of 9 cells"),
        ({"size": 3, "min_periods": 1}, TypeError, "min_count"),
        ({"footprint": RING, "min_count": 9}, ValueError, "window of 8 cells"),
        ({"footprint": [1, 1]}, ValueError, "lie along 2 axes"),
        ({"footprint": 0 * RING}, ValueError, "no cell"),
        ({"footprint": 2 * RING}, TypeError, "only True and False"),
        ({"footprint": [[1, np.nan]]}, TypeError, "only True and False"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_mistakes_are_named_before_any_work(options, error, words):
    ordstat.local(IMAGE, (3, 1))  # whose layout is cached, and must not serve (3, True)
    with pytest.raises(error, match=words):
        ordstat.local(IMAGE, **options)


def test_a_scalar_has_no_windows():
    with refusing("scalar"):
        ordstat.local(3.0, 3)
