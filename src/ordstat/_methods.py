"""The statistics as methods, which every kind of span inherits."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ordstat._signatures import Layers, Positions, Values
from ordstat._statistics.counting import Count, CountBelow, Rank, RankMethod
from ordstat._statistics.quantiles import Method, PickingMethod, Quantile
from ordstat._statistics.selecting import Kth
from ordstat._statistics.spread import InterquartileRange, MedianAbsoluteDeviation
from ordstat._statistics.statistic import Statistic
from ordstat._statistics.sums import ExtremeSum, TrimmedMean
from ordstat._values.column import Array

_OneK: TypeAlias = "int | np.integer[Any]"
_ManyK: TypeAlias = Sequence[Any] | Array
_OneQ: TypeAlias = "float | np.floating[Any]"
_ManyQ: TypeAlias = Sequence[float] | Array

_MEDIAN = Quantile(0.5, "linear")


class Spans(Generic[Values, Positions, Layers]):
    """Stretches of a sequence, with one answer for each.

    Missing values are left out. A span with fewer than `min_count` values has no answer: NaN or
    NaT, a masked integer, or the position -1.

    Costs are for each span, with n its length: in windows, an `Index` or a `Stream` a selection
    takes O(log n), and in a `MutableIndex` it takes the square root of the whole length.

    The type arguments are what a call returns: values, positions or counts, and several layers.
    """

    __slots__ = ()

    def _answer(self, statistic: Statistic) -> Any:
        raise NotImplementedError

    def _answer_with(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """The same for a statistic made from a parameter that may differ from span to span."""
        lasting = list(given) if isinstance(given, Iterator) else given  # it is read several times
        return self._answer_per_column(make, lasting, name)

    def _answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """Spans over several columns or chunks share the parameter out among them."""
        return self._answer(make(given))

    def count(self) -> Positions:
        """How many values each span has. `min_count` does not apply.

        Cost: at most one selection.

        >>> rolling([1.0, np.nan, 3.0], 2).count()
        array([1, 1, 1])
        """
        return cast("Positions", self._answer(Count()))

    @overload
    def kth(self, k: _OneK) -> Values: ...
    @overload
    def kth(self, k: _ManyK) -> Values | Layers: ...
    def kth(self, k: Any) -> Any:
        """The k-th smallest value, in its own type: 0 is the minimum, and -1 the maximum.

        `k` broadcasts against the spans. One single span raises IndexError if it has too few
        values; among several, that span has no answer.
        Cost: one selection.

        >>> ranges([3, 1, 4, 1, 5], [0, 2], [3, 5]).kth([0, -1])
        array([1, 5])
        """
        return self._answer_with(Kth, k, "k")

    @overload
    def argkth(self, k: _OneK) -> Positions: ...
    @overload
    def argkth(self, k: _ManyK) -> Positions | Layers: ...
    def argkth(self, k: Any) -> Any:
        """The position of the k-th smallest value in the whole sequence.

        Equal values are ordered by their place in the span, so `k=-1` gives the last maximum.
        Cost: one selection.

        >>> Index([3, 1, 4, 1, 5])[0:5].argkth(1)
        3
        """
        return self._answer_with(partial(Kth, position=True), k, "k")

    @overload
    def quantile(self, q: _OneQ, method: Method = ...) -> Values: ...
    @overload
    def quantile(self, q: _ManyQ, method: Method = ...) -> Layers: ...
    def quantile(self, q: Any, method: Method = "linear") -> Any:
        """The q-th quantile, for q from 0 to 1, by any of the methods of `numpy.quantile`.

        A list of q adds a leading axis, and is answered in one pass. Methods that pick an element
        keep its type; the others give float64 for integers.
        Cost: one or two selections for each q.

        >>> Index([10, 20, 30, 40, 50])[:].quantile([0.1, 0.5])
        array([14., 30.])
        """
        return self._answer(Quantile(q, method))

    @overload
    def argquantile(self, q: _OneQ, method: PickingMethod = ...) -> Positions: ...
    @overload
    def argquantile(self, q: _ManyQ, method: PickingMethod = ...) -> Layers: ...
    def argquantile(self, q: Any, method: PickingMethod = "lower") -> Any:
        """The position of the q-th quantile, by a method that picks one element.

        Cost: one selection for each q.

        >>> Index([50, 10, 40, 20, 30])[:].argquantile(0.9, "higher")
        0
        """
        return self._answer(Quantile(q, method, position=True))

    def median(self) -> Values:
        """The middle value, or halfway between the middle two: `quantile(0.5)`.

        Cost: one or two selections.

        >>> rolling([5, 1, 4, 2], 2).median()
        array([nan, 3. , 2.5, 3. ])
        """
        medians: Values = self._answer(_MEDIAN)
        return medians

    def count_below(self, value: ArrayLike, inclusive: bool = False) -> Positions:
        """How many values are under `value`, or also equal to it if `inclusive`.

        `value` broadcasts against the spans and is compared exactly. A missing one has no answer.
        Cost: about two selections.

        >>> Index([3, 1, 4, 1, 5])[:].count_below(3.5)
        3
        """
        make = partial(CountBelow, inclusive=inclusive)
        return cast("Positions", self._answer_with(make, value, "value"))

    def iqr(self) -> Values:
        """The distance from the first quartile to the third, both by the linear method.

        Cost: four selections.

        >>> Index([1, 2, 3, 4, 100])[:].iqr()
        np.float64(2.0)
        """
        return cast("Values", self._answer(InterquartileRange()))

    def mad(self) -> Values:
        """The median of the absolute deviations from the span's own median, unscaled.

        Cost: O(log n) selections, and usually about six in a sliding window.

        >>> Index([1, 2, 3, 4, 100])[:].mad()
        np.float64(1.0)
        """
        return cast("Values", self._answer(MedianAbsoluteDeviation()))

    def sum_smallest(self, k: ArrayLike) -> Values:
        """The sum of the k smallest values. A span with fewer has no answer.

        Floats give the exact sum, rounded once to float64. Integers give it in 64 bits, or raise
        OverflowError. `k` broadcasts against the spans.
        Cost: a few selections.

        >>> Index([3, 1, 4, 1, 5])[:].sum_smallest(3)
        np.int64(5)
        """
        return cast("Values", self._answer_with(partial(ExtremeSum, largest=False), k, "k"))

    def sum_largest(self, k: ArrayLike) -> Values:
        """The sum of the k largest values, under the rules of `sum_smallest`.

        >>> rolling([1e300, 1.0, 2.0, 3.0], 2).sum_largest(2)[2:]
        array([3., 5.])
        """
        return cast("Values", self._answer_with(partial(ExtremeSum, largest=True), k, "k"))

    def trimmed_mean(self, lower: float, upper: float | None = None) -> Values:
        """The mean without the lowest `floor(lower * count)` and highest `floor(upper * count)`.

        `upper` defaults to `lower`, and together they must stay below 1. The mean is exact, and
        rounded once.
        Cost: a few selections.

        >>> Index([1, 6, 2, 5, 3, 4])[:].trimmed_mean(2 / 3, 0)
        np.float64(5.5)
        """
        return cast("Values", self._answer(TrimmedMean(lower, upper)))


class RowSpans(Spans[Values, Positions, Layers]):
    """Spans that each belong to a row: its window."""

    __slots__ = ()

    def _holds_own_row(self) -> bool:
        raise NotImplementedError

    def rank(self, method: RankMethod = "average", pct: bool = False) -> Values:
        """The rank of each row's own value in its window, from 1, as in pandas.

        Equal values share their `average`, `min` or `max` rank, and `pct` divides it by the count.
        A missing value has no rank. The row has to be inside its window.
        Cost: about one selection.

        >>> rolling([3, 1, 4, 4], 3, min_count=1).rank()
        array([1. , 1. , 3. , 2.5])
        """
        statistic = Rank(method, pct)
        if not self._holds_own_row():
            raise ValueError(
                "rank needs a window that includes its own row; "
                "count_below(values) compares a row with a window that leaves it out"
            )
        return cast("Values", self._answer(statistic))
