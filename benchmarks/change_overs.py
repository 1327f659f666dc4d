"""The window widths at which ordstat changes kernel. They depend on the type and the processor."""

from bisect import bisect_left
from unittest import mock

import ordstat
from benchmarks import data
from ordstat._engines import native

ODD_WIDTHS = range(3, 2_001, 2)
# Tiles double where seven widths pass a power of two, or three widths once they are long, and
# overlap most just before that. From the second of these changes on they are ranked by counting.
TILE_CHANGES = (145, 147, 291, 293, 1_169, 1_171, 10_921, 10_923, 43_689, 43_691)


def widths_either_side(n: int) -> set[int]:
    """Odd widths just below and just above each change, for the median of n values."""
    widths = set(TILE_CHANGES)
    for dtype in data.DTYPES:
        change = _first_on_tiles(data.series("noise", n, dtype))
        widths.update(ODD_WIDTHS[max(change - 1, 0) : change + 1])
    return widths


def _first_on_tiles(values: data.Array) -> int:
    """Found by watching the kernel for small windows, so that it follows any retuning."""

    def is_on_tiles(width: int) -> bool:
        with mock.patch.object(native.kernels, "lanes", wraps=native.kernels.lanes) as lanes:
            ordstat.rolling(values, width, threads=1).median()
        return not lanes.called

    return bisect_left(ODD_WIDTHS, True, key=is_on_tiles)
