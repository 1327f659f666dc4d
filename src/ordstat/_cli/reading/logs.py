"""Logs that --pattern cuts up."""

import re
from functools import partial

from ordstat._cli.messages import Tally
from ordstat._cli.reading.body import matching_rows
from ordstat._cli.reading.gathering import gather
from ordstat._cli.reading.source import Source
from ordstat._cli.reading.table import Choose, Table
from ordstat._cli.reading.totals import Origin


def read_log(source: Source, pattern: re.Pattern[str], choose: Choose | None) -> Table:
    unmatched = Tally(source.name, "left out")
    by_line = partial(matching_rows, pattern=pattern, unmatched=unmatched)
    table = Table(source.name, list(pattern.groupindex), origin=Origin.LOG)
    table = gather(table, source, choose, by_line)
    if table.cells.is_empty():
        unmatched.refuse_all()
    unmatched.report()
    return table
