"""Each resource may have an owner. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("resources", sa.Column("owner", sa.Text))
