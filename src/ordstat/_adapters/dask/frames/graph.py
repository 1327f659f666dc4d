"""The graph that answers a question of a Dask frame. `Job` has its tasks, and their order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.dataframe as dd
from dask.dataframe.utils import make_meta

from ordstat._adapters.pandas.partitions.job import Job
from ordstat._adapters.pandas.partitions.packing import DESTINATION, INDEX, PARTITION

UNCHECKED = {"enforce_metadata": False, "clear_divisions": True}


def answers_of_buckets(job: Job, inputs: list[Any]) -> Any:
    """One partition, in the order of the keys."""
    packed = map_matching_partitions(job.pack, *inputs, meta=job.packed_inputs)
    answers = _shuffled_answers(job, packed).repartition(npartitions=1)
    return answers.map_partitions(job.in_order_of_keys, meta=job.meta, **UNCHECKED)


def shuffled_back(job: Job, frame: Any) -> Any:
    """An answer for each row of the packed inputs, with their partitions, order and divisions."""
    is_known = frame.known_divisions
    divisions = frame.divisions if is_known else range(frame.npartitions + 1)
    back = _shuffled_answers(job, frame).set_index(
        INDEX if is_known else PARTITION, drop=False, divisions=list(divisions)
    )
    return back.map_partitions(
        job.in_order_of_rows,
        meta=job.meta,
        enforce_metadata=False,
        transform_divisions=False,
        clear_divisions=not is_known,
    )


def map_matching_partitions(task: Callable[..., Any], *frames: Any, **options: Any) -> Any:
    """A task on the partitions that have the same number."""
    return dd.map_partitions(
        task,
        *frames,
        align_dataframes=False,
        enforce_metadata=False,
        transform_divisions=False,
        **options,
    )


def _shuffled_answers(job: Job, frame: Any) -> Any:
    """The answers of whole groups or bins in each partition."""

    def gathered(parts: Any, task: Callable[[Any], Any]) -> Any:
        """What a task finds in each partition, as one. Dask may keep partitions around for it."""
        meta = task(make_meta(parts))
        return parts.map_partitions(task, meta=meta, **UNCHECKED).repartition(npartitions=1)

    earliest = None
    if job.surveys_times:
        times = gathered(frame, job.sample_times)
        earliest = times.map_partitions(job.check_lengths, meta=make_meta(times), **UNCHECKED)
    tagged = frame.map_partitions(
        job.tag, earliest if job.needs_earliest else None, meta=job.tagged_meta, **UNCHECKED
    )
    summary = gathered(tagged, job.summary) if job.needs_summary else None
    return tagged.shuffle(DESTINATION, ignore_index=True).map_partitions(
        job.answer_partition, summary, earliest, meta=job.packed_meta, **UNCHECKED
    )
