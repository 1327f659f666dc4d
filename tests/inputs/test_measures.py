"""A zone or a unit is never dropped, and never set beside values that have none."""

import copy
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import dask.array as da
import numpy as np
import pandas as pd
import pint
import polars as pl
import pytest
import unyt
import xarray as xr
from astropy import units
from astropy.coordinates import Angle, Longitude
from astropy.table import Column

import ordstat
from ordstat import compat

NAIVE = pd.date_range("2024-10-27", periods=5, freq="h")
ZONED = pd.date_range("2024-10-27", periods=5, freq="h", tz="Europe/Oslo")
BARE = np.array([900.0, 300.0, 0.5])
PINT = pint.get_application_registry()

IN_XARRAY = xr.DataArray(ZONED if ZONED.dtype == xr.DataArray(ZONED).dtype else ZONED.to_numpy())
"""Older releases of xarray keep a zone only in objects."""


def stream_of(values):
    stream = ordstat.Stream(9, min_count=1)
    stream.extend(values)
    return stream


def uses_beside(values):
    """Each way to set one more value beside these."""
    return [
        lambda x: ordstat.along(values).count_below(x),
        lambda x: ordstat.along(values).count_below([x, x]),
        lambda x: ordstat.rolling(da.from_array(values, 2), 2).count_below(x),
        lambda x: ordstat.rolling(values, 2, fill_value=x).max(),
        lambda x: ordstat.rolling(values, 2, edges="constant", cval=x).max(),
        lambda x: ordstat.Index(values)[:].count_below(x),
        lambda x: ordstat.Index(range(len(values)), by=values).between(x, None),
        lambda x: ordstat.Index(values, by=values, groups=values).between(None, None, groups=x),
        lambda x: ordstat.MutableIndex(values).append(x),
        lambda x: ordstat.MutableIndex(values).__setitem__(0, x),
        lambda x: ordstat.MutableIndex(values).holds(0, x),
        lambda x: stream_of(values).push(x),
        lambda x: stream_of(values).extend([x]),
    ]


@pytest.mark.parametrize("zoned", [ZONED[1], datetime(2024, 10, 27, tzinfo=UTC)])
@pytest.mark.parametrize("use", uses_beside(NAIVE.to_numpy()))
def test_a_zoned_time_is_refused_beside_naive_ones(use, zoned):
    with pytest.raises(TypeError, match="time zone"):
        use(zoned)


@pytest.mark.parametrize("every", ["1h", "6h", "1d"])
def test_so_is_zoned_text_and_a_zoned_origin(every):
    with pytest.raises(TypeError, match="start has a time zone"):
        ordstat.Index(range(5), by=NAIVE).between("2024-10-27T01:00Z", None)
    with pytest.raises(TypeError, match="origin has a time zone"):
        ordstat.resample(range(5), every, by=NAIVE, origin=ZONED[0])


@pytest.mark.parametrize(
    "ask",
    [
        lambda: stream_of(ZONED).kth(3),
        lambda: stream_of(ZONED).agg(["k4"])["k4"],
        lambda: stream_of(ZONED).kth([0, 3])[1],
        lambda: copy.copy(stream_of(ZONED)).kth(3),
        lambda: ordstat.grouped(range(5), ZONED).labels[3],
        lambda: ordstat.resample(range(5), "1h", by=pl.Series(ZONED), groups=[0] * 5).labels[1][3],
        lambda: ordstat.along(list(ZONED.to_pydatetime())).kth(3),
        lambda: ordstat.rolling(list(ZONED), 2).max()[3],
        lambda: ordstat.along([pd.Series(ZONED)] * 2).kth(3)[0],
        lambda: copy.copy(ordstat.Index(list(ZONED)))[3],
        lambda: ordstat.ranges(pd.Series(ZONED), [[0]], [[4]]).max()[0, 0],
        lambda: ordstat.rolling(IN_XARRAY, 2).quantile([0, 1]).values[1, 3],
        lambda: ordstat.along(IN_XARRAY).kth(3).item(),
    ],
)
def test_a_zoned_answer_keeps_its_zone_and_finds_its_own_row_again(ask):
    found = ask()
    assert found.isoformat() == "2024-10-27T02:00:00+01:00"  # the second of that hour
    assert ordstat.Index(range(5), by=ZONED).between(found, None).min() == 3


def test_a_zoned_answer_keeps_its_nanoseconds():
    times = ZONED.as_unit("ns") + pd.Timedelta(1)
    assert stream_of(times).max() == times[-1]


def test_an_empty_index_takes_the_zone_or_the_unit_of_its_first_values():
    times, lengths = ordstat.MutableIndex(dtype="M8[us]"), ordstat.MutableIndex()
    times.append(first := datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Oslo")))
    lengths.extend([1 * units.km, 900 * units.m])
    assert (times[0].isoformat(), lengths[:].max()) == (first.isoformat(), 1 * units.km)


@pytest.mark.parametrize(
    "quantity", [1 * units.km, 1 * PINT.km, 1 * PINT.degree, 1 * unyt.km], ids=repr
)
@pytest.mark.parametrize(
    "use",
    [
        *uses_beside(BARE),
        lambda x: ordstat.along([x, 300]),
        lambda x: ordstat.along([[300.0, None], [None, x]]),
        lambda x: ordstat.rolling(BARE, x, by=BARE),
        lambda x: ordstat.resample(BARE, 1, by=BARE, origin=x),
        lambda x: ordstat.hampel(BARE, 3, min_mad=x),
        lambda x: ordstat.hampel(da.from_array(BARE), 3, min_mad=x),
        lambda x: ordstat.along(BARE).kth(x),
    ],
)
def test_a_quantity_is_refused_beside_bare_numbers(use, quantity):
    with pytest.raises(TypeError, match=r"unit|must be a number"):
        use(quantity)


@pytest.mark.parametrize("percent", [units.percent, PINT.percent, unyt.percent], ids=type)
def test_a_ratio_is_converted(percent):
    assert ordstat.along(BARE).count_below(60 * percent) == 1
    assert ordstat.along([50 * percent, 0.75]).min() == 0.5
    stream = stream_of(BARE)
    stream.push(25 * percent)
    assert stream.min() == 0.25


def test_unyts_arrays_are_refused_with_the_way_out():
    with pytest.raises(TypeError, match=r"unyt.*to_astropy"):
        ordstat.along(BARE * unyt.km)


@pytest.mark.parametrize("axis", [None, 1])
@pytest.mark.parametrize("kind", [Column, Angle, Longitude, units.Quantity])
def test_a_drop_in_gives_the_class_that_numpy_gives(kind, axis):
    given = kind([[10.0, 20, 40], [300, 310, 350]], unit="deg")
    for name, arguments in ("nanmedian", ()), ("nanquantile", (0.25,)):
        found, wanted = (getattr(x, name)(given, *arguments, axis=axis) for x in (compat, np))
        assert (type(found), repr(found)) == (type(wanted), repr(wanted))


@pytest.mark.parametrize("name", ["nanquantile", "nanpercentile"])
@pytest.mark.parametrize("q", [0.5 * units.percent, 50 * units.percent, 0.25 * units.one])
def test_a_drop_in_converts_q_as_numpy_does(name, q):
    assert getattr(compat, name)(BARE * units.m, q) == getattr(np, name)(BARE * units.m, q)
