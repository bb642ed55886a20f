"""Every-minute triggers through pauses, retries, beats, reports, hung calls and crashes, on two replicas."""

import random
from collections import Counter

import pytest

from pulumi_takoform.form.operator_models import Selection
from pulumi_takoform.host.firing.attempts import Attempt
from pulumi_takoform.host.store.scheduling import pausing
from pulumi_takoform.protocol import ACCEPTED, Outcome, Promise, Verdict
from tests.support.api import STANDARD
from tests.support.rig import OPERATOR

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
NAMES = [f"t{number}" for number in range(6)]
FAULT = Verdict(Outcome.FAULT, "No disk.")
STEP = 5


class World:
    """It keeps its own account of what each worker really did, and of when each trigger was paused."""

    def __init__(self, rig, seed):
        self.rig, self.clock, self.random = rig, rig.clock, random.Random(seed)
        self.answers = {}
        """{(trigger, match): the last thing that its worker said, in a reply or a report}"""
        self.retried, self.crashed, self.paused = set(), set(), set()
        self.tickets, self.pauses = {}, set()
        self.older_successes = 0
        rig.verdict = self.answer

    def last_match(self, name):
        return name, next(when for called, when in reversed(self.rig.calls) if called == name) // 60 * 60

    def answer(self, name):
        match = self.last_match(name)
        self.answers[match] = said = self.random.choice(["accepted", "accepted", "fault", "503", "started"])
        if said == "503":
            self.retried.add(match)
            return Attempt(Verdict(Outcome.FAILED, "HTTP 503."), status=503)
        if said == "started":
            self.tickets[ticket := f"{self.random.getrandbits(128):032x}"] = match
            return Verdict(
                Outcome.RUNNING,
                "",
                Promise(ticket, self.random.choice([90, 600, 600]), beats=self.random.random() < 0.5),
            )
        return ACCEPTED if said == "accepted" else FAULT

    async def tick(self):
        self.clock.advance(STEP)
        if self.clock.wall % 60 == 0:
            self.paused |= {(name, self.clock.wall) for name in self.pauses}
        self.random.shuffle(self.rig.replicas)
        await self.rig.step()

    async def report(self):
        if self.tickets:
            match = self.tickets.pop(ticket := self.random.choice(list(self.tickets)))
            verdict = self.random.choice([ACCEPTED, FAULT])
            self.answers[match] = verdict.outcome.value
            await self.rig.report(ticket, verdict)
            self.older_successes += verdict == ACCEPTED and match[0] in await self.rig.failing()

    async def beat(self):
        if self.tickets:
            await self.rig.beat(self.random.choice(list(self.tickets)))

    async def pause_or_resume(self):
        name = self.random.choice([*sorted(self.pauses), self.random.choice(NAMES)])
        change, more = (pausing.resume, ()) if name in self.pauses else (pausing.pause, (None, None))
        await self.rig.database.write(change, OPERATOR, Selection(name=name), *more)
        self.pauses ^= {name}

    async def hang_or_answer(self):
        self.rig.hung ^= {self.random.choice([*sorted(self.rig.hung), self.random.choice(NAMES)])}

    async def crash(self):
        doomed = self.rig.replicas[0]
        ours = (run for run in await self.rig.runs() if run.replica == doomed.scheduler.replica)
        self.crashed |= {(run.trigger_name, run.scheduled_for) for run in ours if run.outcome == "running"}
        await doomed.crash()
        self.rig.start()

    async def nothing(self):
        pass


def plainly_failing(runs):
    """The triggers with a run that ended badly, and no accepted run that started after it had."""
    accepted = [run for run in runs if run.outcome == "accepted"]
    return {
        bad.trigger_name
        for bad in runs
        if bad.outcome not in ("running", "accepted", "skipped")
        and not any(good.trigger_name == bad.trigger_name and good.started_at >= bad.finished_at for good in accepted)
    }


@pytest.mark.parametrize("seed", [1])
async def test_each_match_is_accounted_for_and_green_means_that_the_work_ended_well(rig, seed):
    world, start = World(rig, seed), int(rig.clock.wall)
    for name in NAMES:
        await rig.add(name, "* * * * *", form=STANDARD)
        await rig.set_retry_for(name, 0, [503])
    rig.start(), rig.start()
    events = {
        world.nothing: 20,
        world.report: 2,
        world.beat: 1,
        world.pause_or_resume: 2,
        world.hang_or_answer: 2,
        world.crash: 1,
    }
    details, outcomes = set(), set()
    for _ in range(25 * 60 // STEP):
        await world.tick()
        await world.random.choices(list(events), list(events.values()))[0]()
        so_far = await rig.runs()
        assert (await rig.failing()).keys() == plainly_failing(so_far)
        details |= {run.detail for run in so_far}
        outcomes |= {run.outcome for run in so_far}
    end = int(rig.clock.wall)
    rig.hung.clear()
    for _ in range(120 // STEP):
        await world.tick()

    everything = await rig.runs()
    runs = {(run.trigger_name, run.scheduled_for): run for run in everything if run.scheduled_for <= end}
    assert len(runs) == sum(run.scheduled_for <= end for run in everything), "two runs for one match"
    called = Counter((name, when // 60 * 60) for name, when in rig.calls)
    matches = {(name, minute) for name in NAMES for minute in range(start + 60, end + 1, 60)}
    assert matches - world.paused <= runs.keys(), "a match with no run"
    assert not world.paused & called.keys(), "a call for a paused match"
    assert {match for match, count in called.items() if count > 1} <= world.retried | world.crashed

    for match, run in runs.items():
        said = world.answers.get(match)
        expected = {"accepted": {"accepted"}, "fault": {"fault"}, "started": {"failed", "running"}}.get(said)
        if expected is None and match in world.crashed:
            expected = {"interrupted", "failed"}
        elif expected is None:
            expected = {"failed"} if said == "503" else {"skipped"}
        assert run.outcome in expected, (match, said, run)

    for run in (run for run in runs.values() if run.outcome == "running"):
        assert run.report_by > rig.clock.wall, "a run that is past its time limit"

    for name in NAMES:
        own = [run for run in everything if run.trigger_name == name and run.finished_at]
        for earlier in (run for run in own if run.started_at and not run.ticket):
            if (name, earlier.scheduled_for) not in world.crashed:
                during = [when for who, when in rig.calls if who == name and when < earlier.finished_at]
                assert max(during, default=0) < earlier.scheduled_for + 60, "a call while an earlier one was in flight"

    for words in ("still in flight", "still going on", "on-call", "no report", "no sign of life"):
        assert any(words in detail for detail in details), words
    assert world.older_successes, "no run ended well after a newer one had failed"
    assert outcomes == {"running", "accepted", "fault", "failed", "skipped", "interrupted"}
    assert any(runs[match].outcome == "accepted" for match in world.retried & runs.keys())
    assert any(run.ticket and run.state == "ended" for run in runs.values())
