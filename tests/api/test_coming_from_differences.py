"""Pins both sides of the differences that docs/coming-from.md lists and shows no example of."""

import bottleneck as bn
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xarray as xr
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, stats

from ordstat import along, grouped, resample, rolling
from tests.awkward import seeded
from tests.versions import needs

HOURS = pd.date_range("2024-03-01", periods=3, freq="h")
HOLED = seeded("holed").choice([nan, 1, 2, 3, 4, 5], 60)


class TestPandas:
    @pytest.mark.parametrize(
        ("times", "wanted"),
        [(HOURS[[1, 0, 2]], [2, 2, 3]), (HOURS.where([True, False, True]), [1, nan, 3])],
        ids=["unsorted", "missing"],
    )
    def test_its_windows_refuse_disordered_times(self, times, wanted):
        s = pd.Series([1.0, 2.0, 3.0], times)
        with pytest.raises(ValueError, match=r"monotonic|NaT"):
            s.rolling("2h").max()
        assert_array_equal(rolling(s, "2h").max(), wanted)

    def test_its_windows_look_ahead_on_descending_times(self):
        s = pd.Series([3.0, 2.0, 1.0], HOURS[::-1])
        assert s.rolling("2h").max().tolist() == [3, 3, 2]
        assert rolling(s, "2h").max().tolist() == [3, 2, 1]

    def test_it_ranks_the_last_row_of_a_forward_window(self):
        s, ahead = pd.Series([2.0, 9.0, 1.0]), pd.api.indexers.FixedForwardWindowIndexer
        assert s.rolling(ahead(window_size=3)).rank()[0] == 1
        assert rolling(s, (0, 2)).rank()[0] == 2

    @pytest.mark.parametrize("ties", ["average", "min", "max"])
    def test_its_descending_ranks_are_those_of_the_negated_values(self, ties):
        s = pd.Series(HOLED)
        theirs = s.rolling(5, 2).rank(ties, ascending=False)
        assert_array_equal(rolling(-s, 5, min_count=2).rank(ties), theirs)

    def test_it_sorts_windows_by_group_and_drops_rows_without_a_label(self):
        s, g = pd.Series([1.0, 2.0, 3.0]), pd.Series(["s", None, "n"])
        assert list(s.groupby(g).rolling(1).max().items()) == [(("n", 2), 3), (("s", 0), 1)]
        assert rolling(s, 1, groups=g).max().equals(pd.Series([1, nan, 3]))

    def test_its_bins_count_from_the_first_midnight(self):
        s = pd.Series(HOLED, pd.date_range("2024-03-01 02:00", periods=60, freq="h"))
        theirs = s.resample("7h").median()
        assert resample(s, "7h").median().index[0] != theirs.index[0]
        assert resample(s, "7h", origin=s.index[0].normalize()).median().equals(theirs)

    def test_closed_is_refused_on_windows_of_rows(self):
        with pytest.raises(ValueError, match="closed"):
            rolling(pd.Series(1.0, HOURS), 2, closed="left")

    def test_it_labels_weeks_by_their_sunday(self):
        s = pd.Series(HOLED, pd.date_range("2024-03-01", periods=60, freq="11h"))
        ours, theirs = resample(s, "W").median(), s.resample("W").median()
        assert set(ours.index.day_name()) == {"Monday"}
        assert ours.shift(6, freq="D").equals(theirs)

    @pytest.mark.parametrize("every", ["MS", "ME", pd.offsets.MonthEnd()], ids=str)
    def test_its_anchored_offsets_are_refused(self, every):
        with pytest.raises(ValueError, match="'1mo'"):
            resample(pd.Series(1.0, HOURS), every)

    def test_its_bins_have_a_freq(self):
        s = pd.Series(1.0, HOURS)
        assert s.resample("h").max().index.freq == "h"
        assert resample(s, "h", empty="keep").max().index.freq is None

    def test_its_windows_round_large_integers(self):
        s = pd.Series([0, 2**53 + 1])
        assert s.rolling(2).max().tolist()[1] == 2**53
        assert rolling(s, 2).max().equals(pd.Series([None, 2**53 + 1], dtype="Int64"))

    def test_its_windows_skip_infinities(self):
        s = pd.Series([1.0, inf])
        assert s.rolling(2, 1).max().tolist() == [1, 1]
        assert rolling(s, 2, min_count=1).max().tolist() == [1, inf]

    def test_it_does_not_count_short_windows(self):
        s = pd.Series([1.0, nan, 3.0])
        assert_array_equal(s.rolling(3).count(), [nan, nan, 2])
        assert rolling(s, 3).count().tolist() == [1, 1, 2]

    def test_it_gives_labels_for_positions(self):
        s = pd.Series(HOLED, np.arange(60)[::-1])
        g = seeded("labels").choice(np.array(["n", "s", None]), 60)
        assert_array_equal(s.index[grouped(s, g).argmax()], s.groupby(g).idxmax())

    def test_it_adds_the_times_to_picked_columns(self):
        df = pd.DataFrame({"time": HOURS, "a": 1.0, "b": 2.0})
        assert set(df.rolling("h", on="time")[["a"]].max()) == {"a", "time"}
        assert set(rolling(df, "h", by="time")[["a"]].max()) == {"a"}


class TestPolars:
    def test_nan_is_a_value_to_it(self):
        s = pl.Series([1.0, nan])
        assert np.isnan(s.rolling_max(2, min_samples=1)[1])
        assert rolling(s, 2, min_count=1).max()[1] == 1

    def test_null_labels_are_a_group_to_it(self):
        df = pl.DataFrame({"g": ["n", None], "a": [1.0, 2.0]})
        assert df.group_by("g").max().sort("a").rows() == [("n", 1), (None, 2)]
        assert grouped(df, "g").max().rows() == [("n", 1)]

    def test_its_default_quantile_is_the_nearest_value_rounded_up(self):
        s = pl.Series([1.0, 2.0])
        assert s.rolling_quantile(0.5, window_size=2)[1] == 2
        assert rolling(s, 2).quantile(0.5)[1] == 1.5
        assert rolling(s, 2).quantile(0.5, "nearest")[1] == 1

    def test_its_windows_of_months_never_start_earlier_than_the_last(self):
        days = ["2023-02-28T12", "2023-03-30T23", "2023-03-31T01"]
        times, s = pl.Series(np.array(days, "M8[us]")), pl.Series([9.0, 1.0, 2.0])
        assert s.rolling_max_by(times, "1mo").to_list() == [9, 1, 2]
        assert rolling(s, "1mo", by=times).max().to_list() == [9, 1, 9]

    @needs(polars="2.0")
    def test_it_has_other_words_for_integer_windows_and_open_ends(self):
        s, by = pl.Series(HOLED, nan_to_null=True), pl.Series(seeded("by").integers(0, 30, 60))
        theirs = s.rolling_median_by(by, "3i", closed="none")
        assert rolling(s, 3, by=by, closed="neither").median().equals(theirs)


class TestXarray:
    DS = xr.Dataset(
        {"a": ("time", [1.0, 2.0, 3.0]), "height": ("site", [7.0, 8.0])},
        {"time": HOURS, "g": ("time", ["n", "s", "n"])},
    )

    def test_it_repeats_a_variable_without_the_dimension(self):
        assert self.DS.resample(time="2h").max()["height"].dims == ("time", "site")
        assert self.DS.groupby("g").max()["height"].dims == ("g", "site")
        for ours in resample(self.DS, "2h"), grouped(self.DS, "g"):
            xr.testing.assert_identical(ours.max()["height"], self.DS["height"])

    def test_it_rounds_large_integers_beside_gaps(self):
        a = xr.DataArray([0, 2**53 + 1], dims="time")
        assert a.rolling(time=2).max().dtype == float
        with pytest.raises(ValueError, match="fill_value"):
            rolling(a, 2, dim="time").max()

    def test_it_labels_one_quantile(self):
        theirs = self.DS["a"].quantile(0.25, "time")
        ours = along(self.DS["a"], dim="time").quantile(0.25)
        xr.testing.assert_identical(ours, theirs.drop_vars("quantile"))

    def test_its_bins_refuse_unsorted_times(self):
        a = self.DS["a"]
        with pytest.raises(ValueError, match="monotonic"):
            a[[2, 0, 1]].resample(time="2h")
        xr.testing.assert_identical(resample(a[[2, 0, 1]], "2h").max(), a.resample(time="2h").max())


@pytest.mark.parametrize(("window", "center"), [(4, False), (4, True), (5, True)])
def test_windows_on_a_dask_frame_need_groups_and_answer_as_in_memory(window, center):
    df = pd.DataFrame({"g": seeded("labels").choice([1, 2, nan], 60), "a": HOLED})
    ddf, options = dd.from_pandas(df, npartitions=3), {"center": center, "min_count": 2}
    with pytest.raises(ValueError, match="needs groups"):
        rolling(ddf, window, **options)
    lazy, eager = (rolling(each, window, groups="g", **options).median() for each in (ddf, df))
    pd.testing.assert_frame_equal(lazy.compute(scheduler="sync"), eager, check_exact=True)


class TestScipy:
    def test_it_centres_pads_and_propagates_by_default(self):
        x = [5.0, 1.0, 4.0]
        assert_array_equal(ndimage.median_filter(x, 3), [5, 4, 4])
        assert_array_equal(rolling(x, 3, min_count=1).median(), [5, 3, 4])
        assert np.isnan(stats.iqr([*x, nan]))
        assert along([*x, nan]).iqr() == 2

    def test_its_median_of_an_even_width_is_the_upper_one(self):
        x = [5.0, 1.0, 4.0]
        assert_array_equal(ndimage.median_filter(x, 2), [5, 5, 4])
        assert_array_equal(rolling(x, 2, center=True, edges="reflect").median(), [5, 3, 2.5])

    def test_a_pair_is_not_its_size(self):
        image = seeded("image").random((12, 20))
        ours = rolling(image, (5, 5), edges="reflect").median()
        assert_array_equal(ours, ndimage.median_filter(image, (1, 11)))
        assert (ours != ndimage.median_filter(image, (5, 5))).any()


class TestNumpy:
    def test_it_takes_all_the_values_by_default(self):
        x = [[1.0, 2.0], [3.0, 8.0]]
        assert along(x).median().tolist() == [1.5, 5.5]
        assert along(x, axis=None).median() == np.nanmedian(x)

    @pytest.mark.filterwarnings("error")
    def test_it_complains_of_a_series_of_only_nan(self):
        with pytest.warns(RuntimeWarning, match="All-NaN"):
            np.nanmedian([nan])
        with pytest.raises(ValueError, match="All-NaN"):
            np.nanargmax([nan])
        assert np.isnan(along([nan]).median())
        assert along([nan]).argmax() == -1


class TestBottleneck:
    @pytest.mark.parametrize("name", ["argmin", "argmax"])
    def test_it_counts_back_to_the_last_of_equal_values(self, name):
        assert_array_equal(getattr(bn, f"move_{name}")([4.0, 4.0, 4.0], 2), [nan, 0, 0])
        assert_array_equal(getattr(rolling([4.0, 4.0, 4.0], 2), name)(), [-1, 0, 1])

    @pytest.mark.parametrize("window", [4, 7])
    def test_it_scales_ranks_by_the_count(self, window):
        ours = rolling(HOLED, window, min_count=2)
        scaled = 2 * (ours.rank() - 1) / (ours.count() - 1) - 1
        assert_allclose(scaled, bn.move_rank(HOLED, window, min_count=2), rtol=0, atol=2**-51)

    def test_it_gives_floats_for_integers(self):
        assert_array_equal(bn.move_max([3, 7], 2), [nan, 7.0], strict=True)
        ours = rolling([3, 7], 2).max()
        assert (ours.dtype.kind, ours.tolist()) == ("i", [None, 7])

    def test_it_refuses_a_window_longer_than_the_data(self):
        with pytest.raises(ValueError, match="window"):
            bn.move_max([3.0, 7.0], 5, min_count=1)
        assert rolling([3.0, 7.0], 5, min_count=1).max().tolist() == [3, 7]
