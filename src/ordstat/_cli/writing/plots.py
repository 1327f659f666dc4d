"""The layout of a picture: a panel for each column and group, with low strips under it."""

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from matplotlib.figure import Figure

from ordstat._cli.messages import printable, warn
from ordstat._cli.writing import axis
from ordstat._cli.writing.files import format_of, replacing
from ordstat._cli.writing.panels import Panel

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
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "figure.constrained_layout.hspace": 0,  # it is a share of the whole figure's height
    "legend.frameon": False,
}
# In inches:
_WIDTH = 11
_GAP = 0.13
_MARGINS = 0.8  # the title and the x axis
_LONE_PANEL = 3.5
_PANEL = 2.1
_STRIP = 0.6
_PANEL_OF_DATA = 1.6  # and each of its strips, where those hold all the answers
_LINE = 0.24  # of a legend or a heading


class Picture:
    """Panels and strips along one x axis, from top to bottom."""

    def __init__(self, x: pl.Series, is_unit_known: bool) -> None:
        self.figure = Figure(layout="constrained")
        self._x, self._is_unit_known = x, is_unit_known
        self._rows: list[Panel] = []
        self._strips: list[Panel] = []

    def panel(self, values: pl.Series, unit: str = "", heading: str = "") -> Panel:
        """Add a panel for a column of values, or for a group of its rows."""
        panel = self._add(values.name, values, unit)
        panel.axes.set_title(_shortened(heading, 90))
        return panel

    def strip(self, answers: pl.Series, *, are_shares: bool = False) -> Panel:
        """Add a low panel, which reaches to zero, for answers that do not lie among the values."""
        strip = self._add("", answers)
        self._strips.append(strip)
        is_empty = not np.nansum(np.abs(strip.heights(answers)))
        strip.include(np.array([0.0, 1.0 if is_empty else 0.0]))
        if are_shares:
            strip.axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        return strip

    def finish(self, log: bool | None) -> None:
        """Scale, label and arrange the panels. The groups of a column have one kind of scale."""
        panels = [row for row in self._rows if row not in self._strips]
        flattened = {panel.values.name for panel in panels if log is None and panel.is_flattened}
        for row in self._rows:
            is_wanted = row in panels and (log or row.values.name in flattened)
            _scale(row, is_wanted=bool(is_wanted), is_asked=bool(log))
        if self._strips and not any(panel.has_answers for panel in panels):
            tall = low = _PANEL_OF_DATA
        else:
            tall, low = _PANEL if len(panels) > 1 else _LONE_PANEL, _STRIP
        self._arrange([max(tall if row in panels else low, _legend(row)) for row in self._rows])

    def _add(self, label: str, values: pl.Series, unit: str = "") -> Panel:
        time_unit = "hours"
        if values.dtype == pl.Duration and self._is_unit_known:
            unit = time_unit = axis.unit_for(values)
        axes = self.figure.add_subplot(sharex=self._rows[0].axes if self._rows else None)
        # Matplotlib's own wrapping reads "$" as mathematics, whatever the style says.
        axes.set_ylabel(textwrap.fill(_noted(_shortened(label, 80), unit), 28))
        self._rows.append(Panel(axes, values, time_unit))
        return self._rows[-1]

    def _arrange(self, heights: list[float]) -> None:
        headings = sum(bool(row.axes.get_title("left")) for row in self._rows)
        between = _GAP * len(heights) + _LINE * headings
        self.figure.set_size_inches(_WIDTH, _MARGINS + between + sum(heights))
        grid = self.figure.add_gridspec(len(heights), height_ratios=heights)
        for number, row in enumerate(self._rows):
            row.axes.set_subplotspec(grid[number])
            row.axes.tick_params(labelbottom=row is self._rows[-1])
        x, last = self._x, self._rows[-1].axes
        unit = "hours" if x.dtype == pl.Duration else axis.zone_of(x)
        last.set_xlabel(_noted(_shortened(x.name, 90), unit))
        if x.is_empty():  # times would be those of 1970
            last.set_xticks([])
        else:
            axis.set_ticks(last.xaxis, x)


@contextmanager
def picture(
    path: Path, title: str, x: pl.Series, log: bool | None = None, is_unit_known: bool = True
) -> Iterator[Picture]:
    """Yields a picture to add at least one panel to, and then writes it.

    `log` says whether the panels' y axes are logarithmic; with None, those are that would otherwise
    be flattened. Durations such as 5:30, whose unit is not known, are drawn as 5.5.
    """
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        drawn = Picture(x, is_unit_known)
        drawn.figure.suptitle(_shortened(title, 110))
        yield drawn
        drawn.finish(log)
        with replacing(path) as stream:
            drawn.figure.savefig(stream, format=format_of(path), dpi=130)


def _scale(panel: Panel, *, is_wanted: bool, is_asked: bool) -> None:
    """Finish a panel, on a logarithmic axis if one is wanted and its values allow it."""
    are_times = axis.holds_times(panel.values)
    log = is_wanted and not are_times and bool((panel.data > 0).any())
    if log:
        panel.axes.set_ylabel(f"{panel.axes.get_ylabel()}\nlog scale")
    elif is_asked and len(panel.data):
        reason = "holds times" if are_times else "has no positive value"
        name = _noted(panel.values.name, panel.axes.get_title("left"))
        warn(f"{name} {reason}, so its axis is not logarithmic")
    panel.finish(log=log)


def _legend(panel: Panel) -> float:
    """Add one beside the panel. Returns its height."""
    labels = panel.axes.get_legend_handles_labels()[1]
    if not labels:
        return 0
    legend = panel.axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0)
    for sample in legend.get_lines():
        sample.set(markersize=4, alpha=1)
    return _LINE * len("\n".join(labels).splitlines())


def _noted(label: str, note: str | None) -> str:
    return f"{label} ({note})".lstrip() if note and note != label else label


def _shortened(text: str, longest: int) -> str:
    return printable(text if len(text) <= longest else text[: longest - 3] + "...")
