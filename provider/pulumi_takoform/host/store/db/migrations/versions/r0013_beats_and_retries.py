"""Runs keep their signs of life and their tries, and a program can pause. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("runs", sa.Column("tries", sa.Integer, nullable=False, server_default="0"))
    for index, column in (("runs_retrying", "retry_at"), ("runs_beating", "beat_at")):
        op.add_column("runs", sa.Column(column, sa.Double))
        is_set = sa.text(f"{column} IS NOT NULL")
        op.create_index(index, "runs", [column], sqlite_where=is_set, postgresql_where=is_set)
    op.add_column("host_identity", sa.Column("listening_at", sa.Double))
    op.add_column("schedules", sa.Column("paused_in_program", sa.Boolean, nullable=False, server_default=sa.false()))
    # Skips are now judged from the runs themselves, back to `skipped_since`.
    for column in ("skips", "skipped_run"):
        op.execute(f"ALTER TABLE troubles DROP COLUMN {column}")
