"""Exact order statistics over sliding windows, ranges and edited sequences."""

from ordstat._hampel import Filtered, hampel
from ordstat._index import Index
from ordstat._indexed import Slice
from ordstat._methods import Spans
from ordstat._mutable import MutableIndex
from ordstat._ranges import Ranges, ranges
from ordstat._rolling import Windows, expanding, rolling
from ordstat._stream import Stream

__all__ = [
    "Filtered",
    "Index",
    "MutableIndex",
    "Ranges",
    "Slice",
    "Spans",
    "Stream",
    "Windows",
    "expanding",
    "hampel",
    "ranges",
    "rolling",
]
__version__ = "0.1.0"
