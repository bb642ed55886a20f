"""A schedule may have a time zone. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("schedules", sa.Column("zone", sa.Text))
    op.add_column("schedules", sa.Column("zone_rules", sa.Text))
    op.add_column("replicas", sa.Column("zone_rules", sa.Text))
    zoned = sa.text("zone_rules IS NOT NULL")
    op.create_index("schedules_zone_rules", "schedules", ["zone_rules"], sqlite_where=zoned, postgresql_where=zoned)
