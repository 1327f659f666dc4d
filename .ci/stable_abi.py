"""Rewrites a pyproject.toml so that its wheel serves every supported Python.

Such a wheel needs nanobind-backend, which has no source archive, and no wheel for musl or for rarer
processors. So only a release is built this way, and a build from source does without it.
"""

import sys
from pathlib import Path

file = Path(sys.argv[1])
text = file.read_text()
for place, addition in {
    "\ndependencies = [": '"nanobind-backend>=1.0", ',
    "\n[tool.scikit-build]\n": 'wheel.py-api = "cp311"\n',
}.items():
    before, after = text.split(place)
    text = before + place + addition + after.removeprefix(addition)
file.write_text(text)
