"""The Hampel filter."""

from __future__ import annotations

from typing import Any, Generic, NamedTuple

from ordstat._rolling import filter_windows, rolling
from ordstat._signatures import Values, gives_filtered
from ordstat._spans.options import Length
from ordstat._statistics.outliers import Hampel
from ordstat._values.arguments import LAST
from ordstat._values.column import Array
from ordstat._values.errors import about
from ordstat._values.words import naming_our_words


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
@naming_our_words
def hampel(
    values: Any,
    window: Length,
    n_sigmas: float = 3.0,
    *,
    by: Any = None,
    center: bool = True,
    min_mad: Length = 0,
    groups: Any = None,
    axis: int | str = LAST,
    dim: str | None = None,
    threads: int | None = None,
) -> Filtered[Array]:
    """Find and replace the values that lie over `n_sigmas * 1.4826 * mad` from the median.

    Windows shrink at the ends, and without `center` they end at their row. A MAD under `min_mad`
    counts as that, so that not every change in a flat stretch is an outlier. Integers are tested
    exactly, and come back as float64. Its other options mean what they do in `rolling`.
    Cost: that of a rolling `median` and `mad`.

    >>> hampel([1, 2, 40, 3, 4], 3).cleaned
    array([1., 2., 3., 3., 4.])
    """
    test = Hampel(n_sigmas, min_mad)
    if isinstance(window, tuple | list):
        message = f"window={window!r} must be one length, which `center` places"
        raise about(TypeError(message), "window")
    windows = rolling(
        values,
        window,
        by=by,
        center=center,
        min_count=1,
        groups=groups,
        axis=axis,
        dim=dim,
        threads=threads,
    )
    return Filtered(*filter_windows(windows, test))
