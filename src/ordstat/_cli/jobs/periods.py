"""The periods of ``stream --every``, which are the bins of ``resample``."""

from bisect import bisect_right

import numpy as np

import ordstat
from ordstat._api.buckets import label_columns
from ordstat._cli.reading.temporal.moments import SECOND, wall_clock
from ordstat._core.column import Column
from ordstat._time.durations import read_duration
from ordstat._time.zones import zone_named


class Period:
    """The open period, in nanoseconds. Days follow a zone's clocks; others keep their length."""

    def __init__(self, every: str, zone: str | None, at: int) -> None:
        length = read_duration(every, "--every")
        self._every, self._zone, self._length = every, zone, round(length.seconds * SECOND)
        self._has_local_days = bool(zone and length.days)
        self._changes: list[int] = []
        self._offsets = [0]
        self.start, self.end = self._bin(at)

    def move_to(self, at: int) -> None:
        if self._has_local_days:
            self.start, self.end = self._bin(at)
        else:
            self.start += (at - self.start) // self._length * self._length
            self.end = self.start + self._length

    def on_the_clock(self, at: int) -> int:
        """A time of this period as local clocks show it, on which all days are equally long."""
        shown = at + self._offsets[bisect_right(self._changes, at)]
        is_midnight_again = at > self.start and shown == self.start + self._offsets[0]
        return shown + is_midnight_again

    def _bin(self, at: int) -> tuple[int, int]:
        times = Column(np.array([at], "M8[ns]"), None, zone_named(self._zone))
        bins = (
            ordstat.resample([0], self._every, by=times, label=side) for side in ("left", "right")
        )
        start, end = (
            int(label_columns(b)[0].values.astype("M8[ns]").view(np.int64)[0]) for b in bins
        )
        if self._zone and self._has_local_days:
            clock = wall_clock(self._zone, np.array([start, end]), 1)
            # A change at the very end belongs to the next period, even if it skips midnight.
            first, stop = clock.changes.searchsorted([start + 1, end])
            self._changes = clock.changes[first:stop].tolist()
            self._offsets = clock.offsets[first:].tolist()
        return start, end
