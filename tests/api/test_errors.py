"""A wrong argument is refused, and the message names the argument and its value."""

import numpy as np
import pytest

import ordstat

X = [4.0, 1.0, 3.0, 2.0]
TIMES = np.arange(4).astype("M8[s]")
WRONG = (ValueError, TypeError, IndexError)

SPANS = {
    "rolling": lambda values, **rules: ordstat.rolling(values, 2, **rules),
    "expanding": ordstat.expanding,
    "ranges": lambda values, **rules: ordstat.ranges(values, [0, 1], [4, 3], **rules),
    "Index": lambda values, **rules: ordstat.Index(values).ranges([0, 1], [4, 3], **rules),
    "Mutable": lambda values, **rules: ordstat.MutableIndex(values).ranges([0, 1], [4, 3], **rules),
}
every_kind = pytest.mark.parametrize("spans", SPANS.values(), ids=SPANS)


def naming(*words):
    """Expect a refusal whose message holds each of the patterns, in any order."""
    return pytest.raises(WRONG, match="(?s)" + "".join(f"(?=.*{word})" for word in words))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("window", 0),
        ("window", -3),
        ("window", 2.5),
        ("window", None),
        ("window", True),
        ("window", "wide"),
        ("min_count", -1),
        ("min_count", 1.5),
        ("min_count", 17),
        ("edges", "bounce"),
        ("step", 0),
        ("step", -2),
        ("step", 1.5),
        ("axis", 3),
        ("axis", -2),
        ("nan_policy", "ignore"),
        ("threads", 0),
        ("threads", "many"),
        ("center", "yes"),
    ],
)
def test_a_wrong_window_option_is_named(name, value):
    with naming(name, value):
        ordstat.rolling(X, **{"window": 2, name: value})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"window": (1, -2)}, ["window", "-2"]),
        ({"window": (1, 2, 3)}, ["window"]),
        ({"window": (1, 1), "center": True}, ["center"]),
        ({"window": (1, 1), "by": X, "closed": "left"}, ["closed"]),
        ({"closed": "left"}, ["closed", "by"]),
        ({"duplicates": "arrival"}, ["duplicates", "by"]),
        ({"by": X, "closed": "open"}, ["closed", "open"]),
        ({"by": X, "duplicates": "drop"}, ["duplicates", "drop"]),
        ({"by": X, "edges": "reflect"}, ["edges", "by"]),
        ({"by": X, "edges": "valid"}, ["edges", "by"]),
        ({"by": X, "duplicates": "arrival", "center": True}, ["arrival"]),
        ({"by": X, "duplicates": "arrival", "window": (1, 1)}, ["arrival"]),
        ({"by": X, "window": 0}, ["window", "0"]),
        ({"by": X, "window": np.nan}, ["window", "nan"]),
        ({"by": X, "window": "2s"}, ["window", "2s"]),
        ({"by": TIMES, "window": 2}, ["window", "2"]),
        ({"window": "2s"}, ["window", "by"]),
        ({"by": X[:3]}, ["by", "3", "4"]),
        ({"by": [X, X]}, ["by"]),
        ({"by": list("abcd")}, ["by"]),
        ({"groups": [1, 2, 3]}, ["groups", "3", "4"]),
        ({"edges": "constant", "cval": "zero"}, ["cval", "zero"]),
    ],
    ids=str,
)
def test_a_window_with_no_meaning_is_refused_with_the_reason(options, words):
    with naming(*words):
        ordstat.rolling(X, **{"window": 2} | options)


@pytest.mark.parametrize("cval", [300, -1, 0.5])
def test_a_pad_that_the_type_cannot_hold_is_refused(cval):
    with naming("cval", cval):
        ordstat.rolling(np.uint8([1, 2]), 2, edges="constant", cval=cval)


@every_kind
@pytest.mark.parametrize(
    "values", [list("abcd"), [1j] * 4, [object()] * 4, 5.0, None, [2**70, 1, 2, 3]], ids=range(6)
)
def test_values_that_are_no_series_of_numbers_or_times_are_refused(spans, values):
    with naming("values"):
        spans(values).median()


@every_kind
@pytest.mark.parametrize(
    ("statistic", "options", "words"),
    [
        ("quantile", {"q": 95}, [r"\bq\b", "95"]),
        ("quantile", {"q": [0.5, -0.1]}, [r"\bq\b", "-0.1"]),
        ("quantile", {"q": np.nan}, [r"\bq\b", "nan"]),
        ("quantile", {"q": "half"}, [r"\bq\b", "half"]),
        ("quantile", {"q": 0.5, "method": "cubic"}, ["method", "cubic"]),
        ("argquantile", {"q": 0.5, "method": "linear"}, ["method", "linear"]),
        ("kth", {"k": 0.5}, [r"\bk\b", "0.5"]),
        ("argkth", {"k": [0, 1, 0]}, [r"\bk\b", "3"]),
        ("count_below", {"value": "low"}, ["value", "low"]),
        ("count_below", {"value": [1, 2, 3]}, ["value", "3"]),
        ("sum_smallest", {"k": -1}, [r"\bk\b", "-1"]),
        ("sum_largest", {"k": 1.5}, [r"\bk\b", "1.5"]),
        ("trimmed_mean", {"lower": -0.1}, ["lower", "-0.1"]),
        ("trimmed_mean", {"lower": 0.5}, ["lower", "0.5"]),
        ("trimmed_mean", {"lower": 0.1, "upper": np.nan}, ["upper", "nan"]),
        ("trimmed_mean", {"lower": 0.7, "upper": 0.4}, ["lower", "upper", "0.7", "0.4"]),
    ],
    ids=str,
)
def test_a_wrong_argument_to_a_statistic_is_named(spans, statistic, options, words):
    with naming(*words):
        getattr(spans(X), statistic)(**options)


@every_kind
@pytest.mark.parametrize(
    "values", [[1, np.nan, 2, 3], np.ma.masked_equal([1, 0, 2, 3], 0)], ids=str
)
def test_nan_policy_raise_refuses_a_missing_value_and_nothing_else(spans, values):
    with pytest.raises(ValueError, match="nan_policy"):
        spans(values, nan_policy="raise").median()
    assert spans([np.inf] * 4, nan_policy="raise").median()[-1] == np.inf


@pytest.mark.parametrize(
    "ranges",
    [
        lambda *bounds: ordstat.ranges(X, *bounds),
        lambda *bounds: ordstat.Index(X).ranges(*bounds),
        lambda *bounds: ordstat.MutableIndex(X).ranges(*bounds),
    ],
    ids=["ranges", "Index", "MutableIndex"],
)
@pytest.mark.parametrize(
    ("starts", "stops", "words"),
    [
        ([0, 3], [4, 2], ["start", "3", "2"]),
        ([-1], [2], ["start", "-1"]),
        ([0], [5], ["stop", "5"]),
        ([0], np.uint64([2**64 - 1]), ["stop", 2**64 - 1]),
        ([0.5], [2], ["start"]),
        ([0, 1], [2, 3, 4], ["start", "stop"]),
    ],
    ids=str,
)
def test_bounds_that_are_reversed_or_outside_the_data_are_refused(ranges, starts, stops, words):
    with naming(*words):
        ranges(starts, stops)


@pytest.mark.parametrize(
    "options",
    [{"window": (3, -1)}, {"window": (-1, 2)}, {"window": 2, "by": X, "closed": "left"}],
    ids=str,
)
def test_rank_is_refused_when_the_row_is_not_in_its_window(options):
    with pytest.raises(ValueError, match="rank"):
        ordstat.rolling(X, **options).rank()


@pytest.mark.parametrize("kind", [ordstat.Index, ordstat.MutableIndex])
@pytest.mark.parametrize(
    ("key", "words"),
    [
        (slice(1.5, 3), ["start", "1.5"]),
        (slice(None, "2024-03-01"), ["stop", "2024-03-01", "between"]),
        (slice(0, 3, 0), ["step", "0"]),
        (slice(0, 3, "2"), ["step", "2"]),
        (slice(np.int8(3), 0, -1), ["step", "-1"]),
    ],
    ids=str,
)
def test_a_slice_that_is_no_range_is_refused(kind, key, words):
    with naming(*words):
        kind(X)[key]


@pytest.mark.parametrize("dtype", ["datetime64", "timedelta64"])
def test_a_type_of_times_needs_a_unit(dtype):
    with naming("dtype", dtype, "unit"):
        ordstat.MutableIndex(dtype=dtype)
    with naming("dtype", dtype, "unit"):
        ordstat.Stream(3, dtype=dtype)


def test_a_stream_of_rows_refuses_closed_in_its_own_terms():
    with naming("closed", "left", "duration"):
        ordstat.Stream(3, closed="left")


def test_an_unknown_rank_method_is_named():
    with naming("method", "dense"):
        ordstat.rolling(X, 2).rank(method="dense")


@pytest.mark.parametrize(
    "n_sigmas", [-1, np.nan, np.inf, pytest.param(10**400, id="vast"), "three"]
)
def test_a_wrong_hampel_threshold_is_named(n_sigmas):
    with naming("n_sigmas", n_sigmas):
        ordstat.hampel(X, 3, n_sigmas=n_sigmas)
