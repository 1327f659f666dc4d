"""The library behind a module that replaces it whole. It is imported only when it is needed."""

from __future__ import annotations

import opcode
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import ModuleType
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])

_REFUSALS = TypeError, ValueError, RuntimeError, IndexError, OverflowError


class Original:
    """Supplies the names that a replacement lacks, and answers the calls that it refuses."""

    def __init__(self, name: str, package: str, replacement: str) -> None:
        """`name` and `replacement` are those of modules, and `package` is what pip installs."""
        self._name, self._package, self._replacement = name, package, sys.modules[replacement]
        self._own_names: list[str] = []

    def behind(self, ours: _Function) -> _Function:
        """Our function, with the original's to take over if it raises.

        It must not warn or write to an argument before it raises.
        """
        name = ours.__name__
        self._own_names.append(name)

        @wraps(ours)
        def function(*arguments: Any, **options: Any) -> Any:
            try:
                return ours(*arguments, **options)
            except _REFUSALS as refusal:
                module = self._load()
                if module is None:
                    refusal.add_note(self._advice("Calls that ordstat refuses go to"))
                    raise
                theirs = getattr(module, name, function)
                if theirs is function:  # it has none, or has been patched with ours
                    raise
            return theirs(*arguments, **options)

        function.__module__ = self._replacement.__name__  # where pickle looks for it
        return cast("_Function", function)

    def attribute(self, name: str) -> Any:
        """The replacement's `__getattr__`."""
        if name == "__all__":
            module = self._load()
            listed = getattr(module, name, None) or [x for x in dir(module) if x[0] != "_"]
            return sorted({*self._own_names, *listed})
        lack = f"module {self._replacement.__name__!r} has no attribute {name!r}"
        if name.startswith("__") and name != "__version__":  # `__path__` and its like stay ours
            raise AttributeError(lack)
        module = self._load()
        if module is None:
            # `hasattr` needs an AttributeError, whose words `from ... import` would replace.
            error = ImportError if _is_importing(sys._getframe(1)) else AttributeError  # noqa: SLF001
            raise error(f"{lack}. {self._advice('Names that ordstat lacks come from')}")
        found = getattr(module, name)
        setattr(self._replacement, name, found)
        return found

    def names(self) -> list[str]:
        """The replacement's `__dir__`."""
        theirs = [x for x in dir(self._load()) if not x.startswith("__") or x == "__version__"]
        return sorted({*vars(self._replacement), *theirs})

    def _load(self) -> ModuleType | None:
        """The module, or None if it is not installed. One that is broken raises."""
        try:
            module = import_module(self._name)
        except ModuleNotFoundError as error:
            if error.name not in (self._name, self._package):
                raise
            return None
        return None if module is self._replacement else module

    def _advice(self, start: str) -> str:
        return f"{start} {self._name}, which is not installed: pip install {self._package}"


def _is_importing(frame: Any) -> bool:
    """Whether this frame is at a statement `from ... import`."""
    return bool(frame.f_code.co_code[frame.f_lasti] == opcode.opmap.get("IMPORT_FROM"))
