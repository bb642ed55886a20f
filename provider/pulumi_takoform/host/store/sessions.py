"""Who is signed in to the page. A browser holds a random key, and only its digest is kept here."""

import hashlib
import secrets

from sqlalchemy import Column, Connection, Double, Index, Table, Text, delete, select

from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.tables import metadata

LIFETIME_SECONDS = 7 * 86_400
MOST_PER_TOKEN = 200

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("principal_id", Text, nullable=False),
    Column("ends_at", Double, nullable=False),
    Index("sessions_principal", "principal_id", "ends_at"),
)


def start(connection: Connection, clock: Clock, principal_id: str) -> str:
    """Returns the key. It also drops the sessions that are over, and this token's oldest if it has too many."""
    now, key = clock.read(connection), secrets.token_urlsafe(32)
    own = select(sessions.c.digest).where(sessions.c.principal_id == principal_id)
    surplus = own.order_by(sessions.c.ends_at.desc()).offset(MOST_PER_TOKEN - 1)
    connection.execute(delete(sessions).where((sessions.c.ends_at <= now) | sessions.c.digest.in_(surplus)))
    new = {"digest": _digest(key), "principal_id": principal_id, "ends_at": now + LIFETIME_SECONDS}
    connection.execute(sessions.insert().values(new))
    return key


def principal_id(connection: Connection, clock: Clock, key: str) -> str | None:
    live = (sessions.c.digest == _digest(key)) & (sessions.c.ends_at > clock.read(connection))
    found: str | None = connection.scalar(select(sessions.c.principal_id).where(live))
    return found


def end(connection: Connection, key: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.digest == _digest(key)))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
