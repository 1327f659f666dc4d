"""Type variables, and decorators that do nothing. Their stub says what each call returns."""

from typing import Generic, TypeVar

Source_co = TypeVar("Source_co", covariant=True)
Values = TypeVar("Values")
Positions = TypeVar("Positions")
Layers = TypeVar("Layers")


class BuiltFrom(Generic[Source_co]):
    """An object that answers in the kind of container that it was built from."""


def _unchanged(function):
    return function


gives_windows = gives_buckets = gives_ranges = gives_filtered = gives_own_ranges = _unchanged
