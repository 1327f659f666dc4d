"""What each command draws for --plot."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import SHARES
from ordstat._cli.jobs.locating import Located
from ordstat._cli.jobs.report import Answers
from ordstat._cli.messages import warn
from ordstat._cli.questions import Window
from ordstat._cli.reading.dataset import Dataset
from ordstat._cli.writing import plots
from ordstat._cli.writing.axis import coordinates
from ordstat._cli.writing.panels import Panel
from ordstat._cli.writing.pixels import Floats
from ordstat._statistics.names import Stat
from ordstat._statistics.outliers import NORMAL_SCALE

Mask = NDArray[np.bool_]

_MOST_PANELS = 12


class DrawnBins(NamedTuple):
    groups: report.Rows
    starts: pl.Series
    ends: pl.Series
    locations: pl.Series  # of the data's rows along the bins


class _Part(NamedTuple):
    """The rows of one group in one column, and the panel that shows them."""

    column: int
    group: int
    members: Mask
    x: Floats  # of all the rows
    panel: Panel
    picture: plots.Picture

    def lines(self, answers: Answers, own: Mask) -> Iterator[tuple[Panel, pl.Series, str, int]]:
        """For each statistic but ``at:``: where it goes, its `own` answers, its name and colour.

        Levels go on the panel, and the others on strips under it. Shares have one strip in all.
        """
        kinds: dict[str, dict[str, pl.Series]] = {}
        for stat, (found, *_) in answers.items():
            if not stat.at:
                kinds.setdefault(_kind(stat), {})[stat.name] = found.filter(own)
        for kind, lines in kinds.items():
            panel = self.panel
            if kind != "level":
                panel = self.picture.strip(pl.concat(lines.values()), are_shares=kind == "share")
            for number, (name, line) in enumerate(lines.items()):
                yield panel, line, name, number

    def bands(self, answers: Answers, own: Mask) -> Iterator[tuple[Floats, Floats]]:
        """The `own` heights of each quantile and of the next one above it."""
        shares = {stat: stat.share for stat in answers if stat.is_level and stat.share is not None}
        in_order = sorted(shares, key=shares.__getitem__)
        return pairwise(self.panel.heights(answers[stat][0].filter(own)) for stat in in_order)


def draw_windows(
    path: Path,
    log: bool | None,
    data: Dataset,
    window: Window,
    answers: list[Answers],
    kept: report.Rows | slice,
) -> None:
    with _parts(path, log, data, f"window {window}", report.x_axis(data)) as parts:
        for part in parts:
            own = part.members[kept]
            x = part.x[kept][own]
            for low, high in part.bands(answers[part.column], own):
                part.panel.band(x, low, high)
            for panel, y, name, number in part.lines(answers[part.column], own):
                panel.line(x, y, name, number)


def draw_bins(
    path: Path,
    log: bool | None,
    data: Dataset,
    every: Window,
    bins: DrawnBins,
    answers: list[Answers],
) -> None:
    groups = report.groups_by_label(data).tolist()
    with _parts(path, log, data, f"every {every}", bins.locations, groups) as parts:
        for part in parts:
            own = bins.groups == part.group
            starts, ends = coordinates(bins.starts.filter(own)), coordinates(bins.ends.filter(own))
            for low, high in part.bands(answers[part.column], own):
                part.panel.step_band(starts, ends, low, high)
            for panel, y, name, number in part.lines(answers[part.column], own):
                panel.steps(starts, ends, y, name, number)


def draw_ranges(
    path: Path, log: bool | None, data: Dataset, spans: Located, answers: list[Answers]
) -> None:
    groups = pl.Series(spans.groups[spans.groups >= 0]).unique(maintain_order=True)
    with _parts(path, log, data, "ranges", report.x_axis(data), groups.to_list()) as parts:
        for part in parts:
            own = (spans.groups == part.group) & (spans.starts < spans.stops)
            first, last = part.x[spans.order[[spans.starts[own], spans.stops[own] - 1]]]
            found = answers[part.column]
            part.panel.shade(first, last)
            for panel, y, name, number in part.lines(found, own):
                panel.levels(first, last, y, name, number)
            level_count = sum(stat.is_level for stat in found)
            for number, stat in enumerate((stat for stat in found if stat.at), level_count):
                rows = data.positions_of(found[stat][0].filter(own).drop_nulls().to_numpy())
                part.panel.points(part.x[rows], part.panel.values.gather(rows), stat.name, number)


def draw_outliers(
    path: Path,
    log: bool | None,
    data: Dataset,
    window: Window,
    sigmas: float,
    results: list[dict[str, pl.Series]],
) -> None:
    with _parts(path, log, data, f"outliers in a window of {window}", report.x_axis(data)) as parts:
        for column, _, members, x, panel, _ in parts:
            median, mad = (results[column][name].filter(members) for name in ("median", "mad"))
            middle, reach = panel.heights(median), sigmas * NORMAL_SCALE * panel.heights(mad)
            flagged = members & results[column]["outlier"].to_numpy()
            panel.band(x[members], middle - reach, middle + reach, f"within {sigmas:g} sigmas")
            panel.line(x[members], median, "median", 0)
            panel.points(
                x[flagged], panel.values.filter(flagged), f"outliers: {flagged.sum():,}", 1
            )


def _kind(stat: Stat) -> str:
    """Statistics of one kind have their y axis in common."""
    if stat.is_level:
        return "level"
    return "share" if stat.method in SHARES else stat.name


@contextmanager
def _parts(
    path: Path,
    log: bool | None,
    data: Dataset,
    subject: str,
    locations: pl.Series,
    groups: list[int] | None = None,
) -> Iterator[Iterable[_Part]]:
    """Yields a part for each column and group, with its series drawn, and then writes the picture.

    `groups` are those of the table in its order, if that is not the order of the file.
    """
    shown = range(data.group_count) if groups is None else groups
    if (count := len(data.values) * len(shown)) > _MOST_PANELS:
        warn(f"{path} would have {count:,} panels, and shows only the first {_MOST_PANELS}")
    x, labels = coordinates(locations), data.group_labels

    def part(column: int, group: int) -> _Part:
        values = data.values[column]
        members = np.ones(data.height, bool) if data.groups is None else data.groups == group
        heading = ", ".join(f"{label.name}: {label[group]}" for label in labels)
        panel = picture.panel(values, data.unit_of(values), heading)
        panel.series(x[members], values.filter(members))
        return _Part(column, group, members, x, panel, picture)

    title = f"{Path(data.name).name}, {subject}"
    with plots.picture(path, title, locations, log, data.is_unit_known) as picture:
        if not count:
            picture.panel(data.values[0])
        # One at a time, so that the strips of a part come before the next panel.
        yield (part(*at) for at in islice(product(range(len(data.values)), shown), _MOST_PANELS))
