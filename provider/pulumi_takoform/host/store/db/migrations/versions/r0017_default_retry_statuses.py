"""A worker that lists no retry statuses has none stored. A released migration never changes."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"

_STORED_FOR_RETRY_FOR = [429, 502, 503, 504]
"""What release 0.3.0 stored for a worker that had `retry_for`, and listed no statuses."""


def upgrade() -> None:
    table = sa.table("worker_settings", sa.column("worker_id"), sa.column("settings"))
    connection = op.get_bind()
    for worker_id, text in connection.execute(sa.select(table)).all():
        settings = json.loads(text)
        if settings.get("retry_statuses") == (_STORED_FOR_RETRY_FOR if settings.get("retry_for") else []):
            unlisted = json.dumps(settings | {"retry_statuses": None})
            connection.execute(table.update().where(table.c.worker_id == worker_id).values(settings=unlisted))
