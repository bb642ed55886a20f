"""Named tokens. Only a digest of each is kept, and revoking one deletes its row."""

import secrets
import uuid
from typing import Any

from sqlalchemy import Row, delete, func, select

from pulumi_takoform.digests import digest
from pulumi_takoform.form.operator_models import NewToken, Token
from pulumi_takoform.host.access import HOST_NAME, Principal, Role, Spaces
from pulumi_takoform.host.errors import ApiError, invalid_request, not_found
from pulumi_takoform.host.store.db.schema import tokens
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import quote, timestamp

PREFIX = "takoform_"
MOST_TOKENS = 10_000


def create(tx: Transaction, name: str, role: Role, spaces: Spaces) -> NewToken:
    """Make a token. Returns it as `listed` does, and with the `token` itself, which is never shown again."""
    if name == HOST_NAME:
        raise invalid_request(f"The name {quote(name)} stands for the host's own token. Choose another.")
    if tx.execute(select(func.count()).select_from(tokens)).scalar_one() >= MOST_TOKENS:
        raise invalid_request(f"The host has {MOST_TOKENS} tokens, which is its limit. Revoke some.")
    token = PREFIX + secrets.token_urlsafe(32)  # 256 random bits need no salt and no slow hash.
    new = tx.insert(tokens).values(
        id=uuid.uuid4().hex,
        name=name,
        digest=digest(token),
        role=role.value,
        spaces=None if spaces is None else sorted(spaces),
        created_at=int(tx.now()),
    )
    made = tx.execute(new.on_conflict_do_nothing().returning(tokens)).first()
    if made is None:
        raise ApiError("name_conflict", f"There is a token {quote(name)} already. Revoke it, or choose another name.")
    return NewToken(**dict(_document(made)), token=token)


def listed(tx: Transaction) -> list[Token]:
    return [_document(row) for row in tx.execute(select(tokens).order_by(tokens.c.name))]


def revoke(tx: Transaction, name: str) -> Token:
    gone = tx.execute(delete(tokens).where(tokens.c.name == name).returning(tokens)).first()
    if gone is None:
        raise not_found(f"There is no token {quote(name)}. `takoform-cron token list` shows the names.")
    return _document(gone)


def by_token(tx: Transaction, token: str) -> Principal | None:
    return _principal(tx.execute(select(tokens).where(tokens.c.digest == digest(token))).first())


def by_id(tx: Transaction, principal_id: str) -> Principal | None:
    return _principal(tx.execute(select(tokens).where(tokens.c.id == principal_id)).first())


def _principal(row: Row[Any] | None) -> Principal | None:
    if row is None:
        return None
    return Principal(row.id, row.name, Role(row.role), None if row.spaces is None else frozenset(row.spaces))


def _document(row: Row[Any]) -> Token:
    return Token(name=row.name, role=row.role, spaces=row.spaces, created_at=timestamp(row.created_at))
