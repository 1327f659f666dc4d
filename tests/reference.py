"""The slow, obvious reference: list each span's entries, sort them, and read the answer off.

Values are Python ints and floats (times are their ticks), and None is a missing value or a gap.
Nothing here comes from ordstat, and NumPy only holds, broadcasts and rounds.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

# Each method's place among n sorted values, from 0, in the floating-point steps that NumPy takes.
SELECTING = {
    "lower": lambda n, q: math.floor((n - 1) * q),
    "higher": lambda n, q: math.ceil((n - 1) * q),
    "nearest": lambda n, q: round((n - 1) * q),
    "inverted_cdf": lambda n, q: math.ceil(n * q - 1),
    "closest_observation": lambda n, q: round(n * q) - 1,
}
INTERPOLATING = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": lambda n, q: (math.floor((n - 1) * q) + math.ceil((n - 1) * q)) / 2,
    "averaged_inverted_cdf": lambda n, q: math.ceil(n * q - 1) + ((n * q - 1) % 1 == 0) / 2,
    "interpolated_inverted_cdf": lambda n, q: plotting_place(n, q, 0, 1),
    "hazen": lambda n, q: plotting_place(n, q, 1 / 2, 1 / 2),
    "weibull": lambda n, q: plotting_place(n, q, 0, 0),
    "median_unbiased": lambda n, q: plotting_place(n, q, 1 / 3, 1 / 3),
    "normal_unbiased": lambda n, q: plotting_place(n, q, 3 / 8, 3 / 8),
}
METHODS = SELECTING | INTERPOLATING


def plotting_place(n, q, alpha, beta):
    return n * q + (alpha + q * (1 - alpha - beta)) - 1


def plain(array):
    """Nested lists of Python numbers, with None for whatever is missing."""
    data, missing = np.ma.getdata(array), np.ma.getmaskarray(array)
    if data.dtype.kind in "fmM":
        missing = missing | np.isnan(data)
    if data.dtype.kind in "mM":
        data = data.astype(np.int64)
    return np.where(missing, None, data.astype(object)).tolist()


def between(low, high, fraction, *, ticks=False):
    """NumPy's interpolation from the nearer end, with infinities and without overflow."""
    if fraction == 0 or low == high:
        return low
    if math.isinf(low) or math.isinf(high):
        return low + high
    gap = float(high - low)
    if math.isinf(gap):
        return 2 * between(low / 2, high / 2, fraction)
    start, move = (low, gap * fraction) if fraction < 0.5 else (high, -gap * (1 - fraction))
    return start + int(move) if ticks else min(max(start + move, float(low)), float(high))


def distance(a, b):
    return 0 if a == b else abs(a - b)


def exact_sum(values):
    infinities = [value for value in values if math.isinf(value)]
    return sum(infinities) if infinities else sum(map(Fraction, values))


def rounded(number, dtype):
    """The number as `dtype` holds it, by way of float64 for floats."""
    if number is None or number != number:
        return None
    if dtype.kind != "f":
        low, high = (0, 2**64) if dtype.kind == "u" else (-(2**63) + (dtype.kind in "mM"), 2**63)
        if not low <= int(number) < high:
            raise OverflowError(f"{number} does not fit {dtype}")
        return int(number)
    try:
        number = float(number)
    except OverflowError:
        number = math.inf if number > 0 else -math.inf
    with np.errstate(over="ignore"):
        return float(dtype.type(number))


@dataclass
class Span:
    """One span: its (value, position) entries in their order, and its row's own value."""

    entries: list
    dtype: np.dtype
    min_count: int = 1
    nan_policy: str = "omit"
    own: object = None

    @cached_property
    def ordered(self):
        """The entries that are not missing, by value. Python's sort keeps ties in their order."""
        return sorted((entry for entry in self.entries if entry[0] is not None), key=lambda e: e[0])

    @cached_property
    def values(self):
        return [value for value, _ in self.ordered]

    def is_gap(self):
        spoiled = self.nan_policy == "propagate" and self.count() < len(self.entries)
        return spoiled or self.count() < self.min_count

    def answer(self, name, *args, **options):
        needs_values = name not in ("count_below", "sum_smallest", "sum_largest")
        if name != "count" and (self.is_gap() or (needs_values and not self.values)):
            return -1 if name.startswith("arg") else None
        return getattr(self, name)(*args, **options)

    def count(self):
        return len(self.values)

    def has(self, k):
        return -self.count() <= k < self.count()

    def kth(self, k):
        return self.values[k] if self.has(k) else None

    def argkth(self, k):
        return self.ordered[k][1] if self.has(k) else -1

    def place(self, q, method):
        return min(max(METHODS[method](self.count(), q), 0), self.count() - 1)

    def quantile(self, q, method="linear"):
        place = self.place(q, method)
        low, high = self.values[math.floor(place)], self.values[math.ceil(place)]
        return between(low, high, place % 1, ticks=self.dtype.kind in "mM")

    def argquantile(self, q, method="lower"):
        return self.argkth(self.place(q, method))

    def median(self):
        return self.quantile(0.5)

    def count_below(self, value, inclusive=False):
        return sum(each < value or (inclusive and each == value) for each in self.values)

    def iqr(self):
        """Integers are first moved near to zero, where floats hold them best."""
        origin = self.quantile(0.25, "lower") if self.dtype.kind in "biu" else 0
        moved = Span([(value - origin, at) for value, at in self.ordered], self.dtype)
        low, high = moved.quantile(0.25), moved.quantile(0.75)
        return distance(low, high) if self.dtype.kind in "mM" else distance(float(low), float(high))

    def mad(self):
        def middle(values):
            low, high = values[(len(values) - 1) // 2], values[len(values) // 2]
            return between(low, high, 0.5) if self.dtype.kind == "f" else Fraction(low + high, 2)

        centre = middle(self.values)
        if centre != centre:
            return None
        return middle(sorted(distance(value, centre) for value in self.values))

    def sum_smallest(self, k):
        return exact_sum(self.values[:k]) if k <= self.count() else None

    def sum_largest(self, k):
        return exact_sum(self.values[::-1][:k]) if k <= self.count() else None

    def trimmed_mean(self, lower, upper=None):
        count, upper = self.count(), lower if upper is None else upper
        kept = self.values[math.floor(lower * count) : count - math.floor(upper * count)]
        return exact_sum(kept) / len(kept) if kept else None

    def rank(self, method="average", pct=False):
        if self.own is None:
            return None
        first, last = self.count_below(self.own) + 1, self.count_below(self.own, inclusive=True)
        rank = {"min": first, "max": last, "average": (first + last) / 2}[method]
        return rank / self.count() if pct else rank


def result_type(name, dtype, method="linear", **_):
    """The type of a statistic's answers, for values of `dtype`."""
    dtype = dtype.newbyteorder("=")
    if name in ("count", "count_below", "argkth", "argquantile"):
        return np.dtype(np.int64)
    if name == "kth" or (name == "quantile" and method in SELECTING):
        return dtype
    if name in ("sum_smallest", "sum_largest"):
        return np.dtype({"b": "i8", "i": "i8", "u": "u8", "f": "f8"}.get(dtype.kind, dtype))
    if name == "rank" or dtype.kind in "biu":
        return np.dtype(np.float64)
    return np.dtype(dtype.str.replace("M", "m")) if name in ("iqr", "mad") else dtype


@dataclass
class Spans:
    """An array of `Span` objects over values of `dtype`."""

    each: np.ndarray
    dtype: np.dtype

    def answers(self, name, *args, **options):
        """Every span's answer, as nested lists. A list of q adds an axis; k and value broadcast."""
        if name.endswith("quantile") and np.ndim(args[0]):
            return [self.answers(name, q, **options) for q in args[0]]
        dtype = result_type(name, self.dtype, **options)

        def answer(span, *args):
            return rounded(span.answer(name, *args, **options), dtype)

        args = [np.array(plain(arg), object).reshape(np.shape(arg)) for arg in args]
        with np.errstate(all="ignore"):
            answers = np.frompyfunc(answer, 1 + len(args), 1)(self.each, *args)
        return np.array(answers, object).tolist()


def ranges(values, starts, stops, **rules):
    values = np.asanyarray(values)
    entries = [(value, position) for position, value in enumerate(plain(values))]
    cut = np.frompyfunc(lambda start, stop: Span(entries[start:stop], values.dtype, **rules), 2, 1)
    return Spans(np.array(cut(starts, stops), object), values.dtype)


def between_coordinates(values, by, starts, stops):
    """The rows with start <= by < stop, in the order of `by` and then of the input."""
    items, at = plain(values), coordinates(by)
    rows = sorted((row for row in range(len(at)) if at[row] is not None), key=at.__getitem__)
    spans = [
        Span([(items[row], row) for row in rows if start <= at[row] < stop], values.dtype)
        for start, stop in zip(coordinates(starts), coordinates(stops), strict=True)
    ]
    return Spans(np.array(spans, object), values.dtype)


def coordinates(array):
    """Exact numbers along one scale: times are nanoseconds, whatever their unit."""
    array, scale = np.asanyarray(array), 1
    if array.dtype.kind in "mM":
        unit, ticks = np.datetime_data(array.dtype)
        scale = int(np.timedelta64(ticks, unit) // np.timedelta64(1, "ns"))
    return [None if at is None else Fraction(at) * scale for at in plain(array)]


def padded(place, size, edges):
    """The place that stands in for one outside 0..size-1, as in scipy.ndimage. None is `cval`."""
    while not 0 <= place < size:
        if edges == "constant":
            return None
        if edges == "nearest" or size == 1:
            place = 0 if place < 0 else size - 1
        elif edges == "wrap":
            place %= size
        elif edges == "reflect":
            place = -1 - place if place < 0 else 2 * size - 1 - place
        else:
            place = -place if place < 0 else 2 * size - 2 - place
    return place


def row_reach(window, center=False):
    """How many rows a window takes before and after its own."""
    if isinstance(window, tuple):
        return window
    return (window // 2, (window - 1) // 2) if center else (window - 1, 0)


def row_window(row, peers, window, center=False, edges="shrink"):
    """The rows in a window over the rows `peers`, or None where `valid` leaves the window out."""
    before, after = row_reach(window, center)
    first, stop = peers.index(row) - before, peers.index(row) + after + 1
    if edges == "valid" and (first < 0 or stop > len(peers)):
        return None
    if edges in ("shrink", "valid"):
        return peers[max(first, 0) : max(stop, 0)]
    places = (padded(place, len(peers), edges) for place in range(first, stop))
    return [-1 if place is None else peers[place] for place in places]


def coordinate_window(row, peers, at, window, center=False, closed="right", duplicates="together"):
    """The rows among `peers` whose coordinate `at` lies in the row's window."""
    if isinstance(window, tuple):
        (before,), (after,), closed = coordinates([window[0]]), coordinates([window[1]]), "both"
    else:
        (length,) = coordinates([window])
        before, after = (length / 2, length / 2) if center else (length, 0)
    low, high = at[row] - before, at[row] + after
    ends = {"right": [high], "left": [low], "both": [low, high], "neither": []}[closed]
    rows = [peer for peer in peers if low < at[peer] < high or at[peer] in ends]
    if duplicates == "arrival":
        rows = [peer for peer in rows if (at[peer], peer) <= (at[row], row)]
    return sorted(rows, key=at.__getitem__)


NO_WINDOW = ()  # of a row without a time or a group, which gets no answer even with min_count=0


def windows(size, window, by, groups, **options):
    """Each answered row with the rows of its window. A `cval` pad is row -1."""
    labels = [0] * size if groups is None else np.ma.asarray(groups).tolist()
    at = [0] * size if by is None else coordinates(by)
    members = {}
    for row, label in enumerate(labels):
        if label is not None and label == label and at[row] is not None:
            members.setdefault(label, []).append(row)
    for row, label in enumerate(labels):
        peers = members.get(label, [])
        if row not in peers:
            rows = None if options.get("edges") == "valid" else NO_WINDOW
        elif by is None:
            rows = row_window(row, peers, window, **options)
        else:
            rows = coordinate_window(row, peers, at, window, **options)
        if rows is not None:
            yield row, rows


def rolling(
    values,
    window,
    *,
    by=None,
    groups=None,
    min_count=None,
    cval=0,
    step=1,
    axis=-1,
    nan_policy="omit",
    **options,
):
    lines = np.moveaxis(np.asanyarray(values), axis, -1)
    if min_count is None:
        min_count = sum(row_reach(window)) + 1 if by is None else 1
    answered = list(windows(lines.shape[-1], window, by, groups, **options))[::step]
    spans = np.empty((*lines.shape[:-1], len(answered)), object)
    for line in np.ndindex(lines.shape[:-1]):
        items = [*plain(lines[line]), plain(cval)]
        for place, (row, rows) in enumerate(answered):
            entries = [(items[position], position) for position in rows]
            needed = 1 if rows is NO_WINDOW else min_count
            spans[*line, place] = Span(entries, lines.dtype, needed, nan_policy, items[row])
    return Spans(np.moveaxis(spans, -1, axis), lines.dtype)


def expanding(values, *, min_count=1, **options):
    return rolling(values, np.size(values) + 1, min_count=min_count, **options)
