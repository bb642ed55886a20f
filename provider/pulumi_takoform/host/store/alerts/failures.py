"""Write the start and the end of a failure into each channel's alerts, in the transaction that causes it.

Whatever writes alerts holds `lock_runs`. So no change falls between a new channel's first alerts and its later ones.
"""

from collections.abc import Mapping
from enum import StrEnum

from sqlalchemy import BigInteger, ColumnElement, Double, case, cast, func, literal, select, true, update

from pulumi_takoform.cron.schedule import WINDOW_SECONDS
from pulumi_takoform.host.grouping import LATE
from pulumi_takoform.host.store.db.excerpts import excerpt
from pulumi_takoform.host.store.db.schema import (
    IS_RUNNING,
    MATCH,
    alert_channels,
    alerts,
    runs,
    triggers,
)
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.protocol import Outcome

STREAK_SECONDS = 3600
"""A failure that starts within this time of the last one adds to its trigger's streak."""
FLAPPING_STREAK = 3
CALM_SECONDS = 1800
"""The recovery of a flapping trigger waits until no failure has started for this long."""
_DETAIL_LENGTH = 300
_SKIPPED = "skipped: The receiver skipped a match, and nothing has been accepted for 12 hours since."


class Ending(StrEnum):
    """How a failure came to an end."""

    RECOVERED = "recovered"
    DELETED = "deleted"
    DISMISSED = "dismissed"
    CLEARED = "cleared"
    """The trigger is no longer failing, but no run has succeeded."""


def is_flapping(now: float) -> ColumnElement[bool]:
    return (alerts.c.streak >= FLAPPING_STREAK) & (func.abs(now - alerts.c.failed_at) < CALM_SECONDS)


def begin_failures(tx: Transaction, which: ColumnElement[bool], now: float) -> None:
    """Note that the runs which `which` selects, one for each trigger, have made their triggers failing."""
    tx.lock_runs()
    failed_at = case(
        (runs.c.outcome == Outcome.SKIPPED.value, literal(now)), else_=func.coalesce(runs.c.finished_at, now)
    )
    space = func.coalesce(triggers.c.space, runs.c.space)  # The run may have been made in another.
    hears = alert_channels.c.space.is_(None) | (alert_channels.c.space == space)
    values = {
        "channel": alert_channels.c.key,
        "trigger_id": runs.c.trigger_id,
        "space": space,
        "name": func.coalesce(triggers.c.name, runs.c.trigger_name),
        "scheduled_for": MATCH,
        "cause": _cause(),
        "failed_at": failed_at,
        "failure_due_at": _due_at(failed_at),
    }
    source = runs.outerjoin(triggers, triggers.c.id == runs.c.trigger_id).join(alert_channels, hears)
    failures = select(*values.values()).select_from(source).where(which).order_by(runs.c.id)
    insert = tx.insert(alerts).from_select(list(values), failures)
    old, new = alerts.c, insert.excluded
    # A channel that was told of flapping hears nothing more until the calm. An earlier failure may still be due.
    is_news = ~(old.told & is_flapping(now))
    is_due_already = old.failure_due_at < new.failure_due_at
    recovery_is_lost = is_news & (old.ending == Ending.RECOVERED.value) & (old.told | old.failure_due_at.is_not(None))
    again = {
        "cause": new.cause,
        "scheduled_for": new.scheduled_for,
        "failed_at": new.failed_at,
        "streak": case((func.abs(new.failed_at - old.failed_at) < STREAK_SECONDS, old.streak + 1), else_=1),
        "failure_due_at": case((~is_news | is_due_already, old.failure_due_at), else_=new.failure_due_at),
        "recoveries": old.recoveries + case((recovery_is_lost, 1), else_=0),
        "ending": None,
        "ended_at": None,
    }
    key = ["trigger_id", "channel"]
    tx.execute(insert.on_conflict_do_update(index_elements=key, set_=again, where=old.ended_at.is_not(None)))


def end_failures(tx: Transaction, ending: Ending, ended_at: Mapping[int, float | None]) -> None:
    """Note that the triggers with these ids are not failing. One that was not failing before is left alone."""
    if not ended_at:
        return
    tx.lock_runs()
    row = tx.each(list(ended_at.items()))
    trigger_id, moment = cast(row[0].as_string(), BigInteger), cast(row[1].as_string(), Double[float]())
    too_short_to_tell = (alerts.c.failed_at <= moment) & (moment < alerts.c.failure_due_at)
    not_to_be_told = true() if ending in (Ending.DELETED, Ending.DISMISSED) else too_short_to_tell
    lasting = update(alerts).where(alerts.c.trigger_id == trigger_id, alerts.c.ending.is_(None))
    tx.execute(
        lasting.values(
            ending=ending.value,
            ended_at=moment,
            failure_due_at=case((not_to_be_told, None), else_=alerts.c.failure_due_at),
            streak=alerts.c.streak - case((too_short_to_tell, 1), else_=0),
        )
    )


def rename_alerts(tx: Transaction, trigger_id: int, space: str, name: str) -> None:
    """Have a trigger's alerts speak of it as it is called now. A channel that was told of it still hears the end."""
    tx.lock_runs()
    tx.execute(update(alerts).where(alerts.c.trigger_id == trigger_id).values(space=space, name=name))


def _cause() -> ColumnElement[str]:
    """A run's outcome, and an excerpt of its detail."""
    outcome, detail = case((IS_RUNNING, LATE), else_=runs.c.outcome), excerpt(runs.c.detail, _DETAIL_LENGTH)
    return case((runs.c.outcome == Outcome.SKIPPED.value, _SKIPPED), else_=outcome + ": " + detail)


def _due_at(failed_at: ColumnElement[float]) -> ColumnElement[float]:
    """When a run's failure has lasted long enough to be told. One that a dead host caused began with its minute."""
    found_late = runs.c.outcome.in_([Outcome.MISSED.value, Outcome.INTERRUPTED.value])
    since = case((found_late & ~runs.c.manual, runs.c.scheduled_for + WINDOW_SECONDS), else_=failed_at)
    lasted_at = since + alert_channels.c.alert_after
    return case((lasted_at > failed_at, lasted_at), else_=failed_at)
