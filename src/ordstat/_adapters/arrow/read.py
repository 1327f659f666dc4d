"""Arrow's arrays, chunked arrays and scalars as columns and keys."""

from __future__ import annotations

from datetime import tzinfo
from typing import Any

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]

from ordstat._adapters import PERIODS, Numbering
from ordstat._core.column import Array, Column, DType, Integers, Mask
from ordstat._core.errors import refuse_frame, refuse_periods
from ordstat._inputs.reading import read_column
from ordstat._time.zones import zone_named

COLUMNS = (pa.Array, pa.ChunkedArray)
FRAMES = (pa.Table, pa.RecordBatch)
_FOR_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def read(given: Any, name: str) -> Column | None:
    if isinstance(given, FRAMES):
        raise refuse_frame(name)
    if isinstance(given, pa.Scalar):
        return read_column(pa.repeat(given, 1), name).part((0, ...))
    if not isinstance(given, COLUMNS):
        return None
    array = _whole(given)
    if getattr(array.type, "extension_name", None) == PERIODS:
        raise refuse_periods(name)
    if pa.types.is_date64(array.type):
        array = array.cast(pa.date32(), safe=False)
    dtype = _stored_type(array.type)
    if dtype is None:
        return read_column(np.fromiter(array.to_pylist(), object, len(array)), name)
    values = _values(array, dtype)
    if pa.types.is_date32(array.type):
        values = values.astype("M8[D]")
    nulls = ~_bits(array, 0) if array.null_count else None
    return Column(values, nulls, zone_of(array.type))


def number_labels(labels: Any, numbered: Numbering) -> Column | None:
    array = _whole(labels)
    is_text = pa.types.is_string(array.type) or pa.types.is_large_string(array.type)
    if is_text or pa.types.is_time(array.type) or _has_own_order(labels):
        return read(array.dictionary_encode().indices, "groups")
    if getattr(array.type, "extension_name", None) == PERIODS:
        return read(array.storage, "groups")
    return None


def keep_labels(given: Any) -> Any:
    if not isinstance(given, COLUMNS):
        return None
    if pa.types.is_dictionary(given.type):
        given = takeable(given)
        if isinstance(given, pa.Array):
            return given
        chunks = list(map(_without_null_entries, given.chunks))
        return pa.chunked_array(chunks, given.type).combine_chunks()
    return _whole(given)


def take_labels(labels: Any, rows: Integers) -> Any:
    return labels.take(rows)


def rank_labels(labels: Any) -> Integers:
    import pyarrow.compute as pc  # type: ignore[import-untyped]  # slow to import

    labels = labels.indices if _has_own_order(labels) else _whole(labels)
    labels = getattr(labels, "storage", labels)  # of an extension type, such as UUIDs
    if pa.types.is_decimal(labels.type) and labels.type.bit_width < 128:
        labels = labels.cast(pa.decimal128(labels.type.precision, labels.type.scale))
    try:
        return np.argsort(pc.sort_indices(labels).to_numpy())
    except pa.ArrowNotImplementedError:
        raise TypeError(f"Arrow has no order for {labels.type}") from None


def _without_null_entries(array: Any) -> Any:
    """A dictionary array with its nulls among the indices, since Arrow joins only such."""
    if not array.dictionary.null_count:
        return array
    is_entry = array.dictionary.is_valid().to_numpy(zero_copy_only=False)
    numbers = pa.array(is_entry.cumsum() - 1, array.type.index_type, mask=~is_entry)
    entries = array.dictionary.drop_null()
    return pa.DictionaryArray.from_arrays(
        numbers.take(array.indices), entries, ordered=array.type.ordered
    )


def _has_own_order(labels: Any) -> bool:
    return bool(pa.types.is_dictionary(labels.type) and labels.type.ordered)


def zone_of(arrow_type: Any) -> tzinfo | None:
    return zone_named(getattr(arrow_type, "tz", None))


def takeable(given: Any) -> Any:
    """A column in a type whose rows Arrow can take and sort. Not so views and runs."""
    if pa.types.is_run_end_encoded(given.type):
        import pyarrow.compute as pc  # slow to import

        given = pc.run_end_decode(given)
    kind = given.type
    if isinstance(kind, pa.BaseExtensionType):  # which may have no hash
        return given
    if pa.types.is_dictionary(kind) and kind.value_type in _FOR_VIEWS:
        return given.cast(pa.dictionary(kind.index_type, _FOR_VIEWS[kind.value_type], kind.ordered))
    return given.cast(_FOR_VIEWS[kind]) if kind in _FOR_VIEWS else given


def _whole(given: Any) -> Any:
    """One array that spells its values out. Only several chunks, or an encoding, need a copy."""
    given = takeable(given)
    if pa.types.is_dictionary(given.type):
        given = given.cast(given.type.value_type)
    if isinstance(given, pa.Array):
        return given
    return given.chunk(0) if given.num_chunks == 1 else given.combine_chunks()


def _stored_type(arrow_type: Any) -> DType | None:
    """The NumPy type that reads an array's buffer, if it holds numbers or times."""
    kinds = {
        "b": pa.types.is_boolean,
        "i": lambda each: pa.types.is_signed_integer(each) or pa.types.is_date32(each),
        "u": pa.types.is_unsigned_integer,
        "f": pa.types.is_floating,
        "M": pa.types.is_timestamp,
        "m": pa.types.is_duration,
    }
    kind = next((kind for kind, test in kinds.items() if test(arrow_type)), None)
    if kind is None:
        return None
    unit = f"[{arrow_type.unit}]" if kind in "mM" else ""
    return np.dtype(f"{kind}{max(1, arrow_type.bit_width // 8)}{unit}")


def _values(array: Any, dtype: DType) -> Array:
    if not len(array):
        return np.empty(0, dtype)
    if dtype.kind == "b":
        return _bits(array, 1)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _bits(array: Any, buffer: int) -> Mask:
    whole_bytes, spare = divmod(array.offset, 8)
    packed = np.frombuffer(array.buffers()[buffer], np.uint8, offset=whole_bytes)
    return np.unpackbits(packed, count=spare + len(array), bitorder="little")[spare:].view(bool)
