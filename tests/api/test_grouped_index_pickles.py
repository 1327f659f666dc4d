"""An index keeps its groups and weights through a pickle or a copy."""

import copy
import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import ordstat
from tests.api.checks import refusing, same

VALUES, BY = [5, 1, 4, 2, 9, 7], [3, 2, 1, 0, 4, 5]
SITES = ["b", "a", "b", "a", None, "b"]
KEYS = {
    "list": list,
    "pandas": pd.Series,
    "categorical": lambda labels: pd.Categorical(labels, ["z", "b", "a"]),
    "Polars": pl.Series,
    "Arrow": pa.array,
}


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        assert (module, name) == ("ordstat", "Index") or module.split(".")[0] in (
            "numpy",
            "builtins",
        )
        return super().find_class(module, name)


def reopened(index):
    return PlainUnpickler(io.BytesIO(pickle.dumps(index))).load()


@pytest.mark.parametrize("again", [reopened, copy.copy, copy.deepcopy])
@pytest.mark.parametrize("kind", KEYS.values(), ids=KEYS)
def test_groups_and_weights_are_kept(kind, again):
    index = again(ordstat.Index(VALUES, by=BY, groups=kind(SITES), weights=[1, 3, 2, 1, 9, None]))
    spans = index.between([0, 0, 0], None, groups=["a", "b", "z"])
    same(spans.count(), [2, 2, 0])
    same(spans.quantile(0.75), [1.25, 4.5, np.nan])
    same(spans.argmax(), [3, 0, -1])
    assert index[:].median() == 9


def test_several_keys_and_weights_that_are_not_whole_are_kept():
    days = np.array([0, 0, 1, 0, 0, 1], "M8[D]")
    weights = [1, 1e-300, 1e300, 1e-300, 1, 1e300]
    index = reopened(ordstat.Index(VALUES, by=BY, groups=(SITES, days), weights=weights))
    spans = index.between([0, 0, 0], None, groups=(["a", "b", "b"], days[:3]))
    same(spans.median(), [1.5, 5, 5.5])
    with refusing("inverted_cdf"):
        spans.quantile(0.5)


def test_integer_weights_are_kept_beyond_what_floats_hold():
    assert reopened(ordstat.Index([1, 3], weights=[2**60, 2**60 + 1]))[:].median() == 3
