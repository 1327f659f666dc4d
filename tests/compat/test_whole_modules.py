"""`ordstat.compat.bottleneck` and `ordstat.compat.ndimage`."""

import pickle
import subprocess
import sys

import bottleneck
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage

import ordstat.compat.bottleneck as bn
import ordstat.compat.ndimage as ndi
from tests.awkward import PATTERNS, pick, seeded
from tests.compat.draws import (
    NUMBERS,
    TAME,
    assert_same,
    assert_same_error,
    draw,
    draw_shape,
    parameters_of,
    with_warnings,
)

WHOLE_SERIES = ["median", "nanmedian", "rankdata", "nanrankdata"]
IMAGE = seeded("image").integers(0, 99, (6, 7))
RING = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
each_module = pytest.mark.parametrize(
    ("ours", "theirs"), [(bn, bottleneck), (ndi, ndimage)], ids=["bottleneck", "ndimage"]
)


def assert_as_bottleneck(name, *arguments):
    ours, warned = with_warnings(getattr(bn, name), *arguments)
    theirs = getattr(bottleneck, name)(*arguments)
    assert type(ours) is type(theirs)
    if name == "rankdata" and theirs.size:  # which gives NaNs the last ranks, in any order
        axis = arguments[1] if arguments[1:] and arguments[1] is not None else 0
        assert_same(np.sort(ours, axis), np.sort(theirs, axis))
        theirs = np.where(np.isnan(np.asarray(arguments[0])).reshape(ours.shape), ours, theirs)
    assert_same(np.asarray(ours), np.asarray(theirs), arguments)
    assert not warned


@pytest.mark.parametrize("name", WHOLE_SERIES)
def test_whole_series_get_bottlenecks_answers_in_silence(name, every_path, monkeypatch):
    rng = seeded("whole series", name, every_path)
    monkeypatch.setattr(bn._original, "_load", lambda: None)  # so that nothing is handed on
    for _ in range(100):
        shape, axis = draw_shape(rng)
        dtype = pick(rng, ["f8", "f8", "f4", "f4", *NUMBERS])
        is_exact = "rank" in name and dtype != "int64"  # which Bottleneck compares as floats
        a = draw(rng, shape, dtype, PATTERNS if is_exact else TAME)
        assert_as_bottleneck(name, a, pick(rng, [axis, axis, None]))


@pytest.mark.parametrize("name", WHOLE_SERIES)
@pytest.mark.parametrize(
    "arguments",
    [(3,), ([],), ([1, 2],), (pd.Series([1.0, 4]),), (np.ma.masked_equal([1.0, 2, 9], 9),)]
    + [(np.zeros((0, 3), dtype), axis) for dtype in ("f4", "i4", "u1") for axis in (None, 0, 1)]
    + [(np.full((40, 3), np.nan), np.int8(1)), (np.arange(3).astype("g"),)]
    + [(np.arange(3).astype("m8[s]"),)],
    ids=lambda arguments: type(arguments[0]).__name__,
)
def test_odd_input_gets_bottlenecks_answers(name, arguments):
    assert_as_bottleneck(name, *arguments)


@pytest.mark.parametrize("name", WHOLE_SERIES)
def test_mistakes_raise_what_bottleneck_raises(name):
    for axis in 2, -3, 0.5, "0":
        assert_same_error(getattr(bn, name), getattr(bottleneck, name), IMAGE, axis)
    assert parameters_of(getattr(bn, name)) == parameters_of(getattr(bottleneck.slow, name))


def test_large_integers_rank_exactly_and_nans_rank_by_position():
    assert bn.rankdata([2**62 + 1, 2**62]).tolist() == [2, 1]
    assert bn.rankdata([np.nan, 5, np.nan, 4]).tolist() == [3, 2, 4, 1]


def test_what_the_moving_windows_refuse_goes_to_bottleneck():
    assert_as_bottleneck("move_max", np.arange(5).astype("m8[s]"), 2)
    assert_same_error(bn.move_median, bottleneck.move_median, IMAGE, 99)
    with pytest.raises(ValueError, match="q must be from 0 to 1"):  # which Bottleneck lacks
        bn.move_quantile(IMAGE, 2, 7)


@each_module
def test_every_name_of_the_original_is_there(ours, theirs):
    public = [name for name in dir(theirs) if not name.startswith("_")]
    assert set(public) <= set(dir(ours))
    starred, expected = {}, {}
    exec(f"from {ours.__name__} import *", starred)
    exec(f"from {theirs.__name__} import *", expected)
    assert starred.keys() - {"move_quantile"} == expected.keys()
    own = [name for name in public if getattr(ours, name) is not getattr(theirs, name)]
    assert len(own) == (10 if ours is bn else 11)
    for name in own:
        assert pickle.loads(pickle.dumps(getattr(ours, name))) is getattr(ours, name)
    assert not hasattr(ours, "no_such_name")
    assert not hasattr(ours, "__path__")
    assert getattr(ours, "__version__", None) == getattr(theirs, "__version__", None)


def outcome(function, *arguments, **options):
    try:
        answers, warned = with_warnings(function, *arguments, **options)
    except (ValueError, TypeError, RuntimeError) as error:
        return repr(error)
    return type(answers), answers.dtype, answers.tolist(), warned


@pytest.mark.parametrize("name", ["median_filter", "minimum_filter", "grey_dilation"])
@pytest.mark.parametrize(
    "options",
    [
        {"size": 3},
        {"size": 3, "mode": ["wrap", "nearest"]},
        {"footprint": RING, "mode": ["wrap", "nearest"]},
        {"size": (2, 5), "axes": (1, 0)},
        {"size": 3, "mode": "constant", "cval": 0.5, "output": float},
        {"size": 3, "mode": "constant", "cval": 99.5, "output": "f4"},
        {"size": 3, "output": np.float16},
        {"size": 3, "input": IMAGE.astype("f2")},
        {"size": 3, "input": IMAGE + 0j},
        {"size": 3, "footprint": RING},
        {"size": 3, "footprint": RING, "origin": 5},
        {"size": 3, "footprint": RING, "axes": (1, 0)},
        {"size": 3, "structure": RING},
        {"size": 3, "mode": "valid"},
        {},
    ],
    ids=",".join,
)
def test_filters_follow_scipy_where_the_plain_drop_ins_do_not(name, options):
    options = {"input": IMAGE} | options
    ours, theirs = (outcome(getattr(module, name), **options) for module in (ndi, ndimage))
    assert ours == theirs


def test_usual_filters_are_ordstats_own(monkeypatch):
    expected = ndimage.grey_opening(IMAGE, footprint=RING), ndimage.maximum_filter1d(IMAGE, 3, 0)
    monkeypatch.setitem(sys.modules, "scipy.ndimage", None)
    assert_same(ndi.grey_opening(IMAGE, footprint=RING), expected[0])
    assert_same(ndi.maximum_filter1d(IMAGE, 3, 0), expected[1])
    assert ndi.median_filter([1, np.nan, 3], 3).tolist() == [1, 3, 3]


def test_a_call_that_goes_to_scipy_warns_once_and_finds_its_output_untouched():
    a = IMAGE.astype(float)
    expected = ndimage.grey_closing(a, structure=RING)
    assert ndi.grey_closing(a, structure=RING, output=a) is a
    assert_same(a, expected)
    for options in {}, {"axes": (1, 0)}:
        with pytest.warns(UserWarning, match="ignoring size") as caught:
            ndi.median_filter(a, 3, RING, **options)
        assert len(caught) == 1
    with pytest.warns(UserWarning, match="ignoring size") as caught:
        ndi.median_filter(a, 3, RING)
    assert caught[0].filename == __file__


def test_an_original_that_is_patched_with_ours_does_not_recurse(monkeypatch):
    monkeypatch.setattr(ndimage, "grey_erosion", ndi.grey_erosion)
    with pytest.raises(NotImplementedError, match="needs SciPy"):
        ndi.grey_erosion(IMAGE, structure=RING)


def test_without_the_originals_errors_say_what_to_install():
    script = """
import sys
import pytest
sys.modules["bottleneck"] = sys.modules["scipy"] = None
from ordstat.compat.bottleneck import *
from ordstat.compat.ndimage import *
from ordstat import compat
bn, ndi = compat.bottleneck, compat.ndimage
assert nanmedian([1, 3]) == 2 and median_filter([1, 9, 2], 3).tolist() == [1, 2, 2]
assert "move_min" in dir(bn) and "nansum" not in dir(bn) and not hasattr(bn, "nansum")
with pytest.raises(AttributeError, match="pip install bottleneck"):
    bn.__version__
with pytest.raises(ImportError, match="'label'.*pip install scipy"):
    from ordstat.compat.ndimage import label
with pytest.raises(NotImplementedError, match="pip install scipy"):
    ndi.grey_erosion([1, 2], structure=[1, 2])
with pytest.raises(ValueError, match="window must be"):
    bn.move_min([1, 2], 3)
with pytest.warns(RuntimeWarning, match="too small"):
    compat.iqr([])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
