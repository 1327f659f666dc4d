"""Stand-ins for the native fast paths that an object does not have yet. They decline every call."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from ordstat._kernels.portable import RingWriter, Route


class _Declining:
    is_open = False

    def _decline(self, *arguments: object) -> None:
        return None

    count = kth = argmax = quantile = count_below = mad = mean = sum = _decline
    push = push_at = extend = extend_at = _decline


NO_ROUTE = cast("Route", _Declining())
NO_WRITER = cast("RingWriter", _Declining())
