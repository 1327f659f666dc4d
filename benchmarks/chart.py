"""The chart: every ratio of each sweep, from the worst workload to the best."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from benchmarks.measure import OURS
from benchmarks.results import Run, Spread, ratios
from benchmarks.tables import times

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
LINES = ("-", "-", "--", "--", "-.")


def draw(sweeps: Run, path: Path) -> None:
    """Plot a line for each sweep, with a level line where ordstat and the peer are as fast."""
    figure = Figure(figsize=(9, 5.2), layout="constrained")
    axes = figure.subplots()
    for (section, results), colour, line in zip(sweeps.items(), COLOURS, LINES, strict=False):
        label = f"{section.title}: typically {times(Spread.of(results).typical)}"
        found = ratios(results)
        shares = np.arange(1, len(found) + 1) / len(found)
        axes.plot(shares, found, label=label, color=colour, ls=line, lw=2)
    axes.axhline(1, label="As fast as the fastest peer", color="0.4", ls=":", lw=1)

    axes.set(xlim=(0, 1), xticks=[0, 0.1, 0.25, 0.5, 0.75, 0.9, 1], yscale="log")
    axes.set_xlabel("workloads, from ordstat's worst to its best")
    axes.set_ylabel("the fastest peer's time over ordstat's")
    axes.set_title("Workloads drawn at random, on one thread", loc="left")
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter("{x:g}x")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside lower left")
    # The same figures give the same file, and text stays text, which keeps it small.
    with matplotlib.rc_context({"svg.hashsalt": OURS, "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
