"""Tunings that send all they can to one kernel, and a way to see which kernels ran."""

from contextlib import contextmanager

from ordstat._engines import native

# In the order of their bits in cpp/windows/selector.hpp.
KERNELS = [
    "constant",
    "extremes",
    "comparisons",
    "lanes",
    "short spans",
    "histogram",
    "tiles",
    "sorted windows",
    "line extremes",
    "running extremes",
    "quickselect",
    "running totals",
]
_ONLY_TILES = {
    "lane_memory": 0,
    "short_span": 0,
    "sorted_width": 0,
    "histogram_cells": 0,
    "extreme_width": 0,
    "lane_line": 0,
    "compared_vectors": 0,
    "copied_span": 0,
    "tile_cost": 10**9,
}
FORCED = {
    "tiles": _ONLY_TILES,
    "lanes": _ONLY_TILES | {"lane_memory": 10**6},
    "short spans": _ONLY_TILES | {"short_span": 32},
    "sorted windows": _ONLY_TILES | {"sorted_width": 10**6},
    "histogram": _ONLY_TILES | {"histogram_cells": 1 << 16},
    "extremes": _ONLY_TILES | {"extreme_width": 1 << 27, "padded_width": 1 << 27},
    "line extremes": _ONLY_TILES | {"extreme_width": 1 << 27, "lane_line": 1 << 20},
    "running extremes": _ONLY_TILES | {"extreme_width": 1 << 27, "padded_width": 0},
    "quickselect": _ONLY_TILES | {"copied_span": 40},
    "comparisons": _ONLY_TILES | {"compared_vectors": 10**6},
}


@contextmanager
def kernels_that_run():
    """A set that fills with the names of the sliding kernels that are used meanwhile."""
    used = set()
    watched = [
        (native.kernels.WindowKernel, "run", lambda self, result: result[2]),
        (native.kernels.BucketKernel, "run", lambda self, result: result[2]),
        (native.kernels.Buckets, "select", lambda self, result: result),
        (native.kernels.Sliding, "select", lambda self, result: self.kernels_used),
        (native.kernels.Sliding, "deviations", lambda self, result: self.kernels_used),
    ]
    originals = [getattr(owner, name) for owner, name, _ in watched]

    def watching(original, bits_of):
        def call(self, *arguments):
            result = original(self, *arguments)
            used.update(name for i, name in enumerate(KERNELS) if bits_of(self, result) >> i & 1)
            return result

        return call

    for (owner, name, bits_of), original in zip(watched, originals, strict=True):
        setattr(owner, name, watching(original, bits_of))
    try:
        yield used
    finally:
        for (owner, name, _), original in zip(watched, originals, strict=True):
            setattr(owner, name, original)
