"""The host has an id, and remembers a deleted trigger for its successor. A released migration never changes."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    identity = op.create_table("host_identity", sa.Column("id", sa.Text, primary_key=True))
    op.bulk_insert(identity, [{"id": uuid.uuid4().hex}])
    op.create_table(
        "deleted_triggers",
        sa.Column("lineage", sa.Text, primary_key=True),
        sa.Column("place", sa.Text, nullable=False),
        sa.Column("next_at", sa.BigInteger),
        sa.Column("deleted_at", sa.Double, nullable=False),
        sa.Index("deleted_triggers_place", "place"),
    )
