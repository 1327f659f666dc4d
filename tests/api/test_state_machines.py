"""Hypothesis drives the two objects that change, with their blocks shrunk."""

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import ordstat
from ordstat._engines import tuning
from tests import reference
from tests.api.checks import check
from tests.api.trials import CLOSED, check_index, check_newest
from tests.awkward import extremes, seeded

VALUES = st.integers(0, 3).map(float) | st.sampled_from([*extremes("f8"), np.nan]) | st.floats()
SEEDS = st.integers(0, 2**16)
PLACES = st.integers(0, 2**16)


class EditedSequence(RuleBasedStateMachine):
    @initialize(values=st.lists(VALUES, min_size=1, max_size=40))
    def start(self, values):
        self.index = ordstat.MutableIndex(values)
        self.stored, self.withdrawn = np.array(values), np.zeros(len(values), bool)

    def live(self):
        return np.where(self.withdrawn, np.nan, self.stored)

    @rule(place=PLACES, value=VALUES)
    def assign(self, place, value):
        place %= len(self.stored)
        self.index[place] = self.stored[place] = value
        self.withdrawn[place] = False

    @rule(edits=st.lists(st.tuples(PLACES, VALUES), min_size=1, max_size=20))
    def assign_many(self, edits):
        places = [place % len(self.stored) for place, _ in edits]
        self.index[places] = self.stored[places] = [value for _, value in edits]
        self.withdrawn[places] = False

    @rule(places=st.lists(PLACES, min_size=1, max_size=5), withdraw=st.booleans())
    def withdraw_or_restore(self, places, withdraw):
        places = np.array(places) % len(self.stored)
        (self.index.withdraw if withdraw else self.index.restore)(places)
        self.withdrawn[places] = withdraw

    @rule(values=st.lists(VALUES, max_size=10))
    def append(self, values):
        for value in values:
            self.index.append(value)
            self.stored = np.append(self.stored, value)
            self.withdrawn = np.append(self.withdrawn, False)

    @rule(value=VALUES)
    def refuse_an_edit_past_the_end(self, value):
        with pytest.raises(IndexError):
            self.index[[0, len(self.stored)]] = value

    @rule(seed=SEEDS)
    def ask_everything(self, seed):
        check_index(seeded(seed), self.index, self.live())

    @rule()
    def ask_for_the_whole_order(self):
        size = len(self.stored)
        whole = [0] * size, [size] * size
        expected = reference.ranges(self.live(), *whole)
        check(self.index.ranges(*whole), expected, "argkth", np.arange(size))

    @invariant()
    def is_whole_and_holds_what_was_stored(self):
        self.index._check()
        held = self.index.holds(np.arange(len(self.stored)), self.stored)
        assert held.tolist() == (~np.isnan(self.live())).tolist()


class ArrivingValues(RuleBasedStateMachine):
    @initialize(
        window=st.integers(1, 20),
        closed=st.none() | st.sampled_from(CLOSED),
        nan_policy=st.sampled_from(["omit", "propagate"]),
    )
    def start(self, window, closed, nan_policy):
        self.window, self.timed = window, closed is not None
        self.options = {"min_count": 1, "nan_policy": nan_policy}
        if self.timed:
            self.options["closed"] = closed
            self.window = np.timedelta64(window, "s")
        self.stream = ordstat.Stream(self.window, dtype=float, **self.options)
        self.values, self.times = [], [np.datetime64(0, "s")]

    def record(self, value, wait):
        self.values.append(value)
        self.times.append(self.times[-1] + wait)
        return self.times[-1]

    @rule(value=VALUES, wait=st.sampled_from([0, 1, 2, 30]))
    def push(self, value, wait):
        at = self.record(value, wait)
        self.stream.push(value, at=at if self.timed else None)

    @rule(rows=st.lists(st.tuples(VALUES, st.integers(0, 2)), max_size=25))
    def extend(self, rows):
        at = np.array([self.record(*row) for row in rows], "M8[s]")
        self.stream.extend([value for value, _ in rows], at=at if self.timed else None)

    @precondition(lambda self: self.timed)
    @rule(value=VALUES)
    def refuse_a_time_that_goes_backwards(self, value):
        with pytest.raises(ValueError, match=r"\bat\b"):
            self.stream.extend([value, value], at=[self.times[-1] + 50, self.times[-1] + 49])

    @precondition(lambda self: self.values)
    @rule(seed=SEEDS)
    def ask_everything(self, seed):
        along = {"by": self.times[1:], "duplicates": "arrival"} if self.timed else {}
        windows = reference.rolling(self.values, self.window, **self.options, **along)
        rank = self.options.get("closed") not in ("left", "neither")
        check_newest(seeded(seed), self.stream, windows, -1, rank=rank)

    @invariant()
    def is_whole(self):
        self.stream._check()


@pytest.mark.parametrize("machine", [EditedSequence, ArrivingValues])
def test_any_sequence_of_changes_matches_the_reference(machine):
    quick = settings(max_examples=25, stateful_step_count=25, deadline=None, derandomize=True)
    with tuning.override(**tuning.SHRUNK):
        run_state_machine_as_test(machine, settings=quick)
