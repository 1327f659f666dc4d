"""The command on a request log: a report by the minute, a stream, and many ranges."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.measure import OURS, Scale, agree
from benchmarks.processes import race_processes
from benchmarks.request_log import ENDPOINTS, TIME, requests, save, save_as_nginx
from benchmarks.results import Result, Section

STREAM_WIDTH = 1000
MANUAL = Path(__file__).parents[2] / "docs" / "input-files.md"
REPORT = "-m", "ordstat", "resample", "--every", "1min", "--stat", "p50,p99"
POLARS_REPORT = """
import sys
import polars as pl
path = sys.argv[1]
if path.endswith("parquet"):
    log = pl.scan_parquet(path)
else:
    log = pl.scan_csv(path) if path.endswith("csv") else pl.scan_ndjson(path)
    log = log.with_columns(pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%S%.3fZ"))
ms = pl.col("ms")
log.group_by("endpoint", pl.col("time").dt.truncate("1m")).agg(
    p50=ms.quantile(0.5, "linear"), p99=ms.quantile(0.99, "linear")
).sort("endpoint", "time").collect().write_csv(sys.stdout)
"""
DUCKDB_REPORT = """
import sys
import duckdb
duckdb.sql("set enable_progress_bar = false")
duckdb.sql(f'''
    select endpoint, minute, both_[1] as p50, both_[2] as p99 from (
        select endpoint, date_trunc('minute', time::timestamp) as minute,
            quantile_cont(ms, [0.5, 0.99]) as both_
        from {sys.argv[1]} group by all
    ) order by all
''').write_csv("/dev/stdout", use_tmp_file=False)
"""
# Anchored and free of backtracking, which is three times as fast in DuckDB as a search.
DUCKDB_NGINX = r"""(
    select strptime(f.time, '%d/%b/%Y:%H:%M:%S %z') at time zone 'UTC' as time,
        f.path as endpoint, f.took::double as ms
    from (
        select regexp_extract(line,
            '^\S+ \S+ \S+ \[([^]]+)\] "\S+ ([^ ?"]+)(?:[ ?][^"]*)?" \d+ \S+ '
            || '"[^"]*" "[^"]*" ([\d.]+)', ['time', 'path', 'took']) as f
        from read_csv('{}', columns=struct_pack(line := 'varchar'), delim='\t', quote='',
            header=false, auto_detect=false)
    )
)"""


def _printed(folder: Path, name: str, column: str) -> Any:
    import polars as pl

    return pl.read_csv(folder / name, schema_overrides={column: pl.Float64})[column]


def _report(
    case: str, commands: dict[str, Sequence[object]], scale: Scale, folder: Path
) -> Iterator[Result]:
    seconds, megabytes = race_processes(commands, folder, scale.rounds)
    for stat in ("p50", "p99"):
        agree({name: _printed(folder, name, stat) for name in commands}, relative=1e-12)
    yield Result.of(f"resample, {case}", "s", seconds)
    yield Result.of(f"resample, {case}: peak memory", "MB", megabytes)


def _tables(scale: Scale, folder: Path) -> Iterator[Result]:
    log = requests(scale.size(5 * data.MILLION))
    for kind, suffix in [("Parquet", "parquet"), ("CSV", "csv"), ("JSON Lines", "jsonl")]:
        path = save(log, folder / f"log.{suffix}")
        commands: dict[str, Sequence[object]] = {
            OURS: [*REPORT, path, "--column", "ms", "--group", "endpoint"],
            "Polars": ["-c", POLARS_REPORT, path],
            "DuckDB": ["-c", DUCKDB_REPORT, f"'{path}'"],
        }
        yield from _report(kind, commands, scale, folder)


def _nginx(scale: Scale, folder: Path) -> Iterator[Result]:
    path = save_as_nginx(requests(scale.size(5 * data.MILLION)), folder / "access.log")
    (pattern,) = re.findall(r"^TIMED='(.*)'$", MANUAL.read_text("utf-8"), re.MULTILINE)
    commands: dict[str, Sequence[object]] = {
        OURS: [*REPORT, path, "--pattern", pattern, "--column", "took", "--group", "path"],
        "DuckDB": ["-c", DUCKDB_REPORT, DUCKDB_NGINX.format(path)],
    }
    yield from _report("nginx through `--pattern`", commands, scale, folder)


def _hives(scale: Scale, folder: Path) -> Iterator[Result]:
    """Each condition keeps a hundredth of the rows."""
    import polars as pl

    log, rng = requests(scale.size(5 * data.MILLION)), data.generator()
    log = log.with_columns(status=rng.choice([200, 304, 500], len(log), p=[0.8, 0.19, 0.01]))
    hosts = "h" + pl.Series(rng.integers(0, 100, len(log))).cast(pl.String).str.zfill(2)
    for case, key, condition in [
        ("one of 100 Hive folders", hosts.alias("host"), "host = 'h07'"),
        ("1% of the rows in 24 Hive folders", log["time"].dt.hour().alias("hour"), "status >= 500"),
    ]:
        log.with_columns(key).write_parquet(path := folder / key.name, partition_by=key.name)
        rows = f"read_parquet('{path}/*/*.parquet', hive_partitioning=true) where {condition}"
        commands: dict[str, Sequence[object]] = {
            OURS: [*REPORT, path, "--where", condition, "--column", "ms", "--group", "endpoint"],
            "DuckDB": ["-c", DUCKDB_REPORT, rows],
        }
        yield from _report(f"`--where` keeps {case}", commands, scale, folder)


def _streams(scale: Scale, folder: Path) -> Iterator[Result]:
    log = requests(scale.size(2 * data.MILLION))
    ms, times, endpoints = log["ms"].to_numpy(), log["time"].to_numpy(), log["endpoint"]
    log.select("ms").write_csv(folder / "numbers.txt", include_header=False)
    for suffix in ("csv", "jsonl"):
        save(log, folder / f"log.{suffix}")
    by_rows = f"--window {STREAM_WIDTH}", ordstat.rolling(ms, STREAM_WIDTH, min_count=1)
    by_time = (
        "-c ms --window 5min --group endpoint",
        ordstat.rolling(ms, "5min", by=times, groups=endpoints, duplicates="arrival"),
    )
    periods = "-c ms --every 10s", ordstat.resample(ms, "10s", by=times)
    for case, name, (flags, spans) in [
        (f"numbers, the last {STREAM_WIDTH:,}", "numbers.txt", by_rows),
        ("CSV, 5 minutes for each endpoint", "log.csv", by_time),
        ("JSON Lines, 5 minutes for each endpoint", "log.jsonl", by_time),
        ("CSV, every 10 seconds", "log.csv", periods),
    ]:
        command = ["-m", "ordstat", "stream", folder / name, "--stat", "p50,p99", *flags.split()]
        seconds, _ = race_processes({OURS: command}, folder, scale.rounds)
        agree({OURS: _printed(folder, OURS, "p99"), "the library": spans.quantile(0.99)})
        yield Result(f"stream, {case}", "µs a line", seconds[OURS] * 1e6 / len(ms))


def _ranges(scale: Scale, folder: Path) -> Iterator[Result]:
    import polars as pl

    log, rng = requests(scale.size(data.MILLION)), data.generator()
    ends = np.sort(rng.choice(log["time"].to_numpy(), (2, scale.size(100_000))), axis=0)
    table, ranges = save(log, folder / "log.csv"), folder / "ranges.csv"
    pl.DataFrame({"start": ends[0], "end": ends[1]}).write_csv(ranges, datetime_format=TIME)
    ours = ["-m", "ordstat", "ranges", table, "--column", "ms", "--stat", "p99"]
    commands: dict[str, Sequence[object]] = {
        OURS: [*ours, "--ranges", ranges],
        "log": [*ours, "--range", "2024-03-04"],
        "ranges": ["-m", "ordstat", "ranges", ranges, "--column", "start,end", "--stat", "count"],
        "start": ["-c", "import ordstat._cli.jobs.ranges"],
    }
    seconds, _ = race_processes(commands, folder, scale.rounds)
    times, ms = log["time"].to_numpy(), log["ms"].to_numpy()
    plain = [np.quantile(ms[(a <= times) & (times <= b)], 0.99) for a, b in ends.T[:20]]
    agree({OURS: _printed(folder, OURS, "p99")[:20], "NumPy": plain}, relative=1e-12)
    reading = {"reading both files": seconds["log"] + seconds["ranges"] - seconds["start"]}
    yield Result("ranges, 100,000 of time in 1M rows", "s", seconds[OURS], reading, baseline=True)


def _logs(scale: Scale) -> Iterator[Result]:
    for part in (_tables, _nginx, _hives, _streams, _ranges):
        with TemporaryDirectory() as name:
            yield from part(scale, Path(name))


LOGS = Section(
    "logs",
    "A request log",
    f"A day of requests to {ENDPOINTS} endpoints in seven columns, as whole processes on their "
    "default threads. `resample` gives p50 and p99 by minute and endpoint for 5M rows, against "
    "scripts that do the same. The nginx log is in the combined format with `$request_time`, and "
    "is read with the manual's pattern. `stream` gives both for 2M lines from a file. `ranges` "
    "is shown over the time that one start of the command needs to read the log and the ranges.",
    _logs,
)
