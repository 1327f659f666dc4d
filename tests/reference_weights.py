"""The reference with weights, which are added as exact fractions."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import accumulate

import numpy as np

from tests.reference import METHODS, OUTERMOST, Span, exact_sum, plain

SCALE_FREE = ("inverted_cdf", "averaged_inverted_cdf")
UNWEIGHTED = (
    "kth",
    "argkth",
    "count_below",
    "sum_smallest",
    "sum_largest",
    "trimmed_mean",
    "rank",
    "robust_zscore",
    "sigma_clip",
    *OUTERMOST,
)


def is_whole(weight):
    return weight is None or (weight % 1 == 0 and weight < 2**64)


def is_short(text):
    """The tests' weights have very few digits or very many, so any limit between them will do."""
    return len(text.partition(".")[2]) <= 9 and len(text.replace(".", "").lstrip("0")) <= 4


def share_of(total, q, may_round):
    """`q` times a total weight: rounded if it may be and the total is a float64, or else exact."""
    if may_round and total < 2**1023 and float(total) == total:
        return Fraction(float(total) * q)
    written = f"{q:.9f}"
    return total * Fraction(written if float(written) == q else q)


def reached(totals, q, may_round=False):
    """The first place whose running total reaches the share `q`, and the first to pass it."""
    share = share_of(totals[-1], q, may_round)
    return bisect_left(totals, share), min(bisect_right(totals, share), len(totals) - 1)


@dataclass
class WeightedSpan(Span):
    """Its entries are (value, position, weight). Those of weight 0 are counted, but not ordered."""

    weight_type: type = np.float64

    @cached_property
    def whole(self):
        return all(is_whole(weight) for _, _, weight in self.entries)

    @cached_property
    def decimals(self):
        """Each weight as it is written, if all are short decimals and some is no float exactly."""
        weights = {weight or 0 for _, _, weight in self.entries}
        texts = {x: np.format_float_positional(self.weight_type(x), trim="-") for x in weights}
        if not all(map(is_short, texts.values())):
            return None
        written = {weight: Fraction(text) for weight, text in texts.items()}
        return written if any(key != value for key, value in written.items()) else None

    @cached_property
    def ordered(self):
        present = (entry for entry in self.entries if entry[0] is not None and entry[2] > 0)
        return sorted(present, key=lambda entry: entry[0])

    @cached_property
    def values(self):
        return [value for value, _, _ in self.ordered]

    @cached_property
    def weights(self):
        read = self.decimals.get if self.decimals else Fraction
        return [read(weight) for _, _, weight in self.ordered]

    @cached_property
    def totals(self):
        return list(accumulate(self.weights))

    def count(self):
        return sum(value is not None for value, _, _ in self.entries)

    def place(self, q, method):
        """As an entry and a fraction of the way to the next; exact, so that no bit is lost."""
        if method in SCALE_FREE:
            low, high = reached(self.totals, q, not self.decimals)
            return low if method == "inverted_cdf" else Fraction(low + high, 2)
        repeats = int(self.totals[-1])
        place = min(max(METHODS[method](repeats, q), 0), repeats - 1)
        low, high = (bisect_right(self.totals, at) for at in (math.floor(place), math.ceil(place)))
        return low if low == high else low + Fraction(place % 1)

    def median(self):
        return self.quantile(0.5, "linear" if self.whole else "averaged_inverted_cdf")

    def iqr(self):
        return super().iqr("linear" if self.whole else "averaged_inverted_cdf")

    def middle(self, numbers):
        numbers, weights = zip(*sorted(zip(numbers, self.weights, strict=True)), strict=True)
        low, high = reached(list(accumulate(weights)), 0.5)
        return self.halfway(numbers[low], numbers[high])

    def share_below(self, value, inclusive=False):
        return sum(self.weights[: self.count_below(value, inclusive)]) / self.totals[-1]

    def sum(self):
        if not self.values:
            return None if self.count() else 0
        if math.isinf(self.min()) or math.isinf(self.max()):
            return exact_sum(self.values)
        pairs = zip(self.values, self.weights, strict=True)
        return sum(Fraction(value) * weight for value, weight in pairs)

    def mean(self):
        return self.sum() / self.totals[-1]


def weighted(make, values, *args, weights=None, **options):
    """The spans that `make` gives, each paired with the same span of the weights."""
    spans = make(values, *args, **options)
    if weights is None:
        return spans
    weights, shape = np.asanyarray(weights), np.shape(values)
    whole = all(map(is_whole, plain(weights.ravel())))
    kind = weights.dtype.type if weights.dtype.kind == "f" else np.float64
    if weights.shape != shape:
        weights = weights[np.indices(shape)[options.get("axis", -1)]]

    def paired(span, of_weights):
        entries = [
            (None if weight is None else value, position, weight)
            for (value, position), (weight, _) in zip(span.entries, of_weights.entries, strict=True)
        ]
        own = None if of_weights.own is None else span.own
        rules = span.min_count, span.nan_policy
        return WeightedSpan(entries, span.dtype, *rules, own, span.own_place, kind)

    def with_weights(spans, of_weights):
        each = np.array(np.frompyfunc(paired, 2, 1)(spans.each, of_weights.each), object)
        by_row = spans.by_row and with_weights(spans.by_row, of_weights.by_row)
        return replace(spans, each=each, by_row=by_row)

    refused = {name: (name, "weights") for name in UNWEIGHTED}
    if not whole:
        refused |= {method: ("inverted_cdf",) for method in METHODS if method not in SCALE_FREE}
        if spans.dtype.kind != "f":
            refused["sum"] = ("float",)
    refused |= {name: (name,) for name in spans.refused}  # either reason will do
    return replace(with_weights(spans, make(weights, *args, **options)), refused=refused)
