"""Decorators that do nothing at run time. Their stub tells type checkers what a call returns."""

from typing import Generic, TypeVar

Source_co = TypeVar("Source_co", covariant=True)


class BuiltFrom(Generic[Source_co]):
    """An object that answers in the kind of container that it was built from."""


def _unchanged(function):
    return function


gives_windows = gives_ranges = gives_filtered = gives_own_ranges = _unchanged
