"""The interface of every build of the kernels.

Arrays are one-dimensional, contiguous, aligned and in native byte order. Results are written to
`out`, whose length is the number of spans. Every call checks its bounds.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ordstat._engines.local.tiles import Layer, Reach
from ordstat._engines.tuning import Tuning

_Array: TypeAlias = NDArray[Any]
_Integers: TypeAlias = NDArray[np.int64]
_IntSequence: TypeAlias = int | range | _Integers  # one for all spans, a progression, or one each

max_length: int
vector_bytes: int

def has_room_for_thread() -> bool: ...

class Job:
    """Once it is given up, kernels raise on the threads that called `help`."""

    def help(self) -> None: ...
    def give_up(self) -> None: ...

class Series:
    def __init__(self, values: _Array, kind: str, item_size: int, mask: _Array | None) -> None: ...
    def __len__(self) -> int: ...

class _Ranked:
    def count_at_most(
        self, starts: _IntSequence, stops: _IntSequence, limits: Series, out: _Integers, /
    ) -> None: ...
    def sums(
        self,
        starts: _IntSequence,
        stops: _IntSequence,
        first_ranks: _IntSequence,
        stop_ranks: _IntSequence,
        mean: bool,
        out: _Array,
        /,
    ) -> int: ...

class _Structure(_Ranked):
    def count(self, starts: _IntSequence, stops: _IntSequence, out: _Integers, /) -> None: ...
    def select(
        self,
        starts: _IntSequence,
        stops: _IntSequence,
        ranks: list[_IntSequence],
        outs: list[_Array],
        positions: bool,
        /,
    ) -> None: ...
    def deviations(self, starts: _IntSequence, stops: _IntSequence, out: _Array, /) -> None: ...

class _WindowStructure(_Structure):
    def rank_of_row(
        self,
        starts: _IntSequence,
        stops: _IntSequence,
        positions: _IntSequence,
        below: _Integers,
        through: _Integers,
        /,
    ) -> None: ...

class Sliding(_WindowStructure):
    def __init__(self, series: Series, tuning: Tuning, /) -> None: ...
    @property
    def has_missing(self) -> bool: ...
    @property
    def kernels_used(self) -> int:
        """A bit for each kernel that the last `select` or `deviations` ran, for tests."""
    def running_counts(
        self, starts: _IntSequence, stops: _IntSequence, limit: Series, out: _Integers, /
    ) -> None: ...
    def running_means(self, starts: _IntSequence, stops: _IntSequence, out: _Array, /) -> None: ...
    def running_sums(self, starts: _IntSequence, stops: _IntSequence, out: _Array, /) -> bool:
        """Returns False if some may not fit their type, or need the wide sums of `sums`."""
    def running_extremes(
        self,
        starts: _IntSequence,
        stops: _IntSequence,
        is_max: bool,
        positions: bool,
        out: _Array,
        /,
    ) -> None: ...
    @staticmethod
    def tile_size(width: int, tuning: Tuning, /) -> int: ...

class PassKernel:
    """It reads any shape and strides, where they lie. The lines lie along the last axis."""

    def __init__(
        self,
        kind: str,
        item_size: int,
        lines: int,
        size: int,
        question: str,
        mark: Series,
        fewest: int,
        propagates: bool,
        tuning: Tuning,
        /,
    ) -> None: ...
    def run(
        self,
        values: _Array,
        mask: _Array | None,
        first_line: int,
        lines: int,
        rows: range | _Integers,
        first: int,
        starts: _IntSequence,
        stops: _IntSequence,
        groups: _Array | None,
        limits: Series | None,
        threads: int,
        out: _Array,
        gaps: _Array | None,
        /,
    ) -> tuple[bool, bool]:
        """Whether it left gaps, and whether it met a missing value."""

class Buckets:
    """Separate spans of a series."""

    def __init__(
        self,
        series: Series,
        starts: _IntSequence,
        stops: _IntSequence,
        size: int,
        threads: int,
        tuning: Tuning,
        /,
    ) -> None: ...
    def count(self, out: _Integers, /) -> None: ...
    def select(self, ranks: list[_IntSequence], outs: list[_Array], positions: bool, /) -> int:
        """Returns a bit for each kernel that it ran, for tests."""
    def deviations(
        self, counts: _IntSequence, lows: Series, highs: Series, out: _Array, /
    ) -> None: ...
    def sums(
        self,
        counts: _IntSequence,
        first_ranks: _IntSequence,
        stop_ranks: _IntSequence,
        mean: bool,
        out: _Array,
        /,
    ) -> bool:
        """Returns False if some do not fit their type, or need the wide sums of `Sliding`."""
    def ranks(self, ties: float | str, out: _Array, /) -> None:
        """`ties` is a share, "ordinal" or "dense". `out` has an entry for each row."""

class WindowKernel:
    """Unlike the rest, it reads values and a mask of any shape and strides."""

    def __init__(
        self,
        *,
        kind: str,
        item_size: int,
        axis: int,
        lines: int,
        length: int,
        first_start: int,
        step: int,
        size: int,
        width: int,
        own: int,
        head: _Integers | None,
        tail: _Integers | None,
        propagates: bool,
        layers: list[tuple[int, float, tuple[_Array, _Array, _Array] | Series | None]],
        gives: str,
        tuning: Tuning,
        interleaved: int = 1,
    ) -> None:
        """The answers of `interleaved` lines lie side by side, as along an axis of a C array."""
    @property
    def blocks(self) -> int: ...
    def run(
        self,
        values: _Array,
        mask: _Array | None,
        pad: Series | None,
        out: _Array,
        gaps: _Array | None,
        first_block: int,
        stop_block: int,
        /,
    ) -> tuple[bool, bool, int]:
        """Whether it left gaps, whether it met a missing value, and which kernels it used."""

class RankTable:
    """One layer's places, for windows of `most` cells."""

    def __init__(
        self,
        layer: tuple[int, float, tuple[_Array, _Array, _Array] | Series | None],
        most: int,
        gives: str,
        /,
    ) -> None: ...

class LocalKernel:
    """Windows of several dimensions. Their arrays may have any strides."""

    def __init__(
        self,
        kind: str,
        item_size: int,
        is_swapped: bool,
        axes: list[tuple[Reach, _Integers, int]],
        footprint: _Array | None,
        tuning: Tuning,
        /,
    ) -> None:
        """Each axis comes with the cuts between its tiles, and its step for positions."""
    def select(
        self,
        values: _Array,
        mask: _Array | None,
        pad: Series | None,
        layers: list[Layer],
        gives: str,
        propagates: bool,
        method: str,
        gap_mark: Series,
        threads: int,
        /,
    ) -> bool:
        """Whether it left gaps."""
    def count(
        self,
        values: _Array,
        mask: _Array | None,
        pad: Series | None,
        limits: _Array | None,
        out: _Array,
        /,
    ) -> None: ...

class BucketKernel:
    """It too reads any shape and strides. The lines lie along the last axis."""

    def __init__(
        self,
        *,
        kind: str,
        item_size: int,
        lines: int,
        size: int,
        longest: int,
        propagates: bool,
        layers: list[tuple[int, float, tuple[_Array, _Array, _Array] | Series | None]],
        gives: str,
        tuning: Tuning,
    ) -> None: ...
    def run(
        self,
        values: _Array,
        mask: _Array | None,
        first_line: int,
        lines: int,
        rows: range | _Integers,
        first: int,
        starts: _IntSequence,
        stops: _IntSequence,
        out: _Array,
        gaps: _Array | None,
        /,
    ) -> tuple[bool, bool, int]: ...

class Wavelet(_Structure):
    image_version: int
    def __init__(self, series: Series, sort_piece: int, /, threads: int = 1) -> None: ...
    @staticmethod
    def of_image(series: Series, image: Series, present: int, /) -> Wavelet:
        """The tree that has this `image`. A wrong one gives wrong answers, and does no harm."""
    def image(self) -> NDArray[np.uint64]: ...
    @property
    def present(self) -> int: ...
    @property
    def nbytes(self) -> int: ...

class _WeightedStructure:
    """Weights are uint64 or float64."""

    def select(
        self,
        starts: _IntSequence,
        stops: _IntSequence,
        wanted: list[Any],
        outs: list[_Integers],
        /,
    ) -> None:
        """Two positions each: of some repeats and the next, or around some shares.

        Shares come in a tuple, with whether their product with a span's weight may be rounded.
        """
    def deviations(self, starts: _IntSequence, stops: _IntSequence, out: _Array, /) -> None: ...
    def shares(
        self, starts: _IntSequence, stops: _IntSequence, limits: Series, above: bool, out: _Array, /
    ) -> None:
        """Of the weight whose values are not above one limit, or one for each span."""

class WeightedTiles(_WeightedStructure):
    def __init__(
        self, series: Series, weights: Series, tuning: Tuning, threads: int, /
    ) -> None: ...

class WeightedWavelet(_WeightedStructure):
    def __init__(self, tree: Wavelet, weights: Series, /) -> None: ...
    @property
    def nbytes(self) -> int: ...

class _Totals:
    def find(self, starts: _IntSequence, stops: _IntSequence, out: _Array, /) -> None:
        """The means."""
    def totals(self, starts: _IntSequence, stops: _IntSequence, parts: int, out: _Array, /) -> int:
        """The sums, where so many `parts` make a weight of 1. Returns one that overflows, or -1."""

class Means(_Totals):
    def __init__(self, series: Series, weights: Series | None, keeps_totals: bool, /) -> None: ...
    @property
    def nbytes(self) -> int: ...

class Runs:
    def __init__(self, series: Series, lengths: Series, bins: int, block: int, /) -> None: ...
    @property
    def nbytes(self) -> int: ...

class Overlaps(_WeightedStructure, _Totals, _Ranked):
    """Spans of runs, in which the first weighs its head and the last its tail."""

    def __init__(self, runs: Runs, heads: Series, tails: Series, needs_rows: bool, /) -> None:
        """Unless it `needs_rows`, a position may be that of any row with the same value."""

def lengths_of_runs(starts: _Integers, stops: _Integers, are_real: bool, out: _Array, /) -> None:
    """From keys. The lengths are float64 if those are of floats, and else uint64."""

def find_overlaps(
    starts: _Integers, stops: _Integers, are_real: bool, /, *intervals: _Array
) -> None:
    """Reads their lows, highs, group starts and group stops; writes firsts, ends, heads, tails."""

class Slots:
    def __init__(self, length: int, capacity: int, block_size: int, /) -> None: ...
    @property
    def length(self) -> int: ...
    @property
    def is_plain(self) -> bool: ...
    @property
    def next_slot(self) -> int:
        """The one that `insert` will use, or -1 if there is no room."""
    def find(self, position: int, /) -> int:
        """Its slot, or -1. A negative one counts from the end."""
    def to_slots(self, positions: _Integers, /) -> None:
        """In place, and in any shape."""
    def to_positions(self, slots: _Integers, /) -> None: ...
    def list(self, out: NDArray[np.int32], /) -> None: ...
    def insert(self, position: int, /) -> None: ...
    def erase(self, position: int, /) -> None: ...
    def extend(self, count: int, /) -> None: ...

class Grid(_Structure):
    def __init__(
        self, series: Series, slots: Slots, bucket_size: int, sort_piece: int, /
    ) -> None: ...
    def hide(self, slot: int, /) -> None: ...
    def show(self, slot: int, /) -> bool: ...
    def insert(self, position: int, /) -> bool: ...
    def erase(self, position: int, /) -> None: ...
    def is_sound(self) -> bool: ...

class RingWindow(_WindowStructure):
    def __init__(self, ring: Series, fanout: int, /) -> None: ...
    def is_sound(self) -> bool: ...

class PlainValues:
    def __init__(self, dtype: np.dtype[Any], /) -> None: ...
    def is_present(self, value: object, /) -> bool: ...

class Route:
    """Only the types know this base. Each question gives None if it is not for the route."""

    is_open: bool
    def count(self, start: int, stop: int, /) -> Any: ...
    def kth(self, start: int, stop: int, k: object, position: bool, /) -> Any: ...
    def argmax(self, start: int, stop: int, /) -> Any: ...
    def quantile(
        self, start: int, stop: int, q: object, method: object, position: bool, /
    ) -> Any: ...
    def count_below(self, start: int, stop: int, value: object, inclusive: object, /) -> Any: ...
    def mad(self, start: int, stop: int, /) -> Any: ...
    def mean(self, start: int, stop: int, /) -> Any: ...
    def sum(self, start: int, stop: int, k: object, largest: bool, /) -> Any: ...

class Slicer:
    def __init__(self, kind: type, /) -> None: ...
    def cut(self, owner: object, route: object, key: slice, length: int, /) -> Any: ...

class WaveletRoute(Route):
    def __init__(self, tree: Wavelet, types: object, /) -> None: ...

class GridRoute(Route):
    def __init__(self, grid: Grid, types: object, lock: object, /) -> None: ...

class RingRoute(Route):
    def __init__(
        self,
        window: RingWindow,
        types: object,
        lock: object,
        ring: object,
        min_count: int,
        omits_missing: bool,
        holds_now: bool,
        /,
    ) -> None: ...

class RingWriter:
    is_open: bool
    def __init__(self, ring: object, lock: object, rules: object, /) -> None: ...
    def push(self, value: object, at: object, /) -> bool: ...
    def push_at(self, value: object, seconds: int, nanoseconds: int, /) -> bool: ...
    def extend(self, values: object, at: object, /) -> bool: ...
    def extend_at(self, values: object, seconds: object, nanoseconds: object, /) -> bool: ...

def sigma_clip(
    series: Series,
    starts: _IntSequence,
    stops: _IntSequence,
    sigma: float,
    rounds: int,
    per_mad: float,
    origins: _IntSequence,
    tuning: Tuning,
    threads: int,
    out: _Array,
    /,
) -> None:
    """`out` has a row for each span: count, mean, median, std, lower and upper."""

def count_edges_below(
    rows: Series, lengths: _IntSequence, spans: int, edges: Series, out: _Integers, /
) -> None:
    """Adds to `out`. The first edge of every span comes first, then the second, and so on."""

def clip_to_edges(
    rows: Series, lengths: _IntSequence, spans: int, edges: Series, out: _Array, /
) -> None: ...
def sum_both_ways(words: NDArray[np.uint64], out: NDArray[np.uint64], /) -> None: ...
def interpolate(low: Series, high: _Array, fractions: float | _Array, out: _Array, /) -> None: ...
def average(low: Series, high: _Array, out: _Array, /) -> None: ...
def search_sorted(
    keys: _Integers, needles: _Integers, lows: _IntSequence, highs: _IntSequence, out: _Integers, /
) -> None: ...
def nanoseconds_in(seconds: float, /) -> int: ...
def nanoseconds_in_each(seconds: _Array, out: _Integers, /) -> None: ...
def as_written(values: _Array, precision: int, out: _Array, /) -> None: ...
def shift_keys(
    keys: _Integers, shift: float, precision: int, strict: bool, out: _Integers, /
) -> None: ...
def count_billionths(
    weights: _Array, precision: int, out: _Array, are_long: _Array, are_inexact: _Array, /
) -> bool: ...
def order(series: Series, sort_piece: int, out: _Integers, /) -> int: ...
def number_items(items: _Array, item_size: int, out: _Integers, /) -> _Integers: ...
def count_groups(labels: Series, out: NDArray[np.uint32], /) -> _Integers: ...
def is_sorted(series: Series, /) -> bool: ...
def first_rows(groups: _Array, out: _Integers, /) -> None: ...
def deal(groups: NDArray[np.uint32], firsts: _Integers, out: _Integers, /) -> None: ...
def deal_rows(
    values: _Array | None,
    item_size: int,
    groups: NDArray[np.uint32],
    first: int,
    stop: int,
    ends: _Integers,
    backwards: bool,
    out: _Array,
    /,
) -> None: ...
def read_lines(
    values: _Array,
    item_size: int,
    axis: int,
    first_line: int,
    lines: int,
    rows: _IntSequence,
    out: _Array,
    /,
) -> None:
    """The values may have any shape and strides."""

def list_windows(
    values: _Array, corners: _Integers, offsets: _Integers, out: _Array, item_size: int, /
) -> None: ...
def move_rows(
    source: _Array, target: _Array, slots: _Integers, lines: int, to_slots: bool, /
) -> None: ...
def parse_integers(text: bytes, /) -> tuple[_Integers, int]: ...
def format_integers(values: _Integers, blank: _Array | None = None, word: bytes = b"") -> bytes: ...
