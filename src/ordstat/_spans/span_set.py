"""What a set of spans is: all that the evaluator knows of windows, ranges or any other kind."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ordstat._core.column import Array, Column, Integers
from ordstat._engines.block import Block
from ordstat._engines.grouping import Runner
from ordstat._inputs.keys import Key

Rows: TypeAlias = range | Integers
"""Row numbers that rise."""


def as_key(rows: Rows) -> Any:
    """Rows as an index that takes no copy, if they are evenly spaced."""
    if not isinstance(rows, range):
        return rows
    return slice(rows.start, rows.stop, rows.step) if rows else slice(0, 0)


class Labels(NamedTuple):
    """What the answers of one series belong to."""

    shape: tuple[int, ...]
    rows: Rows | None = None
    """For windows, the caller's position of each answer's row."""
    keys: tuple[Key, ...] | None = None
    """For buckets, what each has in common. Whole series have no keys."""
    has_bins: bool = False
    """Whether the last key is the edges of bins."""
    parameter: Any = None
    """The caller's `k`, `q` or limits, whose own dimensions name those of the layers."""

    def key_names(self, taken: Collection[Any] = ()) -> list[Any]:
        """A name for each key, which is none of those taken and no other key's."""
        names: list[Any] = []
        groups = len(self.keys or ()) - self.has_bins
        for i, key in enumerate(self.keys or ()):
            default = "bin" if i == groups else "group" if groups == 1 else f"group_{i}"
            name = default if key.name is None else key.name
            while name in taken or name in names:
                name = f"{name}_"
            names.append(name)
        return names


class FixedWindow(NamedTuple):
    """Spans of one width at even steps, on the rows as they come.

    Span i has the rows from `starts[i]` on. `edges` says what lies beyond the ends of the series.
    """

    starts: range
    width: int
    edges: str
    own: int
    """How far into each span its own row is."""

    def uncut(self, length: int) -> range:
        """The spans that lie wholly inside a series of this length."""
        start, step, size = self.starts.start, self.starts.step, len(self.starts)
        first, stop = -(start // step), (length - self.width - start) // step + 1
        return range(min(max(first, 0), size), min(max(stop, 0), size))


class Coverage(NamedTuple):
    """How spans lie, for the choice of an engine."""

    extent: int
    """The rows of the source from the first start to the last stop."""
    total: float
    """The sum of the spans' lengths."""
    is_rising: bool


class Outline(NamedTuple):
    """All that a plan depends on of some spans. Spans with one outline can share a plan."""

    shape: tuple[int, ...]
    regular: FixedWindow | None
    coverage: Coverage | None
    longest: int | None
    """Of separate spans only."""
    are_own_buckets: bool = False


class Reordered(NamedTuple):
    """Spans on a copy of the rows, in which each one's rows are neighbours."""

    slots: Integers
    """Where in the copy each row goes, which is also where its answer is. The rest are missing."""
    spans: SpanSet


class SpanSet:
    """The spans that a call asks about, the same for each series. It never changes.

    It knows nothing of values, statistics, kernels or threads. The spans are numbered from 0 to
    `size`, in the order that is best for visiting them. Their `slots` give the caller's order.
    """

    size: int
    labels: Labels
    regular: FixedWindow | None = None
    """These spans as a fixed window, which one kernel call can take, if they are one."""
    coverage: Coverage | None = None
    """Given only if `block(0, size)` is cheap: the evaluator may then pack or index all the spans.

    Without it, they are visited block by block in their own order, as windows are.
    """
    is_separate = False
    """Whether the spans of a block follow one another closely, and share no rows of its source."""
    group_numbers: Array | None = None
    """Each row's span, if they are groups whose rows have not been put in order."""

    @cached_property
    def outline(self) -> Outline:
        longest = self.longest() if self.is_separate else None
        return Outline(
            self.labels.shape, self.regular, self.coverage, longest, bool(self.own_buckets())
        )

    @cached_property
    def whole_block(self) -> Block:
        """All the spans, if they have a `coverage`."""
        return self.block(0, self.size)

    def block(self, first: int, stop: int) -> Block:
        """The spans [first, stop), which `block_stop` allows."""
        raise NotImplementedError

    def block_stop(self, first: int, rows: int) -> int:
        """Where a block from `first` on has to stop, to move on by fewer than so many rows.

        That bounds the memory of a block. The default takes each span to move on by one row.
        """
        return min(first + rows, self.size)

    def reordered(self, *, spaced: bool) -> Reordered | None:
        """A way to the same answers that is quicker than picking out the rows block by block.

        If it may be `spaced`, it can keep groups apart by missing values, and so be regular.
        """
        return None

    def arranged(self, column: Column, run: Runner) -> tuple[Column, SpanSet]:
        """A copy of the rows in the spans' order, if that is quicker, and the spans on it."""
        return column, self

    def own_buckets(self) -> SpanSet | None:
        """If each row has its bucket for its span, those buckets."""
        return None

    def longest(self) -> int:
        """For separate spans, a length that none of them exceeds."""
        raise NotImplementedError

    def width_at(self, span: int) -> int:
        """The length of one span."""
        return int(self.block(span, span + 1).lengths())


class ListedSpans(SpanSet):
    """The spans of one block."""

    def __init__(self, block: Block) -> None:
        self.size, self.labels = block.size, Labels((block.size,))
        self._whole = block

    def block(self, first: int, stop: int) -> Block:
        return self._whole.part(first, stop)
