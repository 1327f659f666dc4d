"""Ask ordstat and the reference the same question, and compare the answers exactly."""

import numpy as np
import pytest

import ordstat
from tests import awkward, reference
from tests.awkward import pick
from tests.reference import plain

QUANTILES = [0.0, 0.08, 0.1, 0.25, 1 / 3, 0.5, 0.7, 0.75, 0.95, 0.999, 1.0]
SHARES = [(0,), (0.1,), (0.25,), (0.49,), (2 / 3, 0), (0, 0.975), (0.3, 0.6)]


def check(actual, expected, name, *args, **options):
    """Assert that the spans `actual` give the answers, shape and type of the reference's."""
    ask = getattr(actual, name)
    try:
        wanted = expected.answers(name, *args, **options)
    except OverflowError:
        with pytest.raises(OverflowError):
            ask(*args, **options)
        return
    if expected.each.ndim == 0 and name.endswith("kth"):
        span, gaps_first = expected.each.item(), isinstance(actual, ordstat.Stream)
        if not (gaps_first and span.is_gap()) and not all(map(span.has, np.ravel(args))):
            with pytest.raises(IndexError):
                ask(*args, **options)
            return
    got = ask(*args, **options)
    question = f"{name}{args} {options}"
    assert plain(got) == wanted, f"{question}\n     got {plain(got)}\n  wanted {wanted}"
    if got is not np.ma.masked:
        dtype = reference.result_type(name, expected.dtype, **options)
        assert np.asarray(got).dtype == dtype, f"{question} gave {got!r}, not {dtype}"
        masked = dtype.kind in "biu" and None in np.array(wanted, object)
        assert np.ma.isMaskedArray(got) == masked, f"{question} gave {got!r}"


def questions(rng, expected, *, rank=False):
    """One (name, args, options) for each statistic that suits the spans, with random arguments."""
    spans, dtype = expected.each, expected.dtype.newbyteorder("=")
    most = max((span.count() for span in spans.flat), default=0)

    def shape():
        return pick(rng, [(), (), spans.shape, spans.shape[-1:]])

    def k(lowest):
        drawn = rng.integers(lowest, most + 2, shape())
        return drawn if drawn.ndim else int(drawn)

    def q():
        choices = [*QUANTILES, rng.random(), rng.random()]
        return pick(rng, [pick(rng, choices), rng.choice(choices, rng.integers(1, 5)).tolist()])

    present = [value for span in spans.flat for value in span.values[::3]]
    thresholds = np.concatenate([np.array(present, dtype), awkward.extremes(dtype)])
    yield "count", (), {}
    yield "kth", (k(-most - 1),), {}
    yield "argkth", (k(-most - 1),), {}
    yield "median", (), {}
    yield "quantile", (q(),), {"method": pick(rng, list(reference.METHODS))}
    yield "argquantile", (q(),), {"method": pick(rng, list(reference.SELECTING))}
    yield "count_below", (rng.choice(thresholds, shape()),), {"inclusive": pick(rng, [False, True])}
    yield "iqr", (), {}
    yield "mad", (), {}
    if dtype.kind != "M":
        yield "sum_smallest", (k(0),), {}
        yield "sum_largest", (k(0),), {}
    yield "trimmed_mean", pick(rng, SHARES), {}
    if rank:
        method = pick(rng, ["average", "min", "max"])
        yield "rank", (), {"method": method, "pct": pick(rng, [False, True])}


def check_all(rng, actual, expected, *, rank=False):
    """Check every statistic."""
    for name, args, options in questions(rng, expected, rank=rank):
        check(actual, expected, name, *args, **options)


def check_call(rng, function, *args, rank=False, threads=None, **options):
    """Check every statistic of `ordstat.<function>(...)`, and say which call it was that failed."""
    expected = getattr(reference, function)(*args, **options)
    try:
        actual = getattr(ordstat, function)(*args, threads=threads, **options)
        check_all(rng, actual, expected, rank=rank)
    except BaseException as error:
        error.add_note(f"{function}(*{args!r}, threads={threads}, **{options!r})")
        raise


def same(got, wanted):
    """Assert that two results have the same shape, the same gaps and equal values."""
    assert plain(got) == plain(wanted), f"got {got!r}, wanted {wanted!r}"
