"""A run can await a report, and failing triggers are recorded. A released migration never changes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# Until now, a trigger was failing if its newest finished run was not accepted.
_FAILING = """
    INSERT INTO troubles (space, name, failed_run, failed_at, skips, name_used_at)
    SELECT runs.space, runs.trigger_name, runs.id, runs.finished_at, 0, runs.scheduled_for
    FROM resources JOIN runs ON runs.id = (
        SELECT newest.id FROM runs AS newest
        WHERE newest.trigger_name = resources.name AND newest.space = resources.space AND newest.outcome <> 'running'
        ORDER BY newest.id DESC LIMIT 1
    )
    WHERE runs.trigger_id = resources.id AND runs.outcome <> 'accepted'
"""


def upgrade() -> None:
    op.add_column("runs", sa.Column("repeated", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("runs", sa.Column("ticket", sa.Text))
    op.add_column("runs", sa.Column("report_by", sa.Double))
    op.add_column("runs", sa.Column("reported", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE runs SET started_at = NULL WHERE outcome = 'running' AND replica IS NULL")
    op.drop_index("runs_running", "runs")
    for name, columns, where in (
        ("runs_calling", ["replica", "scheduled_for"], "outcome = 'running' AND ticket IS NULL"),
        ("runs_ticket", ["ticket"], "ticket IS NOT NULL"),
        ("runs_awaiting", ["report_by"], "report_by IS NOT NULL"),
    ):
        op.create_index(name, "runs", columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))

    op.create_table(
        "troubles",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("space", "name")),
        sa.Column("failed_run", _Id),
        sa.Column("failed_at", sa.Double),
        sa.Column("skips", sa.BigInteger, nullable=False),
        sa.Column("skipped_since", sa.BigInteger),
        sa.Column("skipped_run", _Id),
        sa.Column("name_used_at", sa.Double, nullable=False),
    )
    op.execute(_FAILING)
