"""When a span has no answer: too few values, or a missing one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from ordstat._values.arguments import FAR, choice, integer
from ordstat._values.column import Column
from ordstat._values.errors import about

NanPolicy: TypeAlias = Literal["omit", "propagate", "raise"]
_POLICIES = get_args(NanPolicy)


class MissingPolicy(NamedTuple):
    min_count: int = 1
    nan_policy: str = "omit"
    is_filling: bool = False
    """Whether values are still to come. A single span without an answer is then no mistake."""


def read_policy(min_count: int | None, nan_policy: str, width: int | None = None) -> MissingPolicy:
    """Check `min_count` and `nan_policy`. `width` is that of a window of rows, if it is one."""
    choice(nan_policy, "nan_policy", _POLICIES)
    if min_count is None:
        return MissingPolicy(min(width or 1, FAR), nan_policy)
    min_count = integer(min_count, "min_count", at_least=0)
    if width is not None and min_count > width:
        message = f"min_count={min_count} can never be met by a window of {width} rows"
        raise about(ValueError(message), "min_count")
    return MissingPolicy(min(min_count, FAR), nan_policy)


def missing_error(position: object = None) -> ValueError:
    """What `nan_policy="raise"` raises."""
    value = (
        "a value in one of the spans" if position is None else f"the value at position {position}"
    )
    return about(ValueError(f"nan_policy='raise', and {value} is missing"), "nan_policy")


def refuse_missing(column: Column, locate: Callable[[int], int] = int) -> None:
    """Raise `missing_error` for the first missing value. `locate` names its position."""
    if column.has_missing():
        missing = column.missing()
        first, *others = map(int, np.unravel_index(missing.argmax(), missing.shape))
        raise missing_error((first, *others) if others else locate(first))
