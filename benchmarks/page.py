"""Writing a run into the performance page and the README."""

import os
import platform
import re
import tomllib
from importlib.metadata import distributions
from pathlib import Path

import psutil

from benchmarks import tables
from benchmarks.results import Run, sweeps

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs" / "performance.md"
README = ROOT / "README.md"
CHART_NAME = "performance.svg"
HEADLINE_START = "<!-- The headline is written by `python -m benchmarks --write`. -->"
HEADLINE_END = "<!-- End of the headline. -->"
MARK = "<!-- Everything below is written by `python -m benchmarks --write`. -->"
PACKAGES = (
    "numpy",
    "bottleneck",
    "scipy",
    "polars",
    "pandas",
    "duckdb",
    "wavelet-matrix",
    "screamer",
    "xarray",
    "astropy",
    "ta-lib",
    "dask",
    "opencv-python-headless",
    "diplib",
    "scikit-image",
)


def write(run: Run, seed: int, page: Path = PAGE) -> None:
    """Replace the headline of ``page`` and what follows `MARK`, and draw the chart beside it."""
    from benchmarks import chart  # Matplotlib is slow to import, and only --write needs it

    title, rest = _split(page.read_text(encoding="utf-8"), HEADLINE_START, page)
    _, rest = _split(rest, HEADLINE_END, page)
    introduction, _ = _split(rest, MARK, page)
    drawn = sweeps(run)
    parts = [
        title + HEADLINE_START,
        tables.headline(run),
        f"![The ratio of every workload, from the worst to the best]({CHART_NAME})",
        f"The workloads are synthetic, drawn at random from seed {seed}, and run on one thread of "
        f"{_processor()}. Typical is the median ratio, and a tenth of the workloads are at or "
        "below the next figure.",
        HEADLINE_END + introduction + MARK,
        "## Results",
        _setting(),
        *(tables.section_text(section, results) for section, results in drawn.items()),
        tables.overview(run),
        *(tables.section_text(section, run[section]) for section in run if section not in drawn),
    ]
    chart.draw(drawn, page.with_name(CHART_NAME))
    page.write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def write_readme(run: Run, readme: Path = README) -> None:
    """Replace its headline by the sweeps' figures, the chart, and a table of the whole API."""
    before, rest = _split(readme.read_text(encoding="utf-8"), HEADLINE_START, readme)
    parts = [
        before + HEADLINE_START,
        tables.headline(run),
        f"![The ratio of every workload, from the worst to the best](docs/{CHART_NAME})",
        "The typical ratio of each statistic, and then of each container, on each kind of span:",
        tables.by_statistic_and_container(run),
        HEADLINE_END + _split(rest, HEADLINE_END, readme)[1],
    ]
    readme.write_text("\n\n".join(parts), encoding="utf-8")


def _split(text: str, marker: str, page: Path) -> tuple[str, str]:
    before, found, after = text.partition(marker)
    if not found:
        raise ValueError(f"{page} lacks the line {marker}")
    return before, after


def _setting() -> str:
    memory = psutil.virtual_memory().total / 2**30
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    installed = [found for package in PACKAGES for found in distributions(name=package)]
    versions = ", ".join(dict.fromkeys(f"{x.name.lower()} {x.version}" for x in installed))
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
