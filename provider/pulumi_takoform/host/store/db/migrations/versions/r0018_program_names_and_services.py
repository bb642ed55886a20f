"""Each resource's name in its program, and each worker's service. A released migration never changes."""

import json

import sqlalchemy as sa
from alembic import op

from pulumi_takoform.form.addresses import service_of
from pulumi_takoform.form.names import is_derived_from

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("resources", sa.Column("program_name", sa.Text))
    op.add_column("resources", sa.Column("service", sa.Text))
    op.create_index("resources_program_name", "resources", ["program_name"])
    connection = op.get_bind()
    rows = [
        {"id": row.id, "program_name": _proved_name(row.owner), "service": _service(row.spec)}
        for row in connection.execute(sa.text("SELECT id, owner, spec FROM resources"))
    ]
    if rows:
        filling = "UPDATE resources SET program_name = :program_name, service = :service WHERE id = :id"
        connection.execute(sa.text(filling), rows)


def _proved_name(stored_owner: str | None) -> str | None:
    """Read the name in the program back from the default name, where the hash in that proves it."""
    if not stored_owner:
        return None
    owner = json.loads(stored_owner)
    stem = owner["resource"].rpartition("-")[0]
    guesses = (stem, stem.replace("-", "_"))
    return next((g for g in guesses if is_derived_from(owner["resource"], g, owner["project"], owner["stack"])), None)


def _service(stored_spec: str) -> str | None:
    spec = json.loads(stored_spec)
    heaviest = max(spec.get("versions", [spec]), key=lambda version: version.get("weight", 0))
    return service_of(heaviest["url"]) if "url" in heaviest else None
