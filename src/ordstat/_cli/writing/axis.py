"""An axis of a picture: its numbers, their unit, and its ticks."""

from datetime import UTC
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
from matplotlib import dates, ticker
from matplotlib.axes import Axes

from ordstat._cli.writing.pixels import Floats, View

_LARGEST = 1e300  # Matplotlib's own arithmetic overflows beyond
_SECONDS = {"hours": 3600, "minutes": 60, "seconds": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
_STEPS = [1, 2, 5, 10]
_MOST_DECADES = 9  # that each get a tick


def coordinates(series: pl.Series, unit: str = "hours") -> Floats:
    """Matplotlib's numbers for these values, with NaN for what cannot be drawn.

    Durations are counted in `unit`.
    """
    if series.dtype == pl.Duration:
        return np.asarray(series.to_numpy() / np.timedelta64(1, "s") / _SECONDS[unit])
    if series.dtype.is_temporal():
        return np.asarray(dates.date2num(series.to_numpy()))  # type: ignore[no-untyped-call]
    numbers = series.cast(pl.Float64).to_numpy()
    return np.where(np.abs(numbers) < _LARGEST, numbers, np.nan)


def unit_for(durations: pl.Series) -> str:
    """The largest unit of time that the median duration fills, leaving out zeros."""
    sizes = np.abs(coordinates(durations, "seconds"))
    usual = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 1
    return next((unit for unit, seconds in _SECONDS.items() if seconds <= usual), "ns")


def holds_times(series: pl.Series) -> bool:
    return series.dtype.is_temporal() and series.dtype != pl.Duration


def zone_of(series: pl.Series) -> str | None:
    return series.dtype.time_zone if isinstance(series.dtype, pl.Datetime) else None


def set_ticks(axis: Any, series: pl.Series) -> None:
    """Dates for times, and whole numbers for integers."""
    if holds_times(series):
        zone = ZoneInfo(name) if (name := zone_of(series)) else UTC
        locator = dates.AutoDateLocator(zone)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(_DateLabels(locator, zone))  # type: ignore[no-untyped-call]
    elif series.dtype.is_integer():
        axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=_STEPS))


def set_logarithmic(axes: Axes, view: View) -> None:
    """With plain numbers at the ticks, since Matplotlib's powers of ten are mathematical text."""
    decades, within = np.ptp(view.ends), view.scale.linear_within
    subs = (1, 2, 5) if decades < 3 else (1, 3) if decades < 5.5 else (1,)
    ticks: ticker.Locator = ticker.LogLocator(subs=subs, numticks=_MOST_DECADES)
    if within:
        # Matplotlib stretches `linscale` by 10/9, to the half of a decade that `Scale` has.
        axes.set_yscale("symlog", linthresh=within, linscale=0.45)
        sizes = np.array(ticks.tick_values(within, max(view.high, -view.low)))
        sizes = sizes[view.scale.forward(sizes) > max(0.49, decades / 12)]  # clear of the 0
        ticks = ticker.FixedLocator([*-sizes, 0, *sizes])
    else:
        axes.set_yscale("log")
    axes.yaxis.set_major_locator(ticks if decades > 0.8 else ticker.MaxNLocator(6, steps=_STEPS))
    axes.yaxis.set_major_formatter("{x:,.12g}")
    axes.yaxis.set_minor_locator(ticker.NullLocator())


class _DateLabels(dates.ConciseDateFormatter):
    """The corner names the first tick's date. Matplotlib's last one calls August "2019-Sep"."""

    def format_ticks(self, values: Any) -> list[str]:
        labels: list[str] = super().format_ticks(values[::-1])  # type: ignore[no-untyped-call]
        return labels[::-1]
