"""Quantities keep their unit, and whatever is compared with them is converted to it."""

import pickle

import dask.array as da
import numpy as np
import pint
import pytest
import xarray as xr
from astropy import table, units
from astropy.units import imperial

import ordstat

pytestmark = pytest.mark.filterwarnings("error")
DEPTHS = np.array([5.0, 1, 4, 2, 80, 3])


@pytest.fixture(params=[units.Quantity, pint.Quantity], ids=["astropy", "pint"])
def of(request):
    return request.param


def parts(quantity):
    if isinstance(quantity, units.Quantity):
        return quantity.value.tolist(), str(quantity.unit)
    return np.asarray(quantity.magnitude).tolist(), f"{quantity.units:~}"


SPANS = [
    lambda x: ordstat.rolling(x, 3, min_count=1),
    lambda x: ordstat.grouped(x, list("ababab")),
    lambda x: ordstat.along(x.reshape(2, 3), None),
    lambda x: ordstat.ranges(x, [0, 2], [4, 6]),
    lambda x: ordstat.Index(x)[1:],
    lambda x: pickle.loads(pickle.dumps(ordstat.Index(x))).ranges([0], [5]),
    lambda x: pickle.loads(pickle.dumps(ordstat.MutableIndex(x)))[1:],
    lambda x: (
        (stream := ordstat.Stream(4), stream.extend(x)) and pickle.loads(pickle.dumps(stream))
    ),
]


@pytest.mark.parametrize("make", SPANS)
def test_values_keep_their_unit_and_limits_are_converted(of, make):
    spans, bare = make(of(DEPTHS, "km")), make(DEPTHS)
    for name, *args in [
        ("median",),
        ("kth", 0),
        ("mad",),
        ("sum_largest", 1),
        ("quantile", [0, 1]),
    ]:
        assert parts(getattr(spans, name)(*args)) == (getattr(bare, name)(*args).tolist(), "km")
    for limit in (of(4000, "m"), of(4, "km"), 4, [of(4000, "m")]):
        found = spans.count_below(limit)
        assert np.ravel(found).tolist() == np.ravel(bare.count_below(4)).tolist()
    named = spans.agg(["count", "at:max", "max"])
    assert [type(each) for each in named.values()][:2] == [type(bare.count())] * 2
    assert parts(named["max"]) == (bare.max().tolist(), "km")
    with pytest.raises((TypeError, ValueError), match=r"value is in s"):
        spans.count_below(of(4, "s"))


def test_a_list_of_quantities_is_read_in_the_unit_of_the_first(of):
    limits = [[of(4.5, "km")], [of(1500, "m")]]
    assert ordstat.ranges(of(DEPTHS, "km"), [0], [6]).count_below(limits).tolist() == [[4], [1]]
    assert parts(ordstat.along([of(2, "km"), of(500, "m")]).min()) == (0.5, "km")


def test_pads_fills_and_the_least_mad_are_converted(of):
    depths = of(DEPTHS, "km")
    assert parts(ordstat.rolling(depths, 2, edges="constant", cval=of(9000, "m")).max()[0]) == (
        9,
        "km",
    )
    assert parts(ordstat.rolling(depths, 2, fill_value=of(500, "m")).iqr()[0]) == (0.5, "km")
    found = ordstat.hampel(depths, 3, min_mad=of(1000, "m"))
    assert found.outliers.tolist() == [False, False, False, False, True, False]
    assert [parts(each[4]) for each in (found.cleaned, found.mad)] == [(3, "km"), (1, "km")]


def test_new_values_are_converted(of):
    slots, stream = ordstat.MutableIndex(of(DEPTHS, "km")), ordstat.Stream(2)
    slots[0] = of(500, "m")
    slots.append(of(250, "m"))
    assert (parts(slots[0]), parts(slots[:].min())) == ((0.5, "km"), (0.25, "km"))
    assert slots.holds(1, of(1000, "m"))
    stream.push(of(2, "km"))
    stream.push(of(500, "m"))
    assert parts(stream.median()) == (1.25, "km")


def test_lengths_along_a_quantity_are_converted(of):
    by = of(np.arange(6.0), "km")
    expected = ordstat.rolling(DEPTHS, 2, by=np.arange(6.0)).max().tolist()
    assert ordstat.rolling(DEPTHS, of(2000, "m"), by=by).max().tolist() == expected
    bins = ordstat.resample(DEPTHS, of(3000, "m"), by=by, origin=of(1000, "m"))
    assert (parts(bins.labels), bins.max().tolist()) == (([-2, 1, 4], "km"), [5, 4, 80])
    assert ordstat.Index(DEPTHS, by=by).between(of(1000, "m"), of(3000, "m")).max() == 4


def test_a_distance_on_a_scale_with_an_offset_has_its_own_unit():
    heat = pint.Quantity(DEPTHS, "degC")
    assert ordstat.along(heat).mad() == pint.Quantity(1.5, "delta_degC")
    assert ordstat.along(heat).count_below(pint.Quantity(277, "K")) == 3
    assert ordstat.hampel(heat, 3).mad.units == pint.Unit("delta_degC")
    assert ordstat.along(DEPTHS * units.ABmag).iqr().unit.is_equivalent(units.mag)


def test_whole_quantities_stay_whole_and_are_masked_in_their_gaps():
    whole = np.array([2**62 + 1, 2**62])
    found = ordstat.rolling(units.Quantity(whole, "ns", int), 2).max()
    assert (found.mask.tolist(), found.unmasked.value[1]) == ([True, False], 2**62 + 1)
    assert ordstat.along(found).count_below(units.Quantity(2**62 + 2, "ns", int)) == 1
    assert ordstat.rolling(pint.Quantity(whole, "ns"), 2).max().m.tolist() == [None, 2**62 + 1]


def test_a_quantity_inside_xarray_keeps_its_unit():
    array = xr.DataArray(pint.Quantity(DEPTHS, "km"), dims="x")
    assert parts(ordstat.rolling(array, 2, min_count=1).max().data) == ([5, 5, 4, 4, 80, 80], "km")
    assert ordstat.along(array).count_below(pint.Quantity(4000, "m")) == 3


def test_the_column_of_a_table_stays_bare_but_converts_its_limits():
    whole = ordstat.along(table.MaskedColumn(DEPTHS, unit="km", mask=DEPTHS == 1))
    assert (type(whole.max()), whole.count_below(4000 * units.m)) == (np.float64, 2)


def test_an_empty_index_takes_the_unit_of_its_first_value(of):
    slots = ordstat.MutableIndex()
    slots.append(of(1, "km"))
    slots.append(of(500, "m"))
    assert parts(slots[:].min()) == (0.5, "km")


def test_times_shares_and_labels_with_a_unit_are_converted(of):
    stream = ordstat.Stream("10s")
    for minute in (0, 1):
        stream.push(1, at=of(minute, "min"))
    assert stream.count() == 1
    assert ordstat.along(DEPTHS).quantile(of(50, "percent")) == 3.5
    index = ordstat.Index(DEPTHS, by=range(6), groups=of([1, 1, 2, 2, 2, 2], "km"))
    assert index.between(0, 9, groups=of(1000, "m")).count() == 2


@pytest.mark.parametrize("gap", [None, float("nan")])
def test_a_list_of_quantities_may_begin_with_a_gap(of, gap):
    assert parts(ordstat.along([gap, of(2.0, "km"), of(500.0, "m")]).min()) == (0.5, "km")


@pytest.mark.parametrize("unit", [units.Unit(1.23456789 * units.m), imperial.ft, units.ABmag])
def test_a_pickle_keeps_any_of_astropys_own_units_exactly(unit):
    assert pickle.loads(pickle.dumps(ordstat.Index([10.0] * unit)))[0].unit == unit


def test_a_least_mad_in_degrees_is_a_distance():
    heat = pint.Quantity([280.0, 280, 296, 280, 280], "K")
    assert ordstat.hampel(heat, 5, min_mad=pint.Quantity(1, "degC")).outliers[2]


def test_a_fill_value_of_answers_without_a_unit_has_none(of):
    depths, groups = of(DEPTHS, "km"), list("aaaaab")
    assert ordstat.grouped(depths, groups, min_count=2, fill_value=7).share_below(3)[1] == 7
    with pytest.raises((TypeError, ValueError), match="fill_value"):
        ordstat.grouped(depths, groups, min_count=2, fill_value=of(5, "m")).share_below(3)


@pytest.mark.parametrize("values", [pint.Quantity(DEPTHS, "degC"), DEPTHS * units.ABmag])
def test_values_whose_zero_is_arbitrary_are_not_added(values):
    for add in (ordstat.along(values).sum, lambda: ordstat.Index(values)[:].sum_largest(2)):
        with pytest.raises(TypeError, match="zero is arbitrary"):
            add()


def test_a_sum_refuses_weights_that_have_a_unit_and_a_mean_does_not(of):
    hours = of(DEPTHS, "h")
    for spans in (
        ordstat.along(DEPTHS, weights=hours),
        ordstat.rolling(DEPTHS, 6, weights=hours, edges="valid"),
        ordstat.grouped(DEPTHS, [0] * 6, weights=hours),
        ordstat.along(da.from_array(DEPTHS, 2), weights=hours),
        pickle.loads(pickle.dumps(ordstat.Index(DEPTHS, weights=hours)))[:],
    ):
        assert np.asarray(spans.mean()) == DEPTHS @ DEPTHS / DEPTHS.sum()
        with pytest.raises(ValueError, match="unit of the weights"):
            spans.sum()
    assert ordstat.along(DEPTHS, weights=of(DEPTHS, "")).sum() == DEPTHS @ DEPTHS


def test_runs_with_a_unit_are_measured_even_if_they_are_integers(of):
    index = ordstat.Index([1.0, 2, 3], by=of(np.arange(3), "m"), until=of(np.array([1, 2, 4]), "m"))
    assert index.between(of(50, "cm"), of(3, "m")).mean() == 2.2
