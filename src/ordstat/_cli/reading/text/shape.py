"""Where a table stands in its file, and which later rows are not its own."""

from typing import NamedTuple

from ordstat._cli.messages import Ambiguous
from ordstat._cli.reading.cells import Kind, has_data, has_text, kind_of
from ordstat._cli.reading.text.numbered_header import are_positions, are_years
from ordstat._cli.reading.text.rows import Row


class Shape(NamedTuple):
    header: Row | None
    names: list[str]
    units: list[str]  # the cells of the row below the names, if it holds no data
    first_line: int  # the data starts here or below
    body: list[Row]  # some rows that are surely data
    doubts: list[tuple[Row, Ambiguous]]  # rows at the top that may be data, or may not
    heading: list[list[str]]  # the header and the lines around it, which a file may repeat
    other_headers: list[list[str]]  # those of the heading that have rows of their own below them
    is_header_odd: bool  # it looks like one line of a list
    kinds: dict[int, Kind]  # of the columns that hold data
    marks: frozenset[str]  # of missing values

    @property
    def is_settled(self) -> bool:
        """Whether live input need not wait for another line. A lone 2023,2024 may be a header."""
        if self.header or len(self.body) != 1 or len(self.names) == 1:
            return bool(self.body)
        numbers = [self.body[0].cells[i] for i in self.kinds]
        return not (are_years(numbers) or are_positions(numbers))

    def check(self, location_word: str = "line") -> None:
        for row, doubt in self.doubts:
            raise doubt.at(f"{location_word} {row.line}", row.text.strip() or " ".join(row.cells))

    def is_words(self, cells: list[str], is_apart: bool) -> bool:
        """Whether a row may be a note or a header. `is_apart` says that a gap sets it off."""
        data = [cells[i] for i in self.kinds if i < len(cells) and cells[i]]
        if cells[0] == self.names[0] and (has_data(self.names) or (is_apart and are_years(data))):
            return has_text(cells[:1])  # names such as land and 2020
        if not self.kinds or (data and all(cell[0] in "0123456789-" for cell in data)):
            return False
        if len(cells) != len(self.names):
            # A comma in a label makes a row too long, and is no reason to lose it.
            last = [cells[i - len(self.names)] for i in self.kinds if len(cells) > len(self.names)]
            if last and not is_apart and list(map(kind_of, last)) == list(self.kinds.values()):
                return False
            return has_text(data if has_data(data) else cells, self.marks)
        may_name = are_names(cells) and (len(data) > 1 or not set(cells).isdisjoint(self.names))
        return (is_apart or may_name) and not has_data(data) and has_text(data, self.marks)

    def is_other_table_below(self, cells: list[str], was: bool) -> bool:
        """Whether another table's rows follow a line of the heading, given whether one `was` on."""
        return not self.is_header(cells) and (was or cells in self.other_headers)

    def is_header(self, cells: list[str]) -> bool:
        return self.header is not None and cells == self.header.cells

    def retitles(self, words: Row) -> bool:
        """Whether words above a repeated header stand in place of the title that it first had."""
        titles = [_letters(cells) for cells in self.heading[:-1] if sum(map(bool, cells)) == 1]
        return (
            bool(titles)
            and sum(map(bool, words.cells)) == 1
            and _letters(words.cells) not in titles
        )

    def starts_other_table(self, words: Row, below: Row) -> bool:
        is_header = are_names(words.cells) or words.cells[0] == self.names[0]
        return is_header and len(words.cells) == len(below.cells) and has_data(below.cells)


def _letters(cells: list[str]) -> str:
    return "".join(filter(str.isalpha, "".join(cells)))


def are_names(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell]
    return len(set(words)) == len(words) > 1 and all(kind_of(c) is Kind.TEXT for c in words)
