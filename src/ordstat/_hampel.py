"""The Hampel filter. Pickles of its result name this module, so it stays outside `_api`."""

from __future__ import annotations

from typing import Any, Generic, NamedTuple

from ordstat._api.rolling import rolling
from ordstat._api.signatures import Values, gives_filtered
from ordstat._core.column import Array
from ordstat._core.errors import bad_type
from ordstat._core.missing import NanPolicy
from ordstat._inputs.arguments import LAST, explains_keywords
from ordstat._spans.windows.options import Length
from ordstat._statistics.outliers import Hampel


class Filtered(NamedTuple, Generic[Values]):
    """What `hampel` found. Each field has the shape of the values."""

    cleaned: Values
    """The values, with each outlier replaced by its window's median."""
    outliers: Values
    """True at the outliers. A missing value is never one."""
    median: Values
    """Each window's median."""
    mad: Values
    """Each window's median absolute deviation, unscaled."""


@gives_filtered
@explains_keywords
def hampel(
    values: Any,
    window: Length,
    n_sigmas: float = 3.0,
    *,
    by: Any = None,
    center: bool = True,
    min_mad: Length = 0,
    min_count: int = 1,
    groups: Any = None,
    axis: int | str = LAST,
    dim: str | None = None,
    nan_policy: NanPolicy = "omit",
    threads: int | None = None,
) -> Filtered[Array]:
    """Find and replace the values that lie over `n_sigmas * 1.4826 * mad` from the median.

    Windows shrink at the ends, and without `center` they end at their row. A MAD under `min_mad`
    counts as that, so that not every change in a flat stretch is an outlier. Integers are tested
    exactly, and come back as float64. A row whose window has no answer is left as it is. Its other
    options mean what they do in `rolling`.
    Cost: that of a rolling `median` and `mad`.

    >>> hampel([1, 2, 40, 3, 4], 3).cleaned
    array([1., 2., 3., 3., 4.])
    """
    test = Hampel(n_sigmas, min_mad)
    if isinstance(window, tuple | list):
        message = f"window={window!r} must be one length, which `center` places"
        raise bad_type(message, "window")
    windows = rolling(
        values,
        window,
        by=by,
        center=center,
        min_count=min_count,
        groups=groups,
        axis=axis,
        dim=dim,
        nan_policy=nan_policy,
        threads=threads,
    )
    return Filtered(*windows._answer(test.fields()))  # noqa: SLF001
