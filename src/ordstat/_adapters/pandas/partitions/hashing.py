"""Where the rows of a Dask frame travel to: a hash of their bucket's keys."""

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


def hashes(buckets: BucketSet) -> Array:
    """Equal in any partition for buckets with equal keys."""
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
