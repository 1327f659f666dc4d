"""What a call costs beside its work: short series, wide frames, and many questions of one range."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import ordstat
from benchmarks import data
from benchmarks.measure import OURS, Call, Check, Scale, agree, race
from benchmarks.results import Result, Section
from benchmarks.rivals import calls_for
from benchmarks.sections.windows import ROUNDING
from benchmarks.sweep_rivals import bottleneck_ranks

A_CALL = "µs a call"
WIDTH = 7


def _short(scale: Scale) -> Iterator[Result]:
    for case, work, length in [
        ("median of 100 values", "short median", 100),
        ("median of 1,000 values", "short median", 1_000),
        ("median of 10,000 values", "short median", 10_000),
        ('100 values, `edges="reflect"`', "reflected median", 100),
        ("a pandas Series of 100", "short median of a Series", 100),
        ("rank of 100 values", "short rank", 100),
    ]:
        calls = calls_for(work, data.series("noise", length), WIDTH)
        repeats = scale.size(20_000) // length or 1
        loops = {library: partial(_repeat, call, repeats) for library, call in calls.items()}
        check: Check = _ranks_agree if work == "short rank" else agree
        # Short turns, and many of them, so that each library meets a quiet moment of the machine.
        times = race(loops, check, rounds=scale.rounds**4, per=repeats * 1000)
        yield Result.of(case, A_CALL, times)

    # More lengths than plans are kept, so that every call has to make its own.
    values = data.series("noise", 200)
    shapes = itertools.product(range(50, 150), range(3, 43))
    each = [calls_for("short median", values[:length], width) for length, width in shapes]
    each = each[: scale.size(len(each))]
    loops = {name: partial(_in_turn, [calls[name] for calls in each]) for name in each[0]}
    check = partial(agree, tolerance=ROUNDING)
    times = race(loops, check, rounds=scale.rounds**2, per=len(each) * 1000)
    yield Result.of("about 100 values, each call with a new length or width", A_CALL, times)


def _ranks_agree(answers: Mapping[str, Any]) -> None:
    agree({**answers, "Bottleneck": bottleneck_ranks(answers["Bottleneck"], WIDTH)})


def _repeat(call: Call, times: int) -> object:
    for _ in range(times - 1):
        call()
    return call()


def _in_turn(calls: list[Call]) -> data.Array:
    return np.concatenate([call() for call in calls])


def _small_buckets(scale: Scale) -> Iterator[Result]:
    import polars as pl  # once its number of threads has been set

    short, longer = data.series("noise", 100), data.series("noise", 3_000)
    keys = np.random.default_rng(0).integers(0, 10, 100)
    frame = pl.DataFrame({"key": keys, "x": short})
    cases: dict[str, dict[str, Call]] = {
        "`along`: median of 100 values": {
            OURS: lambda: [ordstat.along(short).median()],
            "NumPy": lambda: [np.median(short)],
        },
        "`along`: a quantile of 3,000 values": {
            OURS: lambda: [ordstat.along(longer).quantile(0.9)],
            "NumPy": lambda: [np.quantile(longer, 0.9)],
        },
        "`grouped`: median of 100 values in 10 groups": {
            OURS: lambda: ordstat.grouped(short, keys).median(),
            "Polars": lambda: frame.group_by("key").agg(pl.col("x").median()).sort("key")["x"],
        },
    }
    for case, calls in cases.items():
        repeats = scale.size(200)
        loops = {library: partial(_repeat, call, repeats) for library, call in calls.items()}
        check = partial(agree, tolerance=ROUNDING)
        yield Result.of(
            case, A_CALL, race(loops, check, rounds=scale.rounds**3, per=repeats * 1000)
        )


def _wide_frames(scale: Scale) -> Iterator[Result]:
    import polars as pl

    def timed(case: str, calls: dict[str, Call], *, baseline: bool = False) -> Result:
        times = race(calls, partial(agree, tolerance=ROUNDING), rounds=scale.rounds**2, per=1e6)
        return Result.of(case, "ms", times, baseline=baseline)

    def windows(values: Any) -> Any:
        return ordstat.rolling(values, 21, axis=0, threads=1).median()

    def picked(frame: pl.DataFrame) -> Any:
        ordstat.rolling(frame, 21)[frame.columns]
        return [1]

    columns = scale.size(4_000)
    frame = pd.DataFrame(data.series("noise", 250 * columns).reshape(250, columns))
    bare = {"its bare array": partial(windows, frame.to_numpy())}
    polars_frame = pl.DataFrame(frame.to_numpy())
    for library, each in (("pandas", frame), ("Polars", polars_frame)):
        calls = {OURS: partial(windows, each), **bare}
        yield timed(f"{library}, 250 x 4,000: rolling median, w = 21", calls, baseline=True)
    for axis in (0, 1):
        calls = {
            OURS: lambda axis=axis: ordstat.along(frame, axis, threads=1).median(),
            "pandas": partial(frame.median, axis=axis),
        }
        yield timed(f"pandas, 250 x 4,000: `along` median, axis {axis}", calls)
    calls = {OURS: lambda: ordstat.along(polars_frame, threads=1).median()}
    yield timed("Polars, 250 x 4,000: `along` median", calls | {"Polars": polars_frame.median})

    many, few = (pl.DataFrame(np.zeros((3, scale.size(n)))) for n in (5_000, 500))
    calls = {
        OURS: partial(picked, many),
        "500 columns, ten times": partial(_repeat, partial(picked, few), 10),
    }
    yield timed("picking 5,000 Polars columns", calls, baseline=True)

    rows = scale.size(100_000)
    times = np.datetime64("2024-01-01T00:00:00") + np.arange(rows) * np.timedelta64(7, "s")
    log = pd.DataFrame({"time": times.astype(str), "x": data.series("noise", rows)})
    calls = {
        OURS: lambda: ordstat.resample(log["x"], "1h", by=log["time"], threads=1).median(),
        "pandas": lambda: log["x"].set_axis(pd.to_datetime(log["time"])).resample("1h").median(),
    }
    yield timed("100,000 ISO 8601 texts as `by`: hourly medians", calls)


def _questions(scale: Scale) -> Iterator[Result]:
    n = scale.size(data.MILLION)
    values = data.series("noise", n)
    for case, statistic, parameters in [
        ("100 limits", "count_below", np.linspace(-2, 2, 100)),
        ("30 `k`", "kth", np.linspace(0, n - 1, 30).astype(int)),
        ("10,000 `q`", "quantile", np.linspace(0, 1, scale.size(10_000))),
    ]:
        calls = {
            OURS: partial(_ask, lambda: ordstat.ranges(values, 0, n), statistic, parameters),
            "`Index`": partial(_ask, lambda: ordstat.Index(values)[:], statistic, parameters),
        }
        times = race(calls, agree, rounds=scale.rounds**2, per=1e6)
        yield Result.of(case, "ms", times, baseline=True)


def _ask(make_spans: Call, statistic: str, parameters: data.Array) -> Any:
    return getattr(make_spans(), statistic)(parameters)


SHORT = Section(
    "short",
    "Short series",
    f"The whole call, from `rolling(` to the answer, on float64 noise with w = {WIDTH}. A call is "
    "repeated on the same values, so ordstat finds its plan ready, except in the last row.",
    _short,
)
SMALL_BUCKETS = Section(
    "small-buckets",
    "Whole series and groups of few values",
    "The whole call, on float64 noise. It is repeated, so ordstat finds its plan ready.",
    _small_buckets,
)
WIDE_FRAMES = Section(
    "wide-frames",
    "Wide frames, and times as text",
    "Float64 noise on one thread, from the frame to the frame of answers.",
    _wide_frames,
)
QUESTIONS = Section(
    "questions",
    "Many questions of one range",
    "`ranges(x, 0, len(x))` on 1M float64 of noise, against building an `Index` and asking that.",
    _questions,
)
