import subprocess
import sys

from ordstat import compat


def test_only_the_drop_ins_are_public():
    names = vars(compat).keys() - {"bottleneck", "ndimage"}  # which are there once imported
    assert sorted(name for name in names if not name.startswith("_")) == compat.__all__


def test_it_loads_on_request_and_brings_no_original_with_it():
    script = """
import sys, ordstat
assert "ordstat.compat" not in sys.modules
from ordstat import compat
compat.move_min([1, 2], 2), compat.medfilt([1, 2, 3]), compat.nanmedian([1])
compat.iqr([1]), compat.rankdata([1]), compat.trim_mean([1], 0), compat.median_abs_deviation([1])
from ordstat.compat.bottleneck import nanmedian
from ordstat.compat.ndimage import median_filter
nanmedian([1]), median_filter([1, 2], 2)
assert not {"bottleneck", "scipy"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
