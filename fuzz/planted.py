"""Plant small faults in the source, one at a time, and list those that no test notices.

    python -m fuzz.planted --count 20 cpp/weights/*.hpp src/ordstat/_spans/*.py

Run it from the repository's root, after installing this checkout with `.[test]`, nanobind, CMake
and Ninja. It works on a copy. Each fault moves a bound by one. All those in C++ go into one build
of the portable kernels, and an environment variable wakes one of them. A fault that survives may
only change the speed, or nothing, so read each.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import nanobind

import ordstat

# For each operator: what it becomes in Python, and in C++, where `{}` is 1 if the fault is awake.
CHANGES = {
    " < ": (" <= ", " < {} + "),
    " <= ": (" < ", " <= -{} + "),
    " > ": (" >= ", " > -{} + "),
    " >= ": (" > ", " >= {} + "),
    " + 1": (" + 0", " + !{}"),
    " - 1": (" - 0", " - !{}"),
}
OPERATORS = re.compile(r" [<>]=? | [-+] 1(?![\w.])")
NO_CODE = re.compile(r'//|#|"|`|constexpr|static_assert|>>>')
SWITCH = """#include <cstdlib>
inline const int awake = std::getenv("PLANTED") ? std::atoi(std::getenv("PLANTED")) : -1;
"""
TESTS = [
    "tests/api/test_against_reference.py",
    *(f"tests/{name}" for name in ("spans", "statistics", "storage", "kernels", "engines")),
    *(f"tests/{name}" for name in ("structures", "evaluate", "compat", "api")),
    *(f"--ignore=tests/api/test_{name}.py" for name in ("types", "coming_from")),
]


class Fault(NamedTuple):
    path: str
    line: int
    column: int
    operator: str

    def plant(self, copy, number):
        python, cpp = CHANGES[self.operator]
        changed = python if self.path.endswith(".py") else cpp.format(f"(awake == {number})")
        lines = Path(copy, self.path).read_text().split("\n")
        text = lines[self.line - 1]
        lines[self.line - 1] = (
            text[: self.column] + changed + text[self.column + len(self.operator) :]
        )
        Path(copy, self.path).write_text("\n".join(lines))


def possible_faults(paths, rng):
    """At most one for each line."""
    for path in paths:
        for line, text in enumerate(Path(path).read_text().split("\n"), 1):
            if found := list(OPERATORS.finditer(NO_CODE.split(text)[0])):
                match = rng.choice(found)
                yield Fault(path, line, match.start(), match[0])


def build(copy, faults):
    """The kernels with these faults asleep in them. Returns those that compile."""
    Path(copy, "switch.hpp").write_text(SWITCH)
    options = {
        "Python_EXECUTABLE": sys.executable,
        "nanobind_DIR": nanobind.cmake_dir(),
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_CXX_FLAGS": f"-O1 -w -include {copy}/switch.hpp",
        "CMAKE_DISABLE_PRECOMPILE_HEADERS": "ON",
        "ORDSTAT_KERNELS": "portable",
        "CMAKE_LIBRARY_OUTPUT_DIRECTORY": f"{copy}/src/ordstat/_kernels",
    }
    configure = ["cmake", "-B", "build", "-G", "Ninja", *(f"-D{k}={v}" for k, v in options.items())]
    while True:
        shutil.copytree("cpp", copy / "cpp", dirs_exist_ok=True, copy_function=shutil.copy)
        for number, fault in faults.items():
            if fault.path.startswith("cpp"):
                fault.plant(copy, number)
        subprocess.run(configure, cwd=copy, check=True, capture_output=True)
        done = subprocess.run(
            ["ninja", "-C", copy / "build", "-k0", "portable"], capture_output=True
        )
        if not done.returncode:
            return faults
        said = done.stdout.decode()
        kept = {
            n: fault for n, fault in faults.items() if f"{fault.path}:{fault.line}:" not in said
        }
        if len(kept) == len(faults):
            raise SystemExit(said)
        faults = kept


def tests_pass(copy, number):
    settings = {"PYTHONPATH": f"{copy}/src", "ORDSTAT_KERNELS": "portable", "PLANTED": str(number)}
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-k", "not avx", *TESTS]
    try:
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=400)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", help="files in cpp/ or src/")
    parser.add_argument("--count", type=int, default=20, help="how many faults (default 20)")
    parser.add_argument("--seed", type=int, default=0, help="which faults (default 0)")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    faults = list(possible_faults(arguments.paths, rng))
    faults = dict(enumerate(rng.sample(faults, min(arguments.count, len(faults)))))

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        shutil.copytree(
            ordstat.__path__[0], copy / "src/ordstat", ignore=lambda *_: ["__pycache__"]
        )
        shutil.copy("CMakeLists.txt", copy)
        for module in copy.glob("src/ordstat/_kernels/portable.*so"):
            module.unlink()
        faults = build(copy, faults)
        if not tests_pass(copy, -1):
            raise SystemExit("the tests fail without a fault")
        for number, fault in faults.items():
            if fault.path.startswith("src"):
                fault.plant(copy, number)
            verdict = "SURVIVED" if tests_pass(copy, number) else "caught"
            print(
                f"{verdict} {fault.path}:{fault.line}:{fault.column} {fault.operator}", flush=True
            )
            shutil.copy(fault.path, copy / fault.path)


if __name__ == "__main__":
    main()
