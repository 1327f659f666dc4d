"""Marks for tests whose expected answer comes from a peer, whose older releases differ from it."""

from importlib.metadata import version

import pytest
from packaging.version import Version


def needs(**oldest):
    """Skips a test if any of these libraries is older than the given release."""
    old = [name for name, release in oldest.items() if Version(version(name)) < Version(release)]
    return pytest.mark.skipif(bool(old), reason=f"needs a later release of {' and '.join(old)}")
