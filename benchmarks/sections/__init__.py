"""The benchmark's sections, in the order of the page. To add one, list its `Section` here."""

from benchmarks import dask_cluster
from benchmarks.sections import (
    buckets,
    calls,
    commands,
    costs,
    dask_frames,
    drop_ins,
    everyday,
    memory,
    ranges,
    streams,
    sweeps,
    windows,
)

SECTIONS = (
    sweeps.QUANTILES,
    sweeps.EXTREMES,
    windows.ROLLING,
    everyday.EVERYDAY,
    buckets.BUCKETS,
    windows.SHAPES,
    windows.STATISTICS,
    calls.SHORT,
    drop_ins.DROP_INS,
    ranges.RANGES,
    calls.QUESTIONS,
    ranges.EDITS,
    ranges.SAVED,
    streams.STREAMS,
    costs.THREADS,
    buckets.BUCKET_THREADS,
    costs.POSITIONS,
    costs.SCALING,
    memory.MEMORY,
    dask_cluster.DASK,
    dask_frames.DASK_FRAMES,
    commands.PROBLEMS,
    commands.CSV,
)
