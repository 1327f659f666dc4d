"""Everyday work that the sweeps do not draw: groups, times, small integers, robust statistics."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from benchmarks import data
from benchmarks.data import Array
from benchmarks.measure import NS_A_VALUE, OURS, Check, Scale, agree, naming, race
from benchmarks.results import Result, Section
from benchmarks.rivals import HAMPEL_LIMIT, TRIMMED, calls_for
from benchmarks.sections.windows import ROUNDING

SAMPLES = 2_000
SMALL_INTEGERS_WIDTH = 2_001
TRIMMED_WIDTH = 250

_interpolated_agree = partial(agree, tolerance=ROUNDING)


def _everyday(scale: Scale) -> Iterator[Result]:
    noise = data.series("noise", scale.size(data.MILLION))
    for cases in (_groups, _times, _small_integers, _robust):
        yield from cases(scale, noise)


def _timed(
    scale: Scale, case: str, work: str, check: Check, *inputs: Any, baseline: bool = False
) -> Result:
    with naming(case):
        times = race(calls_for(work, *inputs), check, rounds=scale.rounds, per=len(inputs[0]))
    return Result.of(case, NS_A_VALUE, times, baseline=baseline)


def _groups(scale: Scale, noise: Array) -> Iterator[Result]:
    for count, kind in itertools.product((2_000, 100_000), ("text", "integer")):
        labels = data.integers(len(noise), below=scale.size(count))
        if kind == "text":
            labels = np.array([f"site-{number}" for number in range(scale.size(count))])[labels]
        rows = [("median", "median in groups", 5), ("median", "median in groups", 50)]
        if (count, kind) == (2_000, "text"):
            rows += [
                ("median and 90th percentile", "two statistics in groups", 50),
                ("90th percentile of windows already used", "second statistic in groups", 50),
            ]
        for statistic, work, width in rows:
            case = f"{statistic}, {count:,} {kind} groups, w = {width}"
            yield _timed(scale, case, work, _interpolated_agree, noise, width, labels)
    labels = data.integers(len(noise), below=scale.size(2_000))
    for order, given in ("interleaved", labels), ("sorted", np.sort(labels)):
        case = f"maximum, 2,000 {order} integer groups, w = 50"
        yield _timed(scale, case, "maximum in groups", agree, noise, 50, given)


def _times(scale: Scale, noise: Array) -> Iterator[Result]:
    instants = data.arrivals(len(noise))
    for rows in (10, 1_000):
        case, span = f"median, time windows of about {rows:,} rows", f"{rows}s"
        yield _timed(scale, case, "median over time", _interpolated_agree, noise, span, instants)


def _small_integers(scale: Scale, noise: Array) -> Iterator[Result]:
    width = SMALL_INTEGERS_WIDTH
    for name, dtype, below in [
        ("uint8", "uint8", 2**8),
        ("uint16 of 12 bits", "uint16", 2**12),
        ("uint16 of 16 bits", "uint16", 2**16),
        ("int64 below 1,000", "int64", 1_000),
    ]:
        values = data.integers(len(noise), below).astype(dtype)
        case, check = f"median, {name}, w = {width:,}", partial(agree, skip=width - 1)
        yield _timed(scale, case, "median of small integers", check, values, width)


def _robust(scale: Scale, noise: Array) -> Iterator[Result]:
    for width in (3, 7, 21):
        check = partial(_check_sample, _mad, noise, width, width - 1)
        yield _timed(scale, f"MAD, w = {width}", "short MAD", check, noise, width)
    for width in (3, 7, 21):
        check = partial(_check_sample, _cleaned, noise, width, width // 2)
        yield _timed(scale, f"`hampel`, w = {width}", "hampel", check, noise, width)
    width = TRIMMED_WIDTH
    case = f"mean without the lowest and highest {TRIMMED:.0%}, w = {width}"
    check = partial(_check_sample, _trimmed_mean, noise, width, width - 1, tolerance=ROUNDING)
    yield _timed(scale, case, "trimmed mean", check, noise, width, baseline=True)


def _check_sample(
    reference: Callable[[Array], Array],
    values: Array,
    width: int,
    rows_before: int,
    answers: Mapping[str, Any],
    tolerance: float = 0.0,
) -> None:
    """Compare some whole windows with ``reference``, where the rival computes something else."""
    starts = np.linspace(0, len(values) - width, SAMPLES, dtype=np.intp)
    expected = reference(sliding_window_view(values, width)[starts])
    agree({OURS: answers[OURS][starts + rows_before], "NumPy": expected}, tolerance=tolerance)


def _mad(windows: Array) -> Array:
    return np.asarray(np.median(abs(windows - np.median(windows, axis=1)[:, None]), axis=1))


def _cleaned(windows: Array) -> Array:
    own, median = windows[:, windows.shape[1] // 2], np.median(windows, axis=1)
    return np.where(abs(own - median) > HAMPEL_LIMIT * _mad(windows), median, own)


def _trimmed_mean(windows: Array) -> Array:
    cut = int(TRIMMED * windows.shape[1])
    return np.asarray(np.sort(windows)[:, cut:-cut].mean(axis=1))


EVERYDAY = Section(
    "everyday",
    "Groups, times, small integers and robust statistics",
    "1M values of noise on one thread. Unless a row says otherwise they are float64, and groups "
    "are interleaved at random. Groups are in a Polars frame, with `min_count=1`, and the time "
    "includes putting them in order. Windows already used have their order; Polars' `.over()` "
    "shares it only within one query. Times arrive at random. Bottleneck has no MAD: its shortcut "
    "is `move_median` of the distances from `move_median`, which is another statistic. No peer has "
    "a trimmed mean, so its cost is shown over that of a median.",
    _everyday,
)
