# What each public call returns for each kind of container.
#
# Containers are recognised by protocols, not by their classes: the class of a library that is not
# installed would be Any, and match everything. No container fits two protocols, and there is no
# catch-all, or else a `Series[Any]` would fit two overloads and give Any. Dask's frames
# derive from Any, and so fit them all: theirs comes first.

from collections.abc import Callable, Generator, Sequence
from typing import Any, Concatenate, Generic, Never, ParamSpec, Protocol, TypeAlias, overload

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

# What a call gives for each kind of container, in the order of the overloads of `_Gives`.
_A = TypeVar("_A", covariant=True)
_B = TypeVar("_B", covariant=True)
_C = TypeVar("_C", covariant=True)
_D = TypeVar("_D", covariant=True)
_E = TypeVar("_E", covariant=True)
_F = TypeVar("_F", covariant=True)
_G = TypeVar("_G", covariant=True)
_H = TypeVar("_H", covariant=True)
_I = TypeVar("_I", covariant=True)
_J = TypeVar("_J", covariant=True)
_K = TypeVar("_K", covariant=True)

class _Gives(Protocol[_P, _A, _B, _C, _D, _E, _F, _G, _H, _I, _J, _K]):
    @overload
    def __call__(self, values: _Dask, *args: _P.args, **kwargs: _P.kwargs) -> _A: ...
    @overload
    def __call__(self, values: _Plain, *args: _P.args, **kwargs: _P.kwargs) -> _B: ...
    @overload
    def __call__(self, values: _PandasSeries, *args: _P.args, **kwargs: _P.kwargs) -> _C: ...
    @overload
    def __call__(self, values: _PandasFrame, *args: _P.args, **kwargs: _P.kwargs) -> _D: ...
    @overload
    def __call__(self, values: _PandasIndex, *args: _P.args, **kwargs: _P.kwargs) -> _E: ...
    @overload
    def __call__(self, values: _PolarsSeries, *args: _P.args, **kwargs: _P.kwargs) -> _F: ...
    @overload
    def __call__(self, values: _PolarsFrame, *args: _P.args, **kwargs: _P.kwargs) -> _G: ...
    @overload
    def __call__(self, values: _DataArray, *args: _P.args, **kwargs: _P.kwargs) -> _H: ...
    @overload
    def __call__(self, values: _PolarsExpression, *args: _P.args, **kwargs: _P.kwargs) -> _I: ...
    @overload
    def __call__(self, values: _PolarsLazyFrame, *args: _P.args, **kwargs: _P.kwargs) -> _J: ...
    @overload
    def __call__(self, values: _Dataset, *args: _P.args, **kwargs: _P.kwargs) -> _K: ...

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

_Maker: TypeAlias = Callable[Concatenate[Any, _P], object]

def gives_windows(
    function: _Maker[_P],
) -> _Gives[
    _P,
    Windows[Any, Any, Any],
    Windows[Array, Integers, Array],
    Windows[_Series, _Series, pd.DataFrame],
    Windows[pd.DataFrame, pd.DataFrame, pd.DataFrame],
    Windows[_Index, _Index, pd.DataFrame],
    Windows[pl.Series, pl.Series, pl.DataFrame],
    Windows[pl.DataFrame, pl.DataFrame, pl.DataFrame],
    Windows[xr.DataArray, xr.DataArray, xr.DataArray],
    Windows[pl.Expr, pl.Expr, pl.Expr],
    Windows[pl.LazyFrame, pl.LazyFrame, pl.LazyFrame],
    Windows[xr.Dataset, xr.Dataset, xr.Dataset],
]: ...
def gives_buckets(
    function: _Maker[_P],
) -> _Gives[
    _P,
    Buckets[Any, Any, Any],
    Buckets[Array, Integers, Array],
    Buckets[_Series, _Series, pd.DataFrame],
    Buckets[pd.DataFrame, pd.DataFrame, pd.DataFrame],
    Buckets[_Series, _Series, pd.DataFrame],
    Buckets[Any, Any, pl.DataFrame],
    Buckets[Any, Any, pl.DataFrame],
    Buckets[xr.DataArray, xr.DataArray, xr.DataArray],
    Buckets[pl.Expr, pl.Expr, pl.Expr],
    Buckets[pl.LazyFrame, pl.LazyFrame, pl.LazyFrame],
    Buckets[xr.Dataset, xr.Dataset, xr.Dataset],
]: ...
def gives_ranges(
    function: _Maker[_P],
) -> _Gives[
    _P,
    Ranges[Any, Any, Any],
    Ranges[Array, Integers, Array],
    Ranges[_Series, _Series, pd.DataFrame],
    Ranges[_Series, _Series, pd.DataFrame],
    Ranges[_Series, _Series, pd.DataFrame],
    Ranges[pl.Series, pl.Series, pl.DataFrame],
    Ranges[pl.Series, pl.Series, pl.DataFrame],
    Ranges[xr.DataArray, xr.DataArray, xr.DataArray],
    Never,
    Never,
    Ranges[xr.Dataset, xr.Dataset, xr.Dataset],
]: ...
def gives_filtered(
    function: _Maker[_P],
) -> _Gives[
    _P,
    Filtered[Any],
    Filtered[Array],
    Filtered[_Series],
    Filtered[pd.DataFrame],
    Filtered[_Index],
    Filtered[pl.Series],
    Filtered[pl.DataFrame],
    Filtered[xr.DataArray],
    Filtered[pl.Expr],
    Filtered[pl.LazyFrame],
    Filtered[xr.Dataset],
]: ...
def gives_own_ranges(function: _Maker[_P]) -> _GivesOwnRanges[_P]: ...
