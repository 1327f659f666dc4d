"""When a span has no answer: too few values, or a missing one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from ordstat._core.column import Column
from ordstat._core.errors import bad_value

NanPolicy: TypeAlias = Literal["omit", "propagate", "raise"]


class MissingPolicy(NamedTuple):
    min_count: int = 1
    nan_policy: str = "omit"
    is_filling: bool = False
    """Whether values are still to come. A single span without an answer is then no mistake."""


def missing_error(position: object = None) -> ValueError:
    """What `nan_policy="raise"` raises."""
    value = (
        "a value in one of the spans" if position is None else f"the value at position {position}"
    )
    return bad_value(f"nan_policy='raise', and {value} is missing", "nan_policy")


def refuse_missing(column: Column, locate: Callable[[int], int] = int) -> None:
    """Raise `missing_error` for the first missing value. `locate` names its position."""
    if column.has_missing():
        missing = column.missing()
        first, *others = map(int, np.unravel_index(missing.argmax(), missing.shape))
        raise missing_error((first, *others) if others else locate(first))
