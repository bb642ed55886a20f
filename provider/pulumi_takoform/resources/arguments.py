"""Arguments that may be Outputs, and those of the wrong Python type, which the SDK would answer with a traceback."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pulumi

T = TypeVar("T")


def is_deferred(value: object) -> bool:
    if value is None or type(value) in (str, bool):  # Most are, and the general test is slow.
        return False
    return isinstance(value, pulumi.Output) or inspect.isawaitable(value)


def as_output(value: Any) -> Any:
    """Turn an awaitable into an Output, which can be read more than once. Anything else stays as it is."""
    return pulumi.Output.from_input(value) if inspect.isawaitable(value) else value


def apply_or_call(value: Any, function: Callable[[Any], T]) -> T | pulumi.Output[T]:
    """Apply `function` to a plain value now, or to a deferred one once it is known."""
    return pulumi.Output.from_input(value).apply(function) if is_deferred(value) else function(value)


@dataclass(frozen=True)
class Shape:
    """The Python type that an argument must have, and how a message says it."""

    types: type | tuple[type, ...]
    words: str
    items: "Shape | None" = None

    def take(self, field: str, value: Any, problems: list[str]) -> Any:
        """Return `value` if it has this shape, or may yet have. Otherwise add a problem, and return None."""
        if value is None:
            return None
        if found := self._misfit(value):
            problems.append(f"{field} must be {self.words}; it is of type {found}.")
            return None
        return value

    def _misfit(self, value: Any) -> str | None:
        fits = isinstance(value, self.types) and not (self.items and isinstance(value, str))
        if not fits:
            return None if is_deferred(value) else type(value).__name__
        if self.items and (found := next(filter(None, map(self.items._misfit, value)), None)):
            return f"{type(value).__name__}[{found}]"
        return None


TEXT = Shape(str, "a string")
FLAG = Shape(bool, "True or False")
NUMBER = Shape((int, float), "a whole number")
