import importlib

import pytest

from ordstat._engines import native
from ordstat.compat import _moving


@pytest.fixture(autouse=True)
def _no_kept_kernels():
    """A kernel holds the thresholds with which it was made, and some tests change those."""
    _moving.kept.clear()
    for name in native.available():
        importlib.import_module(f"ordstat._kernels.{name}").forget()
