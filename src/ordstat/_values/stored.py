"""The form in which objects are pickled: a version, and their logical content."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._values.column import Column, DType

VERSION = 1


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
    hidden = None if column.hidden is None else column.hidden != 0
    return {"values": np.array(column.values, dtype), "missing": hidden, "zone": column.zone}


def load(stored: dict[str, Any]) -> Column:
    """The column that `store` saved."""
    return Column(stored["values"], stored["missing"], stored["zone"])
