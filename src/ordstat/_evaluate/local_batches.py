"""Runs a statistic on windows of several dimensions box by box. Each box is a batch."""

from __future__ import annotations

import math
from functools import partial
from itertools import pairwise, product

from ordstat._core.column import Column, kernel_type
from ordstat._core.missing import MissingPolicy
from ordstat._engines import tuning
from ordstat._engines.local.batch import LocalBatch
from ordstat._engines.local.shapes import even_cuts, flat_shape
from ordstat._engines.local.tiles import flat_indices, steps_of
from ordstat._evaluate.output import Cells, Output
from ordstat._evaluate.threads import run_all
from ordstat._spans.local.windows import LocalWindows
from ordstat._statistics.statistic import Result

_BLOCK_ROW = 256
"""Blocks get long rows, as if each cost so many cells more. Whole rows are written in place."""


def in_batches(
    output: Output,
    column: Column,
    spans: LocalWindows,
    policy: MissingPolicy,
    threads: int | None,
    pad: Column | None,
) -> Result:
    dtype, mirror = kernel_type(column.values.dtype), output.statistic.mirror
    if mirror:  # which has the same type of answers, and one parameter
        output.statistic, pad = mirror, pad and pad.mirrored()

    def fill(box: tuple[slice, ...]) -> None:
        part = spans.part(box)
        held = column.map(partial(spans.cells_for, part))
        held = Column(held.values.astype(dtype, copy=False), held.mask)
        windows = [axis.reach() for axis in part.axes], part.footprint, part.steps
        batch = LocalBatch(held.mirrored() if mirror else held, pad, *windows, policy, part.locate)
        output.fill(batch, _cells_of(box, spans.shape))

    if output.values.size:
        shape = flat_shape(spans.shape, spans.widths, tuning.current.window_batch // 2, _BLOCK_ROW)
        run_all(fill, boxes_of(spans.shape, shape), threads)
    return output.result()


def boxes_of(shape: tuple[int, ...], most: list[int]) -> list[tuple[slice, ...]]:
    """Boxes that cover an array, none of them larger than `most`."""
    cuts = ([*even_cuts(0, length, size), length] for length, size in zip(shape, most, strict=True))
    return list(product(*([slice(*ends) for ends in pairwise(each)] for each in cuts)))


def _cells_of(box: tuple[slice, ...], shape: tuple[int, ...]) -> Cells:
    steps, sizes = steps_of(shape), [each.stop - each.start for each in box]
    first = sum(each.start * step for each, step in zip(box, steps, strict=True))
    last = sum((each.stop - 1) * step for each, step in zip(box, steps, strict=True))
    is_run = last + 1 - first == math.prod(sizes)
    return slice(first, last + 1) if is_run else first + flat_indices(sizes, steps)
