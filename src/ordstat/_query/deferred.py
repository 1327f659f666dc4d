"""Queries on objects that hold no data yet: their library makes the call later, in its tasks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple, TypeVar

from ordstat._containers.container import unwrap
from ordstat._query.call import Call, Layout
from ordstat._query.query import Backend, InMemory, Query, answer, backend_for
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Fields, PerSpan, Question
from ordstat._time.durations import is_duration_type, read_duration

_Call = TypeVar("_Call", bound=Call)


class DeferredQuery(Query):
    """Hands each question to an adapter's function, which builds the lazy answer to a `Request`.

    The `trial` is the call laid out on made-up rows, so that mistakes in it are raised at once.
    """

    def __init__(
        self,
        call: Call,
        trial: Layout,
        build: Callable[[Request], Any],
        picks: tuple[Any, ...] = (),
    ) -> None:
        self._call, self._trial, self._build, self._picks = call, trial, build, picks
        self.settings, self.holds_own_row = trial.settings, trial.holds_own_row
        self.is_trailing = trial.is_trailing

    @property
    def labels(self) -> Labels:
        raise ValueError("the labels are not known before the frame is computed, with the answers")

    def run(self, question: Question) -> Any:
        if isinstance(question, Fields) and not question.is_table:  # each is a lazy object
            each = (question._replace(fields=dict([item])) for item in question.fields.items())
            return tuple(self._build(Request(self._call, self._picks, one)) for one in each)
        return self._build(Request(self._call, self._picks, question))

    def pick(self, names: Any) -> Query:
        trial = self._call.lay_out_picked(self._trial, names)
        return DeferredQuery(self._call, trial, self._build, (*self._picks, names))


class Input(NamedTuple):
    """Stands for a series that a task is given beside the values, which are its input 0."""

    number: int


class Request(NamedTuple):
    """All that a task needs but the data: the call, what was picked from it, and the question."""

    call: Call
    picks: tuple[Any, ...]
    question: Question

    @property
    def parameter(self) -> Any:
        """The question's `k`, `q` or limits, if they may differ from span to span; else None."""
        return self.question.parameter if isinstance(self.question, PerSpan) else None

    @property
    def parameter_name(self) -> str:
        return self.question.name if isinstance(self.question, PerSpan) else ""

    @property
    def answers_rows(self) -> bool:
        return self.call.answers_rows(self.question)

    def with_parameter(self, given: Any) -> Request:
        if not isinstance(self.question, PerSpan):
            return self
        return self._replace(question=self.question._replace(parameter=given))

    def split(self, values: Any, kind: type) -> tuple[Request, list[Any]]:
        """Replaces each lazy argument by an `Input`. Also returns the inputs, values first."""
        inputs = [values]

        def note(given: Any) -> Any:
            if not isinstance(given, kind):
                return given
            inputs.append(given)
            return Input(len(inputs) - 1)

        return self._with_arguments(note), inputs

    def run(
        self, inputs: Sequence[Any], adjust: Callable[[InMemory], InMemory] | None
    ) -> tuple[Any, Labels]:
        """Makes the call on the data of those inputs. Returns the answers, and their labels.

        A task can `adjust` the backend first, since its rows may be only a part, or made up.
        """
        call, picks, question = self.with_inputs(inputs)
        layout = reduce(call.lay_out_picked, picks, lay_out_on(call, inputs[0]))
        backend = backend_for(call, layout, question)
        backend = adjust(backend) if adjust else backend
        return one_answer(backend, question), backend.labels

    def with_inputs(self, inputs: Sequence[Any]) -> Request:
        """Undoes `split`: each `Input` is replaced by its data."""
        if len(inputs) == 1:
            return self
        return self._with_arguments(
            lambda given: inputs[given.number] if isinstance(given, Input) else given
        )

    def _with_arguments(self, change: Callable[[Any], Any]) -> Request:
        request = self.with_parameter(change(self.parameter))
        return request._replace(call=self.call.with_keys(lambda given, _: change(given)))


def one_answer(backend: Backend, question: Question) -> Any:
    """The answer to a request's question, which has only one field unless it is a table."""
    answers = answer(backend, question)
    return answers[0] if isinstance(question, Fields) and not question.is_table else answers


def lay_out_on(call: Call, values: Any) -> Layout:
    """A call's spans on values in memory."""
    return call.lay_out(unwrap(values, call.column_arguments()))


def with_parsed_lengths(call: _Call, chosen: Callable[[Any], bool] = is_duration_type) -> _Call:
    """Parses the chosen durations now, so that they skip the checks of `_spans/unclear.py`.

    A task sees too few of the times to tell whether "1m" is meant as a month, for example.
    """
    return call.with_lengths(lambda x: read_duration(x, "window") if chosen(x) else x)
