"""Series, frames and their index as the one plain frame that Dask can shuffle, and back.

Each row goes to the partition that a hash of its bucket's keys names.
"""

from __future__ import annotations

import zlib
from datetime import datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ordstat._adapters.pandas.wrap import index_of
from ordstat._core.column import Array
from ordstat._inputs.arguments import as_float
from ordstat._inputs.reading import read_values
from ordstat._spans.buckets.bucket_set import BucketSet

INDEX, PARTITION, ROW, DESTINATION = "index", "partition", "row", "destination"
"""The columns that travel beside the caller's, which go by number: the index, the partition and the
row that each came from, and the hash of its bucket, by which it is shuffled."""
_UNKNOWN_CATEGORIES = "__UNKNOWN_CATEGORIES__"
"""The one category that Dask gives a column whose real ones it does not know."""
_MOST_LOOSE_COLUMNS = 90


def columns_of(part: Any) -> list[Any]:
    return [column for _, column in part.items()] if isinstance(part, pd.DataFrame) else [part]


def as_one_frame(parts: list[Any], index: Any) -> pd.DataFrame:
    """Series and frames side by side, and then an index. A shuffle wants plain, distinct names."""
    columns = (column for part in parts for column in columns_of(part))
    named = {str(i): column for i, column in enumerate(columns)}
    if index is not None:
        named |= {INDEX + "_" * i: index.get_level_values(i) for i in range(index.nlevels)}
    return pd.DataFrame(
        {name: pd.Series(x.array, dtype=x.dtype, copy=False) for name, x in named.items()},
        copy=False,
    )


def with_columns(frame: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """With these added. A wide frame is copied, or pandas would warn when Dask adds another."""
    joined = pd.concat([frame, pd.DataFrame(columns, frame.index, copy=False)], axis=1)
    return joined.copy() if joined.shape[1] > _MOST_LOOSE_COLUMNS else joined


def unpacked(packed: pd.DataFrame, samples: list[Any]) -> list[Any]:
    """The series and frames again, with the names of these, and all with the one index."""
    likes = [column for sample in samples for column in columns_of(sample)]
    categories = [i for i, like in enumerate(likes) if isinstance(like.dtype, pd.CategoricalDtype)]
    if categories:
        packed = packed.assign(**{str(i): _restored(packed[str(i)], likes[i]) for i in categories})
    if INDEX in packed:
        like = samples[0].index
        levels = [
            pd.Index(_restored(packed[INDEX + "_" * i], like.get_level_values(i)))
            for i in range(like.nlevels)
        ]
        index = pd.MultiIndex.from_arrays(levels) if like.nlevels > 1 else levels[0]
        packed = packed.set_axis(index.set_names(like.names))
    first = 0
    parts: list[Any] = []
    for sample in samples:
        if isinstance(sample, pd.DataFrame):
            stop = first + len(sample.columns)
            parts.append(packed.iloc[:, first:stop].set_axis(sample.columns, axis=1))
        else:
            stop = first + 1
            parts.append(packed.iloc[:, first].rename(sample.name))
        first = stop
    return parts


def _restored(column: Any, like: Any) -> Any:
    """Categories that Dask did not know come in the order of their arrival, or as plain text."""
    if _UNKNOWN_CATEGORIES not in getattr(like.dtype, "categories", ()):
        return column
    found = column.astype("category").cat
    return column if found.ordered else found.reorder_categories(found.categories.sort_values())


def hashes(buckets: BucketSet) -> Array:
    """A hash for each bucket, which is equal in any partition where the keys are."""
    labels = buckets.spans.labels
    keys = index_of(labels, labels.key_names()).to_frame(index=False)
    keys = pd.DataFrame({name: _in_one_form(key) for name, key in keys.items()})
    return pd.util.hash_pandas_object(keys, index=False).to_numpy().astype(np.uint32)


def _in_one_form(key: Any) -> Any:
    """Partitions may differ in type, as integers do once one has gaps, and 0.0 equals -0.0."""
    if key.dtype.kind in "mM":
        return read_values(key).values.astype(f"{key.dtype.kind}8[ms]")
    if key.dtype.kind in "biuf":
        return key.to_numpy(np.float64) + 0.0
    if isinstance(key.dtype, pd.CategoricalDtype):
        return _in_one_form(key.astype(key.dtype.categories.dtype))
    return key if isinstance(key.dtype, pd.StringDtype) else [_text_for(x) for x in key]


def _text_for(label: Any) -> str:
    """pandas hashes objects by their text, which differs for equal ones such as 1.0 and 1.00."""
    return str.__str__(label) if isinstance(label, str) else str(_number_for(label))


def _number_for(label: Any) -> float:
    """One that is the same for equal labels in any process. Unequal ones may share it too."""
    if isinstance(label, Real | Decimal):
        return as_float(label) + 0.0
    if isinstance(label, datetime):
        return pd.Timestamp(label).as_unit("s").value
    if isinstance(label, tuple):
        return float(hash(tuple(map(_number_for, label))))
    return float(
        zlib.crc32(str.encode(label if isinstance(label, str) else repr(label), errors="replace"))
    )
