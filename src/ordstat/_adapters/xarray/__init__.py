"""xarray: DataArray and Dataset. Their labels are pandas' indexes, so this uses that adapter."""

from ordstat._adapters import Adapter
from ordstat._adapters.xarray import matching, read, wrap
from ordstat._adapters.xarray.defer import defer

ADAPTER = Adapter(read.read, wrap.contain, wrap.restore, defer, read.keep_labels, matcher=matching)
