"""Each library's way to answer one question at a time, from a Python loop."""

from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import ordstat
from benchmarks.data import LARGEST_INTEGER, Array
from benchmarks.measure import OURS, Call

WAVELET = "wavelet-matrix"
Rows: TypeAlias = list[list[int]]
Asker: TypeAlias = Callable[[Any, Rows], list[Any]]


class Question(NamedTuple):
    """Answers to rows of a start, a stop and a number, which is a k or a limit."""

    ours: Asker
    theirs: Asker
    takes_limit: bool = False


def _wavelet_medians(matrix: Any, rows: Rows) -> list[float]:
    return [
        matrix.quantile(a, b, (b - a + 1) // 2)
        if (b - a) % 2
        else (matrix.quantile(a, b, (b - a) // 2) + matrix.quantile(a, b, (b - a) // 2 + 1)) / 2
        for a, b, _ in rows
    ]


QUESTIONS = {
    "kth(k)": Question(
        lambda index, rows: [index[a:b].kth(k) for a, b, k in rows],
        lambda matrix, rows: [matrix.quantile(a, b, k + 1) for a, b, k in rows],
    ),
    "median()": Question(
        lambda index, rows: [index[a:b].median() for a, b, _ in rows], _wavelet_medians
    ),
    'quantile(0.9, "lower")': Question(
        lambda index, rows: [index[a:b].quantile(0.9, "lower") for a, b, _ in rows],
        lambda matrix, rows: [
            matrix.quantile(a, b, int((b - a - 1) * 0.9) + 1) for a, b, _ in rows
        ],
    ),
    "count_below(v)": Question(
        lambda index, rows: [index[a:b].count_below(v) for a, b, v in rows],
        lambda matrix, rows: [matrix.range_freq(a, b, None, v) for a, b, v in rows],
        takes_limit=True,
    ),
}


def as_rows(*columns: Array) -> Rows:
    rows: Rows = np.column_stack(columns).tolist()
    return rows


def editable(values: Array) -> dict[str, Any]:
    """The builds are timed for neither library."""
    from wavelet_matrix import DynamicWaveletMatrix

    index = ordstat.MutableIndex(values)
    index[1:].kth(0)
    bits = LARGEST_INTEGER.bit_length()
    return {OURS: index, WAVELET: DynamicWaveletMatrix(values.tolist(), max_bit=bits)}


def edits(values: Array, changes: Rows, question: Question, rows: Rows) -> dict[str, Call]:
    """Each change, of a position and a value, is followed by one question."""
    index, matrix = editable(values).values()
    steps = [(*change, [row]) for change, row in zip(changes, rows, strict=True)]

    def run(target: Any, write: Callable[[int, int], object], ask: Asker) -> list[Any]:
        answers = []
        for position, value, row in steps:
            write(position, value)
            answers += ask(target, row)
        return answers

    return {
        OURS: lambda: run(index, index.__setitem__, question.ours),
        WAVELET: lambda: run(matrix, matrix.update, question.theirs),
    }


def insertions(values: Array, changes: Rows, question: Question, rows: Rows) -> dict[str, Call]:
    """Each change inserts a value at one position and, after a question, removes another."""
    index, matrix = editable(values).values()
    steps = [(*change, [row]) for change, row in zip(changes, rows, strict=True)]

    def run(target: Any, remove: Callable[[int], object], ask: Asker) -> list[Any]:
        answers = []
        for position, value, removed, row in steps:
            target.insert(position, value)
            answers += ask(target, row)
            remove(removed)
        return answers

    return {
        OURS: lambda: run(index, index.pop, question.ours),
        WAVELET: lambda: run(matrix, matrix.remove, question.theirs),
    }


def pushes(values: list[float], width: int, q: float) -> dict[str, Call]:
    """A quantile after each value. The windows that are not yet full are not compared."""
    import screamer

    def ours() -> list[Any]:
        stream, answers = ordstat.Stream(width), []
        if q == 0.5:
            for value in values:
                stream.push(value)
                answers.append(stream.median())
        else:
            for value in values:
                stream.push(value)
                answers.append(stream.quantile(q))
        return answers

    def by_hand() -> list[float]:
        ordered: list[float] = []
        window: deque[float] = deque()
        answers, (low, fraction) = [], divmod((width - 1) * q, 1)
        rank = int(low)
        for value in values:
            if len(window) == width:
                del ordered[bisect_left(ordered, window.popleft())]
            window.append(value)
            insort(ordered, value)
            if len(window) < width:
                answers.append(np.nan)
            elif fraction:
                answers.append(ordered[rank] + (ordered[rank + 1] - ordered[rank]) * fraction)
            else:
                answers.append(ordered[rank])
        return answers

    def theirs() -> list[float]:
        roll = screamer.RollingMedian(width) if q == 0.5 else screamer.RollingQuantile(width, q)
        return [roll(value) for value in values]

    return {OURS: ours, "bisect and a deque": by_hand, "screamer": theirs}


def timed_pushes(values: list[float], width: int) -> Call:
    """The medians of `pushes`, from a value every eighth of a second."""
    times = (1.7e9 + np.arange(len(values)) / 8).tolist()

    def call() -> list[Any]:
        stream, answers = ordstat.Stream(f"{125 * width}ms", min_count=width), []
        for value, time in zip(values, times, strict=True):
            stream.push(value, at=time)
            answers.append(stream.median())
        return answers

    return call
