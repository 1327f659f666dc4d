"""The calls in which ordstat's filters part from SciPy's, although SciPy is not plainly wrong."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from ordstat._spans.local.options import is_sequence
from ordstat.compat._filtering import read_pad, warn_of_ignored_size

_Filter = TypeVar("_Filter", bound=Callable[..., Any])

_SCIPYS_CHARS = "?bBhHiIlLqQfd"
_RANK_FILTERS = "median_filter", "percentile_filter", "rank_filter"


def as_in_scipy(ours: _Filter) -> _Filter:
    """A filter that refuses those calls, and warns only once it has an answer."""
    parameters = inspect.signature(ours).parameters
    names = [name for name, each in parameters.items() if each.kind != each.KEYWORD_ONLY]
    is_ranking = ours.__name__ in _RANK_FILTERS

    @wraps(ours)
    def function(*arguments: Any, **options: Any) -> Any:
        call = dict(zip(names, arguments, strict=False), **options)
        if len(call) < len(arguments) + len(options) or "input" not in call:
            return ours(*arguments, **options)  # which raises Python's own error
        given = call["input"]
        if hasattr(type(given), "__dlpack__") and not isinstance(given, np.ndarray):
            raise TypeError(f"an input of the class {type(given).__name__} needs SciPy")
        call["input"] = np.asarray(given)
        if (case := _difference(call, is_ranking)) is not None:
            raise NotImplementedError(f"{case} needs SciPy")
        if call.get("size") is None or call.get("footprint") is None:
            return ours(**call)
        answers = ours(**call | {"size": None})
        warn_of_ignored_size()
        return answers

    return cast("_Filter", function)


def _difference(call: dict[str, Any], is_ranking: bool) -> str | None:
    """What SciPy would treat otherwise in this call, if anything."""
    values, mode, axes = call["input"], call.get("mode", "reflect"), call.get("axes")
    if values.dtype.char not in _SCIPYS_CHARS:
        return f"an input of {values.dtype}"
    if is_sequence(mode):
        footprint = call.get("footprint")
        is_box = call.get("structure") is None and (footprint is None or np.all(footprint))
        if is_ranking or not is_box:
            return "a mode for each axis, beyond the extremes of a box,"
    if axes is not None and is_sequence(axes):
        listed = [axis + values.ndim * (axis < 0) for axis in axes]
        if listed != sorted(listed):
            return "a list of axes that does not rise"
    if (output := call.get("output")) is None:
        return None
    is_type = isinstance(output, type | np.dtype | str)
    dtype = np.dtype(output) if is_type else np.asarray(output).dtype
    if dtype.char not in _SCIPYS_CHARS:
        return f"an output of {dtype}"
    if is_ranking and values.ndim == 1:  # SciPy converts `cval` too, and can overrun the output
        return None
    cval = call.get("cval", 0)
    is_padded = "constant" in str(mode) and cval == cval
    if is_padded and dtype != values.dtype and read_pad(cval, values.dtype).values.item() != cval:
        return "a cval that the input's type lacks, with an output of another type,"
    return None
