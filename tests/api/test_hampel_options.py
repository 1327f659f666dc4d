"""The Hampel filter with trailing windows, and with a floor under the MAD."""

import numpy as np
import pytest

from ordstat import hampel
from tests import reference
from tests.api.checks import refusing, same
from tests.awkward import seeded

OPTIONS = {
    "rows": {},
    "by": {"by": seeded("by").integers(0, 40, 60)},
    "several keys": {"groups": tuple(seeded("groups").integers(0, 2, (2, 60)))},
}


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize("min_mad", [0, 0.75, 2])
@pytest.mark.parametrize("center", [False, True])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_outliers_lie_beyond_the_larger_of_the_mad_and_its_floor(dtype, center, min_mad, options):
    values = seeded(dtype).standard_cauchy(60).astype(dtype)
    spans = reference.rolling(values, 6, center=center, min_count=1, **options)
    median, mad = (np.array(spans.answers(name), float) for name in ["median", "mad"])
    outliers = abs(values - median) > 2 * 1.4826 * np.maximum(mad, min_mad)

    result = hampel(values, 6, 2, center=center, min_mad=min_mad, **options)
    same(result.median, median)
    same(result.mad, mad)
    same(result.outliers, outliers)
    same(result.cleaned, np.where(outliers, median, values))


def test_no_later_value_has_a_say_in_a_trailing_window():
    values = seeded("trailing").standard_cauchy(40)
    whole = hampel(values, 7, center=False).cleaned
    same([hampel(values[: row + 1], 7, center=False).cleaned[-1] for row in range(40)], whole)


@pytest.mark.parametrize(("value", "outlier"), [(4.4477, False), (4.4479, True)])
def test_a_floor_spares_small_changes_in_a_flat_stretch(value, outlier):
    assert hampel([0, 0, value, 0, 0], 5, min_mad=1).outliers[2] == outlier


@pytest.mark.parametrize("min_mad", ["1500ms", np.timedelta64(1500, "ms")], ids=repr)
def test_the_floor_of_times_is_a_duration_even_between_two_ticks(min_mad):
    times = np.array([0, 0, 6, 0, 0, 0, 7, 0, 0], "M8[s]")
    same(hampel(times, 5, min_mad=min_mad).outliers, np.arange(9) == 6)


@pytest.mark.parametrize("min_mad", [-1, np.nan])
def test_a_floor_that_is_no_distance_is_refused(min_mad):
    with refusing("min_mad", min_mad):
        hampel([1, 2, 3], 3, min_mad=min_mad)
