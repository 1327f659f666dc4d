"""Pictures: one panel for each column and group."""

import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import matplotlib
import numpy as np
import polars as pl
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ordstat._cli.messages import printable, warn
from ordstat._cli.writing.files import format_of, replacing

Floats = NDArray[np.float64]

MOST_PANELS = 12
BINS = 2000  # a longer line is drawn from the lowest and highest value in each bin
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a "$" in a name is a dollar sign
    "text.usetex": False,
    "svg.fonttype": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.93",
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
}
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_LARGEST = 1e300  # Matplotlib's own arithmetic overflows beyond


@dataclass(frozen=True)
class Panel:
    """A pair of axes. Each method takes positions along x, and the heights there."""

    axes: Axes

    def series(self, x: Floats, y: pl.Series) -> None:
        """The data itself, behind everything else."""
        x, heights = _thinned(x, coordinates(y))
        marker = "." if len(x) < 100 else ""
        self.axes.plot(x, heights, color="0.65", lw=0.7, marker=marker, label="data", zorder=1.5)

    def line(self, x: Floats, y: pl.Series, label: str, number: int) -> None:
        x, heights = _thinned(x, coordinates(y))
        marker = "." if len(x) < 3 else ""
        self.axes.plot(x, heights, color=_colour(number), lw=1.3, marker=marker, label=label)

    def band(self, x: Floats, low: Floats, high: Floats, label: str | None = None) -> None:
        keep = np.isfinite(low) & np.isfinite(high)
        x, low, high = _broken(*_ordered(x[keep], low[keep], high[keep]))
        if len(x) > 2 * BINS:
            starts = _bins(x)
            x, low, high = (
                x[starts],
                np.minimum.reduceat(low, starts),
                np.maximum.reduceat(high, starts),
            )
        self.axes.fill_between(x, low, high, color=_COLOURS[0], alpha=0.15, lw=0, label=label)

    def points(self, x: Floats, y: pl.Series, label: str, number: int) -> None:
        self.axes.plot(
            x, coordinates(y), "o", color=_colour(number), ms=4, mec="white", mew=0.4,
            label=label, zorder=4, rasterized=len(x) > BINS,
        )  # fmt: skip

    def shade(self, starts: Floats, ends: Floats) -> None:
        spans = list(zip(starts[:BINS], (ends - starts)[:BINS], strict=True))
        self.axes.broken_barh(
            spans, (0, 1), transform=self.axes.get_xaxis_transform(), label="range",
            color=_COLOURS[4], alpha=0.15 if len(spans) < 20 else 0.03,
        )  # fmt: skip

    def levels(self, starts: Floats, ends: Floats, y: pl.Series, label: str, number: int) -> None:
        heights, colour = coordinates(y), _colour(number)
        self.axes.hlines(
            heights, starts, ends, colour, lw=1.8, label=label, zorder=3,
            capstyle="round", rasterized=len(y) > BINS,
        )  # fmt: skip


@contextmanager
def figure(
    path: Path, title: str, x: pl.Series, count: int
) -> Iterator[Callable[[str, pl.Series], Panel]]:
    """Yields a function that adds the next panel, given its label and what its y axis shows."""
    if count > MOST_PANELS:
        warn(f"{path} would have {count:,} panels, and shows only the first ones")
    count = max(1, min(count, MOST_PANELS))
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        picture = Figure(figsize=(11, 2 + 2.4 * count), layout="constrained")
        picture.suptitle(_label(title, 110))
        all_axes = list(picture.subplots(count, sharex=True, squeeze=False)[:, 0])
        unused = iter(all_axes)

        def add(label: str, y: pl.Series) -> Panel:
            axes = next(unused)
            # Matplotlib's own wrapping reads "$" as mathematics, whatever the style says.
            axes.set_ylabel(textwrap.fill(_label(label, 90), 32))
            _scale(axes.yaxis, y)
            return Panel(axes)

        yield add
        for axes in list(unused) if all_axes[0].get_ylabel() else []:
            all_axes.remove(axes)
            axes.remove()
        all_axes[-1].tick_params(labelbottom=True)
        for axes in all_axes:
            if axes.get_legend_handles_labels()[0]:
                axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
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


def _scale(axis: Any, series: pl.Series) -> None:
    if series.dtype == pl.Duration:
        axis.set_label_text(f"{axis.get_label_text()} (hours)")
    elif series.dtype.is_temporal():
        name = series.dtype.time_zone if isinstance(series.dtype, pl.Datetime) else None
        zone = ZoneInfo(name) if name else UTC
        locator = dates.AutoDateLocator(zone)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(_DateLabels(locator, zone))  # type: ignore[no-untyped-call]
    elif series.dtype.is_integer():
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


class _DateLabels(dates.ConciseDateFormatter):
    """The corner names the first tick's date. Matplotlib's last one calls August "2019-Sep"."""

    def format_ticks(self, values: Any) -> list[str]:
        labels: list[str] = super().format_ticks(values[::-1])  # type: ignore[no-untyped-call]
        return labels[::-1]


def _label(text: str, longest: int) -> str:
    return printable(text if len(text) <= longest else text[: longest - 3] + "...")


def _colour(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def _ordered(x: Floats, *ys: Floats) -> list[Floats]:
    order = np.argsort(x, kind="stable")[: np.count_nonzero(~np.isnan(x))]
    return [array[order] for array in (x, *ys)]


def _broken(x: Floats, *ys: Floats) -> list[Floats]:
    """Lift the pen across a gap that is long beside both the usual step and the picture."""
    steps = np.diff(x)
    if not steps.any():
        return [x, *ys]
    gaps = np.flatnonzero(steps > max(10 * np.median(steps[steps > 0]), (x[-1] - x[0]) / 100)) + 1
    return [np.insert(x, gaps, x[gaps - 1]), *(np.insert(y, gaps, np.nan) for y in ys)]


def _bins(x: Floats) -> NDArray[np.intp]:
    return np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], BINS, endpoint=False)))


def _thinned(x: Floats, y: Floats) -> list[Floats]:
    keep = np.isfinite(y)
    x, y = _broken(*_ordered(x[keep], y[keep]))
    if len(x) <= 4 * BINS:
        return [x, y]
    starts = _bins(x)
    extremes = np.column_stack([np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)])
    return [np.repeat(x[starts], 2), extremes.ravel()]
