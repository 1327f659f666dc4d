"""``ordstat solve``: the three contest problems."""

import sys

import click

from ordstat.problems._formats import answer_concert, answer_servers, answer_waves
from ordstat.problems._reader import Reader


@click.command()
@click.argument("problem", type=click.Choice(["waves", "servers", "concert"], case_sensitive=False))
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True), default="-")
@click.option(
    "--keep-withdrawn", is_flag=True, help="For concert: a new time does not undo a withdrawal."
)
def solve(problem: str, file: str, keep_withdrawn: bool) -> None:
    """Answer one of three contest problems.

    Reads integers from FILE or standard input, and prints one answer a line.

    \b
    waves    n m, n heights, m queries "x y k":
             the moment of the k-th lowest wave from moment x to y
    servers  k m n, n scores:
             the k-th lowest score in each run of m servers
    concert  n q, n times, q queries "type singer time":
             type 1 moves a slot, 2 withdraws it, 3 asks if it starts then

    \b
    Example:
      echo 3 4 5  4 2 3 1 1 | ordstat solve servers
    """
    if keep_withdrawn and problem != "concert":
        raise click.UsageError(f"--keep-withdrawn is for concert, not {problem}")
    with click.open_file(file, "rb") as stream:
        reader = Reader(stream, "standard input" if file == "-" else click.format_filename(file))
    if problem == "waves":
        answers = answer_waves(reader)
    elif problem == "servers":
        answers = answer_servers(reader)
    else:
        answers = answer_concert(reader, keep_withdrawn=keep_withdrawn)
    if sys.stdout is None:
        raise ValueError("standard output is closed")
    sys.stdout.buffer.write(answers)
