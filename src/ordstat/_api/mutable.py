"""An index over a sequence that is being edited."""

from __future__ import annotations

from collections.abc import Set
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np

from ordstat._adapters import matched_together
from ordstat._api.indexed import Indexed
from ordstat._api.signatures import Source_co
from ordstat._containers.container import Container, described, unwrap
from ordstat._core.column import Column, Integers, Mask
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._inputs.arguments import integer, integers, shared_shape
from ordstat._inputs.converting import convert, fit, read_like
from ordstat._inputs.reading import read_column
from ordstat._spans.ranges.intervals import Intervals, OneInterval, position_in, positions_in
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Result, Statistic
from ordstat._storage import stored
from ordstat._structures.editable import BLANK, LIVE, WITHDRAWN, Editable
from ordstat._structures.locks import new_lock
from ordstat._structures.no_fast_path import NO_ROUTE
from ordstat._structures.value_type import read_dtype

if TYPE_CHECKING:
    from ordstat._kernels.portable import Route


class MutableIndex(Indexed[Source_co]):
    """A sequence with edits, and order statistics of any range at any moment.

    Edits cost O(1) until the first range statistic, which builds a structure in O(n log n). From
    then on an edit and a range each cost O(sqrt n), as an insertion or a removal always does.
    Memory stays under 40 bytes a value, 50 with insertions, and 80 while it shrinks; the first sum
    or trimmed mean adds about half as much again. Edits and questions may come from any thread.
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
        self._fits = native.kernels.PlainValues(self._dtype).is_present
        self._lock = new_lock()

    def __len__(self) -> int:
        return self._store.slots.length

    @property
    def _length(self) -> int:  # type: ignore[override]
        return self._store.slots.length

    @property
    def _route(self) -> Route:  # type: ignore[override]
        return self._store.route

    def __setitem__(self, positions: Any, values: Any) -> None:
        """Give one position, or an array of them, new values. They become live again.

        None and NaN make an entry missing. Where a position repeats, its last value counts.
        """
        if type(positions) is int and self._fits(values):
            with self._lock:
                self._store.write_one(self._slot(positions), values, LIVE)
            return
        positions, values = matched_together(positions=positions, values=values)
        at = integers(positions, "positions")
        column = fit(values, self._dtype, self._measure, "value")
        try:
            new = [np.broadcast_to(x, at.shape).ravel() for x in (column.values, column.missing())]
        except ValueError:
            raise ValueError(
                f"values of shape {column.values.shape} do not match positions of shape {at.shape}"
            ) from None
        with self._lock:
            self._store.write(self._slots(at, positions).ravel(), new[0], new[1] * np.uint8(BLANK))

    def append(self, value: Any) -> None:
        """Add one value at the end.

        >>> slots = MutableIndex([10, 20])
        >>> slots.append(5)
        >>> slots[:].argkth(0)
        2
        """
        value, state = (value, LIVE) if self._fits(value) else self._read_one(value, "append")
        with self._lock:
            store = self._store
            store.insert(store.slots.length, value, state)

    def insert(self, position: int, value: Any) -> None:
        """Add one value before this position. As on a list, any beyond an end means that end.

        Cost: O(sqrt n).

        >>> slots = MutableIndex([10, 20])
        >>> slots.insert(1, 5)
        >>> slots[:].argkth([0, -1])
        array([1, 2])
        """
        if type(position) is not int:
            position = integer(position, "position")
        value, state = (value, LIVE) if self._fits(value) else self._read_one(value, "insert")
        with self._lock:
            store = self._store
            store.insert(slice(position).indices(store.slots.length)[1], value, state)

    def extend(self, values: Any) -> None:
        """Add a series of values at the end. If one of them is refused, none is added.

        Cost: that of `append` for each, and less for many.

        >>> slots = MutableIndex([10])
        >>> slots.extend([30, None, 20])
        >>> len(slots), slots[:].median()
        (4, np.float64(20.0))
        """
        column = self._read(list(values) if isinstance(values, Set) else values, "extend", 1)
        states = column.missing() * np.uint8(BLANK)
        with self._lock:
            self._store.extend(column.values, states)

    def pop(self, position: int = -1) -> Any:
        """Remove one entry, by default the last, and give what `slots[position]` was.

        Cost: O(sqrt n).

        >>> slots = MutableIndex([10, 20, 30])
        >>> slots.pop(0), slots[0]
        (np.int64(10), np.int64(20))
        """
        if type(position) is not int:
            position = integer(position, "position")
        with self._lock:
            store = self._store
            one = position_in(position, store.slots.length)
            value = self._container.wrap_value(store.column().item(self._slot(one), self._dtype))
            store.erase([one])
        return value

    def __delitem__(self, positions: Any) -> None:
        """Remove one entry, a slice of them or an array of them. Later ones move up.

        Cost: O(sqrt n) each, and less for many.

        >>> slots = MutableIndex([10, 20, 30, 40])
        >>> del slots[:2]
        >>> slots[:].argmax()
        1
        """
        if type(positions) is int:
            with self._lock:
                store = self._store
                store.erase([position_in(positions, store.slots.length)])
            return
        at = None if isinstance(positions, slice) else integers(positions, "positions")
        with self._lock:
            if at is None:
                span = range(len(self))[positions]
                self._store.erase(span if span.step > 0 else span[::-1])
            else:
                self._store.erase(np.unique(positions_in(at, len(self), positions)))

    def _read(self, values: Any, user: str, dimensions: int) -> Column:
        """New values in the index's type. The first ones bring their unit or their zone."""
        column = read_column(values, "value")
        native.require_length(len(self) + column.values.size, type(self).__name__)
        is_first = not len(self) and self._measure is None and self._container.describe() is None
        first = unwrap(column) if is_first and column.measure else None
        measure = column.measure if first else self._measure
        column = fit(column, self._dtype, measure, "value")
        if column.values.ndim != dimensions:
            wanted, other = (
                ("a series of values", "append") if dimensions else ("one value", "extend")
            )
            raise TypeError(
                f"{user} takes {wanted}, not the shape {column.values.shape}; see {other}"
            )
        if first:
            with self._lock:
                self._store.drop_grid()
                self._describe(Column(np.empty(0, self._dtype), None, measure), first.for_ranges())
        return column

    def _read_one(self, value: Any, user: str) -> tuple[Any, int]:
        column = self._read(value, user, 0)
        return column.values, BLANK if column.missing() else LIVE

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
                slot = self._slot(positions)
                store.write_one(slot, store.values[slot], store.states.item(slot) & BLANK | state)
            return
        at = integers(positions, "positions")
        with self._lock:
            slots = self._slots(at, positions).ravel()
            store.write(slots, store.values[slots], store.states[slots] & BLANK | state)

    @overload
    def holds(self, positions: int, values: float | np.generic | None) -> bool: ...
    @overload
    def holds(self, positions: Any, values: Any) -> Mask: ...
    def holds(self, positions: Any, values: Any) -> Any:
        """Whether each position is live and has that value.

        Cost: O(1), and O(log n) once something has been inserted or removed.

        >>> slots = MutableIndex([10, 20, 30])
        >>> slots.withdraw(2)
        >>> slots.holds(0, 10), slots.holds([1, 2], [20, 30])
        (True, array([ True, False]))
        """
        store = self._store
        if type(positions) is int and self._fits(values):
            with self._lock:
                slot = self._slot(positions)
                return not store.states.item(slot) and bool(store.values.item(slot) == values)
        positions, values = matched_together(positions=positions, values=values)
        at = integers(positions, "positions")
        column = read_like(values, self._dtype, self._measure, "value")
        wanted, changed = convert(column, self._dtype)
        shared_shape(positions=at, values=wanted)
        with self._lock:
            slots = self._slots(at, positions)
            held = (store.states[slots] == LIVE) & (store.values[slots] == wanted)
        held = held & ~changed & ~column.missing()
        return held if held.ndim else bool(held)

    def _slot(self, position: int) -> int:
        slot = self._store.slots.find(position)
        return slot if slot >= 0 else position_in(position, len(self))  # which then raises

    def _slots(self, positions: Integers, given: Any) -> Integers:
        """Like `_slot`, it needs the lock, since edits move the end."""
        return self._store.slots_of(positions_in(positions, len(self), given))

    def _item(self, position: int) -> Any:
        with self._lock:
            return self._store.column().item(self._slot(position), self._dtype)

    def _evaluate(self, statistic: Statistic, spans: SpanSet, policy: MissingPolicy) -> Result:
        with self._lock:
            store = self._store
            spans = cast("Intervals | OneInterval", spans).within(store.slots.length)
            grid = store.grid()
            if store.route is NO_ROUTE:
                types = self._answer_types(store.values)
                store.route = native.kernels.GridRoute(grid, types, self._lock)
            locate = store.slots.to_positions
            index = RangeIndex(grid, store.column(), self._dtype, self._measure, locate=locate)
            return evaluate(statistic, index, spans, policy, threads=1)

    def _check(self) -> None:
        with self._lock:
            self._store.check()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            values, states = self._store.in_order()
            return stored.stamped(
                values=stored.store(Column(values, states & BLANK, self._measure), self._dtype),
                withdrawn=states & WITHDRAWN != 0,
                container=self._container.describe(),
            )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = stored.checked(state, "MutableIndex")
        column = stored.load(state["values"])
        self._build(column, described(state["container"], column.zone))
        self.withdraw(np.flatnonzero(state["withdrawn"]))
