"""Time and peak memory of each public call and command, at one size and at ten times that.

    python -m benchmarks.growth [--size ROWS] [WORD...]

Words choose cases by name. A case is marked if either figure grows far more than tenfold, and the
status is then 1. Each runs in a fork, on synthetic data. It needs Linux.
"""

import os
import pickle
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import click
import numpy as np

import ordstat
from ordstat import compat, problems

# Sorting and caches alone can double the cost of a row. Below the floors, noise is most of it.
MOST_GROWTH, FLOOR_SECONDS, FLOOR_MEGABYTES = 25, 0.004, 2
STATISTICS = {
    "median": (),
    "quantile": ([0.01, 0.5, 0.99],),
    "argmax": (),
    "count_below": (0.5,),
    "mad": (),
    "mean": (),
    "trimmed_mean": (0.1,),
}
WEIGHTED = ("median", "mad", "mean")
OF_ROWS = ("rank", "robust_zscore")


class Data:
    """Rows in no order, with as many small groups, bins and ranges as their number allows."""

    def __init__(self, n: int, folder: Path) -> None:
        rng = np.random.default_rng(0)
        self.n, self.folder, self.x = n, folder, rng.random(n)
        self.t = rng.integers(0, n * 1000, n).astype("M8[ms]")
        self.g, self.w = rng.integers(0, n // 20, n), rng.integers(1, 9, n)
        self.text = self.g.astype(str)
        self.bounds = np.sort(rng.integers(0, n, (2, n // 100)), axis=0)


SPANS: dict[str, Callable[[Data], Any]] = {
    "rolling, 101 rows": lambda d: ordstat.rolling(d.x, 101),
    "rolling, a tenth of the rows": lambda d: ordstat.rolling(d.x, d.n // 10, min_count=1),
    "rolling, a month": lambda d: ordstat.rolling(d.x, "1mo", by=d.t),
    "rolling in text groups": lambda d: ordstat.rolling(d.x, "1h", by=d.t, groups=d.text),
    "rolling, many lines": lambda d: ordstat.rolling(d.x.reshape(50, -1), 9, axis=0),
    "rolling with weights": lambda d: ordstat.rolling(d.x, d.n // 10, weights=d.w),
    "expanding": lambda d: ordstat.expanding(d.x),
    "grouped": lambda d: ordstat.grouped(d.x, (d.g, d.w)),
    "grouped, per row": lambda d: ordstat.grouped(d.x, d.w, per_row=True),
    "grouped, pooled": lambda d: ordstat.grouped(d.x, d.g, window=5),
    "resample": lambda d: ordstat.resample(d.x, "1min", by=d.t, groups=d.w, empty="keep"),
    "resample, pooled": lambda d: ordstat.resample(d.x, "1min", by=d.t, window=f"{d.n // 10}s"),
    "along": lambda d: ordstat.along(d.x),
    "along with weights": lambda d: ordstat.along(d.x, weights=d.x[::-1]),
    "ranges": lambda d: ordstat.ranges(d.x, *d.bounds),
    "ranges with weights": lambda d: ordstat.ranges(d.x, *d.bounds, weights=d.w),
    "Index": lambda d: ordstat.Index(d.x).ranges(*d.bounds),
    "Index in groups": lambda d: ordstat.Index(d.x, by=d.t, groups=d.g).between(
        None, d.t[::100], groups=d.g[::100]
    ),
    "MutableIndex": lambda d: ordstat.MutableIndex(d.x).ranges(*d.bounds[:, :100]),
}


def saved(d: Data) -> None:
    ordstat.Index(d.x, by=d.t, groups=d.text).save(d.folder / "index")
    ordstat.Index.load(d.folder / "index")[:].median()


def edited(d: Data) -> None:
    slots = ordstat.MutableIndex(d.x)
    for i in range(1000):
        slots.insert(i * 97, 0.5), slots[i:].median(), slots.withdraw(i), slots.pop(i * 89)


def streamed(d: Data) -> None:
    stream = ordstat.Stream(f"{d.n // 10}s")
    for at, value in enumerate(d.x[: d.n // 4].tolist()):
        stream.push(value, at=at), stream.median()


CALLS: dict[str, Callable[[Data], Any]] = {
    "agg": lambda d: ordstat.grouped(d.x, d.text).agg(["count", "p50", "at:p99", "iqr"]),
    "hampel": lambda d: ordstat.hampel(d.x, d.n // 100),
    "Index.save and load": saved,
    "Index, pickled": lambda d: pickle.loads(pickle.dumps(ordstat.Index(d.x, weights=d.w))),
    "MutableIndex, 1,000 rounds of edits": edited,
    "Stream.push": streamed,
    "Stream.extend": lambda d: [s := ordstat.Stream(d.n // 2), s.extend(d.x), s.median()],
    **{
        name: lambda d, name=name: getattr(compat, name)(d.x, d.n // 10)  # type: ignore[misc]
        for name in ("move_median", "move_max", "move_argmin", "move_rank", "median_filter")
    },
    "nanquantile": lambda d: compat.nanquantile(d.x, np.linspace(0, 1, d.n // 100)),
    "waves": lambda d: problems.waves(d.g, np.c_[d.bounds.T + 1, np.ones(d.n // 100, int)]),
    "servers": lambda d: problems.servers(5, d.n // 2, d.g),
    "concert": lambda d: problems.concert(d.g, np.c_[d.w % 3 + 1, d.g + 1, d.g]),
}
COMMANDS = [
    "rolling log.csv -c x --window 1h --group g --stat p50,at:max -o out.csv",
    "rolling log.parquet -c x --window expanding --plot out.png",
    "resample log.jsonl -c x --every 1min --group g --timezone Asia/Tokyo -o out.parquet",
    "resample parts -c x --every 1min --weights w",
    r"resample log.csv --pattern ,(?P<x>0\.\d+), --every 100",
    "ranges log.csv -c x --ranges ranges.txt --stat p99,mad",
    "summary log.csv -c x --group g --where x>0",
    "top log.csv -c x --group g",
    "outliers log.csv -c x --window 31 --group g --all",
    "replay log.csv -c x --edits edits.txt",
    "stream sorted.csv -c x --window 1h --group g",
    "stream sorted.csv -c x --every 1min --group g",
]


def write_files(d: Data) -> None:
    import polars as pl

    log = pl.DataFrame({"time": d.t, "g": "g" + pl.Series(d.text), "x": d.x, "w": d.w})
    log.write_csv("log.csv"), log.write_ndjson("log.jsonl"), log.write_parquet("log.parquet")
    log.sort("time").head(d.n // 10).write_csv("sorted.csv")
    Path("parts").mkdir()
    for number, part in enumerate(log.iter_slices(5000)):
        part.write_csv(f"parts/{number}.csv")
    Path("ranges.txt").write_text("".join(f"{a}..{b}\n" for a, b in d.bounds.T + 1))
    edits = (f"set {a} 0.5\nrange {a}..{b}\n" for a, b in d.bounds.T + 1)
    Path("edits.txt").write_text("".join(edits))


def command(line: str) -> None:
    from ordstat._cli.group import ordstat as group

    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        try:
            group.main(line.split())
        except SystemExit as end:
            if end.code:
                raise RuntimeError(f"ordstat {line} failed") from None


def all_cases() -> Iterator[tuple[str, Callable[[Data], Any]]]:
    for spans, make in SPANS.items():
        names = WEIGHTED if "weights" in spans else tuple(STATISTICS)
        places_rows = not re.search("anges|Index|pooled|weights", spans)
        for name in names + OF_ROWS * places_rows:
            asked = STATISTICS.get(name, ())
            yield f"{spans}: {name}", lambda d, m=make, s=name, a=asked: getattr(m(d), s)(*a)
    yield from CALLS.items()
    for line in COMMANDS:
        yield f"ordstat {line}", lambda _, line=line: command(line)


CASES = dict(all_cases())
_data: list[Data] = []  # which a fork inherits


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def _measure(name: str | None, size: int) -> tuple[float, float]:
    """Processor seconds, and the peak megabytes beyond the input. No name writes the files."""
    os.chdir(_data[size].folder)
    before, began = _megabytes("VmRSS"), time.process_time()
    (CASES[name] if name else write_files)(_data[size])
    return time.process_time() - began, _megabytes("VmHWM") - before


def measure(name: str | None, size: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(_measure, name, size).result()


@click.command(help=__doc__)
@click.option("--size", default=200_000, show_default=True, help="The smaller number of rows.")
@click.argument("words", nargs=-1)
def main(size: int, words: tuple[str, ...]) -> None:
    marked = 0
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        _data.extend([Data(size, Path(small)), Data(10 * size, Path(large))])
        measure(None, 0), measure(None, 1)
        for name in (name for name in CASES if all(word in name for word in words)):
            (seconds, peak), (later, higher) = measure(name, 0), measure(name, 1)
            growth = max(later / max(seconds, FLOOR_SECONDS), higher / max(peak, FLOOR_MEGABYTES))
            marked += growth > MOST_GROWTH
            click.echo(
                f"{'!' if growth > MOST_GROWTH else ' '} {seconds:6.3f} to {later:6.2f} s, "
                f"{peak:4.0f} to {higher:5.0f} MB  {name}"
            )
    raise SystemExit(bool(marked))


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.growth")
