"""Runs code that might crash, hang or exhaust memory in a process of its own."""

import os
import subprocess
import sys
import textwrap

import pytest

caps_memory = pytest.mark.skipif(
    sys.platform != "linux" or bool({"ASAN_OPTIONS", "QEMU_LD_PREFIX"} & set(os.environ)),
    reason="needs a cap on address space, which only Linux can give, without a sanitizer or QEMU",
)

PRELUDE = """
import os, threading
import numpy as np
import ordstat

def cap_memory(spare):
    import resource
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    resource.setrlimit(resource.RLIMIT_AS, (hard, hard))  # or the file might not open
    if spare is not None:
        with open("/proc/self/statm") as status:
            used = int(status.read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + spare, hard))
"""


def output_of(code, **environment):
    """What the code prints. It must end by itself, and cleanly."""
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
        env=os.environ | environment,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
