from dataclasses import replace
from itertools import product

import pytest

from benchmarks.measure import OURS, WrongAnswer
from benchmarks.whole_api import cells, contest
from benchmarks.whole_api.cells import CONTAINERS, SPANS, STATISTICS, Cell

PLAIN = Cell("max", "groups", "NumPy", 1, 900, 30, 0.9, "float64", "noise", "no gaps", 1)


@pytest.mark.parametrize("kind", STATISTICS)
def test_every_cell_is_drawn_but_those_that_no_peer_has(kind):
    drawn = cells.draw(1, kind)
    assert drawn == cells.draw(1, kind) != cells.draw(2, kind)
    found = {(cell.statistic, cell.span, cell.container) for cell in drawn}
    lacking = set(product(STATISTICS[kind], SPANS, CONTAINERS)) - found
    assert len(found) == len(drawn)
    assert {span for name, span, _ in lacking if name != "sigma_clip"} == {"windows in groups"}


@pytest.mark.parametrize(
    ("changes", "peers"),
    [
        ({}, {"NumPy", "pandas", "Polars", "xarray"}),
        ({"statistic": "argmax", "container": "Polars"}, {"pandas", "Polars"}),
        ({"statistic": "mean", "span": "windows of rows"}, {"pandas", "Polars"}),
        ({"statistic": "mad", "span": "time bins", "container": "xarray"}, {"pandas", "Polars"}),
        (
            {"statistic": "rank", "span": "along rows", "container": "pandas", "series": 3},
            {"SciPy", "Bottleneck", "pandas", "Polars"},
        ),
    ],
)
def test_every_peer_of_a_cell_runs_and_is_checked(changes, peers):
    cell = replace(PLAIN, **changes)
    calls, check = contest.calls_and_check(cell, set())
    assert set(calls) == {OURS, *peers}
    answers = {name: call() for name, call in calls.items()}
    check(answers)
    other_calls, _ = contest.calls_and_check(replace(cell, shape="walk"), set())
    for name in calls:
        with pytest.raises(WrongAnswer):
            check(answers | {name: other_calls[name]()})
