"""Filters of images and volumes, drawn at random, and each library's call for them.

The images are scikit-image's sample photographs, which are in the public domain or under CC0, with
synthetic noise. A volume is a stack of crops that drift over one.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from importlib.util import find_spec
from operator import methodcaller
from typing import Any

import numpy as np
from scipy import ndimage

import ordstat
from benchmarks.data import Array
from benchmarks.measure import OURS, Call, Check, agree
from benchmarks.workloads import QUANTILES, log_uniform

PHOTOGRAPHS = ("camera", "astronaut", "coffee", "hubble_deep_field")
STATISTICS = {"median": 0.6, "quantile": 0.2, "minimum": 0.1, "maximum": 0.1}
WINDOWS = {"square": 0.45, "rectangle": 0.1, "disk": 0.15, "ring": 0.1, "cube": 0.2}
DTYPES = ("uint8", "uint16", "float32", "float64")
WIDTHS, CUBE_WIDTHS, PIXELS = (3, 52), (3, 10), (50_000, 2_000_000)
MOST_STEPS = 60_000_000
"""Pixels times a window's cells, at most: SciPy takes about a second for so many."""


@dataclass(frozen=True)
class Filter:
    """The value of one rank in each window of an image or a volume. `seed` settles the values."""

    statistic: str
    window: str
    widths: tuple[int, ...]
    dtype: str
    shape: tuple[int, ...]
    q: float = 0.5
    photograph: str = PHOTOGRAPHS[0]
    noise: float = 5.0
    """Its standard deviation, where white is 255."""
    bits: int = 16
    """How many of a uint16's are used."""
    seed: int = 0

    def __str__(self) -> str:
        statistic = f"quantile({self.q})" if self.statistic == "quantile" else self.statistic
        widths, shape = ("x".join(map(str, each)) for each in (self.widths, self.shape))
        return f"{statistic}, {self.window} of {widths}, {shape} {self.dtype}"

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def shrunk(self, divisor: float) -> "Filter":
        """The same on about 1 / ``divisor`` of the pixels, but with some whole windows left."""
        share = divisor ** (-1 / len(self.shape))
        sides = zip(self.shape, self.widths, strict=True)
        return replace(self, shape=tuple(max(round(n * share), w + 2) for n, w in sides))

    def footprint(self) -> Array:
        if self.window not in ("disk", "ring"):
            return np.ones(self.widths, bool)
        radius = self.widths[0] // 2
        distances = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1])
        return (distances <= radius) & ((distances > radius // 2) | (self.window == "disk"))

    def rank(self) -> int:
        cells = int(self.footprint().sum())
        return {"minimum": 0, "maximum": cells - 1}.get(self.statistic, int(self.q * cells))

    def values(self) -> Array:
        rng, (*frames, height, width) = np.random.default_rng(self.seed), self.shape
        depth, (top, left) = math.prod(frames), rng.integers(400, size=2)
        reach = (0, top + depth + height), (0, left + depth + width)
        scene = np.pad(_grey(self.photograph), reach, "symmetric")[top:, left:]
        crops = np.array([scene[i : i + height, i // 2 : i // 2 + width] for i in range(depth)])
        noisy = crops.reshape(self.shape) + rng.normal(0, self.noise, self.shape)
        if self.dtype.startswith("float"):
            return noisy.astype(self.dtype)
        white = 255 if self.dtype == "uint8" else 2**self.bits - 1
        return np.clip(noisy * (white / 255), 0, white).astype(self.dtype)


@cache
def _grey(name: str) -> Array:
    import skimage.data

    photograph = getattr(skimage.data, name)()
    return photograph.mean(axis=2) if photograph.ndim == 3 else photograph.astype(float)


def draw(seed: int, count: int) -> list[Filter]:
    rng = np.random.default_rng([seed, len(WINDOWS)])
    return [_filter(rng) for _ in range(count)]


def _filter(rng: np.random.Generator) -> Filter:
    statistic, window = (
        str(rng.choice(list(odds), p=list(odds.values()))) for odds in (STATISTICS, WINDOWS)
    )
    least, most = CUBE_WIDTHS if window == "cube" else WIDTHS
    first, second = ((log_uniform(rng, least, most) - 1) | 1 for _ in range(2))
    widths = {"rectangle": (first, second), "cube": (first,) * 3}.get(window, (first, first))
    pixels = log_uniform(rng, *PIXELS)
    if statistic in ("median", "quantile") or window in ("disk", "ring"):
        pixels = min(pixels, MOST_STEPS // math.prod(widths))
    stretches = 2 ** rng.uniform(-0.5, 0.5, len(widths))
    sides = stretches * (pixels / stretches.prod()) ** (1 / len(widths))
    return Filter(
        statistic,
        window,
        widths,
        dtype=str(rng.choice(DTYPES)),
        shape=tuple(map(round, sides)),
        q=float(rng.choice(QUANTILES)) if statistic == "quantile" else 0.5,
        photograph=str(rng.choice(PHOTOGRAPHS)),
        noise=float(2 ** rng.uniform(0, 4)),
        bits=int(rng.choice([12, 16])),
        seed=int(rng.integers(2**32)),
    )


def calls_and_check(work: Filter) -> tuple[dict[str, Call], Check]:
    """Ours, and those of the peers that have this filter. All repeat the edge, if they can."""
    values, footprint, rank = work.values(), work.footprint(), work.rank()
    window = {"size": work.widths} if footprint.all() else {"footprint": footprint}
    extremes = {"minimum": methodcaller("min"), "maximum": methodcaller("max")}
    ask = extremes.get(work.statistic, methodcaller("kth", rank))
    calls = {
        OURS: lambda: ask(ordstat.local(values, **window, edges="nearest", threads=1)),
        "SciPy": partial(ndimage.rank_filter, values, rank, **window, mode="nearest"),
        "OpenCV": _opencv(work, values, footprint),
        "DIPlib": _diplib(work, values, footprint) if find_spec("diplib") else None,
        "scikit-image": _scikit_image(work, values, footprint),
    }
    return {name: call for name, call in calls.items() if call}, partial(_agree_inside, work)


def _agree_inside(work: Filter, answers: Mapping[str, Any]) -> None:
    """DIPlib and scikit-image have their own rules at the edges."""
    inside = tuple(slice(w // 2, n - w // 2) for n, w in zip(work.shape, work.widths, strict=True))
    agree({name: np.asarray(answer)[inside] for name, answer in answers.items()})
    agree({name: answers[name] for name in (OURS, "SciPy", "OpenCV") if name in answers})


def _opencv(work: Filter, values: Array, footprint: Array) -> Call | None:
    import cv2

    cv2.setNumThreads(1)
    if work.statistic in ("minimum", "maximum") and values.ndim == 2:
        extreme = cv2.erode if work.statistic == "minimum" else cv2.dilate
        return partial(extreme, values, footprint.astype(np.uint8), borderType=cv2.BORDER_REPLICATE)
    widest = {"uint8": 255, "uint16": 5, "float32": 5}.get(work.dtype, 0)
    is_square = footprint.all() and work.widths == work.widths[:1] * 2
    if work.statistic == "median" and is_square and work.widths[0] <= widest:
        return partial(cv2.medianBlur, values, work.widths[0])
    return None


def _diplib(work: Filter, values: Array, footprint: Array) -> Call:
    import diplib

    diplib.SetNumberOfThreads(1)
    image = diplib.Image(values, None)
    if footprint.all():
        shape = diplib.SE(work.widths[::-1], "rectangular")
    else:
        shape = diplib.SE(diplib.Image(footprint, None))
    if work.statistic in ("minimum", "maximum"):
        extreme = diplib.Erosion if work.statistic == "minimum" else diplib.Dilation
        return partial(extreme, image, shape)
    return partial(diplib.RankFilter, image, shape, work.rank() + 1)


def _scikit_image(work: Filter, values: Array, footprint: Array) -> Call | None:
    """Its histograms have a bin for each value, so they take only up to 12 bits here."""
    from skimage.filters import rank

    if work.dtype != "uint8" and (work.dtype, work.bits) != ("uint16", 12):
        return None
    if work.statistic != "quantile":
        return partial(getattr(rank, work.statistic), values, footprint)
    share = (work.rank() + 0.5) / footprint.sum()
    return partial(rank.percentile, values, footprint, p0=share) if values.ndim == 2 else None
