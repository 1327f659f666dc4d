"""`insert`, `pop`, `del` and `extend` of a MutableIndex."""

import numpy as np
import pandas as pd
import pytest
from astropy import units

import ordstat
from ordstat._engines import native
from tests.awkward import seeded


def contents(slots):
    return [slots[i] for i in range(len(slots))]


@pytest.mark.parametrize("position", [0, 2, 3, 99, -1, -3, -99, 2**70, np.int8(1)])
def test_insert_takes_any_position_as_a_list_does(position):
    slots, listed = ordstat.MutableIndex([1, 2, 3]), [1, 2, 3]
    slots.insert(position, 9)
    listed.insert(min(position, 99), 9)
    assert contents(slots) == listed


@pytest.mark.parametrize(
    "make", [list, tuple, iter, np.array, pd.Series, ordstat.MutableIndex, lambda x: range(4, 6)]
)
def test_extend_takes_any_series(make):
    slots = ordstat.MutableIndex([1])
    slots.extend(make([4, 5]))
    slots.extend([])
    assert contents(slots) == [1, 4, 5]


def test_extend_takes_keys_and_sets_as_a_list_does():
    slots = ordstat.MutableIndex([1])
    slots.extend({5: "a", 4: "b"}.keys())
    slots.extend({7})
    assert contents(slots) == [1, 5, 4, 7]


@pytest.mark.parametrize(
    ("edit", "error", "words"),
    [
        (lambda it: it.insert(0, 1.5), ValueError, "does not fit"),
        (lambda it: it.insert(0, [1, 2]), TypeError, "insert takes one value"),
        (lambda it: it.insert(0.0, 1), TypeError, "position must be an integer"),
        (lambda it: it.extend([4, 5.5]), ValueError, "5.5 does not fit"),
        (lambda it: it.extend(4), TypeError, "see append"),
        (lambda it: it.extend([[4]]), TypeError, "series of values"),
        (lambda it: it.pop(3), IndexError, "position 3 is out of range for 3 values"),
        (lambda it: it.pop([0]), TypeError, "position must be an integer"),
        (lambda it: it.__delitem__(-4), IndexError, "position -4"),
        (lambda it: it.__delitem__([0, 3]), IndexError, "position 3"),
        (lambda it: it.__delitem__([True, False, True]), TypeError, "must be integers"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, error, words):
    slots = ordstat.MutableIndex([1, 2, 3])
    with pytest.raises(error, match=words):
        edit(slots)
    assert contents(slots) == [1, 2, 3]


def test_refused_values_bring_no_unit():
    slots = ordstat.MutableIndex()
    with pytest.raises(TypeError, match="one value"):
        slots.append([1, 2] * units.m)
    slots.extend([3] * units.s)
    assert slots[:].max() == 3 * units.s


@pytest.mark.parametrize(
    "key", [np.s_[100:], np.s_[:900:2], np.s_[::-1], np.s_[990:5:-3], np.s_[5:2]]
)
def test_long_slices_are_deleted_as_from_a_list(key):
    slots, listed = ordstat.MutableIndex(range(1000)), list(range(1000))
    del slots[key], listed[key]
    assert contents(slots) == listed


def test_an_empty_sequence_has_nothing_to_pop():
    with pytest.raises(IndexError, match="0 values"):
        ordstat.MutableIndex().pop()


def test_a_withdrawn_entry_moves_with_its_value():
    slots = ordstat.MutableIndex([10, 20, 30])
    slots.withdraw(1)
    slots.insert(0, 5)
    assert slots.holds([1, 2, 3], [10, 20, 30]).tolist() == [True, False, True]
    slots.restore(2)
    assert slots.pop(2) == 20


def test_views_outlast_the_entries_that_they_covered():
    slots = ordstat.MutableIndex([4, 3, 2, 1])
    some, past, ranges = slots[1:4], slots[3:4], slots.ranges([0], [4])
    assert some.min() == 1
    del slots[2:]
    assert (some.min(), some.count(), past.count()) == (3, 1, 0)
    with pytest.raises(IndexError, match="stops at 4, and only 2 values are left"):
        ranges.min()
    slots.extend([7, 0])
    assert (some.argmax(), ranges.min()) == (2, [0])


PATTERNS = {
    "at the front": lambda slots, i: slots.insert(0, i),
    "at one spot": lambda slots, i: slots.insert(1000, -i),
    "equal values": lambda slots, i: slots.insert(len(slots) // 2, 7),
    "as a queue": lambda slots, i: (slots.append(i), slots.pop(0)),
    "in and out": lambda slots, i: (slots.insert(5, i), slots.pop(5)),
    "slices from the front": lambda slots, i: (slots.extend([i, i]), slots.__delitem__(slice(2))),
    "rising values": lambda slots, i: slots.__setitem__(i % 2000, i),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_no_order_of_edits_keeps_rebuilding(pattern, monkeypatch):
    """Each rebuild has to be paid for by edits in proportion to the length."""
    slots, sizes = ordstat.MutableIndex(seeded(pattern).integers(0, 99, 2000)), []
    build = native.kernels.Grid
    monkeypatch.setattr(native.kernels, "Grid", lambda *a: sizes.append(len(slots)) or build(*a))
    for i in range(10_000):
        PATTERNS[pattern](slots, i)
        slots[1:].kth(0)
    slots._check()
    assert sum(sizes) < 8 * 10_000
    assert slots[:].argkth(1500) == np.argsort(contents(slots), kind="stable")[1500]


def test_memory_follows_a_sequence_that_shrinks():
    slots = ordstat.MutableIndex(np.arange(20_000))
    while len(slots) > 10:
        slots.pop()
    assert len(slots._store.values) < 400
    assert slots[:].max() == 9
