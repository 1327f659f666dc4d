"""Pictures: one panel for each column and group."""

import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import matplotlib
import numpy as np
import polars as pl
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from ordstat._cli.messages import counted, printable, warn
from ordstat._cli.writing.files import format_of, replacing
from ordstat._cli.writing.pixels import COLUMNS, Floats, Spans, View, coverage, density

MOST_PANELS = 12
_MOST_IN_LINE = 2000  # a longer series may be shown as a density
_MOST_SHADED = 20  # more ranges are shown as a strip along the bottom
_MOST_MARKS = 500  # levels or points that can be told apart
_MOST_WIDTHS = 30  # of the panel, that its levels may cover when laid end to end
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "black",
    "grid.alpha": 0.06,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
}
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_LARGEST = 1e300  # Matplotlib's own arithmetic overflows beyond
_GREYS = LinearSegmentedColormap.from_list("data", ["1", "0.75"])
_AMBERS = LinearSegmentedColormap.from_list("ranges", ["#fdf0d5", _COLOURS[4]])


class Panel:
    """A pair of axes. Each method takes positions along x, and the heights there.

    The y axis depends on all the answers, and how a line is drawn depends on the y axis. So lines
    take their place in the legend at once, and get their points in `finish`.
    """

    def __init__(self, axes: Axes, *, log: bool = False) -> None:
        self.axes = axes
        self._log = log
        self._data: tuple[Line2D, Spans] | None = None
        self._extremes: list[float] = []
        self._waiting: list[Callable[[View], None]] = []

    def series(self, x: Floats, y: pl.Series) -> None:
        """The data itself, behind everything else: a line, or a density if that would blot."""
        (line,) = self.axes.plot([], [], color="0.7", lw=0.7, label="data", zorder=0.8)
        self._data = line, Spans.of_line(x, coordinates(y))
        if self._log and y.dtype.is_temporal() and y.dtype != pl.Duration:
            warn(f"{y.name} holds times, so its axis is not logarithmic")
            self._log = False

    def line(self, x: Floats, y: pl.Series, label: str, number: int) -> None:
        spans = Spans.of_line(x, coordinates(y))
        line = self._answer(spans, label, number)
        line.set_marker("." if len(spans.y) < 3 else "")
        self._trace(line, spans, spans.thinned)

    def steps(self, starts: Floats, ends: Floats, y: pl.Series, label: str, number: int) -> None:
        """One answer for each bin [start, end). The pen is lifted over missing bins."""
        spans = Spans.of(starts, ends, coordinates(y))
        path = spans.as_steps if len(spans.y) <= 4 * COLUMNS else spans.thinned
        self._trace(self._answer(spans, label, number), spans, path)

    def levels(self, starts: Floats, ends: Floats, y: pl.Series, label: str, number: int) -> None:
        """One answer for each range. Ranges may overlap."""
        starts, ends, heights = spans = Spans.of(starts, ends, coordinates(y))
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
        heights, many = coordinates(y), len(x) > _MOST_MARKS
        self._include(heights)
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
        edges, depth = coverage(starts, ends, COLUMNS // 2)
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

    def finish(self) -> int:
        """Scale the y axis and draw what waited for it. Returns how many values a log hides."""
        data = self._data[1].y if self._data else np.zeros(0)
        log = self._log and bool((data > 0).any())
        if self._log and len(data) and not log:
            warn(f"{self.axes.get_ylabel()} has no positive value, so its axis is not logarithmic")
        view = View.around(np.array(self._extremes), data, log)
        if log:
            _logarithmic(self.axes, view)
        self.axes.set_ylim(view.low, view.high)
        if self._data:
            self._draw_data(*self._data, view)
        for draw in self._waiting:
            draw(view)
        for line in self.axes.lines:
            self.axes.update_datalim(line.get_xydata(), updatey=False)
        self.axes.use_sticky_edges = False
        self.axes.autoscale(axis="x")
        return int((data <= 0).sum()) if log else 0

    def _draw_data(self, line: Line2D, spans: Spans, view: View) -> None:
        x, _, y = spans
        outside = {"above": (y > view.high).sum(), "below": (y < view.low).sum()}
        notes = [f"\n{count:,} {side} the panel" for side, count in outside.items() if count]
        if len(y) > _MOST_IN_LINE and x[0] < x[-1] and view.is_blotted_by(y):
            across, up, shades = density(x, y, view)
            self.axes.pcolormesh(
                across, up, np.ma.masked_equal(shades, 0), cmap=_GREYS, vmin=0, vmax=1,
                rasterized=True, zorder=0.4,
            )  # fmt: skip
            line.set(color=_GREYS(0.8), lw=7, label="density of data" + "".join(notes))
        else:
            line.set_data(*spans.thinned())
            line.set(marker="." if len(y) < 100 else "", label="data" + "".join(notes))

    def _include(self, y: Floats) -> None:
        """Keep these heights in the panel, whichever scale it gets."""
        for shown in (y[np.isfinite(y)], y[y > 0]):
            self._extremes += [shown.min(), shown.max()] if len(shown) else []

    def _answer(self, spans: Spans, label: str, number: int) -> Line2D:
        self._include(spans.y)
        return self.axes.plot([], [], color=_colour(number), lw=1.3, label=label)[0]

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
        self._include(np.r_[low.y, high.y])
        if len(low.y) > COLUMNS:
            low, high = low.summary(COLUMNS // 2)[0], high.summary(COLUMNS // 2)[2]
            path = Spans.as_steps
        self.axes.fill_between(
            *path(low), path(high)[1], color=_COLOURS[0], alpha=0.15, lw=0, label=label
        )


@contextmanager
def figure(
    path: Path, title: str, x: pl.Series, count: int, log: bool = False, is_unit_known: bool = True
) -> Iterator[Callable[[str, pl.Series], Panel]]:
    """Yields a function that adds the next panel, given its label and what its y axis shows.

    With `log`, the panels that show the series have a logarithmic y axis. Durations such as 5:30,
    whose unit is not known, are drawn as 5.5.
    """
    if count > MOST_PANELS:
        warn(f"{path} would have {count:,} panels, and shows only the first ones")
    count = max(1, min(count, MOST_PANELS))
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        picture = Figure(figsize=(11, 2 + 2.4 * count), layout="constrained")
        picture.suptitle(_label(title, 110))
        all_axes = list(picture.subplots(count, sharex=True, squeeze=False)[:, 0])
        unused = iter(all_axes)
        panels: list[Panel] = []

        def add(label: str, y: pl.Series) -> Panel:
            axes = next(unused)
            # Matplotlib's own wrapping reads "$" as mathematics, whatever the style says.
            axes.set_ylabel(textwrap.fill(_label(label, 90), 32))
            _scale(axes.yaxis, y, " (hours)" if is_unit_known else "")
            panels.append(Panel(axes, log=log))
            return panels[-1]

        yield add
        if hidden := sum(panel.finish() for panel in panels):
            warn(
                f"{path} has a logarithmic axis, and omits {counted(hidden, 'value')} of 0 or less"
            )
        for axes in list(unused) if all_axes[0].get_ylabel() else []:
            all_axes.remove(axes)
            axes.remove()
        all_axes[-1].tick_params(labelbottom=True)
        for axes in all_axes:
            if axes.get_legend_handles_labels()[0]:
                for sample in axes.legend(loc="upper left", bbox_to_anchor=(1, 1)).get_lines():
                    sample.set(markersize=4, alpha=1)
        zone = x.dtype.time_zone if isinstance(x.dtype, pl.Datetime) else None
        all_axes[-1].set_xlabel(_label(f"{x.name} ({zone})" if zone else x.name, 110))
        _scale(all_axes[-1].xaxis, x)
        with replacing(path) as stream:
            picture.savefig(stream, format=format_of(path), dpi=130)


def coordinates(series: pl.Series) -> Floats:
    """Matplotlib's numbers for these values, with NaN for what cannot be drawn."""
    if series.dtype == pl.Duration:
        return np.asarray(series.to_numpy() / np.timedelta64(1, "h"))
    if series.dtype.is_temporal():
        return np.asarray(dates.date2num(series.to_numpy()))  # type: ignore[no-untyped-call]
    numbers = series.cast(pl.Float64).to_numpy()
    return np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)


def _scale(axis: Any, series: pl.Series, unit: str = " (hours)") -> None:
    if series.dtype == pl.Duration:
        axis.set_label_text(f"{axis.get_label_text()}{unit}")
    elif series.dtype.is_temporal():
        name = series.dtype.time_zone if isinstance(series.dtype, pl.Datetime) else None
        zone = ZoneInfo(name) if name else UTC
        locator = dates.AutoDateLocator(zone)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(_DateLabels(locator, zone))  # type: ignore[no-untyped-call]
    elif series.dtype.is_integer():
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def _logarithmic(axes: Axes, view: View) -> None:
    """With plain numbers at the ticks, since Matplotlib's powers of ten are mathematical text."""
    axes.set_yscale("log")
    decades = np.log10(view.high) - np.log10(view.low)
    ticks = LogLocator(subs=(1, 2, 5) if decades < 3.5 else (1,))
    axes.yaxis.set_major_locator(ticks if decades > 0.8 else MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter("{x:,.12g}")
    axes.yaxis.set_minor_locator(NullLocator())


class _DateLabels(dates.ConciseDateFormatter):
    """The corner names the first tick's date. Matplotlib's last one calls August "2019-Sep"."""

    def format_ticks(self, values: Any) -> list[str]:
        labels: list[str] = super().format_ticks(values[::-1])  # type: ignore[no-untyped-call]
        return labels[::-1]


def _label(text: str, longest: int) -> str:
    return printable(text if len(text) <= longest else text[: longest - 3] + "...")


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _where_both(low: Floats, high: Floats) -> list[Floats]:
    return [np.where(np.isfinite(low) & np.isfinite(high), y, np.nan) for y in (low, high)]
