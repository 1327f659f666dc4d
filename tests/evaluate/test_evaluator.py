"""A call reaches the engine that was chosen for it, and every engine is right."""

import tracemalloc

import numpy as np
import pytest

import ordstat
from ordstat._core.column import Column
from ordstat._core.missing import MissingPolicy
from ordstat._engines import native, tuning
from ordstat._engines.range_index import RangeIndex
from ordstat._evaluate import evaluator, plan, reordered
from ordstat._evaluate.choice import Engine
from ordstat._evaluate.evaluator import evaluate
from ordstat._spans.row_order import order_rows
from ordstat._spans.span_set import Labels
from ordstat._spans.windows.window_set import WindowSet
from ordstat._statistics.quantiles import Quantile
from tests import awkward, reference
from tests.api import trials
from tests.api.checks import check_all
from tests.awkward import seeded
from tests.engines.forced import kernels_that_run

NOISE = seeded("evaluator").normal(size=300_000)
SCATTERED = seeded("scattered").integers(0, 1000, 200)


@pytest.fixture
def chosen(monkeypatch):
    """The engines that were chosen."""
    engines, choose = [], evaluator.choose_engine
    plan.cache.clear()
    monkeypatch.setattr(
        evaluator, "choose_engine", lambda *a: engines.append(choose(*a)) or engines[-1]
    )
    return engines


@pytest.mark.parametrize("shape", [(300_000,), (3, 100_000), (10_000, 30), (30, 100, 100)], ids=str)
@pytest.mark.parametrize("axis", [0, -1])
@pytest.mark.parametrize("edges", ["shrink", "reflect"])
def test_a_regular_window_on_any_array_is_one_kernel_call_on_lanes(monkeypatch, shape, axis, edges):
    calls, run = [], native.kernels.WindowKernel.run
    monkeypatch.setattr(native.kernels.WindowKernel, "run", lambda *a: calls.append(1) or run(*a))
    with kernels_that_run() as used:
        ordstat.rolling(NOISE.reshape(shape), 3, axis=axis, edges=edges, threads=1).median()
    assert len(calls) == 1
    assert used <= {"lanes", "sorted windows", "short spans"}
    assert used == {"lanes"} or shape[axis] == 3


@pytest.mark.parametrize(
    ("blocks", "starts", "length"),
    [
        ("packed", np.array([1500, 3, 700]), 20),
        ("packed", SCATTERED, 10),
        ("rising", np.sort(SCATTERED), 900),
        ("whole", SCATTERED, 900),
    ],
)
def test_ranges_pick_the_cheapest_way_and_each_is_right(every_path, chosen, blocks, starts, length):
    values = seeded(blocks).integers(0, 50, 2000)
    expected = [at + np.argsort(values[at : at + length], kind="stable")[7] for at in starts]
    assert ordstat.ranges(values, starts, starts + length).argkth(7).tolist() == expected
    assert [engine.split for engine in chosen] == [blocks]


@pytest.mark.parametrize(
    ("statistic", "parameters", "builds"),
    [
        ("count_below", np.linspace(-2, 2, 200), 1),
        ("count_below", np.linspace(-2, 2, 100), 0),  # each takes one pass
        ("argkth", np.arange(30) * 3000, 1),
        ("argquantile", np.linspace(0, 1, 200), 1),
        ("quantile", np.linspace(0, 1, 200), 0),  # quickselect shares the work among them
        ("sum_smallest", np.arange(30), 1),
        ("count_below", 0.0, 0),
        ("quantile", [0.1, 0.5, 0.9], 0),
    ],
)
def test_many_questions_of_one_range_build_one_index(monkeypatch, statistic, parameters, builds):
    expected = getattr(ordstat.Index(NOISE)[7:100_007], statistic)(parameters)
    built, build = [], RangeIndex.build
    monkeypatch.setattr(RangeIndex, "build", lambda *a, **k: built.append(1) or build(*a, **k))
    found = getattr(ordstat.ranges(NOISE, 7, 100_007), statistic)(parameters)
    assert np.array_equal(found, expected)
    assert len(built) == builds


def force(monkeypatch, engine):
    monkeypatch.setattr(evaluator, "cache", plan.Cache())
    monkeypatch.setattr(evaluator, "choose_engine", engine)


@pytest.mark.parametrize("kernel", ["sliding", "wavelet"])
@pytest.mark.parametrize("trial", [trials.row_windows, trials.coordinate_windows])
def test_any_windows_are_right_block_by_block(every_path, monkeypatch, trial, kernel):
    def engine(work, *_):
        is_asked = work.ranks or work.limits or work.sums  # no wavelet tree knows a row's own rank
        return Engine("rising", kernel if is_asked else "sliding")

    force(monkeypatch, engine)
    for seed in range(6):
        trial(seeded(seed, kernel, every_path), 30)


@pytest.mark.parametrize(
    "engine", [("packed", "sliding"), ("packed", "wavelet"), ("whole", "wavelet")], ids=" ".join
)
def test_any_ranges_are_right_on_each_engine(every_path, monkeypatch, engine):
    force(monkeypatch, lambda *_: Engine(*engine))
    for seed in range(6):
        rng = seeded(seed, engine, every_path)
        values = awkward.array(rng, awkward.length(rng, 40))
        bounds, rules = trials.bounds(rng, len(values)), trials.range_rules(rng)
        check_all(
            rng,
            ordstat.ranges(values, *bounds, **rules),
            reference.ranges(values, *bounds, **rules),
        )


class Wavering(WindowSet):
    """A kind of span that the library lacks: windows whose starts go back and forth."""

    def bounds(self, indices, lows, highs):
        rows = np.asarray(indices)
        return np.maximum(rows - rows * 7 % 11, lows), rows + 1


def test_a_new_kind_of_span_is_one_small_class_and_its_starts_need_not_rise(every_path):
    values, groups = NOISE[:400].reshape(2, 200), np.arange(200) % 2
    spans = Wavering(order_rows(200, None, Column(groups)), range(200), 1)
    result = evaluate(Quantile(0.5, "linear"), Column(values), spans, MissingPolicy(), axis=1)
    assert spans.labels == Labels((200,), range(200))
    for row in range(200):
        back = (row // 2 + row % 2 * 100) * 7 % 11
        members = np.arange(row % 2, row + 1, 2)[-back - 1 :]
        assert np.array_equal(result.values[:, row], np.quantile(values[:, members], 0.5, axis=1))


@pytest.mark.parametrize("values", [[1.0, 2, 3], [1, 2, 3]], ids=["floats", "integers"])
@pytest.mark.parametrize("statistic", ["median", "mad"])
def test_a_missing_pad_is_refused_under_nan_policy_raise(values, statistic):
    windows = ordstat.rolling(values, 2, edges="constant", cval=None, nan_policy="raise")
    with pytest.raises(ValueError, match="nan_policy"):
        getattr(windows, statistic)()


def test_many_layers_of_answers_in_groups_are_not_held_twice(monkeypatch):
    monkeypatch.setattr(reordered, "_FEW_ANSWERS", 0)
    windows = ordstat.rolling(NOISE, 5, groups=np.arange(len(NOISE)) % 100, threads=1)
    with tuning.override(window_batch=1 << 12):
        tracemalloc.start()
        try:
            answers = windows.quantile(np.linspace(0, 1, 20))
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 1.5 * answers.nbytes
