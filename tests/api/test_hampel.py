import numpy as np
import pytest

from ordstat import hampel
from tests import reference
from tests.api.checks import same
from tests.awkward import seeded

SHAPE = (3, 40)
OPTIONS = {
    "rows": {},
    "columns": {"axis": 0},
    "by": {"by": seeded("by").integers(0, 30, 40)},
    "groups": {"groups": seeded("groups").integers(0, 3, 40)},
}


@pytest.mark.parametrize("options", OPTIONS.values(), ids=OPTIONS)
@pytest.mark.parametrize(("window", "n_sigmas"), [(3, 3.0), (6, 1.0), (11, 0.0), (99, 2.5)])
def test_outliers_lie_beyond_n_scaled_mads_of_the_centred_median(window, n_sigmas, options):
    rng = seeded(window)
    values = np.where(rng.random(SHAPE) < 0.1, np.nan, rng.standard_cauchy(SHAPE))
    spans = reference.rolling(values, window, center=True, min_count=1, **options)
    median, mad = (np.array(spans.answers(name), float) for name in ["median", "mad"])
    outliers = abs(values - median) > n_sigmas * 1.4826 * mad

    result = hampel(values, window, n_sigmas=n_sigmas, **options)
    same(result.median, median)
    same(result.mad, mad)
    same(result.outliers, outliers)
    same(result.cleaned, np.where(outliers, median, values))


@pytest.mark.parametrize(("value", "outlier"), [(4.4477, False), (4.4479, True)])
def test_the_default_threshold_is_three_times_the_scale_1_4826(value, outlier):
    assert hampel([-1, 0, value, 0, -1], 5).outliers[2] == outlier


def test_constant_data_has_no_outlier_but_any_departure_from_it_is_one():
    same(hampel([5, 5, 5, 6, 5, 5, 5], 5).outliers, np.arange(7) == 3)


def test_an_infinite_spike_is_cleaned_and_an_infinite_level_is_not():
    same(hampel([1, 2, np.inf, 3, 4], 5).cleaned, [1, 2, 3, 3, 4])
    assert not hampel([np.inf] * 4, 3).outliers.any()


def test_a_masked_value_stays_missing_and_is_no_outlier():
    result = hampel(np.ma.masked_equal([1, 2, 999, 3, 4], 999), 3)
    same(result.outliers, [False] * 5)
    same(result.cleaned, [1, 2, np.nan, 3, 4])


def test_unsigned_values_do_not_wrap_and_float32_keeps_its_type():
    same(hampel(np.uint8([200, 201, 0, 202, 203]), 5).cleaned, [200, 201, 201, 202, 203])
    assert hampel(np.float32([1, 2, 3]), 3).cleaned.dtype == np.float32


@pytest.mark.parametrize("values", [[1, 2, 40, 3, 4], [1, 2, 100, 3, 4], [126, 127, 128, 129, 125]])
@pytest.mark.parametrize("origin", [2**60, np.datetime64("2024-03-01")], ids=["integers", "dates"])
@pytest.mark.parametrize("window", [3, 5])
def test_outliers_do_not_depend_on_where_whole_numbers_start(values, origin, window):
    same(hampel(origin + np.array(values), window).outliers, hampel(values, window).outliers)
