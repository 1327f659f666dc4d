"""Each kernel of `local` at its real sizes, bit for bit against sorting every window in NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import ordstat
from ordstat._engines import native, tuning
from ordstat._engines.local import shapes, tiles
from ordstat._spans.local.windows import LocalWindows
from tests import awkward
from tests.awkward import pick, seeded
from tests.processes import caps_memory, output_of

DTYPES = ["u1", "i1", "u2", "i2", "i4", "u4", "i8", "u8", "f4", "f8"]
PADS = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}


@pytest.fixture(params=native.available(), ids=lambda name: f"{name}-normal", autouse=True)
def each_instruction_set(request):
    before = native.kernels.__name__.rpartition(".")[2]
    native.use(request.param)
    yield
    native.use(before)


def in_order(values, footprint, edges):
    """Each window's positions by rising value, with the absent ones last; and their counts."""
    around = [(width // 2, (width - 1) // 2) for width in footprint.shape]
    positions = np.arange(values.size).reshape(values.shape)
    if edges == "shrink":
        positions = np.pad(positions, around, constant_values=-1)
    elif edges != "valid":
        positions = np.pad(positions, around, PADS[edges])
    positions = sliding_window_view(positions, footprint.shape)[..., footprint]
    data = np.ma.getdata(values).ravel()
    is_missing = np.append(np.ma.getmaskarray(values).ravel() | (data != data), True)
    ranks = np.append(np.unique(data, return_inverse=True)[1], 0)
    keys = np.where(is_missing, values.size, ranks)[positions]
    order = np.argsort(keys, kind="stable")
    return np.take_along_axis(positions, order, -1), (keys < values.size).sum(-1)


def check(values, footprint, edges, shares=(0.5,)):
    positions, counts = in_order(values, footprint, edges)
    windows = ordstat.local(values, footprint=footprint, edges=edges)
    data, has_values = np.ma.getdata(values).ravel(), counts > 0
    assert np.array_equal(windows.count(), counts)
    for q in shares:
        ranks = np.floor((counts - has_values) * q).astype(int)
        wanted = np.where(
            has_values, np.take_along_axis(positions, ranks[..., None], -1)[..., 0], -1
        )
        assert np.array_equal(windows.argquantile(q, "lower"), wanted)
        found = windows.quantile(q, "lower")
        assert np.array_equal(
            np.ma.getmaskarray(found) | np.isnan(np.ma.getdata(found)), ~has_values
        )
        assert np.ma.getdata(found)[has_values].tobytes() == data[wanted[has_values]].tobytes()
    if values.dtype.kind == "f" or values.itemsize < 8:
        middles = np.stack([counts - has_values, counts], -1) // 2
        low, high = np.moveaxis(data[np.take_along_axis(positions, middles, -1)], -1, 0)
        pairs = ordstat.along(np.stack([low, high], -1)).median()
        assert np.array_equal(windows.median()[has_values], pairs[has_values], equal_nan=True)


def draw(rng, shape, dtype, *, gaps):
    patterns = [awkward.noise, awkward.any_bits, awkward.rising, *awkward.PATTERNS]
    values = pick(rng, patterns)(rng, int(np.prod(shape)), np.dtype(dtype)).reshape(shape)
    if not gaps:
        return values
    missing = rng.random(shape) < pick(rng, [0.001, 0.05, 0.8])
    if values.dtype.kind == "f":
        return np.where(missing, np.nan, values)
    return np.ma.array(values, mask=missing)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("widths", [(3, 3), (2, 4), (4, 4), (5, 5), (3, 3, 3), (6, 6), (7, 7)])
def test_each_network_selects_every_rank(widths, dtype):
    rng = seeded("networks", widths, dtype)
    for gaps in False, True:
        shape = [int(rng.integers(5, 12)) for _ in widths[1:]] + [int(rng.integers(60, 140))]
        values, box = draw(rng, shape, dtype, gaps=gaps), np.ones(widths, bool)
        check(values, box, pick(rng, ["shrink", *PADS]), (0, 0.5, rng.random(), 1))
        if not gaps:
            positions, _ = in_order(values, box, "valid") if min(shape) >= max(widths) else ((), 0)
            every = np.arange(box.size).reshape(-1, *[1] * len(widths))
            found = ordstat.local(values, widths, edges="valid").kth(every)
            assert not found.size or np.array_equal(
                np.moveaxis(found, 0, -1), values.flat[positions]
            )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    "shape", [(1, 70), (2, 5), (9, 3), (11, 131), (16, 64), (3, 8, 67), (3, 6, 9), (7, 40, 3)]
)
def test_the_median_of_3x3_shares_any_number_of_rows(shape, dtype):
    rng = seeded("3x3", shape, dtype)
    box = np.ones([1 if shape[i] == 3 == len(shape) else 3 for i in range(len(shape))], bool)
    for values in draw(rng, shape, dtype, gaps=False), abs(rng.normal(9, 30, shape)).astype(dtype):
        check(values, box, pick(rng, list(PADS)))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    ("shape", "widths"),
    [
        ((90, 150), (9, 9)),
        ((60, 70), (24, 17)),
        ((3000,), (120,)),
        ((14, 25, 40), (5, 4, 6)),
        ((6, 7, 5, 6, 4, 5), (2,) * 6),
        ((12, 700), (2, 300)),  # whose coordinates take 16 bits
    ],
)
def test_walks_cross_their_tiles(shape, widths, gaps):
    rng = seeded("walks", shape, gaps)
    for footprint in np.ones(widths, bool), rng.random(widths) < 0.85:
        values = draw(rng, shape, pick(rng, DTYPES), gaps=gaps)
        check(
            values, footprint, pick(rng, ["shrink", "valid", *PADS]), (0.5, pick(rng, [0, 0.03, 1]))
        )


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("widths", [(61, 61), (41, 230), (900,), (9, 21, 15)])
def test_sparse_footprints_are_bisected(widths, gaps):
    rng = seeded("sparse", widths, gaps)
    footprint = (rng.permutation(np.prod(widths)) < 60 + gaps).reshape(widths)
    assert shapes.method_for(60 + gaps, footprint.size, tuning.current) == "bisection"
    shape = [(500,), (30, 150), (6, 20, 35)][len(widths) - 1]
    values = draw(rng, shape, pick(rng, DTYPES), gaps=gaps)
    check(values, footprint, pick(rng, ["shrink", *PADS]), (0.5, 0.99))


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4", "f8"])
@pytest.mark.parametrize("rows", [1, 17, 18, 34, 41])
def test_long_runs_across_rows_are_folded_in_blocks(rows, dtype):
    rng = seeded("blocks", rows, dtype)
    column = np.zeros((20, 3), bool)
    column[2:19, 2] = True
    for footprint, gaps in (np.ones((17, 2), bool), False), (column, True):
        values = draw(rng, (rows, 270), dtype, gaps=gaps)
        check(values, footprint, pick(rng, ["shrink", *PADS]), (0, 1))


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_runs_along_rows_are_folded_piece_by_piece(dtype):
    rng = seeded("pieces", dtype)
    for gaps in False, True:
        check(draw(rng, (70, 300), dtype, gaps=gaps), np.ones((2, 19), bool), "reflect", (0, 1))


@pytest.mark.parametrize("dtype", ["u1", "f4", "i8"])
@pytest.mark.parametrize("window_batch", [1, 1000])
def test_the_extremes_of_wide_boxes_go_axis_by_axis(dtype, window_batch, monkeypatch):
    rng, passes, along = seeded("axes", dtype, window_batch), [], LocalWindows.along
    monkeypatch.setattr(LocalWindows, "along", lambda *a: passes.append(a) or along(*a))
    zeros = awkward.signed_zeros(rng, 2160, np.dtype(dtype)).reshape(9, 12, 20)
    with tuning.override(flat_tile=1, window_batch=window_batch):
        for values in zeros, draw(rng, zeros.shape, dtype, gaps=True):
            check(values, np.ones((4, 5, 3), bool), pick(rng, ["shrink", *PADS]), (0, 1))
    assert passes


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("side", [172, 173, 250])
def test_ranks_at_the_limits_of_their_types(side, dtype, monkeypatch):
    """The tiles have just under and over 2**15 cells, and then over 256 along a side."""
    monkeypatch.setattr(tiles, "tile_shape", lambda *_: [side, side])
    rng = seeded("limits", side, dtype)
    with tuning.override():
        check(draw(rng, (side, side), dtype, gaps=False), np.ones((9, 8), bool), "wrap", (0.99,))


def test_a_window_of_more_cells_than_16_bits_count():
    values = seeded("wide").normal(size=(270, 262))
    values[::5, ::3] = np.nan
    windows = ordstat.local(values, (267, 259), edges="valid")
    cells = sliding_window_view(values, (267, 259)).reshape(4, 4, -1)
    assert np.array_equal(windows.count(), (cells == cells).sum(-1))
    assert np.array_equal(windows.count_below(3.5), (cells < 3.5).sum(-1))
    assert np.array_equal(
        windows.count_below(cells[..., 1]).filled(0), (cells < cells[..., 1:2]).sum(-1)
    )
    assert np.array_equal(windows.median(), np.nanquantile(cells, 0.5, -1))
    assert np.array_equal(windows.max(), np.nanmax(cells, -1))


@pytest.mark.parametrize("size", [3, 5, 9])
def test_of_equal_zeros_the_earlier_is_the_smaller(size):
    values = seeded("zeros", size).choice(np.float32([0.0, -0.0, 1, -1]), (30, 50))
    check(values, np.ones((size, size), bool), "reflect", (0, 0.4, 0.5, 1))


@pytest.mark.parametrize("statistic", ["median", "max", "argmax", "mad"])
def test_threads_change_no_answer(statistic):
    values = draw(seeded("threads"), (60, 90), "f4", gaps=True)
    with tuning.override(shared_values=1, flat_tile=2000, window_batch=500):
        one, three = (getattr(ordstat.local(values, 9, threads=n), statistic)() for n in (1, 3))
    assert one.tobytes() == three.tobytes()


@caps_memory
def test_memory_follows_the_window_and_not_the_image():
    code = """
        image = np.broadcast_to(np.random.default_rng(0).random(9000, np.float32), (1000, 9000))
        ordstat.local(image[:99, :99], 33).median()
        cap_memory(image.size * 4 + 30_000_000)
        print(ordstat.local(image, 33, threads=1).median().shape)
    """
    assert (
        output_of(code, ORDSTAT_KERNELS=native.kernels.__name__.rpartition(".")[2])
        == "(1000, 9000)"
    )
