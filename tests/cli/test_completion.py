"""Completion in real shells, set up with the lines that the manual gives."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"
# Each script prints what its shell would offer after TYPED. Zsh completes only in its line editor,
# so the functions with which its completion system takes the offers are stood in for.
SCRIPTS = {
    "bash": """
        SETUP
        COMP_WORDS=(TYPED); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _ordstat_completion ordstat
        printf '%s\\n' "${COMPREPLY[@]}"
    """,
    "zsh": """
        autoload -U compinit; compinit -u -D
        SETUP
        compadd() { print -l -- "${(@P)@[-1]}" }
        _describe() { print -l -- "${(@)${(@P)3}%%:*}" }
        words=(TYPED); CURRENT=$#words
        $_comps[ordstat]; true
    """,
    "fish": """
        SETUP
        complete --do-complete 'TYPED' | string split --fields 1 \\t
    """,
}


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
@pytest.mark.parametrize("shell", SCRIPTS)
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("r", {"rolling", "resample", "ranges", "replay"}),
        ("rolling --wi", {"--window"}),
        ("ranges --stat min,me", {"min,median", "min,mean"}),
        ("ranges --stat at", {"at:min", "at:max", "at:median"}),
    ],
)
def test_a_shell_completes_with_the_line_from_the_manual(tmp_path, shell, typed, offered):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    command = tmp_path / "ordstat"
    command.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m ordstat "$@"\n')
    command.chmod(0o755)
    setup = re.search(f"`(.*{shell}_source.*)`", MANUAL.read_text("utf-8"))[1].replace("\\|", "|")
    script = SCRIPTS[shell].replace("SETUP", setup).replace("TYPED", f"ordstat {typed}")
    homes = dict.fromkeys(["ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(tmp_path))
    environment = os.environ | homes | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([shell, "-c", script], env=environment, capture_output=True, text=True)
    if "not supported for Bash versions" in done.stderr:
        pytest.skip("this Bash is too old to complete")
    assert set(done.stdout.split()) == offered, done.stderr
