"""Many series of a few values each, which have a kernel of their own."""

import numpy as np
import pytest

import ordstat
from ordstat import compat
from tests.awkward import PATTERNS, pick, seeded
from tests.compat.draws import NUMBERS, assert_same, draw, with_warnings


def test_stacks_of_every_depth_give_the_values_of_a_stable_sort(every_path):
    rng = seeded("stacks", every_path)
    for length in [*range(1, 67), *rng.integers(1, 9, 60)]:
        others = pick(rng, [(17,), (130,), (300,), (3, 70), (70, 1, 3)])
        dtype = np.dtype(pick(rng, ["f8", "f8", "f4", "f4", "m8[s]", *NUMBERS]))
        a = draw(rng, (length, *others), dtype, PATTERNS)
        if dtype.kind == "f" and rng.random() < 0.5:
            a = np.where(rng.random(a.shape) < 0.4, rng.choice([0.0, -0.0], a.shape), a).astype(
                dtype
            )
        policy, fewest = pick(rng, ["omit", "propagate"]), pick(rng, [1, 1, length // 2 + 1])
        spans = ordstat.along(a, 0, nan_policy=policy, min_count=fewest)
        found = np.ma.getdata(spans.quantile([0.3, 0.5, 1], "lower"))
        counts = (a == a).sum(axis=0)
        ranks = np.multiply.outer([0.3, 0.5, 1], np.maximum(counts - 1, 0)).astype(int)
        expected = np.take_along_axis(np.sort(a.astype(dtype), 0, kind="stable"), ranks, 0)
        has_answer = counts >= (length if policy == "propagate" else fewest)
        assert found[:, has_answer].tobytes() == expected[:, has_answer].tobytes(), a.shape
        assert (found != found)[:, ~has_answer].all()


@pytest.mark.parametrize("length", [2, 5, 13, 40, 64, 100])
@pytest.mark.parametrize("order", "CF")
def test_whole_regions_may_have_no_values(length, order, every_path):
    a = np.asarray(seeded("regions").normal(size=(length, 900)), order=order)
    a[:, 100:700] = a[0, ::7] = np.nan
    for name, q in ("nanmedian", ()), ("nanquantile", ([0.1, 0.6],)):
        assert_same(*(with_warnings(getattr(x, name), a, *q, 0)[0] for x in (compat, np)))
    with pytest.raises(ValueError, match="is missing"):
        ordstat.along(a[:, 100:700], 0, nan_policy="raise").median()
