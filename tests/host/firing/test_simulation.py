"""Years of edits, crashes, downtime and clock steps, through the real scheduler and store."""

import random
from collections import Counter
from datetime import UTC, datetime

import pytest

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
DAY = 86_400
YEAR = 365 * DAY


def matches(cron, after, until):
    """Found day by day, with nothing of the product's."""
    minute, hour, day, month, weekday = cron.split()
    for midnight in range(int(after // DAY) * DAY, int(until) + 1, DAY):
        date, moment = datetime.fromtimestamp(midnight, UTC), midnight + int(hour) * 3600 + int(minute) * 60
        on_day = day == weekday == "*" or day == str(date.day) or weekday == date.strftime("%w")
        if on_day and month in ("*", str(date.month)) and after < moment <= until:
            yield moment


class World:
    def __init__(self, rig, seed):
        self.rig, self.clock, self.random = rig, rig.clock, random.Random(seed)
        self.live = {}
        self.owed = set()
        """(trigger, match) for each match that the clock has passed while that cron was in force."""
        self.excused = set()
        """Matches that were rightly claimed by a clock which was then put back."""
        self.repeatable = set()
        self.seen = Counter()
        self._names = (f"t{number}" for number in range(10**6))

    def cron(self):
        fields = ["0 1", "3 4", "* * 1 29 31", "* * * 2", "* * 1"]
        return " ".join(self.random.choice(field.split()) for field in fields)

    def pass_time(self, seconds):
        start = self.clock.wall
        self.clock.advance(seconds)
        self.owed |= {
            (name, match) for name, cron in self.live.items() for match in matches(cron, start, self.clock.wall)
        }

    def approach_a_match(self):
        now = self.clock.wall
        upcoming = [match for cron in self.live.values() for match in matches(cron, now, now + 3 * DAY)]
        self.pass_time(max(0, min(upcoming, default=now + DAY) - now + self.random.choice([-1, 0, 0, 20, 59.5, 60])))

    async def settle(self, seconds):
        for _ in range(seconds // 4):
            self.pass_time(4)
            await self.rig.step()

    async def run(self):
        self.approach_a_match()
        await self.rig.step()

    async def change(self):
        if self.random.random() < 0.5:
            self.approach_a_match()
        name = self.random.choice([*self.live, *([None] * (6 - len(self.live)))])
        if name is None:
            self.live[name := next(self._names)] = self.cron()
            await self.rig.add(name, self.live[name])
        elif self.random.random() < 0.25:
            del self.live[name]
            await self.rig.remove(name)
        else:
            self.live[name] = self.random.choice([self.live[name], self.cron(), self.cron()])
            await self.rig.edit(name, self.live[name])

    async def crash(self):
        doomed, before = self.rig.replicas[0], len(self.rig.calls)
        doomed.answering.clear()
        self.approach_a_match()
        await doomed.step()
        self.repeatable |= {(name, when // 60 * 60) for name, when in self.rig.calls[before:]}
        await doomed.crash()
        self.rig.start()
        await self.settle(self.random.choice([4, 20]))

    async def downtime(self):
        self.pass_time(self.random.uniform(0, 60) * DAY)

    async def step_back(self):
        await self.settle(20)
        self.clock.wall -= self.random.choice([5, 90, 3600, 2 * DAY])
        await self.settle(4)

    async def jump_ahead_and_back(self):
        await self.settle(20)
        jump = self.random.uniform(0.1, 400) * DAY
        self.pass_time(jump)
        await self.settle(4)
        self.clock.wall -= jump
        await self.settle(4)


@pytest.mark.parametrize(
    ("database_url", "seed"),
    [("sqlite", 1), pytest.param("postgres", 2, marks=pytest.mark.extended)],
    indirect=["database_url"],
)
async def test_every_match_is_run_once_in_its_minute_or_is_recorded_as_missed(rig, seed):
    world = World(rig, seed)
    rig.start(), rig.start()
    events = {
        world.run: 10,
        world.change: 6,
        world.crash: 2,
        world.downtime: 2,
        world.step_back: 1,
        world.jump_ahead_and_back: 1,
    }
    end = rig.clock.wall + 3 * YEAR
    while rig.clock.wall < end:
        [event] = world.random.choices(list(events), list(events.values()))
        before = rig.clock.wall
        await event()
        world.seen[event.__name__] += 1
        # What the clock has gone back over is owed again only when it comes again.
        if rig.clock.wall < before or event == world.jump_ahead_and_back:
            claimed = {(run.trigger_name, run.claimed_match) for run in await rig.runs()}
            world.excused |= {owed for owed in world.owed if owed[1] > rig.clock.wall} & claimed
            world.owed = {owed for owed in world.owed if owed[1] <= rig.clock.wall}
    await world.settle(80)

    runs = await rig.runs()
    claims = Counter((run.trigger_name, run.claimed_match) for run in runs if run.claimed_match)
    called = Counter((name, when // 60 * 60) for name, when in rig.calls)
    gaps = [run for run in runs if run.missed_until]
    assert set(claims.values()) == {1}
    assert called.keys() <= claims.keys(), "a call outside its minute"
    assert claims.keys() <= world.owed | world.excused, "a claim of something that was no match, or from before an edit"
    assert {match for match, count in called.items() if count > 1} <= world.repeatable
    for name, match in world.owed - claims.keys():
        assert any(gap.trigger_name == name and gap.scheduled_for <= match <= gap.missed_until for gap in gaps), (
            name,
            match,
        )
    assert {(run.trigger_name, run.claimed_match) for run in runs if run.outcome == "accepted"} <= called.keys()
    assert {run.outcome for run in runs} == {"accepted", "missed", "interrupted"}
    assert len(world.seen) == len(events)
    assert max(called.values()) > 1
