"""A match's key no longer has a run's id in it. Earlier runs keep theirs. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.add_column("runs", sa.Column("keyed_by_match", sa.Boolean, nullable=False, server_default=sa.false()))
