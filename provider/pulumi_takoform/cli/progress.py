"""Show how far a long command has got, to a person at a terminal and to nobody else."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_ITEMS_A_STEP = 1000


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows one line in place of the last. The line is wiped at the end."""
    shown = ""

    def show(line: str) -> None:
        nonlocal shown
        if line != shown and sys.stderr.isatty():
            print(f"\r{line:{len(shown)}}", end="" if line else "\r", file=sys.stderr, flush=True)
            shown = line

    try:
        yield show
    finally:
        show("")


def fetched(items: Iterable[T], noun: str) -> list[T]:
    """Fetch a list that can have many pages."""
    found = []
    with progress() as show:
        for count, item in enumerate(items, 1):
            found.append(item)
            if count % _ITEMS_A_STEP == 0:
                show(f"Fetched {count:,} {noun}")
    return found
