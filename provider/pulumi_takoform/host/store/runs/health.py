"""The one rule for whether a trigger is failing.

A trigger is failing from the moment that one of its runs ends badly or is late. That lasts until a run for the same
match is accepted, or one for a later match whose try began after the failure was known, or until it is dismissed. A
skipped run is neither bad nor accepted, unless `skips` later finds that it stands for work that was never done.

`trigger_health` keeps the result, so the cost of asking grows with the number of failing triggers, and not with the
history. Each start and end of a failure is written as an alert here too. Whatever calls these holds `lock_runs`.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, func, select, update

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.host.store.alerts.failures import Ending, begin_failures, end_failures
from pulumi_takoform.host.store.db.schema import FIRST_RUN, IS_RUNNING, MATCH, runs, schedules, trigger_health, triggers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.protocol import Outcome

OF_TRIGGER = trigger_health.c.trigger_id == triggers.c.id
IS_FAILING = trigger_health.c.failed_run.is_not(None)
_MOST_REPLAYED = 100


class EndedRun(NamedTuple):
    """A run that has just finished, or has just become late."""

    id: int
    trigger_id: int
    space: str
    trigger_name: str
    outcome: str
    detail: str
    url: str | None
    manual: bool
    started_at: float | None
    sent_at: float | None
    finished_at: float | None
    ticket: str | None
    settled_at: float | None
    match: int | None


class Health(NamedTuple):
    """A trigger's row in `trigger_health`. With no field set, all is well and there is no row."""

    failed_run: int | None = None
    failed_at: float | None = None
    failed_match: int | None = None
    failing_since: float | None = None
    skipped_since: int | None = None

    def after(self, run: EndedRun, now: float) -> "Health":
        """Return what a run makes of this."""
        if run.outcome == Outcome.SKIPPED:
            by_receiver = run.url is not None
            is_news = by_receiver and not run.manual and self == Health()
            return Health(skipped_since=run.match) if is_news else self
        if run.outcome == Outcome.ACCEPTED:
            return Health() if self._is_put_right_by(run, now) else self
        if run.settled_at is not None:
            return self
        failed_at = run.finished_at or now
        if self._failed_after(failed_at, now):
            failed_at = self.failed_at or failed_at
        if self._owes_later_match(run, now):
            return self._replace(failed_at=failed_at)
        since = failed_at if run.manual else run.match or failed_at
        return Health(run.id, failed_at, run.match, min(self.failing_since or since, since))

    def _is_put_right_by(self, run: EndedRun, now: float) -> bool:
        if run.match is not None and run.match == self.failed_match:
            return True
        last_try_at = max(run.started_at or now, run.sent_at or 0)
        return not self._owes_later_match(run, now) and not self._failed_after(last_try_at, now)

    # A failure in the future was timed by a clock that has since been put back, so it counts as earlier.

    def _owes_later_match(self, run: EndedRun, now: float) -> bool:
        return self.failed_match is not None and (run.match or 0) < self.failed_match <= now

    def _failed_after(self, moment: float, now: float) -> bool:
        return self.failed_at is not None and moment < self.failed_at <= now


_RUNS = select(*(runs.c[name] for name in EndedRun._fields[:-1]), MATCH)
_HEALTH = [trigger_health.c[field] for field in Health._fields]
_IS_ACCEPTED = runs.c.outcome == Outcome.ACCEPTED.value


def failing() -> Select[str, str, int]:
    """The `space`, `name` and `run` of each live trigger that is failing."""
    columns = (triggers.c.space, triggers.c.name, trigger_health.c.failed_run.label("run"))
    return select(*columns).join_from(trigger_health, triggers, OF_TRIGGER).where(IS_FAILING)


def is_evidence(run_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether a run makes a trigger failing, and so must be kept."""
    return run_id.in_(select(trigger_health.c.failed_run).where(IS_FAILING))


def take_in(tx: Transaction, which: ColumnElement[bool], now: float) -> list[EndedRun]:
    """Judge triggers by runs that have just finished or become late. Returns those of them that were not accepted."""
    may_have_company = runs.c.makes_good.is_not(None) | runs.c.ticket.is_not(None)  # A report can come after a fire.
    settle(tx, which & _IS_ACCEPTED & may_have_company, now)
    troubled = select(runs.c.trigger_id).distinct().where(which, ~_IS_ACCEPTED)
    tx.execute(tx.insert(trigger_health).from_select(["trigger_id"], troubled).on_conflict_do_nothing())
    query = _RUNS.add_columns(*_HEALTH).join_from(
        runs, trigger_health, trigger_health.c.trigger_id == runs.c.trigger_id
    )
    query = query.where(which).order_by(runs.c.finished_at, runs.c.id)
    ended = [(EndedRun(*row[: -len(_HEALTH)]), Health(*row[-len(_HEALTH) :])) for row in tx.execute(query)]
    unscheduled = with_unreadable_schedule(tx, [run.trigger_id for run, _ in ended if run.outcome == Outcome.ACCEPTED])
    found: dict[int, Health] = {}
    turning_points = defaultdict[int, list[EndedRun]](list)
    for run, stored in ended:
        before = found.get(run.trigger_id, stored)
        if run.trigger_id in unscheduled:
            after = before
        elif run.id == before.failed_run and run.ticket and run.outcome == Outcome.ACCEPTED:
            after = _replay(tx, run.trigger_id, now)  # A late report. The failure of another run may still stand.
        else:
            after = before.after(run, now)
        found[run.trigger_id] = after
        if (before.failed_run is None) != (after.failed_run is None):
            turning_points[run.trigger_id].append(run)
    _write(tx, found)
    _alert_in_order(tx, turning_points.values(), now)
    return [run for run, _ in ended if run.outcome != Outcome.ACCEPTED]


def settle(tx: Transaction, which: ColumnElement[bool], now: float) -> list[int]:
    """Close the matches of these runs, and return the ids of all the runs for them.

    None of those is tried again, and no word that comes later from one counts against its trigger.
    """
    if not (found := tx.fetch_many(select(runs.c.trigger_id, FIRST_RUN).where(which))):
        return []
    trigger_ids, first_runs = zip(*found, strict=True)
    unclaimed = tx.among(runs.c.trigger_id, trigger_ids) & runs.c.claimed_match.is_(None)  # This has an index.
    fired = tx.fetch_many(select(runs.c.id).where(unclaimed, tx.among(runs.c.makes_good, first_runs)))
    ids = [*first_runs, *(run_id for (run_id,) in fired)]
    unsettled = tx.among(runs.c.id, ids) & runs.c.settled_at.is_(None) & ~_IS_ACCEPTED
    tx.execute(update(runs).where(unsettled).values(settled_at=now))
    return ids


def retract(tx: Transaction, run_id: int, trigger_id: int) -> None:
    """Judge anew a trigger whose failed run is running again, changed or deleted. Another's failure may still stand."""
    caused = (trigger_health.c.trigger_id == trigger_id) & (trigger_health.c.failed_run == run_id)
    if tx.scalar(select(trigger_health.c.trigger_id).where(caused)):
        store(tx, {trigger_id: _replay(tx, trigger_id, tx.now())})


def store(tx: Transaction, found: Mapping[int, Health]) -> None:
    """Store a verdict on triggers that have a row, where no run's end is the cause."""
    if not found:
        return
    _write(tx, found)
    now = tx.now()
    if failed := [state.failed_run for state in found.values() if state.failed_run]:
        begin_failures(tx, tx.among(runs.c.id, failed), now)
    end_failures(tx, Ending.CLEARED, {key: now for key, state in found.items() if state.failed_run is None})


def forget(tx: Transaction, which: ColumnElement[bool], ending: Ending) -> None:
    """Delete rows of `trigger_health`, and end their alerts."""
    if ids := tx.scalars(delete(trigger_health).where(which).returning(trigger_health.c.trigger_id)).all():
        end_failures(tx, ending, dict.fromkeys(ids, tx.now()))


def forget_skips(tx: Transaction, trigger_ids: Collection[int]) -> None:
    """Forget these triggers' unjudged skips: a paused trigger has no later run to make up for them."""
    forget(tx, tx.among(trigger_health.c.trigger_id, trigger_ids) & ~IS_FAILING, Ending.CLEARED)


def with_unreadable_schedule(tx: Transaction, trigger_ids: Collection[int]) -> set[int]:
    """Return those of the triggers that no longer fire. They are failing until they have a schedule again."""
    if not trigger_ids:
        return set()
    stopped = select(schedules).where(schedules.c.next_at.is_(None), tx.among(schedules.c.trigger_id, trigger_ids))
    return {row.trigger_id for row in tx.execute(stopped) if read_stored(row.cron, row.zone) is None}


def _replay(tx: Transaction, trigger_id: int, now: float) -> Health:
    """Work out a trigger's health anew, from its latest runs."""
    has_verdict = ~IS_RUNNING & (runs.c.outcome != Outcome.SKIPPED.value)
    judged = _RUNS.where(runs.c.trigger_id == trigger_id, has_verdict | runs.c.settled_at.is_not(None))
    latest = judged.order_by(func.coalesce(runs.c.settled_at, runs.c.finished_at).desc(), runs.c.id.desc())
    state = Health()
    for run in map(EndedRun._make, reversed(tx.execute(latest.limit(_MOST_REPLAYED)).all())):
        state = state.after(run, now)
        if run.settled_at is not None and not state._owes_later_match(run, now):
            state = Health()
    return state


def _alert_in_order(tx: Transaction, turning_points: Iterable[Sequence[EndedRun]], now: float) -> None:
    """Write alerts for the runs that began or ended each trigger's failures: all their first, then all their second."""
    for together in zip_longest(*turning_points):
        accepted = {run.trigger_id: run.finished_at for run in together if run and run.outcome == Outcome.ACCEPTED}
        end_failures(tx, Ending.RECOVERED, accepted)
        if failed := [run.id for run in together if run and run.outcome != Outcome.ACCEPTED]:
            begin_failures(tx, tx.among(runs.c.id, failed), now)


def _write(tx: Transaction, found: Mapping[int, Health]) -> None:
    if over := [trigger_id for trigger_id, state in found.items() if state == Health()]:
        tx.execute(delete(trigger_health).where(tx.among(trigger_health.c.trigger_id, over)))
    if lasting := [{"of_trigger": key, **state._asdict()} for key, state in found.items() if state != Health()]:
        tx.execute(update(trigger_health).where(trigger_health.c.trigger_id == bindparam("of_trigger")), lasting)
