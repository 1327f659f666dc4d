"""A call of `rolling` or its like without the values, so that it can be made again on others."""

from __future__ import annotations

import copy
import importlib
import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce, wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from ordstat._containers.container import Several
from ordstat._deferred.query import Question, pick_from
from ordstat._query import Query
from ordstat._spans.options import lengths_in
from ordstat._values.durations import is_duration_type, read_duration
from ordstat._values.words import refuse_their_words

_Maker = TypeVar("_Maker", bound=Callable[..., Any])

_KINDS = {
    ("polars", "Expr"): "polars",
    ("polars", "LazyFrame"): "polars",
    ("xarray", "Dataset"): "dataset",
    ("dask", "DataFrame"): "dask_frame",
    ("dask", "Series"): "dask_frame",
}
"""For a library's class, our module whose `defer(call, values)` makes its spans."""


class Input(NamedTuple):
    """Stands for a series that a task is given beside the values, which are its input 0."""

    number: int


class Call(NamedTuple):
    maker: Callable[..., Any]
    options: dict[str, Any]
    """Those that the caller gave."""

    @property
    def name(self) -> str:
        return self.maker.__name__

    @property
    def length(self) -> Any:
        """Of a bin, or else of a window."""
        return self.options.get("every", self.options.get("window"))

    @property
    def lengths(self) -> list[Any]:
        """Those of its bins and its windows."""
        given = (self.options.get(name) for name in ("every", "window"))
        return [each for length in given if length is not None for each in lengths_in(length)]

    def taking_as_clear(self, chosen: Callable[[Any], bool] = is_duration_type) -> Call:
        """For only a part of the times, which must not make the chosen durations seem unclear."""

        def read(given: Any) -> Any:
            if isinstance(given, tuple | list):
                return tuple(map(read, given))
            return read_duration(given, "window") if chosen(given) else given

        names = [name for name in ("every", "window") if name in self.options]
        return self.with_options(**{name: read(self.options[name]) for name in names})

    def answers_rows(self, method: str) -> bool:
        """Whether this method of its query gives answers that belong to rows."""
        is_per_row = self.name == "rolling" or self.options.get("per_row", False)
        return bool(is_per_row or method == "answer_own_row")

    def with_options(self, **options: Any) -> Call:
        return self._replace(options=self.options | options)

    def without(self, *names: str) -> Call:
        return self._replace(options={k: v for k, v in self.options.items() if k not in names})

    def with_several_keys(self, is_name: Callable[[Any], bool]) -> Call:
        """With `groups` marked as several keys, if it is a list of distinct names, or of columns.

        Any other list is one label for each row. Their number is not known yet, and cannot tell.
        """
        given = self.options.get("groups")
        if not isinstance(given, list | tuple):
            return self
        names = [each for each in given if each is None or np.isscalar(each)]
        are_names = len(set(names)) == len(names) and any(map(is_name, names))
        is_several = are_names or len(names) < len(given)
        return self.with_options(groups=Several(given)) if is_several else self

    def with_keys(self, change: Callable[[Any, str], Any]) -> Call:
        """With `by`, `weights` and each key of `groups` changed, given itself and that name."""
        changed = {
            name: Several(change(each, name) for each in given)
            if isinstance(given, Several)
            else change(given, name)
            for name in ("by", "groups", "weights")
            if (given := self.options.get(name)) is not None
        }
        return self.with_options(**changed)

    def all_keys(self) -> list[Any]:
        """All that `with_keys` would change."""
        found: list[Any] = []
        self.with_keys(lambda given, _: found.append(given))
        return found

    def spans_on(self, values: Any) -> Any:
        return self.maker(values, **self.options)

    def query_on(self, values: Any, picks: tuple[Any, ...] = ()) -> Any:
        return reduce(pick_from, picks, self.spans_on(values)._query)  # noqa: SLF001

    def spans_like(self, values: Any, query: Any) -> Any:
        """Spans that check the options on these values, and leave the answers to a query."""
        spans = copy.copy(self.spans_on(values))
        spans._query = query  # noqa: SLF001
        return spans


class Request(NamedTuple):
    """All that a task needs but the data: the call, what was picked from it, and what was asked."""

    call: Call
    picks: tuple[Any, ...]
    question: Question

    def with_arguments(self, change: Callable[[Any, str], Any]) -> Request:
        """With the keys changed, and the parameter too."""
        call, picks, question = self
        if question.name:
            question = question._replace(parameter=change(question.parameter, question.name))
        return Request(call.with_keys(change), picks, question)

    def split(self, values: Any, kind: type) -> tuple[Request, list[Any]]:
        """With an `Input` for each lazy argument, and then the values and those arguments."""
        inputs = [values]

        def note(given: Any, name: str) -> Any:
            if not isinstance(given, kind):
                return given
            inputs.append(given)
            return Input(len(inputs) - 1)

        return self.with_arguments(note), inputs

    def answer(self, inputs: Sequence[Any], change: Callable[[Query], Query]) -> tuple[Any, Any]:
        """The answers for the data of those inputs, from a changed query; and their labels."""
        call, picks, question = self.with_arguments(
            lambda given, _: inputs[given.number] if isinstance(given, Input) else given
        )
        query = call.query_on(inputs[0], picks)
        return question.put_to(query.changed(change)), query.labels


def maker(function: _Maker) -> _Maker:
    """Lets a maker of spans take expressions, lazy frames and Datasets, by calling it later."""

    @wraps(function)
    def make(values: Any, *arguments: Any, **options: Any) -> Any:
        if options:
            refuse_their_words(function, options)
        kind: type = type(values)
        if not (module := _module_for(kind)):
            return function(values, *arguments, **options)
        given = inspect.signature(function).bind(values, *arguments, **options).arguments
        del given["values"]
        return module.defer(Call(make, given), values)

    return cast("_Maker", make)


@lru_cache(maxsize=256)
def _module_for(kind: type) -> Any:
    names = ((str(base.__module__).partition(".")[0], base.__name__) for base in kind.__mro__)
    module = next((_KINDS[name] for name in names if name in _KINDS), None)
    return module and importlib.import_module(f"{__package__}.{module}")
