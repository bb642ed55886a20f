"""A timer that is cheap to move. Each call moves several, and one of the event loop's is slow to make and to cancel."""

import asyncio
import math
from collections.abc import Callable


class MovableTimer:
    """The loop's timer is replaced only for an earlier time. If it goes off too soon, it is set again."""

    def __init__(self, on_time: Callable[[], None]) -> None:
        self._loop, self._on_time = asyncio.get_running_loop(), on_time
        self._handle: asyncio.TimerHandle | None = None
        self._handle_at = self._due_at = math.inf

    def move_to(self, due_at: float) -> None:
        """Go off once, at this time of the loop's clock and at no other. Infinity is never."""
        self._due_at = due_at
        if due_at < self._handle_at:
            if self._handle:
                self._handle.cancel()
            self._handle, self._handle_at = self._loop.call_at(due_at, self._go_off), due_at

    def close(self) -> None:
        if self._handle:
            self._handle.cancel()

    def _go_off(self) -> None:
        is_due = self._due_at <= self._handle_at
        self._handle, self._handle_at = None, math.inf
        if is_due:
            self._on_time()
        else:
            self.move_to(self._due_at)
