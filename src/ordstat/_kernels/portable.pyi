"""The interface of every build of the kernels.

Arrays are one-dimensional, contiguous, aligned and in native byte order. Results are written to
`out`, whose length is the number of spans. Every call checks its bounds.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Integers: TypeAlias = NDArray[np.int64]
_Numbers: TypeAlias = int | range | _Integers  # one for all spans, a progression, or one each

max_length: int
vector_bytes: int
can_run_avx2: bool
can_run_avx512: bool

class Series:
    def __init__(
        self, values: _Array, kind: str, item_size: int, hidden: _Array | None
    ) -> None: ...

class _Structure:
    def count(self, starts: _Numbers, stops: _Numbers, out: _Integers, /) -> None: ...
    def select(
        self,
        starts: _Numbers,
        stops: _Numbers,
        ranks: list[_Numbers],
        outs: list[_Array],
        positions: bool,
        /,
    ) -> None: ...
    def count_at_most(
        self, starts: _Numbers, stops: _Numbers, limits: Series, out: _Integers, /
    ) -> None: ...
    def deviations(self, starts: _Numbers, stops: _Numbers, out: _Array, /) -> None: ...
    def sums(
        self,
        starts: _Numbers,
        stops: _Numbers,
        first_ranks: _Numbers,
        stop_ranks: _Numbers,
        mean: bool,
        out: _Array,
        /,
    ) -> int: ...

class _WindowStructure(_Structure):
    def standing(
        self,
        starts: _Numbers,
        stops: _Numbers,
        positions: _Numbers,
        below: _Integers,
        through: _Integers,
        /,
    ) -> None: ...

class _RangeStructure(_Structure):
    def select_one(self, start: int, stop: int, k: int, /) -> int: ...

class Sliding(_WindowStructure):
    def __init__(
        self,
        series: Series,
        sort_piece: int,
        min_counted: int,
        min_tile: int,
        cached_tile: int,
        min_band_width: int,
        band_sigmas: int,
        /,
    ) -> None: ...
    @staticmethod
    def tile_size(width: int, min_tile: int, cached_tile: int, /) -> int: ...

class Wavelet(_RangeStructure):
    def __init__(self, series: Series, sort_piece: int, /) -> None: ...

class Grid(_RangeStructure):
    def __init__(
        self, series: Series, block_size: int, bucket_size: int, sort_piece: int, /
    ) -> None: ...
    def remove(self, position: int, /) -> None: ...
    def insert(self, position: int, /) -> bool: ...
    def is_sound(self) -> bool: ...

class Treap(_WindowStructure):
    def __init__(self, ring: Series, /) -> None: ...
    def is_sound(self) -> bool: ...

def lanes(series: Series, width: int, rank: int, outs: list[_Array], /) -> None: ...
def survey(series: Series, /) -> tuple[bool, bool, bool]: ...
def interpolate(low: Series, high: _Array, fractions: float | _Array, out: _Array, /) -> None: ...
def reach(
    keys: _Integers, needles: _Integers, lows: _Numbers, highs: _Numbers, out: _Integers, /
) -> None: ...
def order(series: Series, sort_piece: int, out: _Integers, /) -> int: ...
def parse_integers(text: bytes, /) -> tuple[_Integers, int]: ...
def format_integers(values: _Integers, blank: _Array | None = None, word: bytes = b"") -> bytes: ...
