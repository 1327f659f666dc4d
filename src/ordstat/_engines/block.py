"""A block: some spans that are answered together, and the rows that lie under them."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias, overload

import numpy as np

from ordstat._core.column import Integers

IntOrArray: TypeAlias = int | Integers
"""One integer for all the spans, or one for each."""
IntSequence: TypeAlias = int | range | Integers
"""One integer for all the spans, a rising progression, or one for each."""

PAD = -1
"""In a block's source, an entry that is a constant and not part of the caller's array."""


class Block(NamedTuple):
    """Span i has the caller's positions `source[starts[i]:stops[i]]`. Starts need not rise."""

    source: slice | Integers
    starts: IntSequence
    stops: IntSequence
    size: int
    slots: slice | Integers
    """Where the spans' answers go, among those of one series."""
    own: IntSequence = -1
    """For windows, where in the source each one's own row is."""
    is_void: bool = False
    """Whether these stand for rows that have no span, and so no answer whatever `min_count` is."""

    def source_length(self) -> int:
        source = self.source
        return int(source.stop - source.start) if isinstance(source, slice) else len(source)

    def lengths(self) -> IntOrArray:
        starts, stops = self.starts, self.stops
        if self.size == 1:
            return first_of(stops) - first_of(starts)
        if isinstance(starts, range) and isinstance(stops, range) and starts.step == stops.step:
            return stops.start - starts.start
        return to_array(stops) - to_array(starts)

    def trimmed(self) -> Block:
        """These spans, on only the part of the source that they cover."""
        source, starts, stops, size, slots, own, is_void = self
        low, high = _lowest(starts), _highest(stops)
        if isinstance(source, slice):
            source = slice(source.start + low, source.start + high)
        else:
            source = source[low:high]
        return Block(
            source,
            shifted(starts, -low),
            shifted(stops, -low),
            size,
            slots,
            shifted(own, -low),
            is_void,
        )

    def part(self, first: int, stop: int) -> Block:
        """Some of the spans, on the same source."""
        starts, stops, own = (
            each if isinstance(each, int) else each[first:stop]
            for each in (self.starts, self.stops, self.own)
        )
        slots = self.slots
        if isinstance(slots, slice):
            slots = slice(slots.start + first, slots.start + stop)
        else:
            slots = slots[first:stop]
        return Block(self.source, starts, stops, stop - first, slots, own, self.is_void)

    def repeated(self, lines: int) -> Block:
        """These spans in each of several copies of the source that are laid end to end."""
        offsets = np.arange(lines, dtype=np.int64)[:, None] * self.source_length()

        def each(numbers: IntSequence) -> Integers:
            return np.add(
                to_array(numbers), offsets, out=np.empty((lines, self.size), np.int64)
            ).ravel()

        starts, stops, own = each(self.starts), each(self.stops), each(self.own)
        return self._replace(starts=starts, stops=stops, size=self.size * lines, own=own)


def locate_in(source: slice | Integers, positions: Integers) -> None:
    """Turn positions in a source into the caller's, in place. Those of gaps may be anything."""
    if isinstance(source, slice):
        if source.start:
            positions += source.start
    elif len(source):
        positions[:] = source.take(positions, mode="clip")


def to_array(numbers: IntSequence) -> IntOrArray:
    """A progression as an array."""
    if isinstance(numbers, range):
        return np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64)
    return numbers


@overload
def shifted(numbers: range, amount: int) -> range: ...
@overload
def shifted(numbers: IntSequence, amount: int) -> IntSequence: ...
def shifted(numbers: IntSequence, amount: int) -> IntSequence:
    if isinstance(numbers, range):
        return range(numbers.start + amount, numbers.stop + amount, numbers.step)
    return numbers + amount if amount else numbers


def concatenated_ranges(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """The numbers of several ranges in one array, and where in it each range begins."""
    ends = np.cumsum(lengths)
    begins = ends - lengths
    return np.arange(ends[-1]) + np.repeat(starts - begins, lengths), begins


def first_of(numbers: IntSequence) -> int:
    return numbers if isinstance(numbers, int) else int(numbers[0])


def _lowest(numbers: IntSequence) -> int:
    if isinstance(numbers, int):
        return numbers
    return int(numbers[0 if isinstance(numbers, range) else numbers.argmin()])


def _highest(numbers: IntSequence) -> int:
    if isinstance(numbers, int):
        return numbers
    return int(numbers[-1 if isinstance(numbers, range) else numbers.argmax()])
