import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage, signal

from ordstat import compat
from tests.awkward import PATTERNS, pick, seeded
from tests.compat.draws import (
    NUMBERS,
    assert_same,
    assert_same_error,
    draw,
    draw_shape,
    parameters_of,
    with_warnings,
)

PADS = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}
PADS |= {"constant": "constant", "grid-constant": "constant"}
PADS |= {"grid-mirror": "symmetric", "grid-wrap": "wrap"}
FILTERS = ["median_filter", "percentile_filter", "rank_filter"]
EXTREMES = ["minimum_filter", "maximum_filter"]
EXTREMES += ["grey_erosion", "grey_dilation", "grey_opening", "grey_closing"]
X = np.array([5.0, 1, 4, 2, 8, 7, 3])
nan = np.nan


def draw_window(rng, ndim, axis, width):
    """Each way to say that a window lies along one axis."""
    origin = pick(rng, [0, int(rng.integers(-(width // 2), (width + 1) // 2))])
    if ndim == 1 or rng.random() < 0.4:
        options = {"axes": pick(rng, [axis % ndim, (axis,)])} if ndim > 1 else {}
        size, origins = (width,), origin
    else:
        options, size, origins = {}, [1] * ndim, [0] * ndim
        size[axis], origins[axis] = width, origin
    sized = {"size": size} if rng.random() < 0.7 else {"footprint": np.ones(size)}
    return options | sized | {"origin": origins}


@pytest.mark.parametrize("name", FILTERS)
def test_answers_are_scipys(name, every_path):
    rng = seeded(name, every_path)
    for _ in range(200):
        shape, axis = draw_shape(rng)
        dtype = pick(rng, ["f8", "f4", *(each for each in NUMBERS if each != "float16")])
        a = draw(rng, shape, dtype, gaps=False)
        width = int(rng.integers(1, min(shape[axis], pick(rng, [5, 60])) + 1))
        first = {
            "median_filter": (),
            "percentile_filter": (pick(rng, [0, 100, -100, rng.uniform(-100, 100)]),),
            "rank_filter": (int(rng.integers(-width, width)),),
        }[name]
        options = draw_window(rng, len(shape), axis, width)
        options |= {"mode": pick(rng, list(PADS)), "cval": 1 if dtype == "bool" else 2.75}
        theirs = getattr(ndimage, name)(a.astype(dtype), *first, **options)
        ours = getattr(compat, name)(a, *first, **options)
        assert_same(ours, theirs, (shape, dtype, first, options))
        assert ours.flags.c_contiguous


def test_gaps_extremes_and_windows_beyond_the_line_follow_the_definition(every_path):
    rng = seeded("definition", every_path)
    for _ in range(200):
        shape = pick(rng, [1, 2, 9]), int(rng.integers(1, 40))
        a = draw(rng, shape, pick(rng, ["f8", "i8", *NUMBERS]), PATTERNS)
        width = int(rng.integers(1, pick(rng, [6, 100])))
        rank, before = map(int, rng.integers(0, width, 2))
        mode = pick(rng, list(PADS))
        padded = np.pad(a, [(0, 0), (before, width - 1 - before)], PADS[mode])
        windows = np.sort(sliding_window_view(padded, width, axis=1))
        ranks = ((rank + 0.5) * (windows == windows).sum(axis=2) / width).astype(int)
        expected = np.take_along_axis(windows, ranks[..., None], 2)[..., 0]
        ours = compat.rank_filter(a.T, rank, width, mode=mode, origin=before - width // 2, axes=0)
        assert_same(ours, expected.T.astype(a.dtype.name), (a, rank, width, before, mode))


def test_nan_is_skipped_and_a_window_of_nothing_else_gives_nan():
    a = [1, nan, 3, 9, nan, nan, nan]
    assert_same(compat.median_filter(a, 3), np.array([1, 3, 9, 9, 9, nan, nan]))


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_a_cval_of_nan_shrinks_the_windows(dtype):
    found = compat.rank_filter(X.astype(dtype), 0, 3, mode="constant", cval=nan)
    assert_same(found, np.array([1, 1, 1, 2, 2, 3, 3], dtype))


@pytest.mark.parametrize(
    ("dtype", "cval", "pad"),
    [
        ("u1", 300, 255),
        ("u1", -1, 0),
        ("i1", -2.9, -2),
        ("i8", np.inf, 2**63 - 1),
        ("i8", np.int64(2**53 + 1), 2**53 + 1),
        ("f4", 1e300, np.inf),
        ("f2", 0.1, 0.1),
    ],
)
def test_cval_becomes_a_value_of_the_type(dtype, cval, pad):
    found = compat.median_filter(np.ones(1, dtype), 3, mode="constant", cval=cval)
    assert_same(found, np.array([pad], dtype))


@pytest.mark.parametrize("output", [float, "f4", np.dtype("i2"), np.uint8])
@pytest.mark.parametrize("shape", [(7,), (1, 7)])
def test_output_may_be_a_type(output, shape):
    # On one dimension SciPy 1.17 writes beyond an output of a narrower type.
    theirs = ndimage.median_filter(X[None], 3, output=output, axes=1).reshape(shape)
    assert_same(compat.median_filter(X.reshape(shape), 3, output=output, axes=-1), theirs)


@pytest.mark.parametrize(
    "output_for",
    [np.empty_like, lambda a: a, lambda a: a[::-1], lambda a: np.empty(a.shape[::-1], ">f4").T],
    ids=["fresh", "the input", "overlapping", "converted"],
)
@pytest.mark.parametrize("axis", [0, 1])
def test_output_may_be_any_array_of_the_shape(output_for, axis):
    a = seeded("output").integers(0, 99, (40, 50)).astype(float)
    expected = ndimage.median_filter(a, 5, axes=axis)
    output = output_for(a)
    assert compat.median_filter(a, 5, output=output, axes=axis) is output
    assert np.array_equal(output, expected)


def test_sizes_belong_to_the_axes_in_the_order_given():
    a = seeded("axes").random((6, 7, 8))
    found = compat.median_filter(a, (4, 1), origin=(1, 0), axes=(2, 0))
    assert_same(found, ndimage.median_filter(a, (1, 1, 4), origin=(0, 0, 1)))


@pytest.mark.parametrize(
    ("a", "options"),
    [
        (3.0, {}),
        ([], {}),
        (np.zeros((0, 4)), {"axes": 1}),
        (X, {"axes": ()}),
        (X, {"rank": 0, "mode": ["wrap"]}),
        (X.astype("f2"), {}),
        (X, {"footprint": [1, 1]}),
    ],
)
def test_odd_calls_have_scipys_answers_and_warnings(a, options):
    options = {"rank": -1 if np.ndim(a) == 0 or "axes" in options else 1, "size": 3} | options
    (ours, warned), (theirs, expected) = (
        with_warnings(library.rank_filter, a, **options) for library in (compat, ndimage)
    )
    assert_same(ours, theirs)
    assert warned == expected


@pytest.mark.parametrize(
    "changes",
    [{"size": size} for size in (None, 0, -1, 3.0, (3, 3))]
    + [{"rank": rank} for rank in (3, -4, 1.0)]
    + [{"origin": origin} for origin in (2, -2, (0, 0), 0.5)]
    + [{"axes": axes} for axes in ((1,), (-2,), (0, 0), 0.5, object())]
    + [{"mode": mode} for mode in ("shrink", "valid", ["wrap", "wrap"], None)]
    + [{"output": output} for output in (np.empty(3), "U3")]
    + [{"input": X[None], "output": np.broadcast_to(0.0, (1, 7)), "axes": 1}]
    + [{"input": X.astype(dtype)} for dtype in ("c16", "m8[s]", "O")]
    + [{"size": None, "footprint": np.ones((1, 3))}],
    ids=lambda changes: str(changes)[:30].partition("<")[0],
)
def test_mistakes_raise_what_scipy_raises(changes):
    options = {"input": X, "rank": 1, "size": 3} | changes
    assert_same_error(compat.rank_filter, ndimage.rank_filter, **options)


@pytest.mark.parametrize("percentile", [100.5, -101, nan, "50"])
def test_a_wrong_percentile_raises_what_scipy_raises(percentile):
    assert_same_error(compat.percentile_filter, ndimage.percentile_filter, X, percentile, 3)


def draw_any_window(rng, shape):
    """A size or a footprint, with an origin, on some axes."""
    axes = sorted(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist())
    widths = [int(rng.integers(1, min(shape[axis], pick(rng, [3, 9])) + 1)) for axis in axes]
    footprint = rng.random(widths) < 0.7
    footprint.flat[rng.integers(footprint.size)] = True
    if len(shape) == 1:  # where SciPy's rank filters ignore holes
        footprint[:] = True
    origins = [int(rng.integers(-(width // 2), (width + 1) // 2)) for width in widths]
    window = pick(rng, [{"size": widths}, {"footprint": footprint}])
    return window | {"origin": pick(rng, [0, origins]), "axes": axes}


@pytest.mark.parametrize("name", FILTERS + EXTREMES)
def test_answers_are_scipys_for_any_window(name, every_path):
    rng = seeded("any window", name, every_path)
    for _ in range(25):
        shape = tuple(rng.integers(1, pick(rng, [5, 20]), pick(rng, [1, 2, 2, 2, 3])).tolist())
        dtype = pick(rng, ["f8", "f4", *(each for each in NUMBERS if each != "float16")])
        a = draw(rng, shape, dtype, gaps=False)
        first = {"percentile_filter": (rng.uniform(-100, 100),), "rank_filter": (-1,)}.get(name, ())
        options = draw_any_window(rng, shape)
        options |= {"mode": pick(rng, list(PADS)), "cval": 1 if dtype == "bool" else 2}
        theirs = getattr(ndimage, name)(a.astype(dtype), *first, **options)
        ours = getattr(compat, name)(a, *first, **options)
        assert_same(ours, theirs, (shape, dtype, first, options))
        assert ours.flags.c_contiguous


@pytest.mark.parametrize("name", ["minimum_filter1d", "maximum_filter1d"])
def test_extremes_along_one_axis_are_scipys(name):
    a = seeded(name).integers(0, 99, (9, 30))
    for arguments in (1,), (4, 0), (7, -1, float, "constant", 50, -2), (40, 1, None, "wrap"):
        assert_same(getattr(compat, name)(a, *arguments), getattr(ndimage, name)(a, *arguments))
    for arguments in (0,), (3, 2), (3, 0, None, "reflect", 0, 2), (3, 0, None, "valid"):
        assert_same_error(getattr(compat, name), getattr(ndimage, name), a, *arguments)


@pytest.mark.parametrize("axes", [(2, 0), (1, 2, 0)])
def test_a_footprint_with_holes_has_its_axes_in_rising_order(axes):
    rng = seeded("rising", axes)
    a, options = rng.random((6, 7, 8)), {"footprint": rng.random((2, 5, 3)[: len(axes)]) < 0.6}
    options["origin"] = (0, 1, -1)[: len(axes)] if len(axes) == 3 else (1, 0)
    assert_same(*(x.median_filter(a, **options, axes=axes) for x in (compat, ndimage)))


def test_each_axis_may_have_its_own_mode():
    a, modes = seeded("modes").random((6, 7)), ["wrap", "constant"]
    assert_same(compat.minimum_filter(a, 3, mode=modes), ndimage.minimum_filter(a, 3, mode=modes))
    padded = np.pad(np.pad(a, [(1, 1), (0, 0)], "wrap"), [(0, 0), (1, 1)])
    assert_same(
        compat.median_filter(a, 3, mode=modes), ndimage.median_filter(padded, 3)[1:-1, 1:-1]
    )


def test_holes_count_in_one_dimension_too():
    assert_same(
        compat.median_filter(X, footprint=[1, 1, 0, 0, 1]), np.array([4.0, 5, 5, 4, 3, 3, 7])
    )


def test_nan_is_skipped_in_an_image():
    a = np.array([[1, nan, 7], [nan, nan, nan], [nan, nan, nan]])
    wanted = np.array([[1, 7, 7], [1, 7, 7], [nan, nan, nan]])
    assert_same(compat.median_filter(a, 3, mode="constant", cval=nan), wanted)
    assert_same(compat.grey_dilation(a, 3), wanted)
    with pytest.raises(ValueError, match="has no NaN"):
        compat.median_filter(np.eye(2, dtype=int), footprint=[[1, 0, 0]], mode="constant", cval=nan)


@pytest.mark.parametrize("size", [0, 2.5, (3.0, 1)])
def test_the_size_of_an_extreme_may_be_any_number(size):
    a = seeded("sizes").random((5, 6))
    assert_same(compat.maximum_filter(a, size), ndimage.maximum_filter(a, size))


@pytest.mark.parametrize("name", EXTREMES[2:])
def test_a_structure_has_to_be_flat(name):
    a, ours, theirs = seeded(name).random((5, 6)), getattr(compat, name), getattr(ndimage, name)
    assert_same(ours(a, structure=np.zeros((2, 3))), theirs(a, structure=np.zeros((2, 3))))
    with pytest.raises(NotImplementedError, match="needs SciPy"):
        ours(a, structure=np.eye(3))
    assert_same_error(ours, theirs, a)
    assert_same_error(ours, theirs, a, footprint=np.zeros((3, 3)))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize("size", [None, 5, (3, 7), 21])
def test_medfilt2d_and_medfilt_have_scipys_answers_on_images(size, dtype):
    a = draw(seeded(size, dtype), (12, 40), dtype, gaps=False).astype(dtype)
    for name in "medfilt", "medfilt2d":
        ours, theirs = (with_warnings(getattr(x, name), a, size) for x in (compat, signal))
        assert_same(ours[0], theirs[0])
        assert ours[1] == theirs[1]


@pytest.mark.parametrize("arguments", [(X,), (np.eye(3), 2), (np.eye(3), [3]), (np.eye(3) > 0,)])
def test_medfilt2d_raises_what_scipy_raises(arguments):
    assert_same_error(compat.medfilt2d, signal.medfilt2d, *arguments)


def test_medfilt_has_scipys_answers_and_warnings():
    rng = seeded("medfilt")
    for _ in range(150):
        shape, axis = draw_shape(rng)
        dtype = pick(rng, ["f8", "f4", "i8", "u1", "i2"])
        a, sizes = draw(rng, shape, dtype, gaps=False).astype(dtype), [1] * len(shape)
        sizes[axis] = 2 * int(rng.integers(8)) + 1
        size = pick(rng, [None, sizes[0], sizes]) if a.ndim == 1 else sizes
        ours, warned = with_warnings(compat.medfilt, a, size)
        theirs, expected = with_warnings(signal.medfilt, a, size)
        assert_same(ours, theirs, (shape, size))
        assert warned == expected


@pytest.mark.parametrize(
    "arguments", [(X, 2), (X, 3.0), (X, -1), (X, [3, 3]), (X > 2,), (X.astype("f2"),), (None,)]
)
def test_medfilt_raises_what_scipy_raises(arguments):
    assert_same_error(compat.medfilt, signal.medfilt, *arguments)


@pytest.mark.parametrize(
    "name", [*FILTERS, *EXTREMES, "minimum_filter1d", "maximum_filter1d", "medfilt", "medfilt2d"]
)
def test_signatures_are_scipys(name):
    original = getattr(signal if name.startswith("medfilt") else ndimage, name)
    assert parameters_of(getattr(compat, name)) == parameters_of(original)
