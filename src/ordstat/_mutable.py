"""An index over a sequence that is being edited."""

from __future__ import annotations

from typing import Any, overload

import numpy as np

from ordstat._containers.container import Container, described, unwrap
from ordstat._engines import native
from ordstat._engines.editable import BLANK, LIVE, WITHDRAWN, Editable
from ordstat._engines.locks import new_lock
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._indexed import Indexed
from ordstat._signatures import Source_co
from ordstat._spans.intervals import position_in, positions_in
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values import stored
from ordstat._values.arguments import shared_shape
from ordstat._values.column import Column, Mask
from ordstat._values.converting import convert, fit, read_like
from ordstat._values.foreign import is_quantity
from ordstat._values.keeping import plain_test, read_dtype
from ordstat._values.missing import MissingPolicy


class MutableIndex(Indexed[Source_co]):
    """A sequence with edits, and order statistics of any range at any moment.

    Edits cost O(1) until the first range statistic, which builds a structure in O(n log n). From
    then on an edit and a range each cost O(sqrt n). Memory stays under 40 bytes a value; the first
    sum or trimmed mean adds up to 20. Edits and questions may come from several threads.
    Spans are views: they answer from the values as they are when a statistic is called.

    Args:
        values: One series of numbers or times, which is copied.
        dtype: The type to keep them in; by default their own, or float64 if there are none. A
            value that does not fit is refused.

    >>> slots = MutableIndex([10, 20, 30, 40])
    >>> slots[1] = 25
    >>> slots.withdraw(2)
    >>> slots[0:4].median()
    np.float64(25.0)
    """

    __module__ = "ordstat"  # the path that pickles name

    def __init__(self, values: Source_co | tuple[()] = (), *, dtype: Any = None) -> None:
        container = unwrap(values)
        column = container.series("MutableIndex")
        if dtype is not None:
            native.require_length(len(column.values), type(self).__name__)  # before it is copied
            column = fit(column, read_dtype(dtype), column.measure, "value")
        self._build(column, container.for_ranges())

    def _build(self, column: Column, container: Container) -> None:
        self._describe(column, container)
        self._store = Editable(native.private_copy(column))
        self._fits = plain_test(self._dtype)
        self._lock = new_lock()

    def __len__(self) -> int:
        return self._store.length

    def __setitem__(self, positions: Any, values: Any) -> None:
        """Give one position, or an array of them, new values. They become live again.

        None and NaN make an entry missing. Where a position repeats, its last value counts.
        """
        if type(positions) is int and self._fits(values):
            with self._lock:
                self._store.write_one(position_in(positions, self._store.length), values, LIVE)
            return
        at = positions_in(positions, len(self))
        column = fit(values, self._dtype, self._measure, "value")
        try:
            new = [np.broadcast_to(x, at.shape).ravel() for x in (column.values, column.missing())]
        except ValueError:
            raise ValueError(
                f"values of shape {column.values.shape} do not match positions of shape {at.shape}"
            ) from None
        with self._lock:
            self._store.write(at.ravel(), new[0], new[1] * np.uint8(BLANK))

    def append(self, value: Any) -> None:
        """Add one value at the end.

        >>> slots = MutableIndex([10, 20])
        >>> slots.append(5)
        >>> slots[:].argkth(0)
        2
        """
        state = LIVE
        if not self._fits(value):
            if is_quantity(value) and not len(self) and self._measure is None:
                first = unwrap(value)  # which brings its unit
                none = Column(np.empty(0, self._dtype), None, first.columns[0].measure)
                self._describe(none, first.for_ranges())
            column = fit(value, self._dtype, self._measure, "value")
            if column.values.ndim:
                raise TypeError(f"append takes one value, not the shape {column.values.shape}")
            value, state = column.values, BLANK if column.missing() else LIVE
        with self._lock:
            self._store.append(value, state)

    def withdraw(self, positions: Any) -> None:
        """Hide entries from every statistic. They keep their places, and their values.

        >>> slots = MutableIndex([10, 20, 30])
        >>> slots.withdraw([0, 1])
        >>> slots[:].count()
        1
        """
        self._mark(positions, WITHDRAWN)

    def restore(self, positions: Any) -> None:
        """Undo `withdraw`. Entries that are live stay so."""
        self._mark(positions, LIVE)

    def _mark(self, positions: Any, state: int) -> None:
        store = self._store
        if type(positions) is int:
            with self._lock:
                one = position_in(positions, store.length)
                store.write_one(one, store.values[one], store.states.item(one) & BLANK | state)
            return
        at = positions_in(positions, len(self)).ravel()
        with self._lock:
            store.write(at, store.values[at], store.states[at] & BLANK | state)

    @overload
    def holds(self, positions: int, values: float | np.generic | None) -> bool: ...
    @overload
    def holds(self, positions: Any, values: Any) -> Mask: ...
    def holds(self, positions: Any, values: Any) -> Any:
        """Whether each position is live and has that value. Cost: O(1).

        >>> slots = MutableIndex([10, 20, 30])
        >>> slots.withdraw(2)
        >>> slots.holds(0, 10), slots.holds([1, 2], [20, 30])
        (True, array([ True, False]))
        """
        store = self._store
        if type(positions) is int and self._fits(values):
            with self._lock:
                one = position_in(positions, store.length)
                return not store.states.item(one) and bool(store.values.item(one) == values)
        at = positions_in(positions, len(self))
        column = read_like(values, self._dtype, self._measure, "value")
        wanted, changed = convert(column, self._dtype)
        shared_shape(positions=at, values=wanted)
        with self._lock:
            held = (store.states[at] == LIVE) & (store.values[at] == wanted)
        held = held & ~changed & ~column.missing()
        return held if held.ndim else bool(held)

    def _item(self, position: int) -> Any:
        with self._lock:
            return self._store.column().item(position, self._dtype)

    def _evaluate(self, statistic: Statistic, spans: SpanSet, policy: MissingPolicy) -> Result:
        with self._lock:
            index = RangeIndex(self._store.grid(), self._store.column(), self._dtype, self._measure)
            return evaluate(statistic, index, spans, policy, threads=1)

    def _select(self, start: int, stop: int, k: int, position: bool) -> Any:
        with self._lock:
            found = self._store.grid().select_one(start, stop, k)
            if found < 0 or not (position or self._is_plain):
                return None
            return found if position else self._store.values[found]

    def _check(self) -> None:
        with self._lock:
            self._store.check()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            values, states = self._store.values[: len(self)], self._store.states[: len(self)]
            return stored.stamped(
                values=stored.store(Column(values, states & BLANK, self._measure), self._dtype),
                withdrawn=states & WITHDRAWN != 0,
                container=self._container.describe(),
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = stored.checked(state, "MutableIndex")
        self._build(stored.load(state["values"]), described(state["container"]))
        self.withdraw(np.flatnonzero(state["withdrawn"]))
