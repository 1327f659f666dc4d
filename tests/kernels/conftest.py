import importlib

import pytest

from ordstat._engines import native


@pytest.fixture(params=native.available(), ids=lambda name: f"{name}-build")
def kernels(request):
    """Each compiled module that can run here. These tests pass their thresholds themselves."""
    return importlib.import_module(f"ordstat._kernels.{request.param}")
