"""The objects on which statistics of ranges are called."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Protocol, overload

import numpy as np

from ordstat._intervals.bounds import RangeList
from ordstat._statistics.spans import Layers, Positions, Spans, Values
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array

_PLAIN = frozenset({int, np.int64, np.int32})


class Ranges(Spans[Values, Positions, Layers]):
    """Ranges of a sequence. Nothing is computed until a statistic is called."""

    __slots__ = ("_ask", "_ranges")

    def __init__(self, ask: Callable[[Statistic, RangeList], Any], ranges: RangeList) -> None:
        self._ask = ask
        self._ranges = ranges

    def __repr__(self) -> str:
        return f"<{len(self._ranges.starts)} ordstat ranges: call a statistic, such as .median()>"

    def _answer(self, statistic: Statistic) -> Any:
        return self._ask(statistic, self._ranges)


class Sliceable(Protocol):
    def _ask(self, statistic: Statistic, ranges: RangeList) -> Any: ...

    def _select(self, start: int, stop: int, k: int, position: bool) -> Any:
        """The k-th value or its position; None to leave the question to `_ask`."""


class Slice(Spans[Any, int, Array]):
    """One range. `kth` and `argkth` take a short cut, because people call them in loops."""

    __slots__ = ("_owner", "_start", "_stop")

    def __init__(self, owner: Sliceable, start: int, stop: int) -> None:
        self._owner = owner
        self._start = start
        self._stop = stop

    def __repr__(self) -> str:
        return f"<ordstat span [{self._start}:{self._stop}]: call a statistic, such as .median()>"

    def _answer(self, statistic: Statistic) -> Any:
        return self._owner._ask(statistic, RangeList.one(self._start, self._stop))

    def kth(self, k: Any) -> Any:
        found = (
            self._owner._select(self._start, self._stop, k, False) if type(k) in _PLAIN else None
        )
        return super().kth(k) if found is None else found

    @overload
    def argkth(self, k: int | np.integer[Any]) -> int: ...
    @overload
    def argkth(self, k: Sequence[Any] | Array) -> int | Array: ...
    def argkth(self, k: Any) -> Any:
        found = self._owner._select(self._start, self._stop, k, True) if type(k) in _PLAIN else None
        return super().argkth(k) if found is None else found
