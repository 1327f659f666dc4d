"""Bins: the rows of each group, cut where their coordinates cross an edge.

The bins that have rows are found from the rows, so the empty ones between them cost nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ordstat._core.column import INT64, Array, Column, Integers
from ordstat._engines import native, tuning
from ordstat._engines.block import concatenated_ranges
from ordstat._engines.grouping import in_pieces
from ordstat._inputs.keys import Key
from ordstat._spans.buckets.binning import Binning
from ordstat._spans.buckets.bucket_set import BucketSet, OrderedIntervals, Partition
from ordstat._spans.coordinates import keys_of, span_of
from ordstat._spans.row_order import RowOrder, group_numbers, order_rows
from ordstat._spans.span_set import Labels
from ordstat._spans.unclear import require_clear_months_of_bins

Side: TypeAlias = Literal["left", "right"]
Empty: TypeAlias = Literal["drop", "keep"]

MOST_EMPTY_BINS = 50_000_000


class BinOptions(NamedTuple):
    window: Any
    """As the caller gave it, or None."""
    closed: str
    label: str
    empty: str
    per_row: bool
    """Whether the answers go to the rows, so that just the bins which have rows are wanted."""


def bins_of(
    length: int,
    by: Key | None,
    keys: list[Key],
    read_binning: Callable[[Column], Binning],
    options: BinOptions,
) -> BucketSet:
    """Without `by`, a row's coordinate is its number within its group."""
    column = by.column() if by else None
    order = order_rows(length, column, group_numbers(keys, in_order=True) if keys else None)
    at: Callable[[slice | Integers], Array]
    if column is None:
        at, ends = partial(_row_numbers, order), Column(np.array([0, length]))
    else:
        at = order.reader_of(column.values)
        outer = np.append(order.offsets[:-1], order.offsets[1:] - 1) if order.grouped else slice(0)
        ends = Column(span_of(Column(at(outer))), None, column.measure)
    binning = read_binning(ends)
    if column is not None:
        first_held = partial(binning.first_held, closed=options.closed)
        require_clear_months_of_bins(options.window, column, first_held)
    return _Cutter(binning, order, at, keys, by and by.name, options).buckets()


def _row_numbers(order: RowOrder, indices: slice | Integers) -> Array:
    rows: Integers = np.r_[indices]
    return rows - order.limits(rows)[0]


class _Cutter(NamedTuple):
    binning: Binning
    order: RowOrder
    by_at: Callable[[slice | Integers], Array]
    """The coordinates at some sorted indices."""
    keys: list[Key]
    name: object
    options: BinOptions

    def buckets(self) -> BucketSet:
        order, options = self.order, self.options
        cuts = self._cuts()
        numbers = np.empty(len(cuts) - 1, INT64)
        for piece in in_pieces(len(numbers)):
            numbers[piece] = self.binning.edges.number(self._coordinates(cuts[piece]))
        starts, stops = cuts[:-1], cuts[1:]
        have_window, adds_none = (
            options.window is not None,
            options.per_row or options.empty == "drop",
        )
        if not order.grouped or (adds_none and not have_window):
            labels = self._labels(self._groups_at(starts if self.keys else starts[:0]), numbers)
            return BucketSet(order, Partition(order, labels, cuts), cuts, have_window=have_window)
        groups = self._groups_at(starts)
        if not options.per_row:
            groups, numbers = self._with_empty_bins(groups, numbers)
        starts, stops = self._bounds(groups, numbers)
        kept = slice(None) if options.per_row or options.empty == "keep" else starts < stops
        groups, numbers, starts, stops = (x[kept] for x in (groups, numbers, starts, stops))
        spans = OrderedIntervals(order, starts, stops, self._labels(groups, numbers))
        return BucketSet(order, spans, cuts, have_window=have_window)

    def _groups_at(self, indices: Integers) -> Integers:
        return self.order.offsets[1:].searchsorted(indices, "right")

    def _coordinates(self, indices: slice | Integers) -> Array:
        """Of the rows at these sorted indices. If bins are closed right, each is just below."""
        coordinates = self.binning.coordinates(self.by_at(indices))
        is_right = self.options.closed == "right"
        return self.binning.just_below(coordinates) if is_right else coordinates

    def _cuts(self) -> Integers:
        """The sorted index at which each bin that has rows begins, and where the last ends."""
        rows = self.order.grouped
        cuts = map(self._cuts_after, in_pieces(rows - 1, self._rows_at_once()))
        return np.concatenate([[0], *cuts, np.full(min(rows, 1), rows)])

    def _rows_at_once(self) -> int:
        """More if they are read where they lie: one series in order, in bins closed on the left."""
        order, size = self.order, tuning.current.window_batch
        is_view = order.is_as_given and len(order.offsets) == 2 and self.options.closed == "left"
        return 8 * size if is_view else size

    def _cuts_after(self, piece: slice) -> Array:
        """Those that follow one of these rows."""
        bins, offsets = self.binning.edges, self.order.offsets
        coordinates = self._coordinates(slice(piece.start, piece.stop + 1))
        groups = offsets[slice(*offsets.searchsorted([piece.start, piece.stop], "right"))]
        first, last = map(int, bins.number(coordinates[[0, -1]]))
        if len(groups) or 16 * (last - first) > len(coordinates):
            numbers = bins.number(coordinates)
            is_last = numbers[1:] != numbers[:-1]
            is_last[groups - piece.start - 1] = True
            return np.flatnonzero(is_last) + int(piece.start + 1)
        edges = keys_of(bins.edge(np.arange(first, last) + 1))  # few, so look for them
        found = np.empty(len(edges), INT64)
        native.kernels.search_sorted(keys_of(coordinates), edges, 0, len(coordinates), found)
        return found[found > np.concatenate([[0], found[:-1]])] + int(piece.start)

    def _with_empty_bins(self, groups: Integers, numbers: Integers) -> tuple[Integers, Integers]:
        """Each bin is followed by the empty ones that are kept, or whose window may reach it."""
        bins = self.binning.edges
        lasts = np.where(np.diff(groups, append=-1) == 0, np.roll(numbers, -1) - 1, numbers)
        if self.options.empty == "drop":
            lasts = np.minimum(
                lasts, bins.number(bins.edge(numbers + 1) + self.binning.longest_window)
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
        bins, offsets = self.binning.edges, self.order.offsets
        keys = np.empty(self.order.grouped, INT64)
        for piece in in_pieces(len(keys)):
            keys[piece] = keys_of(self._coordinates(piece))
        starts, stops = np.empty((2, len(numbers)), INT64)
        start_of = bins.edge if self.options.window is None else self.binning.window_starts
        for piece in in_pieces(len(numbers)):
            lows, highs = offsets[groups[piece]], offsets[groups[piece] + 1]
            for edges, out in (
                (start_of(numbers[piece]), starts),
                (bins.edge(numbers[piece] + 1), stops),
            ):
                native.kernels.search_sorted(keys, keys_of(edges), lows, highs, out[piece])
        return np.minimum(starts, stops, out=starts), stops

    def _labels(self, groups: Integers, numbers: Integers) -> Labels:
        """For the bins with these numbers, which their edges overwrite."""
        bins, side = self.binning.edges, self.options.label == "right"
        edges = numbers.view(bins.edge(numbers[:0]).dtype)
        for piece in in_pieces(len(numbers)):
            edges[piece] = self.binning.labelling_edges(numbers[piece] + side)
        keys = [key.take(self.order.row_of_each_group()[groups]) for key in self.keys]
        keys.append(Key(self.name, self.binning.labels(edges)))
        return Labels((len(edges),), keys=tuple(keys), has_bins=True)
