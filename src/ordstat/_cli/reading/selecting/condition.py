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
    | (?P<D> \.?[0-9](?:[eE][+-][0-9]|[\w.])* (?:%(?=\s*(?:$|[),]|(?i:and|or)\b)))? )
    | (?P<w> @?[^\W\d][\w.]* )
    | (?P<E> ==? | != | <> )
    | (?P<O> <=? | >=? )
    | (?P<L> !?~~?\*? )
    | (?P<x> :: | \|\| | [-+*/%(),&|] )
    )""",
    re.VERBOSE,
)
_KEYWORDS = (
    {"and": "a", "or": "o", "not": "n", "in": "i", "between": "b", "case": "c", "is": "s"}
    | {"null": "u", "from": "f"}
    | dict.fromkeys(["like", "ilike", "rlike", "regexp"], "L")
    | dict.fromkeys(["true", "false", "distinct", "for", "as", "when", "then", "else"], "k")
)
_OUTSIDE = re.compile("exists|over|columns|values|now|read_.*")  # functions that reach past the row
_WITH_FROM = {"extract", "substring", "trim"}  # elsewhere, `from` starts a subquery
_OF_TEXT = re.compile(
    "lower|upper|initcap|left|right|substr(ing)?|[blr]?trim|replace|reverse|concat(_ws)?|strpos"
    "|position|split_part|(starts|ends)_with|regexp_like|(char_|character_|octet_)?length"
)
_VALUE = "(?:T|-?D)"
# In the roles of the words: a name, and what it is compared with. The groups say how.
_USE = re.compile(
    rf"N(?:(?P<equal>E{_VALUE}|n?i\({_VALUE}(?:,{_VALUE})*\))|O{_VALUE}|n?b{_VALUE}a{_VALUE}"
    rf"|(?P<text>n?L|[:k]t)|(?P<null>sn?u))|{_VALUE}(?:(?P<reversed>E)|O)N|N"
)
_LIMIT = re.compile(r"(?<=[EO])[(-]*D(?![-+*/%])")
# What Polars would answer in another way than it is meant, or refuse in words of its own.
_SLIPS = {
    r"[EO](?:[-+*/%NTD]|:[kt]|F\([^()]*\))+[EO]": "has two comparisons in a row; use between",
    r"&&|[EO]-?[DT]\|N[EO]": "joins conditions with signs; write and, or and not",
    r"[EO]u": "compares with null; write is null, or is not null",
    r"EL": "has =~; write ~ for a regular expression",
    r"E-?[DT]o-?[DT](?:$|[ao)])": "lacks a name after or; write x in (1, 2)",
    r"(?:^|[ao(n])%": "has a name with a sign in it, which goes in double quotes",
    r"^[^N]*$": "names no column; a name such as 2021 goes in double quotes",
}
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
    is_text: bool  # it is matched with a pattern, cast to text, or given to a function of text
    is_null_test: bool
    is_argument: bool  # of a function or a cast
    is_term: bool  # of a sum or a product


class Condition(NamedTuple):
    words: tuple[Word, ...]

    @property
    def uses(self) -> Iterator[Use]:
        roles, functions = self._roles, _functions(self.words)
        for match in _USE.finditer(roles):
            at = roles.index(NAME, match.start())
            beside, function = f" {roles} "[at : at + 3 : 2], functions[at]
            yield Use(
                self.words[at].text,
                at,
                values=[i for i in range(*match.span()) if roles[i] in (TEXT, NUMBER)],
                is_equality=bool(match["equal"] or match["reversed"]) and NUMBER not in match[0],
                is_text=bool(match["text"] or _OF_TEXT.fullmatch(function)) or "|" in beside,
                is_null_test=bool(match["null"]),
                is_argument=bool(function) or beside[1] == ":",
                is_term=not set(beside).isdisjoint("-+*/%"),
            )

    @property
    def other_limits(self) -> list[int]:
        """The numbers that something other than a name is compared with, as 1 in abs(x) > 1."""
        taken = {at for use in self.uses for at in use.values}
        return [
            at for match in _LIMIT.finditer(self._roles) if (at := match.end() - 1) not in taken
        ]

    @property
    def tells_nulls_apart(self) -> bool:
        """Whether a null may make it true or false, as with `is`, `case` or a function."""
        return not set(self._roles).isdisjoint("scF")

    @property
    def _roles(self) -> str:
        return "".join(word.role for word in self.words)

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
        raise InputError(f"{quoted(rest)} {problem}")
    if not found:
        raise InputError("it is empty; write a condition such as status >= 500")
    words = _with_date_casts(tuple(_with_roles(found)))
    if words[0].role == "f":
        raise _outside(words[0].text)
    depths = _depths(words)
    if min(depths) < 0 or depths[-1]:
        raise InputError(f"the brackets, or case and end, do not pair up in {quoted(text)}")
    for (left, right), function in zip(pairwise(words), _functions(words)[1:], strict=True):
        is_clause = left.text.lower() != "distinct" and (
            left.role == "(" or function not in _WITH_FROM
        )
        if right.text.lower() == "from" and right.role not in (NAME, TEXT) and is_clause:
            raise _outside(right.text)
        if left.role in (NAME, TEXT, NUMBER) and right.role in (NAME, TEXT, NUMBER):
            hint = "write a name with spaces in double quotes, and match text with like or ~"
            raise InputError(f"{quoted(right.text)} cannot follow {quoted(left.text)}; {hint}")
    for pattern, advice in _SLIPS.items():
        if re.search(pattern, "".join(word.role for word in words)):
            raise InputError(f"{quoted(text)} {advice}")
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
            if word in ("select", "current_date", "current_timestamp") or (
                after == "(" and _OUTSIDE.fullmatch(word)
            ):
                raise _outside(text)
            if before in ("::", "as"):
                role = "t" if word in ("text", "varchar", "string") else "k"
            elif word in _KEYWORDS or (word == "end" and "case" in lower):
                role = _KEYWORDS.get(word, "e")
            elif after == "(":
                role = "F"
            elif (earlier, before) == ("extract", "("):
                role = "k"
            else:
                is_type = word in ("date", "time", "timestamp", "interval") and after[:1] == "'"
                role = "k" if is_type else NAME
        yield Word(role, text)


def _outside(word: str) -> InputError:
    return InputError(f"{quoted(word)} reaches past the row; a condition sees only that")


def _with_date_casts(words: tuple[Word, ...]) -> tuple[Word, ...]:
    """Polars' date(x) is only for text, so it becomes x::date."""
    for at in range(len(words) - 3):
        if words[at].text.lower() == "date" and [w.role for w in words[at : at + 4]] == [*"F(N)"]:
            cast = words[at + 2], Word(":", "::"), Word("k", "date")
            return _with_date_casts((*words[:at], *cast, *words[at + 4 :]))
    return words


def _functions(words: tuple[Word, ...]) -> list[str]:
    """For each word, the function whose brackets are the nearest around it, or else nothing."""
    open_ones, found = [""], []
    for before, word in pairwise((Word("", ""), *words)):
        found.append(open_ones[-1])
        if word.role == "(":
            open_ones.append(before.text.lower() if before.role == "F" else "")
        elif word.role == ")" and open_ones[1:]:
            open_ones.pop()
    return found


def _depths(words: tuple[Word, ...]) -> list[int]:
    return list(accumulate((word.role in "(c") - (word.role in ")e") for word in words))


def _joints(words: tuple[Word, ...]) -> Iterator[int]:
    """Where the outermost `and` and `or` stand."""
    is_between = False
    for at, ((role, _), depth) in enumerate(zip(words, _depths(words), strict=True)):
        if depth == 0 and role in "aob":
            yield from [at] if role != "b" and not is_between else []
            is_between = role == "b"
