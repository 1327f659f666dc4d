"""Pickles and copies hold a version and the logical content, and old ones keep opening."""

import copy
import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from astropy import units

import ordstat
from ordstat._storage import stored
from tests.fixtures.make import examples

FIXTURES = Path(__file__).parents[1] / "fixtures"
PUBLIC = {("ordstat", name) for name in ("Index", "MutableIndex", "Stream")}


class PlainUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        assert (module, name) in PUBLIC or module.partition(".")[0] in ("numpy", "builtins")
        return super().find_class(module, name)


def reopened(thing):
    return PlainUnpickler(io.BytesIO(pickle.dumps(thing))).load()


def check_index(index):
    assert (len(index), index[:].count(), index[:].argkth(1)) == (5, 4, 3)
    assert index.between(10, 41).median() == 1


def check_index_of_pandas(index):
    expected = pd.Series([2**62 + 1, None], dtype="Int64", name="load")
    pd.testing.assert_series_equal(index.ranges([0, 2], [5, 3]).kth(-1), expected)
    assert index.between("2024-03-01 00:00", "2024-03-01 02:00").argkth(-1) == 3


def check_index_of_groups(index):
    assert index.between(0, 2, groups=(["a", "b"], 7)).median().tolist() == [1, 4]


def check_index_of_quantities(index):
    assert index.between("2001-02-29", "2001-03-01").max() == 4000 * units.m
    assert index[:].count_below(3500 * units.m) == 2


def check_index_of_runs(index):
    spans = index.between(7, None, groups=["a", "b"])
    assert (spans.count().tolist(), spans.argmax().tolist()) == ([4, 0], [0, -1])
    assert index.between(None, 11, groups="a").sum() == 75


def check_mutable_index(slots):
    assert (slots.dtype, slots[:].count(), slots[:].median()) == (np.int16, 3, 20)
    slots.restore([0, 2])
    assert (slots[:].count(), slots[2]) == (4, 30)


def check_stream(stream):
    assert (stream.median(), stream.argkth(-1)) == (2.5, 2)
    with pytest.raises(ValueError, match="backwards"):
        stream.push(1, at=79)
    stream.push(0.5, at=135)
    assert (stream.median(), stream.argkth(0)) == (1.5, 5)
    stream.push(0.5, at=500)
    assert np.isnan(stream.median())


def check_stream_with_a_clock(stream):
    stream.push(9, at=64)
    assert (stream.count(), stream.max()) == (2, 5)
    stream.push(1, at=65)
    assert stream.argmin() == 3


def check_stream_of_local_days(stream):
    stream.push(1, at=pd.Timestamp("2024-04-01", tz="Europe/Oslo"))
    assert (stream.count(), stream.max()) == (2, 7)


CHECKS = {
    "index": check_index,
    "index-of-pandas": check_index_of_pandas,
    "index-of-groups": check_index_of_groups,
    "index-of-quantities": check_index_of_quantities,
    "index-of-runs": check_index_of_runs,
    "mutable-index": check_mutable_index,
    "stream": check_stream,
    "stream-with-a-clock": check_stream_with_a_clock,
    "stream-of-local-days": check_stream_of_local_days,
}


VERSIONS = [1, *range(4, stored.VERSION + 1)]  # 2 and 3 were never released
SINCE = {
    "index-of-groups": 2,
    "index-of-quantities": 3,
    "index-of-runs": 5,
    "stream-with-a-clock": 4,
    "stream-of-local-days": 5,
}


@pytest.mark.parametrize(
    ("name", "version"),
    [(name, each) for name in CHECKS for each in VERSIONS if each >= SINCE.get(name, 1)],
)
def test_the_pickles_of_every_version_open(name, version):
    with (FIXTURES / f"{name}-v{version}.pickle").open("rb") as file:
        CHECKS[name](PlainUnpickler(file).load())


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize("duplicate", [reopened, copy.copy, copy.deepcopy])
def test_a_copy_is_equal_and_independent(name, duplicate):
    original = examples()[name]
    CHECKS[name](duplicate(original))
    CHECKS[name](original)


@pytest.mark.parametrize("name", CHECKS)
def test_a_newer_version_is_refused(name, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(stored, "VERSION", stored.VERSION + 1)
        saved = pickle.dumps(examples()[name])
    with pytest.raises(ValueError, match=rf"version {stored.VERSION + 1}.*upgrade ordstat"):
        pickle.loads(saved)


@pytest.mark.parametrize("zone", ["Europe/Oslo", "dateutil/Europe/Oslo", "+05:30", "UTC"])
def test_pandas_zones_and_names_are_saved_as_text(zone):
    times = pd.date_range("2024-07-01", periods=3, freq="h", tz=zone)
    index = reopened(ordstat.Index(pd.Series(times, times, name=("site", times[0]))))
    found = index.between(["2024-07-01 01:00"], None).kth(0)
    assert (found[0].isoformat(), found.name) == (times[1].isoformat(), ("site", str(times[0])))


@pytest.mark.parametrize("kind", [ordstat.Index, ordstat.MutableIndex])
@pytest.mark.parametrize(
    "series",
    [
        pd.Series([2, None], dtype="uint8[pyarrow]", name="x"),
        pl.Series("x", [2, None]).cast(pl.Datetime("ms", "Asia/Tokyo")),
        pa.chunked_array([[2], [None]], pa.timestamp("s", "-03:00")),
        xr.DataArray([2.0, np.nan], dims="range", name="x"),
    ],
)
def test_the_container_survives(kind, series):
    found = reopened(kind(series)).ranges([0, 1], [1, 2]).kth(0)
    assert type(found) is type(series)
    assert found.equals(series)
    assert getattr(found, "name", None) == getattr(series, "name", None)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "f2", "f4", "M8[D]", "m8[ns]"])
@pytest.mark.parametrize("length", [0, 3])
def test_every_type_survives_even_when_empty(dtype, length):
    values = np.arange(length).astype(dtype)
    for kind in (ordstat.Index, ordstat.MutableIndex):
        index = reopened(kind(values))
        assert index.dtype == values.dtype.newbyteorder("=")
        assert [index[i] for i in range(len(index))] == list(values)
    stream = ordstat.Stream(2)
    stream.extend(values)
    stream = reopened(stream)
    stream.extend(np.ones(2).astype(dtype))
    assert (stream.kth(0).dtype, stream.argkth(0)) == (index.dtype, length)


def test_only_the_content_is_saved():
    values = np.arange(10_000.0)
    for index in (ordstat.Index(values), ordstat.MutableIndex(values)):
        fresh = pickle.dumps(index)
        index[:].trimmed_mean(0.1)  # builds every structure
        assert pickle.dumps(index) == fresh
        assert len(fresh) < 1.3 * values.nbytes
    stream = ordstat.Stream(10)
    stream.extend(values)
    assert len(pickle.dumps(stream)) < 1000


def test_without_its_library_an_index_answers_in_numpy():
    program = """
import pickle, sys
sys.modules["pandas"] = None
found = pickle.load(sys.stdin.buffer).ranges([0, 2], [5, 3]).kth(-1)
assert found.tolist() == [2**62 + 1, None]
"""
    saved = (FIXTURES / "index-of-pandas-v1.pickle").read_bytes()
    subprocess.run([sys.executable, "-c", program], input=saved, check=True)
