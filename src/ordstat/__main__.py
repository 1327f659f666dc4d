"""The ``ordstat`` command, also run as ``python -m ordstat``."""

import gc

from ordstat._cli.group import ordstat


def main() -> None:
    """Run the command line and exit with its status."""
    gc.freeze()  # the collector need not walk NumPy's modules again, least of all at exit
    gc.set_threshold(100_000)  # nor Polars' while they are imported
    ordstat(prog_name="ordstat")


if __name__ == "__main__":
    main()
