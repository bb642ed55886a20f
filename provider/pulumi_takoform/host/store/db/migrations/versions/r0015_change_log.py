"""The record of who changed what. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "change_log",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("asked_by", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("space", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("worker", sa.Text),
        sa.Column("fields", sa.Text, nullable=False),
        sa.Index("change_log_name", "name", "space", "id"),
        sa.Index("change_log_age", "at"),
        sqlite_autoincrement=True,
    )
