"""xarray's Dataset: the call is made on each variable that has the dimension."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from functools import partial
from numbers import Number
from typing import Any, cast

import numpy as np
import xarray as xr

from ordstat._adapters.pandas.read import is_series
from ordstat._adapters.xarray.wrap import Xarray
from ordstat._containers.table import is_one_name, picked_names, require_no_dates
from ordstat._inputs.arguments import DefaultAxis
from ordstat._query.call import AlongCall, Call, GroupCall, WindowCall
from ordstat._query.local_call import LocalCall
from ordstat._query.query import Query, query_on
from ordstat._spans.local.windows import LocalWindows
from ordstat._spans.span_set import Labels, as_key
from ordstat._spans.windows.options import is_duration
from ordstat._statistics.statistic import Fields, PerSpan, Question


def defer(call: Call, dataset: Any) -> Query | None:
    if not isinstance(dataset, xr.Dataset):
        return None
    if isinstance(call, LocalCall):  # each variable reads the footprint only when it is asked
        call = replace(call, footprint=deepcopy(call.footprint))
    call = call.with_several_keys(lambda key: str(key).partition(".")[0] in dataset.variables)
    call = call.with_keys(partial(_by_name, dataset))
    key_names = [
        key for key in call.each_key() if isinstance(key, str) and key in dataset.data_vars
    ]
    labelled = dataset.set_coords(key_names)
    stand_in = np.broadcast_to(0, tuple(labelled.sizes.values()))
    whole = Xarray(xr.DataArray(stand_in, labelled.coords, tuple(labelled.sizes)), None, None)
    call = call.with_keys(lambda given, name: whole.look_up(given, name, None))
    return DatasetQuery(call, dataset, _dimensions(call, whole, dataset), key_names)


def _by_name(dataset: xr.Dataset, key: Any, name: str) -> Any:
    """The name of a key that is one of the variables, and so is not among the values."""
    if name == "weights" or len(dataset) < 2 or not isinstance(key, xr.DataArray):
        return key
    is_variable = isinstance(key.name, str) and dataset.variables.get(key.name) is key.variable
    return key.name if is_variable and key.name in dataset.data_vars else key


def _dimensions(call: Call, whole: Xarray, dataset: xr.Dataset) -> tuple[Any, ...]:
    """Those that the spans lie along."""
    axis, dims = call.axis, tuple(dataset.sizes)
    axis = whole.axes_of_groups(axis, call.groups) if isinstance(call, GroupCall) else axis
    if isinstance(call, LocalCall):
        named = call.named_axes() or dims
        if call.named_axes() is None and call.depends_on_order():
            named = tuple(range(len(dims)))  # by number, which is refused below
    elif isinstance(call, AlongCall | GroupCall) and (
        axis is None or isinstance(axis, tuple | list)
    ):
        named = dims if axis is None else tuple(axis)
    elif isinstance(axis, DefaultAxis):
        number = whole.axis_meant(call.column_arguments(), times=is_duration(call.length))
        named = (axis if number is None else dims[number],)
    else:
        named = (axis,)
    if len(dims) > 1 and not all(isinstance(each, str) for each in named):
        raise ValueError(f"a Dataset's dimensions have no order: choose among {dims} with `dim`")
    return tuple(dims[whole.axis_number(each)] for each in named)


@contextmanager
def _naming(variable: Any) -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        error.add_note(f"in the variable {variable!r}; to leave it out, pick the others")
        raise


class DatasetQuery(Query):
    """Keys, text and cell bounds are no values. They follow their rows, like coordinates."""

    def __init__(
        self,
        call: Call,
        dataset: xr.Dataset,
        dims: tuple[Any, ...],
        key_names: list[str],
        picked_from: xr.Dataset | None = None,
    ) -> None:
        self._call, self._dataset, self._dims, self._key_names = call, dataset, dims, key_names
        self._whole = dataset if picked_from is None else picked_from
        self._sizes, self._is_picked = self._whole.sizes, picked_from is not None
        bounds = [
            notes.get(word)
            for each in dataset.variables.values()
            for notes in (each.attrs, each.encoding)
            for word in ("bounds", "climatology")  # by the CF conventions
        ]
        self._names = [
            name
            for name, variable in dataset.data_vars.items()
            if set(variable.dims) & set(dims)
            and name not in (*key_names, *bounds)
            and not _holds_labels(variable)
        ]
        if not self._names:
            known = reprlib.repr(list(dataset.data_vars))
            raise ValueError(f"none of the variables {known} has numbers or times along {dims}")
        trial = self._trial()
        self._labels, self.settings = trial.labels, trial.settings
        self.holds_own_row, self.is_trailing = trial.holds_own_row, trial.is_trailing

    @property
    def labels(self) -> Labels:
        return self._labels

    def _trial(self) -> Query:
        """The call on zeros in the place of a variable, which may yet be left out."""
        variables = map(self._variable, self._names)
        first = max(variables, key=lambda each: len(set(each.dims) & set(self._dims)))
        zeros = np.broadcast_to(0.0, first.shape)
        blank = xr.zeros_like(first, float) if first.chunks else first.copy(False, zeros)
        call = replace(self._along(first), weights=None, nan_policy="omit")
        return query_on(
            blank, replace(call, cval=0) if isinstance(call, WindowCall | LocalCall) else call
        )

    def pick(self, names: Any) -> Query:
        for name in picked_names(names):
            if name not in self._dataset.data_vars:
                known = reprlib.repr(list(self._dataset.data_vars))
                raise KeyError(f"{name!r} is not one of the variables {known}")
        some = self._dataset[picked_names(names)]
        picked = DatasetQuery(self._call, some, self._dims, self._key_names, self._whole)
        return self._query_for(names) if is_one_name(names) else picked

    def run(self, question: Question) -> Any:
        if isinstance(self._call, WindowCall | LocalCall) and not self._is_picked:
            require_no_dates({name: self._dataset[name].dtype for name in self._names})
        found = {}
        for name in self._names:
            own = question
            if isinstance(own, PerSpan):
                own = own._replace(parameter=self._own(own.parameter, own.name, name))
            found[name] = self._query_for(name).run(own)
        if isinstance(question, Fields) and not question.is_table:
            fields = (dict(zip(found, x, strict=True)) for x in zip(*found.values(), strict=True))
            return tuple(self._assemble(field, question) for field in fields)
        return self._assemble(found, question)

    def _variable(self, name: Any) -> xr.DataArray:
        """It is repeated along any dimension of the groups that it lacks."""
        variable: xr.DataArray = self._dataset[name]
        if not isinstance(self._call, GroupCall):
            return variable
        keys = replace(self._call, by=None, weights=None).each_key()
        wanted = {dim for key in keys for dim in getattr(key, "dims", self._dims)}
        lacking = [dim for dim in self._dims if dim in wanted and dim not in variable.dims]
        if lacking:
            variable, *_ = xr.broadcast(variable, *(self._whole[dim] for dim in lacking))
        return variable

    def _along(self, variable: xr.DataArray) -> Call:
        dims = tuple(dim for dim in self._dims if dim in variable.dims)
        if isinstance(self._call, LocalCall):
            return self._call.along(self._dims, dims)
        return replace(self._call, axis=dims if len(dims) > 1 else dims[0])

    def _query_for(self, name: Any) -> Query:
        variable, weights = self._variable(name), self._call.weights
        if isinstance(weights, xr.DataArray) and set(weights.dims) <= self._lacked_by(name):
            weights = None  # they are the same for all its values
        weights = self._own(weights, "weights", name)
        with _naming(name):
            return query_on(variable, replace(self._along(variable), weights=weights))

    def _lacked_by(self, name: Any) -> set[Any]:
        return set(self._sizes) - set(self._variable(name).dims)

    def _own(self, given: Any, argument: str, name: Any) -> Any:
        """A Dataset of weights or limits has those of each variable, and so may a Series."""
        is_by_name = is_series(given) and given.index.isin(list(self._dataset)).any()
        if is_by_name or isinstance(given, xr.Dataset):
            if name not in given:
                raise ValueError(
                    f"{argument} has nothing for the variable {name!r}; pick the others"
                )
            given = given[name]
        if isinstance(given, xr.DataArray) and set(given.dims) & self._lacked_by(name):
            raise ValueError(
                f"{argument} lies along {given.dims}, and the variable {name!r} only along "
                f"{self._dataset[name].dims}; pick the variables that have those dimensions"
            )
        return given

    def _cells_kept(self, call: LocalCall) -> dict[Any, Any]:
        """Along each dimension, the rows that get an answer."""
        stand_in = np.broadcast_to(0, [self._sizes[dim] for dim in self._dims])
        whole = Xarray(xr.DataArray(stand_in, dims=self._dims), None, None)
        spans = cast("LocalWindows", call.along(self._dims, self._dims).lay_out(whole).spans)
        return {dim: as_key(axis.rows) for dim, axis in zip(self._dims, spans.axes, strict=True)}

    def _assemble(self, found: dict[Any, Any], question: Question) -> xr.Dataset:
        """Each variable's answers, with what lacks the dimension and what follows the rows."""
        answers: dict[Any, Any] = {}
        for name, own in found.items():
            if isinstance(own, xr.Dataset):
                answers |= {f"{name}_{title}": each for title, each in own.items()}
            else:
                answers[name] = xr.DataArray(np.nan if own is np.ma.masked else own)
        rest, rows = self._dataset.drop_vars(self._names), self.labels.rows
        if not self._call.answers_rows(question):
            rest = rest.drop_dims(self._dims, errors="ignore")
        elif isinstance(self._call, LocalCall):
            rest = rest.isel(self._cells_kept(self._call), missing_dims="ignore")
        elif rows is not None:
            rest = rest.isel({self._dims[0]: as_key(rows)}, missing_dims="ignore")
        if keys := [name for name in answers if any(name in x.coords for x in answers.values())]:
            raise ValueError(f"a key and a variable are both named {keys[0]!r}; rename the key")
        result = xr.Dataset(answers, attrs=self._dataset.attrs)
        if twice := [name for name in rest.data_vars if name in result.variables]:
            raise ValueError(f"two variables would be named {twice[0]!r}; rename the Dataset's")
        rest = rest.drop_vars(result.variables, errors="ignore")
        return result.assign_coords(rest.coords).assign(
            {name: each.variable for name, each in rest.items()}
        )


def _holds_labels(variable: xr.DataArray) -> bool:
    """Objects may be numbers. Lazy ones cannot be told, and are refused."""
    if variable.dtype.kind != "O" or variable.chunks:
        return variable.dtype.kind in "STU"
    present = variable.values[variable.notnull().values]
    return not all(isinstance(item, Number) for item in present[:1])
