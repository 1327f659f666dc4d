"""The kernels for spans that share no rows refuse what would take them out of bounds."""

import numpy as np
import pytest

from ordstat._engines import tuning
from ordstat._engines.tuning import Tuning
from tests.kernels.direct import blank, series
from tests.kernels.test_safety import REFUSALS

VALUES = np.arange(20.0).reshape(2, 10)
BOUNDS = np.array([0, 4]), np.array([4, 10])


def run_pass(kernels, **changes):
    mark = series(kernels, np.zeros(1, np.int64))
    kernel = kernels.PassKernel("f", 8, 2, 2, "count at most", mark, 1, False, Tuning())
    arguments = {
        "values": VALUES,
        "mask": None,
        "first_line": 0,
        "lines": 2,
        "rows": range(10),
        "first": 0,
        "starts": BOUNDS[0],
        "stops": BOUNDS[1],
        "groups": None,
        "limits": series(kernels, np.array([11.0])),
        "threads": 1,
        "out": blank(4),
        "gaps": None,
    } | changes
    kernel.run(*arguments.values())
    return arguments["out"].tolist()


def test_a_pass_counts_by_line_and_then_by_span(kernels):
    assert run_pass(kernels) == [4, 6, 2, 0]


@pytest.mark.parametrize(
    "changes",
    [
        {"values": VALUES[:1]},
        {"values": VALUES.astype("f4")},
        {"mask": np.zeros((2, 9), bool)},
        {"first_line": 1},
        {"lines": 3},
        {"first": 1},
        {"rows": range(11)},
        {"rows": range(9)},
        {"starts": np.array([0, 3])},
        {"stops": np.array([4, 11])},
        {"groups": np.zeros(9, np.uint32)},
        {"limits": None},
        {"out": blank(3)},
        {"gaps": np.zeros(3, bool)},
    ],
    ids=lambda changes: next(iter(changes)),
)
def test_a_pass_refuses_arrays_that_do_not_match(kernels, changes):
    with pytest.raises(REFUSALS):
        run_pass(kernels, **changes)


def test_rows_and_groups_beyond_the_last_are_clamped(kernels):
    assert run_pass(kernels, rows=np.full(10, 2**40)) == [4, 6, 0, 0]
    assert run_pass(kernels, groups=np.full(10, 2**31, np.uint32)) == [0, 0, 0, 0]


def test_buckets_refuse_spans_that_overlap_and_outputs_of_another_size(kernels):
    held = series(kernels, VALUES[0])
    with pytest.raises(ValueError, match="do not follow"):
        kernels.Buckets(held, np.array([0, 3]), BOUNDS[1], 2, 1, Tuning())
    buckets = kernels.Buckets(held, *BOUNDS, 2, 1, Tuning())
    with pytest.raises(ValueError, match="wrong length"):
        buckets.ranks(0.5, blank(9, float))
    assert buckets.sums(99, 0, 50, False, sums := blank(2, float))
    assert sums.tolist() == [0, 0]  # no span has so many ranks, whatever its count is said to be


def test_edges_and_clipping_refuse_arrays_that_do_not_fit(kernels):
    rows, edges = series(kernels, np.arange(4.0)), series(kernels, np.array([0.5, 2, 0.75, 2.5]))
    kernels.clip_to_edges(rows, np.array([2, 10**18]), 2, edges, out := blank(4, float))
    assert out.tolist() == [0.5, 0.75, 2, 2.5]  # a length is cut to the rows that are left
    rules = 3.0, 5, 0.0, 0, tuning.current, 1
    for call in [
        lambda: kernels.clip_to_edges(rows, 1, 3, edges, out),
        lambda: kernels.clip_to_edges(rows, 2, 2, edges, out[:3]),
        lambda: kernels.count_edges_below(rows, 2, 0, edges, blank(4, np.int64)),
        lambda: kernels.count_edges_below(rows, 2, 2, series(kernels, np.arange(4)), out),
        lambda: kernels.sigma_clip(rows, 0, 4, *rules, blank(5, float)),
    ]:
        with pytest.raises(ValueError, match=r"edges|size"):
            call()
    with pytest.raises(IndexError):
        kernels.sigma_clip(rows, 0, 5, *rules, blank(6, float))
