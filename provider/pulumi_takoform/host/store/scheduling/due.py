"""Sort the matches of due triggers into missed, paused and to be called. This reads and writes nothing."""

from collections import defaultdict

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.scheduling.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.host.store.scheduling.pauses import Pause, StoredPause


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
        self.open_now: list[int] = []
        """Those that match this minute."""
        self.unreadable: list[int] = []

    def add(self, trigger_id: int, timing: Timing, due_at: int, pause: StoredPause | None) -> None:
        """Take in a trigger whose first match with no run is `due_at`."""
        minute = self._minute
        following = next_match(timing, minute)
        if following is None and not timing.readable:
            self.plans[None].append(trigger_id)
            self.unreadable.append(trigger_id)
            return
        next_at = self._skip_paused(trigger_id, timing, due_at, *pause) if pause else due_at
        if next_at is None or next_at > minute:
            self.plans[next_at].append(trigger_id)
            return
        self.plans[following].append(trigger_id)
        if self._skip_missed(trigger_id, timing, next_at, minute) == minute:
            self.open_now.append(trigger_id)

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
