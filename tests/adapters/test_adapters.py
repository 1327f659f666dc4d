"""Each library is imported by its own adapter alone, and a call crosses few files."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import ordstat
from ordstat._adapters import LIBRARIES

SOURCE = Path(ordstat.__file__).parent


def packages_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_only_its_adapter_and_the_command_import_a_library():
    found = {
        (package, path.relative_to(SOURCE).parts[:2])
        for path in SOURCE.rglob("*.py")
        for package in packages_in(path)
        if package in LIBRARIES and not path.is_relative_to(SOURCE / "_cli")
    }
    assert found == {(package, ("_adapters", folder)) for package, folder in LIBRARIES.items()}


CROSSING = """
import sys, numpy as np, pandas as pd, ordstat, ordstat._adapters.pandas
x = np.arange(1000.0)
frame = pd.DataFrame({{"key": x % 7, "a": x, "b": x}})
files = set()
sys.setprofile(lambda at, event, _: files.add(at.f_globals["__name__"]))
{call}
sys.setprofile(None)
print(sum(name.startswith("ordstat.") for name in files))
"""


@pytest.mark.parametrize(
    ("call", "most"),
    [("ordstat.rolling(x, 5).median()", 17), ("ordstat.grouped(frame, 'key').quantile(0.9)", 30)],
)
def test_a_first_call_crosses_few_files(call, most):
    command = [sys.executable, "-c", CROSSING.format(call=call)]
    assert 10 < int(subprocess.check_output(command)) <= most
