"""What a statistic is, and what comes of it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ordstat._core.column import Array, Column, DType, Mask, Measure, gap_mark
from ordstat._core.units import Unit
from ordstat._engines.batch import Batch, Gaps, interpolate
from ordstat._engines.block import IntOrArray
from ordstat._inputs.arguments import integer

Primitive: TypeAlias = Literal[
    "select", "count_at_most", "ranks", "deviations", "sums", "totals", "means", "clipping"
]
"""The questions that a `Batch` answers. `select` stands for `values` and `positions`, and
`count_at_most` for `shares` too."""
Gives: TypeAlias = Literal["values", "positions", "ages", "counts", "shares", "ranks", "outliers"]
KernelGives: TypeAlias = Literal[
    "values",
    "interpolated",
    "averaged",
    "positions",
    "ages",
    "counts",
    "means",
    "ranks",
    "percent ranks",
    "signed ranks",
]
PassQuestion: TypeAlias = Literal[
    "count",
    "count at most",
    "share at most",
    "share above",
    "sum",
    "mean",
    "min",
    "max",
    "first min",
    "first max",
    "last max",
]

_MOST_PARAMETERS_IN_KEY = 128
MOST_LAYERS = 1_000_000


class Statistic:
    """A question that any batch of spans can answer.

    A statistic has one array of parameters, such as `k` or `q`. Axes of it that the spans lack
    make layers: several answers for every span, found in one pass.
    """

    title = ""
    """What the caller calls it."""
    gives: Gives = "values"
    is_of_row = False
    """Whether it compares a row with its own span, so that a bucket has an answer for each."""
    needs: tuple[Primitive, ...] = ()
    """The questions that `answer` asks for one layer, with `select` once for each rank."""
    parameters: Array = np.zeros(())
    parameters_lead = False
    """Whether all the parameters' axes come before the spans', instead of being broadcast."""
    name = ""
    """What the caller calls the parameters."""
    ignores_gaps = False
    """Whether even a span with too few values has an answer."""
    answers_empty = False
    """Whether a span of no values has one, if `min_count` allows it."""
    has_own_gaps = False
    """Whether a span with enough values can lack one, or floats can give integers with gaps."""
    counting_layers = 0
    """So many of its first layers hold counts, which take no `fill_value`."""
    takes_lowest = False
    """Whether its layers are the positions of the lowest ranks, which one pass can collect."""
    is_one_pass = False
    """Whether a layer is a count, a sum or an extreme, so that nothing has to be put in order."""
    kernel_gives: KernelGives | None = None
    """What the kernel for regular windows gives, if it can take the statistic whole.

    It can if each answer lies at a `place`, which with `share` is then all that has to be written.
    It also has counts up to `limits`, means, and the ranks of rows.
    """
    takes_weights = False
    refuses_short = False
    """Whether one single span with too few values is a mistake, which `check_single` raises."""
    is_distance = False
    """Whether its answers are distances between values."""
    is_sum = False
    mirror: Statistic | None = None
    """One that gives the same answers on values in the opposite order, and suits more kernels."""
    cache_key: Hashable = None
    """Statistics with one key have the same parameters, types and places, so they share a plan."""
    converts_parameters = False
    """Whether its parameters take the zone or the unit of the values."""

    def result_type(self, dtype: DType) -> DType:
        """The type of the answers for values of this type. Raises if there are none."""
        raise NotImplementedError

    def gap_in(self, dtype: DType) -> Any:
        """What stands in a gap among answers of this type; None for integers, which need a mask."""
        return -1 if self.gives in ("positions", "ages") else gap_mark(dtype)

    def with_unit(self, answers: Any, unit: Unit | None) -> Any:
        """Answers as quantities, unless they are of a kind that has no unit."""
        if unit is None or self.gives != "values":
            return answers
        return (unit.of_differences() if self.is_distance else unit).attach(answers)

    def given(self) -> Any:
        """The parameters as they label the layers."""
        return self.parameters

    def parameters_for(self, dtype: DType, measure: Measure) -> Array:
        """The parameters as `answer` takes them, for values of this type and measure."""
        return self.parameters

    def check_weights(self, *, are_whole: bool) -> None:
        if not self.takes_weights:
            raise ValueError(
                f"{self.title} has no meaning with weights, which serve quantile, argquantile, "
                "median, iqr, mad, mean, sum, count, share_below, winsorize, qcut and the extremes"
            )

    def check_unit_of_weights(self, unit: str) -> None:
        if unit and self.is_sum:
            raise ValueError(
                f"a sum would depend on the unit of the weights, {unit}: give bare numbers, or "
                "multiply the values by the weights"
            )

    def check_single(self, count: int) -> None:
        """Raise if it is a mistake to ask this of one single span with so many values."""

    def place(self, counts: IntOrArray, parameter: Any) -> tuple[Place, Gaps]:
        """Where one layer's answer lies in spans with so many values, and which of them lack it."""
        raise NotImplementedError

    def place_in(self, batch: Batch, parameter: Any) -> tuple[Place, Gaps]:
        """The `place` of a layer in the spans of a batch, whose values may have weights."""
        return self.place(batch.counts, parameter)

    def share(self, parameter: Any) -> float:
        """By about how much that place rises with each further value, from 0 to 1."""
        return 0

    def needs_places(self, parameter: Any) -> bool:
        """False if the kernel can do with the share: that is so for a minimum or a maximum."""
        return "select" in self.needs

    def limits(self, parameter: Any, dtype: DType) -> Column | None:
        """For a kernel that gives counts: the highest values that count, if there always is one."""
        return None

    def pass_for(self, parameter: Any) -> PassQuestion:
        """What `is_one_pass` asks of a pass for one layer."""
        is_highest = self.share(parameter) == 1
        if self.gives == "positions":
            return "last max" if is_highest else "first min"
        return "max" if is_highest else "min"

    def answer(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        """Fill a row of `outs` for each layer, and say where each has gaps beyond the batch's.

        A layer's parameter is one scalar for all the spans, or an array with one for each.
        """
        if self.is_one_pass and batch.finds_extremes:
            return self._answer_extremes(batch, parameters, outs)
        ranks: list[Any] = []
        found: list[Array] = []
        gaps, pending = [], []
        for layer, parameter in enumerate(parameters):
            (place, lacking), out = self.place_in(batch, parameter), outs[layer]
            gaps.append(lacking)
            is_final = self.kernel_gives != "interpolated" or (
                place.is_one_rank() and out.dtype == batch.dtype
            )
            low = high = out if is_final else np.empty(batch.size, batch.dtype)
            ranks.append(place.low)
            found.append(low)
            if not place.is_one_rank():
                high = np.empty(batch.size, batch.dtype)
                ranks.append(place.high)
                found.append(high)
            if not is_final:
                pending.append((low, high, place.fraction, out))
        (batch.positions if self.gives == "positions" else batch.values)(ranks, found)
        for low, high, fraction, out in pending:
            interpolate(low, high, fraction, out)
        return gaps

    def _answer_extremes(self, batch: Batch, parameters: list[Any], outs: Array) -> list[Gaps]:
        positions = self.gives == "positions"
        for parameter, out in zip(parameters, outs, strict=True):
            found = (
                out if positions or out.dtype == batch.dtype else np.empty(len(out), batch.dtype)
            )
            batch.extremes(found, highest=self.share(parameter) == 1, positions=positions)
            if found is not out:
                out[:] = found
        return [batch.counts == 0] * len(outs)

    def _cache_key_of(self, *options: Hashable) -> Hashable:
        """A `cache_key` from the class, the parameters and these options."""
        parameters = self.parameters
        if parameters.size > _MOST_PARAMETERS_IN_KEY:
            return None
        return type(self).__name__, parameters.shape, parameters.tobytes(), *options


def count_of_layers(given: Any, name: str, *, at_least: int) -> int:
    """An argument that says how many ranks are asked of each span."""
    count = integer(given, name, at_least=at_least)
    if count > MOST_LAYERS:
        raise ValueError(f"{name} can be at most {MOST_LAYERS:,}, not {count:,}")
    return count


class Place(NamedTuple):
    """An answer lies `fraction` of the way from the value of rank `low` to that of `high`."""

    low: Any
    """One rank for all spans, an array of them, or with weights a `Share`."""
    high: Any
    fraction: float | Array = 0.0

    def is_one_rank(self) -> bool:
        return self.low is self.high


class Result:
    """Answers with NaN, NaT or -1 in their gaps, or else, for integers, a mask of them."""

    __slots__ = ("are_indices", "gaps", "values")

    def __init__(self, values: Array, gaps: Mask | None = None, are_indices: bool = False) -> None:
        self.values, self.gaps = values, gaps
        self.are_indices = are_indices
        """Whether they are positions or counts, of which a single one is a Python int."""

    def map(self, move: Callable[[Array], Array]) -> Result:
        """With the answers and their gaps moved in the same way."""
        gaps = None if self.gaps is None else move(self.gaps)
        return Result(
            move(self.values), gaps if gaps is not None and gaps.any() else None, self.are_indices
        )

    def layer(self, number: int) -> Result:
        return self.map(lambda array: array[number, ...])

    def plain(self) -> Any:
        """As NumPy has them: an array, a masked array or, for one answer, a scalar."""
        if self.values.ndim:
            return self.values if self.gaps is None else np.ma.MaskedArray(self.values, self.gaps)
        if self.gaps is not None:
            return np.ma.masked
        return int(self.values) if self.are_indices else self.values[()]


class PerSpan(NamedTuple):
    """A statistic whose parameter may differ among spans and columns, so that it is made late.

    The parameter may first have to be matched by label, computed, or cut into chunks.
    """

    make: Callable[[Any], Statistic]
    parameter: Any
    name: str
    """What the caller calls the parameter."""


class Field(NamedTuple):
    """One named part of an answer: all that a statistic gives, or one layer of it."""

    statistic: Statistic
    layer: int | None = None
    derive: Callable[[Column, Array], Array] | None = None
    """Makes the field from the values and all the layers, for windows with an answer each row."""
    like: Statistic | None = None
    """A statistic whose unit and attributes it has, if not those of its own."""
    convert: Callable[[Array], Array] | None = None
    """Gives the layer another type, entry by entry. The array may be lazy."""


class Fields(NamedTuple):
    """Several answers at once. A statistic that several fields share is evaluated only once."""

    fields: dict[str, Field]
    is_table: bool
    """Whether they come back as one frame or dict, as from `agg`, or else as a tuple."""

    @property
    def statistics(self) -> list[Statistic]:
        return list(dict.fromkeys(field.statistic for field in self.fields.values()))


Question: TypeAlias = Statistic | PerSpan | Fields
"""All that can be asked of spans."""
Named: TypeAlias = dict[str, tuple[Statistic, list[Result]]]
"""For each field's name, a statistic of its kind, and its result for each column."""


def statistics_in(question: Question) -> list[Statistic]:
    """Those that a question needs. One that is made late has 0 for its parameter."""
    if isinstance(question, PerSpan):
        return [question.make(0)]
    return question.statistics if isinstance(question, Fields) else [question]


def is_of_own_row(question: Question) -> bool:
    """Whether it asks where each row lies in its own span, as `rank` does."""
    if isinstance(question, Fields):
        return any(field.statistic.is_of_row for field in question.fields.values())
    return isinstance(question, Statistic) and question.is_of_row
