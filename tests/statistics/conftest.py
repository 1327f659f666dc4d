import numpy as np
import pytest

import ordstat


def streamed(values):
    stream = ordstat.Stream(len(values))
    stream.extend(values)
    return stream


SINGLE = {
    "Index": lambda values: ordstat.Index(values)[:],
    "MutableIndex": lambda values: ordstat.MutableIndex(values)[:],
    "Stream": streamed,
}
BATCHED = {
    "rolling": lambda values: ordstat.rolling(values, len(values), edges="valid"),
    "ranges": lambda values: ordstat.ranges(values, [0], [len(values)]),
}


@pytest.fixture(params=SINGLE | BATCHED)
def span_of(request):
    """`span_of(values)(statistic, ...)` answers for all the values, on each kind of span."""

    def span_of(values):
        spans = (SINGLE | BATCHED)[request.param](values)

        def ask(statistic, *args, **options):
            answer = getattr(spans, statistic)(*args, **options)
            return answer if request.param in SINGLE else np.take(answer, 0, axis=-1)

        return ask

    return span_of
