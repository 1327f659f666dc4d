"""Writing a run into the performance page."""

import os
import platform
import re
import timeit
import tomllib
from importlib.metadata import version
from pathlib import Path

import numpy as np
import psutil

from benchmarks import data, tables
from benchmarks.results import Run
from benchmarks.sections.windows import WIDTHS

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "performance.md"
CHART_NAME = "performance.svg"
MARK = "<!-- Everything below is written by `python -m benchmarks --write`. -->"
PACKAGES = ("numpy", "bottleneck", "scipy", "polars", "pandas", "duckdb", "wavelet-matrix", "dask")


def write(run: Run, page: Path = PAGE) -> None:
    """Replace what follows `MARK` in ``page``, and draw the chart beside it."""
    from benchmarks import chart  # Matplotlib is slow to import, and only --write needs it

    introduction, mark, _ = page.read_text(encoding="utf-8").partition(MARK)
    if not mark:
        raise ValueError(f"{page} lacks the line {MARK}")
    parts = [
        introduction + MARK,
        "## Results",
        _setting(),
        f"![Nanoseconds a value against window width, for each library]({CHART_NAME})",
        tables.overview(run),
        *(tables.section_text(section, results) for section, results in run.items()),
    ]
    charted = [result for result in run[WIDTHS] if result.case == run[WIDTHS][0].case]
    chart.draw(charted, _sort_time(), page.with_name(CHART_NAME))
    page.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _sort_time() -> float:
    values = data.series("noise", data.MILLION)
    return min(timeit.repeat(lambda: np.sort(values), number=1, repeat=3)) * 1e9 / len(values)


def _setting() -> str:
    memory = psutil.virtual_memory().total / 2**30
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    return (
        f"Measured on {_processor()}, {os.cpu_count()} logical cores and {memory:.0f} GiB, under "
        f"{platform.system()} on {platform.machine()}.\n"
        f"Python {platform.python_version()}, ordstat {project['version']}, {versions}."
    )


def _processor() -> str:
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    name = re.search(r"model name\s*: (.*)", text)
    features = [flag.upper() for flag in ("avx2", "avx512f") if flag in text.split()]
    model = name[1] if name else platform.processor() or "an unnamed processor"
    return f"{model} ({', '.join(features)})" if features else model
