"""What a section of the benchmark is, and what it reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from benchmarks.measure import OURS, Scale


@dataclass(frozen=True)
class Result:
    """One of ordstat's costs, beside what it is compared with. Lower figures are better.

    The ratio is the best of ``others`` over ``ours``, and has to reach ``target``. For a
    ``ceiling`` it is ``ours`` over that figure, and has to stay within ``target``. Results with
    a ``width`` are shown as a grid, with a column for each width.
    """

    case: str
    unit: str
    ours: float
    others: Mapping[str, float] = field(default_factory=dict)
    target: float | None = None
    ceiling: bool = False
    width: int | None = None

    @classmethod
    def of(
        cls,
        case: str,
        unit: str,
        figures: Mapping[str, float],
        target: float | None = None,
        *,
        ceiling: bool = False,
        width: int | None = None,
    ) -> "Result":
        """From the figures of all contenders, ordstat's among them."""
        others = {name: figure for name, figure in figures.items() if name != OURS}
        return cls(case, unit, figures[OURS], others, target, ceiling, width)

    @property
    def ratio(self) -> float | None:
        if not self.others:
            return None
        best = min(self.others.values())
        top, bottom = (self.ours, best) if self.ceiling else (best, self.ours)
        return top / bottom if bottom > 0 else None

    @property
    def missed(self) -> bool:
        if self.target is None:
            return False
        best = min(self.others.values())
        return self.ours > (best * self.target if self.ceiling else best / self.target)

    @property
    def behind(self) -> bool:
        """Whether a peer did better, target or no target."""
        return not self.ceiling and any(figure < self.ours for figure in self.others.values())


@dataclass(frozen=True)
class Section:
    """A table of the performance page. ``name`` is what ``--only`` takes."""

    name: str
    title: str
    note: str
    run: Callable[[Scale], Iterable[Result]]


Run: TypeAlias = Mapping[Section, Sequence[Result]]
