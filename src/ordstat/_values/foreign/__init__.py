"""Other libraries' columns as ours. A library is imported once one of its objects is met."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol, TypeAlias

from ordstat._values.column import Array, Column, Integers

MODULES = {
    "astropy": "quantities",
    "pandas": "pandas",
    "pint": "quantities",
    "polars": "polars",
    "pyarrow": "arrow",
    "xarray": "xarray",
}
"""What our modules for each library are called, here and in `_containers`."""

PERIODS = "pandas.period"
"""The name of Arrow's extension type for the periods of pandas."""

Numbering: TypeAlias = Callable[[Array], tuple[Integers, Integers]]
"""Gives equal items equal numbers, and the first position of each number."""


class Reader(Protocol):
    """What the module for a library offers. None leaves an object to be read as NumPy would."""

    def read(self, given: Any, name: str) -> Column | None:
        """One of its columns, sharing memory where that is possible."""

    def read_groups(self, given: Any, numbered: Numbering) -> Column | None:
        """Numbers that are equal where the labels are, unless these are numbers or times."""

    def keep_labels(self, given: Any) -> Any:
        """One of its columns, in a form that `take` and `rank_labels` accept."""

    def take(self, labels: Any, rows: Integers) -> Any: ...

    def rank_labels(self, labels: Any) -> Integers:
        """Numbers from 0 in the order of distinct labels, which for categories is their own."""


@lru_cache(maxsize=256)
def library_of(kind: type) -> str | None:
    """The library that a class, or a base of it, comes from."""
    homes = (str(base.__module__).partition(".")[0] for base in kind.__mro__)
    return next((home for home in homes if home in MODULES), None)


def is_quantity(given: Any) -> bool:
    """Whether this comes from a library of units."""
    kind: type = type(given)
    return MODULES.get(library_of(kind) or "") == "quantities"


def is_image(given: Any) -> bool:
    """Whether this is astropy's `CCDData` or its like, which has data, a mask and a unit."""
    return is_quantity(given) and hasattr(type(given), "uncertainty")


def reader_for(given: Any) -> Reader | None:
    kind: type = type(given)
    library = library_of(kind)
    return reader_of(library) if library else None


@lru_cache
def reader_of(library: str) -> Any:
    return importlib.import_module(f"{__package__}.{MODULES[library]}")


def refuse_periods(name: str) -> TypeError:
    """The error for pandas' periods in another library's column, which holds only their numbers."""
    return TypeError(
        f"{name} holds pandas' periods, which only pandas can read: convert them to times there "
        "first, with .dt.to_timestamp()"
    )


def refuse_frame(name: str) -> TypeError:
    """The error for a frame that is given where one column belongs."""
    return TypeError(f"{name} must be one column, not a whole frame")
