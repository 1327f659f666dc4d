"""A repair to Click's completion script for fish."""

from click.shell_completion import FishComplete, add_completion_class


class _Fish(FishComplete):
    """Click's script cuts an offer at its first comma, and ``--stat min,median`` has one."""

    source_template = FishComplete.source_template.replace('split ","', 'split --max 1 ","')


def register() -> None:
    add_completion_class(_Fish)
