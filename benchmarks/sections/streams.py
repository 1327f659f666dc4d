"""A stream that is asked after every value."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.loop_rivals import pushes, timed_pushes
from benchmarks.measure import OURS, Scale, agree, race
from benchmarks.results import Result, Section

UNIT = "ns a value"


def _streams(scale: Scale) -> Iterator[Result]:
    values = data.series("noise", scale.size(200_000)).tolist()
    for width in scale.widths([101, 10_001], len(values)):
        check = partial(agree, skip=width - 1, tolerance=1e-12)
        time = partial(race, check=check, rounds=2 * scale.rounds, per=len(values))
        for name, q in ("median()", 0.5), ("quantile(0.975)", 0.975):
            yield Result.of(
                f"`push`, `{name}`, w = {width:,}", UNIT, time(pushes(values, width, q))
            )
        times = time({OURS: timed_pushes(values, width), "rows": pushes(values, width, 0.5)[OURS]})
        case = f"`push` with a time, `median()`, {width:,} values in the window"
        yield Result.of(case, UNIT, times, baseline=True)
    seconds = (1.7e9 + np.arange(len(values)) / 8).tolist()
    calls = {
        OURS: partial(_extended, values, seconds),
        "a loop of `push`": partial(_pushed, values, seconds),
    }
    times = race(calls, agree, rounds=2 * scale.rounds, per=len(values))
    yield Result.of("`extend` with times, and one `median()`", UNIT, times)


def _extended(values: list[float], seconds: list[float]) -> Any:
    stream = ordstat.Stream("5min")
    stream.extend(values, at=seconds)
    return [stream.median()]


def _pushed(values: list[float], seconds: list[float]) -> Any:
    stream = ordstat.Stream("5min")
    for value, time in zip(values, seconds, strict=True):
        stream.push(value, at=time)
    return [stream.median()]


STREAMS = Section(
    "streams",
    "Streams",
    "A `Stream` takes 200,000 floats of noise from a Python loop, and answers after each. "
    "`bisect` keeps a sorted list, and `screamer` does both steps in one call. A window of time "
    "is given seconds as floats, and is held against a window of as many rows.",
    _streams,
)
