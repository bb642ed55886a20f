"""A trigger can owe a match, and what it has goes by its id and not by its name. A released migration never changes."""

import json
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_ENDPOINTS = "SELECT id FROM resources WHERE form LIKE '%/HttpEndpoint/%'"
_LATE_SECONDS = 600
Name = tuple[str, str]


def upgrade() -> None:
    op.add_column("schedules", sa.Column("catch_up", sa.Integer))
    _extend_runs()
    _plan_open_runs()
    _settle_fired_failures()
    old = {table: _rows(f"SELECT * FROM {table}") for table in ("deleted_triggers", "pauses", "troubles")}
    for table in old:
        op.drop_table(table)
    ids = {(row.space, row.name): row.id for row in _rows("SELECT * FROM resources JOIN schedules ON trigger_id = id")}
    ids |= _remember_deleted(ids, **old)
    _move_pauses(ids, old["pauses"])
    _move_health(ids, old["troubles"])
    _move_alerts(ids)


def _rows(query: str, **values: object) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query), values))


def _extend_runs() -> None:
    for name in ("to_endpoint", "has_left"):
        op.add_column("runs", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("retries_used", sa.Integer, nullable=False, server_default="0"))
    for name in ("makes_good", "waits_for"):
        op.add_column("runs", sa.Column(name, _Id))
    for name in ("settled_at", "sent_at", "closes_at", "late_at"):
        op.add_column("runs", sa.Column(name, sa.Double))
    op.add_column("runs", sa.Column("status", sa.Integer))
    op.add_column("runs", sa.Column("request_id", sa.Text))
    is_set = sa.text("late_at IS NOT NULL")
    op.create_index("runs_late", "runs", ["late_at"], sqlite_where=is_set, postgresql_where=is_set)
    op.execute(f"UPDATE runs SET to_endpoint = true WHERE worker_id IN ({_ENDPOINTS})")
    op.execute("UPDATE runs SET has_left = true, sent_at = started_at WHERE state = 'sent'")  # Nothing says otherwise.


def _plan_open_runs() -> None:
    """Store when the tries of each run end. One that waits after a 504 which its worker does not list has no more."""
    being_retried = """
        SELECT runs.*, settings FROM runs JOIN worker_settings ON worker_settings.worker_id = runs.worker_id
        WHERE state = 'waiting' AND NOT manual
    """
    for run in _rows(being_retried):
        settings = json.loads(run.settings)
        seconds = max(settings.get("retry_for", 0), 60)
        if run.detail.startswith("HTTP 504") and 504 not in (settings.get("retry_statuses") or ()):
            seconds = 0
        times = {"closes": seconds, "late": _LATE_SECONDS if seconds > _LATE_SECONDS else None, "id": run.id}
        plan = "UPDATE runs SET closes_at = scheduled_for + :closes, late_at = scheduled_for + :late WHERE id = :id"
        op.get_bind().execute(sa.text(plan).bindparams(sa.bindparam("late", type_=sa.Integer)), times)


def _settle_fired_failures() -> None:
    """Any accepted manual run used to end a failure. The new rule must not bring that failure back."""
    op.execute("""
        UPDATE runs SET settled_at = finished_at
        WHERE state = 'ended' AND outcome NOT IN ('accepted', 'skipped') AND EXISTS (
            SELECT 1 FROM runs AS fired
            WHERE fired.trigger_id = runs.trigger_id AND fired.claimed_match IS NULL
                AND fired.manual AND fired.outcome = 'accepted' AND fired.started_at >= runs.finished_at
        ) AND id NOT IN (SELECT failed_run FROM troubles WHERE failed_run IS NOT NULL)
    """)


def _remember_deleted(
    live: dict[Name, int], deleted_triggers: list[Any], pauses: list[Any], troubles: list[Any]
) -> dict[Name, int]:
    """Give an id to each name that was freed, and whose pause, failure or next match a successor could still get."""
    table = op.create_table(
        "deleted_triggers",
        sa.Column("trigger_id", _Id, primary_key=True, autoincrement=False),
        sa.Column("lineage", sa.Text),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("space", "name")),
        *(sa.Column(name, sa.Text) for name in ("cron", "zone")),
        sa.Column("next_at", sa.BigInteger),
        sa.Column("deleted_at", sa.Double, nullable=False),
        sa.Column("awaited", sa.Boolean, nullable=False),
        sa.Column("place", sa.Text),
    )
    op.create_index("deleted_triggers_place", "deleted_triggers", ["place"])
    op.create_index("deleted_triggers_lineage", "deleted_triggers", ["lineage"])
    op.create_index("deleted_triggers_name", "deleted_triggers", ["space", "name"])
    freed: dict[Name, tuple[str | None, int | None, float]] = {}
    freed |= {(row.space, row.name): (None, None, row.name_used_at) for row in troubles}
    freed |= {(row.space, row.name): (None, None, row.freed_at or 0) for row in pauses}
    for row in sorted(deleted_triggers, key=lambda row: row.deleted_at):
        space, name, *_ = json.loads(row.place)
        freed[space, name] = (row.lineage, row.next_at, row.deleted_at)
    ids, rows = {}, []
    for (space, name), (lineage, next_at, deleted_at) in freed.items():
        if (space, name) not in live:
            ids[space, name] = _last_id(space, name)
            whose = {"trigger_id": ids[space, name], "lineage": lineage, "space": space, "name": name}
            rows.append(whose | {"next_at": next_at, "deleted_at": deleted_at, "awaited": False})
    op.bulk_insert(table, rows)
    return ids


def _last_id(space: str, name: str) -> int:
    """Return the id that a deleted trigger's runs have or, if it had none, one that nothing has had."""
    newest = "SELECT trigger_id FROM runs WHERE trigger_name = :name AND space = :space ORDER BY id DESC LIMIT 1"
    if found := _rows(newest, space=space, name=name):
        return int(found[0].trigger_id)
    [made] = _rows(
        "INSERT INTO resources (uid, form, space, name, generation, spec, last_operation)"
        " VALUES ('', '', '', '', 0, '', '') RETURNING id"
    )
    op.execute("DELETE FROM resources WHERE uid = ''")
    return int(made.id)


def _move_pauses(ids: dict[Name, int], old: list[Any]) -> None:
    """Each counts as its trigger's own, so that no resume of many ends one that was meant to stay."""
    table = op.create_table(
        "pauses",
        sa.Column("trigger_id", _Id, primary_key=True, autoincrement=False),
        sa.Column("scope", sa.Text, primary_key=True),
        sa.Column("paused_by", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("paused_at", sa.Double, nullable=False),
        sa.Column("until", sa.Double),
        sa.Column("has_run", sa.Boolean, nullable=False),
    )
    kept = ("paused_by", "reason", "paused_at", "until", "has_run")
    rows = [
        {"trigger_id": ids[row.space, row.name], "scope": ""} | {key: getattr(row, key) for key in kept} for row in old
    ]
    op.bulk_insert(table, rows)


def _move_health(ids: dict[Name, int], old: list[Any]) -> None:
    table = op.create_table(
        "trigger_health",
        sa.Column("trigger_id", _Id, primary_key=True, autoincrement=False),
        sa.Column("failed_run", _Id),
        sa.Column("failed_at", sa.Double),
        sa.Column("failed_match", sa.BigInteger),
        sa.Column("failing_since", sa.Double),
        sa.Column("skipped_since", sa.BigInteger),
    )
    kept = ("failed_run", "failed_at", "skipped_since")
    op.bulk_insert(
        table, [{"trigger_id": ids[row.space, row.name]} | {key: getattr(row, key) for key in kept} for row in old]
    )
    op.execute("""
        UPDATE trigger_health SET failing_since = failed_at, failed_match = (
            SELECT coalesce(missed_until, scheduled_for) FROM runs WHERE id = failed_run AND NOT manual
        )
    """)
    # A replacement that deleted first gave the name another id. What still counts of its predecessor's is now its own.
    for run in _rows("""
        SELECT id, space, trigger_name, trigger_id FROM runs
        WHERE state IN ('working', 'silent') OR id IN (SELECT failed_run FROM trigger_health)
    """):
        if (now_id := ids.get((run.space, run.trigger_name), run.trigger_id)) != run.trigger_id:
            moved = sa.text("UPDATE runs SET trigger_id = :now_id, claimed_match = NULL WHERE id = :id")
            op.get_bind().execute(moved, {"now_id": now_id, "id": run.id})


def _move_alerts(ids: dict[Name, int]) -> None:
    op.add_column("alerts", sa.Column("trigger_id", _Id))
    op.add_column("alerts", sa.Column("scheduled_for", sa.BigInteger))
    # The alert of a trigger that is long gone gets an id that no trigger has.
    keyed = [{"id": row.id, "key": ids.get((row.space, row.name), -row.id)} for row in _rows("SELECT * FROM alerts")]
    if keyed:
        op.get_bind().execute(sa.text("UPDATE alerts SET trigger_id = :key WHERE id = :id"), keyed)
    with op.batch_alter_table("alerts", table_kwargs={"sqlite_autoincrement": True}) as alerts:
        alerts.alter_column("trigger_id", nullable=False)
        alerts.drop_constraint("alerts_name", type_="unique")
        alerts.create_unique_constraint("alerts_trigger", ["trigger_id", "channel"])
