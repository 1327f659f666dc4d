"""The condition of --where, as words. Polars parses it, and needs the columns' types for that.

So this finds the names in it, and what each is compared with. Polars only ever gets the words
that are known here, which leaves no way to a subquery, and so to another file.
"""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from ordstat._cli.messages import InputError, quoted

NAME, TEXT, NUMBER = "NTD"

_WORD = re.compile(
    r"""\s*(?:
      (?P<T> '(?:[^']|'')*' | [0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9:.]+Z?)? )
    | (?P<N> "(?:[^"]|"")+" | `[^`]+` )
    | (?P<D> \.?[0-9](?:[eE][+-][0-9]|[\w.])* )
    | (?P<w> @?[^\W\d][\w.]* )
    | (?P<E> ==? | != | <> )
    | (?P<O> <=? | >=? )
    | (?P<L> !?~~?\*? )
    | (?P<x> :: | \|\| | [-+*/%(),&|] )
    )""",
    re.VERBOSE,
)
_KEYWORDS = (
    {"and": "a", "or": "o", "not": "n", "in": "i", "between": "b", "case": "c"}
    | dict.fromkeys(["like", "ilike", "rlike", "regexp"], "L")
    | dict.fromkeys(["is", "null", "true", "false", "distinct", "from", "for", "as"], "k")
    | dict.fromkeys(["when", "then", "else", "current_date", "current_timestamp"], "k")
)
_OUTSIDE = re.compile("exists|over|columns|read_.*")  # like select, they reach past the row
_VALUE = "(?:T|-?D)"
# In the roles of the words: a name, and what it is compared with. The groups say how.
_USE = re.compile(
    rf"N(?:(?P<equal>E{_VALUE}|n?i\({_VALUE}(?:,{_VALUE})*\))|O{_VALUE}|n?b{_VALUE}a{_VALUE}"
    rf"|(?P<text>n?L|:t))|{_VALUE}(?:(?P<reversed>E)|O)N|N"
)
_QUOTES = "text goes in single quotes, as in path = '/cart'"


class Word(NamedTuple):
    role: str  # one letter or sign
    text: str  # without its quotes


class Use(NamedTuple):
    """A place in the condition that names a column."""

    name: str
    at: int  # among the words
    values: list[int]  # the words that it is compared with
    is_equality: bool  # with text
    is_text: bool  # it is matched with a pattern, or cast to text


class Condition(NamedTuple):
    words: tuple[Word, ...]

    @property
    def uses(self) -> Iterator[Use]:
        roles = "".join(word.role for word in self.words)
        for match in _USE.finditer(roles):
            at = roles.index(NAME, match.start())
            values = [i for i in range(*match.span()) if roles[i] in (TEXT, NUMBER)]
            is_equality = bool(match["equal"] or match["reversed"]) and NUMBER not in match[0]
            yield Use(self.words[at].text, at, values, is_equality, bool(match["text"]))

    def sql(self, replaced: dict[int, str]) -> str:
        """With other SQL in place of every name, and of some values."""
        spelled = []
        for at, (role, text) in enumerate(self.words):
            if role == NUMBER and at not in replaced and not is_bare(text):
                raise InputError(f"--where: {quoted(text)} is no number; {_QUOTES}")
            spelled.append(replaced.get(at, in_quotes(text) if role == TEXT else text))
        return " ".join(spelled)

    def on_only(self, names: Collection[str]) -> "Condition":
        """A condition on these names alone, which every row meets that meets this one."""
        words, kept = self.words, list[Word]()
        for before, after in pairwise([-1, *_joints(words), len(words)]):
            part = words[before + 1 : after]
            if any(word.role == NAME and word.text not in names for word in part):
                if part[0].role == "(" and min(_depths(part)[:-1]) > 0:
                    part = (part[0], *Condition(part[1:-1]).on_only(names).words, part[-1])
                else:
                    part = (Word("k", "true"),)
            kept += [*part, *words[after : after + 1]]
        return Condition(tuple(kept))


def parse_condition(text: str) -> Condition:
    """
    >>> [use.name for use in parse_condition("status >= 500 and lower(path) like '/api%'").uses]
    ['status', 'path']
    """
    found, at = [], 0
    while match := _WORD.match(text, at):
        found.append(Word(str(match.lastgroup), match[0].strip()))
        at = match.end()
    if rest := text[at:].strip():
        problem = "opens a quote that is never closed" if rest[0] in "'\"`" else "is not SQL"
        raise InputError(f"{quoted(rest)} {problem}; {_QUOTES}")
    if not found:
        raise InputError("it is empty; write a condition such as status >= 500")
    words = tuple(_with_roles(found))
    depths = _depths(words)
    if min(depths) < 0 or depths[-1]:
        raise InputError(f"the brackets, or case and end, do not pair up in {quoted(text)}")
    for left, right in pairwise(words):
        if left.role in (NAME, TEXT, NUMBER) and right.role in (NAME, TEXT, NUMBER):
            hint = "a name with spaces goes in double quotes, and a unit stands right at its number"
            raise InputError(f"{quoted(right.text)} cannot follow {quoted(left.text)}; {hint}")
        if left.role + right.role == "&&":
            raise InputError("join conditions with and, or and not")
    return Condition(words)


def is_bare(number: str) -> bool:
    return bool(re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?", number))


def in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _with_roles(words: list[Word]) -> Iterator[Word]:
    lower = ["", "", *(word.text.lower() for word in words), ""]
    for at, (role, text) in enumerate(words):
        earlier, before, word, after = lower[at : at + 4]
        if role in (NAME, TEXT) and text[0] in "'\"`":
            text = text[1:-1].replace(text[0] * 2, text[0])
        elif role == "x":
            role = text[0]
        elif role == "w":
            if word == "select" or (_OUTSIDE.fullmatch(word) and after == "("):
                raise InputError(f"{quoted(text)} reaches past the row; a condition sees only that")
            if before in ("::", "as"):
                role = "t" if word in ("text", "varchar", "string") else "k"
            elif word in _KEYWORDS or (word == "end" and "case" in lower):
                role = _KEYWORDS.get(word, "e")
            elif after == "(" or (earlier, before) == ("extract", "("):
                role = "k"
            else:
                is_type = word in ("date", "time", "timestamp", "interval") and after[:1] == "'"
                role = "k" if is_type else NAME
        yield Word(role, text)


def _depths(words: tuple[Word, ...]) -> list[int]:
    return list(accumulate((word.role in "(c") - (word.role in ")e") for word in words))


def _joints(words: tuple[Word, ...]) -> Iterator[int]:
    """Where the outermost `and` and `or` stand."""
    is_between = False
    for at, ((role, _), depth) in enumerate(zip(words, _depths(words), strict=True)):
        if depth == 0 and role in "aob":
            yield from [at] if role != "b" and not is_between else []
            is_between = role == "b"
