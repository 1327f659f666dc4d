"""What `Index` and `MutableIndex` have in common: a sequence that hands out its ranges."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from ordstat._containers.container import Container
from ordstat._containers.labelled import matched_together
from ordstat._engines import native
from ordstat._one_span import Form, OneSpan
from ordstat._ranges import Ranges
from ordstat._signatures import BuiltFrom, Source_co, gives_own_ranges
from ordstat._spans.intervals import OneInterval, read_intervals, refuse_slice
from ordstat._spans.span_set import Labels, SpanSet
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.arguments import integer
from ordstat._values.column import Array, Column, DType, in_native_order
from ordstat._values.missing import MissingPolicy, NanPolicy, read_policy
from ordstat._values.words import naming_our_words

if TYPE_CHECKING:
    from ordstat._kernels.portable import Route
    from ordstat._statistics.aggregate import Aggregate

_ANY_COUNT = MissingPolicy()


class Indexed(BuiltFrom[Source_co]):
    _route: Route
    _length: int

    def _describe(self, column: Column, container: Container) -> None:
        native.require_length(len(column.values), type(self).__name__)
        self._dtype, self._measure = in_native_order(column.values.dtype), column.measure
        self._container = container

    def __len__(self) -> int:
        return self._length

    def _item(self, position: int) -> Any:
        """The position is as the caller gave it."""
        raise NotImplementedError

    def _form_of(self, values: Array) -> Form:
        return Form.of(values, self._dtype, is_plain=self._container.gives_plain_scalars)

    def _evaluate(self, statistic: Statistic, spans: SpanSet, policy: MissingPolicy) -> Result:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<ordstat.{type(self).__name__} of {len(self)} {self._dtype} values>"

    @property
    def dtype(self) -> DType:
        """The type of the values."""
        return self._dtype

    @overload
    def __getitem__(self, key: slice) -> Slice: ...
    @overload
    def __getitem__(self, key: int) -> Any: ...
    def __getitem__(self, key: slice | int) -> Any:
        """One span, by Python's slice rules; or, for an integer, the value at that position."""
        if type(key) is not slice:
            position = key if type(key) is int else integer(key, "position")
            return self._container.wrap_value(self._item(position))
        span = _SLICER.cut(self, self._route, key, self._length)
        if span is None:
            raise refuse_slice(key)
        return span

    @gives_own_ranges
    @naming_our_words
    def ranges(
        self, starts: Any, stops: Any, *, min_count: int = 1, nan_policy: NanPolicy = "omit"
    ) -> Ranges[Any, Any, Any]:
        """The half-open ranges `[starts[i], stops[i])`, answered together.

        Bounds that are reversed or outside the data are refused.

        >>> Index([9, 2, 7, 4, 5]).ranges([0, 1], [5, 3]).quantile([0, 1])
        array([[2., 2.],
               [9., 7.]])
        """
        policy = read_policy(min_count, nan_policy)
        starts, stops = matched_together(starts=starts, stops=stops)
        spans = read_intervals(starts, stops, len(self))
        container = self._container.for_ranges(starts, stops)
        return Ranges(IndexQuery(self, container, spans, policy), policy)


class IndexQuery(NamedTuple):
    """Ranges of an index, which answers from its values as they are when it is asked."""

    owner: Indexed
    container: Container
    spans: SpanSet
    policy: MissingPolicy

    @property
    def labels(self) -> Labels:
        return self.spans.labels

    def answer(self, statistic: Statistic) -> Any:
        return self._answer(statistic, self.labels)

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        (own,) = self.container.for_each_column(given, name, self.labels)
        return self._answer(make(own), self.labels._replace(parameter=given))

    def _answer(self, statistic: Statistic, labels: Labels) -> Any:
        result = self.owner._evaluate(statistic, self.spans, self.policy)
        return self.container.wrap([result], statistic, labels, 0)

    def aggregate(self, aggregate: Aggregate) -> Any:
        results = (
            [self.owner._evaluate(each, self.spans, self.policy)] for each in aggregate.statistics
        )
        return self.container.wrap_named(aggregate.named(results), self.labels, 0)


class Slice(OneSpan):
    """One range of an index, from `index[start:stop]`."""

    __slots__ = ("_owner", "_route", "_start", "_stop")
    _owner: Indexed

    def __repr__(self) -> str:
        return f"<ordstat span [{self._start}:{self._stop}]: call a statistic, such as .median()>"

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.getitem, (self._owner, slice(self._start, self._stop))

    def _as_query(self) -> IndexQuery:
        self._route = self._owner._route  # one that is being edited gets new ones
        span = OneInterval(self._start, self._stop)
        return IndexQuery(self._owner, self._owner._container, span, _ANY_COUNT)

    def _answer(self, statistic: Statistic) -> Any:
        return self._as_query().answer(statistic)

    def _aggregate(self, aggregate: Aggregate) -> Any:
        return self._as_query().aggregate(aggregate)


_SLICER = native.kernels.Slicer(Slice)
