"""The way to `matching` for calls that must not import pandas unless an argument has labels."""

from __future__ import annotations

import importlib
from functools import lru_cache
from typing import Any

from ordstat._values.foreign import library_of


def is_labelled(given: Any) -> bool:
    """Whether this is of a library whose objects have labels."""
    kind: type = type(given)
    return library_of(kind) in ("pandas", "xarray")


@lru_cache
def matching() -> Any:
    """The module that matches labels. It needs pandas, which labelled objects have imported."""
    return importlib.import_module(f"{__package__}.matching")


def matched_together(**arguments: Any) -> list[Any]:
    """Arguments that broadcast together, with the labelled ones matched to the first of those."""
    labelled = [name for name, given in arguments.items() if is_labelled(given)]
    if len(labelled) > 1:
        arguments |= matching().together({name: arguments[name] for name in labelled})
    return list(arguments.values())


def unmatched(name: str, of: str, cause: str) -> ValueError:
    """The error for an argument whose labels do not say which entry goes where."""
    return ValueError(
        f"{name} is matched to {of} by label, but {cause}: give it the same labels, or pass it "
        "with .to_numpy() if it is to be matched by position"
    )


def one_for_each_row(name: str) -> ValueError:
    """The error for an argument of buckets that belongs to the rows."""
    return ValueError(
        f"{name} has an entry for each row, and each bucket takes one: give it by the buckets' "
        "keys, as their answers have them, or ask `grouped` for per_row=True"
    )
