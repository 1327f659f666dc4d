"""Exact order statistics over sliding windows, groups, time bins, ranges and edited sequences."""

from ordstat._buckets import Buckets, along, grouped, resample
from ordstat._hampel import Filtered, hampel
from ordstat._index import Index
from ordstat._indexed import Slice
from ordstat._methods import Spans
from ordstat._mutable import MutableIndex
from ordstat._ranges import Ranges, ranges
from ordstat._rolling import Windows, expanding, rolling
from ordstat._stream import Stream
from ordstat._values.errors import AmbiguityWarning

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
    "ranges",
    "resample",
    "rolling",
]
__version__ = "0.1.0"
