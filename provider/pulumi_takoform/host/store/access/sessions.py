"""Who is signed in to the page. A browser holds a random key, and only its digest is kept here."""

import secrets
from collections.abc import Sequence

from sqlalchemy import delete, select

from pulumi_takoform.digests import digest
from pulumi_takoform.host.store.db.schema import sessions
from pulumi_takoform.host.store.db.transaction import Transaction

LIFETIME_SECONDS = 7 * 86_400
MOST_PER_TOKEN = 200


def start(tx: Transaction, principal_id: str) -> str:
    """Start a session, and return its key. Also drop those that are over, and this token's surplus."""
    now, key = tx.now(), secrets.token_urlsafe(32)
    own = select(sessions.c.digest).where(sessions.c.principal_id == principal_id)
    surplus = own.order_by(sessions.c.ends_at.desc()).offset(MOST_PER_TOKEN - 1)
    tx.execute(delete(sessions).where((sessions.c.ends_at <= now) | sessions.c.digest.in_(surplus)))
    tx.execute(sessions.insert().values(digest=digest(key), principal_id=principal_id, ends_at=now + LIFETIME_SECONDS))
    return key


def principal_id(tx: Transaction, keys: Sequence[str]) -> str | None:
    """Return the id of the token that started the session with one of these keys. None if none is live here."""
    live = sessions.c.digest.in_([*map(digest, keys)]) & (sessions.c.ends_at > tx.now())
    found: str | None = tx.scalar(select(sessions.c.principal_id).where(live))
    return found


def end(tx: Transaction, keys: Sequence[str]) -> list[str]:
    """End the sessions with these keys, and return the keys that are not this host's."""
    ours = delete(sessions).where(sessions.c.digest.in_([*map(digest, keys)]))
    ended = set(tx.scalars(ours.returning(sessions.c.digest)))
    return [key for key in keys if digest(key) not in ended]
