from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.__main__ import main
from benchmarks.measure import OURS, QUICK, WrongAnswer
from benchmarks.sections import sweeps
from benchmarks.sweep_rivals import calls_and_check
from benchmarks.workloads import DTYPES, GAPS, LAYOUTS, SHAPES, STATISTICS, Workload, draw

PLAIN = Workload("median", 0.5, 11, 11, "one series", 1, 600, "float64", "noise", "no gaps", 1)


@pytest.mark.parametrize("kind", STATISTICS)
def test_a_seed_settles_the_workloads_and_their_values(kind):
    drawn = draw(1, kind, 20)
    assert drawn == draw(1, kind, 100)[:20]
    assert not set(drawn) & set(draw(2, kind, 20))
    small = drawn[0].shrunk(QUICK.divisor)
    np.testing.assert_array_equal(small.values(), small.values())


@pytest.mark.parametrize("kind", STATISTICS)
def test_the_draw_covers_every_range_and_stays_inside_it(kind):
    drawn = draw(1, kind, 2_000)
    for field, choices in [
        ("statistic", STATISTICS[kind]),
        ("layout", LAYOUTS),
        ("shape", SHAPES),
    ]:
        counts = Counter(getattr(workload, field) for workload in drawn)
        assert counts == pytest.approx(dict.fromkeys(choices, 2_000 / len(choices)), rel=0.15)
    types = {dtype: 2_000 * share for dtype, share in DTYPES.items()}
    assert Counter(w.dtype for w in drawn) == pytest.approx(types, rel=0.15)
    assert types["float64"] > 1_000
    assert {w.gaps for w in drawn if w.dtype.startswith("float")} == set(GAPS)
    assert {w.gaps for w in drawn if w.dtype.startswith("int")} == {"no gaps"}
    assert {w.width % 2 for w in drawn} == {0, 1}
    assert {"whole" if w.min_count == w.width else w.min_count for w in drawn} == {1, "whole"}
    assert all(w.width <= w.length for w in drawn)
    for numbers, least, most in [
        ([w.size for w in drawn], 30_000, 2_000_000),
        ([w.length for w in drawn if w.series > 1], 30, 5_000),
        ([w.width for w in drawn if w.series == 1], 3, 20_000),
    ]:
        assert least <= min(numbers) < 1.1 * least
        assert 0.9 * most < max(numbers) <= most
        assert np.median(numbers) == pytest.approx((least * most) ** 0.5, rel=0.35)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("layout", "shape"), [("along rows", (3, 600)), ("down columns", (600, 3))]
)
def test_series_run_along_the_axis_of_a_c_ordered_array(layout, shape, dtype):
    workload = replace(PLAIN, layout=layout, series=3, dtype=dtype, shape="walk")
    values = workload.values()
    assert (values.shape, values.dtype, values.flags.c_contiguous) == (shape, dtype, True)
    assert np.diff(values, axis=workload.axis).std() < values.std() / 3


@pytest.mark.parametrize(
    ("gaps", "share", "in_runs"),
    [("rare gaps", 1e-4, False), ("5% gaps", 0.05, False), ("runs of gaps", 0.05, True)],
)
def test_gaps_are_as_frequent_as_their_name_says(gaps, share, in_runs):
    missing = np.isnan(replace(PLAIN, length=100_000, gaps=gaps).values())
    assert missing.mean() == pytest.approx(share, rel=0.3)
    assert (missing[1:][missing[:-1]].mean() > 0.8) == in_runs


def test_rounded_floats_have_few_values_and_both_zeros():
    values = replace(PLAIN, shape="rounded").values()
    assert len(np.unique(values)) < 100
    assert set(np.signbit(values[values == 0])) == {False, True}


@pytest.mark.parametrize(
    ("changes", "peers"),
    [
        ({}, {"Bottleneck", "Polars", "SciPy"}),
        ({"width": 12}, {"Bottleneck", "Polars"}),
        ({"gaps": "5% gaps"}, {"Bottleneck", "Polars"}),
        ({"statistic": "quantile", "q": 0.9, "dtype": "float32"}, {"Polars", "SciPy"}),
        ({"statistic": "quantile", "q": 0.25}, {"Polars"}),
        ({"statistic": "argkth(0)", "q": None, "shape": "rounded"}, {"Bottleneck", "TA-Lib"}),
        ({"statistic": "rank", "q": None, "width": 200}, {"Bottleneck", "Polars", "pandas"}),
        (
            {"statistic": "kth(0)", "q": None, "layout": "down columns", "series": 9, "length": 40},
            {"Bottleneck", "Polars", "Polars, end to end", "SciPy"},
        ),
    ],
)
def test_every_peer_that_can_do_the_job_runs_and_is_checked(changes, peers):
    workload = replace(PLAIN, **changes)
    calls, check = calls_and_check(workload)
    assert set(calls) == {OURS, *peers}
    answers = {name: call() for name, call in calls.items()}
    check(answers)
    other_calls, _ = calls_and_check(replace(workload, seed=2))
    for name in calls:
        with pytest.raises(WrongAnswer):
            check(answers | {name: other_calls[name]()})


def test_a_wrong_answer_ends_the_sweep_and_names_the_workload_of_that_seed(monkeypatch):
    def with_other_values(workload):
        calls, check = calls_and_check(workload)
        other_calls, _ = calls_and_check(replace(workload, seed=workload.seed + 1))
        return calls | {OURS: other_calls[OURS]}, check

    monkeypatch.setenv("POLARS_MAX_THREADS", "1")  # so that the command's setting is undone
    monkeypatch.setattr(sweeps, "calls_and_check", with_other_values)
    result = CliRunner().invoke(main, ["--quick", "--only", "quantiles", "--seed", "3"])
    assert result.exit_code == 1
    assert f"quantiles: {draw(3, 'quantiles', 1)[0].shrunk(QUICK.divisor)}: " in result.stderr
