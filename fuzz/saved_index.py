"""Open damaged index files whose checksums are right. From the repository's root:

    python -m fuzz.saved_index SECONDS [FIRST_SEED]

Run it on a sanitized build. The last seed that it prints repeats a crash.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

from tests.awkward import seeded
from tests.storage.damage import trial

if __name__ == "__main__":
    end, opened = time.monotonic() + float(sys.argv[1]), []
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(int(sys.argv[2]) if sys.argv[2:] else 0):
            print(f"seed {seed}", end="\r", flush=True)
            opened.append(trial(seeded(seed), Path(folder, "damaged.index")))
            if time.monotonic() > end:
                break
    print(f"{len(opened)} files, of which {sum(opened)} opened")
