"""More numbers than a panel has pixels, reduced to what it can show."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

COLUMNS = 2000  # a longer line is drawn from the lowest and highest value in each column
_MOST_TRAVEL = 50  # a line that climbs and falls more panel heights than this is a solid block
_SAMPLE = 50_000
_FLATTENING = 15  # times the median value: a linear axis that reaches higher flattens it
_STRAY_NEGATIVES = 0.01  # the share of an amount's values that clock errors and codes explain
_WIDEST_RATIO = 1e12  # what is that much smaller than the largest answer may look like zero


@dataclass(frozen=True)
class Scale:
    """How values become heights. The default is linear."""

    log: bool = False
    linear_within: float = 0  # of zero, on a logarithmic scale that has to show zero or less

    @classmethod
    def logarithmic(cls, answers: Floats, data: Floats) -> "Scale":
        """One that has a place for all answers and the middle 90% of the data."""
        if (np.r_[answers, _bulk(data)] > 0).all():
            return cls(log=True)
        sizes = np.abs(np.r_[answers, _bulk(data[data > 0])])
        smallest = max(sizes[sizes > 0].min(), sizes.max() / _WIDEST_RATIO, 1e-300)
        return cls(log=True, linear_within=10 ** np.floor(np.log10(smallest)))

    def shows(self, y: Floats) -> NDArray[np.bool_]:
        return y > 0 if self.log and not self.linear_within else np.isfinite(y)

    def forward(self, y: Floats) -> Floats:
        """On a logarithmic scale, a decade is 1 high, and so is the linear part around zero."""
        if not self.linear_within:
            return np.log10(np.maximum(y, np.finfo(float).tiny)) if self.log else y
        y = y / self.linear_within
        return np.asarray(y.clip(-1, 1) / 2 + np.sign(y) * np.log10(np.abs(y).clip(min=1)))

    def inverse(self, heights: Floats) -> Floats:
        if not self.linear_within:
            return 10 ** heights.clip(-307, 307) if self.log else heights
        decades = (np.abs(heights) - 0.5).clip(min=0)
        return np.asarray((2 * heights).clip(-1, 1) * 10**decades * self.linear_within)


def is_flattened(answers: Floats, data: Floats) -> bool:
    """Whether a linear axis would press the usual values onto zero.

    Data that is often negative is no amount, and is never taken to be.
    """
    positive = data[data > 0]
    if not len(positive) or (data < 0).mean() > _STRAY_NEGATIVES:
        return False
    return bool(np.r_[answers, _bulk(data)].max() > _FLATTENING * np.median(positive))


@dataclass(frozen=True)
class View:
    """The values that a panel shows."""

    low: float
    high: float
    scale: Scale

    @classmethod
    def around(cls, answers: Floats, data: Floats, scale: Scale) -> "View":
        """All answers, the middle 90% of the data, and its tails as far as they are near."""
        answers, data = (scale.forward(y[scale.shows(y)]) for y in (answers, data))
        wanted = np.r_[answers, _bulk(data)] if len(answers) + len(data) else np.zeros(1)
        low, high = wanted.min(), wanted.max()
        near = (high - low) / 3 or np.inf
        tails = data[(data > low - near) & (data < high + near)]
        low, high = tails.min(initial=low), tails.max(initial=high)
        margin = max((high - low) * 0.06, abs(high) * 1e-12) if low < high else 0.5
        low, high = scale.inverse(np.array([low - margin, high + margin]))
        return cls(low, high, scale) if low < high else cls(low - abs(low), high + abs(high), scale)

    @property
    def ends(self) -> Floats:
        """The heights of the bottom and the top."""
        return self.scale.forward(np.array([self.low, self.high]))

    def shares(self, y: Floats) -> Floats:
        """0 at the bottom of the panel, and 1 at its top."""
        low, high = self.ends
        with np.errstate(over="ignore"):
            return np.asarray((self.scale.forward(y) - low) / (high - low))

    def edges(self, rows: int) -> Floats:
        low, high = self.ends
        return self.scale.inverse(np.linspace(low, high, rows + 1))

    def is_blotted_by(self, y: Floats) -> bool:
        """Whether a line through these heights would be a solid block."""
        return bool(np.nansum(np.abs(np.diff(self.shares(y).clip(0, 1)))) > _MOST_TRAVEL)


class Spans(NamedTuple):
    """Heights that each hold from a start to an end, ordered by start. None is missing."""

    starts: Floats
    ends: Floats
    y: Floats

    @classmethod
    def of(cls, starts: Floats, ends: Floats, y: Floats) -> "Spans":
        kept = np.isfinite(starts) & np.isfinite(ends) & np.isfinite(y)
        spans = cls(starts[kept], ends[kept], y[kept])
        if (spans.starts[:-1] <= spans.starts[1:]).all():
            return spans
        order = np.argsort(spans.starts, kind="stable")
        return cls(*(each[order] for each in spans))

    @classmethod
    def of_line(cls, x: Floats, y: Floats) -> "Spans":
        """Each reaches the next, unless the gap is long beside the usual step and the picture."""
        x, ends, y = cls.of(x, x, y)
        steps = np.diff(x)
        if steps.any():
            longest = max(10 * np.median(steps[steps > 0]), (x[-1] - x[0]) / 100)
            ends[:-1] = np.where(steps > longest, x[:-1], x[1:])
        return cls(x, ends, y)

    def as_line(self) -> tuple[Floats, Floats]:
        """A path through the starts, with NaN to lift the pen over each gap."""
        gaps = self._gaps()
        return np.insert(self.starts, gaps, self.ends[gaps - 1]), np.insert(self.y, gaps, np.nan)

    def as_steps(self) -> tuple[Floats, Floats]:
        """A path along each span from its start to its end, with NaN over each gap."""
        x, gaps = np.column_stack([self.starts, self.ends]).ravel(), 2 * self._gaps()
        return np.insert(x, gaps, x[gaps - 1]), np.insert(self.y.repeat(2), gaps, np.nan)

    def _gaps(self) -> NDArray[np.intp]:
        rounding = (self.ends - self.starts)[:-1] / 1000
        return np.flatnonzero(self.starts[1:] - self.ends[:-1] > rounding) + 1

    def summary(self, columns: int) -> tuple["Spans", "Spans", "Spans"]:
        """The lowest, the middle and the highest of the spans that touch each column."""
        ends = np.maximum(self.ends, np.nextafter(self.starts, np.inf))
        reached = np.maximum.accumulate(ends)
        edges = np.linspace(self.starts[0], reached[-1], columns + 1)
        found = np.full((columns, 3), np.nan)
        for column, (left, right) in enumerate(pairwise(edges)):
            near = slice(reached.searchsorted(left, "right"), self.starts.searchsorted(right))
            if len(y := self.y[near][ends[near] > left]):
                found[column] = y.min(), np.partition(y, len(y) // 2)[len(y) // 2], y.max()
        low, middle, high = (Spans.of(edges[:-1], edges[1:], y) for y in found.T)
        return low, middle, high

    def thinned(self) -> tuple[Floats, Floats]:
        """`as_line` with few points, and with every peak."""
        if len(self.y) <= 4 * COLUMNS:
            return self.as_line()
        low, _, high = self.summary(COLUMNS)
        (x, lows), (_, highs) = low.as_line(), high.as_line()
        return x.repeat(2), np.column_stack([lows, highs]).ravel()


def coverage(starts: Floats, ends: Floats, columns: int) -> tuple[Floats, NDArray[np.intp]]:
    """The edges of columns, and how many ranges touch each."""
    edges = np.linspace(starts.min(), ends.max(), columns + 1)
    begun = np.sort(starts).searchsorted(edges[1:], "right")
    return edges, begun - np.sort(ends).searchsorted(edges[:-1])


def density(x: Floats, y: Floats, view: View) -> tuple[Floats, Floats, Floats]:
    """The edges of a grid along x and y, and how full each cell is, from 0 to 1."""
    columns = int(np.clip(3 * len(x) ** 0.5, 200, 500))
    rows = columns * 3 // 10
    random = np.random.default_rng(0)
    x = x + random.uniform(-0.5, 0.5, len(x)) * _resolution(x, random)
    shown = y[(y >= view.low) & (y <= view.high)]
    up = view.shares(y + random.uniform(-0.5, 0.5, len(y)) * _resolution(shown, random))
    first, last = x.min(), x.max()
    inside = (up >= 0) & (up < 1) & view.scale.shows(y)
    across = ((x[inside] - first) / (last - first) * columns).astype(np.intp).clip(max=columns - 1)
    cells = (up[inside] * rows).astype(np.intp) * columns + across
    counts = np.bincount(cells, minlength=rows * columns).reshape(rows, columns)
    return np.linspace(first, last, columns + 1), view.edges(rows), _shades(counts)


def _shades(counts: NDArray[np.intp]) -> Floats:
    """Smoothed, so that chance leaves no grain. A cell with a single point still shows."""
    smooth = np.pad(counts.astype(np.float64), 2, mode="edge")
    for _ in range(4):  # twice along each axis
        smooth = (smooth[:-2] + 2 * smooth[1:-1] + smooth[2:]).T / 4
    fullest = np.quantile(smooth[counts > 0], 0.98) if counts.any() else 1
    return np.asarray(np.maximum(np.minimum(smooth / fullest, 1) ** 0.7, 0.25 * (counts > 0)))


def _resolution(values: Floats, random: np.random.Generator) -> float:
    """The step to which values were rounded. Spread over it, they leave no stripes in a grid.

    A handful of values at uneven distances, such as status codes, have no such step.
    """
    sample = random.choice(values, _SAMPLE) if len(values) > _SAMPLE else values
    gaps = np.diff(np.unique(sample))
    if len(gaps) < 2 or (len(gaps) < 10 and gaps.min() != 1 and gaps.max() > 1.5 * gaps.min()):
        return 0
    return float(np.quantile(gaps, 0.25, method="lower"))


def _bulk(y: Floats) -> Floats:
    """The ends of the middle 90%, unless there are no values."""
    return np.quantile(y, [0.05, 0.95], method="nearest") if len(y) else y
