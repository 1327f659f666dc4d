"""Totals in live input. A row that may be one waits until the next shows whether it is the last."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ordstat._cli.messages import InputError, warn_of_note
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.numeric.numbers import TYPED, parse_number
from ordstat._cli.reading.summaries.sums import LONGEST_RUN, Floats, subtotals
from ordstat._cli.reading.summaries.totals import MOST_FOOTERS, Origin, Suspect, Totals, is_note

Accept = Callable[[], None]  # answers a row that has waited


class LiveTotals:
    def __init__(self, file: str, choice: Choice, rule: str | None, origin: Origin) -> None:
        self.rules, self._file, self._choice = Totals(file, choice, rule, origin), file, choice
        self._has_notes = origin is Origin.SHEET and choice.kind(0).is_data
        self._waiting: list[tuple[Callable[[bool], bool], Accept]] = []
        self._first: Suspect | None = None
        self._last_label = ""
        self._last_lines: list[int] = []
        self._top: list[Any] = []  # the first values
        self._top_lines: list[int] = []
        self._is_releasing = False

    def is_suspect(self, cells: Any) -> bool:
        """Whether a row has the label of a total, or may be a note."""
        return bool(self.rules.label_in(cells)) or (self._has_notes and is_note(cells))

    def may_follow(self, cells: Any) -> bool:
        """Whether a row has no values, so that one that waits may still be the last."""
        return bool(self._waiting) and not any(cells[i].strip() for i in self._choice.values)

    def hold(self, line: int, cells: Any, mark: str | None, accept: Accept) -> None:
        """Let a row wait. `mark` is the decimal mark."""
        location, label = f"line {line}", self.rules.label_in(cells)
        numbers = np.array([_number(cells[i], mark) for i in self._choice.values], np.float64)

        shown = sorted({*self.rules.label_columns, *self._choice.values})
        text = " ".join(cells[i].removesuffix(TYPED) for i in shown).strip()

        def is_left_out(is_last: bool) -> bool:
            if label:
                return self.rules.is_total(Suspect(location, text, *label, numbers), is_last)
            if is_last and self._has_notes and is_note(cells):
                warn_of_note(self._file, location, cells)
                return True
            return False

        self._pass([line])
        if len(self._waiting) == MOST_FOOTERS:
            self.release(is_last=False)
        self._waiting.append((is_left_out, accept))

    def holds_last(
        self, lines: list[int], labels: list[str], values: list[list[Any]], accept: Accept
    ) -> bool:
        """Add rows of data, with their first and last two `labels`. The last may have to wait."""
        rules = self.rules
        if not rules.is_active:
            return False
        numbers = np.array(values, np.float64).T
        self._first = self._first or _unlabelled(lines[0], labels[0], numbers[0])
        above = [self._first.label, labels[-2] if lines[1:] else self._last_label]
        last, self._last_label = _unlabelled(lines[-1], labels[-1], numbers[-1]), labels[-1]
        self._pass(lines)
        is_apart = rules.is_set_apart(last.label, above, self._last_lines)
        room = 2 * LONGEST_RUN - len(self._top) if rules.is_unlabelled_too else 0
        self._top += values[0][:room]
        self._top_lines += lines[:room]

        def is_left_out(is_last: bool) -> bool:
            is_total = is_last and rules.is_last_left_out(last, above, is_apart)
            rules.add(numbers[:0] if is_total else numbers[-1:])
            return is_total

        rules.add(numbers[:-1])
        if self._is_releasing or not (is_apart or rules.adds_up(last.numbers)):
            return is_left_out(False)
        self._waiting.append((is_left_out, accept))
        return True

    def release(self, is_last: bool) -> None:
        """Settle the rows that wait, now that another has come or the input has ended."""
        waiting, self._waiting = self._waiting, []
        for is_left_out, accept in waiting:
            if not is_left_out(is_last):
                self._is_releasing = True
                accept()
                self._is_releasing = False

    def finish(self) -> None:
        """Some totals show only now, when they have been answered."""
        self.release(is_last=True)
        top, lines = np.array(self._top, np.float64), self._top_lines
        locations = [f"line {lines[row]}" for row in subtotals(top)[0]]
        from_the_end, is_proven = subtotals(top[::-1])
        if is_proven and len(top) < 2 * LONGEST_RUN:
            locations += [f"line {lines[-1 - row]}" for row in reversed(from_the_end)]
        if self._first and self.rules.added_by_first():
            locations.append(self._first.location)
        for location in locations:
            ways = "ordstat rolling can leave it out, and --doubtful-rows keep says it is data"
            raise InputError(f"{location}: this row adds up others, and was counted; {ways}")

    def _pass(self, lines: list[int]) -> None:
        """Keep the numbers of the last rows, totals included, to see a gap between them."""
        self._last_lines = sorted({*self._last_lines, *lines[-3:]})[-3:]


def _unlabelled(line: int, label: str, numbers: Floats) -> Suspect:
    shown = (f"{number:.15g}" for number in numbers if number == number)
    return Suspect(f"line {line}", " ".join([label, *shown]).strip(), 0, label, numbers)


def _number(text: str, mark: str | None) -> float:
    with suppress(InputError):
        return parse_number(text, mark)[0]
    return np.nan
