"""The statistics as methods, which every kind of span inherits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, Literal, TypeAlias, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from ordstat._api.signatures import Layers, Positions, Values
from ordstat._core.column import Array
from ordstat._core.errors import warn_of
from ordstat._inputs.arguments import explains_keywords, flag
from ordstat._query.query import Query
from ordstat._statistics.counting import Count, CountBelow, Rank, RankMethod, ShareBelow
from ordstat._statistics.outliers import RobustZScore
from ordstat._statistics.quantiles import Median, Method, PickingMethod, Quantile
from ordstat._statistics.rows import Qcut, Winsorize
from ordstat._statistics.selecting import FirstMaximum, FirstOfLargest, Kth, Outermost, RowsAgo
from ordstat._statistics.spread import InterquartileRange, MedianAbsoluteDeviation
from ordstat._statistics.statistic import PerSpan, Question, Statistic
from ordstat._statistics.sums import ExtremeSum, Mean, Sum, TrimmedMean

_OneK: TypeAlias = "int | np.integer[Any]"
_ManyK: TypeAlias = Sequence[Any] | Array
_OneQ: TypeAlias = "float | np.floating[Any]"
_ManyQ: TypeAlias = Sequence[float] | Array

_MEDIAN, _MIN, _MAX = Median(), Quantile.extreme(highest=False), Quantile.extreme(highest=True)


class Spans(Generic[Values, Positions, Layers]):
    """Stretches of a sequence, with one answer for each.

    Missing values are left out. A span with fewer than `min_count` values has no answer: NaN or
    NaT, a masked integer, or the position -1.

    Costs are for each span, with n its length: a selection takes O(log n) in an `Index` or a
    `Stream`, and the square root of the whole length in a `MutableIndex`. In a bucket it takes
    O(n). For windows, see `rolling`.

    The type arguments are what a call returns: values, positions or counts, and several layers.
    """

    __slots__ = ()

    def _answer(self, question: Question) -> Any:
        raise NotImplementedError

    def _answer_with(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        """Answers a statistic made from a parameter that may differ from span to span."""
        lasting = list(given) if isinstance(given, Iterator) else given  # it is read several times
        return self._answer(PerSpan(make, lasting, name))

    def _require_own_row(self, statistic: Statistic) -> None:
        raise ValueError(f"{statistic.title} compares a row with its own span, so a range has none")

    def _require_own_row_in_agg(self, statistic: Statistic) -> None:
        self._require_own_row(statistic)

    def _require_trailing(self, statistic: Statistic) -> None:
        raise ValueError(f"{statistic.title} needs a window that trails its row, as from `rolling`")

    def _extreme_at(self, ago: bool, *, highest: bool) -> Any:
        if not flag(ago, "ago"):
            return self._answer(FirstMaximum() if highest else FirstMaximum.mirror)
        self._require_trailing(statistic := RowsAgo(highest=highest))
        return self._answer(statistic)

    def _quantiles(self, q: Any, method: str, per_span: bool, *, position: bool) -> Any:
        if per_span is not False:
            return self._answer_with(
                partial(Quantile, method=method, position=position, per_span=per_span), q, "q"
            )
        statistic = Quantile(q, method, position=position)
        if statistic.parameters.ndim > 1:
            warn_of(
                f"q has the shape {statistic.parameters.shape}, so every span gets an answer "
                "for each of them; to give each span its own q, pass per_span=True"
            )
        return self._answer(statistic)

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

    def min(self) -> Values:
        """The smallest value. Cost: one selection, and O(1) in a window that slides.

        >>> rolling([3, 1, 4, 5], 2, min_count=1).min()
        array([3, 1, 1, 4])
        """
        return cast("Values", self._answer(_MIN))

    def max(self) -> Values:
        """The largest value, at the cost of `min`.

        >>> along([3, 1, 4]).max()
        np.int64(4)
        """
        return cast("Values", self._answer(_MAX))

    def argmin(self, *, ago: bool = False) -> Positions:
        """The position of the smallest value; of equal ones, the first.

        On trailing windows, `ago` gives how many of its group's rows back that value lies.

        >>> along([3, 1, 4, 1]).argmin()
        1
        """
        return cast("Positions", self._extreme_at(ago, highest=False))

    def argmax(self, *, ago: bool = False) -> Positions:
        """The position of the largest value; of equal ones, the first. `argkth(-1)` is the last.

        On trailing windows, `ago` gives how many of its group's rows back that value lies.
        Cost: that of `argmin`, or in an index three selections.

        >>> along([4, 1, 4]).argmax()
        0
        >>> expanding([4, 1, 2, 5, 3]).argmax(ago=True)
        array([0, 1, 2, 0, 1])
        """
        return cast("Positions", self._extreme_at(ago, highest=True))

    def smallest(self, n: int) -> Layers:
        """The n smallest values, rising along a leading axis. A span with fewer has gaps.

        Cost: n selections, or in a bucket about one.

        >>> along([3, 1, 4, 1, 5]).smallest(3)
        array([1, 1, 3])
        """
        return cast("Layers", self._answer(Outermost(n)))

    def largest(self, n: int) -> Layers:
        """The n largest values, falling along a leading axis. A span with fewer has gaps.

        Cost: n selections, or in a bucket about one.

        >>> grouped([5.0, 1, 4, 2], list("aaab")).largest(2)
        array([[ 5.,  2.],
               [ 4., nan]])
        """
        return cast("Layers", self._answer(Outermost(n, largest=True)))

    def argsmallest(self, n: int) -> Layers:
        """The positions of the `smallest`. The earliest of equal values comes first.

        >>> along([3, 1, 4, 1, 5]).argsmallest(3)
        array([1, 3, 0])
        """
        return cast("Layers", self._answer(Outermost(n, position=True)))

    def arglargest(self, n: int) -> Layers:
        """The positions of the `largest`. The earliest of equal values comes first.

        >>> along([4, 9, 4, 1]).arglargest(5)
        array([ 1,  0,  2,  3, -1])
        """
        return cast("Layers", self._answer(FirstOfLargest(n)))

    @overload
    def quantile(self, q: _OneQ, method: Method = ..., per_span: bool = ...) -> Values: ...
    @overload
    def quantile(
        self, q: _ManyQ, method: Method = ..., per_span: Literal[False] = ...
    ) -> Layers: ...
    @overload
    def quantile(
        self, q: ArrayLike, method: Method = ..., *, per_span: bool
    ) -> Values | Layers: ...
    @explains_keywords
    def quantile(self, q: Any, method: Method = "linear", per_span: bool = False) -> Any:
        """The q-th quantile, for q from 0 to 1, by any of the methods of `numpy.quantile`.

        A list of q adds a leading axis, and is answered in one pass. With `per_span`, q broadcasts
        against the spans instead. Methods that pick an element keep its type; the others give
        float64 for integers.
        Cost: one or two selections for each q.

        >>> Index([10, 20, 30, 40, 50])[:].quantile([0.1, 0.5])
        array([14., 30.])
        """
        return self._quantiles(q, method, per_span, position=False)

    @overload
    def argquantile(
        self, q: _OneQ, method: PickingMethod = ..., per_span: bool = ...
    ) -> Positions: ...
    @overload
    def argquantile(
        self, q: _ManyQ, method: PickingMethod = ..., per_span: Literal[False] = ...
    ) -> Layers: ...
    @overload
    def argquantile(
        self, q: ArrayLike, method: PickingMethod = ..., *, per_span: bool
    ) -> Positions | Layers: ...
    @explains_keywords
    def argquantile(self, q: Any, method: PickingMethod = "lower", per_span: bool = False) -> Any:
        """The position of the q-th quantile, by a method that picks one element.

        Cost: one selection for each q.

        >>> Index([50, 10, 40, 20, 30])[:].argquantile(0.9, "higher")
        0
        """
        return self._quantiles(q, method, per_span, position=True)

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

    def share_below(self, value: ArrayLike, inclusive: bool = False) -> Values:
        """The share of the values that `count_below` counts, or with weights of the weight.

        For the share above a limit, `agg` has the names "gt:300" and "ge:300".
        Cost: that of `count_below`.

        >>> along([120, 450, 300, 80]).share_below(300)
        np.float64(0.5)
        """
        make = partial(ShareBelow, inclusive=inclusive)
        return cast("Values", self._answer_with(make, value, "value"))

    def iqr(self) -> Values:
        """The distance from the first quartile to the third, both by the linear method.

        Cost: four selections.

        >>> Index([1, 2, 3, 4, 100])[:].iqr()
        np.float64(2.0)
        """
        return cast("Values", self._answer(InterquartileRange()))

    def mad(self, scale: float | Literal["normal"] = 1.0) -> Values:
        """The median of the absolute deviations from the span's own median, divided by `scale`.

        As in SciPy, "normal" makes it estimate the standard deviation of a normal distribution.
        Cost: O(log n) selections; two in a bucket, and usually about six in a sliding window.

        >>> Index([1, 2, 3, 4, 100])[:].mad()
        np.float64(1.0)
        """
        return cast("Values", self._answer(MedianAbsoluteDeviation(scale)))

    def mean(self) -> Values:
        """The exact mean, rounded once. Cost: one pass, or in an index a few selections.

        >>> along([1e300, 3.0, -1e300]).mean()
        np.float64(1.0)
        """
        return cast("Values", self._answer(Mean()))

    def sum(self) -> Values:
        """The exact sum, under the rules of `sum_smallest`. Weights multiply their values.

        Cost: that of `mean`.

        >>> along([1e300, 3.0, -1e300]).sum()
        np.float64(3.0)
        """
        return cast("Values", self._answer(Sum()))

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

    @explains_keywords
    def agg(self, names: str | Iterable[str], method: Method = "linear") -> Any:
        """Several statistics by the command's names, such as "count", "p99", "gt:300" or "at:max".

        Arrays give a dict, xarray a Dataset, and the other containers a frame. `method` is that of
        the percentiles, which are found in one pass.

        >>> along([3, 1, 4, 1, 5]).agg(["count", "p50"])
        {'count': 5, 'p50': np.float64(3.0)}
        """
        from ordstat._statistics.names import aggregation  # its patterns are slow to import

        fields = aggregation(names, method)
        for statistic in fields.statistics:
            if statistic.is_of_row:
                self._require_own_row_in_agg(statistic)
        return self._answer(fields)


class QuerySpans(Spans[Values, Positions, Layers]):
    """Spans that leave the work to a query."""

    __slots__ = ("_query",)
    __iter__ = None  # or Python would try to iterate by picking 0, 1 and so on

    def __init__(self, query: Query) -> None:
        self._query = query

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self._query.settings.items())
        return f"<ordstat.{type(self).__name__} {settings}: call a statistic, such as .median()>"

    def __getitem__(self, names: Any) -> Any:
        """These spans on one column of a frame or a Dataset, or on a list of its columns.

        >>> import pandas as pd
        >>> trades = pd.DataFrame({"px": [5, 1, 4], "note": ["a", "b", "c"]})
        >>> rolling(trades, 2)["px"].median().tolist()
        [nan, 3.0, 2.5]
        """
        return type(self)(self._query.pick(names))

    def _answer(self, question: Question) -> Any:
        return self._query.run(question)


class RowSpans(Spans[Values, Positions, Layers]):
    """Spans in which each row has its own: its window, or its bucket."""

    __slots__ = ()
    _are_buckets = False

    def _holds_own_row(self) -> bool:
        raise NotImplementedError

    def _require_own_row(self, statistic: Statistic) -> None:
        if not self._holds_own_row():
            raise ValueError(
                f"{statistic.title} needs a window that includes its own row; "
                "count_below(values) compares a row with a window that leaves it out"
            )

    def _answer_own_row(self, statistic: Statistic) -> Any:
        self._require_own_row(statistic)
        return self._answer(statistic)

    def rank(self, method: RankMethod = "average", pct: bool = False) -> Values:
        """The rank of each row's own value in its window or bucket, from 1, as in pandas.

        Equal values share their `average`, `min` or `max` rank, or take `ordinal` ranks in their
        order. In a bucket, `dense` ranks count the distinct values. `pct` divides by the count, or
        dense ranks by the highest. A missing value has no rank. The row has to be in its window.
        Cost: about one selection, or one sort for all the rows of a bucket.

        >>> rolling([3, 1, 4, 4], 3, min_count=1).rank()
        array([1. , 1. , 3. , 2.5])
        """
        statistic = Rank(method, pct)
        if statistic.ties == "dense" and not self._are_buckets:
            raise ValueError(
                "rank with method='dense' counts distinct values, and works on the buckets of "
                "grouped, resample and along; windows take average, min, max or ordinal"
            )
        return cast("Values", self._answer_own_row(statistic))

    def robust_zscore(self) -> Values:
        """Each row's distance from the median of its window or bucket, over `mad("normal")`.

        Where the MAD is 0 that is infinite, or NaN at the median itself.
        Cost: that of `median` and `mad`.

        >>> along([1, 2, 3, 4, 100]).robust_zscore().round(2)
        array([-1.35, -0.67,  0.  ,  0.67, 65.43])
        """
        return cast("Values", self._answer_own_row(RobustZScore()))

    @explains_keywords
    def winsorize(
        self, lower: float, upper: float | None = None, method: Method = "linear"
    ) -> Values:
        """Each row's value, clipped to the quantiles `lower` and `1 - upper` of its own span.

        `upper` defaults to `lower`. The answers have the type of those quantiles.
        Cost: that of the two quantiles.

        >>> along([1, 2, 3, 4, 100]).winsorize(0.25)
        array([2., 2., 3., 4., 4.])
        """
        return cast("Values", self._answer_own_row(Winsorize(lower, upper, method)))

    @explains_keywords
    def qcut(self, n: int, method: Method = "linear") -> Positions:
        """Each row's quantile bucket: how many of its span's n - 1 inner quantiles lie below it.

        This is pandas' `qcut(labels=False)`, but quantiles that coincide are no error.
        Cost: n - 1 selections.

        >>> along([10, 40, 20, 30, 50, 60]).qcut(3)
        array([0, 1, 0, 1, 2, 2])
        """
        return cast("Positions", self._answer_own_row(Qcut(n, method)))
