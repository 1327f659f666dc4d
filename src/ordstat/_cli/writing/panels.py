"""One pair of axes in a picture, and what can be drawn on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D

from ordstat._cli.messages import counted
from ordstat._cli.writing import axis, pixels
from ordstat._cli.writing.pixels import COLUMNS, Floats, Scale, Spans, View

_MOST_IN_LINE = 2000  # a longer series may be shown as a density
_MOST_SHADED = 20  # more ranges are shown as a strip along the bottom
_MOST_MARKS = 500  # levels or points that can be told apart
_MOST_WIDTHS = 30  # of the panel, that its levels may cover when laid end to end
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_GREYS = LinearSegmentedColormap.from_list("data", ["1", "0.75"])
_AMBERS = LinearSegmentedColormap.from_list("ranges", ["#fdf0d5", _COLOURS[4]])


class Panel:
    """A pair of axes. Each method takes positions along x, and the heights there.

    The y axis depends on all the answers, and how a line is drawn depends on the y axis. So lines
    take their place in the legend at once, and get their points in `finish`.
    """

    def __init__(self, axes: Axes, values: pl.Series, time_unit: str) -> None:
        """`values` are of the kind that the y axis shows. Durations are drawn in `time_unit`."""
        self.axes, self.values, self._time_unit = axes, values, time_unit
        axis.set_ticks(axes.yaxis, values)
        self._data: tuple[Line2D, Spans] | None = None
        self._extremes: list[float] = []  # of the answers
        self._band_floor: list[float] = []  # may be zero or less, though all values are above
        self._waiting: list[Callable[[View], None]] = []

    def heights(self, y: pl.Series) -> Floats:
        return axis.coordinates(y, self._time_unit)

    def series(self, x: Floats, y: pl.Series) -> None:
        """The data itself, behind everything else: a line, or a density if that would blot."""
        (line,) = self.axes.plot([], [], color="0.7", lw=0.7, label="data", zorder=0.8)
        self._data = line, Spans.of_line(x, self.heights(y))

    def line(self, x: Floats, y: pl.Series, label: str, number: int) -> None:
        spans = Spans.of_line(x, self.heights(y))
        line = self._answer(spans, label, number)
        line.set_marker("." if len(spans.y) < 3 else "")
        self._trace(line, spans, spans.thinned)

    def steps(self, starts: Floats, ends: Floats, y: pl.Series, label: str, number: int) -> None:
        """One answer for each bin [start, end). The pen is lifted over missing bins."""
        spans = Spans.of(starts, ends, self.heights(y))
        path = spans.as_steps if len(spans.y) <= 4 * COLUMNS else spans.thinned
        self._trace(self._answer(spans, label, number), spans, path)

    def levels(self, starts: Floats, ends: Floats, y: pl.Series, label: str, number: int) -> None:
        """One answer for each range. Ranges may overlap."""
        starts, ends, heights = spans = Spans.of(starts, ends, self.heights(y))
        line = self._answer(spans, label, number)
        if len(heights) > _MOST_MARKS or (
            len(heights) and (ends - starts).sum() > _MOST_WIDTHS * (ends.max() - starts[0])
        ):
            self._summarise(line, spans)
            return
        x = np.column_stack([starts, np.nextafter(ends, np.inf), ends]).ravel()
        line.set_data(x, np.outer(heights, [1, 1, np.nan]).ravel())
        line.set(lw=1.8 if len(heights) < 50 else 1.1, solid_capstyle="round", zorder=3, snap=False)

    def band(self, x: Floats, low: Floats, high: Floats, label: str | None = None) -> None:
        lows, highs = (Spans.of_line(x, y) for y in _where_both(low, high))
        self._band(lows, highs, Spans.as_line, label)

    def step_band(self, starts: Floats, ends: Floats, low: Floats, high: Floats) -> None:
        """The room between two answers for each bin [start, end)."""
        lows, highs = (Spans.of(starts, ends, y) for y in _where_both(low, high))
        self._band(lows, highs, Spans.as_steps, None)

    def points(self, x: Floats, y: pl.Series, label: str, number: int) -> None:
        heights, many = self.heights(y), len(x) > _MOST_MARKS
        self.include(heights)
        self.axes.plot(
            x, heights, "o", color=_colour(number), mec="white", mew=0 if many else 0.4,
            ms=np.clip(120 / max(len(x), 1) ** 0.5, 1.2, 4), alpha=0.6 if many else 1,
            label=label, zorder=1.8 if many else 4, rasterized=many,
        )  # fmt: skip

    def shade(self, starts: Floats, ends: Floats) -> None:
        """Where the ranges lie."""
        starts, ends, _ = Spans.of(starts, ends, starts)
        if not len(starts):
            return
        edges, depth = pixels.coverage(starts, ends, COLUMNS // 2)
        along: dict[str, Any] = {"transform": self.axes.get_xaxis_transform(), "zorder": 0.9}
        if len(starts) <= _MOST_SHADED:
            self.axes.broken_barh(
                list(zip(starts, ends - starts, strict=True)), (0, 1), label="range",
                color=_COLOURS[4], alpha=0.15 / depth.max() ** 0.7, **along,
            )  # fmt: skip
            return
        self.axes.plot([], [], color=_AMBERS(0.7), lw=5, label=counted(len(starts), "range"))
        self.axes.pcolormesh(
            edges, [0, 0.03], np.ma.masked_equal([depth], 0), cmap=_AMBERS, vmin=0,
            rasterized=True, **along,
        )  # fmt: skip

    def include(self, y: Floats) -> None:
        """Keep these heights in the panel, whichever scale it gets."""
        for shown in (y[np.isfinite(y)], y[y > 0]):
            self._extremes += [shown.min(), shown.max()] if len(shown) else []

    @property
    def data(self) -> Floats:
        """The heights of the series, without the missing ones."""
        return self._data[1].y if self._data else np.zeros(0)

    @property
    def has_answers(self) -> bool:
        return bool(self._extremes)

    @property
    def is_flattened(self) -> bool:
        """Whether a linear axis would press the usual values onto zero."""
        return pixels.is_flattened(np.array(self._extremes), self.data)

    def finish(self, *, log: bool) -> None:
        """Scale the y axis and draw what waited for it. With `log`, some data must be positive."""
        answers = np.array(self._extremes)
        if log:
            view = View.around(answers, self.data, Scale.logarithmic(answers, self.data))
            axis.set_logarithmic(self.axes, view)
        else:
            view = View.around(np.r_[answers, self._band_floor], self.data, Scale())
        self.axes.set_ylim(view.low, view.high)
        if self._data:
            self._draw_data(*self._data, view)
        for draw in self._waiting:
            draw(view)
        for line in self.axes.lines:
            self.axes.update_datalim(line.get_xydata(), updatey=False)
        self.axes.use_sticky_edges = False
        self.axes.autoscale(axis="x")

    def _draw_data(self, line: Line2D, spans: Spans, view: View) -> None:
        x, _, y = spans
        outside = {"above": (y > view.high).sum(), "below": (y < view.low).sum()}
        notes = [f"\n{count:,} {side} the panel" for side, count in outside.items() if count]
        if len(y) > _MOST_IN_LINE and x[0] < x[-1] and view.is_blotted_by(y):
            across, up, shades = pixels.density(x, y, view)
            self.axes.pcolormesh(
                across, up, np.ma.masked_equal(shades, 0), cmap=_GREYS, vmin=0, vmax=1,
                rasterized=True, zorder=0.4,
            )  # fmt: skip
            line.set(color=_GREYS(0.8), lw=7, label="density of data" + "".join(notes))
        else:
            line.set_data(*spans.thinned())
            line.set(marker="." if len(y) < 100 else "", label="data" + "".join(notes))

    def _answer(self, spans: Spans, label: str, number: int) -> Line2D:
        self.include(spans.y)
        dashes = "-" if number < len(_COLOURS) else ":"
        return self.axes.plot([], [], dashes, color=_colour(number), lw=1.3, label=label)[0]

    def _trace(self, line: Line2D, spans: Spans, path: Callable[[], tuple[Floats, Floats]]) -> None:
        def draw(view: View) -> None:
            x, y = path()
            if view.is_blotted_by(y):
                self._summarise(line, spans)
            else:
                line.set_data(x, y)

        self._waiting.append(draw)

    def _summarise(self, line: Line2D, spans: Spans) -> None:
        """Too many answers to tell apart: a line through their middle, in a tint of their range."""
        low, middle, high = spans.summary(int(np.clip(len(spans.y) // 8, 120, 300)))
        line.set_data(*middle.as_steps())
        line.set_label(f"{line.get_label()}: typical, and range")
        self.axes.fill_between(
            *low.as_steps(), high.as_steps()[1], color=line.get_color(), alpha=0.15, lw=0
        )

    def _band(
        self,
        low: Spans,
        high: Spans,
        path: Callable[[Spans], tuple[Floats, Floats]],
        label: str | None,
    ) -> None:
        self.include(high.y)
        self._band_floor += [low.y.min()] if len(low.y) else []
        if len(low.y) > COLUMNS:
            low, high = low.summary(COLUMNS // 2)[0], high.summary(COLUMNS // 2)[2]
            path = Spans.as_steps
        self.axes.fill_between(
            *path(low), path(high)[1], color=_COLOURS[0], alpha=0.15, lw=0, label=label
        )


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _where_both(low: Floats, high: Floats) -> list[Floats]:
    return [np.where(np.isfinite(low) & np.isfinite(high), y, np.nan) for y in (low, high)]
