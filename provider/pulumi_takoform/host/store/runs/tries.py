"""Load the calls that runs are to make, and store how far each try has come."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, select, update

from pulumi_takoform.digests import digest
from pulumi_takoform.form.endpoint import RunIdentity
from pulumi_takoform.form.specs import ENDPOINT_FORM
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import (
    CLOSES_AT,
    IS_CALLING,
    replicas,
    run_in_key,
    runs,
    schedules,
    triggers_with_workers,
    workers,
)
from pulumi_takoform.host.store.db.transaction import Transaction, storable
from pulumi_takoform.host.store.runs import moves, report_secrets
from pulumi_takoform.host.store.runs.call import Call, CallResult, NextTry
from pulumi_takoform.host.store.runs.moves import PerRun
from pulumi_takoform.host.store.workers import answering, versions

WINDOW_CLOSED = "The minute ended before a call could start."
DELETED = "The trigger was deleted before a call started."
_TRY_COLUMNS = ("detail", "url", "started_at", "tries", "status", "request_id")
_CALLS = select(
    *(runs.c.id, runs.c.worker_id, runs.c.scheduled_for, CLOSES_AT.label("closes")),
    *(runs.c.manual, runs.c.repeated, runs.c.tries, runs.c.retries_used, runs.c.started_at),
)
_IDENTITIES = select(
    runs.c.id,
    run_in_key(runs).label("run_in_key"),
    runs.c.trigger_uid,
    (runs.c.space + "/" + runs.c.trigger_name).label("trigger"),
    runs.c.scheduled_for,
)


def load(tx: Transaction, which: ColumnElement[bool]) -> list[Call]:
    """Return the calls for the runs that `which` selects, oldest first."""
    rows = sorted(tx.fetch_many(_CALLS.where(which)))
    if not rows:
        return []
    worker_ids = {row[1] for row in rows}
    callees, answered = versions.load(tx, worker_ids), answering.among(tx, worker_ids)
    identities = _identities(tx, [row[0] for row in rows if row[1] in callees and callees[row[1]].is_endpoint])
    now = tx.now()
    return [
        Call(
            run_id,
            worker_id,
            callees.get(worker_id),
            scheduled_for,
            closes_at,
            manual=bool(manual),
            repeated=bool(repeated),
            tries=tries,
            retries_used=retries_used,
            first_try_at=first_try_at,
            answering=worker_id in answered,
            claimed_at=now,
            identity=identities.get(run_id),
        )
        for run_id, worker_id, scheduled_for, closes_at, manual, repeated, tries, retries_used, first_try_at in rows
    ]


def present_worker(tx: Transaction, trigger_id: int) -> dict[str, Any]:
    """Return the values that send a run's next try to the worker which its trigger has now. Empty if it is deleted."""
    to_endpoint = (workers.c.form == ENDPOINT_FORM).label("to_endpoint")
    columns = select(schedules.c.worker_id, workers.c.name.label("worker_name"), to_endpoint)
    found = tx.execute(columns.select_from(triggers_with_workers).where(schedules.c.trigger_id == trigger_id)).first()
    return found._asdict() if found else {}


def calls_of(tx: Transaction, replica: str) -> list[Call]:
    """Return every call that the database expects `replica` to finish."""
    return load(tx, IS_CALLING & (runs.c.replica == replica))


def mark_sent(tx: Transaction, replica: str, run_ids: Sequence[int]) -> set[int] | None:
    """Store that these runs' calls are about to be sent, and return those that are no longer this replica's to send.

    This also counts as the replica's heartbeat, so the rest stay its own for a lease. None if it counts as dead.
    """
    heartbeat = update(replicas).where(replicas.c.id == replica).values(beats=replicas.c.beats + 1)
    if not tx.execute(heartbeat).rowcount:
        return None
    if moves.send(tx, _held_by(tx, replica, run_ids)) == len(run_ids):
        return set()
    return set(run_ids) - set(tx.scalars(select(runs.c.id).where(_held_by(tx, replica, run_ids))))


def mark_left(tx: Transaction, replica: str, run_ids: Collection[int]) -> None:
    """Store that these calls have really left, so that a crash does not have them sent again."""
    if run_ids:
        tx.execute(update(runs).where(_held_by(tx, replica, run_ids)).values(has_left=True))


def release(tx: Transaction, replica: str, unsent: Sequence[Call]) -> None:
    """Leave runs with no call in flight to any replica. One that no call has reached counts as never started."""
    moves.wait(tx, _held_by(tx, replica, [call.run_id for call in unsent if call.tries]), retry_at=tx.now())
    moves.queue(tx, _held_by(tx, replica, [call.run_id for call in unsent]), None, started_at=None)


def record(tx: Transaction, replica: str, results: Sequence[CallResult]) -> None:
    """Store results. A run that another replica has taken over, or whose result is stored already, is left alone."""
    ending, waiting, working = (list[tuple[Any, ...]]() for _ in range(3))
    for result in results:
        row, (outcome, _, promise), now = _as_row(result), result.verdict, result.answered_at
        if result.next_try:
            waiting.append((*row, *result.next_try))
        elif promise:
            working.append((*row, digest(promise.ticket), now + promise.time_limit, now if promise.beats else None))
        else:
            ending.append((*row, str(outcome), now))  # An enum is slow to write as JSON.
    for move, columns, rows in (
        (moves.wait, NextTry._fields, waiting),
        (moves.work, ("ticket", "report_by", "beat_at"), working),
        (moves.finish, ("outcome", "finished_at"), ending),
    ):
        if rows:
            move(tx, _held_by(tx, replica, [row[0] for row in rows]), PerRun((*_TRY_COLUMNS, *columns), rows))
    awaiting = (result.call for result in results if result.verdict.promise)
    if sealed := {call.run_id: call.worker.sealed for call in awaiting if call.worker and call.worker.sealed}:
        report_secrets.keep(tx, sealed)
    answering.record(tx, _news_of_answering(results))


def _held_by(tx: Transaction, replica: str, run_ids: Collection[int]) -> ColumnElement[bool]:
    """Whether a run is one of these, and is still for `replica` to call."""
    # Adding "" keeps the planner on the ids, and off the index of all the replica's calls.
    is_calling = (runs.c.state + "").in_([State.QUEUED.value, State.SENT.value])
    return tx.among(runs.c.id, run_ids) & (runs.c.replica + "" == replica) & is_calling


def _identities(tx: Transaction, run_ids: Sequence[int]) -> dict[int, RunIdentity]:
    if not run_ids:
        return {}
    return {row[0]: RunIdentity(*row[1:]) for row in tx.fetch_many(_IDENTITIES.where(tx.among(runs.c.id, run_ids)))}


def _news_of_answering(results: Sequence[CallResult]) -> dict[int, bool]:
    """Return, by worker id, whether its last call got a reply. One that was answering and still is, is left out."""
    last = {result.call.worker_id: result for result in results if result.replied is not None}
    return {key: bool(result.replied) for key, result in last.items() if not (result.replied and result.call.answering)}


def _as_row(result: CallResult) -> tuple[Any, ...]:
    """Return a result's run id, and its values for _TRY_COLUMNS."""
    call, detail, started_at, request_id = result.call, result.verdict.detail, result.started_at, result.request_id
    return (
        call.run_id,
        detail and storable(detail),
        result.url,
        call.first_try_at or started_at,
        call.tries + (started_at is not None),
        result.status,
        request_id and storable(request_id),
    )
