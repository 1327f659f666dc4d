"""The window widths at which ordstat changes kernel. They depend on the type and the processor."""

from bisect import bisect_left

import numpy as np

from benchmarks import data
from ordstat._engines import native, tuning
from ordstat._engines.choice import RegularWork, Workload, choose_engine

ODD_WIDTHS = range(3, 2_001, 2)
# Tiles double where seven widths pass a power of two, or three widths once they are long, and
# overlap most just before that. From the second of these changes on they are ranked by counting.
TILE_CHANGES = (145, 147, 291, 293, 1_169, 1_171, 10_921, 10_923, 43_689, 43_691)


def widths_either_side(n: int) -> set[int]:
    """Odd widths just below and just above each change, for the median of n values."""
    widths = set(TILE_CHANGES)
    for dtype in data.DTYPES:
        change = _first_on_tiles(n, dtype)
        widths.update(ODD_WIDTHS[max(change - 1, 0) : change + 1])
    return widths


def _first_on_tiles(n: int, dtype: str) -> int:
    """Asked of the library's own choice, so that it follows any retuning."""

    def is_on_tiles(width: int) -> bool:
        work = Workload(np.dtype(dtype), n, n, regular=RegularWork(width, 1, [width // 2]))
        return choose_engine(work, tuning.current, native.kernels.vector_bytes).kernel == "tiles"

    return bisect_left(ODD_WIDTHS, True, key=is_on_tiles)
