"""A cache that counts bytes, for what calls with the same arguments can share."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeVar

Item = TypeVar("Item")

MOST_BYTES = 4 << 20
_BYTES_EACH = 2048


class Kept(dict[Hashable, Item]):
    """Once it is full, it starts again."""

    nbytes = 0

    def keep(self, key: Hashable, item: Item, array_bytes: int) -> None:
        nbytes = _BYTES_EACH + array_bytes
        if nbytes > MOST_BYTES // 8:
            return
        if self.nbytes + nbytes > MOST_BYTES:
            self.clear()
            self.nbytes = 0
        self[key] = item
        self.nbytes += nbytes
