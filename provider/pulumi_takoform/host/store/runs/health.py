"""The one rule for whether a trigger is failing.

A trigger is failing from the moment that one of its runs ends badly, until a run that started after that is accepted.
A skipped run is neither bad nor accepted, unless `skips` later finds that it stands for work that was never done.

`moves.finish` calls `record_ended`, which keeps `trigger_health` up to date. So the
cost of asking grows with the number of failing triggers, and not with the history. Each start and end of a failure is
written as an alert here too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, bindparam, delete, exists, func, literal, select, tuple_, update

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.host.store.alerts.changes import Ending, begin_failures, end_failures
from pulumi_takoform.host.store.db.schema import (
    IS_RUNNING,
    is_live,
    runs,
    schedules,
    trigger_health,
    triggers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.protocol import WENT_WRONG, Outcome

LAPSE_SECONDS = 3600
"""A failure or a pause goes by space and name. It lapses this long after the name is freed."""

OF_TRIGGER = (trigger_health.c.space == triggers.c.space) & (trigger_health.c.name == triggers.c.name)
IS_FAILING = trigger_health.c.failed_run.is_not(None)
_OF_RUN = (trigger_health.c.space == runs.c.space) & (trigger_health.c.name == runs.c.trigger_name)

Name = tuple[str, str]
"""A space, and a trigger's name in it."""

_IS_LIVE = is_live(trigger_health.c.space, trigger_health.c.name)


class EndedRun(NamedTuple):
    """A run that has just finished."""

    id: int
    trigger_id: int
    space: str
    trigger_name: str
    outcome: str
    detail: str
    url: str | None
    manual: bool
    scheduled_for: int
    started_at: float | None
    finished_at: float


class Health(NamedTuple):
    """A name's row in `trigger_health`. With no field set, all is well and there is no row."""

    failed_run: int | None = None
    failed_at: float | None = None
    skipped_since: int | None = None

    def after(self, run: EndedRun, now: float) -> "Health":
        """Return what a run that has ended makes of this."""
        if run.outcome == Outcome.SKIPPED:
            by_receiver = run.url is not None
            is_news = by_receiver and not run.manual and self == Health()
            return Health(skipped_since=run.scheduled_for) if is_news else self
        if run.outcome == Outcome.ACCEPTED:
            return self if self._failed_after(run.started_at or run.finished_at, now) else Health()
        return self if self._failed_after(run.finished_at, now) else Health(run.id, run.finished_at)

    def _failed_after(self, moment: float, now: float) -> bool:
        """A failure in the future was timed by a clock that has since been put back, so it counts as earlier."""
        return self.failed_at is not None and moment < self.failed_at <= now


_HEALTH = [trigger_health.c[field] for field in Health._fields]


def failing() -> Select[str, str, int]:
    """The `space`, `name` and `run` of each live trigger that is failing."""
    columns = (trigger_health.c.space, trigger_health.c.name, trigger_health.c.failed_run.label("run"))
    return select(*columns).where(IS_FAILING, _IS_LIVE)


def is_evidence(run_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether a run makes a name failing, and so must be kept."""
    return run_id.in_(select(trigger_health.c.failed_run).where(IS_FAILING))


def record_ended(tx: Transaction, which: ColumnElement[bool], now: float) -> list[EndedRun]:
    """Take in the finished runs among `which`, and return those that were not accepted."""
    which &= ~IS_RUNNING
    corrected = select(runs.c.id).where(which, runs.c.outcome == Outcome.ACCEPTED.value, runs.c.ticket.is_not(None))
    for run_id in tx.scalars(corrected).all():
        retract(tx, run_id)
    names = select(runs.c.space, runs.c.trigger_name, literal(now)).distinct()
    names = names.where(which, runs.c.outcome != Outcome.ACCEPTED.value).order_by(runs.c.space, runs.c.trigger_name)
    blank = tx.insert(trigger_health).from_select(["space", "name", "name_used_at"], names)
    # An update, so that a row which is there already is locked, and no other replica deletes it meanwhile.
    tx.execute(blank.on_conflict_do_update(index_elements=["space", "name"], set_={"name_used_at": now}))
    query = select(*(runs.c[name] for name in EndedRun._fields), *_HEALTH).join_from(runs, trigger_health, _OF_RUN)
    query = query.where(which).order_by(runs.c.finished_at, runs.c.id).with_for_update(of=trigger_health)
    ended = [(EndedRun(*row[: -len(_HEALTH)]), Health(*row[-len(_HEALTH) :])) for row in tx.execute(query)]
    unscheduled = _with_unreadable_schedule(tx, [run.trigger_id for run, _ in ended if run.outcome == Outcome.ACCEPTED])
    found: dict[Name, Health] = {}
    turning_points = defaultdict[Name, list[EndedRun]](list)
    for run, stored in ended:
        before = found.get((run.space, run.trigger_name), stored)
        after = before if run.trigger_id in unscheduled else before.after(run, now)
        found[run.space, run.trigger_name] = after
        began = before.failed_run is None and after.failed_run is not None
        if began or (before != Health() and after == Health()):
            turning_points[run.space, run.trigger_name].append(run)
    _write(tx, found)
    _alert_in_order(tx, turning_points.values(), now)
    return [run for run, _ in ended if run.outcome != Outcome.ACCEPTED]


def retract(tx: Transaction, run_id: int) -> None:
    """Take back a run's failure, once the run has been corrected or deleted. An earlier failure may still stand."""
    caused = select(trigger_health.c.space, trigger_health.c.name).where(trigger_health.c.failed_run == run_id)
    for space, name in tx.execute(caused.with_for_update()).all():
        history = (runs.c.space == space) & (runs.c.trigger_name == name)
        accepted = history & (runs.c.outcome == Outcome.ACCEPTED.value)
        last_good_start = tx.scalar(select(func.max(runs.c.started_at)).where(accepted)) or 0
        standing = select(runs.c.id, runs.c.finished_at).where(history, runs.c.outcome.in_(WENT_WRONG))
        standing = standing.where(runs.c.finished_at > last_good_start).order_by(runs.c.finished_at.desc())
        latest = tx.execute(standing.limit(1)).first()
        _write(tx, {(space, name): Health(*latest) if latest else Health()})
        if latest is None:
            succeeded = tx.scalar(select(exists().where(accepted, runs.c.id == run_id)))
            end_failures(tx, Ending.RECOVERED if succeeded else Ending.CLEARED, {(space, name): tx.now()})


def record_paused(tx: Transaction, trigger_ids: Collection[int]) -> None:
    """Forget these triggers' unjudged skips: a paused trigger has no later run to make up for them."""
    names = select(triggers.c.space, triggers.c.name).where(tx.among(triggers.c.id, trigger_ids))
    named = tuple_(trigger_health.c.space, trigger_health.c.name).in_(names)
    _forget(tx, named & ~IS_FAILING, Ending.CLEARED)


def name_freed(tx: Transaction, space: str, name: str, now: float) -> None:
    """Start the hour after which a deleted trigger's failure lapses."""
    tx.execute(update(trigger_health).where(_named(space, name)).values(name_used_at=now))


def name_taken(tx: Transaction, space: str, name: str, now: float) -> None:
    """Give a new trigger the failure of the last one with its name, unless that has lapsed."""
    _forget(tx, _named(space, name) & _lapsed(now), Ending.DELETED)


def prune(tx: Transaction) -> None:
    """End the failures of triggers that were deleted over an hour ago."""
    _forget(tx, _lapsed(tx.now()) & ~_IS_LIVE, Ending.DELETED)


def store(tx: Transaction, found: Mapping[Name, Health]) -> None:
    """Store a verdict on names whose rows this transaction has locked, where no run's end is the cause."""
    if not found:
        return
    _write(tx, found)
    now = tx.now()
    if failed := [state.failed_run for state in found.values() if state.failed_run]:
        begin_failures(tx, tx.among(runs.c.id, failed), now)
    end_failures(tx, Ending.CLEARED, {name: now for name, state in found.items() if state.failed_run is None})


def _alert_in_order(tx: Transaction, turning_points: Iterable[Sequence[EndedRun]], now: float) -> None:
    """Write alerts for the runs that began or ended each name's failures: all names' first, then all their second."""
    for together in zip_longest(*turning_points):
        accepted = {(r.space, r.trigger_name): r.finished_at for r in together if r and r.outcome == Outcome.ACCEPTED}
        end_failures(tx, Ending.RECOVERED, accepted)
        if failed := [run.id for run in together if run and run.outcome != Outcome.ACCEPTED]:
            begin_failures(tx, tx.among(runs.c.id, failed), now)


def _forget(tx: Transaction, which: ColumnElement[bool], ending: Ending) -> None:
    """Delete rows of `trigger_health`, and end their alerts."""
    deleted = delete(trigger_health).where(which).returning(trigger_health.c.space, trigger_health.c.name)
    if names := [(space, name) for space, name in tx.execute(deleted)]:
        end_failures(tx, ending, dict.fromkeys(names, tx.now()))


def _write(tx: Transaction, found: Mapping[Name, Health]) -> None:
    named = _named(bindparam("in_space"), bindparam("of_name"))
    over, lasting = [], []
    for (space, name), state in found.items():
        key = {"in_space": space, "of_name": name}
        if state == Health():
            over.append(key)
        else:
            lasting.append(key | state._asdict())
    for statement, rows in (
        (delete(trigger_health).where(named), over),
        (update(trigger_health).where(named), lasting),
    ):
        if rows:
            tx.execute(statement, rows)


def _with_unreadable_schedule(tx: Transaction, trigger_ids: Collection[int]) -> set[int]:
    """Return those of the triggers that no longer fire. An accepted manual run does not put that right."""
    if not trigger_ids:
        return set()
    stopped = select(schedules).where(schedules.c.next_at.is_(None), tx.among(schedules.c.trigger_id, trigger_ids))
    return {row.trigger_id for row in tx.execute(stopped) if read_stored(row.cron, row.zone) is None}


def _named(space: object, name: object) -> ColumnElement[bool]:
    return (trigger_health.c.space == space) & (trigger_health.c.name == name)


def _lapsed(now: float) -> ColumnElement[bool]:
    return trigger_health.c.name_used_at <= now - LAPSE_SECONDS
