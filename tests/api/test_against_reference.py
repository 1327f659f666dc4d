"""Every statistic on every kind of span, with the options crossed at random."""

import pytest

from tests.api import trials
from tests.awkward import seeded

pytestmark = pytest.mark.usefixtures("every_path")


@pytest.mark.parametrize("trial", trials.TRIALS)
def test_every_statistic_matches_the_reference(trial, request):
    for attempt in range(15 if trial in trials.BASIC_TRIALS else 4):
        trial(seeded(request.node.name, attempt), 48)


@pytest.mark.parametrize("edges", trials.EDGES)
def test_every_edge_rule_matches_the_reference(edges, request):
    for attempt in range(8):
        trials.row_windows(seeded(request.node.name, attempt), 48, edges)
