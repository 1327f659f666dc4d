"""The statistics of one single span, which people ask for in loops.

Each first tries the fast path, one native call that takes plain numbers and gives the finished
scalar. Where that gives None, the general method answers, or says what is wrong.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np

from ordstat._api.methods import Spans
from ordstat._core.column import Array, DType, gap_mark, interpolated_type
from ordstat._inputs.arguments import refuse_foreign_keywords
from ordstat._statistics.quantiles import INTERPOLATING_IN_ONE, PICKING_IN_ONE, Formula
from ordstat._statistics.sums import sum_type

if TYPE_CHECKING:
    from ordstat._kernels.portable import Route

_Method = TypeVar("_Method")
_VALUE, _POSITION = False, True
_SMALLEST, _LARGEST = False, True


def _gap_in(array: Array | None) -> Any:
    mark = None if array is None else gap_mark(array.dtype)
    return np.ma.masked if mark is None else mark


class AnswerTypes(NamedTuple):
    """What the fast path needs to know to give the answers of the general methods."""

    values: Array | None
    """Those that the structure reads, or None if they cannot go to the caller as they are."""
    interpolated: Array
    """One item of the type of a median."""
    summed: Array
    """One item of the type of a sum."""
    picking: dict[str, Formula] = PICKING_IN_ONE
    interpolating: dict[str, Formula] = INTERPOLATING_IN_ONE
    gap: Callable[[Array | None], Any] = _gap_in
    """Stands for a lacking answer that would have been an item of an array, or else a count."""

    @classmethod
    def of(cls, values: Array, dtype: DType, *, is_plain: bool) -> AnswerTypes:
        """`dtype` is the type that the caller knows. Plain values have no zone or unit to get."""
        return cls(
            values if is_plain and values.dtype == dtype else None,
            np.empty(1, interpolated_type(values.dtype)),
            np.empty(1, sum_type(dtype)),
        )


def _quicker(general: _Method) -> Callable[[Callable[..., Any]], _Method]:
    """Gives a method the documentation and the signature of the one that it overrides."""
    return lambda method: cast("_Method", update_wrapper(method, cast("Any", general)))


class OneSpan(Spans[Any, int, Array]):
    """The rows from `_start` to `_stop`. A stream's fast path knows its own, and ignores these."""

    __slots__ = ()
    _route: Route
    _start: int
    _stop: int

    @_quicker(Spans[Any, int, Array].count)
    def count(self) -> Any:
        found = self._route.count(self._start, self._stop)
        return super().count() if found is None else found

    @_quicker(Spans[Any, int, Array].kth)
    def kth(self, k: Any) -> Any:
        found = self._route.kth(self._start, self._stop, k, _VALUE)
        return super().kth(k) if found is None else found

    @_quicker(Spans[Any, int, Array].argkth)
    def argkth(self, k: Any) -> Any:
        found = self._route.kth(self._start, self._stop, k, _POSITION)
        return super().argkth(k) if found is None else found

    @_quicker(Spans[Any, int, Array].min)
    def min(self) -> Any:
        found = self._route.kth(self._start, self._stop, 0, _VALUE)
        return super().min() if found is None else found

    @_quicker(Spans[Any, int, Array].max)
    def max(self) -> Any:
        found = self._route.kth(self._start, self._stop, -1, _VALUE)
        return super().max() if found is None else found

    @_quicker(Spans[Any, int, Array].argmin)
    def argmin(self, *, ago: bool = False) -> Any:
        found = self._route.kth(self._start, self._stop, 0, _POSITION) if ago is False else None
        return super().argmin(ago=ago) if found is None else found

    @_quicker(Spans[Any, int, Array].argmax)
    def argmax(self, *, ago: bool = False) -> Any:
        found = self._route.argmax(self._start, self._stop) if ago is False else None
        return super().argmax(ago=ago) if found is None else found

    @_quicker(Spans[Any, int, Array].quantile)
    def quantile(
        self, q: Any, method: Any = "linear", per_span: Any = False, interpolation: Any = ...
    ) -> Any:
        if interpolation is not ...:  # **keywords would cost a sixth of the call
            refuse_foreign_keywords(Spans.quantile, ["interpolation"])
        if per_span is False:
            found = self._route.quantile(self._start, self._stop, q, method, _VALUE)
            if found is not None:
                return found
        return super().quantile(q, method, per_span=per_span)

    @_quicker(Spans[Any, int, Array].argquantile)
    def argquantile(
        self, q: Any, method: Any = "lower", per_span: Any = False, **other: Any
    ) -> Any:
        if per_span is False and not other:
            found = self._route.quantile(self._start, self._stop, q, method, _POSITION)
            if found is not None:
                return found
        return super().argquantile(q, method, per_span=per_span, **other)

    @_quicker(Spans[Any, int, Array].median)
    def median(self) -> Any:
        found = self._route.quantile(self._start, self._stop, 0.5, "linear", _VALUE)
        return super().median() if found is None else found

    @_quicker(Spans[Any, int, Array].count_below)
    def count_below(self, value: Any, inclusive: bool = False) -> Any:
        found = self._route.count_below(self._start, self._stop, value, inclusive)
        return super().count_below(value, inclusive) if found is None else found

    @_quicker(Spans[Any, int, Array].mad)
    def mad(self, scale: Any = 1.0) -> Any:
        is_unscaled = type(scale) is float and scale == 1
        found = self._route.mad(self._start, self._stop) if is_unscaled else None
        return super().mad(scale) if found is None else found

    @_quicker(Spans[Any, int, Array].mean)
    def mean(self) -> Any:
        found = self._route.mean(self._start, self._stop)
        return super().mean() if found is None else found

    @_quicker(Spans[Any, int, Array].sum_smallest)
    def sum_smallest(self, k: Any) -> Any:
        found = self._route.sum(self._start, self._stop, k, _SMALLEST)
        return super().sum_smallest(k) if found is None else found

    @_quicker(Spans[Any, int, Array].sum_largest)
    def sum_largest(self, k: Any) -> Any:
        found = self._route.sum(self._start, self._stop, k, _LARGEST)
        return super().sum_largest(k) if found is None else found
