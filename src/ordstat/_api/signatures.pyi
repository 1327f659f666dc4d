# What each public call returns for each kind of container.
#
# Containers are recognised by protocols, not by their classes: the class of a library that is not
# installed would be Any, and match everything. No container fits two protocols, and there is no
# catch-all, or else a `Series[Any]` would fit two overloads and give Any. Dask's frames
# derive from Any, and so fit them all: theirs comes first.

from collections.abc import Callable, Generator, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeAlias, overload

import pandas as pd
import polars as pl
import xarray as xr
from typing_extensions import TypeVar

from ordstat._api.buckets import Buckets
from ordstat._api.ranges import Ranges
from ordstat._api.rolling import Windows
from ordstat._core.column import Array, Integers
from ordstat._hampel import Filtered

_P = ParamSpec("_P")
Source_co = TypeVar("Source_co", covariant=True, default=Any)
Values = TypeVar("Values", default=Any)
Positions = TypeVar("Positions", default=Any)
Layers = TypeVar("Layers", default=Any)

# pandas and xarray answer to any attribute's name, so these rest on arguments that differ.
class _PandasSeries(Protocol):
    def reset_index(self, *, name: str) -> object: ...

class _PandasFrame(Protocol):
    def reset_index(self, *, col_fill: str) -> object: ...

class _PandasIndex(Protocol):
    def to_frame(self, *, index: bool) -> object: ...
    def copy(self, *, name: str) -> object: ...

class _PolarsSeries(Protocol):
    def sort(self, *, in_place: bool) -> object: ...
    def shift(self, *, n: int) -> object: ...
    def rank(self, *, descending: bool) -> object: ...

class _PolarsFrame(Protocol):
    def to_dict(self, *, as_series: bool) -> object: ...

class _PolarsExpression(Protocol):
    def rank(self, *, descending: bool) -> object: ...
    def map_batches(self, function: Any, *, returns_scalar: bool) -> object: ...

class _PolarsLazyFrame(Protocol):
    def quantile(self, *, quantile: float) -> object: ...
    def map_batches(self, function: Any, *, streamable: bool) -> object: ...

class _DataArray(Protocol):
    def dropna(self, *, dim: str) -> object: ...
    def to_dataframe(self, *, name: str) -> object: ...

class _Dataset(Protocol):
    def dropna(self, *, dim: str, subset: list[str]) -> object: ...

class _DaskFrame(Protocol):
    def drop_duplicates(self, *, split_out: int) -> object: ...

class _DaskArray(Protocol):
    def rechunk(self) -> object: ...
    def astype(self, dtype: Any, /, *, casting: str) -> object: ...
    @property
    def chunks(self) -> tuple[Any, ...]: ...

_Plain: TypeAlias = Array | Sequence[Any] | Generator[Any, Any, Any]
_Pandas: TypeAlias = _PandasSeries | _PandasFrame | _PandasIndex
_Polars: TypeAlias = _PolarsSeries | _PolarsFrame
_Dask: TypeAlias = _DaskArray | _DaskFrame
_Series: TypeAlias = pd.Series[Any]
_Index: TypeAlias = pd.Index[Any]

class BuiltFrom(Generic[Source_co]): ...

class _GivesWindows(Protocol[_P]):
    @overload
    def __call__(
        self, values: _Dask, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[Any, Any, Any]: ...
    @overload
    def __call__(
        self, values: _Plain, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[Array, Integers, Array]: ...
    @overload
    def __call__(
        self, values: _PandasSeries, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[_Series, _Series, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PandasFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[pd.DataFrame, pd.DataFrame, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PandasIndex, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[_Index, _Index, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PolarsSeries, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[pl.Series, pl.Series, pl.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PolarsFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[pl.DataFrame, pl.DataFrame, pl.DataFrame]: ...
    @overload
    def __call__(
        self, values: _DataArray, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[xr.DataArray, xr.DataArray, xr.DataArray]: ...
    @overload
    def __call__(
        self, values: _PolarsExpression, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[pl.Expr, pl.Expr, pl.Expr]: ...
    @overload
    def __call__(
        self, values: _PolarsLazyFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[pl.LazyFrame, pl.LazyFrame, pl.LazyFrame]: ...
    @overload
    def __call__(
        self, values: _Dataset, *args: _P.args, **kwargs: _P.kwargs
    ) -> Windows[xr.Dataset, xr.Dataset, xr.Dataset]: ...

class _GivesFiltered(Protocol[_P]):
    @overload
    def __call__(self, values: _Plain, *args: _P.args, **kwargs: _P.kwargs) -> Filtered[Array]: ...
    @overload
    def __call__(
        self, values: _PandasSeries, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[_Series]: ...
    @overload
    def __call__(
        self, values: _PandasFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PandasIndex, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[_Index]: ...
    @overload
    def __call__(
        self, values: _PolarsSeries, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[pl.Series]: ...
    @overload
    def __call__(
        self, values: _PolarsFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[pl.DataFrame]: ...
    @overload
    def __call__(
        self, values: _DataArray, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[xr.DataArray]: ...
    @overload
    def __call__(self, values: _Dask, *args: _P.args, **kwargs: _P.kwargs) -> Filtered[Any]: ...
    @overload
    def __call__(
        self, values: _PolarsExpression, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[pl.Expr]: ...
    @overload
    def __call__(
        self, values: _PolarsLazyFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[pl.LazyFrame]: ...
    @overload
    def __call__(
        self, values: _Dataset, *args: _P.args, **kwargs: _P.kwargs
    ) -> Filtered[xr.Dataset]: ...

class _GivesRanges(Protocol[_P]):
    @overload
    def __call__(
        self, values: _Dask, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[Any, Any, Any]: ...
    @overload
    def __call__(
        self, values: _Plain, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[Array, Integers, Array]: ...
    @overload
    def __call__(
        self, values: _Pandas, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[_Series, _Series, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _Polars, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[pl.Series, pl.Series, pl.DataFrame]: ...
    @overload
    def __call__(
        self, values: _DataArray, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[xr.DataArray, xr.DataArray, xr.DataArray]: ...
    @overload
    def __call__(
        self, values: _Dataset, *args: _P.args, **kwargs: _P.kwargs
    ) -> Ranges[xr.Dataset, xr.Dataset, xr.Dataset]: ...

class _GivesBuckets(Protocol[_P]):
    @overload
    def __call__(
        self, values: _Dask, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[Any, Any, Any]: ...
    @overload
    def __call__(
        self, values: _Plain, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[Array, Integers, Array]: ...
    @overload
    def __call__(
        self, values: _PandasSeries | _PandasIndex, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[_Series, _Series, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _Polars, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[Any, Any, pl.DataFrame]: ...
    @overload
    def __call__(
        self, values: _DataArray, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[xr.DataArray, xr.DataArray, xr.DataArray]: ...
    @overload
    def __call__(
        self, values: _PandasFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[pd.DataFrame, pd.DataFrame, pd.DataFrame]: ...
    @overload
    def __call__(
        self, values: _PolarsExpression, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[pl.Expr, pl.Expr, pl.Expr]: ...
    @overload
    def __call__(
        self, values: _PolarsLazyFrame, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[pl.LazyFrame, pl.LazyFrame, pl.LazyFrame]: ...
    @overload
    def __call__(
        self, values: _Dataset, *args: _P.args, **kwargs: _P.kwargs
    ) -> Buckets[xr.Dataset, xr.Dataset, xr.Dataset]: ...

class _GivesOwnRanges(Protocol[_P]):
    @overload
    def __get__(
        self, index: BuiltFrom[_Plain], owner: Any
    ) -> Callable[_P, Ranges[Array, Integers, Array]]: ...
    @overload
    def __get__(
        self, index: BuiltFrom[_Pandas], owner: Any
    ) -> Callable[_P, Ranges[_Series, _Series, pd.DataFrame]]: ...
    @overload
    def __get__(
        self, index: BuiltFrom[_Polars], owner: Any
    ) -> Callable[_P, Ranges[pl.Series, pl.Series, pl.DataFrame]]: ...
    @overload
    def __get__(
        self, index: BuiltFrom[_DataArray], owner: Any
    ) -> Callable[_P, Ranges[xr.DataArray, xr.DataArray, xr.DataArray]]: ...

def gives_windows(function: Callable[Concatenate[Any, _P], object]) -> _GivesWindows[_P]: ...
def gives_buckets(function: Callable[Concatenate[Any, _P], object]) -> _GivesBuckets[_P]: ...
def gives_filtered(function: Callable[Concatenate[Any, _P], object]) -> _GivesFiltered[_P]: ...
def gives_ranges(function: Callable[Concatenate[Any, _P], object]) -> _GivesRanges[_P]: ...
def gives_own_ranges(function: Callable[Concatenate[Any, _P], object]) -> _GivesOwnRanges[_P]: ...
