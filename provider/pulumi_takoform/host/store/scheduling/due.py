"""Sort the matches of due triggers into missed, paused, caught up and on time. This reads and writes nothing."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.host.store.scheduling.pauses import Pause, StoredPause


class DueTrigger(NamedTuple):
    """Some columns of a row in `schedules`."""

    trigger_id: int
    cron: str
    zone: str | None
    next_at: int
    edited_at: float
    catch_up: int | None


class DueMatches:
    """The ids of due triggers, grouped by what is to be stored for them."""

    def __init__(self, now: float) -> None:
        self._now, self._minute = now, minute_of(now)
        self.plans: defaultdict[int | None, list[int]] = defaultdict(list)
        """By their next match."""
        self.gaps: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        """By the first and the last match that they missed."""
        self.first_paused: defaultdict[tuple[int, Pause], list[int]] = defaultdict(list)
        """By the first match that a pause covers, which gets a skipped run."""
        self.caught_up: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        """By the missed match that is called after all, and their `catch_up`."""
        self.open_now: list[int] = []
        """Those that match this minute."""
        self.unreadable: defaultdict[int, list[int]] = defaultdict(list)
        """By the match that was due."""

    def add(self, trigger: DueTrigger, pauses: Sequence[StoredPause]) -> None:
        """Take in a trigger, with its pauses in the order of their starts."""
        trigger_id, minute, timing = trigger.trigger_id, self._minute, Timing(trigger.cron, trigger.zone)
        following = next_match(timing, minute)
        if following is None and not timing.readable:
            self.plans[None].append(trigger_id)
            self.unreadable[trigger.next_at].append(trigger_id)
            return
        next_at: int | None = trigger.next_at
        for pause, has_run in pauses:
            if next_at is not None:
                next_at = self._skip_paused(trigger_id, timing, next_at, pause, has_run)
        if next_at is None or next_at > minute:
            self.plans[next_at].append(trigger_id)
            return
        self.plans[following].append(trigger_id)
        if next_at < minute:
            self._skip_missed(trigger_id, timing, next_at, self._catch_up(trigger, timing, next_at) or minute)
            next_at = next_match(timing, minute - WINDOW_SECONDS)
        if next_at == minute:
            self.open_now.append(trigger_id)

    def _catch_up(self, trigger: DueTrigger, timing: Timing, next_at: int) -> int | None:
        """Note the last missed match if it is to be called after all, and return it."""
        last = trigger.catch_up and previous_match(timing, self._minute)
        if not (last and trigger.catch_up and last >= next_at and last > trigger.edited_at):
            return None
        if last + trigger.catch_up <= self._now:
            return None
        self.caught_up[last, trigger.catch_up].append(trigger.trigger_id)
        return last

    def _skip_missed(self, trigger_id: int, timing: Timing, next_at: int, minute: int) -> int | None:
        """Note the matches before `minute` as missed, and return the first that is left."""
        if next_at >= minute:
            return next_at
        self.gaps[next_at, max(next_at, previous_match(timing, minute) or 0)].append(trigger_id)
        return next_match(timing, minute - WINDOW_SECONDS)

    def _skip_paused(self, trigger_id: int, timing: Timing, next_at: int, pause: Pause, has_run: bool) -> int | None:
        """Note the matches up to the end of the pause, and return the first that is left."""
        first = self._skip_missed(trigger_id, timing, next_at, pause.first_minute(self._now))
        if first is None or first > self._minute or not pause.covers(first):
            return first
        if not has_run:
            self.first_paused[first, pause].append(trigger_id)
        return pause.match_after(timing)
