"""What may go in, and that it comes to no harm."""

import subprocess
import sys
from array import array
from collections import UserList, deque

import numpy as np
import pytest

import ordstat
from tests import awkward, reference
from tests.api.checks import check_all, check_call, questions, same
from tests.awkward import seeded
from tests.reference import plain


@pytest.mark.parametrize("dtype", awkward.DTYPES)
@pytest.mark.parametrize("layout", awkward.LAYOUTS, ids=lambda layout: layout.__name__)
def test_every_type_in_every_layout(dtype, layout):
    rng = seeded(dtype, layout.__name__)
    values = layout(awkward.extreme(rng, 12, np.dtype(dtype)))
    check_call(rng, "rolling", values, 4, min_count=2, rank=True)
    expected = reference.ranges(values, [0, 3, 5], [12, 9, 5])
    for kind in [ordstat.Index, ordstat.MutableIndex]:
        check_all(rng, kind(values).ranges([0, 3, 5], [12, 9, 5]), expected)


@pytest.mark.parametrize("shape", [(0,), (0, 4), (4, 0), (2, 0, 3)])
def test_empty_arrays_give_empty_answers(shape):
    spans = ordstat.rolling(np.zeros(shape), 3)
    assert spans.median().shape == spans.argkth(0).shape == spans.mad().shape == shape
    assert spans.quantile([0.1, 0.9]).shape == (2, *shape)


@pytest.mark.parametrize("values", [[3, 1, 2], (3, 1, 2), range(3, 0, -1)], ids=repr)
def test_python_sequences_are_accepted(values):
    same(ordstat.rolling(values, 3, edges="valid").median(), [2])


@pytest.mark.parametrize("missing", [None, np.ma.masked], ids=["None", "masked"])
@pytest.mark.parametrize("low", [1, 2**60 + 1])
def test_a_missing_item_in_a_list_leaves_integers_as_they_are(missing, low):
    largest = ordstat.rolling([low, missing, low + 2], 2, min_count=1).kth(-1)
    assert (plain(largest), largest.dtype) == ([low, low, low + 2], np.int64)


class Homemade:
    def __init__(self, items):
        self.items = items

    def __len__(self):
        return len(self.items)

    def __getitem__(self, position):
        return self.items[position]


@pytest.mark.parametrize(
    "make",
    [deque, UserList, iter, Homemade, ordstat.MutableIndex, lambda x: dict(enumerate(x)).values()],
)
def test_whatever_is_like_a_list_is_read_as_exactly(make):
    found = ordstat.rolling(make([2**64 - 1, None, 1]), 1).kth(0)
    assert (plain(found), found.dtype) == ([2**64 - 1, None, 1], np.uint64)
    assert ordstat.Index(make([2**64 - 1, 1, 2**64 - 2]))[:].argkth(-1) == 0


def test_a_buffer_keeps_its_type():
    assert ordstat.Index(array("h", [3, 1])).dtype == np.int16


def test_a_list_of_masked_rows_keeps_its_masks():
    rows = [np.ma.array([1, 900], mask=[False, True]), np.ma.array([2, 3])]
    same(ordstat.rolling(rows, 2, min_count=1).median(), [[1, 1], [2, 2.5]])


def test_a_list_of_integers_beyond_int64_stays_exact():
    assert plain(ordstat.Index([2**64 - 1, 1, 2**64 - 2])[:].kth(1)) == 2**64 - 2


def test_a_broadcast_array_is_accepted():
    same(
        ordstat.rolling(np.broadcast_to([[1.0], [2.0]], (2, 3)), 2).median()[:, 1:],
        [[1, 1], [2, 2]],
    )


@pytest.mark.usefixtures("every_path")
def test_no_input_is_changed():
    rng = seeded("unchanged")
    values = np.ma.array(rng.choice([np.nan, -0.0, 0.0, 3, -np.inf], 60), mask=rng.random(60) < 0.2)
    by, groups, starts = rng.integers(0, 30, (3, 60))
    stops, ks, q = starts + 20, rng.integers(-3, 3, 60), np.array([0.9, 0.1])
    inputs = [values.data, values.mask, by, groups, starts, stops, ks, q]
    before = [each.tobytes() for each in inputs]

    for given in [values, values.data]:
        edited = ordstat.MutableIndex(given)
        edited[starts] = 1.0
        edited.withdraw(stops)
        ordstat.hampel(given, 5)
        ordstat.Stream(9).extend(given)
        for spans in [
            ordstat.rolling(given, 5),
            ordstat.rolling(given, 5, by=by, groups=groups),
            ordstat.ranges(given, starts, stops),
            ordstat.Index(given, by=by).between(starts, stops),
            edited.ranges(starts, stops),
        ]:
            spans.kth(ks)
            spans.quantile(q)
            for name, args, options in questions(rng, reference.ranges(values, starts, stops)):
                getattr(spans, name)(*args, **options)
    assert [each.tobytes() for each in inputs] == before


def test_answers_share_no_memory_with_the_input_or_each_other():
    values = np.arange(5.0)
    spans = ordstat.rolling(values, 1)
    for ask in [spans.median, spans.count, lambda: spans.kth(0), lambda: spans.argkth(0)]:
        wanted = ask().tolist()
        ask()[:] = 77
        assert ask().tolist() == wanted
    same(values, np.arange(5))


def test_importing_ordstat_loads_no_other_library_than_numpy():
    script = (
        "import sys, numpy; before = set(sys.modules); import ordstat;"
        "ordstat.rolling([3, 1, 2], 2).median();"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - sys.stdlib_module_names - {"numpy"} - {"nanobind_backend"} == {"ordstat"}
