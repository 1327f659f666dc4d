"""The caller's object to plain arrays, and answers back to the same kind of object."""

from __future__ import annotations

from typing import Any

from ordstat._containers.container import Container
from ordstat._values.reading import read_values


def unwrap(values: Any) -> Container:
    """The container for any object that holds values."""
    return Container([read_values(values)])


def described(description: dict[str, Any] | None) -> Container:
    """The container without values that `Container.describe` described."""
    return Container([])
