"""How a command's flags are laid out in its --help."""

import dataclasses
import re

import click

from ordstat._cli.settings import Settings

_HEADINGS = {
    "Columns": {"columns", "by", "groups", "weights", "until", "keep"},
    "Rows": {"where", "first", "last", "skip_bad_lines"},
    "Output": {"output", "digits", "plot", "log"},
    "Where a file is unclear": {field.name for field in dataclasses.fields(Settings)}
    | {"time_units"},
}


class DataCommand(click.Command):
    """Its help has the command's own flags first, and the shared ones under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []} | {h: [] for h in _HEADINGS}
        for flag in self.get_params(ctx):
            if isinstance(flag, click.Option) and (record := flag.get_help_record(ctx)):
                own = (heading for heading, names in _HEADINGS.items() if flag.name in names)
                text = re.sub(r"  \[[0-9x<>=]+\]$", "", record[1])  # Click's limits, as in [x>=1]
                sections[next(own, "Options")].append((record[0], text))
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=24)
