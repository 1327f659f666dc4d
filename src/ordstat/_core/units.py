"""Physical units. Each library that has them supplies a subclass, and does the converting."""

from __future__ import annotations

from typing import Any, ClassVar, Self


class Unit:
    library: ClassVar[str]

    def __init__(self, sample: Any) -> None:
        self.sample = sample
        """One quantity in this unit."""

    @classmethod
    def named(cls, name: str) -> Self:
        """The unit whose `str` this is."""
        raise NotImplementedError

    def attach(self, numbers: Any) -> Any:
        """A scalar, an array or a masked array as a quantity, with the same type of number."""
        raise NotImplementedError

    def numbers_of(self, quantity: Any) -> Any:
        """A quantity's bare numbers, once it is converted to this unit."""
        raise NotImplementedError

    def is_ratio(self) -> bool:
        """Whether it is a multiple of plain numbers, as percent is, and degrees are not."""
        raise NotImplementedError

    def is_known(self) -> bool:
        """Whether its library can convert it, and has not merely kept its name."""
        return True

    def of_differences(self) -> Self:
        """Another unit only on scales with an offset, such as degrees Celsius or magnitudes."""
        return type(self)(self.sample - self.sample)
