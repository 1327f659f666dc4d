"""``ordstat replay``."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

import ordstat
from ordstat._cli.jobs import report
from ordstat._cli.jobs.answers import ask_one, with_limits
from ordstat._cli.jobs.edits import Step, parse_edits
from ordstat._cli.jobs.report import to_numpy
from ordstat._cli.jobs.wording import in_flags
from ordstat._cli.messages import Ambiguous, InputError, blaming, name_of, quoted
from ordstat._cli.reading.dataset import Dataset, read_dataset
from ordstat._cli.reading.files.source import load
from ordstat._cli.reading.numeric.number_column import read_numbers
from ordstat._cli.reading.numeric.number_reader import Unit
from ordstat._cli.reading.numeric.numbers import COMMA
from ordstat._cli.reading.table import Table, common_type
from ordstat._cli.reading.temporal.durations import THREE_FIELDS
from ordstat._cli.reading.temporal.time_column import read_times
from ordstat._cli.reading.temporal.time_reader import TimeColumns
from ordstat._cli.reading.temporal.times import EITHER_UNIT
from ordstat._cli.settings import HOURS, Settings
from ordstat._cli.writing.progress import progress
from ordstat._cli.writing.tables import from_cells, write_table
from ordstat._statistics.names import Stat

_STEPS_PER_REPORT = 5000


def run(
    files: tuple[str, ...],
    settings: Settings,
    edits: str,
    stats: list[Stat],
    method: str,
    output: Path | None,
    digits: int | None,
) -> None:
    if edits == "-" and "-" in files:
        raise InputError("the data and --edits cannot both be standard input")
    with progress("Reading") as stage:
        with blaming(name_of(edits)):
            steps = parse_edits(load(edits, settings.encoding).lines())
        ranges = [step for step in steps if step.action == "range"]
        asked = list(dict.fromkeys(stat for step in ranges for stat in step.stats or stats))
        data = read_dataset(files, settings, report.needs_of(asked, settings)[0])
        if len(data.values) > 1:
            raise InputError("replay edits one column, so give --column once")
        if data.picked is not None:
            data = _resized(data, _positions(data))
        limited = with_limits(asked, partial(report.in_unit, data, data.values[0]))
        with blaming(name_of(edits)):
            column, operands = _common_type(data, steps, name_of(edits), settings)
            index = ordstat.MutableIndex(to_numpy(column))
            replies = []
            for number, (step, value) in enumerate(zip(steps, to_numpy(operands), strict=True)):
                if number % _STEPS_PER_REPORT == 0:
                    stage(f"Replaying line {step.line:,} of {steps[-1].line:,}")
                if reply := _perform(index, step, value, stats, limited, method):
                    replies.append(reply)
    rows = pl.int_range(data.height, eager=True).extend_constant(None, len(index) - data.height)
    data = _resized(data, rows)
    write_table(_columns(data, column, replies, asked, digits), output, data.chosen)


def _positions(data: Dataset) -> pl.Series:
    """For each row of the input, its position in the data. One that was left out has none."""
    nowhere = pl.repeat(None, data.row_count, dtype=pl.Int64, eager=True)
    return nowhere.scatter(data.rows, pl.int_range(data.height, eager=True))


def _resized(data: Dataset, rows: pl.Series) -> Dataset:
    """With a row of gaps for each null, as for one that is appended."""
    return replace(data.gathered(rows), row_count=len(rows), picked=None)


def _common_type(
    data: Dataset, steps: list[Step], name: str, settings: Settings
) -> tuple[pl.Series, pl.Series]:
    """The column and each step's value, in one type that holds them all exactly."""
    cells = pl.DataFrame({"0": [step.value or None for step in steps]}, {"0": pl.String})
    column, lines = data.values[0], pl.Series([step.line for step in steps])
    log = Table(
        name, [column.name], cells, lines, suggests_commas=data.decimal == COMMA, is_data=False
    )
    if column.dtype.is_temporal():
        if notation := data.notations.get(column.name):
            settings = replace(settings, clock_unit=notation.unit)
            other = THREE_FIELDS if notation.unit == HOURS else "[a-zA-Z]"
            for row in cells["0"].str.contains(other).arg_true().head(1):
                raise Ambiguous(EITHER_UNIT).at(log.location(row), steps[row].value)
        operands = read_times(log, TimeColumns(column.name, [0]), [], settings)
    elif (unit := data.units[column.name]).name:
        decimal = settings.decimal or data.decimal
        operands = from_cells("", [_in_unit(step, unit, column.name, decimal) for step in steps])
    else:
        operands = read_numbers(log, 0, [], settings.decimal)

    def refusal(row: int, problem: str) -> InputError:
        return InputError(f"{log.location(row)}: {quoted(steps[row].value)} {problem}")

    for row in (operands.is_null() & cells["0"].is_not_null()).arg_true().head(1):
        raise refusal(row, "is no value; withdraw hides a row")
    if operands.count() == 0:
        return column, column.clear(len(steps))
    if column.dtype.is_float() and operands.dtype.is_float():
        rounded = operands.cast(column.dtype)  # 0.1 is to equal the 0.1 of a float32 column
        if rounded.is_finite().equals(operands.is_finite()):
            return column, rounded
    if (dtype := common_type([column, operands])) is not None:
        return column.cast(dtype), operands.cast(dtype)
    inexact = operands.cast(column.dtype, strict=False).cast(operands.dtype).ne_missing(operands)
    row = inexact.arg_true()[0] if inexact.any() else operands.is_not_null().arg_true()[0]
    raise refusal(row, f"cannot be held exactly beside the values of column {column.name}")


def _in_unit(step: Step, unit: Unit, title: str, decimal: str | None) -> int | float | None:
    try:
        return unit.number_for(step.value, title, decimal) if step.value else None
    except InputError as error:
        raise InputError(f"line {step.line}: {error}") from None


def _perform(
    index: Any, step: Step, value: Any, default: list[Stat], limited: dict[Stat, Stat], method: str
) -> dict[Any, Any] | None:
    """Make an edit, or answer a question. `limited` has each statistic as it is to be asked."""
    start, stop = step.rows.rows(len(index))
    try:
        with in_flags():
            if step.action == "set":
                index[start] = value
            elif step.action == "append":
                index.append(value)
            elif step.action in ("withdraw", "restore"):
                getattr(index, step.action)(start)
            elif step.action == "check":
                question = f"check {stop} {step.value}"
                return {
                    "line": step.line,
                    "question": question,
                    "check": bool(index.holds(start, value)),
                }
            else:
                stats = step.stats or default
                found = ask_one(index[start:stop], [limited[stat] for stat in stats], method)
                answers = dict(zip(stats, found, strict=True))
                return {"line": step.line, "question": f"range {start + 1}..{stop}"} | answers
    except InputError as error:
        raise InputError(f"line {step.line}: {error}") from None
    return None


def _columns(
    data: Dataset,
    values: pl.Series,
    replies: list[dict[Any, Any]],
    stats: list[Stat],
    digits: int | None,
) -> list[pl.Series]:
    types: dict[str, Any] = {"line": pl.Int64, "question": pl.String}
    if any("check" in reply for reply in replies):
        types["check"] = pl.Boolean
    columns = [pl.Series(n, [reply.get(n) for reply in replies], t) for n, t in types.items()]
    found = {}
    for stat in stats:
        answers = from_cells(stat.name, [reply.get(stat) for reply in replies])
        answers = answers.cast(pl.Int64).fill_null(-1) if stat.at else answers
        found[stat] = report.answer_columns(data, values, stat, to_numpy(answers))
    return columns + (report.answered(data, [found], digits) if found else [])
