"""Statistics that a field has its own tool for, against that tool."""

import warnings
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.data import Array
from benchmarks.measure import NS_A_VALUE, OURS, Call, Check, Scale, agree, naming, race
from benchmarks.results import Result, Section

FRAMES, GROUPS, REGIONS, WIDTH, SLOWEST = 25, 2_000, 100, 250, 10
Case = tuple[str, int, dict[str, Call], Check]
"""Its name, its number of values, the calls, and their check."""

_nearly_agree = partial(agree, relative=1e-5)


def _clipping(scale: Scale, rng: np.random.Generator) -> Iterator[Case]:
    from astropy.stats import sigma_clipped_stats

    def ours(values: Array, axis: int | None, spread: Any) -> list[Array]:
        found = ordstat.along(values, axis, threads=1).sigma_clip(spread=spread)
        return [found[name] for name in ("mean", "median", "std")]

    def medians_agree(answers: Mapping[str, Any]) -> None:
        """astropy adds float32 as float32, so its bounds can take in a few other pixels."""
        agree({name: found[1] for name, found in answers.items()}, relative=1e-4)

    for name, axis, shape in (
        (f"a stack of {FRAMES} images", 0, (FRAMES, scale.size(400), 400)),
        ("one image", None, (scale.size(2_000), 2_000)),
    ):
        sky = rng.normal(1000, 10, shape) + 500 * (rng.random(shape) < 0.01)
        for dtype, spread, theirs in (("float32", "std", "std"), ("float64", "mad", "mad_std")):
            values = sky.astype(dtype)
            calls: dict[str, Call] = {
                OURS: partial(ours, values, axis, spread),
                "astropy": partial(sigma_clipped_stats, values, axis=axis, stdfunc=theirs),
            }
            check = medians_agree if dtype == "float32" else _nearly_agree
            yield f"`sigma_clip` by {spread}, {name} of {dtype}", sky.size, calls, check


def _cross_sections(scale: Scale, rng: np.random.Generator) -> Iterator[Case]:
    import polars as pl

    size, x = scale.size(2_000_000), pl.col("x")
    noise, groups = rng.standard_t(3, size), data.integers(size, scale.size(GROUPS))
    deciles = ((x.rank("min") - 1) * 10 - 1).cast(pl.Int64) // (x.count() - 1)
    by_polars = {
        "`winsorize`": x.clip(x.quantile(0.01, "linear"), x.quantile(0.99, "linear")),
        "`qcut`": pl.when(x == x.min()).then(0).otherwise(deciles),  # quicker than its own `qcut`
        '`rank("dense")`': x.rank("dense"),
    }
    asks = [lambda s: s.winsorize(0.01), lambda s: s.qcut(10), lambda s: s.rank("dense")]
    for order, keys in (("shuffled", groups), ("sorted", np.sort(groups))):
        frame = pl.DataFrame({"g": keys, "x": noise})

        def ours(ask: Any, frame: Any = frame) -> Any:
            return ask(ordstat.grouped(frame, "g", threads=1)["x"])

        def top_rows(frame: Any = frame) -> Any:
            rows = pl.col("index").top_k_by("x", SLOWEST)
            return frame.with_row_index().group_by("g").agg(rows)

        for (name, expression), ask in zip(by_polars.items(), asks, strict=True):
            theirs = partial(lambda f, e: f.select(e.over("g")).to_series(), frame, expression)
            calls: dict[str, Call] = {OURS: partial(ours, ask), "Polars": theirs}
            yield f"{name}, {GROUPS:,} {order} groups", size, calls, _nearly_agree
        calls = {OURS: partial(ours, lambda s: s.arglargest(SLOWEST)), "Polars": top_rows}
        yield f"`arglargest({SLOWEST})`, {GROUPS:,} {order} groups", size, calls, _same_rows


def _same_rows(answers: Mapping[str, Any]) -> None:
    """Polars gives each group's rows in no order."""
    theirs = answers["Polars"].sort("g")["index"].to_list()
    agree({OURS: np.sort(answers[OURS].drop("g").to_numpy()), "Polars": np.sort(theirs)})


def _others(scale: Scale, rng: np.random.Generator) -> Iterator[Case]:
    import bottleneck as bn
    from scipy import ndimage

    walk = rng.normal(size=scale.size(2_000_000)).cumsum()
    calls: dict[str, Call] = {
        OURS: lambda: ordstat.rolling(walk, WIDTH, threads=1).argmax(ago=True),
        "Bottleneck": partial(bn.move_argmax, walk, WIDTH),
    }
    yield f"rows since the maximum of {WIDTH}", len(walk), calls, partial(agree, skip=WIDTH)

    maps = walk.reshape(10, -1, 500)
    zones = np.broadcast_to(np.arange(500) * REGIONS // 500, maps.shape[1:])
    calls = {
        OURS: lambda: ordstat.grouped(maps, zones, threads=1).median(),
        "SciPy": lambda: [ndimage.median(each, zones, range(REGIONS)) for each in maps],
    }
    yield f"medians of {REGIONS} regions of 10 maps", maps.size, calls, _nearly_agree

    def by_numpy(n: int) -> Array:
        return np.sort(np.partition(walk, -n)[-n:])[::-1]

    for n in (1_000, 100_000):
        ours = partial(ordstat.along(walk, threads=1).largest, scale.size(n))
        calls = {OURS: ours, "NumPy": partial(by_numpy, scale.size(n))}
        yield f"`largest({n:_})` of one series", len(walk), calls, agree


def _run(scale: Scale) -> Iterator[Result]:
    rng = np.random.default_rng(scale.seed)
    for cases in (_clipping, _cross_sections, _others):
        for name, size, calls, check in cases(scale, rng):
            with naming(name), warnings.catch_warnings():
                warnings.simplefilter("ignore", RuntimeWarning)
                times = race(calls, check, rounds=scale.rounds, per=size)
            yield Result.of(name, NS_A_VALUE, times)


JOBS = Section(
    "jobs",
    "Sigma clipping, cross-sections, the largest values and regions",
    "2 to 4 million values, on one thread. The sky is noise with cosmic rays in 1% of its pixels.",
    _run,
)
