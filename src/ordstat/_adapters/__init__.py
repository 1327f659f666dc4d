"""The dispatcher, which finds the adapter for another library's object.

Each library has a folder here. Outside it only the command imports the library, and it is loaded
when one of its objects is met. In a folder, `read` turns the library's objects into columns, `wrap`
turns answers into its objects, and `defer` takes those that hold no data yet.
"""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

from ordstat._core.column import Array, Column, Integers

if TYPE_CHECKING:
    from ordstat._containers.container import Axes, Container
    from ordstat._query.call import Call
    from ordstat._query.query import Query
    from ordstat._spans.span_set import Labels

PERIODS = "pandas.period"
"""The name of Arrow's extension type for the periods of pandas."""

Numbering: TypeAlias = Callable[[Array], tuple[Integers, Integers]]
"""Gives equal items equal numbers, and the first position of each number."""


def _decline(*arguments: Any) -> Any:
    return None


class Adapter(NamedTuple):
    """What ordstat needs of one library. A function gives None for an object that it leaves alone.

    Each folder's `__init__.py` has one, named ADAPTER.
    """

    read: Callable[[Any, str], Column | None] = _decline
    """Reads the argument of this name as one column, sharing its memory where that is possible."""
    contain: Callable[[Any, dict[str, Any]], Container | None] = _decline
    """The container for a call's values. The other arguments may name some of their columns."""
    restore: Callable[[dict[str, Any]], Container] = _decline
    """The container for the answers of a stored index, from what `Container.describe` gave."""
    defer: Callable[[Call, Any], Query | None] = _decline
    """The query for a call on a lazy object."""
    keep_labels: Callable[[Any], Any] = _decline
    """A key as an object of a library that has `key_labels`, so that it keeps its type."""
    key_labels: KeyLabels | None = None
    """A module can serve as this, and as the matcher."""
    matcher: Matcher | None = None
    """Only a library whose objects have labels has one."""


class KeyLabels(Protocol):
    """The operations on a key that stays in its library's own type."""

    def number_labels(self, labels: Any, numbered: Numbering) -> Column | None:
        """Numbers that are equal where the labels are, or None for numbers and times."""

    def take_labels(self, labels: Any, rows: Integers) -> Any: ...

    def rank_labels(self, labels: Any) -> Integers:
        """Numbers from 0 in the order of distinct labels, which for categories is their own."""


class Matcher(Protocol):
    """Puts the entries of a labelled argument in the order of other labels."""

    def matched(self, given: Any, wanted: Any, name: str, of: str, *, is_foreign: bool) -> Any: ...

    def matched_to_spans(
        self, container: Container, given: Any, name: str, labels: Labels | None, axis: Axes
    ) -> Any: ...

    def matched_together(self, arguments: dict[str, Any]) -> dict[str, Any]: ...


LIBRARIES: dict[str, str | Adapter] = {
    "astropy": "units",
    "dask": "dask",
    "pandas": "pandas",
    "pint": "units",
    "polars": "polars",
    "pyarrow": "arrow",
    "xarray": "xarray",
}
"""For each package that defines classes, its adapter, or the folder that has it."""


@lru_cache(maxsize=256)
def library_of(kind: type) -> str | None:
    """The library that a class, or a base of it, comes from."""
    homes = (str(base.__module__).partition(".")[0] for base in kind.__mro__)
    return next((home for home in homes if home in LIBRARIES), None)


def adapter_for(given: Any) -> Adapter:
    """The adapter of an object's library. That of any other object declines everything."""
    kind: type = type(given)
    return adapter_of(library_of(kind))


@lru_cache
def adapter_of(library: str | None) -> Adapter:
    entry = LIBRARIES[library] if library else Adapter()
    return entry if isinstance(entry, Adapter) else adapter_module(entry).ADAPTER


def adapter_module(name: str) -> Any:
    """A module such as "pandas.read", for a conversion that only one library has."""
    return importlib.import_module(f"{__package__}.{name}")


def is_quantity(given: Any) -> bool:
    """Whether this comes from a library of units."""
    kind: type = type(given)
    return LIBRARIES.get(library_of(kind) or "") == "units"


def is_image(given: Any) -> bool:
    """Whether this is astropy's `CCDData` or its like, which has data, a mask and a unit."""
    return is_quantity(given) and hasattr(type(given), "uncertainty")


def matched_together(**arguments: Any) -> list[Any]:
    """Arguments that broadcast together, with the labelled ones matched to the first of those."""
    labelled = {name: given for name, given in arguments.items() if adapter_for(given).matcher}
    if len(labelled) > 1 and (matcher := adapter_for(next(iter(labelled.values()))).matcher):
        arguments |= matcher.matched_together(labelled)
    return list(arguments.values())
