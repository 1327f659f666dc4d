"""Bins: the rows of each group, cut where their coordinates cross the edges of a grid.

The bins that have rows are found from the rows, so the empty ones between them cost nothing.
"""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ordstat._engines import native
from ordstat._engines.block import concatenated_ranges
from ordstat._engines.sorting import in_pieces
from ordstat._spans.binning import Binning
from ordstat._spans.buckets import BucketSet
from ordstat._spans.coordinates import keys_of
from ordstat._spans.groups import group_numbers
from ordstat._spans.intervals import Intervals
from ordstat._spans.row_order import RowOrder, order_rows
from ordstat._spans.span_set import Labels
from ordstat._values.column import INT64, Array, Integers
from ordstat._values.keys import Key

Side: TypeAlias = Literal["left", "right"]
Empty: TypeAlias = Literal["drop", "keep"]

MOST_EMPTY_BINS = 50_000_000


class BinOptions(NamedTuple):
    counts_rows: bool
    """Whether a row's coordinate is its number within its group."""
    has_window: bool
    closed: str
    label: str
    empty: str


def bins_of(
    length: int, binning: Binning, keys: list[Key], name: object, options: BinOptions
) -> BucketSet:
    """`name` is that of the bins' own key."""
    by = None if options.counts_rows else binning.by
    order = order_rows(length, by, group_numbers(keys, in_order=True) if keys else None).listed()
    return _Cutter(binning, order, keys, name, options).buckets()


class _Cutter(NamedTuple):
    binning: Binning
    order: RowOrder
    keys: list[Key]
    name: object
    options: BinOptions

    def buckets(self) -> BucketSet:
        order, options = self.order, self.options
        offsets = self._cuts()
        numbers = np.empty(len(offsets) - 1, INT64)
        for piece in in_pieces(len(numbers)):
            numbers[piece] = self._numbers(offsets[piece])
        occupied = RowOrder(
            order.length, offsets if order.grouped else order.offsets, positions=order.positions
        )
        if not order.grouped or not (options.has_window or options.empty == "keep"):
            return BucketSet.of_order(occupied, self._labels(offsets[:-1], numbers))

        groups, numbers = self._with_empty_bins(
            order.offsets.searchsorted(offsets[:-1], "right") - 1, numbers
        )
        starts, stops = self._bounds(groups, numbers)
        if options.empty == "drop":
            kept = starts < stops
            groups, numbers, starts, stops = groups[kept], numbers[kept], starts[kept], stops[kept]
        spans = Intervals(
            order.source(), starts, stops, self._labels(order.offsets[groups], numbers)
        )
        return BucketSet(occupied, spans, has_window=options.has_window)

    def _coordinates(self, indices: slice | Integers) -> Array:
        """Of the rows at these sorted indices. If bins are closed right, each is just below."""
        order, binning = self.order, self.binning
        if self.options.counts_rows:
            rows = np.r_[indices]
            coordinates = rows - order.limits(rows)[0]
        else:
            rows = indices if order.positions is None else order.positions[indices]
            coordinates = binning.coordinates(binning.by.values[rows])
        return binning.just_below(coordinates) if self.options.closed == "right" else coordinates

    def _numbers(self, indices: slice | Integers) -> Integers:
        return self.binning.grid.number(self._coordinates(indices))

    def _cuts(self) -> Integers:
        """The sorted index at which each bin that has rows begins, and where the last ends."""
        begins = np.zeros(self.order.grouped + 1, bool)
        for piece in in_pieces(self.order.grouped - 1):
            numbers = self._numbers(slice(piece.start, piece.stop + 1))
            np.not_equal(numbers[1:], numbers[:-1], out=begins[1:][piece])
        begins[self.order.offsets] = True
        return np.flatnonzero(begins)

    def _with_empty_bins(self, groups: Integers, numbers: Integers) -> tuple[Integers, Integers]:
        """Each bin is followed by the empty ones that are kept, or whose window may reach it."""
        grid = self.binning.grid
        lasts = np.where(np.diff(groups, append=-1) == 0, np.roll(numbers, -1) - 1, numbers)
        if self.options.empty == "drop":
            lasts = np.minimum(
                lasts, grid.number(grid.edge(numbers + 1) + self.binning.longest_window)
            )
        empties = (lasts - numbers).view(np.uint64).sum(dtype=float)
        if empties > MOST_EMPTY_BINS:
            cause = "empty='keep'" if self.options.empty == "keep" else "the window"
            raise ValueError(
                f"{cause} needs about {empties:,.0f} bins that have no row, and at most "
                f"{MOST_EMPTY_BINS:,} are allowed; look for a stray time, or take longer bins"
            )
        counts = lasts - numbers + 1
        return np.repeat(groups, counts), concatenated_ranges(numbers, counts)[0]

    def _bounds(self, groups: Integers, numbers: Integers) -> tuple[Integers, Integers]:
        """The sorted indices at which the spans of these bins start and stop."""
        grid, offsets = self.binning.grid, self.order.offsets
        keys = np.empty(self.order.grouped, INT64)
        for piece in in_pieces(len(keys)):
            keys[piece] = keys_of(self._coordinates(piece))
        starts, stops = np.empty((2, len(numbers)), INT64)
        start_of = self.binning.window_starts if self.options.has_window else grid.edge
        for piece in in_pieces(len(numbers)):
            lows, highs = offsets[groups[piece]], offsets[groups[piece] + 1]
            for edges, out in (
                (start_of(numbers[piece]), starts),
                (grid.edge(numbers[piece] + 1), stops),
            ):
                native.kernels.search_sorted(keys, keys_of(edges), lows, highs, out[piece])
        return np.minimum(starts, stops, out=starts), stops

    def _labels(self, indices: Integers, numbers: Integers) -> Labels:
        """For bins with these numbers, in the groups of the rows at these sorted indices."""
        grid, side = self.binning.grid, self.options.label == "right"
        edges = numbers.view(grid.edge(numbers[:0]).dtype)
        for piece in in_pieces(len(numbers)):
            edges[piece] = grid.edge(numbers[piece] + side)
        groups = (key.take(self.order.positions_at(indices)) for key in self.keys)
        return Labels(
            (len(edges),), keys=(*groups, Key(self.name, self.binning.labels(edges))), has_bins=True
        )
