"""Finds the answers of some rows again by `Job.fingerprints`, once Dask has read those anew."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from ordstat._adapters.pandas.partitions.job import Job


def matched(rows: pd.DataFrame, answers: Any, job: Job, is_tail: bool) -> Any:
    """Answers that are labelled by fingerprints, in the order and with the index of some rows."""
    wanted = job.fingerprints(rows)
    if not np.array_equal(wanted, answers.index):
        found = _numbered(answers.index, is_tail).get_indexer(_numbered(wanted, is_tail))
        if (found < 0).any():
            raise ValueError("the frame has other rows each time that it is computed: persist it")
        answers = answers.take(found)
    return answers.set_axis(rows.index)


def labelled(answers: Any, labels: pd.Series[int]) -> Any:
    return answers.set_axis(pd.Index(labels))


def candidates(answers: Any, wanted: pd.Series[int], is_tail: bool) -> Any:
    """The few answers of a partition that may belong to the rows at one end of the frame."""
    answers = answers[answers.index.isin(wanted)]
    return answers[_numbered(answers.index, is_tail).get_level_values(1) < len(wanted)]


def _numbered(fingerprints: Any, from_end: bool) -> pd.MultiIndex:
    """Each with the count of equal ones before it, so that equal rows keep their order."""
    labels = pd.Series(np.asarray(fingerprints))
    return pd.MultiIndex.from_arrays([labels, labels.groupby(labels).cumcount(not from_end)])
