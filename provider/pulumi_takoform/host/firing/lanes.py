"""Which worker gets the next lane. A lane makes one worker's calls, one after another. Nothing here waits or calls."""

from collections import OrderedDict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.store.runs.calls import Call

TURN_SECONDS = 0.01
_LANES_PER_TURN = 16
_LOOKS_PER_TURN = 32
# A new connection can cost both ends as much as twenty calls. So a worker's further lanes come gradually, and only if
# its waiting calls would take a while. The while is longer once many lanes are open.
_FURTHER_PER_TURN = 4
_PATIENCE_SECONDS = 0.5
_MANY_LANES = 64
_PATIENCE_WITH_MANY_SECONDS = 10.0
_SETTLING_SECONDS = 2.0  # After a full turn. A call that has to connect first says little about the pace.
_FEWEST_COUNTED = 5  # So that a short queue does not wait behind a slow call.


@dataclass(slots=True, eq=False)
class Backlog:
    """One worker's calls."""

    worker_id: int
    answering: bool
    """Its last call got a reply."""
    waiting: deque[Call] = field(default_factory=deque)
    lanes: int = 0
    in_flight: int = 0
    replies: int = 0
    """Since this backlog began, or its last call with no reply."""
    moved_at: float = 0
    """When its last call ended, or its first lane opened."""
    last_took: float = 0

    def seconds_left(self, now: float) -> float:
        """For the waiting calls, at the present pace."""
        return max(self.last_took, now - self.moved_at) * max(len(self.waiting) / self.lanes, _FEWEST_COUNTED)


class _Rank(NamedTuple):
    per_turn: int
    """It gets a lane only while fewer than these have been granted in the turn."""
    share: float
    """It gets a lane only while less than this share of all lanes is taken."""
    line: OrderedDict[Backlog, None]


class Lanes:
    """Workers that hang can take three quarters of the lanes, and only half of them with more than one each."""

    def __init__(self, limits: Limits) -> None:
        self.open = 0
        self._unanswered = 0
        """The lanes of backlogs with no replies."""
        self._settled_at = 0.0
        self._most, self._per_worker = limits.calls, limits.per_worker
        self._first_answering = _Rank(_LANES_PER_TURN, 1, OrderedDict())
        self._first = _Rank(_LANES_PER_TURN, 1, OrderedDict())
        self._further_answering = _Rank(_FURTHER_PER_TURN, 7 / 8, OrderedDict())
        self._further = _Rank(_FURTHER_PER_TURN, 1 / 2, OrderedDict())
        self._ranks = (self._first_answering, self._first, self._further_answering, self._further)

    @property
    def can_grant(self) -> bool:
        return any(rank.line and self._has_room(rank) for rank in self._ranks)

    @property
    def crowded(self) -> bool:
        """Workers with calls have no lane, and too few are free for them."""
        without = len(self._first_answering.line) + len(self._first.line)
        return without > self._most - self.open or (bool(self._first.line) and not self._has_room(self._first))

    def ask(self, backlog: Backlog) -> None:
        """Put a worker in line, if it has a use for another lane. One that is in line keeps its place."""
        if rank := self._rank(backlog):
            rank.line[backlog] = None

    def grant(self, now: float) -> list[Backlog]:
        """One turn: a backlog for each lane to open."""
        granted: list[Backlog] = []
        # Unknown workers get half a turn first, or those that answer could pass the lanes round among themselves.
        for rank, most in ((self._first, _LANES_PER_TURN // 2), *((rank, rank.per_turn) for rank in self._ranks)):
            for _look in range(_LOOKS_PER_TURN):
                if not rank.line or not self._has_room(rank) or len(granted) >= most:
                    break
                backlog, _ = rank.line.popitem(last=False)
                if self._rank(backlog) is rank and (not backlog.lanes or self._is_behind(backlog, now)):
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

    def note(self, backlog: Backlog, *, replied: bool) -> None:
        """One of the worker's calls has ended."""
        if replied != bool(backlog.replies):
            self._unanswered += -backlog.lanes if replied else backlog.lanes
        backlog.answering, backlog.replies = replied, backlog.replies + 1 if replied else 0
        self.ask(backlog)

    def _is_behind(self, backlog: Backlog, now: float) -> bool:
        if self.open - (self._unanswered if backlog.replies else 0) < _MANY_LANES:  # Hung lanes slow no other worker.
            return backlog.seconds_left(now) >= _PATIENCE_SECONDS
        return now >= self._settled_at and backlog.seconds_left(now) >= _PATIENCE_WITH_MANY_SECONDS

    def _open(self, backlog: Backlog, now: float) -> None:
        if not backlog.lanes:
            backlog.moved_at = now
        self.open += 1
        self._unanswered += not backlog.replies
        backlog.lanes += 1

    def _has_room(self, rank: _Rank) -> bool:
        if rank is self._first and self._unanswered >= self._most * 3 / 4:
            return False
        return self.open < rank.share * self._most

    def _rank(self, backlog: Backlog) -> _Rank | None:
        if backlog.lanes >= min(self._per_worker, backlog.in_flight + len(backlog.waiting)):
            return None
        if not backlog.lanes:
            return self._first_answering if backlog.answering else self._first
        return self._further_answering if backlog.replies else self._further
