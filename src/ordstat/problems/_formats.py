"""Each problem as a judge sees it: the layout of its input, and one answer a line."""

from ordstat._engines import native
from ordstat.problems._concert import run_queries
from ordstat.problems._reader import Reader
from ordstat.problems._servers import servers
from ordstat.problems._waves import waves


def answer_waves(reader: Reader) -> bytes:
    """``n m``, then n heights, then m queries ``x y k``."""
    n, m = reader.count("n"), reader.count("m", least=0)
    heights, queries = reader.sequence("heights", n), reader.queries(m)
    with reader.finished():
        return native.kernels.format_integers(waves(heights, queries))


def answer_servers(reader: Reader) -> bytes:
    """``k m n``, then n scores."""
    k, m, n = reader.count("k"), reader.count("m"), reader.count("n")
    scores = reader.sequence("scores", n)
    with reader.finished():
        return native.kernels.format_integers(servers(k, m, scores))


def answer_concert(reader: Reader, *, keep_withdrawn: bool) -> bytes:
    """``n q``, then n starting times, then q queries ``type singer parameter``."""
    n, q = reader.count("n"), reader.count("q", least=0)
    times, queries = reader.sequence("times", n), reader.queries(q)
    with reader.finished():
        # Not `concert` itself: its masked array would cost more to import than the answers take.
        asked, unavailable = run_queries(times, queries, keep_withdrawn)
    return native.kernels.format_integers(asked, unavailable, b"unavailable")
