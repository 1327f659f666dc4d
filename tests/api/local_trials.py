"""Random trials of windows of several dimensions."""

import numpy as np

from tests import awkward
from tests.api.arguments import EDGES, POLICIES, THREADS, fill_value, number, some
from tests.api.checks import check_call
from tests.awkward import pick


def grid(rng, cells):
    """A shape of about so many cells, of one to four dimensions."""
    dimensions = pick(rng, [1, 2, 2, 2, 2, 3, 3, 4])
    longest = max(2, round(1.5 * cells ** (1 / dimensions)))
    return tuple(number(rng, rng.random() > 0.02, longest) for _ in range(dimensions))


def window_options(rng, values):
    """The options of `local`, and whether its windows hold their own cell."""
    axes = rng.permutation(values.ndim)[: pick(rng, [values.ndim, number(rng, 1, values.ndim)])]
    options = {"axis": tuple(int(x) - pick(rng, [0, values.ndim]) for x in axes)}
    if len(axes) == values.ndim and rng.random() < 0.5:
        options = {}
    widest = round(pick(rng, [12, 60, 200]) ** (1 / len(axes)))
    widths = tuple(number(rng, 1, widest) for _ in axes)
    footprint = np.ones(widths, bool)
    if rng.random() < 0.4:
        footprint = rng.random(widths) < pick(rng, [0.2, 0.6, 0.9])
        footprint.flat[rng.integers(footprint.size)] = True
        options["footprint"] = footprint
    else:
        options["size"] = widths
    options |= some(rng, min_count=number(rng, 0, footprint.sum()), nan_policy=pick(rng, POLICIES))
    options["edges"] = pick(rng, ["shrink", pick(rng, EDGES), [pick(rng, EDGES) for _ in axes]])
    if "constant" in options["edges"] and (values.dtype.kind in "mM" or rng.random() < 0.7):
        cval = pick(rng, awkward.extremes(values.dtype.newbyteorder("=")))
        options["cval"] = np.nan if values.dtype.kind not in "mM" and rng.random() < 0.2 else cval
    if values.dtype.kind not in "mM" and rng.random() < 0.1:
        options["fill_value"] = fill_value(rng)
    return options, bool(footprint[tuple(width // 2 for width in widths)])


def local_windows(rng, longest):
    values = awkward.array(rng, grid(rng, longest))
    options, holds_own_cell = window_options(rng, values)
    check_call(rng, "local", values, rank=holds_own_cell, threads=pick(rng, THREADS), **options)
