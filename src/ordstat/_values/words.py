"""Other libraries' names for our arguments, which get an error that gives ours."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import wraps
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_Returned = TypeVar("_Returned")

_ADVICE = {
    "min_periods": "it is called min_count here",
    "min_samples": "it is called min_count here",
    "on": "it is called by here, as in rolling(frame, '6h', by='time'), or for labels groups",
    "interpolation": "it is called method here, as in .quantile(0.9, method='lower')",
}


def refuse_their_words(function: Callable[..., object], keywords: Iterable[str]) -> None:
    for word in keywords:
        if word in _ADVICE:
            name = function.__qualname__.removesuffix(".__init__").rpartition(".")[2]
            raise TypeError(f"{name}() has no argument {word}: {_ADVICE[word]}")


def naming_our_words(function: Callable[_P, _Returned]) -> Callable[_P, _Returned]:
    @wraps(function)
    def checked(*arguments: _P.args, **keywords: _P.kwargs) -> _Returned:
        if keywords:
            refuse_their_words(function, keywords)
        return function(*arguments, **keywords)

    return checked
