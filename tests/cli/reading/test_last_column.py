"""Aligned text whose last column has spaces. The listings are synthetic."""

import pytest

from ordstat._cli.reading.files import source

pytestmark = pytest.mark.parametrize("command", ["rolling", "stream"])

PS = """\
USER         PID %CPU    VSZ   RSS TTY      STAT START   TIME COMMAND
root           1  0.0 167736   110 ?        Ss   Jan01   0:03 /sbin/init splash
root           2  0.0      0     0 ?        S    Jan01   0:00 [kthreadd]
ann         2202  3.1 1234567890 1334455 pts/10 Sl+ 09:12 1112:03 web --lang=en,  x=1 | a;b
ann         1500  0.0 169000    40 ?        S    09:10   0:00 sleep 5
"""
TOP = """\
top - 09:41:02 up 3 days,  2:10,  1 user,  load average: 0.31, 0.20, 0.11
Tasks:   2 total,   1 running,   1 sleeping,   0 stopped,   0 zombie
MiB Mem :   7800.1 total,   2144.0 free,    576.7 used,   1704.8 buff/cache

    PID USER      PR  NI    RES S  %CPU     TIME+ COMMAND
    803 ann       20   0    884 R  16.2   0:00.31 Web Content
      1 root      rt -10    640 S   0.0   1:24.04 systemd
"""
DF = """\
Filesystem     1K-blocks  Used Available Use% Mounted on
/dev/sda1          90000 41000     49000  46% /
tmpfs               8000     0      8000   0% /run/user/1000
/dev/sdb1          20000   700     19300   4% /media/My Disk
"""
LS = """\
total 24
-rw-r--r-- 1 ann staff 12345 Jan  1 10:17 a file.txt
drwxr-xr-x 2 ann staff    64 Feb 11  2024 notes, old
lrwxrwxrwx 1 ann staff     1 Jan  1 10:17 c -> b
"""
DOCKER = """\
CONTAINER ID   COMMAND        STATUS         PORTS      SIZE   NAMES
4c01db0b339c   "sh -c run"    Up 5 seconds              35kB   web
d7886598dbe2   "redis"        Up 3 minutes   6379/tcp   12kB   cache
"""


@pytest.mark.parametrize(
    ("text", "value", "label", "rows"),
    [
        (
            PS,
            "RSS",
            "COMMAND",
            {
                "/sbin/init splash": 110,
                "[kthreadd]": 0,
                "web --lang=en,  x=1 | a;b": 1334455,
                "sleep 5": 40,
            },
        ),
        (TOP, "RES", "COMMAND", {"Web Content": 884, "systemd": 640}),
        (DF, "Used", "Mounted on", {"/": 41000, "/run/user/1000": 0, "/media/My Disk": 700}),
        (LS, "5", "column_9", {"a file.txt": 12345, "notes, old": 64, "c -> b": 1}),
        (DOCKER, "SIZE", "NAMES", {"web": 35, "cache": 12}),
    ],
    ids=["ps", "top", "df", "ls", "docker"],
)
def test_the_rest_of_an_aligned_row_is_one_cell(cli, command, text, value, label, rows):
    run = cli(f"{command} data -w 1 -s max --no-time -c {value} -g '{label}'", text)
    assert (dict(zip(run.columns[label], run.numbers("max"), strict=True)), run.err) == (rows, "")


def test_the_first_space_may_come_far_down(cli, monkeypatch, command):
    monkeypatch.setattr(source, "BLOCK", 500)
    text = "  RSS CMD\n" + "  500 sshd\n" * 400 + "  900 python job.py\n"
    assert cli(f"{command} data -w 1 -g CMD", text).columns["CMD"][-1] == "python job.py"


@pytest.mark.parametrize(
    "text",
    [
        "host n note\na    1 up\nb    2 up\nc d  3 up\n",
        "host n note\na    1 up\nb    2 up\nc  3 4 up\n",
        "a n c\n1 2 3\n4 5 6\n7 8 9 1\n",
        "a n c\n10 200 x\n11 300 y\n12 400 x y\n",
    ],
)
def test_a_long_row_that_alignment_does_not_explain_is_refused(cli, command, text):
    good = text.splitlines(keepends=True)[1]
    refusal = cli(f"{command} data -w 1 -c n --header-line 1", text + good * 3).refusal
    assert "line 4: 4 cells where the table has 3" in refusal


def test_wide_gaps_still_set_apart_cells_that_have_spaces(cli, command):
    text = "Hosts in 2025\n\nhost   n  note\na      1  up\nb      2  is up\nc d    3  up\n"
    assert cli(f"{command} data -w 1 -g host", text).columns["host"] == ["a", "b", "c d"]
