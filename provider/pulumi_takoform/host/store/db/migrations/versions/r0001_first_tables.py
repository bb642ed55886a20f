"""The first tables. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "resources",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("uid", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("form", "space", "name")),
        sa.Column("generation", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("spec", "last_operation")),
        sa.UniqueConstraint("uid", name="resources_uid"),
        sa.UniqueConstraint("space", "name", name="resources_name"),
        sqlite_autoincrement=True,
    )
    op.create_index("resources_listing", "resources", ["space", "uid"])

    op.create_table(
        "schedules",
        sa.Column("trigger_id", _Id, sa.ForeignKey("resources.id"), primary_key=True, autoincrement=False),
        sa.Column("worker_id", _Id, sa.ForeignKey("resources.id"), nullable=False),
        sa.Column("cron", sa.Text, nullable=False),
        sa.Column("next_at", sa.BigInteger),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("edited_at", "planned_at")),
    )
    op.create_index("schedules_due", "schedules", ["next_at"])
    op.create_index("schedules_planned", "schedules", ["planned_at"])
    op.create_index("schedules_worker", "schedules", ["worker_id"])

    op.create_table(
        "runs",
        sa.Column("id", _Id, primary_key=True),
        sa.Column("trigger_id", _Id, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("trigger_uid", "trigger_name", "space")),
        sa.Column("worker_id", _Id, nullable=False),
        sa.Column("worker_name", sa.Text, nullable=False),
        sa.Column("scheduled_for", sa.BigInteger, nullable=False),
        *(sa.Column(name, sa.BigInteger) for name in ("claimed_match", "missed_until")),
        sa.Column("manual", sa.Boolean, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("outcome", "detail")),
        sa.Column("url", sa.Text),
        *(sa.Column(name, sa.Double) for name in ("started_at", "finished_at")),
        sa.Column("replica", sa.Text),
        sa.UniqueConstraint("trigger_id", "claimed_match", name="runs_once"),
        sqlite_autoincrement=True,
    )
    op.create_index("runs_history", "runs", ["trigger_name", "space", "id"])
    running = sa.text("outcome = 'running'")
    op.create_index("runs_running", "runs", ["replica"], sqlite_where=running, postgresql_where=running)

    op.create_table(
        "operations",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("idempotency_key", "fingerprint", "action")),
        sa.Column("resource_uid", sa.Text, nullable=False),
        sa.Column("generation", sa.BigInteger, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.UniqueConstraint("idempotency_key", name="operations_key"),
    )
    op.create_index("operations_age", "operations", ["created_at"])

    op.create_table(
        "replicas",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("beats", sa.BigInteger, nullable=False),
        sa.Column("beat_at", sa.Double, nullable=False),
    )
