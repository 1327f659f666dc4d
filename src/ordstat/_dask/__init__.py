"""Windows and ranges on Dask arrays, as graphs. Imported only when such an array is met."""

from ordstat._dask.container import LazyContainer
from ordstat._dask.ranges import answer_lazily
from ordstat._dask.windows import LazyWindows

__all__ = ["LazyContainer", "LazyWindows", "answer_lazily"]
