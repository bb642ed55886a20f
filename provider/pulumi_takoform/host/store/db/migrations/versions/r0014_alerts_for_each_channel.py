"""Each channel has one alert for each trigger, in place of a log and its states. A released migration never changes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_FAILURES = ("failing", "flapping")

# The failed runs that the old poll had yet to look at, and those that make a name failing.
_FAILED_RUNS = """
    SELECT space, trigger_name AS name, outcome, substr(detail, 1, 301) AS detail, finished_at FROM runs
    WHERE outcome <> 'accepted' AND id IN (SELECT run FROM failure_starts UNION SELECT failed_run FROM troubles)
    ORDER BY id
"""
_SUCCESS_SINCE = """
    SELECT min(finished_at) FROM runs
    WHERE space = :space AND trigger_name = :name AND outcome = 'accepted' AND finished_at >= :failed_at
"""
_LIVE_NAMES = "SELECT space, name FROM resources JOIN schedules ON schedules.trigger_id = resources.id"

_Name = tuple[str, str]


def upgrade() -> None:
    rows = _carry_over()
    for table in ("failure_starts", "alert_states", "alerts"):
        op.drop_table(table)
    for column in ("failures_sent", "all_sent"):
        op.execute(f"ALTER TABLE alert_channels DROP COLUMN {column}")
    for column in ("alert_after", "reminded_at"):
        op.add_column("alert_channels", sa.Column(column, sa.Double, nullable=False, server_default="0"))
    op.execute("UPDATE alert_channels SET reminded_at = seen_at")
    alerts = op.create_table(
        "alerts",
        sa.Column("id", _Id, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("channel", "space", "name", "cause")),
        sa.Column("failed_at", sa.Double, nullable=False),
        sa.Column("streak", sa.Integer, nullable=False, server_default="1"),
        sa.Column("ending", sa.Text),
        *(sa.Column(name, sa.Double) for name in ("ended_at", "failure_due_at")),
        sa.Column("told", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("recoveries", sa.Integer, nullable=False, server_default="0"),
        sa.Column("incident", sa.Text),
        sa.UniqueConstraint("space", "name", "channel", name="alerts_name"),
        sa.Index("alerts_failures", "channel", "failure_due_at"),
        sa.Index("alerts_told", "channel", "told", "ended_at"),
        sqlite_autoincrement=True,
    )
    op.bulk_insert(alerts, rows)


def _read(query: str) -> Sequence[sa.Row[Any]]:
    return op.get_bind().execute(sa.text(query)).all()


def _carry_over() -> list[dict[str, Any]]:
    """Return the new table's rows: each name's latest failure, with what each channel has had of it."""
    if not (channels := _read("SELECT * FROM alert_channels")):
        return []
    logs = defaultdict[_Name, list[sa.Row[Any]]](list)
    for alert in _read("SELECT * FROM alerts ORDER BY id"):
        logs[alert.space, alert.name].append(alert)
    failures, unlogged = _latest_failures(logs)
    return [
        failure | _progress(channel, failure, logs[name], is_logged=name not in unlogged)
        for name, failure in failures.items()
        for channel in channels
        if channel.space in (None, failure["space"])
    ]


def _latest_failures(logs: dict[_Name, list[sa.Row[Any]]]) -> tuple[dict[_Name, dict[str, Any]], set[_Name]]:
    """Return each name's latest failure, and the names whose failure the old poll had yet to log."""
    failures: dict[_Name, dict[str, Any]] = {}
    for name, log in logs.items():
        start = next((alert for alert in reversed(log) if alert.kind in _FAILURES), log[-1])
        failures[name] = _failure(name, start.cause, start.happened_at, 3 if start.kind == "flapping" else 1)
        if log[-1].kind not in _FAILURES:
            failures[name] |= {"ending": log[-1].kind, "ended_at": log[-1].happened_at}
    for state in _read("SELECT * FROM alert_states"):
        name = state.space, state.name
        if state.failing:
            failures[name] = _failure(name, state.cause, state.failed_at, state.streak)
        elif name in failures:
            failures[name]["streak"] = state.streak
    lasting = {name for name, failure in failures.items() if failure["ending"] is None}
    unlogged = set()
    for run in _read(_FAILED_RUNS):
        if (name := (run.space, run.name)) not in lasting:
            detail = run.detail if len(run.detail) <= 300 else f"{run.detail[:300]}..."
            failures[name] = _failure(name, f"{run.outcome}: {detail}", run.finished_at, 1)
            unlogged.add(name)
    _end_those_that_are_over({name: failures[name] for name in lasting | unlogged})
    return failures, unlogged


def _failure(name: _Name, cause: str, failed_at: float, streak: int) -> dict[str, Any]:
    lasting = {"ending": None, "ended_at": None}
    return {"space": name[0], "name": name[1], "cause": cause, "failed_at": failed_at, "streak": streak} | lasting


def _end_those_that_are_over(failures: dict[_Name, dict[str, Any]]) -> None:
    """Give an ending to each failure whose end the old poll had yet to log, or held back as the trigger flapped."""
    health = {(row.space, row.name): row for row in _read("SELECT * FROM troubles")}
    live = {(row.space, row.name) for row in _read(_LIVE_NAMES)}
    for name, failure in failures.items():
        # One that was failing for its skips has no failed run until the host has judged them again.
        row = health.get(name)
        if row and (row.failed_run or (row.skipped_since and row.skipped_since <= failure["failed_at"])):
            continue
        succeeded_at = op.get_bind().scalar(sa.text(_SUCCESS_SINCE), failure)
        failure["ending"] = "recovered" if succeeded_at else "cleared" if name in live else "deleted"
        failure["ended_at"] = succeeded_at or failure["failed_at"]


def _progress(
    channel: sa.Row[Any], failure: dict[str, Any], log: Sequence[sa.Row[Any]], *, is_logged: bool
) -> dict[str, Any]:
    """Return what a channel has had of a name's alerts, by its two places in the old log."""
    starts = [alert.id for alert in log if alert.kind in _FAILURES]
    is_due = not is_logged or max(starts, default=0) > channel.failures_sent
    unsent_endings = [alert for alert in log if alert.kind not in _FAILURES and alert.id > channel.all_sent]
    had_the_ending = bool(log) and log[-1].kind not in _FAILURES and not unsent_endings
    recoveries = sum(alert.kind == "recovered" and alert.id < max(starts, default=0) for alert in unsent_endings)
    return {
        "channel": channel.key,
        "failure_due_at": failure["failed_at"] if is_due else None,
        "told": not is_due and not had_the_ending,
        "recoveries": recoveries if is_due else 0,
    }
