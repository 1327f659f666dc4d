"""A call of `rolling` or its like without the values, so that it can be made again on others."""

from __future__ import annotations

import copy
import importlib
import inspect
from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from numbers import Number
from typing import Any, NamedTuple, TypeVar, cast

from ordstat._containers.container import Several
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

    def answers_rows(self, method: str) -> bool:
        """Whether this method of its query gives answers that belong to rows."""
        is_per_row = self.name == "rolling" or self.options.get("per_row", False)
        return bool(is_per_row or method == "answer_own_row")

    def with_options(self, **options: Any) -> Call:
        return Call(self.maker, self.options | options)

    def with_keys(self, change: Callable[[Any, str], Any]) -> Call:
        """With `by`, `weights` and each key of `groups` changed, given itself and that name."""
        options = dict(self.options)
        for name in ("by", "groups", "weights"):
            given: Any = options.get(name)
            if name == "groups" and _are_keys(given):
                options[name] = Several(change(each, name) for each in given)
            elif given is not None:
                options[name] = change(given, name)
        return Call(self.maker, options)

    def with_inputs(self, inputs: Sequence[Any]) -> Call:
        return self.with_keys(lambda key, _: inputs[key.number] if isinstance(key, Input) else key)

    def all_keys(self) -> list[Any]:
        """All that `with_keys` would change."""
        found: list[Any] = []
        self.with_keys(lambda given, _: found.append(given))
        return found

    def query_on(self, values: Any) -> Any:
        return self.maker(values, **self.options)._query  # noqa: SLF001

    def spans_like(self, values: Any, query: Any) -> Any:
        """Spans that check the options on these values, and leave the answers to a query."""
        spans = copy.copy(self.maker(values, **self.options))
        spans._query = query  # noqa: SLF001
        return spans


def _are_keys(given: Any) -> Any:
    """Whether `groups` is several keys. Text in it has to be names, and numbers are labels."""
    is_list = isinstance(given, list | tuple) and not isinstance(given, Input)
    return isinstance(given, Several) or (
        is_list and not all(each is None or isinstance(each, Number) for each in given)
    )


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
