"""Timing calls side by side, and checking their answers."""

import timeit
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

OURS = "ordstat"
NS_A_VALUE = "ns a value"
PUBLISHED_SEED = 20261231
PATIENCE_SECONDS = 3.0
OUTCLASSED = 3.0
TURN_SECONDS, MOST_REPEATS = 0.04, 10

Call: TypeAlias = Callable[[], Any]
Check: TypeAlias = Callable[[Mapping[str, Any]], None]


class WrongAnswer(Exception):
    """Two ways to the same answer disagree."""


@contextmanager
def naming(case: str) -> Iterator[None]:
    """Say which case a wrong answer belongs to."""
    try:
        yield
    except WrongAnswer as error:
        raise WrongAnswer(f"{case}: {error}") from error


@dataclass(frozen=True)
class Scale:
    """How far a run shrinks its inputs, how often it times each call, and what it draws."""

    divisor: int
    rounds: int
    seed: int = PUBLISHED_SEED

    def size(self, full_size: int) -> int:
        return full_size // self.divisor

    def widths(self, widths: Iterable[int], n: int) -> list[int]:
        """Those of ``widths`` that leave a series of n values room to slide."""
        return [width for width in widths if width <= n // 2]


FULL = Scale(divisor=1, rounds=3)
QUICK = Scale(divisor=200, rounds=1)


def race(calls: Mapping[str, Call], check: Check, *, rounds: int, per: float) -> dict[str, float]:
    """The best time of each call, in nanoseconds divided by ``per``.

    The calls take turns, so that a slow spell of the machine falls on all of them. ``check``
    gets their first answers. A short call is repeated to fill `TURN_SECONDS`. One that has used up
    `PATIENCE_SECONDS` gets no more turns, nor does a peer `OUTCLASSED` times as slow as another.
    A name that starts with `OURS` is no peer.
    """
    answers: dict[str, Any] = {}

    def keep_answer(name: str) -> None:
        answers[name] = calls[name]()

    times = {name: [timeit.timeit(partial(keep_answer, name), number=1)] for name in calls}
    check(answers)
    answers.clear()
    peers = [name for name in calls if not name.startswith(OURS)]
    for _ in range(rounds - 1):
        fastest = min((min(times[name]) for name in peers), default=0.0)
        too_slow = max(OUTCLASSED * fastest, TURN_SECONDS)  # a short call may only have been cold
        for name, call in calls.items():
            outclassed = name in peers and min(times[name]) > too_slow
            if sum(times[name]) < PATIENCE_SECONDS and not outclassed:
                repeats = min(MOST_REPEATS, 1 + int(TURN_SECONDS / min(times[name])))
                times[name] += timeit.repeat(call, number=1, repeat=repeats)
    return {name: min(seconds) * 1e9 / per for name, seconds in times.items()}


def agree(
    answers: Mapping[str, Any],
    *,
    skip: int = 0,
    tolerance: float = 0.0,
    relative: float = 0.0,
    may_be_empty: bool = False,
) -> None:
    """Refuse unless all give ordstat's answers, but for the first ``skip`` of them.

    Gaps must match too. ``tolerance`` is absolute; it and ``relative`` are only for answers that
    are computed, not selected. Nothing but gaps is refused, unless the answer ``may_be_empty``.
    """
    ours = np.atleast_1d(as_floats(answers[OURS]))[..., skip:]
    if not may_be_empty and np.isnan(ours).all():
        raise WrongAnswer("ordstat gave no answers to compare")
    for name in answers.keys() - {OURS}:
        theirs = np.atleast_1d(as_floats(answers[name]))[..., skip:]
        if ours.shape != theirs.shape:
            raise WrongAnswer(f"ordstat gave {ours.shape} answers, and {name} {theirs.shape}")
        if ((ours == theirs) | (np.isnan(ours) & np.isnan(theirs))).all():
            continue
        wrong = ~np.isclose(ours, theirs, rtol=relative, atol=tolerance, equal_nan=True)
        if wrong.any():
            raise WrongAnswer(
                f"{wrong.sum()} answers differ: first, ordstat gave {ours[wrong][0]} "
                f"and {name} {theirs[wrong][0]}"
            )


def as_floats(answer: ArrayLike) -> NDArray[np.float64]:
    """Exact for every benchmark input: no integer in them reaches 2**53."""
    if isinstance(answer, np.ma.MaskedArray):
        answer = answer.astype(np.float64).filled(np.nan)
    return np.asarray(answer, dtype=np.float64)
