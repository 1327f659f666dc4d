"""The benchmark command."""

import os
import time
from dataclasses import replace

import click

from benchmarks import page, tables
from benchmarks.measure import FULL, PUBLISHED_SEED, QUICK, WrongAnswer
from benchmarks.results import Result, Section, sweeps
from benchmarks.sections import SECTIONS


@click.command()
@click.option(
    "--only",
    multiple=True,
    type=click.Choice([section.name for section in SECTIONS]),
    help="Run just this section. May be repeated.",
)
@click.option("--quick", is_flag=True, help="Tiny inputs: the answers count, the times do not.")
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=PUBLISHED_SEED,
    show_default=True,
    help="Draw the workloads of the sweeps from this seed.",
)
@click.option("--verbose", is_flag=True, help="Print each result as soon as it is measured.")
@click.option("--write", is_flag=True, help="Rewrite the figures in the README and the manual.")
def main(only: tuple[str, ...], quick: bool, seed: int, verbose: bool, write: bool) -> None:
    """Time ordstat against its peers, and check that all give the same answers.

    A wrong answer ends the run with status 1.
    """
    if write and (quick or only):
        raise click.UsageError("--write needs a full run, without --quick or --only")
    os.environ["POLARS_MAX_THREADS"] = "1"  # read once, when a rival first imports Polars

    scale = replace(QUICK if quick else FULL, seed=seed)
    run: dict[Section, list[Result]] = {}
    for section in SECTIONS:
        if only and section.name not in only:
            continue
        started = time.perf_counter()
        run[section] = []
        try:
            for result in section.run(scale):
                run[section].append(result)
                if verbose:
                    click.echo(" | ".join(tables.row(result)), err=True)
        except WrongAnswer as error:
            raise click.ClickException(f"{section.name}: {error}") from error
        seconds = time.perf_counter() - started
        click.echo(f"{section.name}: {len(run[section])} results in {seconds:.0f} s", err=True)
        if not quick:
            click.echo(tables.section_text(section, run[section]) + "\n")

    click.echo("All answers agree." if quick else tables.overview(run))
    if sweeps(run) and not quick:
        click.echo("\n" + tables.headline(run))
    if write:
        page.write(run, seed)
        page.write_readme(run)


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
