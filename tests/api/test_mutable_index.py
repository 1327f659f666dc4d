import numpy as np
import pytest

from ordstat import MutableIndex
from tests.api.checks import same
from tests.api.trials import check_index
from tests.awkward import seeded


@pytest.fixture(params=[False, True], ids=["fresh", "asked"])
def slots(request):
    """Four slots, before and after a first question has built what ranges need."""
    slots = MutableIndex(np.int16([10, 20, 30, 40]))
    if request.param:
        slots[:].trimmed_mean(0.25)
    return slots


def test_a_withdrawn_entry_keeps_its_place_and_comes_back(slots):
    slots.withdraw(0)
    assert (len(slots), slots[:].count(), slots[:].argkth(0)) == (4, 3, 1)
    slots.restore(0)
    assert slots[:].kth(0) == 10


def test_withdrawing_or_restoring_twice_is_the_same_as_once(slots):
    slots.withdraw([1, 1])
    slots.withdraw(1)
    assert slots[:].count() == 3
    slots.restore([1, 1, 2])
    assert slots[:].sum_smallest(4) == 100


def test_assignment_makes_a_withdrawn_entry_live(slots):
    slots.withdraw(2)
    slots[2] = 5
    assert slots[:].argkth(0) == 2


def test_the_last_of_repeated_positions_wins(slots):
    slots[[1, 3, 1]] = [7, 8, 9]
    same(slots[:].kth([0, 1, 2, 3]), [8, 9, 10, 30])


def test_holds_means_live_and_equal(slots):
    slots.withdraw(2)
    assert slots.holds(1, 20) is True
    assert slots.holds(2, 30) is False
    same(slots.holds([0, 1, 2, 3], [10, 21, 30, 40]), [True, False, False, True])


@pytest.mark.parametrize("value", [10.5, 10 + 2**16, 10 + 2**64, np.nan])
def test_holds_is_false_for_a_value_that_only_rounds_or_wraps_to_the_entry(slots, value):
    assert not slots.holds(0, value)


def test_holds_compares_large_integers_exactly_and_zeros_as_equal():
    assert not MutableIndex([2**53 + 1]).holds(0, float(2**53))
    assert MutableIndex([0.0]).holds(0, -0.0)


@pytest.mark.parametrize("missing", [None, np.ma.masked], ids=["None", "masked"])
def test_a_missing_value_may_be_assigned_or_appended(slots, missing):
    slots[0] = missing
    slots.append(missing)
    assert (len(slots), slots[:].count(), slots[:].kth(0)) == (5, 3, 20)


@pytest.mark.parametrize("sign", [1, -1])
def test_floats_take_an_integer_only_if_they_hold_it_exactly(sign):
    slots = MutableIndex([0.5])
    slots[0] = sign * 2**53
    with pytest.raises(ValueError, match="9007199254740993 does not fit in float64"):
        slots[0] = sign * (2**53 + 1)


def test_restoring_a_missing_value_leaves_it_missing():
    slots = MutableIndex(np.ma.array([1, 2], mask=[True, False]))
    slots.withdraw(0)
    slots.restore(0)
    assert slots[:].count() == 1


@pytest.mark.parametrize(
    "edit",
    [
        ("__setitem__", 4, 1),
        ("__setitem__", -5, 1),
        ("__setitem__", 0.5, 1),
        ("__setitem__", 0, 2.5),
        ("__setitem__", 0, 2**15),
        ("__setitem__", 0, "ten"),
        ("__setitem__", [0, 9], [1, 2]),
        ("__setitem__", [0, 1], [1, 2**20]),
        ("__setitem__", [0, 1], [1, 2, 3]),
        ("withdraw", [0, 4]),
        ("restore", [3, 4]),
        ("append", np.inf),
        ("append", -(2**40)),
    ],
    ids=str,
)
def test_a_refused_edit_changes_nothing(slots, edit):
    slots.withdraw(3)
    with pytest.raises((ValueError, TypeError, IndexError), match=r"position|value"):
        getattr(slots, edit[0])(*edit[1:])
    slots._check()
    assert (len(slots), slots[:].count()) == (4, 3)
    same(slots[:].kth([0, 1, 2]), [10, 20, 30])


@pytest.mark.usefixtures("every_path")
@pytest.mark.parametrize("slope", [1, 0, -1], ids=["rising", "equal", "falling"])
def test_an_index_grown_from_nothing_by_one_sided_edits(slope):
    rng, values = seeded("grown"), slope * np.arange(150)
    index = MutableIndex([], dtype="int64")
    for size, value in enumerate(values, 1):
        index.append(value)
        assert index[:].kth(-1) == values[:size].max()
    for place in range(150):
        index[place] = values[place] = slope * (1000 + place)
        assert index[:].argkth(0) == values.argmin()
    index._check()
    check_index(rng, index, values)


def test_holds_names_shapes_that_do_not_match(slots):
    with pytest.raises(ValueError, match=r"values.*positions|positions.*values"):
        slots.holds([0, 1], [1, 2, 3])
