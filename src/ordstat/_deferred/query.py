"""Queries that hand each question on to other queries, which they make when they need them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ordstat._containers.container import Container
from ordstat._query import Answerer, Query
from ordstat._spans.span_set import Labels
from ordstat._statistics.outliers import Hampel
from ordstat._statistics.statistic import Statistic

if TYPE_CHECKING:
    from ordstat._statistics.aggregate import Aggregate


class Question(NamedTuple):
    """A call of one of a query's methods, which can be kept or sent to another process."""

    method: str
    subject: Any
    """A statistic, several, or a maker of one from the parameter."""
    parameter: Any = None
    name: str = ""
    """What the caller calls the parameter, if there is one."""
    field: int | None = None
    """Which of a filter's results is wanted."""

    def asks_positions(self) -> bool:
        subject = self.subject(0) if self.name else self.subject
        return any(each.gives == "positions" for each in getattr(subject, "statistics", [subject]))

    def put_to(self, query: Answerer) -> Any:
        rest = (self.parameter, self.name) if self.name else ()
        answers = getattr(query, self.method)(self.subject, *rest)
        return answers if self.field is None else answers[self.field]


class Deferred:
    """A subclass says in `ask` how a question is answered."""

    @property
    def labels(self) -> Labels:
        raise ValueError("the labels are not known before the frame is computed, with the answers")

    def ask(self, question: Question) -> Any:
        raise NotImplementedError

    def pick(self, names: Any) -> Answerer:
        """The same spans on the column with one name, or on those with a list of names."""
        raise _no_columns(names)

    def answer(self, statistic: Statistic) -> Any:
        return self.ask(Question("answer", statistic))

    def answer_per_column(self, make: Callable[[Any], Statistic], given: Any, name: str) -> Any:
        return self.ask(Question("answer_per_column", make, given, name))

    def answer_own_row(self, statistic: Statistic) -> Any:
        return self.ask(Question("answer_own_row", statistic))

    def aggregate(self, aggregate: Aggregate) -> Any:
        return self.ask(Question("aggregate", aggregate))

    def filter(self, test: Hampel) -> list[Any]:
        return [self.ask(Question("filter", test, field=field)) for field in range(4)]


class FrameQuery(Deferred):
    """A frame in memory. Columns that are not picked are never read, so they may hold anything."""

    def __init__(self, frame: Container, labels: Labels, make: Callable[[Container], Any]) -> None:
        self._frame, self._labels, self._make = frame, labels, make
        self._made: Any = None

    @property
    def labels(self) -> Labels:
        return self._labels

    def _query(self) -> Any:
        if self._made is None:
            self._made = self._make(self._frame)
        return self._made

    def ask(self, question: Question) -> Any:
        return question.put_to(self._query())

    def filter(self, test: Hampel) -> list[Any]:
        return list(self.ask(Question("filter", test)))

    def pick(self, names: Any) -> Any:
        return query_on(self._frame.pick(names), self._labels, self._make)

    def changed(self, change: Callable[[Query], Query]) -> Any:
        return self._query().changed(change)


def pick_from(query: Answerer, names: Any) -> Answerer:
    if not isinstance(query, Deferred):
        raise _no_columns(names)
    return query.pick(names)


def _no_columns(names: Any) -> TypeError:
    return TypeError(
        f"[{names!r}] picks columns, which only the spans of a frame or a Dataset have; "
        "call a statistic first, and index its answers"
    )


def query_on(container: Container, labels: Labels, make: Callable[[Container], Any]) -> Any:
    """The query that `make` gives; for a frame, as soon as it is asked something."""
    return FrameQuery(container, labels, make) if container.is_frame else make(container)
