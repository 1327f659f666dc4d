"""Arrow: arrays, chunked arrays, tables and record batches."""

from ordstat._adapters import Adapter
from ordstat._adapters.arrow import read
from ordstat._adapters.arrow.wrap import ArrowTable, contain

ADAPTER = Adapter(
    read.read, contain, ArrowTable.restored, keep_labels=read.keep_labels, key_labels=read
)
