"""Which rows a window holds, read back through the positions of its values."""

import numpy as np
import pytest

from ordstat import expanding, rolling
from tests import reference
from tests.api.checks import check, same
from tests.awkward import seeded


@pytest.fixture(params=["ordstat", "reference"])
def members(request):
    """Each window's positions, in order. The reference has to pass these tests too."""

    def members(size, window, **options):
        zeros, ks = np.zeros(size), np.arange(20)[:, None]
        if request.param == "reference":
            spans = reference.rolling(zeros, window, min_count=1, **options)
            counts, positions = spans.answers("count"), spans.answers("argkth", ks)
        else:
            spans = rolling(zeros, window, min_count=1, **options)
            counts, positions = spans.count(), spans.argkth(ks)
        return [row[:n].tolist() for row, n in zip(np.transpose(positions), counts, strict=True)]

    return members


def test_an_even_centred_window_reaches_further_back(members):
    assert members(4, 4, center=True) == [[0, 1], [0, 1, 2], [0, 1, 2, 3], [1, 2, 3]]


def test_a_pair_may_look_ahead_or_leave_the_row_out(members):
    assert members(3, (0, 1)) == [[0, 1], [1, 2], [2]]
    assert members(3, (2, -1)) == [[], [0], [0, 1]]
    assert members(3, (-2, 5)) == [[2], [], []]


@pytest.mark.parametrize(
    ("edges", "positions"),
    [
        ("reflect", [1, 2, 2, 1, 0, 0]),
        ("mirror", [1, 0, 1, 2, 1, 0]),
        ("nearest", [0, 0, 0, 0, 0, 0]),
        ("wrap", [1, 2, 0, 1, 2, 0]),
        ("constant", [-1, -1, -1, -1, -1, 0]),
    ],
)
def test_a_pad_reports_the_row_that_it_copies(members, edges, positions):
    assert members(3, 6, edges=edges)[0] == positions


def test_each_group_is_padded_with_its_own_rows(members):
    assert members(4, 2, edges="wrap", groups=list("abab")) == [[2, 0], [3, 1], [0, 2], [1, 3]]


def test_valid_keeps_the_rows_whose_window_is_whole_in_input_order(members):
    assert members(6, 2, edges="valid", groups=list("abbcab")) == [[1, 2], [0, 4], [2, 5]]
    assert members(2, 3, edges="valid") == []


def test_step_counts_answers_across_groups(members):
    assert members(5, 2, step=2, groups=list("abbab")) == [[0], [1, 2], [2, 4]]
    assert members(6, 2, step=3, edges="valid") == [[0, 1], [3, 4]]


def test_a_missing_label_or_time_is_in_no_window(members):
    assert members(3, 3, groups=["a", None, "a"]) == [[0], [], [0, 2]]
    assert members(3, 9, by=[1, np.nan, 2]) == [[0], [], [0, 2]]


def test_ties_follow_the_coordinates_and_then_the_input(members):
    assert members(4, 9, by=[5, 2, 5, 1])[0] == [3, 1, 0, 2]


@pytest.mark.parametrize(
    ("closed", "rows"),
    [("right", [1, 2]), ("left", [0, 1]), ("both", [0, 1, 2]), ("neither", [1])],
)
def test_closed_sets_the_ends_of_trailing_and_centred_windows(members, closed, rows):
    assert members(3, 4, by=[0, 2, 4], closed=closed)[2] == rows
    assert members(3, 4, by=[0, 2, 4], closed=closed, center=True)[1] == rows


def test_half_of_an_odd_length_is_not_rounded(members):
    assert members(5, 3, by=range(5), center=True, closed="both")[2] == [1, 2, 3]


def test_coordinates_at_the_ends_of_their_type_do_not_wrap(members):
    by = np.array([-(2**63), 0, 2**63 - 1])
    assert members(3, (2**63 - 1, 2**63 - 1), by=by) == [[0], [1, 2], [1, 2]]


def test_a_row_is_in_its_window_where_floats_are_coarser_than_the_length(members):
    assert members(2, 1.0, by=[1e17, 2e17]) == [[0], [1]]


def test_a_nan_pad_is_missing():
    same(rolling([4.0, 2.0], 2, edges="constant", cval=np.nan, min_count=1).median(), [4, 3])


def test_the_default_min_count_of_a_pair_is_its_width():
    same(rolling([1, 2, 3, 4], (2, -1)).median(), [np.nan, np.nan, 1.5, 2.5])


def test_expanding_starts_again_in_each_group():
    same(expanding([5, 9, 1, 7, 3], groups=[0, 1, 0, 1, 0]).median(), [5, 9, 3, 8, 3])


@pytest.mark.parametrize(
    "groups",
    [
        [0.0, np.nan, -0.0, np.nan],
        ["nan", np.nan, "nan", None],
        np.array([1, "NaT", 1, "NaT"], "M8[s]"),
        np.array(["a", None, "a", None], np.dtypes.StringDType(na_object=None)),
        np.array(["a", np.nan, "a", np.nan], np.dtypes.StringDType(na_object=np.nan)),
    ],
    ids=["floats", "objects", "times", "text with None", "text with nan"],
)
def test_missing_labels_form_no_group(groups):
    same(rolling([1, 2, 3, 4], 2, groups=groups).count(), [1, 0, 2, 0])


def test_labels_of_different_types_stay_apart():
    same(rolling([1, 2, 3], 2, groups=[1, "1", 1]).count(), [1, 1, 2])


@pytest.mark.parametrize("closed", ["left", "right", "both", "neither"])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("length", [1, 10, 35])
def test_even_times_and_one_uneven_step_give_the_same_as_the_reference(
    every_path, closed, center, length
):
    values = seeded(closed, center).integers(0, 9, 90)
    even = np.arange(90) * 10
    # The last two keep the first and last windows where even times have them.
    for by in even, even + (even > 400) * 5, even + (even == 400) * 10, even - (even == 400) * 9:
        options = {"by": by, "closed": closed, "center": center}
        both = rolling(values, length, **options), reference.rolling(values, length, **options)
        for question in ["count"], ["median"], ["argkth", 0], ["mad"]:
            check(*both, *question)
