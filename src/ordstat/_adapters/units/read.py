"""astropy and pint: numbers with a unit. Either library is imported only for its own objects."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from ordstat._adapters import is_image, library_of
from ordstat._containers.container import Container, Measured
from ordstat._core.column import Column
from ordstat._core.units import Unit
from ordstat._inputs.reading import read_column, read_values
from ordstat._storage import stored


class AstropyUnit(Unit):
    library = "astropy"

    @classmethod
    def named(cls, name: str) -> Self:
        from astropy import units
        from astropy.units import imperial

        with units.add_enabled_units(imperial):
            return cls(1.0 << units.Unit(name, parse_strict="silent"))

    def __str__(self) -> str:
        """astropy's own text rounds a factor."""
        unit = self.sample.unit
        scale = getattr(unit, "scale", 1)
        return str(unit) if scale == 1 else f"{scale!r} {type(unit)(1, unit.bases, unit.powers)}"

    def attach(self, numbers: Any) -> Any:
        from astropy.units import Quantity

        values = np.ma.getdata(numbers, subok=False)
        quantity = Quantity(values, self.sample.unit, values.dtype, copy=False, subok=True)
        if not np.ma.isMaskedArray(numbers):
            return quantity
        from astropy.utils.masked import Masked

        return Masked(quantity, numbers.mask)

    def numbers_of(self, quantity: Any) -> Any:
        return quantity.to_value(self.sample.unit)

    def is_ratio(self) -> bool:
        from astropy import units

        unit = self.sample.unit
        return isinstance(unit, units.UnitBase) and bool(unit.is_equivalent(units.one))

    def is_known(self) -> bool:
        from astropy import units

        return not isinstance(self.sample.unit, units.UnrecognizedUnit)


class PintUnit(Unit):
    library = "pint"

    @classmethod
    def named(cls, name: str) -> Self:
        import pint

        return cls(pint.Quantity(1.0, name))

    def __str__(self) -> str:
        return f"{self.sample.units:D}"

    def attach(self, numbers: Any) -> Any:
        return type(self.sample)(numbers, self.sample.units)

    def numbers_of(self, quantity: Any) -> Any:
        return quantity.m_as(self.sample.units)

    def is_ratio(self) -> bool:
        return bool(self.sample.unitless and self.attach(0.0).m_as("") == 0)

    def of_differences(self) -> Self:
        """pint takes dBm less dBm for a linear ratio, but our numbers stay decibels."""
        if str(self).startswith("decibel"):
            return type(self)(type(self.sample)(1.0, "decibel"))
        return super().of_differences()


UNITS: dict[str, type[Unit]] = {kind.library: kind for kind in (AstropyUnit, PintUnit)}


def unit_of(given: Any) -> Unit | None:
    """The unit of a quantity, or of one of astropy's table columns or images."""
    kind: type = type(given)
    if library_of(kind) == "pint" and hasattr(kind, "magnitude"):
        return PintUnit(kind(1.0, given.units))
    is_astropy = library_of(kind) == "astropy" and (
        isinstance(given, np.ndarray) or is_image(given)
    )
    unit = getattr(given, "unit", None) if is_astropy else None
    return None if unit is None else AstropyUnit(1.0 << unit)


def read(given: Any, name: str) -> Column | None:
    if hasattr(type(given), "jd1"):
        raise TypeError(
            f"{name} is astropy's {type(given).__name__}: give a Time's .datetime64, "
            "or a TimeDelta's .to('s')"
        )
    unit = unit_of(given)
    if is_image(given):
        image = read_column(given.data, name)
        if given.mask is None:
            return Column(image.values, image.mask, unit)
        return Column(image.values, image.missing() | np.asarray(given.mask, bool), unit)
    if unit is None:
        return None
    column = read_column(given.value if unit.library == "astropy" else given.magnitude, name)
    return Column(column.values, column.mask, unit)


def contain(values: Any, keys: dict[str, Any]) -> Container | None:
    """A table's column may have a unit for limits to be converted to, but it is no quantity."""
    unit = unit_of(values)
    is_quantity = unit and isinstance(values, type(unit.sample))
    return Measured([read_values(values)], unit) if unit and is_quantity else None


def restore(description: dict[str, Any]) -> Container:
    unit = stored.load_measure(description)
    return Measured([], unit) if isinstance(unit, Unit) else Container([])
