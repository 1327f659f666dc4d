"""Run a command, then report its seconds and its peak resident bytes on standard error.

A child's peak starts from its parent's size, so the benchmark cannot start the command itself:
it starts this small script, which does.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    started = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak * (1 if sys.platform == "darwin" else 1024), file=sys.stderr)
    sys.exit(status)
