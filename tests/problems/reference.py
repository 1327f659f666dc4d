"""The three problems solved slowly, word for word as they are stated."""

from collections.abc import Sequence

Queries = Sequence[Sequence[int]]


def waves(heights: Sequence[int], queries: Queries) -> list[int]:
    return [
        sorted(range(x, y + 1), key=lambda moment: (heights[moment - 1], moment))[k - 1]
        for x, y, k in queries
    ]


def servers(k: int, m: int, scores: Sequence[int]) -> list[int]:
    return [sorted(scores[start : start + m])[k - 1] for start in range(len(scores) - m + 1)]


def concert(
    starts: Sequence[int], queries: Queries, keep_withdrawn: bool = False
) -> list[int | None]:
    times = dict(enumerate(starts, start=1))
    withdrawn: set[int] = set()
    answers = []
    for kind, singer, parameter in queries:
        if kind == 1:
            times[singer] = parameter
            if not keep_withdrawn:
                withdrawn.discard(singer)
        elif kind == 2:
            withdrawn.add(singer)
        else:
            is_on = singer not in withdrawn and times[singer] == parameter
            answers.append(parameter if is_on else None)
    return answers
