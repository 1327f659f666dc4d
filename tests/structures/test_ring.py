import ordstat


def test_a_value_counts_in_a_slot_that_a_missing_one_has_left(every_path):
    stream = ordstat.Stream(3, dtype=int)
    for _ in range(200):
        stream.push(None)
    for value in range(200):
        stream.push(value)
        assert stream.count() == min(value + 1, 3)
