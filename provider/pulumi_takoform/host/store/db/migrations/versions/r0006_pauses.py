"""Pauses. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "pauses",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("space", "name")),
        sa.Column("paused_by", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("paused_at", sa.Double, nullable=False),
        sa.Column("until", sa.Double),
        sa.Column("has_run", sa.Boolean, nullable=False),
        sa.Column("freed_at", sa.Double),
    )
