"""A plan that is kept never answers a call that it was not made for."""

import gc
import itertools
import sys
import tracemalloc
import weakref

import numpy as np
import pytest

import ordstat
from ordstat import compat
from ordstat._engines import tuning
from ordstat._evaluate import evaluator, plan
from tests import reference
from tests.api.checks import check
from tests.awkward import seeded

VALUES = seeded("plan").integers(0, 9, (6, 6))


@pytest.fixture
def made(monkeypatch):
    """The plans that were made, from an empty cache on."""
    plans, make = [], evaluator._make_plan
    plan.cache.clear()
    monkeypatch.setattr(evaluator, "_make_plan", lambda *a: plans.append(make(*a)) or plans[-1])
    return plans


def test_series_of_one_shape_share_a_plan_until_the_tuning_changes(made):
    for row in VALUES:
        ordstat.rolling(row, 3).quantile(0.9)
    assert len(made) == 1
    with tuning.override(lane_memory=0):
        ordstat.rolling(VALUES[0], 3).quantile(0.9)
    assert len(made) == 2


def test_buckets_of_one_outline_share_a_plan_and_keep_their_own_answers(made):
    for row in VALUES:
        assert ordstat.along(row).median() == np.median(row)
    assert len(made) == 1
    for keys in ([0, 0, 0, 1, 1, 2], [2, 1, 0, 1, 0, 1], [0, 1, 2, 2, 2, 2]):
        expected = [np.median(VALUES[0][np.equal(keys, key)]) for key in range(3)]
        assert ordstat.grouped(VALUES[0], keys).median().tolist() == expected
    assert len(made) == 3  # the last has a longer group


def test_the_drop_ins_use_the_same_cache(made):
    values = VALUES[0] * 1.0
    for call in (compat.move_median, compat.median_filter, compat.nanpercentile):
        before = sum(isinstance(each, plan.Plan) for each in plan.cache.values())
        call(values, 3), call(values + 1, 3)
        assert sum(isinstance(each, plan.Plan) for each in plan.cache.values()) == before + 1
    with tuning.override(lane_memory=0):
        assert not plan.cache


def test_calls_that_differ_in_one_thing_do_not_share_an_answer():
    arrays = [VALUES, VALUES * 1.0, VALUES.astype("M8[s]"), VALUES.astype("M8[D]"), VALUES[:5]]
    options = [{}, {"axis": 0}, {"min_count": 1}, {"center": True}, {"edges": "wrap"}, {"step": 2}]
    questions = [
        ("kth", 0),
        ("argkth", 0),
        ("kth", 1),
        ("kth", [[[0]]]),
        ("quantile", 0.0),
        ("quantile", [0.0]),
        ("quantile", 0.3),
        ("argquantile", 0.3),
        ("count",),
        ("mad",),
        ("iqr",),
        ("trimmed_mean", 0.4),
    ]
    for values, chosen in itertools.product(arrays, options):
        found, expected = (x.rolling(values, 3, **chosen) for x in (ordstat, reference))
        for question in questions:
            check(found, expected, *question)
        check(found, expected, "quantile", 0.3, method="higher")


def test_equal_types_with_different_names_keep_their_own():
    for code in "lqlq":
        values = np.arange(5, dtype=code)
        assert ordstat.rolling(values, 2, edges="valid").kth(0).dtype.char == code
        assert ordstat.Index(values)[:].kth([0]).dtype.char == code


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ({"window": 1}, {"window": True}),
        ({"window": 2}, {"window": 2.0}),
        ({"window": (1, 1)}, {"window": (1, True)}),
        ({"window": (1, 1)}, {"window": (1.0, 1)}),
        ({"center": True}, {"center": 1}),
        ({"step": 1}, {"step": 1.0}),
        ({"min_count": 1}, {"min_count": True}),
        ({"step": 1}, {"step": [1]}),
    ],
    ids=str,
)
def test_an_option_is_refused_even_if_it_equals_one_that_was_accepted(right, wrong):
    ordstat.rolling(VALUES, **{"window": 2} | right).median()
    with pytest.raises(TypeError, match=next(iter(wrong))):
        ordstat.rolling(VALUES, **{"window": 2} | wrong)


def test_no_cache_keeps_the_callers_data_alive():
    values, by, k = np.arange(50.0), np.arange(50), np.zeros(50, int)
    ordstat.rolling(values, 3).median()
    ordstat.rolling(values, 3).kth(k)
    ordstat.rolling(values, 3, by=by).median()
    ordstat.rolling(values, 3, groups=k).median()
    ordstat.ranges(values, k, by).median()
    ordstat.grouped(values, k).median()
    ordstat.along(values, weights=by).median()
    references = list(map(weakref.ref, (values, by, k)))
    del values, by, k
    gc.collect()
    assert [each() for each in references] == [None] * 3


def test_the_cache_stays_small_however_many_plans_are_made(made):
    values = np.zeros(3000)
    for width in range(2000, 2400):
        ordstat.rolling(values, width, min_count=1).median()
    assert sum(each.nbytes for each in made) > 2 * plan.MOST_BYTES
    cached = [each for each in plan.cache.values() if isinstance(each, plan.Plan)]
    assert 0 < sum(each.nbytes for each in cached) <= plan.MOST_BYTES


@pytest.mark.parametrize(
    "ask",
    [
        lambda k: ordstat.rolling(np.zeros((20, 20_000)), 5).kth(k),
        lambda k: ordstat.Index(np.zeros(9)).ranges(np.zeros((20, 20_000), int), 9).kth(k),
    ],
    ids=["rolling", "Index"],
)
def test_parameters_that_are_spread_over_many_spans_are_not_kept(ask):
    tracemalloc.start()
    try:
        for k in seeded("spread").integers(0, 5, (3, 20, 1)):
            ask(k)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 1 << 20


def test_the_metadata_of_a_type_stays_with_its_own_call():
    for metadata in {"a": 1}, None, {"b": 2}:
        values = np.zeros(5, np.dtype(float, metadata=metadata) if metadata else float)
        assert ordstat.rolling(values, 2).kth(0).dtype.metadata == metadata


def test_a_repeated_median_passes_through_a_dozen_files():
    values, calls = VALUES[0], []

    def note(frame, event, _):
        if event == "call" and frame.f_globals["__name__"].startswith("ordstat."):
            calls.append(frame.f_globals["__name__"])

    ordstat.rolling(values, 3).median()
    sys.setprofile(note)
    try:
        ordstat.rolling(values, 3).median()
    finally:
        sys.setprofile(None)
    assert 0 < len(set(calls)) <= 12, calls
    assert len(calls) <= 30, calls
