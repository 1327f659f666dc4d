import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import ordstat
from tests.awkward import seeded


@pytest.mark.parametrize("width", [3, 5, 9])
def test_a_selected_zero_has_the_sign_that_its_position_holds(every_path, width):
    values = seeded(width).choice([-0.0, 0.0, 1.0], 600)
    expected = np.sort(sliding_window_view(values, width), kind="stable")
    for k in range(width):
        found = ordstat.rolling(values, width, edges="valid").kth(k)
        assert found.tobytes() == expected[:, k].tobytes()
