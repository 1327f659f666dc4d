"""Answers a statistic on windows of several dimensions.

The kernel takes it whole if it has a rank table. Otherwise it goes in batches.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ordstat._core.column import Array, Column, in_native_order, kernel_type
from ordstat._core.missing import MissingPolicy, missing_error
from ordstat._engines import native, tuning
from ordstat._engines.local.shapes import (
    Method,
    best_shape,
    flat_shape,
    halo_factor,
    method_for,
)
from ordstat._engines.local.tiles import Layer, Tiles, flat_indices, is_packed
from ordstat._evaluate.local_batches import boxes_of, in_batches
from ordstat._evaluate.output import Output, OutputSpec
from ordstat._evaluate.plan import ENTRY_BYTES, cache, counts_up_to, rank_table, tabled_layers
from ordstat._evaluate.threads import count_threads
from ordstat._spans.local.windows import LocalWindows
from ordstat._statistics.statistic import Result, Statistic

_STEPS_A_VALUE = 32
"""A window's byte takes a kernel about this part of the time that a pass takes for one value."""
_MOST_HALO = 3
"""With more cells for each of its windows, a tile's fold is slower than a pass for each axis."""
_PASSED_BLOCKS = 32
"""Those passes take so many blocks at once."""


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
        box = math.prod(spans.widths)
        method: Method = method_for(spans.cells, box, tuning.current) if tabled else "fold"
        windows = [axis.reach() for axis in spans.axes], spans.footprint, spans.steps
        self.tiles = Tiles(
            values, *windows, method, 8 if self.gives == "positions" else values.itemsize
        )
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
    return _on_tiles(statistic, column, spans, policy, threads, pad)


def _on_tiles(
    statistic: Statistic,
    column: Column,
    spans: LocalWindows,
    policy: MissingPolicy,
    threads: int | None,
    pad: Column | None,
) -> Result:
    values = column.values
    kind = values.dtype, values.dtype.num, is_packed(values)
    key = statistic.cache_key, *kind, spans.cache_key, policy
    is_cached = statistic.cache_key and spans.cache_key and values.dtype.metadata is None
    plan: LocalPlan | None = cache.get(key) if is_cached else None
    if plan is None:
        spec = OutputSpec(statistic, values.dtype, column.measure, spans.shape, range(values.ndim))
        if _goes_axis_by_axis(statistic, spec, spans, policy):
            return _axis_by_axis(Output(spec, statistic), column, spans, threads, pad)
        if not _suits_kernel(statistic, spec, values, spans):
            return in_batches(Output(spec, statistic), column, spans, policy, threads, pad)
        plan = LocalPlan(statistic, spec, values, spans, policy)
        if is_cached:
            cache.put(key, plan, plan.nbytes)

    is_masked = column.mask is not None or (pad is not None and pad.mask is not None)
    output = Output(plan.spec, statistic, plan.has_short_windows or is_masked)
    layers, shape = [], spans.shape
    for number, table in enumerate(plan.tables):
        out, gaps = output.layer(number)
        layers.append(
            Layer(table, out.reshape(shape), None if gaps is None else gaps.reshape(shape))
        )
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


def _goes_axis_by_axis(
    statistic: Statistic, spec: OutputSpec, spans: LocalWindows, policy: MissingPolicy
) -> bool:
    """Whether it is the extreme of a box whose tiles would be mostly halo."""
    is_selection = statistic.kernel_gives == "values" and not spec.axes.per_span
    is_extreme = is_selection and not tabled_layers(statistic, spec)
    needs_no_count = policy.min_count <= 1 and policy.nan_policy != "propagate"
    if not (is_extreme and needs_no_count and spans.size and spec.shape == spans.shape):
        return False
    if spans.footprint is not None or spans.only_axis is not None:
        return False
    tile = flat_shape(spans.shape, spans.widths, tuning.current.flat_tile // spec.dtype.itemsize, 0)
    return halo_factor(spans.widths, tile) > _MOST_HALO


def _axis_by_axis(
    output: Output,
    column: Column,
    spans: LocalWindows,
    threads: int | None,
    pad: Column | None,
) -> Result:
    """The last axis goes first, which keeps equal values in the window's order."""
    halos = [width - 1 for width in spans.widths]
    wide = [axis for axis, halo in enumerate(halos) if halo]
    budget = max(_PASSED_BLOCKS * tuning.current.window_batch, math.prod(spans.widths) << len(wide))
    for box in boxes_of(spans.shape, best_shape(spans.shape, halos, budget)):
        part = spans.part(box)
        found = column.map(partial(spans.cells_for, part))
        for axis in reversed(wide):
            windows = part.along(axis, found.values.shape)
            result = _on_tiles(output.statistic, found, windows, MissingPolicy(), threads, pad)
            found = Column(result.values, result.gaps)
        output.values[box] = found.values
        if output.gaps is not None and found.mask is not None:
            output.gaps[box], output.has_gaps = found.mask, True
    return output.result()


def _flatten(positions: Array, spans: LocalWindows, axis: int) -> None:
    """Turn positions along one axis into the caller's flat ones, in place."""
    shape = [1 if i == axis else size for i, size in enumerate(spans.shape)]
    is_found, lines = positions >= 0, flat_indices(shape, spans.steps).reshape(shape)
    np.multiply(positions, spans.steps[axis], out=positions, where=is_found)
    np.add(positions, lines, out=positions, where=is_found)
    spans.locate(positions)
