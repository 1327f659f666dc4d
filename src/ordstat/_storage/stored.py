"""The form in which objects are pickled and saved: a version, and their logical content."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import asdict
from datetime import tzinfo
from typing import Any

import numpy as np

from ordstat._adapters import adapter_module
from ordstat._core.column import Column, DType, Measure, require_ordered
from ordstat._core.units import Unit
from ordstat._time.calendars import ModelCalendar
from ordstat._time.zones import name_of, zone_named

VERSION = 5
"""Versions 2 and 3 were never released. Version 4 adds units, calendars, an `Index`'s groups and
weights, and a `Stream`'s clock and rule for late values. Version 5 adds a `Stream`'s local days,
and an `Index`'s runs."""


def stamped(**content: Any) -> dict[str, Any]:
    """An object's state, for `__getstate__`."""
    return {"version": VERSION, **content}


def checked(state: dict[str, Any], kind: str) -> dict[str, Any]:
    """The state given to `__setstate__`, unless a later release wrote it."""
    if state["version"] > VERSION:
        raise ValueError(
            f"this {kind} was saved in format version {state['version']}, and this ordstat reads "
            f"up to version {VERSION}: upgrade ordstat to open it"
        )
    return state


def store(column: Column, dtype: DType | None = None) -> dict[str, Any]:
    """A copy of a column in plain types, with its values in the type that the caller knows."""
    mask = None if column.mask is None else column.mask != 0
    values = np.array(column.values, dtype)
    if mask is not None:
        values[mask] = np.zeros((), values.dtype)  # what lies under a gap is no content
    return {"values": values, "missing": mask, "zone": store_measure(column.measure)}


def load(stored: dict[str, Any]) -> Column:
    """The column that `store` saved."""
    return Column(stored["values"], stored["missing"], load_measure(stored["zone"]))


def load_series(stored: dict[str, Any]) -> Column:
    """The column that `store` saved, unless it is no series with an order, as in a damaged file."""
    column = load(stored)
    require_ordered(column.values.dtype, "values")
    mask = column.mask
    if mask is not None and (mask.shape != column.values.shape or mask.dtype != bool):
        raise ValueError("the marks of missing values do not match the values")
    return column


def store_measure(measure: Measure) -> Any:
    if isinstance(measure, Unit):
        return {"library": measure.library, "unit": str(measure)}
    return asdict(measure) if isinstance(measure, ModelCalendar) else store_zone(measure)


def load_measure(stored: Any) -> Measure:
    """What `store_measure` saved. A unit is left out where its library is not installed."""
    if not isinstance(stored, dict):
        return load_zone(stored)
    if "unit" not in stored:
        return ModelCalendar(**stored)
    kind: type[Unit] = adapter_module("units.read").UNITS[stored["library"]]
    with suppress(ImportError):
        return kind.named(stored["unit"])
    return None


def require_known_units(*columns: dict[str, Any] | None) -> None:
    """Refuse stored columns whose unit their library does not know, and so could not convert."""
    for unit in (load_measure(column["zone"]) for column in columns if column):
        if isinstance(unit, Unit) and not unit.is_known():
            raise ValueError(
                f"{unit.library} does not know the unit {unit}: define it, and enable it with "
                "add_enabled_units"
            )


def store_zone(zone: tzinfo | None) -> str | tzinfo | None:
    """A zone's name. Only a zone without one is pickled as the object that it is."""
    return zone and (name_of(zone) or zone)


def load_zone(stored: str | tzinfo | None) -> tzinfo | None:
    """The zone that `store_zone` saved."""
    return zone_named(stored) if isinstance(stored, str) else stored


def description(library: str, name: Any, **details: Any) -> dict[str, Any]:
    """Which library's objects the answers go back in, and under what name."""
    return {"library": library, "name": _plain(name), **details}


def _plain(name: Any) -> Any:
    """A name whose type belongs to some library is kept as text."""
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    is_plain = type(name).__module__ in ("builtins", "datetime", "numpy")
    return name if is_plain else str(name)
