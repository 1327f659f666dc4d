"""The arguments that decide when a span has no answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias, get_args

import numpy as np

from ordstat._engines.batch import Rules
from ordstat._values.arguments import FAR, choice, integer
from ordstat._values.column import Column

NanPolicy: TypeAlias = Literal["omit", "propagate", "raise"]
_POLICIES = get_args(NanPolicy)


def read_rules(min_count: int | None, nan_policy: str, width: int | None = None) -> Rules:
    """Check `min_count` and `nan_policy`. `width` is that of a window of rows, if it is one."""
    choice(nan_policy, "nan_policy", _POLICIES)
    if min_count is None:
        return Rules(min(width or 1, FAR), nan_policy)
    min_count = integer(min_count, "min_count", at_least=0)
    if width is not None and min_count > width:
        raise ValueError(f"min_count={min_count} can never be met by a window of {width} rows")
    return Rules(min(min_count, FAR), nan_policy)


def refuse_missing(
    columns: Iterable[Column], nan_policy: str, locate: Callable[[int], int] = int
) -> None:
    """Raise if the policy allows no missing value, and there is one. `locate` names its place."""
    for column in columns:
        if nan_policy == "raise" and column.has_missing():
            missing = column.missing()
            first, *others = map(int, np.unravel_index(missing.argmax(), missing.shape))
            place = (first, *others) if others else locate(first)
            raise ValueError(f"nan_policy='raise', and the value at position {place} is missing")
