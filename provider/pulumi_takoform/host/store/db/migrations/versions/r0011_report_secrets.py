"""A run keeps its worker's sealed secrets until they are cut out of its report. A released migration never changes."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

# Reports were stored uncut until now. Each gets a row, and the host cuts it at its start, when it has the key.
_UNCUT = """
    SELECT runs.id, worker_settings.settings
    FROM runs JOIN worker_settings ON worker_settings.worker_id = runs.worker_id
    WHERE runs.ticket IS NOT NULL AND runs.outcome <> 'accepted'
"""


def upgrade() -> None:
    key = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    table = op.create_table(
        "report_secrets",
        sa.Column("run_id", key, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True, autoincrement=False),
        sa.Column("sealed", sa.JSON, nullable=False),
    )
    rows = []
    for run_id, settings in op.get_bind().exec_driver_sql(_UNCUT):
        if sealed := [binding for binding in json.loads(settings)["bindings"].values() if binding]:
            rows.append({"run_id": run_id, "sealed": sealed})
    op.bulk_insert(table, rows)
