"""Hypothesis drives the two objects that change, with their blocks shrunk."""

import pickle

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
WAITS = st.sampled_from([0, 1, 2, 30, -1, -30])
ENDS = st.integers(-50, 50)
has_entries = precondition(lambda self: len(self.stored))


class EditedSequence(RuleBasedStateMachine):
    @initialize(values=st.lists(VALUES, min_size=1, max_size=40))
    def start(self, values):
        self.index = ordstat.MutableIndex(values)
        self.stored, self.withdrawn = np.array(values), np.zeros(len(values), bool)

    def live(self):
        return np.where(self.withdrawn, np.nan, self.stored)

    @has_entries
    @rule(place=PLACES, value=VALUES)
    def assign(self, place, value):
        place %= len(self.stored)
        self.index[place] = self.stored[place] = value
        self.withdrawn[place] = False

    @has_entries
    @rule(edits=st.lists(st.tuples(PLACES, VALUES), min_size=1, max_size=20))
    def assign_many(self, edits):
        places = [place % len(self.stored) for place, _ in edits]
        self.index[places] = self.stored[places] = [value for _, value in edits]
        self.withdrawn[places] = False

    @has_entries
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

    @rule(place=ENDS, values=st.lists(VALUES, min_size=1, max_size=12))
    def insert_at_one_spot(self, place, values):
        for value in values:
            self.index.insert(place, value)
            stored, withdrawn = list(self.stored), list(self.withdrawn)
            stored.insert(place, value), withdrawn.insert(place, False)
            self.stored, self.withdrawn = np.array(stored), np.array(withdrawn)

    @rule(values=st.lists(VALUES, max_size=10), times=st.sampled_from([1, 1, 15]))
    def extend(self, values, times):
        self.index.extend(values * times)
        self.stored = np.append(self.stored, values * times)
        self.withdrawn = np.append(self.withdrawn, np.zeros(len(values) * times, bool))

    def forget(self, key):
        self.stored, self.withdrawn = np.delete(self.stored, key), np.delete(self.withdrawn, key)

    @has_entries
    @rule(place=PLACES, from_the_end=st.booleans())
    def pop(self, place, from_the_end):
        place = place % len(self.stored) - from_the_end * len(self.stored)
        assert repr(self.index.pop(place)) == repr(self.live()[place])
        self.forget(place)

    @rule(start=ENDS, stop=st.none() | ENDS, step=st.sampled_from([None, None, 3, -2]))
    def delete_a_slice(self, start, stop, step):
        del self.index[start:stop:step]
        self.forget(slice(start, stop, step))

    @has_entries
    @rule(places=st.lists(PLACES, min_size=1, max_size=5))
    def delete_some(self, places):
        places = np.array(places) % len(self.stored)
        del self.index[places]
        self.forget(places)

    @rule()
    def go_through_a_pickle(self):
        self.index = pickle.loads(pickle.dumps(self.index))

    @rule(value=VALUES)
    def refuse_an_edit_past_the_end(self, value):
        with pytest.raises(IndexError):
            self.index[[0, len(self.stored)]] = value

    @rule(seed=SEEDS)
    def ask_everything(self, seed):
        check_index(seeded(seed), self.index, self.live())

    @has_entries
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
        late=st.sampled_from(["error", "clamp", "drop"]),
        in_seconds=st.booleans(),
    )
    def start(self, window, closed, nan_policy, late, in_seconds):
        self.window, self.timed = window, closed is not None
        self.late, self.in_seconds = late if self.timed else "error", in_seconds
        self.options = {"min_count": 1, "nan_policy": nan_policy}
        if self.timed:
            self.options["closed"] = closed
            self.window = np.timedelta64(window, "s")
        self.stream = ordstat.Stream(self.window, dtype=float, late=self.late, **self.options)
        self.values, self.times, self.now = [], [], None

    def record(self, value, wait):
        """Notes a value that comes so long after the clock's time, and gives its time."""
        wait = abs(wait) if self.late == "error" or self.now is None else wait
        at = (self.now or 0) + wait
        self.now = max(at, self.now or 0)
        if value is not None and (wait >= 0 or self.late == "clamp"):
            self.values.append(value)
            self.times.append(self.now)
        return at

    def at(self, seconds):
        if not self.timed:
            return None
        return seconds if self.in_seconds else np.array(seconds, "M8[s]")[()]

    @rule(value=VALUES, wait=WAITS)
    def push(self, value, wait):
        self.stream.push(value, at=self.at(self.record(value, wait)))

    @rule(rows=st.lists(st.tuples(VALUES, st.integers(-1, 2)), max_size=25))
    def extend(self, rows):
        at = [self.record(*row) for row in rows]
        self.stream.extend([value for value, _ in rows], at=self.at(at))

    @precondition(lambda self: self.timed)
    @rule(wait=WAITS)
    def advance(self, wait):
        self.stream.advance(self.at(self.record(None, wait)))

    @rule()
    def go_through_a_pickle(self):
        self.stream = pickle.loads(pickle.dumps(self.stream))

    @precondition(lambda self: self.timed and self.late == "error")
    @rule(value=VALUES)
    def refuse_a_time_that_goes_backwards(self, value):
        now = self.now or 0
        with pytest.raises(ValueError, match=r"\bat\b"):
            self.stream.extend([value, value], at=self.at([now + 50, now + 49]))

    @precondition(lambda self: self.values)
    @rule(seed=SEEDS)
    def ask_everything(self, seed):
        values, along = self.values, {}
        is_advanced = self.timed and self.now > self.times[-1]
        if self.timed:
            along = {"by": np.array(self.times, "M8[s]"), "duplicates": "arrival"}
        windows = reference.rolling(values, self.window, **self.options, **along)
        if is_advanced:  # no row is at the clock's time, so only the left end matters
            closed = self.options["closed"]
            earliest = self.now - self.window.item().seconds + (closed in ("right", "neither"))
            rules = {"min_count": 1, "nan_policy": self.options["nan_policy"]}
            start = np.searchsorted(self.times, earliest)
            windows = reference.ranges(np.array(values), [start], [len(values)], **rules)
            windows.each[0].own_place = len(values) - 1 - start
        rank = self.options.get("closed") not in ("left", "neither") and not is_advanced
        check_newest(seeded(seed), self.stream, windows, -1, rank=rank)

    @invariant()
    def is_whole(self):
        self.stream._check()


@pytest.mark.parametrize("machine", [EditedSequence, ArrivingValues])
def test_any_sequence_of_changes_matches_the_reference(machine):
    quick = settings(max_examples=40, stateful_step_count=35, deadline=None, derandomize=True)
    with tuning.override(**tuning.SHRUNK):
        run_state_machine_as_test(machine, settings=quick)
