"""The ``ordstat`` command, also run as ``python -m ordstat``."""

import gc
import os

from ordstat._cli.group import ordstat


def main() -> None:
    """Run the command line and exit with its status."""
    gc.freeze()  # the collector need not walk NumPy's modules again, least of all at exit
    gc.set_threshold(100_000)  # nor Polars' while they are imported
    # Polars' allocator would keep what it frees for 1.5 seconds, which is a quarter of the peak.
    settings = [os.environ.get("_RJEM_MALLOC_CONF"), "dirty_decay_ms:200,muzzy_decay_ms:0"]
    os.environ["_RJEM_MALLOC_CONF"] = ",".join(filter(None, settings))
    ordstat(prog_name="ordstat")


if __name__ == "__main__":
    main()
