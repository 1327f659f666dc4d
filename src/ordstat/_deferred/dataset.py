"""xarray's Dataset: the call is made on each variable that has the dimension."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np
import xarray as xr

from ordstat._containers.named import picked_names
from ordstat._containers.xarray import Xarray
from ordstat._deferred.call import Call
from ordstat._deferred.query import Deferred, Question
from ordstat._spans.options import is_duration
from ordstat._spans.span_set import Labels, as_key
from ordstat._statistics.outliers import Hampel
from ordstat._values.arguments import LAST, Unnamed, either


def defer(call: Call, dataset: xr.Dataset) -> Any:
    def look_up(given: Any, name: str) -> Any:
        return whole.look_up(given, name, None)

    key_names = [
        key for key in call.all_keys() if isinstance(key, str) and key in dataset.data_vars
    ]
    labelled = dataset.set_coords(key_names)
    stand_in = np.broadcast_to(0, tuple(labelled.sizes.values()))
    whole = Xarray(xr.DataArray(stand_in, labelled.coords, tuple(labelled.sizes)), None, None)
    if not any(map(whole.has_name, whole.several(call.options.get("groups"), -1))):
        call = _with_labels_as_array(call)
    call = call.with_keys(look_up)
    query = DatasetQuery(call, dataset, _dimensions(call, whole, dataset), key_names)
    return query.spans()


def _with_labels_as_array(call: Call) -> Call:
    """A list of text that names nothing is one label for each row."""
    groups = call.options.get("groups")
    is_text = isinstance(groups, list | tuple) and any(isinstance(each, str) for each in groups)
    return call.with_options(groups=np.array(groups, object)) if is_text else call


def _dimensions(call: Call, whole: Xarray, dataset: xr.Dataset) -> tuple[Any, ...]:
    """Those that the spans lie along."""
    options, dims = call.options, tuple(dataset.sizes)
    axis = either(options.get("axis", LAST), options.get("dim"))
    if call.name == "along" and (axis is None or isinstance(axis, tuple | list)):
        named = dims if axis is None else tuple(axis)
    elif isinstance(axis, Unnamed):
        number = whole.axis_meant(options, times=is_duration(call.length))
        named = (axis if number is None else dims[number],)
    else:
        named = (axis,)
    if len(dims) > 1 and not all(isinstance(each, str) for each in named):
        raise ValueError(f"a Dataset's dimensions have no order: choose among {dims} with `dim`")
    return tuple(dims[whole.axis_number(each)] for each in named)


class DatasetQuery(Deferred):
    """Keys, text and cell bounds are no values. They follow their rows, like coordinates."""

    def __init__(
        self, call: Call, dataset: xr.Dataset, dims: tuple[Any, ...], key_names: list[str]
    ) -> None:
        self._call, self._dataset, self._dims, self._key_names = call, dataset, dims, key_names
        bounds = [each.attrs.get("bounds") for each in dataset.coords.values()]
        self._names = [
            name
            for name, variable in dataset.data_vars.items()
            if set(variable.dims) & set(dims)
            and variable.dtype.kind not in "OSTU"
            and name not in (*key_names, *bounds)
        ]
        if not self._names:
            raise ValueError(f"the Dataset has no variable of numbers or times along {dims}")

    def spans(self) -> Any:
        first = self._names[0]
        trial = self._call_for(first).with_options(nan_policy="omit")
        return trial.spans_like(self._dataset[first], self)

    @property
    def labels(self) -> Labels:
        first = self._names[0]
        trial = self._call_for(first).with_options(nan_policy="omit")
        return trial.query_on(self._dataset[first]).labels  # type: ignore[no-any-return]

    def pick(self, names: Any) -> Any:
        for name in picked_names(names):
            if name not in self._dataset.data_vars:
                known = reprlib.repr(list(self._dataset.data_vars))
                raise KeyError(f"{name!r} is not one of the variables {known}")
        if isinstance(names, str):
            return self._query_for(names)
        picked = self._dataset[picked_names(names)]
        return DatasetQuery(self._call, picked, self._dims, self._key_names)

    def ask(self, question: Question) -> xr.Dataset:
        answers: dict[Any, Any] = {}
        rows = None
        for name in self._names:
            query = self._query_for(name)
            found = question._replace(parameter=_own(question.parameter, name)).put_to(query)
            rows = query.labels.rows
            if isinstance(found, xr.Dataset):
                answers |= {f"{name}_{title}": each for title, each in found.items()}
            else:
                answers[name] = xr.DataArray(np.nan if found is np.ma.masked else found)
        return self._assemble(answers, question.method, rows)

    def filter(self, test: Hampel) -> list[Any]:
        fields = zip(*(self._query_for(name).filter(test) for name in self._names), strict=True)
        return [
            self._assemble(dict(zip(self._names, field, strict=True)), "filter", None)
            for field in fields
        ]

    def _call_for(self, name: Any) -> Call:
        dims = tuple(dim for dim in self._dims if dim in self._dataset[name].dims)
        call = self._call.with_options(axis=dims if len(dims) > 1 else dims[0], dim=None)
        return call.with_keys(lambda given, _: _own(given, name))

    def _query_for(self, name: Any) -> Any:
        return self._call_for(name).query_on(self._dataset[name])

    def _assemble(self, answers: dict[Any, Any], method: str, rows: Any) -> xr.Dataset:
        """With all else that still has its place: what lacks the dimension, or follows rows."""
        rest = self._dataset.drop_vars(self._names)
        if not self._call.answers_rows(method):
            rest = rest.drop_dims(self._dims, errors="ignore")
        elif rows is not None:
            rest = rest.isel({self._dims[0]: as_key(rows)}, missing_dims="ignore")
        result = xr.Dataset(answers, attrs=self._dataset.attrs)
        return result.assign_coords(
            rest.drop_vars(result.variables, errors="ignore").coords
        ).assign(
            {name: each.variable for name, each in rest.items() if name not in result.variables}
        )


def _own(given: Any, name: Any) -> Any:
    """A Dataset of weights or limits has those of each variable."""
    return given[name] if isinstance(given, xr.Dataset) else given
