"""Refuse a chain of receivers in which one hides another's work.

Each wrapper remembers the routes of the receivers that it directly wraps. Nothing is kept for the whole process, so
separate apps never clash. Other middleware ends a chain, since it may change a request's path.
"""

from types import FunctionType
from typing import NamedTuple

from cyclic_trigger._work import Work

_ATTRIBUTE = "_cyclic_trigger_chain"


class _Chain(NamedTuple):
    outermost: object
    """The wrapper that the chain belongs to. `functools.wraps` can copy the attribute to other middleware."""
    work_by_route: dict[str, Work]


def add_to_chain(wrapper: object, app: object, route: str, work: Work) -> None:
    """Record that `wrapper` answers `route` in front of `app`. Raises if other work inside `app` has that route."""
    chain = getattr(app, "__dict__", {}).get(_ATTRIBUTE)
    inner = chain.work_by_route if chain and chain.outermost is app else {}
    if route in inner and not _is_same_work(inner[route], work):
        raise ValueError(
            f"Two receivers answer {route}, so the work of the first would never run. "
            'Give each its own path, such as path="/jobs/digest", and end its worker\'s url with that path.'
        )
    setattr(wrapper, _ATTRIBUTE, _Chain(wrapper, inner | {route: work}))


def _is_same_work(first: Work, second: Work) -> bool:
    """Say whether two callables do the same, as they do when a reload or a test wraps one app a second time."""
    if not (isinstance(first, FunctionType) and isinstance(second, FunctionType)):
        return first == second
    return (
        first.__code__ == second.__code__
        and first.__globals__ is second.__globals__
        and _captured(first) == _captured(second)
    )


def _captured(function: FunctionType) -> list[int]:
    """Return the ids of a function's defaults and of the values that it closes over. A value's `==` could raise."""
    values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        try:
            values.append(cell.cell_contents)
        except ValueError:  # The variable has no value yet.
            values.append(cell)
    return [id(value) for value in values]
