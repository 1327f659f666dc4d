"""--where, --from and --to on live input."""

from collections.abc import Iterator

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.arriving.batch import Batch
from ordstat._cli.reading.arriving.live_text import LiveText, are_many
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.selecting.range_text import stretch_of
from ordstat._cli.reading.selecting.stretch import is_within
from ordstat._cli.reading.selecting.where import Where
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.temporal.moments import DAY, Moment
from ordstat._cli.reading.temporal.time_column import Times, as_times
from ordstat._cli.reading.temporal.time_reader import TimeReader
from ordstat._cli.reading.text.body import Cells
from ordstat._cli.reading.text.gathering import frame_of


class LiveSelection:
    def __init__(self, text: LiveText, choice: Choice, times: TimeReader | None) -> None:
        self._text, self._choice, self._times = text, choice, times
        self._where = choice.settings.where and Where(choice.settings.where, choice)
        self._stretch = stretch_of(choice.settings)

    def meets(self, table: Table) -> pl.Series | None:
        return self._where.holds(table) if self._where else None

    def meets_rows(self, rows: list[Cells], columns: list[int]) -> Iterator[bool | None]:
        """None for a row that is left out as bad. One that is refused comes in its turn."""
        text = self._text
        cells = frame_of(rows, list(map(str, columns)))
        table = text.table(cells).on_trial(skips=text.left_out.are_skipped)
        try:
            meets = self.meets(table)
        except InputError:
            if len(rows) == 1:
                raise
            for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
                yield from self.meets_rows(half, columns)
            return
        for row, is_bad in enumerate(table.is_skipped()):
            if is_bad:
                text.left_out.add(table.bad_lines.first)
            yield None if is_bad else meets is None or meets[row]

    def of(self, batch: Batch) -> Batch:
        """The rows that are wanted. While lines trickle in, the others still show time going by."""
        is_wanted = pl.Series(batch.meets or [True] * len(batch.lines))
        if self._stretch:
            is_wanted &= is_within(self._stretch, pl.Series(batch.rows) - 1, self._axis(batch))
        is_news = self._times and not is_wanted[-1] and not are_many(batch.lines)
        return batch.only(is_wanted.to_list())._replace(now=batch.times[-1] if is_news else None)

    def _axis(self, batch: Batch) -> Times | None:
        time, reader, zone = self._choice.time, self._times, self._choice.settings.timezone
        if time is None or reader is None:
            return time and Times(pl.Series(time.name, batch.times, strict=False))
        like = reader.first or Moment(0, zoned=True)
        cells = as_times(batch.times, like, zone).alias(time.name)
        passes_midnight = reader.lacks_day and max(filter(None, batch.times), default=0) >= DAY
        return Times(cells, frozenset(() if zone else reader.offsets), passes_midnight)
