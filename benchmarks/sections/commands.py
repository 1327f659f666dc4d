"""Whole processes: the contest problems, and a large CSV file."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from benchmarks import data
from benchmarks.measure import OURS, Scale, WrongAnswer, agree
from benchmarks.processes import race_processes
from benchmarks.results import Result, Section
from tests.problems import reference

SAMPLES = 5
CSV_WIDTH = 101
POLARS_SCRIPT = f"""
import sys
import polars as pl
table = pl.read_csv(sys.argv[1])
table = table if "time" in table.columns else table.with_row_index("row", offset=1)
table.with_columns(median=pl.col("value").rolling_median({CSV_WIDTH})).write_csv(sys.argv[2])
"""


class Contest(NamedTuple):
    """An input file's numbers, how many answers it has, and some of them by their line."""

    problem: str
    shape: str
    parts: Sequence[Any]
    lines: int
    answers: Mapping[int, int | None]


def _contests(scale: Scale) -> Iterator[Contest]:
    rng = data.generator()

    n = scale.size(200_000)
    starts, stops, ks = data.range_queries(n, n)
    queries = np.column_stack([starts + 1, stops, ks + 1])
    for shape, bound in [("any int64", 2**63 - 1), ("many ties", 5)]:
        heights = rng.integers(-bound, bound, n)
        moments = reference.waves(heights.tolist(), queries[:SAMPLES].tolist())
        yield Contest("waves", shape, [[n, n], heights, queries], n, dict(enumerate(moments)))

    n = scale.size(300_000)
    scores = data.integers(n) + 1
    for shape, m in [("m = 101", 101), ("m = n/2", n // 2)]:
        lines, k = n - m + 1, m // 3
        rows = np.linspace(0, lines - 1, SAMPLES, dtype=int).tolist()
        lowest = {row: reference.servers(k, m, scores[row : row + m].tolist())[0] for row in rows}
        yield Contest("servers", shape, [[k, m, n], scores], lines, lowest)

    n = scale.size(100_000)
    for shape, singers in [("all singers", n), ("one singer", 1)]:
        times = data.LARGEST_INTEGER + rng.integers(0, 2, n)
        queries = rng.integers([1, 1, times.min()], [4, singers + 1, times.max() + 1], (n, 3))
        slots = reference.concert(times.tolist(), queries.tolist())
        yield Contest(
            "concert", shape, [[n, n], times, queries], len(slots), dict(enumerate(slots))
        )


def _problems(scale: Scale) -> Iterator[Result]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for problem, shape, parts, lines, answers in _contests(scale):
            rows = [row for part in parts for row in np.atleast_2d(part).tolist()]
            (folder / "input").write_text("".join(" ".join(map(str, r)) + "\n" for r in rows))
            commands: dict[str, Sequence[object]] = {
                OURS: ["-m", "ordstat", "solve", problem, folder / "input"],
                "import numpy": ["-c", "import numpy"],
            }
            seconds, megabytes = race_processes(commands, folder, scale.rounds**2)

            words = (folder / OURS).read_text().splitlines()
            printed = [None if word == "unavailable" else int(word) for word in words]
            if len(printed) != lines or any(printed[row] != answers[row] for row in answers):
                raise WrongAnswer(f"{problem}, {shape}: the answers are not the reference's")
            yield Result.of(f"{problem}, {shape}", "s", seconds, baseline=True)
            yield Result.of(f"{problem}, {shape}: peak memory", "MB", megabytes, baseline=True)


def _csv(scale: Scale) -> Iterator[Result]:
    import polars as pl

    values = data.series("random walk", scale.size(10 * data.MILLION)).round(3)
    seconds_apart = np.datetime64("2024-01-01", "ms") + 1000 * np.arange(len(values))
    tables = {
        "values": pl.DataFrame({"value": values}),
        "times and values": pl.DataFrame({"time": seconds_apart, "value": values}),
    }
    for case, table in tables.items():
        with TemporaryDirectory() as name:
            folder = Path(name)
            source = folder / "input.csv"
            table.write_csv(source, datetime_format="%Y-%m-%d %H:%M:%S")
            outputs = {library: folder / f"{library}.csv" for library in (OURS, "Polars")}
            options = ["--window", CSV_WIDTH, "--stat", "median", "-o", outputs[OURS]]
            commands: dict[str, Sequence[object]] = {
                OURS: ["-m", "ordstat", "rolling", source, *options],
                "Polars": ["-c", POLARS_SCRIPT, source, outputs["Polars"]],
            }
            seconds, megabytes = race_processes(commands, folder, scale.rounds, fresh=True)
            replacing, _ = race_processes(commands, folder, scale.rounds)
            schema = {"median": pl.Float64}
            agree(
                {k: pl.read_csv(v, schema_overrides=schema)["median"] for k, v in outputs.items()}
            )
        yield Result.of(f"{case}: read, roll and write", "s", seconds)
        yield Result.of(f"{case}: the same, over an older output", "s", replacing)
        yield Result.of(f"{case}: peak memory", "MB", megabytes)


PROBLEMS = Section(
    "problems",
    "The contest problems",
    '`ordstat solve` at full size as a whole process, over the cost of `python -c "import numpy"`.',
    _problems,
)
CSV = Section(
    "csv",
    "A CSV file of 10M rows",
    f"`ordstat rolling --window {CSV_WIDTH} --stat median` from one CSV file to another, against "
    "a Polars script that does the same. Both are whole processes on their default threads. "
    "ordstat parses and checks every time, which the script passes through as text.",
    _csv,
)
