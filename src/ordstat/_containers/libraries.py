"""Recognises other libraries' objects without importing those libraries."""

from __future__ import annotations

import importlib
from functools import lru_cache
from typing import Any, Protocol

from ordstat._values.column import Column

_MODULES = {"pandas": "pandas", "polars": "polars", "pyarrow": "arrow", "xarray": "xarray"}


class Adapter(Protocol):
    """What the module for a library offers. None leaves an object to be read as NumPy would."""

    def read(self, given: Any, name: str) -> Column | None:
        """One of its columns, sharing memory where that is possible."""

    def read_groups(self, given: Any) -> Column | None:
        """The same for labels, of which only equality matters: text may become numbers."""

    def contain(self, values: Any, keys: tuple[Any, ...]) -> Any:
        """The container for one of its objects."""

    def restore(self, description: dict[str, Any]) -> Any:
        """The container that was described for a pickle."""


def adapter_for(given: Any) -> Adapter | None:
    """The adapter for the library that an object's class, or a base of it, comes from."""
    kind: type = type(given)
    return _adapter_of(kind)


def adapter_named(library: str) -> Adapter:
    """Import a library, with its adapter."""
    adapter: Any = importlib.import_module(f"{__package__}.{_MODULES[library]}")
    return adapter  # type: ignore[no-any-return]


@lru_cache(maxsize=256)
def _adapter_of(kind: type) -> Adapter | None:
    homes = (str(base.__module__).partition(".")[0] for base in kind.__mro__)
    return next((adapter_named(home) for home in homes if home in _MODULES), None)
