"""The commands on data files: their flags and their help.

Each imports its job only when it runs, so help and completion need none of the [cli] extra.
"""

from dataclasses import replace
from typing import Any, get_args

import click

from ordstat._cli import options
from ordstat._cli.help import DataCommand
from ordstat._cli.reading.numeric.numbers import parse_number
from ordstat._cli.settings import Settings
from ordstat._spans.buckets.bins import Empty, Side
from ordstat._spans.windows.edges import Edges
from ordstat._spans.windows.options import Closed, Duplicates
from ordstat._structures.trailing import Late


@click.command(cls=DataCommand)
@options.files
@options.stat(default="count,min,median,max")
@options.columns
@options.group
@options.weights
@options.until
@options.keep_at
@options.output
@options.min_count(default="1")
@options.nan_policy
@options.threads
@options.sheet
@options.reading
def summary(**flags: Any) -> None:
    """Statistics of a whole column, or of each group.

    \b
    Example:
      ordstat summary requests.csv --column ms --group endpoint --stat p50,p99,gt:300
    """
    from ordstat._cli.jobs.summary import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@click.option(
    "-n", "count", type=click.IntRange(1), default=10, metavar="N",
    help="How many rows, for each group and bin.  [default: 10]",
)  # fmt: skip
@click.option("--smallest", is_flag=True, help="The rows with the least values.")
@options.every("For each bin of this length: a duration (1h, 1d), or rows (100).", required=False)
@options.origin
@options.one_column
@options.group
@options.keep("Show this column, in place of all the others.")
@options.output
@options.threads
@options.sheet
@options.reading
def top(settings: Settings, **flags: Any) -> None:
    """The whole rows that have the largest values.

    \b
    Example:
      ordstat top requests.csv --column ms -n 3 --group endpoint
    """
    from ordstat._cli.jobs.top import run

    run(settings=replace(settings, keeps_all=not settings.keep), **flags)


@click.command(cls=DataCommand)
@options.files
@options.window("Rows (31), a duration (24h), BEFORE,AFTER (5,-1), or expanding.")
@options.stat(default="median", of_rows=True)
@options.columns
@options.group
@options.weights
@options.keep("A column to show with each row, and with each at: answer.")
@options.output
@options.plot
@click.option("--center", is_flag=True, help="Put each row in the middle of its window.")
@options.min_count(default="a whole window of rows, else 1")
@options.closed(default="right")
@click.option(
    "--duplicates",
    type=click.Choice(get_args(Duplicates)),
    help="Rows with one time share a window, or each window ends at its row.",
)
@click.option(
    "--edges",
    type=click.Choice(get_args(Edges)),
    metavar="RULE",
    help=f"What a window of rows does at the ends: {', '.join(get_args(Edges))}.",
)
@click.option(
    "--cval",
    metavar="NUMBER",
    callback=options.parsed(lambda text: parse_number(text)[0]),
    help="The value beyond the ends, for --edges constant.",
)
@click.option("--step", type=int, default=1, metavar="N", help="Answer for every N-th row only.")
@options.nan_policy
@options.threads
@options.sheet
@options.reading
def rolling(**flags: Any) -> None:
    """Statistics of a window that slides down a column.

    \b
    Example:
      ordstat rolling buoy.txt --column WVHT --missing 99 --window 24h \\
          --stat median,p95 --plot waves.png
    """
    from ordstat._cli.jobs.rolling import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@options.every("The length of a bin: a duration (1min, 1d, 1mo), or rows (100).", required=True)
@options.window("Look this far back from the end of each bin.", required=False)
@options.stat(default="count,median")
@options.columns
@options.group
@options.weights
@options.keep_at
@options.output
@options.plot
@options.origin
@click.option(
    "--closed",
    type=click.Choice(get_args(Side)),
    help="The edge that belongs to a bin.  [default: left]",
)
@click.option(
    "--label", type=click.Choice(get_args(Side)), help="The edge that names it.  [default: left]"
)
@click.option(
    "--empty",
    type=click.Choice(get_args(Empty)),
    help="What becomes of bins with no rows.  [default: drop]",
)
@options.min_count(default="1")
@options.nan_policy
@options.threads
@options.sheet
@options.reading
def resample(**flags: Any) -> None:
    """Statistics for each minute, day or other bin.

    Days, weeks, months and years follow the calendar of the times, or of --timezone.

    \b
    Example:
      ordstat resample requests.csv --every 1min --group endpoint --stat p50,p99
    """
    from ordstat._cli.jobs.resample import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@click.option(
    "-r",
    "--range",
    "texts",
    multiple=True,
    metavar="FIRST..LAST",
    help="Rows or times; leave one out for an open end.  Repeatable.",
)
@options.second_input("--ranges", "ranges_file", description="A table of start and end columns.")
@click.option(
    "--closed",
    type=click.Choice(get_args(Closed)),
    help="Which ends of a range count.  [default: both]",
)
@options.stat(default="count,min,median,max")
@options.columns
@options.group
@options.weights
@options.until
@options.keep_at
@options.output
@options.plot
@options.min_count(default="1")
@options.nan_policy
@options.threads
@options.sheet
@options.reading
def ranges(**flags: Any) -> None:
    """Statistics of ranges of rows, times or positions.

    \b
    Examples:
      ordstat ranges cpu.csv --range 100..900 --range 2014-04-12..2014-04-15 \\
          --stat p99,at:p99,k3
      ordstat ranges cpu.csv --ranges incidents.csv --stat count,min,max
    """
    from ordstat._cli.jobs.ranges import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@options.window("Rows (31) or a duration (6h), centred on each row.")
@click.option(
    "--sigmas",
    "--n-sigmas",
    type=float,
    default=3.0,
    metavar="NUMBER",
    help="How many deviations make an outlier.  [default: 3]",
)
@click.option(
    "--min-mad",
    metavar="NUMBER",
    help="The least deviation to reckon with, so that a step of rounding is no outlier.",
)
@click.option("--all", "every_row", is_flag=True, help="List every row, with cleaned values.")
@options.columns
@options.group
@options.keep("A column to show with each row.")
@options.output
@options.plot
@options.threads
@options.sheet
@options.reading
def outliers(**flags: Any) -> None:
    """The rows that stand out from their neighbours.

    A value is an outlier if it is further from its window's median than --sigmas times
    1.4826 times the window's median absolute deviation (the Hampel filter).

    \b
    Example:
      ordstat outliers cpu.csv --column value --window 31 --plot spikes.svg
    """
    from ordstat._cli.jobs.outliers import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@options.second_input("--edits", description="The log to run.", required=True)
@options.stat(default="median")
@options.one_column
@options.keep_at
@options.output
@options.sheet
@options.reading
def replay(**flags: Any) -> None:
    """Run a log of edits and questions against a column.

    FILES are never changed. The log has one of these on each line:

    \b
      set ROW VALUE              give the row a value, and make it live
      withdraw ROW               hide it from every question
      restore ROW                make it live again
      append VALUE               add a row
      check ROW VALUE            is it live, with this value?
      range FIRST..LAST [STATS]  statistics of the live rows (default: --stat)

    \b
    Example:
      ordstat replay slots.csv --column start --edits edits.txt
    """
    from ordstat._cli.jobs.replay import run

    run(**flags)


@click.command(cls=DataCommand)
@options.files
@options.window("The last so many rows (1000), or a duration (5min).", required=False)
@options.every(
    "Answer once in this period (10s), which is also the default window.", required=False
)
@options.stat(default="median", of_rows=True)
@options.columns
@options.group
@options.keep("A column to show with each line, and with each at: answer.")
@options.output
@options.min_count(default="1")
@options.closed(default="right, or left with --every")
@click.option(
    "--late",
    type=click.Choice(get_args(Late)),
    help="A time that goes back ends the stream, counts as the newest, or is left out.",
)
@click.option("--clock", is_flag=True, help="Time each line by its arrival.")
@options.nan_policy
@options.reading
def stream(**flags: Any) -> None:
    """Answer each line of a log as it comes.

    Lines are numbers, rows of a table, JSON, logfmt or LTSV, or whatever --pattern matches.

    \b
    Example:
      tail -f latency.log | ordstat stream --window 1000 --stat p50,p99
    """
    from ordstat._cli.jobs.stream import run

    run(**flags)
