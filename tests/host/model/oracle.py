"""The rules that a host must keep, judged by what the service saw and by the runs. None of this is the product's."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import select

from pulumi_takoform.host.store.db.schema import alerts, runs
from pulumi_takoform.host.store.runs import health

BAD = ("fault", "failed", "missed", "interrupted")


class Snapshot(NamedTuple):
    runs: list
    failing: dict
    """{job's label: the run that makes it failing}"""
    alerted: set

    def of(self, label):
        return [run for run in self.runs if label_of(run.trigger_name) == label]

    def for_match_of(self, run):
        return [other for other in self.runs if (other.makes_good or other.id) == (run.makes_good or run.id)]


def label_of(name):
    return name.partition("-")[0]


def match_of(run):
    return None if run.manual and not run.makes_good else run.missed_until or run.scheduled_for


def _read(tx):
    everything = tx.execute(select(runs).order_by(runs.c.id)).all()
    by_id = {run.id: run for run in everything}
    failing = {(row.space, row.name): by_id[row.run] for row in tx.execute(health.failing())}
    return everything, failing, {(row.space, row.name) for row in tx.execute(select(alerts)) if row.ending is None}


class Oracle:
    def __init__(self, world):
        self.world, self.rig = world, world.rig
        self.seen = set()
        """What the history has come across, so that the test can tell that it was not too tame."""
        self._silent, self._silences, self._waiting_since, self._ended = set(), 0, {}, {}
        world.after_step, world.after_fire = self.look, self.check_fire

    async def look(self):
        everything, failing, alerted = await self.rig.database.read(_read)
        snapshot = Snapshot(everything, {label_of(name): run for (_, name), run in failing.items()}, alerted)
        assert failing.keys() <= alerted, "a failure with no alert under its trigger's name"
        self._check_metrics(everything)
        self._check_work()
        now, calling = self.world.clock.elapsed, (run for run in everything if run.state in ("queued", "sent"))
        self.world.on_their_way = {(label_of(run.trigger_name), run.scheduled_for) for run in calling}
        waiting = (run.id for run in everything if run.state == "waiting")
        self._waiting_since = {run_id: self._waiting_since.get(run_id, now) for run_id in waiting}
        self.seen |= {run.state for run in everything} | {run.outcome for run in everything}
        self.seen |= {"late" for run in failing.values() if run.outcome == "running"}
        self.seen |= {"made good" for run in everything if run.makes_good and run.outcome == "accepted"}
        self.seen |= {"behind a last try" for run in everything if run.waits_for}
        self.seen |= {"retries" for run in everything if run.retries_used}
        self.seen |= {"caught up" for run in everything if not run.manual and run.tries == 1 and _lateness(run) > 200}
        return snapshot

    def _check_metrics(self, everything):
        """A silent run is counted as it falls silent, and again as it ends."""
        silent = {run.id for run in everything if run.state == "silent"}
        self._silences += len(silent - self._silent)
        self._silent = silent
        self._ended |= {run.id: run.outcome for run in everything if run.state == "ended"}  # A gap can be taken back.
        expected = Counter(self._ended.values()) + Counter(failed=self._silences)
        assert +Counter({outcome: self.rig.counted(outcome) for outcome in (*BAD, "accepted", "skipped")}) == expected

    def _check_work(self):
        """No work starts more often than the rules allow, and none in a pause."""
        retries, by_key = self.world.settings.retries, defaultdict(list)
        for request in self.world.requests:
            assert request.by_hand or not request.while_paused, f"a call in a pause: {request}"
            if request.started_work:
                by_key[request.key].append(request)
        for starts in by_key.values():
            repeats = [(last, next_) for last, next_ in pairwise(starts) if not (next_.by_hand or last.in_doubt)]
            assert len(repeats) <= retries, f"work started too often: {starts}"
            assert all(next_.at - last.at >= 60 for last, next_ in repeats), f"work repeated too soon: {starts}"
            self.seen |= {"in doubt" for last, _ in pairwise(starts) if last.in_doubt}

    async def check_health(self):
        """A trigger is healthy only if its last match was accepted, skipped on purpose or dismissed, or goes on."""
        snapshot, now = await self.look(), self.world.clock.wall
        for job in (job for job in self.world.jobs.values() if job.is_live):
            its_runs, failure = snapshot.of(job.label), snapshot.failing.get(job.label)
            assert ((job.space, job.name) in snapshot.alerted) == bool(failure), "alerts and health disagree"
            if failure:
                assert failure.outcome in (*BAD, "running"), failure
                assert failure.id not in job.dismissed, "a failure that was dismissed"
                assert "accepted" not in {run.outcome for run in snapshot.for_match_of(failure)}, "owed, and done"
                assert failure.outcome != "running" or now >= failure.scheduled_for + 600, "late too soon"
            for run in (run for run in its_runs if run.state == "waiting"):
                assert (run.space, run.worker_name) == (job.space, job.worker), f"a retry for an old worker: {run}"
            made_good = {run.makes_good for run in its_runs if run.outcome == "accepted"}
            scheduled = [r for r in its_runs if not r.manual and (r.outcome != "skipped" or r.id in made_good)]
            if not scheduled:
                continue
            last = max(scheduled, key=match_of)
            family = [run for run in its_runs if last.id in (run.id, run.makes_good)]
            accepted = [run for run in family if run.outcome == "accepted"]
            is_given_up = any(run.id in job.dismissed for run in family) or last.settled_at
            has_had_a_heartbeat = self.world.clock.elapsed >= self._waiting_since.get(last.id, math.inf) + 2
            is_late = has_had_a_heartbeat and last.tries and now > last.started_at + 602
            if not (accepted or is_given_up) and (last.outcome in BAD or is_late):
                assert failure, f"green, with its last match undone: {last}"
            is_all_done = accepted and all(
                run.finished_at < accepted[-1].started_at for run in its_runs if run.outcome in BAD
            )
            if is_all_done and failure:
                assert failure.outcome == "running", f"red, with its last match done: {failure}"

    async def check_fire(self, wanted, before, run_ids):
        """A fire calls once, for what was owed."""
        after = await self.look()
        made = [run for run in after.runs if run.id in run_ids and (run.outcome != "skipped" or run.url)]
        assert len(made) <= 1, "two operators made two calls"
        beside = [run for fired in made for run in after.for_match_of(fired) if run.id != fired.id]
        assert not [run for run in beside if run.state == "waiting" and not run.settled_at], "a fire beside a retry"
        if not made or wanted.run:
            return
        label = label_of(wanted.name)
        waiting = [run for run in before.of(label) if run.state == "waiting" and not (run.manual or run.settled_at)]
        waiting = [run for run in waiting if run.tries or not run.waits_for]
        owed = waiting[-1] if waiting else before.failing.get(label)
        assert match_of(made[0]) == (None if wanted.new or not owed else match_of(owed)), (owed, made)

    async def check_end(self):
        """Each match has one run, each run is over, and `accepted` means that the work went well."""
        snapshot = await self.look()
        keys = defaultdict(set)
        for request in self.world.requests:
            keys[request.job.label, request.scheduled_for].add(request.key)
        for job in self.world.jobs.values():
            its_runs = snapshot.of(job.label)
            scheduled = [run for run in its_runs if not run.manual]
            for match in job.matches:
                covering = [run for run in scheduled if run.scheduled_for <= match <= match_of(run)]
                assert len(covering) == 1, (job.label, match, covering)
                anew = sum(run.scheduled_for == match and not match_of(run) for run in its_runs)
                assert len(keys[job.label, match]) <= 1 + anew, "two keys for one match"
            for run in scheduled:
                expected = job.matches | self.world.minutes_passed_twice
                expected |= job.paused_matches if run.outcome == "skipped" else set()
                assert match_of(run) in expected, f"a run for what was no match: {run}"
            done = {
                request.scheduled_for for request in self.world.requests if request.job is job and request.went_well
            }
            assert {run.scheduled_for for run in its_runs if run.outcome == "accepted"} <= done
        assert [run for run in snapshot.runs if run.outcome == "running"] == []


def _lateness(run):
    return (run.started_at or 0) - run.scheduled_for
