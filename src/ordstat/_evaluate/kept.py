"""A cache that counts bytes, for what calls with the same arguments can share."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeVar

Item = TypeVar("Item")

MOST_BYTES = 4 << 20
BYTES_EACH = 2048
"""About what an item takes beside its arrays."""


class Kept(dict[Hashable, Item]):
    """Once it is full, it starts again."""

    nbytes = 0

    def keep(self, key: Hashable, item: Item, nbytes: int) -> None:
        if nbytes > MOST_BYTES // 8:
            return
        if self.nbytes + nbytes > MOST_BYTES:
            self.clear()
            self.nbytes = 0
        self[key] = item
        self.nbytes += nbytes
