"""A sign of life during long work."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ordstat._cli.messages import printable

PATIENCE = 0.7  # seconds before anything is shown


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """Show the present stage and the time taken, on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    display = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    task = display.add_task(printable(first), total=None)
    timer = threading.Timer(PATIENCE, display.start)
    timer.start()
    try:
        yield lambda stage: display.update(task, description=printable(stage))
    finally:
        timer.cancel()
        timer.join()
        if display.live.is_started:
            display.stop()
