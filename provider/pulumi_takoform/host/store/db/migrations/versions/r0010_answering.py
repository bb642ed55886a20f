"""The workers whose last call got a reply. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.create_table("answering", sa.Column("worker_id", key, primary_key=True, autoincrement=False))
