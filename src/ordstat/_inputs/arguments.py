"""Checks on arguments. Each error names the argument and its value."""

from __future__ import annotations

import math
import operator
import reprlib
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import wraps
from numbers import Real
from typing import Any, ParamSpec, SupportsFloat, TypeVar, get_args

import numpy as np

from ordstat._core.column import Array, Column, Integers
from ordstat._core.errors import bad_type, bad_value
from ordstat._core.missing import MissingPolicy, NanPolicy
from ordstat._inputs.reading import counting, is_lazy, read_column, shown

_BOOLEANS = (bool, np.bool_)
FAR = 2**62
"""Beyond any length, and still safe to add to one."""
_POLICIES = get_args(NanPolicy)
_P = ParamSpec("_P")
_Returned = TypeVar("_Returned")
_FOREIGN_KEYWORDS = {
    "min_periods": "it is called min_count here",
    "min_samples": "it is called min_count here",
    "on": "it is called by here, as in rolling(frame, '6h', by='time'), or for labels groups",
    "mode": "it is called edges here, as in local(image, 3, edges='reflect')",
    "axes": "it is called axis here",
    "interpolation": "it is called method here, as in .quantile(0.9, method='lower')",
}
"""Other libraries' names for our arguments, each with the advice that its error gives."""


class DefaultAxis(int):
    """The default axis, which can be told from the same number when a caller gives it."""


LAST = DefaultAxis(-1)


def axis_or_dim(axis: Any, dim: Any, default: int | None = -1) -> Any:
    """The axis, by whichever of its two names the caller gave it."""
    if dim is not None and axis != default:
        raise ValueError(f"axis={axis!r} and dim={dim!r} are the same option, so give only one")
    return axis if dim is None else dim


def integer(value: Any, name: str, *, at_least: int | None = None) -> int:
    """A whole number, which a boolean is not."""
    number = value
    if type(value) is not int:
        with suppress(TypeError):
            number = (
                None if isinstance(value, _BOOLEANS) or is_lazy(value) else operator.index(value)
            )
        if type(number) is not int:
            raise bad_type(f"{name} must be an integer, not {reprlib.repr(value)}", name)
    if at_least is not None and number < at_least:
        raise bad_value(f"{name} must be at least {at_least}, not {number}", name)
    return int(number)


def integers(given: Any, name: str) -> Integers:
    """A new int64 array of whole numbers. Those too large to be any position are capped."""
    if type(given) is int:
        return np.array(max(-FAR, min(FAR, given)), np.int64)
    column = counting(read_column(given, name), "", name)
    values = column.values
    whole = values.dtype.kind in "iu" or all(type(item) is int for item in values.flat)
    if not whole or column.missing().any():
        raise TypeError(f"{name} must be integers, not {_refused(column)}")
    if values.dtype == object or (values.dtype.kind in "iu" and values.itemsize == 8):
        capped = np.clip(values, 0 if values.dtype.kind == "u" else -FAR, FAR)
        return np.asarray(capped, np.int64, order="C")
    return np.array(values, np.int64, order="C")


def as_float(number: SupportsFloat) -> float:
    """The nearest float, which is infinite for an integer beyond them all."""
    try:
        return float(number)
    except OverflowError:
        return math.inf


def finite_number(value: Any, name: str) -> float:
    """One number that is at least 0."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise bad_type(f"{name} must be a number, not {value!r}", name)
    if not 0 <= as_float(value) < math.inf:
        raise bad_value(f"{name} must be finite and at least 0, not {value!r}", name)
    return float(value)


def shares(given: Any, name: str) -> Array:
    """Numbers from 0 to 1."""
    if type(given) is float and 0 <= given <= 1:
        return np.array(given)
    column = counting(read_column(given, name), "", name)
    try:
        if column.values.dtype.kind not in "iufO":
            raise TypeError
        values = column.values.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{name} must be numbers from 0 to 1, not {_refused(column)}") from None
    if column.missing().any() or not ((values >= 0) & (values <= 1)).all():
        raise ValueError(f"{name} must be from 0 to 1, not {_refused(column)}")
    return values


def one_share(given: Any, name: str) -> float:
    """One number from 0 to 1."""
    share = shares(given, name)
    if share.ndim:
        raise TypeError(f"{name} must be one number, not {given!r}")
    return float(share)


def _refused(column: Column) -> str:
    missing = column.missing()
    if not (missing.ndim and missing.any()):
        return shown(column)
    return f"{shown(column)}: entry {missing.argmax()} is missing, so fill it in or drop it"


def shared_shape(**arrays: Array) -> tuple[int, ...]:
    """The shape to which the named arguments broadcast."""
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} of shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"{shapes} do not match") from None


def as_given(given: Any, shape: tuple[int, ...], index: int) -> Any:
    """For an error: one of the caller's `integers`, broadcast to a shape, before it was capped."""
    return np.broadcast_to(read_column(given, "").values, shape).flat[index]


def choice(value: Any, name: str, options: Collection[str]) -> str:
    """One of a few words."""
    if not isinstance(value, str) or value not in options:
        raise bad_value(f"{name} must be one of {', '.join(options)}, not {value!r}", name)
    return value


def flag(value: Any, name: str) -> bool:
    """True or False."""
    if not isinstance(value, _BOOLEANS):
        raise bad_type(f"{name} must be True or False, not {reprlib.repr(value)}", name)
    return bool(value)


def require_one_a_row(shape: tuple[int, ...], name: str, length: int) -> None:
    """Refuse `by`, `at` or `groups` of the wrong shape."""
    if shape != (length,):
        raise ValueError(
            f"{name} must have one entry for each of the {length} rows, not the shape {shape}"
        )


def check_threads(threads: int | None) -> int | None:
    """A `threads` argument: a positive number, or None for every allowed core."""
    return None if threads is None else integer(threads, "threads", at_least=1)


def read_policy(min_count: int | None, nan_policy: str, width: int | None = None) -> MissingPolicy:
    """Check `min_count` and `nan_policy`. `width` is that of a window of rows, if it is one."""
    choice(nan_policy, "nan_policy", _POLICIES)
    if min_count is None:
        return MissingPolicy(min(width or 1, FAR), nan_policy)
    min_count = integer(min_count, "min_count", at_least=0)
    if width is not None and min_count > width:
        message = f"min_count={min_count} can never be met by a window of {width} rows"
        raise bad_value(message, "min_count")
    return MissingPolicy(min(min_count, FAR), nan_policy)


def refuse_foreign_keywords(function: Callable[..., object], keywords: Iterable[str]) -> None:
    for word in keywords:
        if word in _FOREIGN_KEYWORDS:
            name = function.__qualname__.removesuffix(".__init__").rpartition(".")[2]
            raise TypeError(f"{name}() has no argument {word}: {_FOREIGN_KEYWORDS[word]}")


def explains_keywords(function: Callable[_P, _Returned]) -> Callable[_P, _Returned]:
    """Decorates a public call, so that a keyword such as `min_periods` is told our name for it."""

    @wraps(function)
    def checked(*arguments: _P.args, **keywords: _P.kwargs) -> _Returned:
        if keywords:
            refuse_foreign_keywords(function, keywords)
        return function(*arguments, **keywords)

    return checked
