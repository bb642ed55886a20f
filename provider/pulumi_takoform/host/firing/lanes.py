"""Decide which worker gets the next lane. Nothing here waits or calls.

A lane makes one worker's calls, one after another, on one connection. Lanes are handed out a few at a time, in turns.
A worker's first lane comes before anyone's further lanes, and a worker that has been answering comes before one that
has not. docs/development.md has the limits in a table.
"""

from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.store.runs.call import Call

TURN_SECONDS = 0.01
_LANES_PER_TURN = 16
_LOOKS_PER_TURN = 32  # How many workers of one queue a turn considers.
_FURTHER_PER_TURN = 4  # A new connection can cost both ends as much as twenty calls, so further lanes come slowly.

_PATIENCE_SECONDS = 0.5
"""Add a lane if the worker's queue would take longer than this to drain."""
_MANY_LANES = 64
_PATIENCE_WITH_MANY_SECONDS = 10.0
"""The same, once _MANY_LANES are open: by then the host is the bottleneck, and more connections only slow it."""
_SETTLING_SECONDS = 2.0
"""After a burst of new lanes, add no further ones for this long. A call that had to connect overstates the pace."""
_DELAY_KEPT_PER_TURN = 0.9
_FEWEST_COUNTED = 5
"""A queue counts as at least this long, so that a short one does not wait behind one slow call."""


@dataclass(slots=True, eq=False)
class Backlog:
    """One worker's calls."""

    worker_id: int
    answering: bool
    """Whether its last call got a reply."""
    waiting: deque[Call] = field(default_factory=deque)
    lanes: int = 0
    in_flight: int = 0
    replies: int = 0
    """How many calls in a row have got a reply, since this backlog began."""
    moved_at: float = 0
    """When its last call ended, or its first lane opened, or a lane's wait for the database ended."""
    awaits_database: bool = False
    """A lane cannot go on until the next calls are marked as sent, and neither could a further one."""
    last_took: float = 0

    def seconds_left(self, now: float, own_delay: float) -> float:
        """Estimate how long the waiting calls will take at the present pace, without the host's own part in that."""
        pace = max(self.last_took, now - self.moved_at) - own_delay
        return pace * max(len(self.waiting) / self.lanes, _FEWEST_COUNTED)


class _Queue(NamedTuple):
    """The workers that wait for a lane on the same terms."""

    per_turn: int
    """They get a lane only while fewer than these have been granted in the turn."""
    share: float
    """They get a lane only while less than this share of all lanes is taken."""
    workers: OrderedDict[Backlog, None]


class Lanes:
    """Workers that hang can take three quarters of the lanes, and only half of them with more than one each."""

    def __init__(self, limits: Limits) -> None:
        self.open = 0
        self._unanswered = 0
        """How many of the open lanes belong to workers that have yet to reply."""
        self._settled_at = 0.0
        self._own_delay = 0.0
        """How much of a call's time is a wait for the busy host. Further lanes would only add to that."""
        self._most, self._per_worker = limits.calls, limits.per_worker
        self._first_answering = _Queue(_LANES_PER_TURN, 1, OrderedDict())
        self._first = _Queue(_LANES_PER_TURN, 1, OrderedDict())
        self._further_answering = _Queue(_FURTHER_PER_TURN, 7 / 8, OrderedDict())
        self._further = _Queue(_FURTHER_PER_TURN, 1 / 2, OrderedDict())
        self._queues = (self._first_answering, self._first, self._further_answering, self._further)

    @property
    def can_grant(self) -> bool:
        return any(queue.workers and self._has_room(queue) for queue in self._queues)

    @property
    def crowded(self) -> bool:
        """Whether some workers have calls and no lane, and too few lanes are free for them."""
        without = len(self._first_answering.workers) + len(self._first.workers)
        return without > self._most - self.open or (bool(self._first.workers) and not self._has_room(self._first))

    def ask(self, backlog: Backlog) -> None:
        """Queue a worker, if it has a use for another lane. One that is queued already keeps its place."""
        if queue := self._queue_for(backlog):
            queue.workers[backlog] = None

    def grant(self, now: float, late_by: float = 0) -> list[Backlog]:
        """Take one turn, which the event loop has held up for `late_by`. Returns a backlog for each lane to open."""
        # A call is held up like that twice: before it is sent, and before its reply is read.
        self._own_delay = max(2 * late_by, _DELAY_KEPT_PER_TURN * self._own_delay)
        granted: list[Backlog] = []
        # Unknown workers get half a turn first, or those that answer could pass the lanes round among themselves.
        for queue, most in ((self._first, _LANES_PER_TURN // 2), *((queue, queue.per_turn) for queue in self._queues)):
            for _look in range(_LOOKS_PER_TURN):
                if not queue.workers or not self._has_room(queue) or len(granted) >= most:
                    break
                backlog, _ = queue.workers.popitem(last=False)
                if self._queue_for(backlog) is queue and (not backlog.lanes or self._is_behind(backlog, now)):
                    self._open(backlog, now)
                    granted.append(backlog)
                self.ask(backlog)
        if len(granted) == _LANES_PER_TURN:
            self._settled_at = now + _SETTLING_SECONDS
        return granted

    def close(self, backlog: Backlog) -> None:
        self.open -= 1
        self._unanswered -= not backlog.replies
        backlog.lanes -= 1
        self.ask(backlog)

    def count_reply(self, backlog: Backlog, *, replied: bool) -> None:
        """Take in whether a call that has just ended got a reply."""
        if replied != bool(backlog.replies):
            self._unanswered += -backlog.lanes if replied else backlog.lanes
        backlog.answering, backlog.replies = replied, backlog.replies + 1 if replied else 0
        self.ask(backlog)

    def _is_behind(self, backlog: Backlog, now: float) -> bool:
        if backlog.awaits_database:
            return False
        seconds_left = backlog.seconds_left(now, self._own_delay)
        if self.open - (self._unanswered if backlog.replies else 0) < _MANY_LANES:  # Hung lanes slow no other worker.
            return seconds_left >= _PATIENCE_SECONDS
        return now >= self._settled_at and seconds_left >= _PATIENCE_WITH_MANY_SECONDS

    def _open(self, backlog: Backlog, now: float) -> None:
        if not backlog.lanes:
            backlog.moved_at = now
        self.open += 1
        self._unanswered += not backlog.replies
        backlog.lanes += 1

    def _has_room(self, queue: _Queue) -> bool:
        if queue is self._first and self._unanswered >= self._most * 3 / 4:
            return False
        return self.open < queue.share * self._most

    def _queue_for(self, backlog: Backlog) -> _Queue | None:
        if backlog.lanes >= min(self._per_worker, backlog.in_flight + len(backlog.waiting)):
            return None
        if not backlog.lanes:
            return self._first_answering if backlog.answering else self._first
        return self._further_answering if backlog.replies else self._further
