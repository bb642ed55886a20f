"""Connect to SQLite or PostgreSQL, and take the locks that differ between them."""

import time
from typing import Any

from pydantic_core import to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import ArgumentError, OperationalError

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db.urls import USAGE

_MIGRATION_LOCK = 0x74616B6F  # "tako"
_LOCK_SECONDS = 10


def open_engine(url: URL, connections: int) -> Engine:
    try:
        return _sqlite(url, connections) if url.drivername == "sqlite" else _postgresql(url, connections)
    except (ArgumentError, ValueError, TypeError):
        raise StartError(USAGE) from None


def _quick_json(value: object) -> str:
    return to_json(value).decode()


def _sqlite(url: URL, connections: int) -> Engine:
    options = {"timeout": _LOCK_SECONDS, "isolation_level": None}
    engine = create_engine(url, pool_size=connections, json_serializer=_quick_json, connect_args=options)

    @event.listens_for(engine, "connect")
    def set_up(connection: Any, _record: object) -> None:
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")

    return engine


def _postgresql(url: URL, connections: int) -> Engine:
    # A database that stops answering must become an error well inside a replica's lease.
    limits = {"connect_timeout": 3, "tcp_user_timeout": 5000, "keepalives_idle": 5, "keepalives_interval": 2}
    try:
        engine = create_engine(
            url,
            pool_size=connections,
            json_serializer=_quick_json,
            pool_pre_ping=True,
            isolation_level="READ COMMITTED",
            connect_args={name: value for name, value in limits.items() if name not in url.query},
        )
    except ImportError:
        raise StartError('PostgreSQL needs the extra "postgres": in a checkout, pip install ".[postgres]".') from None

    @event.listens_for(engine, "connect")
    def set_up(connection: Any, _record: object) -> None:
        # A frozen replica must not keep due triggers locked.
        connection.execute("SET idle_in_transaction_session_timeout = '10s'; SET lock_timeout = '10s'")
        connection.execute("SET jit = off")  # It can spend a second compiling a query that runs in milliseconds.
        # A plan that was made while a table was empty reads all of it for each row, once a herd has filled it.
        connection.execute("SET plan_cache_mode = force_custom_plan")
        connection.commit()

    return engine


def begin(connection: Connection, *, write: bool) -> None:
    """Begin a transaction. SQLite ignores FOR UPDATE, so there a writer takes the database's one lock at once."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")


def lock_for_migration(connection: Connection) -> None:
    begin(connection, write=True)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


def after_migration(connection: Connection) -> None:
    """Switch SQLite to write-ahead logging. That writes to the file, so it waits until the file is known to be ours."""
    give_up = time.monotonic() + _LOCK_SECONDS
    while connection.dialect.name == "sqlite":
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError:  # SQLite does not wait for this lock, and a host that starts beside us may hold it.
            if time.monotonic() > give_up:
                raise
            time.sleep(0.1)
