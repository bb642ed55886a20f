"""Connect to SQLite or PostgreSQL, and take the locks that differ between them."""

import time
from typing import Any

from sqlalchemy import URL, Connection, Engine, ExceptionContext, create_engine, event
from sqlalchemy.exc import ArgumentError, DBAPIError, OperationalError

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db.urls import USAGE

_MIGRATION_LOCK = 0x74616B6F  # "tako"
_LOCK_SECONDS = 10
_READ_ONLY_TRANSACTION = "25006"
_LOCK_NOT_AVAILABLE = "55P03"
_DUPLICATE_TABLE = "42P07"
_LIBPQ_DEFAULTS = {
    "target_session_attrs": "read-write",  # Of several servers, the primary.
    # A database that stops answering must become an error well inside a replica's lease.
    "connect_timeout": 3,
    "tcp_user_timeout": 5000,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
}
_TRANSACTION_SETTINGS = (
    # A frozen replica must not keep due triggers locked.
    "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL lock_timeout = '10s';"
    # It can spend a second compiling a query that runs in milliseconds.
    "SET LOCAL jit = off;"
    # A plan that was made while a table was empty reads all of it for each row, once a herd has filled it.
    "SET LOCAL plan_cache_mode = force_custom_plan"
)
"""Made in each transaction. A session's settings would pass, through a pooler, to other programs and not to us."""


def open_engine(url: URL, connections: int) -> Engine:
    try:
        return _sqlite(url, connections) if url.drivername == "sqlite" else _postgresql(url, connections)
    except (ArgumentError, ValueError, TypeError):
        raise StartError(USAGE) from None


def _sqlite(url: URL, connections: int) -> Engine:
    options = {"timeout": _LOCK_SECONDS, "isolation_level": None}
    engine = create_engine(url, pool_size=connections, connect_args=options)

    @event.listens_for(engine, "connect")
    def set_up(connection: Any, _record: object) -> None:
        connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")

    return engine


def _postgresql(url: URL, connections: int) -> Engine:
    engine = create_engine(
        url.set(query={}),
        pool_size=connections,
        isolation_level="READ COMMITTED",
        # Nothing is prepared: behind a pooler, the next transaction may be in another session.
        connect_args={**_LIBPQ_DEFAULTS, **url.query, "client_encoding": "UTF8", "prepare_threshold": None},
    )

    @event.listens_for(engine, "handle_error")
    def reconnect_if_read_only(context: ExceptionContext) -> None:
        """A server that refuses to write is no longer the primary, so drop every connection to it."""
        if getattr(context.original_exception, "sqlstate", None) == _READ_ONLY_TRANSACTION:
            context.is_disconnect = True

    return engine


def begin(connection: Connection, *, write: bool) -> None:
    """Begin a transaction. SQLite ignores FOR UPDATE, so there a writer takes the database's one lock at once."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
        return
    try:  # This takes the place of a ping, so the settings cost no round trip of their own.
        connection.exec_driver_sql(_TRANSACTION_SETTINGS)
    except DBAPIError as error:
        if not error.connection_invalidated:
            raise
        connection.rollback()  # The server closed it while it was idle. The next statement opens another.
        connection.exec_driver_sql(_TRANSACTION_SETTINGS)


def lock_for_migration(connection: Connection) -> None:
    begin(connection, write=True)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


def require_utf8(connection: Connection) -> None:
    """Raise StartError for a database that cannot hold every character that a service may send."""
    if connection.dialect.name == "sqlite":
        return
    if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar_one()) != "UTF8":
        raise StartError(
            f"The database's encoding is {encoding}, and the host needs UTF8. Make another with `CREATE DATABASE NAME "
            "ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0`. pg_dump and pg_restore move a host's data into it."
        )


def is_name_taken(error: DBAPIError) -> bool:
    """Whether a table or an index could not be made, because something else has its name."""
    return getattr(error.orig, "sqlstate", None) == _DUPLICATE_TABLE or str(error.orig).endswith("already exists")


def is_lock_timeout(error: Exception) -> bool:
    """Whether a transaction gave up waiting for a lock, and so has certainly changed nothing."""
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) == _LOCK_NOT_AVAILABLE or str(cause) == "database is locked"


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
