"""Exact order statistics over windows, images, groups, time bins, ranges and edited sequences.

>>> import ordstat
>>> latency = [5.0, 1.0, 4.0, 2.0, 8.0, 7.0]
>>> ordstat.rolling(latency, 3).median()
array([nan, nan,  4.,  2.,  4.,  7.])
>>> ordstat.grouped(latency, ["a", "b", "a", "b", "a", "b"]).agg(["count", "p50"])
{'count': array([3, 3]), 'p50': array([5., 2.])}

First say which stretches you mean: `rolling`, `expanding`, `local`, `grouped`, `resample`,
`along`, `ranges`, or a slice of an `Index`. Then call one of the statistics of `Spans`. pandas,
Polars, Arrow, xarray and Dask objects go in and come out as they are. `ordstat.compat` has drop-ins
for functions of Bottleneck, SciPy and NumPy.
"""

from ordstat._api.buckets import Buckets, along, grouped, resample
from ordstat._api.index import Index
from ordstat._api.indexed import Slice
from ordstat._api.local import local
from ordstat._api.methods import Spans
from ordstat._api.mutable import MutableIndex
from ordstat._api.ranges import Ranges, ranges
from ordstat._api.rolling import Windows, expanding, rolling
from ordstat._api.stream import Stream
from ordstat._core.errors import AmbiguityWarning
from ordstat._hampel import Filtered, hampel

__all__ = [
    "AmbiguityWarning",
    "Buckets",
    "Filtered",
    "Index",
    "MutableIndex",
    "Ranges",
    "Slice",
    "Spans",
    "Stream",
    "Windows",
    "along",
    "expanding",
    "grouped",
    "hampel",
    "local",
    "ranges",
    "resample",
    "rolling",
]
__version__ = "0.2.0"
