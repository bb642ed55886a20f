"""Every change of a run's state. Each move applies only to runs in the states that it may start from.

A run ends only in `finish`, from which its trigger's health, the alerts, the metrics and the log follow.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Insert, case, cast, func, literal, select, update

from pulumi_takoform.form.specs import ENDPOINT_FORM
from pulumi_takoform.host.store.db.run_states import State
from pulumi_takoform.host.store.db.schema import IS_CALLING, runs, triggers, triggers_with_workers, workers
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.runs import health
from pulumi_takoform.host.store.runs.health import EndedRun
from pulumi_takoform.protocol import Outcome

Which = ColumnElement[bool]
Text = str | ColumnElement[str]

_NOT_ENDED = [state for state in State if state is not State.ENDED]


class Finished(NamedTuple):
    """What a transaction announces of the runs that it has finished."""

    accepted: int
    others: Sequence[EndedRun]


class PerRun(NamedTuple):
    """Values that differ from run to run. Each row starts with a run's id, and goes on with `columns`."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def queue_new(tx: Transaction, which_triggers: Which, replica: str | None, **values: object) -> Insert:
    """An INSERT of a queued run for each of these triggers, unless its match has a run already."""
    values = {"outcome": Outcome.RUNNING.value, "detail": "", "manual": False} | values
    values.setdefault("keyed_by_match", not values["manual"])
    values |= {"state": State.QUEUED.value, "replica": replica}
    columns: dict[str, ColumnElement[Any]] = {
        "trigger_id": triggers.c.id,
        "trigger_uid": triggers.c.uid,
        "trigger_name": triggers.c.name,
        "space": triggers.c.space,
        "worker_id": workers.c.id,
        "worker_name": workers.c.name,
        "to_endpoint": workers.c.form == ENDPOINT_FORM,
    }
    for name, value in values.items():
        columns[name] = value if isinstance(value, ColumnElement) else literal(value, runs.c[name].type)
    source = select(*columns.values()).select_from(triggers_with_workers).where(which_triggers)
    return tx.insert(runs).from_select(list(columns), source).on_conflict_do_nothing()


def queue(tx: Transaction, which: Which, replica: str | None, **values: object) -> list[int]:
    """Give runs to a replica to call or, with None, leave them to any. Returns their ids."""
    sources = (State.QUEUED, State.SENT, State.WAITING)
    late_at = case((runs.c.tries > 0, runs.c.late_at))  # A first try is never late, however long it takes.
    fresh = {"replica": replica, "retry_at": None, "has_left": False, "late_at": late_at}
    return _move(tx, which, sources, State.QUEUED, fresh | values)


def send(tx: Transaction, which: Which) -> int:
    """Store that these runs' calls are about to be sent. Returns how many there are."""
    now = tx.now()
    sent = {"state": State.SENT.value, "started_at": func.coalesce(runs.c.started_at, now), "sent_at": now}
    return tx.execute(update(runs).where(which, IS_CALLING).values(sent)).rowcount


def wait(tx: Transaction, which: Which, each: PerRun | None = None, **values: object) -> list[int]:
    """Leave runs in the database until their `retry_at`. Returns their ids."""
    blank = dict.fromkeys(("replica", "report_by", "beat_at"))
    return _move(tx, which, (State.QUEUED, State.SENT, State.WORKING), State.WAITING, blank | values, each)


def work(tx: Transaction, which: Which, each: PerRun) -> list[int]:
    """Await the reports of runs whose work has started in the background. Returns their ids."""
    return _move(tx, which, (State.QUEUED, State.SENT), State.WORKING, {"late_at": None}, each)


def revive(tx: Transaction, which: Which, detail: str) -> None:
    """Take back the failure of silent runs, whose work has shown that it goes on."""
    running = {"outcome": Outcome.RUNNING.value, "detail": detail, "finished_at": None}
    for run_id in _move(tx, which, (State.SILENT,), State.WORKING, running):
        health.retract(tx, run_id, tx.execute(select(runs.c.trigger_id).where(runs.c.id == run_id)).scalar_one())


def end(tx: Transaction, which: Which, outcome: Outcome, detail: Text) -> list[int]:
    """Finish runs now, all in the same way. Returns their ids."""
    return finish(tx, which, outcome=outcome.value, detail=detail, finished_at=tx.now())


def silence(tx: Transaction, which: Which, detail: str) -> None:
    """Fail working runs, until their service speaks again."""
    finish(tx, which, to=State.SILENT, outcome=Outcome.FAILED.value, detail=detail, finished_at=tx.now())


def finish(
    tx: Transaction, which: Which, each: PerRun | None = None, *, to: State = State.ENDED, **values: object
) -> list[int]:
    """Give runs their `outcome`, `detail` and `finished_at`. Returns their ids."""
    if to is State.SILENT:
        ids = _move(tx, which, (State.WORKING,), to, values, each)
    else:
        ids = _move(
            tx, which, _NOT_ENDED, to, dict.fromkeys(("retry_at", "late_at", "report_by", "beat_at")) | values, each
        )
    if ids:
        others = health.take_in(tx, tx.among(runs.c.id, ids), tx.now())
        tx.announce(Finished(len(ids) - len(others), others))
    return ids


def _move(
    tx: Transaction,
    which: Which,
    sources: Collection[State],
    target: State,
    values: Mapping[str, object],
    each: PerRun | None = None,
) -> list[int]:
    tx.lock_runs()
    # The states are tested here and not in the query, where they would tempt a planner off the index of `which`.
    found = tx.fetch_many(select(runs.c.id, runs.c.state).where(which).order_by(runs.c.id))
    if not (ids := [run_id for run_id, state in found if state in sources]):
        return []
    move = update(runs).values({"state": target.value, **values})
    if each is None:
        tx.execute(move.where(tx.among(runs.c.id, ids)))
    else:
        moving = set(ids)
        row = tx.each([row for row in each.rows if row[0] in moving])
        own = {name: cast(row[at].as_string(), runs.c[name].type) for at, name in enumerate(("id", *each.columns))}
        tx.execute(move.where(runs.c.id == own.pop("id")).values(own))
    return ids
