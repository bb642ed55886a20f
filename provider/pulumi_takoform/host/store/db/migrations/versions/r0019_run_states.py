"""Each run has a named state, and a constraint refuses a row that is in none. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_STATE = """
    CASE
        WHEN outcome <> 'running' AND (ticket IS NULL OR reported OR outcome <> 'failed') THEN 'ended'
        WHEN outcome <> 'running' THEN 'silent'
        WHEN ticket IS NOT NULL THEN 'working'
        WHEN retry_at IS NOT NULL THEN 'waiting'
        WHEN started_at IS NOT NULL THEN 'sent'
        ELSE 'queued'
    END
"""
_STATEMENTS = (
    f"UPDATE runs SET state = {_STATE} WHERE outcome = 'running' OR ticket IS NOT NULL",
    "UPDATE runs SET replica = NULL WHERE state = 'waiting'",
    "UPDATE runs SET replica = 'stopped' WHERE state = 'sent' AND replica IS NULL",
)
_RUNNING = "outcome = 'running' AND finished_at IS NULL"
_NO_WORK = "report_by IS NULL AND beat_at IS NULL"
_SHAPES = {
    "queued": f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NULL",
    "sent": f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NULL AND replica IS NOT NULL AND started_at IS NOT NULL",
    "waiting": f"{_RUNNING} AND {_NO_WORK} AND retry_at IS NOT NULL AND replica IS NULL",
    "working": f"{_RUNNING} AND retry_at IS NULL AND ticket IS NOT NULL AND report_by IS NOT NULL",
    "silent": "outcome = 'failed' AND finished_at IS NOT NULL AND retry_at IS NULL AND ticket IS NOT NULL",
    "ended": f"outcome <> 'running' AND finished_at IS NOT NULL AND {_NO_WORK} AND retry_at IS NULL",
}


def upgrade() -> None:
    op.add_column("runs", sa.Column("state", sa.Text, nullable=False, server_default="ended"))
    for statement in _STATEMENTS:
        op.execute(statement)
    op.drop_index("runs_calling", "runs")

    # SQLite adds a constraint by making the table anew. That would lose the rows which refer to it, and its last id.
    on_sqlite = op.get_bind().dialect.name == "sqlite"
    if on_sqlite:
        op.execute("CREATE TEMPORARY TABLE kept_secrets AS SELECT * FROM report_secrets")
        op.execute("CREATE TEMPORARY TABLE kept_id AS SELECT * FROM sqlite_sequence WHERE name = 'runs'")
    with op.batch_alter_table("runs", table_kwargs={"sqlite_autoincrement": True}) as runs:
        runs.drop_column("reported")
        shapes = (f"(state = '{state}' AND {shape})" for state, shape in _SHAPES.items())
        runs.create_check_constraint("runs_state", " OR ".join(shapes))
    if on_sqlite:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'runs'")
        for table, kept in (("report_secrets", "kept_secrets"), ("sqlite_sequence", "kept_id")):
            op.execute(f"INSERT INTO {table} SELECT * FROM {kept}")
            op.execute(f"DROP TABLE {kept}")

    calling = sa.text("state IN ('queued', 'sent')")
    op.create_index(
        "runs_calling", "runs", ["replica", "scheduled_for"], sqlite_where=calling, postgresql_where=calling
    )
