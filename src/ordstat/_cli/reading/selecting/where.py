"""Which rows meet --where."""

import re

import polars as pl

from ordstat._cli.messages import InputError
from ordstat._cli.reading.column_kinds import Columns
from ordstat._cli.reading.numeric.number_column import refuse_placeholders
from ordstat._cli.reading.numeric.placeholders import Placeholders
from ordstat._cli.reading.selecting.condition import Condition
from ordstat._cli.reading.selecting.operands import Mistake, Operand, Operands, number_in
from ordstat._cli.reading.table import Table


class Where:
    """It may be asked about one table after another, as a stream's rows come."""

    def __init__(self, condition: Condition, columns: Columns) -> None:
        self._condition, self._columns = condition, columns
        self._operands = Operands(condition, columns)
        self._placeholders: dict[int, Placeholders] = {}

    def holds(self, table: Table) -> pl.Series:
        """A bad cell is refused, unless the rest of the condition settles its row."""
        trial = table.on_trial(skips=True)
        meets = self._meets(trial)
        if trial.skipped:
            is_open = trial.is_skipped() & (meets.is_null() | self._condition.tells_nulls_apart)
            if is_open.any():
                self._meets(table.only(is_open))
        return meets.fill_null(False)

    def _meets(self, table: Table) -> pl.Series:
        operands = {use.at: self._operands.read(table, use) for use in self._condition.uses}
        frame = {f"c{at}": operand.cells for at, operand in operands.items()}
        rows = pl.DataFrame({"row": pl.repeat(True, table.height, eager=True), **frame}).lazy()
        condition = self._sql(operands)
        try:
            rows.clear().sql(f"select row from self where ({condition})").collect()  # checks it
            meets = rows.sql(f"select row and ({condition}) from self").collect().to_series()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise self._mistake(error, operands) from None
        for use in self._condition.uses:
            if (cells := operands[use.at].cells).dtype.is_numeric():
                column, real = (
                    self._columns.named_in_condition(use.name),
                    self._columns.settings.not_missing,
                )
                seen = self._placeholders.setdefault(column, Placeholders(real))
                refuse_placeholders(table, column, cells, seen, meets.fill_null(False))
        return meets

    def _sql(self, operands: dict[int, Operand]) -> str:
        condition, replaced = self._condition, {at: f"c{at}" for at in operands}
        for use in condition.uses:
            replaced.update(zip(use.values, operands[use.at].values, strict=True))
        if (unit := self._operands.shared_unit).name:
            name = next(use.name for use in condition.uses if use.is_term or not use.values)
            replaced |= {
                at: number_in(unit, condition.words[at], name) for at in condition.other_limits
            }
        return condition.sql(replaced)

    def _mistake(self, error: BaseException, operands: dict[int, Operand]) -> InputError:
        reason, words = re.split("\n\n|; filter", str(error))[0], self._condition.words
        reason = " ".join(reason.split())
        for at in operands:
            reason = re.sub(rf"\bc{at}\b", words[at].text.replace("\\", r"\\"), reason)
        if "must be of type `Boolean`" in reason:
            reason = "it is not true or false; compare it with something"
        elif "sql parser error" in reason:
            reason = re.sub(r" at Line: .*", "", reason.partition("error: ")[2]).lower()
            return Mistake(f"it is not SQL: {reason.replace('found: )', 'found: the end')}")
        held = {words[at].text: _described(each.cells.dtype) for at, each in operands.items()}
        types = ", ".join(f"{name} holds {kind}" for name, kind in held.items())
        return Mistake(f"{reason} ({types})" if types else reason)


def _described(dtype: pl.DataType) -> str:
    return "numbers" if dtype.is_numeric() else "times" if dtype.is_temporal() else "text"
