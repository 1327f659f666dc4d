"""Polars: Series, DataFrame, expressions and LazyFrame. Arrow need not be installed."""

from ordstat._adapters import Adapter
from ordstat._adapters.polars import read
from ordstat._adapters.polars.defer import defer
from ordstat._adapters.polars.wrap import PolarsTable, contain

ADAPTER = Adapter(
    read.read, contain, PolarsTable.restored, defer, read.keep_labels, key_labels=read
)
