from tests.processes import caps_memory, output_of

REFUSALS = {
    "ordstat.Index(long)": "Index can hold at most 2,147,479,552 values, not 2,147,483,648",
    "ordstat.MutableIndex(long)": "MutableIndex can hold at most",
    "ordstat.MutableIndex(long, dtype=float)": "MutableIndex can hold at most",
    "ordstat.ranges(long, [0], [len(long)]).median()": "a window or range can hold at most",
    "ordstat.rolling(long, len(long)).median()": "a window or range can hold at most",
    "ordstat.expanding(long).median()": "a window or range can hold at most",
    "ordstat.MutableIndex([1]).extend(long)": "MutableIndex can hold at most",
    "ordstat.Stream(2**32).extend(long)": "a stream's window can hold at most",
    "ordstat.grouped(long, long).median()": "a window or range can hold at most",
    "ordstat.grouped(long, floats).max()": "can hold at most",
    "ordstat.grouped(long, (long, long))": "can hold at most",
    "ordstat.grouped(long, np.broadcast_to('a', len(long)))": "can hold at most",
    "ordstat.along(long, weights=long).median()": "a window or range can hold at most",
    "ordstat.along(long, weights=floats).mean()": "a window or range can hold at most",
    "ordstat.Index(long, weights=floats)": "Index can hold at most",
    "ordstat.rolling([1, 2], 10**12, edges='wrap').median()": "can reach at most 20,000,004 rows",
    "ordstat.rolling([1, 2], (10**30, 0), edges='constant').kth(0)": "can reach at most",
}


@caps_memory
def test_past_a_limit_comes_a_refusal_that_takes_no_memory():
    code = f"""
        long = np.broadcast_to(np.uint8(0), 2**31)
        floats = np.broadcast_to(0.5, 2**31)
        cap_memory(64 << 20)
        for call in {list(REFUSALS)}:
            try:
                print(eval(call))
            except (ValueError, MemoryError) as error:
                print(repr(error))
    """
    lines = zip(REFUSALS.items(), output_of(code).splitlines(), strict=True)
    assert [(call, line) for (call, words), line in lines if words not in line] == []


@caps_memory
def test_a_huge_window_on_little_data_takes_little_memory():
    code = """
        cap_memory(64 << 20)
        stream = ordstat.Stream(10**15, min_count=1)
        stream.extend([3, 1, 2])
        print(stream.median(), *ordstat.rolling([3, 1, 2], 10**15, min_count=1).median())
    """
    assert output_of(code) == "2.0 3.0 2.0 2.0"
