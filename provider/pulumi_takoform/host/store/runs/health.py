"""The one rule for whether a trigger is failing.

Its latest result, ignoring skips, was not a success. Or its receiver has skipped all
its matches, three or more, for 12 hours, and no run awaits a report.

Whatever ends a run calls `record_ended` in the same transaction, which keeps `trigger_health` up to date. So the
cost of asking grows with the number of failing triggers, and not with the history.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    bindparam,
    case,
    delete,
    exists,
    func,
    literal,
    select,
    tuple_,
    update,
)

from pulumi_takoform.host.store.db.schema import (
    IS_RUNNING,
    alert_channels,
    failure_starts,
    runs,
    schedules,
    trigger_health,
    triggers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.protocol import Outcome

_SKIPS = 3
_SKIPPING_SECONDS = 12 * 3600
LAPSE_SECONDS = 3600
"""A failure or a pause goes by space and name. It lapses this long after the name is freed."""

OF_TRIGGER = (trigger_health.c.space == triggers.c.space) & (trigger_health.c.name == triggers.c.name)
_OF_RUN = (trigger_health.c.space == runs.c.space) & (trigger_health.c.name == runs.c.trigger_name)


def is_live(space: ColumnElement[str], name: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether a trigger has this name. It is a look-up for each row: for EXISTS, PostgreSQL can read every trigger."""
    named = select(triggers.c.id).where(triggers.c.space == space, triggers.c.name == name)
    found = named.where(schedules.c.trigger_id == triggers.c.id).correlate_except(triggers, schedules)
    return found.scalar_subquery().is_not(None)


_IS_LIVE = is_live(trigger_health.c.space, trigger_health.c.name)


class EndedRun(NamedTuple):
    """A run that has just finished."""

    id: int
    space: str
    trigger_name: str
    outcome: str
    detail: str
    url: str | None
    manual: bool
    scheduled_for: int
    finished_at: float


@dataclass
class _Health:
    failed_run: int | None = None
    failed_at: float | None = None
    skips: int = 0
    skipped_since: int | None = None
    skipped_run: int | None = None

    def after(self, run: EndedRun, now: float) -> "_Health":
        if run.outcome == Outcome.SKIPPED:
            by_receiver = run.url is not None
            if run.manual or not by_receiver or run.id <= (self.skipped_run or 0):
                return self
            since = self.skipped_since or run.scheduled_for
            return _Health(self.failed_run, self.failed_at, self.skips + 1, since, run.id)
        # Replicas can record out of order. A failure in the future was timed by a clock that has been put back.
        if self.failed_at is not None and run.finished_at < self.failed_at <= now:
            return self
        return _Health() if run.outcome == Outcome.ACCEPTED else _Health(run.id, run.finished_at)


_HEALTH = [trigger_health.c[field.name] for field in fields(_Health)]


def failing_run(now: float) -> ColumnElement[Any]:
    """For a row of `trigger_health`, the id of the run that makes its trigger failing; null if it is not failing."""
    waiting = runs.alias("waiting")
    awaiting = select(waiting.c.space, waiting.c.trigger_name).where(waiting.c.report_by.is_not(None))
    only_skips = and_(
        trigger_health.c.skips >= _SKIPS,
        trigger_health.c.skipped_since <= int(now) - _SKIPPING_SECONDS,
        tuple_(trigger_health.c.space, trigger_health.c.name).not_in(awaiting),
    )
    return func.coalesce(trigger_health.c.failed_run, case((only_skips, trigger_health.c.skipped_run)))


def failing(now: float, space: str | None = None) -> Select[str, str, int]:
    """The `space`, `name` and `run` of each live trigger that is failing."""
    run = failing_run(now)
    within = [trigger_health.c.space == space] if space else []
    return select(trigger_health.c.space, trigger_health.c.name, run.label("run")).where(
        run.is_not(None), _IS_LIVE, *within
    )


def is_evidence(run_id: ColumnElement[Any]) -> ColumnElement[bool]:
    """Whether `trigger_health` refers to a run, which must then be kept."""
    columns = (trigger_health.c.failed_run, trigger_health.c.skipped_run)
    failed, skipped = (run_id.in_(select(column).where(column.is_not(None))) for column in columns)
    return failed | skipped


def record_ended(tx: Transaction, which: ColumnElement[bool], now: float) -> list[EndedRun]:
    """Take in the finished runs among `which`, and return those that were not accepted."""
    which &= ~IS_RUNNING
    names = select(runs.c.space, runs.c.trigger_name, literal(0), literal(now)).distinct()
    names = names.where(which, runs.c.outcome != Outcome.ACCEPTED.value).order_by(runs.c.space, runs.c.trigger_name)
    blank = tx.insert(trigger_health).from_select(["space", "name", "skips", "name_used_at"], names)
    # An update, so that a row which is there already is locked, and no other replica deletes it meanwhile.
    tx.execute(blank.on_conflict_do_update(index_elements=["space", "name"], set_={"name_used_at": now}))
    query = select(*(runs.c[name] for name in EndedRun._fields), *_HEALTH).join_from(runs, trigger_health, _OF_RUN)
    rows = tx.execute(query.where(which).order_by(runs.c.finished_at, runs.c.id).with_for_update(of=trigger_health))
    found: dict[tuple[str, str], _Health] = {}
    ended, starts = [], []
    for row in rows:
        run, stored = EndedRun(*row[: -len(_HEALTH)]), _Health(*row[-len(_HEALTH) :])
        before = found.get((run.space, run.trigger_name), stored)
        found[run.space, run.trigger_name] = after = before.after(run, now)
        ended.append(run)
        if before.failed_run is None and after.failed_run is not None:
            starts.append(run.id)
    _store(tx, found)
    if starts:
        _note_starts(tx, starts)
    return [run for run in ended if run.outcome != Outcome.ACCEPTED]


def retract(tx: Transaction, run_id: int, now: float) -> None:
    """A failed run has been deleted as a mistake. If it made its trigger failing, go by the run before it."""
    gone = (
        delete(trigger_health)
        .where(trigger_health.c.failed_run == run_id)
        .returning(trigger_health.c.space, trigger_health.c.name)
    )
    for space, name in tx.execute(gone).all():
        earlier = select(runs.c.id).where(runs.c.space == space, runs.c.trigger_name == name, ~IS_RUNNING)
        earlier = earlier.where(runs.c.outcome != Outcome.SKIPPED.value).order_by(runs.c.finished_at.desc())
        record_ended(tx, runs.c.id == tx.scalar(earlier.limit(1)), now)


def record_paused(tx: Transaction, trigger_ids: Sequence[int], match: int) -> None:
    """A paused match is not one that the receiver skipped, so it ends a row of skips that is not yet a failure."""
    names = select(triggers.c.space, triggers.c.name).where(triggers.c.id.in_(trigger_ids))
    harmless = tuple_(trigger_health.c.space, trigger_health.c.name).in_(names) & failing_run(match).is_(None)
    tx.execute(delete(trigger_health).where(harmless))


def name_freed(tx: Transaction, space: str, name: str, now: float) -> None:
    tx.execute(update(trigger_health).where(_named(space, name)).values(name_used_at=now))


def name_taken(tx: Transaction, space: str, name: str, now: float) -> None:
    tx.execute(delete(trigger_health).where(_named(space, name), _lapsed(now)))


def prune(tx: Transaction) -> None:
    tx.execute(delete(trigger_health).where(_lapsed(tx.now()), ~_IS_LIVE))


def _named(space: object, name: object) -> ColumnElement[bool]:
    return (trigger_health.c.space == space) & (trigger_health.c.name == name)


def _lapsed(now: float) -> ColumnElement[bool]:
    return trigger_health.c.name_used_at <= now - LAPSE_SECONDS


def _note_starts(tx: Transaction, run_ids: Sequence[int]) -> None:
    started = select(runs.c.space, runs.c.trigger_name, runs.c.id)
    started = started.where(runs.c.id.in_(run_ids), exists().select_from(alert_channels))
    tx.execute(failure_starts.insert().from_select(["space", "name", "run"], started))


def _store(tx: Transaction, found: dict[tuple[str, str], _Health]) -> None:
    named = _named(bindparam("in_space"), bindparam("of_name"))
    over, lasting = [], []
    for (space, name), state in found.items():
        key = {"in_space": space, "of_name": name}
        if state == _Health():
            over.append(key)
        else:
            lasting.append(key | vars(state))
    for statement, rows in (
        (delete(trigger_health).where(named), over),
        (update(trigger_health).where(named), lasting),
    ):
        if rows:
            tx.execute(statement, rows)
