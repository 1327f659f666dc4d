"""The caller's object to plain arrays, and answers back to the same kind of object."""

from __future__ import annotations

from typing import Any

from ordstat._containers.container import Container
from ordstat._containers.libraries import adapter_for, adapter_named
from ordstat._values import reading
from ordstat._values.column import Column


def unwrap(values: Any, *keys: Any) -> Container:
    """The container for any object that holds values.

    `keys` are the arguments that may name a frame's columns, which then label its rows.
    """
    adapter = adapter_for(values)
    container = adapter and adapter.contain(values, keys)
    return container or Container([reading.read_values(values)])


def described(description: dict[str, Any] | None) -> Container:
    """The container that `Container.describe` described, or NumPy's if its library is absent."""
    try:
        adapter = description and adapter_named(description["library"])
    except ImportError:
        adapter = None
    return adapter.restore(description) if adapter and description else Container([])


def _read_foreign(given: Any, name: str) -> Column | None:
    adapter = adapter_for(given)
    return adapter.read(given, name) if adapter else None


reading.FOREIGN_READERS.append(_read_foreign)
