"""Resident memory, each job in a fresh process: compiled code allocates unseen by tracemalloc.

A job is a generator. It makes its input and yields; then it yields after each step to measure.
"""

import ctypes
import multiprocessing
import platform
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import ordstat
from benchmarks import data
from benchmarks.measure import OURS, Scale
from benchmarks.results import Result, Section
from benchmarks.rivals import RIVALS

UNIT = "bytes a value"
VALUE_BYTES = 8
WARM_UP_VALUES = 4_000


class Usage(NamedTuple):
    """Bytes a value above the start of the job: after a step, and at most until then."""

    held: float
    peak: float


def watch(job: Callable[..., Iterator[object]], n: int, *arguments: Any) -> list[Usage]:
    """The memory used by each step of ``job(n, *arguments)``."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
        return fresh_process.submit(_watch_here, job, n, *arguments).result()


def _watch_here(job: Callable[..., Iterator[object]], n: int, *arguments: Any) -> list[Usage]:
    list(job(WARM_UP_VALUES, *arguments))  # imports are not the job's memory
    steps = job(n, *arguments)
    next(steps)
    start = _resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    return [
        Usage((_resident("VmRSS") - start) / n, (_resident("VmHWM") - start) / n) for _ in steps
    ]


def _resident(field: str) -> int:
    ctypes.CDLL(None).malloc_trim(0)  # what has been freed is not held
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024


def _median_job(n: int, library: str, width: int) -> Iterator[object]:
    call = RIVALS["median"][library](data.series("noise", n), min(width, n // 2))
    yield None
    yield call()


def _image_job(n: int, width: int) -> Iterator[object]:
    image = data.series("noise", n - n % 2560).reshape(-1, 2560)
    yield None
    yield ordstat.local(image, width, threads=2).median()


def _index_job(n: int, library: str) -> Iterator[object]:
    build = RIVALS["build"][library](data.integers(n))
    yield None
    index = build()
    yield index
    if library == OURS:
        yield index[1:].sum_smallest(n // 2)


def _bucket_job(n: int, rows: int, in_groups: bool) -> Iterator[object]:
    values, labels = data.series("noise", n), data.integers(n, max(1, n // rows))
    yield None
    if in_groups:
        yield ordstat.grouped(values, labels, threads=1).median()
    else:
        yield ordstat.resample(values, 1, by=labels, threads=1).median()


def _weighted_index_job(n: int) -> Iterator[object]:
    values, weights = data.series("noise", n), data.integers(n, 1_000)
    yield None
    yield ordstat.Index(values, weights=weights)


def _mutable_job(n: int) -> Iterator[object]:
    values = data.integers(n)
    edits = [(where, values[where] + 1) for where in np.split(data.integers(n // 10, n), 100)]
    yield None
    index = ordstat.MutableIndex(values)
    yield index
    for positions, new_values in edits:
        index[1:].kth(n // 2)
        index[positions] = new_values
    yield index[1:].kth(n // 2)
    yield index[1:].sum_smallest(n // 2)


def _inserting_job(n: int) -> Iterator[object]:
    values = data.integers(n)
    yield None
    index = ordstat.MutableIndex(values)
    for position in data.integers(n // 100, n).tolist():
        index.insert(position, position)
        index[1:].kth(0)
    yield index


def _memory(scale: Scale) -> Iterator[Result]:
    if platform.libc_ver()[0] != "glibc":
        return
    n = scale.size(2 * data.MILLION)
    peaks = {name: watch(_median_job, n, name, 1_001)[0].peak for name in RIVALS["median"]}
    yield Result.of("rolling median, w = 1,001: peak, with the output", UNIT, peaks)
    for width in scale.widths([21, 1_001, 100_001], n):
        (usage,) = watch(_median_job, 10 * n, OURS, width)
        case = f"rolling median of 20M, w = {width:,}: peak beyond the output"
        yield Result(case, UNIT, max(usage.peak - VALUE_BYTES, 0))

    pixels = scale.size(2048 * 2560)
    for width in 15, 513:
        beyond = max(watch(_image_job, pixels, width)[0].peak - VALUE_BYTES, 0) * pixels / 1e6
        case = f"median of {width}x{width} on 2048x2560, two threads: peak beyond the output"
        yield Result(case, "MB", beyond)

    for kind, rows, in_groups in [
        ("2 shuffled groups", n // 2, True),
        ("shuffled groups of 10 rows", 10, True),
        ("bins of 60 rows, in no order", 60, False),
    ]:
        (usage,) = watch(_bucket_job, n, rows, in_groups)
        yield Result(f"median of {kind}: peak, with the output", UNIT, usage.peak)

    usages = {name: watch(_index_job, n, name) for name in RIVALS["build"]}
    built, summed = usages[OURS]
    yield Result("`Index`: held beyond its copy", UNIT, built.held - VALUE_BYTES)
    yield Result.of("`Index`: held in all", UNIT, {name: u[0].held for name, u in usages.items()})
    yield Result.of("`Index`: peak of the build", UNIT, {k: u[0].peak for k, u in usages.items()})
    yield Result("`Index`: added by the first sum", UNIT, summed.held - built.held)
    yield Result("`Index` with weights: held in all", UNIT, watch(_weighted_index_job, n)[0].held)

    unasked, edited, summed = watch(_mutable_job, n)
    yield Result("`MutableIndex`: held in all, before any statistic", UNIT, unasked.held)
    yield Result("`MutableIndex`: held beyond its copy, in use", UNIT, edited.held - VALUE_BYTES)
    yield Result("`MutableIndex`: peak, in use", UNIT, edited.peak)
    yield Result("`MutableIndex`: added by the first sum", UNIT, summed.held - edited.held)
    (inserted,) = watch(_inserting_job, n)
    case = "`MutableIndex`: held beyond its copy, after insertions"
    yield Result(case, UNIT, inserted.held - VALUE_BYTES)


MEMORY = Section(
    "memory",
    "Memory",
    "Resident memory of a fresh process, on 2M values of 8 bytes unless a row says otherwise. "
    "Staying under one byte a value beyond the output means that no working array is as long as "
    "the series. In use, a tenth of the `MutableIndex` has been edited between queries. This "
    "section needs Linux with glibc.",
    _memory,
)
