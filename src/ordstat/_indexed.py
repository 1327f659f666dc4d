"""What `Index` and `MutableIndex` have in common: a sequence that hands out its ranges."""

from __future__ import annotations

from functools import partial
from typing import Any, overload

from ordstat._containers.container import Container
from ordstat._engines import native
from ordstat._intervals.bounds import RangeList, position_in, read_ranges, refuse_slice
from ordstat._intervals.spans import Ranges, Slice
from ordstat._signatures import BuiltFrom, Source_co, gives_own_ranges
from ordstat._statistics.rules import NanPolicy
from ordstat._statistics.sheet import Answers, Sheet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Column, DType, in_native_order


class Indexed(BuiltFrom[Source_co]):
    def _describe(self, column: Column, container: Container) -> None:
        native.require_length(len(column.values), type(self).__name__)
        self._dtype, self._zone = in_native_order(column.values.dtype), column.zone
        self._container = container
        self._is_plain = (
            native.kernel_type(self._dtype) == self._dtype and container.gives_plain_scalars
        )
        """Whether a stored value can go to the caller as it is."""

    def __len__(self) -> int:
        raise NotImplementedError

    def _item(self, position: int) -> Any:
        raise NotImplementedError

    def _select(self, start: int, stop: int, k: int, position: bool) -> Any:
        raise NotImplementedError

    def _fill(self, sheet: Sheet, ranges: RangeList) -> Answers:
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
            return self._container.wrap_value(self._item(position_in(key, len(self))))
        try:
            start, stop, step = key.indices(self.__len__())
        except (TypeError, ValueError):
            raise refuse_slice(key) from None
        if step != 1:
            raise refuse_slice(key)
        return Slice(self, start, stop if stop > start else start)

    @gives_own_ranges
    def ranges(
        self, starts: Any, stops: Any, *, min_count: int = 1, nan_policy: NanPolicy = "omit"
    ) -> Ranges[Any, Any, Any]:
        """The half-open ranges `[starts[i], stops[i])`, answered together.

        Bounds that are reversed or outside the data are refused.

        >>> Index([9, 2, 7, 4, 5]).ranges([0, 1], [5, 3]).quantile([0, 1])
        array([[2., 2.],
               [9., 7.]])
        """
        wanted = read_ranges(starts, stops, len(self), min_count, nan_policy)
        return Ranges(
            partial(self._ask, container=self._container.for_ranges(starts, stops)), wanted
        )

    def _ask(
        self, statistic: Statistic, ranges: RangeList, container: Container | None = None
    ) -> Any:
        answers = self._fill(Sheet(statistic, self._dtype, self._zone, ranges.shape), ranges)
        return (container or self._container).wrap_ranges(answers, statistic, ranges.shape)
