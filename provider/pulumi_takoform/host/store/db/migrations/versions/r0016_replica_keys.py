"""Each replica says which secret keys it has. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("replicas", sa.Column("key_ids", sa.JSON))
