"""All that differs between SQLite and PostgreSQL, apart from the clock."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import stamina
from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    URL,
    BigInteger,
    ColumnElement,
    Connection,
    Engine,
    Select,
    Table,
    Text,
    any_,
    cast,
    column,
    create_engine,
    event,
    func,
    literal,
    make_url,
    select,
    type_coerce,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError

from pulumi_takoform.host.errors import StartError

_MIGRATION_LOCK = 0x74616B6F  # "tako"
USAGE = "--database must be sqlite:///PATH or postgresql://USER@HOST/DATABASE, with options that its driver takes."
_STRAY_AT = re.compile(r"[^:]+://[^:/]*:[^@]*@(?![^@/?]*/[^@/?]*\?\w+=).*@", re.DOTALL)
"""A second @ after a password, unless it is in an option. The password's end would pass for the host, and be shown."""


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StartError(USAGE) from None
    if url.drivername in ("postgresql", "postgres", "postgresql+psycopg"):
        if _STRAY_AT.match(text):
            raise StartError("--database has a second @. In a password, write it as %40.")
        if _has_misplaced_option(url):
            raise StartError("--database has an option out of place. Write them at the end: ?NAME=VALUE&NAME=VALUE.")
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise StartError(USAGE)


def _has_misplaced_option(url: URL) -> bool:
    """Whether NAME=VALUE stands inside another part of a URL. Errors quote those parts, and it may be a password."""
    options = dict(url.normalized_query)
    for secret in ("password", "sslpassword"):
        options.pop(secret, None)
    server_settings = " ".join(options.pop("options", ()))  # These are NAME=VALUE by right.
    parts = [url.username, url.host, url.database, *options, *chain.from_iterable(options.values())]
    return any("=" in part for part in parts if part) or "password" in server_settings.lower()


def open_engine(url: URL, connections: int) -> Engine:
    try:
        return _sqlite(url, connections) if url.drivername == "sqlite" else _postgresql(url, connections)
    except (ArgumentError, ValueError, TypeError):
        raise StartError(USAGE) from None


def _quick_json(value: object) -> str:
    return to_json(value).decode()


def _sqlite(url: URL, connections: int) -> Engine:
    options = {"timeout": 10, "isolation_level": None}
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
    """SQLite ignores FOR UPDATE, so a writer takes its one lock at the start."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")


def lock_for_migration(connection: Connection) -> None:
    begin(connection, write=True)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")


def after_migration(connection: Connection) -> None:
    """This writes to a SQLite file, so it waits until the file is known to be ours."""
    if connection.dialect.name == "sqlite":
        # SQLite does not wait for this lock as it does for others, and a host that starts beside us may hold it.
        for attempt in stamina.retry_context(on=OperationalError, attempts=None, timeout=10, wait_max=0.5):
            with attempt:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing`."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def as_json(connection: Connection, text: ColumnElement[str]) -> ColumnElement[Any]:
    """A text column that holds JSON, as one whose keys can be read."""
    return type_coerce(text, JSON) if connection.dialect.name == "sqlite" else cast(text, JSON)


def storable(text: str) -> str:
    """JSON can carry a NUL or half a surrogate pair, and a database cannot."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace").decode()


def each(connection: Connection, items: Sequence[object]) -> ColumnElement[Any]:
    """A JSON column with a row for each item, sent as one parameter.

    A statement for each row would take the interpreter's lock from the event loop each time, which slows a herd.
    """
    elements = func.json_each if connection.dialect.name == "sqlite" else func.json_array_elements
    return elements(literal(items, JSON)).table_valued(column("value", JSON)).c.value


def among(connection: Connection, key: ColumnElement[int], ids: Sequence[int]) -> ColumnElement[bool]:
    """`key IN ids` with one parameter, so that any number fit and the statement is compiled once."""
    if connection.dialect.name == "sqlite":
        return key.in_(select(each(connection, ids)))
    return key == any_(literal(list(ids), postgresql.ARRAY(BigInteger)))


def rows_of(connection: Connection, query: Select[*tuple[Any, ...]]) -> Sequence[Sequence[Any]]:
    """For whole numbers and text. SQLite's driver takes the interpreter's lock for each row, so it gets just one."""
    if connection.dialect.name != "sqlite":
        return connection.execute(query).all()
    packed = func.json_group_array(func.json_array(*query.subquery().c), type_=Text)
    rows: list[list[Any]] = from_json(connection.execute(select(packed)).scalar_one())
    return rows
