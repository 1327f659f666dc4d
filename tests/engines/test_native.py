import numpy as np

from ordstat._core.column import Column
from ordstat._engines import native


def test_a_private_copy_of_several_pieces_is_whole_and_shares_nothing():
    values = np.arange(2**22 + 6, dtype=">i4")[::-2]
    copy = native.private_copy(Column(values)).values
    assert np.array_equal(copy, values)
    assert copy.dtype.isnative
    assert not np.shares_memory(copy, values)
