import pytest

from ordstat.compat import _moving


@pytest.fixture(autouse=True)
def _no_kept_kernels():
    """A kernel holds the thresholds with which it was made, and some tests change those."""
    _moving.kept.clear()
