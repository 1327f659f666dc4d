"""The sizes at which the engines change their ways. No answer depends on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Tuning(NamedTuple):
    window_batch: int = 1 << 17
    """Windows in a block: enough to hide Python's share, few enough to stay in cache."""
    cached_batch: int = 1 << 14
    """Small windows that a kernel answers together, so that its arrays stay in cache."""
    range_batch: int = 1 << 14
    """Ranges in a block for an index."""
    short_series: int = 1 << 12
    """Up to this length a series is one block, ends and all."""
    min_tile: int = 64
    """Fewest values that are sorted together: a cursor sees so many ranks at once."""
    cached_tile: int = 1 << 15
    """Up to this length a tile holds at least four windows, and beyond it three."""
    min_band_width: int = 400
    """Narrowest window for which a tile may sort only a band of its values."""
    band_sigmas: int = 2
    """How much room a band leaves for chance. With too little, tiles are sorted twice."""
    sort_piece: int = 1 << 20
    """Most values for one sorting network; more are dealt to parts of an eighth of that."""
    min_counted: int = 3500
    """Fewest values that a counting sort ranks more quickly than the network."""
    tile_cost: int = 9
    """About the nanoseconds a value on tiles, which the other kernels have to beat."""
    lane_memory: int = 1 << 14
    """Most list entries that lanes may keep."""
    shortlist_steps: int = 36
    """Most loads and comparisons for a vector of windows at which a shortlist beats the lists."""
    percent_again: int = 33
    """If fewer windows are short, lanes answer all as if full, and those are answered again."""
    short_span: int = 32
    """Longest span that is sorted whole in a lane. There is no network for more than 32."""
    sorted_width: int = 400
    """Widest window that short lines keep sorted, a lane each."""
    histogram_cells: int = 1 << 16
    """Widest range of integers that is counted in a histogram."""
    extreme_width: int = 1 << 27
    """Widest window for the kernel of extremes, whose positions have 32 bits."""
    lane_line: int = 1 << 11
    """Longest line that gets a lane of its own for its extremes."""
    padded_width: int = 1 << 14
    """Widest window of extremes for which a line is padded, rather than run from its edges."""
    compared_vectors: int = 64
    """Most vectors that a window may fill, if a row's rank is to be found by comparisons."""
    running_moves: int = 4
    """How many values for each row may cross the ends of a running sum before it is given up."""
    copied_span: int = 1 << 15
    """Longest span that quickselect copies whole, and not only in bands. 0 switches it off."""
    most_passes: int = 100
    """Most limits that are counted in a pass each. With 0, extremes and means are sorted too."""
    folded_rows: int = 1 << 15
    """Most rows that a pass adds up in single words, before it carries."""
    scattered_groups: int = 1 << 17
    """Most groups that a pass keeps a state for, so that their rows need no order."""
    shared_values: int = 1 << 18
    """Fewest values of one pass that are worth a thread."""
    network_cells: int = 49
    """Most cells of a window of several dimensions for a network. There is none for more."""
    flat_tile: int = 1 << 17
    """About the bytes of a tile for a network or a fold, which should stay in cache."""
    walked_tile: int = 15
    """About how many windows a side of a walk's tile has, over the square root of their width."""
    min_reordered: int = 2
    """Fewest rows that are copied into the order of their groups."""
    direct_rounds: int = 3
    """An index costs about as much to build as sorting its values this many times."""
    min_block: int = 64
    """Fewest positions in a block of an edited sequence. A table of runs has blocks twice that."""
    min_ring: int = 64
    """Fewest slots that a stream keeps."""
    fanout: int = 64
    """Most entries in a node of a stream's tree or of a tree of runs, from 6 to 64."""


current = Tuning()
on_change: list[Callable[[], None]] = []
"""These drop what was made for other sizes, or for another instruction set."""

SHRUNK = {
    "window_batch": 16,
    "cached_batch": 8,
    "range_batch": 4,
    "short_series": 6,
    "min_tile": 4,
    "cached_tile": 4,
    "min_band_width": 2,
    "band_sigmas": 0,
    "sort_piece": 16,
    "min_counted": 2,
    "padded_width": 8,
    "copied_span": 40,
    "folded_rows": 5,
    "scattered_groups": 6,
    "shared_values": 7,
    "network_cells": 12,
    "flat_tile": 1,
    "walked_tile": 1,
    "direct_rounds": 1,
    "min_block": 1,
    "min_ring": 1,
    "fanout": 6,
}
"""Sizes that let tiny inputs reach every path."""


@contextmanager
def override(**sizes: int) -> Iterator[None]:
    """Change some sizes for a while, in every thread."""
    global current
    before, current = current, current._replace(**sizes)
    try:
        note_change()
        yield
    finally:
        current = before
        note_change()


def note_change() -> None:
    for drop in on_change:
        drop()
