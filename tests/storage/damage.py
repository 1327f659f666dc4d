"""Files that are damaged under their checksums, which only a kernel's own care can survive."""

import contextlib
import copy
import warnings

import numpy as np

import ordstat
from ordstat._storage import index_file
from tests import awkward
from tests.awkward import pick

REFUSALS = ArithmeticError, IndexError, TypeError, ValueError
ODD = [None, -1, 0, 1, 2**31, 2**64, 0.5, "", "x", "Nowhere/Land", [], {}, (), [[1]], {"unit": "x"}]


def some_index(rng):
    size = pick(rng, [0, 1, 63, 64, 65, 300, 1024, 4097, 20_000])
    options = {}
    if rng.random() < 0.3:
        options["by"] = rng.integers(0, 50, size)
        if rng.random() < 0.7:
            options["groups"] = rng.choice(["a", "b", "c"], size)
    if rng.random() < 0.15:
        options["weights"] = rng.integers(0, 4, size) * pick(rng, [1, 0.3])
    elif "by" in options and rng.random() < 0.4:
        edges = np.append(0, options["by"].cumsum()) * pick(rng, [1, 0.1])
        options |= {"by": edges[:-1], "until": edges[1:]}
    return ordstat.Index(awkward.array(rng, size), **options)


def places_in(item):
    """Every (container, key) under this one."""
    for key in item if isinstance(item, dict) else range(len(item)):
        yield item, key
        if isinstance(item[key], dict | list):
            yield from places_in(item[key])


def spoiled(rng, array):
    if array.dtype == object or not array.size or rng.random() < 0.1:
        return pick(rng, [array[1:], array[::-1], np.zeros(len(array), pick(rng, "?Bdlq"))])
    array = array.copy()
    words = array.view(np.uint32 if array.nbytes % 4 == 0 else np.uint8)
    at = rng.integers(0, len(words), pick(rng, [1, 8, len(words) // 8 + 1, 3 * len(words)]))
    noise = rng.integers(0, pick(rng, [2, 2 * len(array), 2**32]), len(at))
    words[at] = pick(rng, [noise, noise, ~noise, words[at[::-1]]]).astype(words.dtype)
    return array


def write_damaged(rng, path):
    some_index(rng).save(path)
    state = copy.deepcopy(index_file.read(path, mapped=False))
    for _ in range(pick(rng, [1, 1, 2, 4])):
        places = list(places_in(state))
        arrays = [(x, key) for x, key in places if isinstance(x[key], np.ndarray)]
        trees = [(x, key) for x, key in arrays if key == "words"]
        holder, key = pick(rng, pick(rng, [trees, trees, arrays, places]) or places)
        is_array = isinstance(holder[key], np.ndarray) and rng.random() < 0.95
        holder[key] = spoiled(rng, holder[key]) if is_array else copy.deepcopy(pick(rng, ODD))
    index_file.write(path, state, 1)


def ask_everything(rng, index):
    """The answers mean nothing. They only have to come."""
    starts, stops = np.sort(rng.integers(0, len(index) + 1, (2, 70)), axis=0)
    makers = [
        lambda: index.ranges(starts, stops),
        lambda: index[:],
        lambda: index[int(starts[0]) : int(stops[0])],
        lambda: index.between([0, 9], [40, 99]),
        lambda: index.between([0, 9], [40, 99], groups=["a", "c"]),
    ]
    questions = [(name, ()) for name in ("count", "median", "argmax", "mad", "iqr", "mean")]
    questions += [("trimmed_mean", (0.1,)), ("sum_largest", (3,)), ("count_below", (1,))]
    questions += [("argkth", (-1,)), ("quantile", (float(rng.random()),))]
    for make in makers:
        for name, arguments in questions:
            with contextlib.suppress(*REFUSALS), warnings.catch_warnings(action="ignore"):
                getattr(make(), name)(*arguments)


def trial(rng, path):
    """Whether a damaged file opened. If it does not, it has to say so with a ValueError."""
    write_damaged(rng, path)
    try:
        index = ordstat.Index.load(path, mmap=False)  # the sanitizers cannot watch a mapping
    except ValueError:
        return False
    ask_everything(rng, index)
    return True
