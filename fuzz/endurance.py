"""The checks that are too long for the test suite. Run them from the repository's root:

    python -m fuzz.endurance [long] [flat] [interrupts]

`long` answers on 250 million values, `flat` watches memory over many calls and edits, and
`interrupts` measures how long each kind of long call takes to obey Ctrl-C.
"""

import signal
import sys
import time

import numpy as np
import psutil

import ordstat

CHROMOSOME = 250_000_000
ALLOWED_GROWTH = 4 << 20
ALLOWED_DELAY = 1.5
rng = np.random.default_rng(0)


def long():
    values, width = rng.integers(0, 2**16, CHROMOSOME, np.uint16), 1001
    began = time.monotonic()
    medians = ordstat.rolling(values, width, edges="valid").kth(width // 2)
    print(f"rolling: {time.monotonic() - began:.1f} s")
    for at in [0, len(medians) - 1, *rng.integers(len(medians), size=2000)]:
        assert medians[at] == np.median(values[at : at + width]), at
    del medians

    began = time.monotonic()
    index = ordstat.Index(values)
    print(f"Index: {time.monotonic() - began:.1f} s")
    for start in [0, CHROMOSOME - 50_000, *rng.integers(CHROMOSOME - 50_000, size=200)]:
        k, span = rng.integers(50_000), slice(start, start + 50_000)
        assert index[span].argkth(k) == start + np.argsort(values[span], kind="stable")[k], start
    assert index[:].count_below(40_000) == np.count_nonzero(values < 40_000)
    assert index[:].argkth(0) == values.argmin()


def flat():
    values = rng.random(200)
    index, slots = ordstat.Index(values), ordstat.MutableIndex(rng.random(2000))
    rows, timed = ordstat.Stream(1000), ordstat.Stream("1000s")

    def call(i):
        [
            lambda: ordstat.rolling(values, 21).median(),
            lambda: ordstat.rolling(values, 21).trimmed_mean(0.1),
            lambda: ordstat.ranges(values, [0, 5], [50, 90]).mad(),
            lambda: ordstat.Index(values)[3:90].sum_smallest(4),
            lambda: index.ranges([0, 5], [50, 90]).quantile([0.1, 0.9]),
        ][i % 5]()

    def edit(i):
        slots[i * 7 % 2000] = float(i)  # ever new values keep splitting the top bucket
        if i % 100 == 0:
            slots[5:1900].kth(9)

    def move(i):
        slots.insert(i * 7 % 2000, float(i))
        slots[5 : 1900 - i % 1500].quantile(i % 977 / 977), slots.pop(i * 11 % 2000)

    def push(i):
        rows.push(float(i % 977))
        timed.push(float(i % 977), at=i)
        if i % 1000 == 0:
            rows.median(), timed.median()

    for step, count in (call, 100_000), (edit, 2_000_000), (move, 500_000), (push, 1_000_000):
        for i in range(count):
            if i == count // 10:
                warm = psutil.Process().memory_info().rss
            step(i)
        growth = psutil.Process().memory_info().rss - warm
        print(f"{step.__name__} x {count:,}: memory grew by {growth // 1024} KiB")
        assert growth < ALLOWED_GROWTH


def delay_of(call, after):
    """How long the call goes on once Ctrl-C's handler is due."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    due = time.monotonic() + after
    signal.setitimer(signal.ITIMER_REAL, after)
    try:
        while True:
            call()
    except KeyboardInterrupt:
        return time.monotonic() - due


def interrupts():
    values = rng.random(30_000_000)
    short, half = values[:4_000_000], len(values) // 2
    starts = rng.integers(0, len(short) // 2, 5_000_000)
    bounds = starts, starts + len(short) // 2
    index, slots, stream = ordstat.Index(short), ordstat.MutableIndex(short), ordstat.Stream(half)
    stream.extend(values[:half])
    calls = {
        "narrow windows": lambda: ordstat.rolling(values, 21).median(),
        "wide windows": lambda: ordstat.rolling(values, half).median(),
        "wide mad": lambda: ordstat.rolling(values, half).mad(),
        "wide sums": lambda: ordstat.rolling(values, half).trimmed_mean(0.1),
        "expanding": lambda: ordstat.expanding(values).median(),
        "unordered by": lambda: ordstat.rolling(values, 0.001, by=values).median(),
        "hampel": lambda: ordstat.hampel(values, 101),
        "ranges": lambda: ordstat.ranges(short, *bounds).mad(),
        "building an Index": lambda: ordstat.Index(values),
        "Index sums": lambda: index.ranges(*bounds).trimmed_mean(0.1),
        "building a MutableIndex": lambda: ordstat.MutableIndex(values)[:].median(),
        "MutableIndex ranges": lambda: slots.ranges(*bounds).mad(),
        "Stream": stream.median,
    }
    delays = {}
    for name, call in calls.items():
        delays[name] = max(delay_of(call, after) for after in (0.2, 1.5))
        print(f"{name}: stopped within {delays[name]:.2f} s")
    assert max(delays.values()) < ALLOWED_DELAY


if __name__ == "__main__":
    checks = {check.__name__: check for check in (long, flat, interrupts)}
    for name in sys.argv[1:] or checks:
        checks[name]()
