"""astropy and pint: quantities, whose answers keep the unit."""

from __future__ import annotations

from typing import Any

from ordstat._containers.container import Axes, Container
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values import stored
from ordstat._values.column import Column
from ordstat._values.foreign.quantities import unit_of
from ordstat._values.reading import read_values
from ordstat._values.units import Unit


def contain(values: Any, keys: dict[str, Any]) -> Quantities | None:
    """A table's column may have a unit for limits to be converted to, but it is no quantity."""
    unit = unit_of(values)
    is_quantity = unit and isinstance(values, type(unit.sample))
    return Quantities([read_values(values)], unit) if unit and is_quantity else None


def restore(description: dict[str, Any]) -> Container:
    unit = stored.load_measure(description)
    return Quantities([], unit) if isinstance(unit, Unit) else Container([])


class Quantities(Container):
    def __init__(self, columns: list[Column], unit: Unit) -> None:
        super().__init__(columns)
        self._unit = unit

    @property
    def gives_plain_scalars(self) -> bool:
        return False

    def _without_data(self, *bounds: Any) -> Quantities:
        return Quantities([], self._unit)

    def describe(self) -> dict[str, Any]:
        return dict(stored.store_measure(self._unit))

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        return statistic.with_unit(results[0].plain(), self._unit)

    def wrap_value(self, value: Any) -> Any:
        return self._unit.attach(value)
