"""What a due trigger's matches come to: missed, paused or to be called. This reads and writes nothing."""

from collections import defaultdict

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.store.matches import Timing, minute_of, next_match, previous_match
from pulumi_takoform.host.store.pauses import Pause


class DueMatches:
    """The ids of due triggers, grouped by what their matches come to."""

    def __init__(self, now: float) -> None:
        self._now, self._minute = now, minute_of(now)
        self.plans: defaultdict[int | None, list[int]] = defaultdict(list)
        self.gaps: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
        self.first_paused: defaultdict[tuple[int, Pause], list[int]] = defaultdict(list)
        self.open_now: list[int] = []
        self.unreadable: list[int] = []

    def add(self, trigger_id: int, timing: Timing, due_at: int, held: tuple[Pause, bool] | None) -> None:
        minute = self._minute
        following = next_match(timing, minute)
        if following is None and not timing.readable:
            self.plans[None].append(trigger_id)
            self.unreadable.append(trigger_id)
            return
        next_at = self._past_pause(trigger_id, timing, due_at, *held) if held else due_at
        if next_at is None or next_at > minute:
            self.plans[next_at].append(trigger_id)
            return
        self.plans[following].append(trigger_id)
        if self._past_gap(trigger_id, timing, next_at, minute) == minute:
            self.open_now.append(trigger_id)

    def _past_gap(self, trigger_id: int, timing: Timing, next_at: int, minute: int) -> int | None:
        """Note the matches before `minute` as missed, and return the first that is left."""
        if next_at >= minute:
            return next_at
        self.gaps[next_at, max(next_at, previous_match(timing, minute) or 0)].append(trigger_id)
        return next_match(timing, minute - WINDOW_SECONDS)

    def _past_pause(self, trigger_id: int, timing: Timing, next_at: int, pause: Pause, has_run: bool) -> int | None:
        """Note the matches up to the end of the pause, and return the first that is left."""
        first = self._past_gap(trigger_id, timing, next_at, pause.first_minute(self._now))
        if first is None or first > self._minute or not pause.covers(first):
            return first
        if not has_run:
            self.first_paused[first, pause].append(trigger_id)
        return pause.match_after(timing)
