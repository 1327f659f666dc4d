"""From a Python regular expression to a one-pass one for Polars, which is several times as fast.

At each choice (where to start, whether to repeat, which alternative), Python goes the first way
that leads to a match. The translation may pass over a way only if the next character rules that
way out. So where it matches, Python finds the same match. The reverse does not hold: it misses
matches that need backtracking, characters beyond ASCII, or syntax that is not handled here.

This is the only module that uses the private parser and compiler of ``re``.
"""

import re
from functools import cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any

Node = tuple[Any, Any]  # of a parse tree: an operator and its argument
Characters = frozenset[str]

_END = frozenset("\n")  # stands for the end of the line
_ANY = frozenset(map(chr, range(128)))
_NONE: Characters = frozenset()
_NO_MATCH = r"[^\s\S]"
_SINGLE = _parser.LITERAL, _parser.NOT_LITERAL, _parser.IN, _parser.ANY
_REPEATS = _parser.MAX_REPEAT, _parser.MIN_REPEAT, _parser.POSSESSIVE_REPEAT


@cache
def one_pass(pattern: re.Pattern[str], groups: tuple[int, ...]) -> str:
    """A pattern that captures these groups as g1, g2 and so on, and whose g0 shows a match."""
    search = _parser.parse(".*?")
    nodes = [*search, *_parser.parse(pattern.pattern, pattern.flags)]
    text, barred = _Translator(pattern.flags, groups).sequence(nodes, _NONE, [])
    return f"^{text}(?<g0>)(?:{_class_of(_ANY - _END - barred)}|{_end_unless(barred)})"


class _Translator:
    """Translates from left to right, and keeps track of the characters that must not come next.

    These are `barred`, since Python would have gone another way at them. Each translation is
    returned with the characters that are barred after it.
    """

    def __init__(self, flags: int, groups: tuple[int, ...]) -> None:
        self._flags, self._groups = flags, groups

    def sequence(
        self, nodes: list[Node], barred: Characters, rest: list[Node]
    ) -> tuple[str, Characters]:
        """`rest` is what follows the nodes, as far as that is certain."""
        text, nodes = "", list(nodes)
        while nodes:
            _factor_out_separator(nodes)
            part, barred = self._node(nodes.pop(0), barred, nodes + rest)
            text += part
        return text, barred

    def _node(self, node: Node, barred: Characters, rest: list[Node]) -> tuple[str, Characters]:
        match node:
            case operator, _ if operator in _SINGLE:
                return _class_of(self._first([node]) - barred), _NONE
            case operator, _ if operator in _REPEATS:
                return self._repeat(node, barred, rest)
            case _parser.SUBPATTERN, (group, 0, 0, body):
                text, barred = self.sequence(body, barred, rest)
                return f"(?<g{group}>{text})" if group in self._groups else text, barred
            case _parser.BRANCH, (_, alternatives):
                texts, after = [], _NONE
                for alternative in alternatives:
                    text, own = self.sequence(alternative, barred, [])
                    texts.append(text)
                    barred, after = barred | self._first(alternative), after | own
                return f"(?:{'|'.join(texts)})", after
            case _parser.ASSERT_NOT, (1, body):
                return "", barred | self._first(body)
            case _parser.AT, _parser.AT_BEGINNING | _parser.AT_BEGINNING_STRING:
                return "^", barred
            case _parser.AT, _parser.AT_END | _parser.AT_END_STRING:
                return _end_unless(barred), _NONE
        return _NO_MATCH, _NONE

    def _repeat(self, node: Node, barred: Characters, rest: list[Node]) -> tuple[str, Characters]:
        operator, (least, most, body) = node
        first, is_lazy = self._first(body), operator is _parser.MIN_REPEAT
        after = (_NONE if is_lazy or least == most else first) | (_NONE if least else barred)
        barred_inside = self._first(rest) if is_lazy else _NONE
        if most and len(body) == 1 and body[0][0] in _SINGLE:  # only its start can be barred
            each = first - barred_inside
            more = _class_of(each) + _times(least, most, done=1)
            return f"(?:{_class_of(each - barred)}{more}){'' if least else '?'}", after
        text, own = self.sequence(body, barred | barred_inside, [])
        if first >= _END or (most > 1 and own & first):  # rounds may be empty, or run together
            return _NO_MATCH, _NONE
        if operator is _parser.POSSESSIVE_REPEAT and "(?<" in text:  # Python's captures differ here
            return _NO_MATCH, _NONE
        return f"(?:{text}){_times(least, most)}", after | own

    def _first(self, nodes: list[Node]) -> Characters:
        """The characters at which a match of the nodes may start: all of them, if in doubt."""
        match list(nodes):
            case [(operator, _) as node, *_] if operator in _SINGLE:
                single = _compiler.compile(_parser.SubPattern(_parser.State(), [node]), self._flags)
                return frozenset(filter(single.match, _ANY - _END))
            case [(operator, (least, _, body)), *rest] if operator in _REPEATS:
                return self._first(body) | (_NONE if least else self._first(rest))
            case [(_parser.SUBPATTERN, (_, 0, 0, body)), *rest]:
                return self._first([*body, *rest])
            case [(_parser.BRANCH, (_, alternatives)), *_]:
                return _NONE.union(*map(self._first, alternatives))
            case [(_parser.AT, _parser.AT_END | _parser.AT_END_STRING), *_]:
                return _END
        return _ANY


def _factor_out_separator(nodes: list[Node]) -> None:
    """Turn a leading ``(?:,a)*,b`` into ``,(?:a,)*b``, where one character settles the choice."""
    match nodes:
        case [(operator, (0, most, body)), (_parser.LITERAL, _) as mark, *_] if (
            operator in _REPEATS and len(body) > 1 and body[0] == mark
        ):
            item = _parser.BRANCH, (None, [body[1:]])  # so that its choices cannot see the mark
            nodes[:2] = mark, (operator, (0, most, [item, mark]))


def _class_of(characters: Characters) -> str:
    codes = "".join(rf"\x{ord(character):02x}" for character in sorted(characters))
    return f"[{codes}]" if codes else _NO_MATCH


def _end_unless(barred: Characters) -> str:
    return _NO_MATCH if barred >= _END else "$"


def _times(least: int, most: int, done: int = 0) -> str:
    """The quantifier for the rounds of a repeat that are not yet `done`."""
    return f"{{{max(least - done, 0)},{'' if most == _parser.MAXREPEAT else most - done}}}"
