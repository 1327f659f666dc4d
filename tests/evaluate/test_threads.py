import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ordstat
from ordstat._engines import native
from ordstat._evaluate.threads import run_all
from tests.awkward import seeded
from tests.kernels.direct import blank, series
from tests.processes import caps_memory, output_of


def together(*jobs):
    """The results of jobs that start at one moment, each on its own thread."""
    barrier = threading.Barrier(len(jobs))
    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(lambda job: (barrier.wait(), job())[1], jobs))


def test_threads_share_an_index_even_for_its_first_sum(every_path):
    rng = seeded("shared")
    values = rng.integers(-1000, 1000, 20_000)
    starts = rng.integers(0, 15_000, 30)
    stops = starts + rng.integers(9, 5000, 30)
    ordered = [np.sort(values[start:stop]) for start, stop in zip(starts, stops, strict=True)]
    spans = ordstat.Index(values).ranges(starts, stops)
    answers = together(*[lambda: (spans.sum_smallest(9).tolist(), spans.kth(5).tolist())] * 4)
    assert answers == [([run[:9].sum() for run in ordered], [run[5] for run in ordered])] * 4


def test_a_question_sees_each_edit_whole_or_not_at_all(every_path):
    slots = ordstat.MutableIndex(np.arange(500))

    def edit():
        for step in range(100):
            slots[[3, 496]] = [3 + 7 * step, 496 - 7 * step]
            slots.append(step)

    def ask():
        return {int(slots[:500].sum_smallest(500)) for _ in range(100)}

    assert together(edit, edit, ask, ask)[2:] == [{sum(range(500))}] * 2
    assert slots[500:].sum_smallest(200) == 2 * sum(range(100))
    slots._check()


def test_pushes_from_several_threads_are_all_kept():
    stream = ordstat.Stream(900, min_count=1)

    def push():
        for value in range(300):
            stream.push(value)
            stream.kth(0)

    together(push, push, push)
    assert stream.sum_smallest(900) == 3 * sum(range(300))


def test_an_error_on_any_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_all(lambda task: 1 / task, range(-50, 50), 4)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_fork_after_threaded_work_can_work_on_threads():
    code = """
        values = np.arange(300_000.0)
        index = ordstat.Index(values, threads=2)
        def work():
            windows = ordstat.rolling(values, 101, threads=2).median()
            return windows[-1], index.ranges(np.arange(40_000), 50_000).sum_smallest(2)[-1]
        before = work()
        if not os.fork():
            os._exit(int(work() != before))
        print(os.wait()[1])
    """
    assert output_of(code) == "0"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
@pytest.mark.parametrize(
    ("make", "edit", "spans"),
    [
        ("ordstat.MutableIndex([1, 2])", "target.append(9)", "target[:]"),
        ("ordstat.MutableIndex([1, 2]); target[:].max()", "target.insert(1, 9)", "target[:]"),
        ("ordstat.Stream(3); target.extend([1, 2])", "target.extend(iter([9]))", "target"),
    ],
)
def test_a_fork_waits_for_an_edit_on_another_thread(make, edit, spans):
    code = f"""
        import signal, sys
        target = {make}
        midway, forking = threading.Event(), threading.Event()
        os.register_at_fork(before=forking.set)
        def pause(frame, event, _):
            if frame.f_code.co_qualname in ("Editable.insert", "Ring.add"):
                midway.set()
                forking.wait()
        def edit():
            sys.setprofile(pause)
            {edit}
        threading.Thread(target=edit).start()
        midway.wait()
        if not os.fork():
            signal.alarm(30)
            ordstat.Stream(1)
            os._exit(int({spans}.kth(-1) != 9))
        print(os.wait()[1], {spans}.kth(-1))
    """
    assert output_of(code) == "0 9"


@pytest.mark.parametrize("kind", ["stream", "slots"])
def test_single_questions_never_see_half_an_edit_of_another_thread(kind):
    """Whole edits leave 40 to 42 ones and twos, whatever takes the fast path or the long way."""
    stream, slots = ordstat.Stream(41), ordstat.MutableIndex([1, 2] * 20)
    stream.extend([1, 2] * 21)

    def work(seed):
        rng = seeded(seed)
        for q in rng.random(1500).tolist():  # a new q runs Python in the middle of a question
            if kind == "stream":
                stream.push(1) if q < 0.8 else stream.extend([1, 2])
            elif seed < 2:
                slots.insert(int(q * 40), 2)
                slots.pop(int(q * 39))
            span = stream if kind == "stream" else slots[:]
            assert 40 <= span.count_below(3) <= 42
            assert 1 <= span.quantile(q) <= 2

    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(before)
    stream._check(), slots._check()


@pytest.mark.parametrize(
    "use",
    [
        lambda slots: slots[-1] == 7,
        lambda slots: slots.holds([-1], [7]).all(),
        lambda slots: slots.withdraw([-1]) or slots[:].max() == 0,
        lambda slots: slots.__setitem__(np.int64(-1), 8) or slots[:].count_below(1) == 3,
    ],
)
def test_a_position_counts_from_the_end_as_it_is_when_its_turn_comes(use):
    class Overtaken:
        """A lock at which another thread's insertion gets in first."""

        def __enter__(self):
            slots._lock = lock
            slots.insert(0, 0)

        def __exit__(self, *_):
            pass

    slots = ordstat.MutableIndex([0, 0, 7])
    lock, slots._lock = slots._lock, Overtaken()
    assert use(slots)


def test_the_interpreter_can_exit_while_a_daemon_thread_is_in_a_kernel():
    code = """
        values, busy = np.random.default_rng(0).random(20_000), threading.Event()
        def work():
            while True:
                ordstat.Index(values)
                busy.set()
        threading.Thread(target=work, daemon=True).start()
        print(busy.wait())
    """
    assert output_of(code) == "True"


def test_nothing_is_printed_at_exit_while_a_daemon_thread_holds_a_stream():
    code = """
        os.dup2(1, 2)
        stream = ordstat.Stream(3)
        stream.push(1.0), stream.median()
        threading.Thread(target=lambda held=stream: threading.Event().wait(), daemon=True).start()
    """
    assert output_of(code) == ""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no interval timer")
def test_ctrl_c_stops_the_other_threads_in_the_middle_of_their_kernels():
    size, both_began = 1 << 14, threading.Barrier(2)
    values = seeded("stop").random(size) * 2.0 ** (np.arange(size) % 2000 - 1000)
    outs = [blank(2_000_000, float) for _ in range(2)]

    def work(out):
        structure = native.kernels.Wavelet(series(native.kernels, values), 1 << 20, 1)
        if both_began.wait():
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        structure.sums(0, size, 0, size, False, out)

    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_all(work, outs, 2)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert "ordstat" not in [thread.name for thread in threading.enumerate()]
    assert [out[-1] for out in outs] == [99, 99]


@caps_memory
def test_a_cap_that_only_just_holds_a_threads_stack_gives_one_thread_or_a_memory_error():
    code = """
        import resource
        values = np.arange(400_000.0)
        stack = min(resource.getrlimit(resource.RLIMIT_STACK)[0] % 2**63, 64 << 20)
        calls = [
            lambda threads: ordstat.rolling(values, 5, step=1000, threads=threads).mad()[-1],
            lambda threads: ordstat.Index(values, threads=threads)[:].max(),
        ]
        wanted, right = [call(1) for call in calls], 0
        for spare in range(stack - (64 << 10), stack + (24 << 20), 148 << 10):
            for call, answer in zip(calls, wanted):
                cap_memory(spare)
                try:
                    right += call(2) == answer or -(10**6)
                except (MemoryError, SystemError):
                    pass
                finally:
                    cap_memory(None)
        print(right > 0)
    """
    assert output_of(code) == "True"


def test_other_extensions_keep_their_own_settings_of_nanobind():
    """It keeps those of each domain in the interpreter's state, under the domain's name."""
    code = """
        import ctypes
        api = ctypes.pythonapi
        for function in api.PyInterpreterState_Get, api.PyInterpreterState_GetDict:
            function.restype = ctypes.c_void_p
        state = api.PyInterpreterState_GetDict(ctypes.c_void_p(api.PyInterpreterState_Get()))
        print(*(key for key in ctypes.cast(state, ctypes.py_object).value if "__nb_" in str(key)))
    """
    domains = output_of(code).split()
    assert domains
    assert all("ordstat" in domain for domain in domains)
