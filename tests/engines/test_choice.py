import numpy as np
import pytest

import ordstat
from ordstat._engines import planning
from tests.awkward import seeded

SCATTERED = seeded("planning").integers(0, 1000, 200)


@pytest.mark.parametrize(
    ("method", "starts", "length"),
    [
        ("direct", np.array([1500, 3, 700]), 20),
        ("direct", SCATTERED, 10),
        ("sliding", np.sort(SCATTERED), 900),
        ("index", SCATTERED, 900),
    ],
)
def test_ranges_pick_the_cheapest_method_and_each_is_right(every_path, method, starts, length):
    values = seeded(method).integers(0, 50, 2000)
    assert planning.choose_method(starts, starts + length) == method
    expected = [at + np.argsort(values[at : at + length], kind="stable")[7] for at in starts]
    assert ordstat.ranges(values, starts, starts + length).argkth(7).tolist() == expected
