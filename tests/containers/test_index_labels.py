"""`Index.between` finds groups and bounds in whatever form pandas or Python holds them."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import ordstat

FORMS = {
    "typed": pd.Series,
    "list": list,
    "objects": lambda labels: pd.Series(list(labels), dtype=object),
    "categories": pd.Categorical,
}


@pytest.mark.parametrize("form", [*FORMS, "beside text"])
@pytest.mark.parametrize(
    "labels",
    [
        pd.period_range("2024-01", periods=3, freq="M"),
        pd.date_range("2024-03-30 06:00", periods=3, freq="14h", tz="Europe/Oslo", unit="us"),
        pd.to_datetime([1, 2, 3]),
        pd.to_timedelta([1, 2, 3]),
        pd.Index([date(2024, 1, day) for day in (1, 2, 3)]),
        pd.Index([1, 2, 3]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_an_index_finds_a_label_however_it_and_the_groups_are_held(labels, form):
    rows = labels[[0, 1, 1]]
    groups = FORMS[form](labels[[0, 1, 1, 1]]) if form in FORMS else ["other", *rows]
    index = ordstat.Index([5, 1, 4, 2], by=range(4), groups=groups)
    wanted = [1, 3 if form in FORMS else 2, 0]
    assert [index.between(None, None, groups=label).count() for label in labels] == wanted
    for held in FORMS.values():
        assert list(index.between(None, None, groups=held(labels)).count()) == wanted


@pytest.mark.parametrize(
    ("groups", "asked", "kinds"),
    [
        ([1, 2], pd.Timestamp(1), "times.*numbers"),
        ([1, 2], np.timedelta64(1, "ns"), "times.*numbers"),
        (["2024-01-01", "b"], date(2024, 1, 1), "times.*text"),
        (["1", "2"], [None, 1], "numbers.*text"),
        ([1, 2], [None, "1"], "text.*numbers"),
    ],
)
def test_an_index_refuses_a_label_of_another_kind(groups, asked, kinds):
    with pytest.raises(TypeError, match=f"groups are {kinds}"):
        ordstat.Index([5, 1], by=[0, 1], groups=groups).between(None, None, groups=asked)


def test_a_list_of_periods_bounds_intervals_by_their_starts():
    months = pd.period_range("2024-01", periods=4, freq="M")
    index = ordstat.Index(pd.Series([5, 1, 4, 2], months))
    assert list(index.between(list(months[:2]), list(months[2:])).max()) == [5, 4]
