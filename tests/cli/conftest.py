import csv
import io
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from ordstat._cli.group import ordstat


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def columns(self):
        """The CSV that was printed, as text by column name."""
        assert self.status == 0, self.err
        names, *rows = csv.reader(io.StringIO(self.out))
        return {name: [row[i] for row in rows] for i, name in enumerate(names)}

    def numbers(self, name):
        return [float(text) if text else None for text in self.columns[name]]

    @property
    def refusal(self):
        assert self.status == 2, self.out
        last = self.err.splitlines()[-1]
        assert last.startswith("ordstat: ")
        return last.removeprefix("ordstat: ")


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command line in an empty folder, after writing `data` and any other files there."""
    monkeypatch.chdir(tmp_path)

    def run(line, data=None, stdin=None, **files):
        for name, content in ({"data": data} | files).items():
            if content is not None:
                Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = CliRunner().invoke(ordstat, shlex.split(line), stdin, catch_exceptions=False)
        return Run(result.exit_code, result.stdout, result.stderr)

    return run


@pytest.fixture
def read(cli):
    """The rows of a file as the command understands them."""
    return lambda data, flags="": cli(f"rolling data --window 1 --stat count {flags}", data)
