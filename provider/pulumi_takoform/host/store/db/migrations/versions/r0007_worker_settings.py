"""A worker may have a token, headers and retried statuses. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    worker = sa.ForeignKey("resources.id", ondelete="CASCADE")
    op.create_table(
        "worker_settings",
        sa.Column("worker_id", key, worker, primary_key=True, autoincrement=False),
        sa.Column("settings", sa.Text, nullable=False),
    )
