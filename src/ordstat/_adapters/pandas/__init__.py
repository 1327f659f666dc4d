"""pandas: Series, DataFrame, Index and extension arrays."""

from ordstat._adapters import Adapter
from ordstat._adapters.pandas import matching, read
from ordstat._adapters.pandas.table import PandasTable, contain

ADAPTER = Adapter(
    read.read,
    contain,
    PandasTable.restored,
    keep_labels=read.keep_labels,
    key_labels=read,
    matcher=matching,
)
