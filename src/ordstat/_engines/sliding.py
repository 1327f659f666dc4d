"""Batches of spans that move forward: on lanes where those are quicker, and otherwise on tiles."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

import numpy as np

from ordstat._engines import native, tuning
from ordstat._engines.batch import Batch, Bounds, Rules, Whole, picked, spelled_out
from ordstat._engines.repeating import period_of_answers, repeat_start
from ordstat._values.column import Array, Column, DType, Integers


def require_span(width: int) -> None:
    native.require_length(width, "a window or range")


def spans_per_batch(width: int, layers: int) -> int:
    """How many spans of about this width make a batch: a whole number of tiles' worth."""
    require_span(width)
    sizes = tuning.current
    tile = native.kernels.Sliding.tile_size(width, sizes.min_tile, sizes.cached_tile)
    per_tile = tile - width + 1
    return per_tile * max(1, sizes.window_batch // max(1, layers) // per_tile)


class SlidingBatch(Batch):
    def __init__(
        self,
        column: Column,
        bounds: Bounds,
        rules: Rules,
        locate: Callable[[Integers], object] | None = None,
    ) -> None:
        column = native.for_kernels(column)
        series = native.series(column.values, column.hidden)
        has_missing, self._has_negative_zero, self._is_constant = native.kernels.survey(series)
        self._equal_means_same = not (has_missing or self._has_negative_zero)
        sizes = tuning.current
        sliding = native.kernels.Sliding(
            series,
            sizes.sort_piece,
            sizes.min_counted,
            sizes.min_tile,
            sizes.cached_tile,
            sizes.min_band_width,
            sizes.band_sigmas,
        )
        super().__init__(sliding, column, bounds, rules, complete=not has_missing, locate=locate)

    def values(self, ranks: list[Whole], outs: list[Array]) -> None:
        if self._is_constant:
            for out in outs:
                out.fill(self._column.values[0])
        elif period := self._period(ranks):
            starts, stops = (cast("range", numbers)[:period] for numbers in self._bounds[:2])
            self._structure.select(starts, stops, [*ranks], [out[:period] for out in outs], False)
            for out in outs:
                repeat_start(out, period)
        elif passes := self._lane_passes(ranks):
            fixed = cast("list[int]", ranks)
            for first, stop in passes:
                self._run_lanes(fixed[first], outs[first:stop])
            if self._has_negative_zero:
                self._sign_zeros(fixed, outs)
        else:
            super().values(ranks, outs)

    def _period(self, ranks: list[Whole]) -> int | None:
        """After how many spans the answers repeat, if they are known to."""
        starts, stops = self._bounds[:2]
        if self.size < tuning.current.lane_min_spans or not self._equal_means_same:
            return None
        if not (isinstance(starts, range) and isinstance(stops, range)):
            return None
        if starts.step != stops.step or not all(isinstance(rank, int) for rank in ranks):
            return None
        return period_of_answers(self._column.values, stops.start - starts.start)

    def _lane_passes(self, ranks: list[Whole]) -> list[tuple[int, int]]:
        """Which runs of the ranks lanes find together; none if lanes cannot, or would be slower.

        Lanes need every span with an answer to be a whole window of one width, without a hole.
        """
        sizes, width = tuning.current, self.counts
        if self.size < sizes.lane_min_spans or not isinstance(width, int):
            return []
        if (dtype := _lane_type(self.dtype)) is None:
            return []
        fixed = [rank for rank in ranks if isinstance(rank, int) and 0 <= rank < width]
        if len(fixed) < len(ranks) or not self._is_never_longer(width):
            return []
        passes = _in_pairs(fixed)
        cells = [_list_entries(width, fixed[first], fixed[stop - 1]) for first, stop in passes]
        lanes = native.kernels.vector_bytes // dtype.itemsize
        blocks = max(len(self._column.values) / width, lanes)
        is_quicker = sum(cells) * blocks * _cost_of(dtype) <= sizes.lane_cells * self.size
        return passes if is_quicker and max(cells) <= sizes.lane_memory else []

    def _is_never_longer(self, width: int) -> bool:
        lengths = self._bounds.lengths()
        return bool((lengths if isinstance(lengths, int) else lengths.max()) == width)

    def _run_lanes(self, rank: int, outs: list[Array]) -> None:
        values = self._column.values.astype(_lane_type(self.dtype), copy=False)
        width, starts = cast("int", self.counts), self._bounds.starts
        windows = len(values) - width + 1
        if isinstance(starts, range) and starts == range(windows) and values.dtype == self.dtype:
            return native.kernels.lanes(native.series(values), width, rank, outs)
        found = [np.empty(windows, values.dtype) for _ in outs]
        native.kernels.lanes(native.series(values), width, rank, found)
        for answers, out in zip(found, outs, strict=True):
            if isinstance(starts, range) and starts[-1] < windows:
                out[:] = answers[starts.start : starts.stop : starts.step]
            else:
                out[:] = answers.take(spelled_out(starts), mode="clip")
        return None

    def _sign_zeros(self, ranks: list[int], outs: list[Array]) -> None:
        """Lanes cannot tell 0.0 from -0.0, so the answers that are zero are selected again."""
        for rank, out in zip(ranks, outs, strict=True):
            zeros = np.flatnonzero(out == 0)
            starts, stops = (picked(numbers, zeros) for numbers in self._bounds[:2])
            signed = np.empty(len(zeros), self.dtype)
            self._structure.select(starts, stops, [rank], [signed], False)
            out[zeros] = signed


def _in_pairs(ranks: list[int]) -> list[tuple[int, int]]:
    """Runs [first, stop) of the list that each hold one rank, or two neighbouring ones."""
    runs, first = [], 0
    while first < len(ranks):
        is_pair = first + 1 < len(ranks) and ranks[first + 1] == ranks[first] + 1
        runs.append((first, first + (2 if is_pair else 1)))
        first = runs[-1][1]
    return runs


def _list_entries(width: int, lowest: int, highest: int) -> int:
    """What lanes compute for a block: about rank * (width - rank) entries, and the lists' ends."""
    return (highest + 3) * (width - lowest + 2)


def _cost_of(dtype: DType) -> float:
    """A list entry's cost beside a float64's. Only AVX-512 has a quick minimum of int64s."""
    is_slow = dtype.itemsize == 8 and dtype.kind != "f" and native.kernels.vector_bytes < 64
    return 2.5 if is_slow else dtype.itemsize / 8


def _lane_type(dtype: DType) -> DType | None:
    """Lanes hold floats, and signed integers of 32 or 64 bits."""
    if dtype.kind in "fmM":
        return dtype
    wide = np.promote_types(dtype, np.int32)
    return wide if wide.kind == "i" else None
