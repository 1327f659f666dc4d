"""Which columns are the values, the time and the groups."""

import re
from enum import IntEnum, auto

from ordstat._cli.messages import FOR_LOGS, InputError, listed, quoted, warn
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import NUMERIC, Kind, kind_of
from ordstat._cli.reading.column_kinds import HAS_CLOCK, ONLY_TIME, Columns, Sample
from ordstat._cli.reading.numeric.units import seconds_in
from ordstat._cli.reading.temporal.time_reader import TimeColumns
from ordstat._cli.reading.temporal.times import COMPACT
from ordstat._cli.settings import Settings

CHROMOSOME_NAME = re.compile("(?i)#?chr(om(osome)?)?")
_CLOCK_NAME = re.compile(
    r"(local|utc|start|end|sample|obs|event|arrival|departure)?(time|timestamp|zeit|hour|clock)?"
    r"(ofday|local|utc|[(\[].*)?|uhrzeit|uhr|heure|hora|t|ts|at|from|to|von|bis|begin|column[0-9]+"
)
_DURATION_NAME = re.compile(
    r".*(took|taken|duration|dauer|elapsed|latency|delay|pace|lap|split|length|wait|response|rtt"
    r"|spent|cpu|limit|(run|up|chip|gun|net|moving|total|request|finish|race)time|laufzeit).*"
)
_UNDER_A_MINUTE = re.compile(r"0+:00:[0-9.,]+")
_INDEX_NAME = re.compile(r"id|index|idx|row|bib|no\.?|nr\.?|#|unnamed:0|indexlevel0|column1")
_PLACE_NAME = re.compile(
    rf"{_INDEX_NAME.pattern}|place|pos(ition)?|rank|platz|run|trial|attempt|heat"
)
# The months are looked for before the minutes, so NDBC's "MM" and "mm" each find their part.
_DAY_PARTS = (r"#?yy(yy)?|year|yr|jahr", r"mm|mo|mon|month|monat", r"dd|dy|day|tag")
_CLOCK_PARTS = (r"hh|hr|hour|stunde", r"mm|mn|min|minute", r"ss|sec|second|sekunde")
_NAMED_NUMBER = re.compile(r"\w+=-?[0-9]\S*")
_OVER_A_DAY = re.compile("(2[5-9]|[3-9][0-9]|[0-9]{3,}):")
_MINUTES_OVER_A_DAY = re.compile(_OVER_A_DAY.pattern + "[0-9]{2}")
_WHOLE = re.compile("[0-9]+")
_HOUR = re.compile(r"[01]?[0-9]|2[0-4]")
# How so many cells are joined.
_DAY_TEMPLATES = {1: "{}", 2: "{}-{}-1", 3: "{}-{}-{}"}
_CLOCK_TEMPLATES = {0: "", 1: " {}:00", 2: " {}:{}", 3: " {}:{}:{}"}


class TimeNeed(IntEnum):
    UNUSED = auto()
    OPTIONAL = auto()  # the command shows the time, if there is one
    REQUIRED = auto()


class Choice(Columns):
    """Follows the flags, and fills in what they leave out from a `sample` of each column.

    The keys of the file's Hive `folders` follow its own columns, if the flags ask for them.
    """

    def __init__(
        self,
        titles: list[str],
        sample: Sample,
        settings: Settings,
        need: TimeNeed,
        folders: dict[str, str] | None = None,
        may_compact: bool = True,
    ) -> None:
        self.may_compact, own = may_compact, len(titles)
        wanted = [name for name in settings.typed_names if not names.matches(name, titles)]
        keys = [
            key
            for key in folders or {}
            if key not in titles
            and (settings.keeps_all or any(names.matches(name, [key]) for name in wanted))
        ]
        self.from_folders = {i: (folders or {})[key] for i, key in enumerate(keys, own)}
        super().__init__(
            titles + keys, lambda i: sample(i) if i < own else [self.from_folders[i]], settings
        )
        self._needs_time = need is TimeNeed.REQUIRED
        self.values, self.groups = self._find(*settings.columns), self._find(*settings.groups)
        self.weights = [names.find(settings.weights, self.titles)] if settings.weights else []
        self.until = [names.find(settings.until, self.titles)] if settings.until else []
        if self.until == [2] and self._is_bedgraph:
            self.groups = self.groups or [0]
        named = [*self.values, *self.groups, *self.weights, *self.until]
        free = [i for i in range(own) if i not in named]
        times = [self._named_time(settings.by)] if settings.by else self._obvious_times(free)
        starts = [i - 1 for i in self.until if i - 1 in free and self._single(i).counted]
        times = times if settings.by or not starts else [self._single(starts[0])]
        others = [i for i in free if not any(i in time.columns for time in times)]
        self.is_chosen = not self.values  # and not named by the user
        self.values = self.values or [self._obvious_value(others or free)]
        times = [time for time in times if settings.by or not set(time.columns) & set(self.values)]
        if need is TimeNeed.REQUIRED and not times:  # reading it names the cell and the flag
            times = self._unread_times([i for i in free if i not in self.values])[:1]
        self._times = [] if need is TimeNeed.UNUSED or settings.no_time else times
        self._found = listed([time.name for time in self._times])
        if need is TimeNeed.REQUIRED and len(self._times) != 1:
            problem = f"there are several ({self._found})" if self._times else "none was found"
            dated = [key for key, text in (folders or {}).items() if kind_of(text) is Kind.DATE]
            example = "".join(f", as in --by {key}" for key in dated[:1])
            raise InputError(f"this needs a time column, and {problem}; name it with --by{example}")
        self.time = time = next(iter(self._times), None)
        self.other_times = self._times[1:]
        as_dates = need is TimeNeed.REQUIRED or settings.time_unit or settings.time_format
        self.is_coordinate = bool(
            time and time.counted and (settings.by or starts) and not as_dates
        )
        in_time = time.columns if time else []
        uses = list(settings.where.uses) if settings.where else []
        tested = [self.named_in_condition(use.name) for use in uses]
        self.roles = [*self.values, *self.groups, *self.weights, *self.until, *in_time, *tested]
        """The columns that are understood. In every file of a table they come in this order."""
        self.kept = self._find(*settings.keep) or list(range(len(self.titles) * settings.keeps_all))
        """Those that are only carried into the output."""
        self.needed = [i for i in [*self.roles, *self.kept] if i < own]
        self.as_written = {*self.groups, *(in_time if in_time[1:] else [])}
        """The columns whose cells have to stay text, even if they spell numbers or times."""
        self.as_written |= {i for i in self.kept if i not in self.values}
        self.as_written |= {
            i for i, use in zip(tested, uses, strict=True) if use.is_text or use.is_equality
        }
        is_along = need is TimeNeed.REQUIRED or self.is_coordinate
        self.keys = [*self.groups, *self.weights, *(in_time if is_along else [])]
        """The columns in which a gap makes a row count nowhere."""
        self.spare = [i for i in range(own) if i not in self.roles]

    @property
    def _is_bedgraph(self) -> bool:
        is_named = self._is_headless or bool(CHROMOSOME_NAME.fullmatch(self.titles[0]))
        return is_named and len(self.titles) > 3 and self.kind(1) is self.kind(2) is Kind.NUMBER

    @property
    def spare_clocks(self) -> list[str]:
        """Columns that may be the time of day, where --by does not say."""
        clocks = (i for i in self.spare if self.kind(i) is Kind.CLOCK and not self.settings.by)
        return [self.titles[i] for i in clocks if not self._is_named(_DURATION_NAME, i)]

    def label_columns(self) -> list[int]:
        """Where a total would have its label: in the first column, and in a second of text."""
        if 0 in self.values:
            return (
                [1]
                if self.titles[1:] and self.kind(1) not in NUMERIC and 1 not in self.values
                else []
            )
        is_text = len(self.titles) > 2 and 1 not in self.groups and self.kind(1) is Kind.TEXT
        return [0, 1] if is_text and 1 not in self.values else [0]

    def sole_label(self, column: int) -> list[str]:
        """The label that all rows have in a column, if there are several and they do."""
        labels = [cell.strip() for cell in self.sample(column)] or ["", ""]
        return labels[1:2] if len(set(labels)) == 1 else []

    def is_measured(self, column: int) -> bool:
        """Whether a column holds fractions, so that a gap in it is no missing label."""
        is_number = self.kind(column) in NUMERIC
        return is_number and not self._mostly(_WHOLE, column)

    def warn_of_other_times(self, file: str) -> None:
        if self.other_times:
            warn(f"{file}: the times shown are the first of {self._found}; --by names another")

    def _obvious_value(self, free: list[int]) -> int:
        titles, sample = self.titles, self.sample
        numeric = free if len(free) == 1 else list(filter(self._may_be_values, free))
        numeric = numeric or [i for i in free if any(map(seconds_in, sample(i)))]  # as "2 days"
        # In a log line such as ping's "64 bytes ... time=11.2 ms", 64 is not the obvious value.
        for i in reversed(free):
            is_named = titles[i] != f"column_{i + 1}"
            is_named &= len(sample(i)) < 2 or any(len(set(sample(n))) > 1 for n in numeric)
            if not is_named and self._mostly(_NAMED_NUMBER, i):
                words = quoted(max(sample(i)))
                raise InputError(f"words such as {words} are not read as numbers{FOR_LOGS}")
        measures = [i for i in numeric if not self._is_named(_INDEX_NAME, i)]
        for candidates in (numeric, [] if self._is_headless else measures):
            if len(candidates) == 1:
                return candidates[0]
        if not numeric:
            raise InputError(f"no column of numbers among {listed(titles)}{FOR_LOGS}")
        found, hint = listed([titles[i] for i in numeric]), FOR_LOGS * self._is_headless
        raise InputError(f"several columns hold numbers: {found}; choose with --column{hint}")

    def _may_be_values(self, column: int) -> bool:
        if self.kind(column) is Kind.CLOCK:
            return not self._is_time_of_day(column)
        return self.kind(column) in NUMERIC

    def _is_time_of_day(self, column: int) -> bool:
        """Whether cells such as 00:05:10 are that, and no durations."""
        dates = [i for i in range(len(self.titles)) if self.kind(i) is Kind.DATE]
        is_timed = any(":" in cell for i in dates for cell in self.sample(i))
        if is_timed or self._is_named(_DURATION_NAME, column):
            return False
        numbers = [i for i in range(len(self.titles)) if self.kind(i) in NUMERIC]
        cells = [cell.strip() for cell in self.sample(column) if ":" in cell]
        is_open = not (self.values or self._needs_time)
        if column and is_open and any(_MINUTES_OVER_A_DAY.fullmatch(cell) for cell in cells):
            return False
        may_be_results = (  # of a race
            (column == len(self.titles) - 1 and self.kind(0) is Kind.TEXT)
            or (numbers and all(self._is_named(_PLACE_NAME, i) for i in numbers))
            or any(map(_OVER_A_DAY.match, cells))
            or len({cell.count(":") for cell in cells}) > 1
        )
        if column and may_be_results and is_open and not dates:
            return False
        has_others = any(self.kind(i) is not Kind.TEXT for i in range(1, len(self.titles)))
        if (column == 0 and (has_others or self.values)) or self._is_named(_CLOCK_NAME, column):
            return True
        if self._mostly(_UNDER_A_MINUTE, column):
            return False
        times = [cell.zfill(8) for cell in cells]
        is_in_order = sorted(times) in (times, times[::-1])
        return column - 1 in dates if dates else is_in_order and bool(self.values)

    def _named_time(self, by: str) -> TimeColumns:
        first, *others = columns = self._find(by)
        if not others:
            return self._single(first)
        if self.settings.time_format:
            return TimeColumns("time", columns, " ".join(["{}"] * len(columns)))
        starts_with_year = self.kind(first) is Kind.NUMBER and not self._mostly(COMPACT, first)
        day_length = len(_DAY_PARTS) if starts_with_year else 1
        if len(columns) - day_length > len(_CLOCK_PARTS):
            raise InputError(f"--by {quoted(by)} has more parts than year, month, ... and second")
        return self._joined(columns[:day_length], columns[day_length:])

    def _obvious_times(self, free: list[int]) -> list[TimeColumns]:
        if self.settings.time_format:
            return [TimeColumns(self.titles[i], [i]) for i in free if self._fits_format(i)]
        kinds = Kind.DATE, Kind.CLOCK, Kind.NUMBER
        dates, clocks, numbers = ([i for i in free if self.kind(i) is kind] for kind in kinds)
        clocks = list(filter(self._is_time_of_day, clocks))
        if not dates and (self.values or sum(self.kind(i) is not Kind.TEXT for i in free) > 1):
            dates = list(filter(self.counts_time, numbers))
        day = dates or self._named_parts(_DAY_PARTS, numbers)
        rest = [i for i in numbers if i not in day]
        hours = self._named_parts(_CLOCK_PARTS, rest)
        if hours and not (self._mostly(_HOUR, hours[0]) and (self.values or hours != rest)):
            hours = []  # "HR" may be a heart rate
        clock = clocks if len(clocks) == 1 else hours
        if len(dates) == 1 and clock and not any(":" in cell for cell in self.sample(dates[0])):
            return [self._joined(dates, clock)]
        if not dates and len(day) > 1:
            return [self._joined(day, clock if len(day) == len(_DAY_PARTS) else [])]
        if self.settings.time_unit and not dates + clocks:
            return [time for time in self._unread_times(free) if time.counted]
        return list(map(self._single, dates or clocks))

    def _unread_times(self, free: list[int]) -> list[TimeColumns]:
        """What is named or shaped like a time, and not spelled as one."""
        named = [i for i in free if self._is_named(ONLY_TIME, i)]
        return list(map(self._single, named or [i for i in free if self._mostly(HAS_CLOCK, i)]))

    def _joined(self, day: list[int], clock: list[int]) -> TimeColumns:
        """A day and a time of day, each in one column or as numbers in several."""
        in_numbers = all(self.kind(column) is Kind.NUMBER for column in clock)
        rest = _CLOCK_TEMPLATES[len(clock)] if in_numbers else " {}" * len(clock)
        order = "ymd" if len(day) > 1 else None
        return TimeColumns("time", day + clock, _DAY_TEMPLATES[len(day)] + rest, order=order)

    def _named_parts(self, patterns: tuple[str, ...], numbers: list[int]) -> list[int]:
        """The columns named year, month and day, or hour, minute and second, as far as they go."""
        parts: list[int] = []
        for pattern in patterns:
            named = (i for i in numbers if re.fullmatch(pattern, self.titles[i].lower()))
            found = next((i for i in named if i not in parts), None)
            # "min" is the minute only beside the hour: elsewhere it is a minimum.
            if found is None or (patterns is _CLOCK_PARTS and parts and abs(found - parts[-1]) > 1):
                break
            parts.append(found)
        return parts
