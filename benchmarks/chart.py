"""The chart: nanoseconds a value against window width, a line for each library."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.measure import OURS
from benchmarks.results import Result

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
MARKERS = "os^D"


def draw(results: Sequence[Result], sort_time: float, path: Path) -> None:
    """Plot ``results``, which are one case at many widths, with a level line for a sort."""
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    widths = [result.width or 0 for result in results]
    lines = {OURS: [result.ours for result in results]}
    lines |= {peer: [result.others[peer] for result in results] for peer in results[0].others}
    for (library, times), colour, marker in zip(lines.items(), COLOURS, MARKERS, strict=True):
        weight = 2.5 if library == OURS else 1.3
        axes.plot(widths, times, label=library, color=colour, marker=marker, ms=4, lw=weight)
    axes.axhline(sort_time, label="numpy.sort of\nthe whole series", color="0.4", ls="--", lw=1)

    axes.set(xscale="log", yscale="log", xlabel="window width")
    axes.set_ylabel(f"{results[0].unit} (lower is faster)")
    axes.set_title(f"Rolling {results[0].case}: one thread", loc="left")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    with matplotlib.rc_context({"svg.hashsalt": OURS}):  # the same figures give the same file
        figure.savefig(path, metadata={"Date": None})
