import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import ordstat
from ordstat._engines import tuning
from tests import reference
from tests.api.checks import check
from tests.awkward import seeded


@pytest.mark.parametrize("width", [3, 5, 9])
def test_a_selected_zero_has_the_sign_that_its_position_holds(every_path, width):
    values = seeded(width).choice([-0.0, 0.0, 1.0], 600)
    expected = np.sort(sliding_window_view(values, width), kind="stable")
    for k in range(width):
        found = ordstat.rolling(values, width, edges="valid").kth(k)
        assert found.tobytes() == expected[:, k].tobytes()


@pytest.mark.parametrize("width", [1, 2, 11, 12, 13, 14, 24])
@pytest.mark.parametrize("flaw", [None, 7.5, -0.0, np.nan, np.ma.masked], ids=str)
@pytest.mark.parametrize("step", [1, 5])
def test_one_flaw_in_repeating_data_reaches_just_its_own_windows(every_path, width, flaw, step):
    with tuning.override(window_batch=1 << 17, cached_batch=1 << 14):
        for place in (0, 100, -1):
            values = np.ma.array(np.tile(seeded(width).permutation(12) * 1.0, 15))
            if flaw is not None:
                values[np.flatnonzero(values == 0)[place // 12]] = flaw
            options = {"min_count": 1, "step": step, "edges": "valid"}
            found, expected = (x.rolling(values, width, **options) for x in (ordstat, reference))
            for question in ["median"], ["kth", [[0], [-1]]], ["argkth", 0]:
                check(found, expected, *question)
            if flaw == 0:
                assert found.kth(0).tobytes() == values.data[found.argkth(0)].tobytes()


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_zero_from_lanes_in_a_group_has_its_own_sign_too(every_path, dtype):
    values, groups = seeded(dtype).choice([-0.0, 0.0, 1.0], 600).astype(dtype), np.arange(600) % 2
    windows = ordstat.rolling(values, 5, groups=groups, edges="valid")
    assert windows.kth(2).tobytes() == values[windows.argkth(2)].tobytes()
