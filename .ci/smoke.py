"""Checks an installed ordstat without its extras, on every instruction set that can run here."""

import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import numpy as np

import ordstat
from ordstat._engines import native

assert files("ordstat").joinpath("py.typed").is_file()
assert files("ordstat").joinpath("_kernels/portable.pyi").is_file()

waves = Path(__file__).parents[1] / "examples" / "waves.txt"
answers = subprocess.check_output([sys.executable, "-m", "ordstat", "solve", "waves", waves])
assert answers.split() == [b"4", b"2", b"3"]

values = np.random.default_rng(0).normal(size=20_000).round(2)
for name in native.available():
    native.use(name)
    for width in (5, 1001):
        windows = np.lib.stride_tricks.sliding_window_view(values, width)[::7]
        expected = np.quantile(windows, 0.95, axis=1)
        starts = np.arange(len(windows)) * 7
        for spans in (
            ordstat.rolling(values, width, edges="valid", step=7),
            ordstat.Index(values).ranges(starts, starts + width),
            ordstat.MutableIndex(values).ranges(starts, starts + width),
        ):
            np.testing.assert_array_equal(spans.quantile(0.95), expected)
