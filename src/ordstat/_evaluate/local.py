"""Answers a statistic on windows of several dimensions.

The kernel takes it whole if it has a rank table. Otherwise the windows are cut into boxes, and each
box is a batch.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import pairwise, product

import numpy as np

from ordstat._core.column import Array, Column, in_native_order, kernel_type
from ordstat._core.missing import MissingPolicy, missing_error
from ordstat._engines import native, tuning
from ordstat._engines.local.batch import LocalBatch
from ordstat._engines.local.shapes import Method, even_cuts, flat_shape, method_for
from ordstat._engines.local.tiles import Layer, Tiles, flat_indices, is_packed, steps_of
from ordstat._evaluate.output import Cells, Output, OutputSpec
from ordstat._evaluate.plan import ENTRY_BYTES, cache, counts_up_to, rank_table, tabled_layers
from ordstat._evaluate.threads import count_threads, run_all
from ordstat._spans.local.windows import LocalWindows
from ordstat._statistics.statistic import Result, Statistic

_STEPS_A_VALUE = 32
"""A window's byte takes a kernel about this part of the time that a pass takes for one value."""
_BLOCK_ROW = 256
"""Blocks get long rows, as if each cost so many cells more. Whole rows are written in place."""


class LocalPlan:
    """For a statistic that the kernel takes whole. It holds no data of the caller's."""

    def __init__(
        self,
        statistic: Statistic,
        spec: OutputSpec,
        values: Array,
        spans: LocalWindows,
        policy: MissingPolicy,
    ) -> None:
        """It suits arrays like `values`."""
        assert statistic.kernel_gives is not None
        self.spec, self.gives, tabled = spec, statistic.kernel_gives, tabled_layers(statistic, spec)
        layers = rank_table(statistic, spec, counts_up_to(spans.cells, policy))
        self.tables = [native.kernels.RankTable(each, spans.cells, self.gives) for each in layers]
        self.has_short_windows = spans.fewest_values() < max(each[0] for each in layers)
        method: Method = method_for(spans.cells, tuning.current) if tabled else "fold"
        windows = [axis.reach() for axis in spans.axes], spans.footprint, spans.steps
        self.tiles = Tiles(values, *windows, method, finds_positions=self.gives == "positions")
        self.mark = native.series(np.array([0 if spec.mark is None else spec.mark], spec.dtype))
        work = spans.size * min(spans.cells, 64) * values.itemsize * len(self.tables)
        self.tasks = min(self.tiles.count, work // _STEPS_A_VALUE // tuning.current.shared_values)
        """The most threads that it is worth."""
        self.nbytes = self.tiles.nbytes + ENTRY_BYTES * tabled * spans.cells
        self.nbytes += 0 if spans.footprint is None else spans.footprint.size


def evaluate_local(
    statistic: Statistic,
    column: Column,
    spans: LocalWindows,
    policy: MissingPolicy,
    threads: int | None,
    pad: Column | None,
    evaluate: Callable[..., Result],
) -> Result:
    """`evaluate` answers windows that lie along one axis, where that is quicker."""
    values = column.values
    if spans.only_axis is not None and goes_as_rows(statistic, values, spans):
        rows = spans.axes[spans.only_axis].as_windows_of_rows()
        result = evaluate(statistic, column, rows, policy, spans.only_axis, threads, pad)
        if statistic.gives == "positions":
            _flatten(result.values, spans, spans.only_axis)
        return result
    if policy.nan_policy == "raise" and spans.size and pad and pad.has_missing():
        raise missing_error()

    kind = values.dtype, values.dtype.num, is_packed(values)
    key = statistic.cache_key, *kind, spans.cache_key, policy
    is_cached = statistic.cache_key and spans.cache_key and values.dtype.metadata is None
    plan: LocalPlan | None = cache.get(key) if is_cached else None
    if plan is None:
        spec = OutputSpec(statistic, values.dtype, column.measure, spans.shape, range(values.ndim))
        if not _suits_kernel(statistic, spec, values, spans):
            return _in_batches(Output(spec, statistic), column, spans, policy, threads, pad)
        plan = LocalPlan(statistic, spec, values, spans, policy)
        if is_cached:
            cache.put(key, plan, plan.nbytes)

    is_masked = column.mask is not None or (pad is not None and pad.mask is not None)
    output = Output(plan.spec, statistic, plan.has_short_windows or is_masked)
    layers = [
        Layer(table, out.reshape(spans.shape), None if gaps is None else gaps.reshape(spans.shape))
        for i, table in enumerate(plan.tables)
        for out, gaps in [output.layer(i)]
    ]
    output.has_gaps = plan.tiles.select(
        *(column, pad, layers, plan.gives, plan.mark),
        propagates=policy.nan_policy == "propagate",
        threads=count_threads(threads, plan.tasks),
    )
    if plan.gives == "positions":
        spans.locate(output.values)
    return output.result()


def goes_as_rows(statistic: Statistic, values: Array, spans: LocalWindows) -> bool:
    """Whether these are windows of rows, for which the kernels of `rolling` are the quicker."""
    if spans.only_axis is None or not spans.size:
        return False
    has_narrow_lanes = values.itemsize <= 2 and values.dtype.kind != "f" and values.ndim > 1
    is_selection = statistic.kernel_gives in ("values", "interpolated")
    return not (has_narrow_lanes and is_selection and spans.cells <= tuning.current.network_cells)


def _suits_kernel(
    statistic: Statistic, spec: OutputSpec, values: Array, spans: LocalWindows
) -> bool:
    """Whether all windows are asked the same, and the rank tables are small beside the answers."""
    most_entries = max(2 * tuning.current.short_series, spec.axes.layers * spans.size // 8)
    return (
        statistic.kernel_gives in ("values", "interpolated", "positions")
        and not spec.axes.per_span
        and spec.axes.layers * spans.size > 0
        and kernel_type(values.dtype) == in_native_order(values.dtype)
        and tabled_layers(statistic, spec) * spans.cells <= most_entries
    )


def _flatten(positions: Array, spans: LocalWindows, axis: int) -> None:
    """Turn positions along one axis into the caller's flat ones, in place."""
    shape = [1 if i == axis else size for i, size in enumerate(spans.shape)]
    is_found, lines = positions >= 0, flat_indices(shape, spans.steps).reshape(shape)
    np.multiply(positions, spans.steps[axis], out=positions, where=is_found)
    np.add(positions, lines, out=positions, where=is_found)
    spans.locate(positions)


def _in_batches(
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
        shape = flat_shape(spans.shape, spans.widths, tuning.current.window_batch, _BLOCK_ROW)
        run_all(fill, list(product(*map(_slices, spans.shape, shape))), threads)
    return output.result()


def _slices(length: int, most: int) -> list[slice]:
    return [slice(*ends) for ends in pairwise([*even_cuts(0, length, most), length])]


def _cells_of(box: tuple[slice, ...], shape: tuple[int, ...]) -> Cells:
    steps, sizes = steps_of(shape), [each.stop - each.start for each in box]
    first = sum(each.start * step for each, step in zip(box, steps, strict=True))
    last = sum((each.stop - 1) * step for each, step in zip(box, steps, strict=True))
    is_run = last + 1 - first == math.prod(sizes)
    return slice(first, last + 1) if is_run else first + flat_indices(sizes, steps)
