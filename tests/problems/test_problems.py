import itertools
import pickle

import numpy as np
import pytest

from ordstat.problems import concert, findKthMinimumVulnerability, servers, waves
from tests.problems import reference

EXTREMES = [-(2**63), -(2**63) + 1, -1, 0, 1, 2**53, 2**53 + 1, 2**63 - 2, 2**63 - 1]


def test_waves_answers_every_query_on_every_tiny_sequence():
    for n in range(1, 5):
        moments = range(1, n + 1)
        queries = [(x, y, k) for x in moments for y in moments for k in range(1, y - x + 2)]
        for heights in itertools.product(range(3), repeat=n):
            assert waves(heights, queries).tolist() == reference.waves(heights, queries)


@pytest.mark.parametrize("count", [1, 5, 2000])
def test_waves_tells_apart_heights_anywhere_in_int64(count):
    rng = np.random.default_rng(count)
    heights = rng.choice(EXTREMES, 300).tolist()
    x, y = np.sort(rng.integers(1, 301, (2, count)), axis=0)
    queries = np.column_stack([x, y, rng.integers(1, y - x + 2)])
    assert waves(heights, queries).tolist() == reference.waves(heights, queries)


def test_servers_answers_every_k_and_m_on_every_tiny_sequence():
    for n in range(1, 5):
        for scores in itertools.product(range(1, 4), repeat=n):
            for k, m in itertools.combinations_with_replacement(range(1, n + 1), 2):
                assert servers(k, m, scores).tolist() == reference.servers(k, m, scores)


@pytest.mark.parametrize(("k", "m"), [(1, 1), (3, 7), (1, 300), (150, 300), (700, 700)])
def test_servers_is_exact_for_scores_anywhere_in_int64(k, m):
    scores = np.random.default_rng(m).choice(EXTREMES, 700).tolist()
    assert servers(k, m, scores).tolist() == reference.servers(k, m, scores)


def test_the_problems_own_function_gives_a_list_of_python_integers():
    answer = findKthMinimumVulnerability(k=3, m=4, vulnerability=[4, 2, 3, 1, 1])
    assert answer == [3, 2]
    assert {type(score) for score in answer} == {int}


@pytest.mark.parametrize("keep_withdrawn", [False, True])
@pytest.mark.parametrize("singers", [1, 2, 7, 200])
def test_concert_agrees_with_replaying_the_queries_in_turn(singers, keep_withdrawn):
    rng = np.random.default_rng(singers)
    for length in [*range(20), 1000]:
        pool = rng.choice(EXTREMES, 3)
        times = rng.choice(pool, singers)
        types = rng.choice([1, 2, 3], length, p=[0.3, 0.1, 0.6])
        who = rng.integers(1, singers + 1, length)
        queries = np.column_stack([types, who, rng.choice(pool, length)])
        answers = concert(times, queries, keep_withdrawn=keep_withdrawn)
        assert answers.tolist() == reference.concert(times, queries, keep_withdrawn)


def test_a_new_time_revives_a_slot_unless_withdrawals_are_kept():
    queries = [(2, 1, 0), (1, 1, 15), (3, 1, 15)]
    assert concert([10], queries).tolist() == [15]
    assert concert([10], queries, keep_withdrawn=True).tolist() == [None]


@pytest.mark.parametrize("time", EXTREMES)
def test_no_time_doubles_as_the_mark_of_a_withdrawal(time):
    assert concert([time], [(3, 1, time), (2, 1, time), (3, 1, time)]).tolist() == [time, None]


def test_no_queries_give_no_answers():
    assert waves([1], []).tolist() == []
    assert concert([1], []).tolist() == []


@pytest.mark.parametrize("dtype", ["u1", "i2", ">i4", "u8", object])
def test_any_integer_type_is_taken(dtype):
    heights, queries = np.array([3, 1, 2], dtype), np.array([[1, 3, 2]], dtype)
    assert waves(heights, queries).tolist() == [3]


def test_inputs_are_not_changed():
    times, queries = np.array([10, 20]), np.array([[1, 1, 5], [2, 2, 0], [3, 1, 5]])
    concert(times, queries)[:] = 0
    assert times.tolist() == [10, 20]
    assert queries.tolist() == [[1, 1, 5], [2, 2, 0], [3, 1, 5]]


@pytest.mark.parametrize(
    ("problem", "arguments", "error", "message"),
    [
        (waves, ([], []), ValueError, "heights must be a row"),
        (waves, ([[1]], []), ValueError, r"heights .* shape \(1, 1\)"),
        (waves, ([1, 2.5], []), TypeError, "heights must hold integers, not 2.5"),
        (waves, ([1, None], []), TypeError, "heights must hold integers, not None"),
        (waves, (np.array([1], "M8[ns]"), []), TypeError, "heights must hold integers"),
        (waves, ([-1, 2**63], []), ValueError, f"heights holds {2**63}, which is beyond int64"),
        (waves, (np.ma.array([1], mask=True), []), ValueError, "heights has masked"),
        (waves, ([1], [1, 1, 1]), ValueError, "queries must be rows of three"),
        (waves, ([1], [(1, 1, 1), (1, 1)]), ValueError, "queries has rows of different"),
        (waves, ([1, 2], [(1, 1, 1), (2, 1, 1)]), ValueError, "query 2: y is 1"),
        (servers, (1.0, 1, [1]), TypeError, "k must be an integer, not 1.0"),
        (servers, (0, 1, [1]), ValueError, "k is 0"),
        (servers, (1, 2, [1]), ValueError, "m is 2"),
        (concert, ([1], [(3, 0, 1)]), ValueError, "query 1: singer is 0"),
    ],
)
def test_a_wrong_argument_is_named(problem, arguments, error, message):
    with pytest.raises(error, match=message):
        problem(*arguments)


def test_a_range_error_survives_the_trip_from_a_worker_process():
    with pytest.raises(ValueError, match="k is 2") as caught:
        servers(2, 1, [1])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
