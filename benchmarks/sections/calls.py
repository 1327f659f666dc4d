"""What a call costs beside its work: short series, and many questions of one range."""

import itertools
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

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
QUESTIONS = Section(
    "questions",
    "Many questions of one range",
    "`ranges(x, 0, len(x))` on 1M float64 of noise, against building an `Index` and asking that.",
    _questions,
)
