"""``ordstat stream``."""

from pathlib import Path
from typing import Any

import ordstat
from ordstat._cli.jobs.answers import given, with_limits
from ordstat._cli.jobs.feed import Question
from ordstat._cli.jobs.followers import EachLine, EachPeriod, Follower, Output
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import InputError, blaming
from ordstat._cli.questions import Window, refuse_rank, require_at
from ordstat._cli.reading.columns import TimeNeed
from ordstat._cli.reading.files.several import Files
from ordstat._cli.reading.live import LiveTable
from ordstat._cli.reading.selecting.range_text import stretch_of
from ordstat._cli.reading.temporal.time_formats import require_year
from ordstat._cli.settings import Settings
from ordstat._cli.writing.live import live_writer
from ordstat._cli.writing.signals import ending_cleanly, uninterrupted
from ordstat._statistics.names import Stat
from ordstat._time.durations import seconds_in
from ordstat._time.zones import zone_named


def run(
    files: tuple[str, ...],
    settings: Settings,
    window: Window | None,
    every: Window | None,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
    min_count: int | None,
    late: str | None,
    clock: bool,
    **flags: Any,
) -> None:
    window = _checked_window(window, every)
    if every and every.lengths[0].is_in_weeks and not clock:
        require_year(settings, "weeks depend")
    if clock and settings.by:
        raise InputError("--clock times lines by their arrival, so it cannot go with --by")
    if every:
        with blaming("--stat"):
            refuse_rank(stats, "a period")
        require_at(stats, settings.keep)
    stretch = stretch_of(settings)
    is_timed = bool(stretch and stretch.is_timed)
    if clock and is_timed:
        raise InputError("with --clock, --from and --to take only rows")
    options = given(min_count=1 if min_count is None else min_count, **flags)
    if every and window.is_duration:
        options.setdefault("closed", "left")
    if window.is_duration or settings.by is None:
        with in_flags():  # refuse a wrong flag now, not when the first line comes
            ordstat.Stream(window.argument, **options)
    needs_time = every or is_timed or window.is_duration or (late and not settings.by)
    need = TimeNeed.UNUSED if clock else TimeNeed.REQUIRED if needs_time else TimeNeed.OPTIONAL
    writer = live_writer(output)
    # Periods of days set the clock of such a window themselves.
    has_days = window.has_days and not (every and every.has_days)
    zone = zone_named(settings.timezone) if has_days else None
    follower: Follower | None = None
    parts = Files(files, settings)

    def follow(path: str) -> None:
        nonlocal follower
        table = LiveTable(path, parts, need, follower and follower.table)
        if follower is None:
            asked = [
                [*with_limits(stats, c.limit).values()] for c in table.numbers[: len(table.values)]
            ]
            question = Question(window, table.is_coordinate, options, stats, asked, method, zone)
            rule = late or ("error" if every or question.is_along else None)
            shown = Output(writer, digits, settings.timezone, clock)
            follower = (
                EachPeriod(table, question, rule, shown, every.argument)
                if every
                else EachLine(table, question, rule, shown)
            )
        follower.follow(table)

    def finish() -> None:
        if follower:
            follower.finish()

    with ending_cleanly():
        try:
            parts.each(follow, parts.paths)
            finish()
        except (KeyboardInterrupt, SystemExit):  # the only way to end `tail -f`
            finish()
            raise
        finally:
            with uninterrupted(may_hang=False):
                writer.close()


def _checked_window(window: Window | None, every: Window | None) -> Window:
    if every:
        if len(every.sizes) != 1 or not every.is_duration:
            raise InputError(f"--every {every}: stream takes a duration, such as 10s")
        with in_flags():
            if seconds_in(every.argument, "--every") * 10**6 < 1:
                raise InputError(f"--every {every} is less than a microsecond")
    window = window or every
    if window is None:
        raise InputError("stream needs --window, or --every, or both")
    if len(window.sizes) != 1:
        raise InputError(f"--window {window}: stream takes one width or duration")
    return window
