"""The types of results and spans have public names."""

import pickle

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ordstat

X = [3.0, 1.0, 2.0]
LAZY = da.from_array(X, 2)


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (ordstat.Windows, lambda: ordstat.rolling(X, 2)),
        (ordstat.Windows, lambda: ordstat.expanding(X)),
        (ordstat.Windows, lambda: ordstat.rolling(LAZY, 2)),
        (ordstat.Windows, lambda: ordstat.local([X, X], 3)),
        (ordstat.Windows, lambda: ordstat.local(LAZY, footprint=[1, 0, 1])),
        (ordstat.Ranges, lambda: ordstat.ranges(X, [0], [2])),
        (ordstat.Ranges, lambda: ordstat.ranges(LAZY, [0], [2])),
        (ordstat.Ranges, lambda: ordstat.Index(X, by=X).between([0], [2])),
        (ordstat.Ranges, lambda: ordstat.MutableIndex(X).ranges([0], [2])),
        (ordstat.Slice, lambda: ordstat.Index(X)[1:]),
        (ordstat.Stream, lambda: ordstat.Stream(2)),
    ],
)
def test_spans_are_of_a_public_type_and_can_be_sent_to_another_process(kind, make):
    spans = make()
    assert type(spans) is kind
    assert isinstance(spans, ordstat.Spans)
    copy = pickle.loads(pickle.dumps(spans))
    assert repr(copy) == repr(spans)
    assert_array_equal(np.asarray(copy.median()), np.asarray(spans.median()))


def test_the_result_of_hampel_is_public_and_pickles_under_its_first_name():
    found = ordstat.hampel(X, 3)
    assert type(found) is ordstat.Filtered
    assert b"ordstat._hampel\nFiltered" in pickle.dumps(found, protocol=0)
