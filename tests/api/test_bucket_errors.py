"""A wrong argument to buckets, keys, weights or `agg` is refused, and named with its value."""

import numpy as np
import pytest

import ordstat

X = [4.0, 1.0, 3.0, 2.0]
KEYS = list("abab")
TIMES = np.arange(4).astype("M8[s]")
BUCKETS = {
    "along": ordstat.along,
    "grouped": lambda values, **rules: ordstat.grouped(values, KEYS, **rules),
    "resample": lambda values, **rules: ordstat.resample(values, 2, **rules),
}
WEIGHTED = BUCKETS | {
    "rolling": lambda values, **rules: ordstat.rolling(values, 2, **rules),
    "expanding": ordstat.expanding,
    "ranges": lambda values, **rules: ordstat.ranges(values, [0, 1], [4, 3], **rules),
    "Index": lambda values, **rules: ordstat.Index(values, **rules)[:],
}


def naming(*words):
    """Expect a refusal whose message holds each of the patterns, in any order."""
    pattern = "(?s)" + "".join(f"(?=.*{word})" for word in words)
    return pytest.raises((ValueError, TypeError, IndexError), match=pattern)


@pytest.mark.parametrize("make", BUCKETS.values(), ids=BUCKETS)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("min_count", -1),
        ("min_count", 1.5),
        ("axis", 1),
        ("axis", "time"),
        ("nan_policy", "ignore"),
        ("threads", 0),
    ],
)
def test_a_wrong_option_of_any_bucket_is_named(make, name, value):
    with naming(name, value):
        make(X, **{name: value})


@pytest.mark.parametrize("make", BUCKETS.values(), ids=BUCKETS)
def test_an_axis_under_both_its_names_is_refused(make):
    with naming("axis", "dim"):
        make(np.ones((4, 4)), axis=0, dim=1)


@pytest.mark.parametrize("axis", [(0, 0), (1, -1), (0, 2)], ids=str)
def test_axes_that_are_repeated_or_absent_are_refused(axis):
    with naming("axis"):
        ordstat.along([X, X], axis)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": None}, ["groups"]),
        ({"groups": ()}, ["groups"]),
        ({"groups": [1, 2, 3]}, ["groups", "3", "4"]),
        ({"groups": (KEYS, [1, 2, 3])}, ["groups", "3", "4"]),
        ({"groups": np.ones((4, 4))}, ["groups"]),
        ({"groups": "site"}, ["groups", "site"]),
        ({"window": 0}, ["window", "0"]),
        ({"window": 1.5}, ["window", "1.5"]),
        ({"window": "2s"}, ["window", "2s"]),
        ({"window": (1, 1), "center": True}, ["center"]),
        ({"window": 3, "center": "yes"}, ["center", "yes"]),
        ({"per_row": "yes"}, ["per_row", "yes"]),
    ],
    ids=str,
)
def test_groups_with_no_meaning_are_refused(options, words):
    with naming(*words):
        ordstat.grouped(X, **{"groups": KEYS} | options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"every": 0}, ["every", "0"]),
        ({"every": -2}, ["every", "-2"]),
        ({"every": 1.5}, ["every", "1.5"]),
        ({"every": True}, ["every", "True"]),
        ({"every": None}, ["every", "None"]),
        ({"every": "2s"}, ["every", "by"]),
        ({"every": "2s", "by": X}, ["every", "2s"]),
        ({"every": np.nan, "by": X}, ["every", "nan"]),
        ({"every": np.inf, "by": X}, ["every", "inf"]),
        ({"every": "0s", "by": TIMES}, ["every", "0s"]),
        ({"every": "often", "by": TIMES}, ["every", "often"]),
        ({"by": TIMES}, ["every", "2"]),
        ({"by": X[:3]}, ["by", "3", "4"]),
        ({"by": KEYS}, ["by"]),
        ({"groups": [1, 2, 3]}, ["groups", "3", "4"]),
        ({"window": 0}, ["window", "0"]),
        ({"window": "2s"}, ["window", "2s"]),
        ({"every": "2s", "by": TIMES, "window": 3}, ["window", "3"]),
        ({"every": "2s", "by": TIMES, "origin": "noon"}, ["origin", "noon"]),
        ({"every": "2s", "by": TIMES, "origin": np.datetime64("NaT", "s")}, ["origin", "NaT"]),
        ({"by": X, "origin": np.nan}, ["origin", "nan"]),
        ({"by": X, "origin": "2024-03-01"}, ["origin", "2024"]),
        ({"closed": "both"}, ["closed", "both"]),
        ({"label": "middle"}, ["label", "middle"]),
        ({"empty": "fill"}, ["empty", "fill"]),
    ],
    ids=str,
)
def test_bins_with_no_meaning_are_refused(options, words):
    with naming(*words):
        ordstat.resample(X, **{"every": 2} | options)


@pytest.mark.parametrize("make", WEIGHTED.values(), ids=WEIGHTED)
@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([1, 2, 3], ["3", "4"]),
        (np.ones((2, 4)), []),
        (KEYS, []),
        (TIMES, []),
        ("volume", ["volume"]),
    ],
    ids=["short", "table", "text", "times", "name"],
)
def test_weights_that_are_no_number_for_each_row_are_refused(make, weights, words):
    with naming("weights", *words):
        make(X, weights=weights).median()


def test_a_constant_pad_has_no_weight():
    with naming("weights", "constant"):
        ordstat.rolling(X, 2, edges="constant", weights=X)


@pytest.mark.parametrize(
    ("values", "fill_value"), [(X, "none"), (X, [1, 2]), (TIMES, 1.5)], ids=str
)
def test_a_fill_value_with_no_common_type_is_refused(values, fill_value):
    with naming("fill_value"):
        ordstat.rolling(values, 2, fill_value=fill_value).max()


@pytest.mark.parametrize(
    ("statistic", "options", "words"),
    [
        ("mad", {"scale": 0}, ["scale", "0"]),
        ("mad", {"scale": np.nan}, ["scale", "nan"]),
        ("mad", {"scale": "cauchy"}, ["scale", "cauchy"]),
        ("quantile", {"q": [0, 0.5, 1], "per_span": True}, [r"\bq\b", "3"]),
        ("quantile", {"q": [0.5, 95], "per_span": True}, [r"\bq\b", "95"]),
        ("argquantile", {"q": 0.5, "per_span": "yes"}, ["per_span", "yes"]),
        ("agg", {"names": ["max", "mode"]}, ["mode"]),
        ("agg", {"names": ["p101"]}, ["p101"]),
        ("agg", {"names": ["k0"]}, ["k0"]),
        ("agg", {"names": ["trim60"]}, ["trim60"]),
        ("agg", {"names": ["at:mean"]}, ["at:mean"]),
        ("agg", {"names": ["rank"]}, ["rank"]),
        ("agg", {"names": [0.5]}, ["0.5"]),
        ("agg", {"names": ["p50"], "method": "cubic"}, ["method", "cubic"]),
    ],
    ids=str,
)
def test_a_wrong_argument_to_a_statistic_is_named(statistic, options, words):
    with naming(*words):
        getattr(ordstat.grouped(X, KEYS), statistic)(**options)


@pytest.mark.parametrize(
    "options", [{"window": (3, -1)}, {"window": 2, "by": X, "closed": "left"}], ids=str
)
def test_a_zscore_is_refused_when_the_row_is_not_in_its_window(options):
    with pytest.raises(ValueError, match="robust_zscore"):
        ordstat.rolling(X, **options).robust_zscore()


@pytest.mark.parametrize(
    ("groups", "asked"),
    [(KEYS, None), (None, "a"), (KEYS, KEYS[:3]), ((KEYS, X), "a"), (KEYS, (KEYS[:2], X[:2]))],
    ids=["none asked", "none given", "too many labels", "too few keys", "too many keys"],
)
def test_the_groups_of_intervals_must_match_those_of_the_index(groups, asked):
    index = ordstat.Index(X, by=X, groups=groups)
    with naming("groups"):
        index.between([0, 1], [4, 3], groups=asked)
