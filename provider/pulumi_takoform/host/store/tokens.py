"""Named tokens. Only a digest of each is kept, and revoking one deletes its row."""

import hashlib
import secrets
import uuid
from typing import Any

from sqlalchemy import JSON, Column, Connection, Double, Row, Table, Text, UniqueConstraint, delete, func, select

from pulumi_takoform.host.access import HOST_NAME, Principal, Role, Spaces
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import metadata
from pulumi_takoform.text import quote, timestamp

PREFIX = "takoform_"
MOST_TOKENS = 10_000

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("spaces", JSON(none_as_null=True)),  # Null for every space.
    Column("created_at", Double, nullable=False),
    UniqueConstraint("name", name="tokens_name"),
    UniqueConstraint("digest", name="tokens_digest"),
)


def create(connection: Connection, clock: Clock, name: str, role: Role, spaces: Spaces) -> dict[str, Any]:
    """As `listed` shows it, and with the `token` itself."""
    if name == HOST_NAME:
        raise invalid_request(f"The name {quote(name)} stands for the host's own token. Choose another.")
    if connection.execute(select(func.count()).select_from(tokens)).scalar_one() >= MOST_TOKENS:
        raise invalid_request(f"The host has {MOST_TOKENS} tokens, which is its limit. Revoke some.")
    token = PREFIX + secrets.token_urlsafe(32)
    new = backends.insert(connection, tokens).values(
        id=uuid.uuid4().hex,
        name=name,
        digest=_digest(token),
        role=role.value,
        spaces=None if spaces is None else sorted(spaces),
        created_at=int(clock.read(connection)),
    )
    made = connection.execute(new.on_conflict_do_nothing().returning(tokens)).first()
    if made is None:
        raise ApiError("name_conflict", f"There is a token {quote(name)} already. Revoke it, or choose another name.")
    return _document(made) | {"token": token}


def listed(connection: Connection) -> list[dict[str, Any]]:
    return [_document(row) for row in connection.execute(select(tokens).order_by(tokens.c.name))]


def revoke(connection: Connection, name: str) -> dict[str, Any]:
    gone = connection.execute(delete(tokens).where(tokens.c.name == name).returning(tokens)).first()
    if gone is None:
        raise not_found(f"There is no token {quote(name)}. `takoform-cron token list` shows the names.")
    return _document(gone)


def by_token(connection: Connection, token: str) -> Principal | None:
    return _principal(connection.execute(select(tokens).where(tokens.c.digest == _digest(token))).first())


def by_id(connection: Connection, principal_id: str) -> Principal | None:
    return _principal(connection.execute(select(tokens).where(tokens.c.id == principal_id)).first())


def _digest(token: str) -> str:
    """A token is 256 random bits, so it needs no salt and no slow hash."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _principal(row: Row[Any] | None) -> Principal | None:
    if row is None:
        return None
    return Principal(row.id, row.name, Role(row.role), None if row.spaces is None else frozenset(row.spaces))


def _document(row: Row[Any]) -> dict[str, Any]:
    return {"name": row.name, "role": row.role, "spaces": row.spaces, "created_at": timestamp(row.created_at)}
