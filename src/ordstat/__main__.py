"""The ``ordstat`` command, also run as ``python -m ordstat``."""

from ordstat._cli.group import ordstat


def main() -> None:
    """Run the command line and exit with its status."""
    ordstat(prog_name="ordstat")


if __name__ == "__main__":
    main()
