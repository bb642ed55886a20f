"""Named tokens, and who asked for a run. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("runs", sa.Column("asked_by", sa.Text))
    op.create_table(
        "tokens",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "digest", "role")),
        sa.Column("spaces", sa.JSON),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.UniqueConstraint("name", name="tokens_name"),
        sa.UniqueConstraint("digest", name="tokens_digest"),
    )
