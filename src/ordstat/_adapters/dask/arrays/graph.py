"""A task graph in the making."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

import dask.array as da
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import List, Task, TaskRef
from dask.tokenize import tokenize

from ordstat._core.column import Array, DType

Key: TypeAlias = tuple[Any, ...]
"""The name of a task's result."""
Chunks: TypeAlias = tuple[tuple[int, ...], ...]

_FAN_IN = 4


class Graph:
    """Its tasks get their final names from all that they hold, so equal calls share their work."""

    def __init__(self) -> None:
        self._tasks: dict[Key, Any] = {}
        self._sources: list[Any] = []

    def read(self, array: da.Array) -> Array:
        """The keys of an array's chunks, in a grid of their own shape."""
        self._sources.append(array)
        keys = np.empty(array.numblocks, object)
        for index in np.ndindex(keys.shape):
            keys[index] = (array.name, *index)
        return keys

    def add(self, function: Callable[..., Any], *inputs: Key | list[Key], **constants: Any) -> Key:
        """A task that calls a function on the results of other tasks."""
        key = (function.__name__.strip("_"), None, len(self._tasks))  # like no array's key
        self._tasks[key] = (partial(function, **constants), *inputs)
        return key

    def constant(self, value: Any) -> Key:
        """A value that is stored once, however many tasks use it."""
        return self.add(_constant, value=value)

    def reduce(self, combine: Callable[[list[Any]], Any], keys: list[Key]) -> Key:
        """Combine results a few at a time, so that no task holds them all."""
        while len(keys) > _FAN_IN:
            keys = [self.add(combine, keys[i : i + _FAN_IN]) for i in range(0, len(keys), _FAN_IN)]
        return self.add(combine, keys)

    def array(self, blocks: Sequence[Key], chunks: Chunks, dtype: DType) -> da.Array:
        """The array whose chunks, in row-major order, are the results of these tasks."""
        # Dask pickles an object at once, but would go through a dict item by item.
        token = tokenize(SimpleNamespace(tasks=self._tasks, blocks=blocks), chunks, dtype)

        def final(key: Key) -> Key:
            return (f"{key[0]}-{token}", key[-1]) if key in self._tasks else key

        def result_of(key: Key | list[Key]) -> Any:
            return List(*map(result_of, key)) if isinstance(key, list) else TaskRef(final(key))

        name = f"ordstat-{token}"
        places = [(name, *at) for at in np.ndindex(*map(len, chunks))]
        tasks: dict[Any, Any] = {
            place: Task(place, _constant, result_of(key))
            for place, key in zip(places, blocks, strict=True)
        }
        for key, (function, *inputs) in self._tasks.items():
            tasks[final(key)] = Task(final(key), function, *map(result_of, inputs))
        graph = HighLevelGraph.from_collections(name, tasks, self._sources)
        return da.Array(graph, name, chunks, meta=np.empty((0,) * len(chunks), dtype))


def _constant(value: Any) -> Any:
    return value
