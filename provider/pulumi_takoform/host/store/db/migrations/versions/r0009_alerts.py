"""Alerts, and the channels that they go to. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "failure_starts",
        sa.Column("id", _Id, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("space", "name")),
        sa.Column("run", _Id, nullable=False),
        sa.Index("failure_starts_name", "space", "name"),
    )
    op.create_table(
        "alert_states",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("space", "name")),
        sa.Column("failing", sa.Boolean, nullable=False),
        sa.Column("streak", sa.BigInteger, nullable=False),
        sa.Column("noted_at", sa.Double, nullable=False),
        sa.Column("run", _Id, nullable=False),
        sa.Column("failed_at", sa.Double, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
    )
    op.create_table(
        "alerts",
        sa.Column("id", _Id, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("space", "name", "kind", "cause")),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("happened_at", "noted_at")),
        sa.Index("alerts_name", "space", "name", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "alert_channels",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("space", sa.Text),
        sa.Column("seen_at", sa.Double, nullable=False),
        *(sa.Column(name, _Id, nullable=False, server_default="0") for name in ("failures_sent", "all_sent")),
        sa.Column("tried_at", sa.Double, nullable=False, server_default="0"),
        sa.Column("replica", sa.Text),
    )
