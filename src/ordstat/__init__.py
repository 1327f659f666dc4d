"""Exact order statistics over sliding windows, ranges and edited sequences."""

from ordstat._hampel import hampel
from ordstat._index import Index
from ordstat._mutable import MutableIndex
from ordstat._ranges import ranges
from ordstat._rolling import expanding, rolling
from ordstat._stream import Stream

__all__ = ["Index", "MutableIndex", "Stream", "expanding", "hampel", "ranges", "rolling"]
__version__ = "0.1.0"
