"""Windows and ranges on Dask arrays, as graphs. Dask is imported only when one is met."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ordstat._values.laziness import is_lazy

if TYPE_CHECKING:
    from ordstat._dask.container import LazyContainer


def unwrap_lazily(values: Any, nan_policy: str) -> LazyContainer | None:
    """The container for lazy values, or None if they are in memory."""
    if not is_lazy(values):
        return None
    from ordstat._dask.container import LazyContainer

    return LazyContainer(values, nan_policy)
