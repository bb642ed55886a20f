"""The context that every function of the store works in."""

from collections.abc import Collection, Sequence
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    any_,
    bindparam,
    cast,
    column,
    func,
    literal,
    select,
    text,
    type_coerce,
)
from sqlalchemy.dialects import postgresql, sqlite

from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.db.keys import Keys
from pulumi_takoform.host.store.db.schema import host_identity

AnySelect = Select[*tuple[Any, ...]]
_IDS = text("SELECT value FROM json_each(:ids)")  # As text, it is built in a tenth of the time.


class Transaction:
    """One open transaction, with the host's clock and keys. It hides where SQLite's SQL and PostgreSQL's differ.

    A database thread takes the interpreter's lock from the event loop for each statement and, on SQLite, for each row.
    That slows the calls of a herd, so `among`, `each` and `fetch_many` move any number of values as one.
    """

    def __init__(self, connection: Connection, clock: Clock, keys: Keys) -> None:
        self.clock = clock
        self.keys = keys
        self.execute = connection.execute
        self.scalar = connection.scalar
        self.scalars = connection.scalars
        self.announcements: list[object] = []
        self._has_locked_runs = False
        self._connection = connection
        self._on_sqlite = connection.dialect.name == "sqlite"

    def now(self) -> float:
        """Read the time afresh. Take it after any lock that a decision depends on, since a lock can mean a wait."""
        return self.clock.read(self._connection)

    def lock_runs(self) -> None:
        """Become the one transaction that moves runs, or changes health or alerts. SQLite has only one writer anyway.

        These depend on each other across triggers, so locks on their rows would be taken in every order. Take this
        after any lock on a resource or a schedule, and before any on a run.
        """
        if not (self._on_sqlite or self._has_locked_runs):
            self.execute(select(host_identity.c.id).with_for_update())
            self._has_locked_runs = True

    def announce(self, event: object) -> None:
        """Have the database's listeners told of something, once this transaction has committed."""
        self.announcements.append(event)

    def insert(self, table: Table) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self._on_sqlite else postgresql.insert(table)

    def among(self, key: ColumnElement[int], ids: Collection[int]) -> ColumnElement[bool]:
        """`key IN ids` with one parameter, so that any number fit and the statement is compiled once."""
        if self._on_sqlite:
            return key.in_(_IDS.bindparams(bindparam("ids", to_json(list(ids)).decode(), Text(), unique=True)))
        return key == any_(literal(list(ids), postgresql.ARRAY(BigInteger)))

    def each(self, items: Sequence[object]) -> ColumnElement[Any]:
        """A JSON column with a row for each item, sent as one parameter."""
        array = literal(to_json(items).decode(), Text)  # Now, since a statement lives on until garbage is collected.
        elements = func.json_each(array) if self._on_sqlite else func.json_array_elements(cast(array, JSON))
        return elements.table_valued(column("value", JSON)).c.value

    def as_json(self, document: ColumnElement[str]) -> ColumnElement[Any]:
        """A text column that holds JSON, as one whose keys can be read."""
        return type_coerce(document, JSON) if self._on_sqlite else cast(document, JSON)

    def packed(self, query: AnySelect) -> ColumnElement[str]:
        """All the rows of `query` as one value, for `unpack`. They may hold only numbers and text."""
        columns = query.subquery().c
        if self._on_sqlite:
            return select(func.json_group_array(func.json_array(*columns), type_=Text)).scalar_subquery()
        return select(cast(func.json_agg(func.json_build_array(*columns)), Text)).scalar_subquery()

    def fetch_many(self, query: AnySelect) -> list[list[Any]]:
        """Fetch rows of numbers and text as one value."""
        return unpack(self.scalar(select(self.packed(query))))


def unpack(packed: str | None) -> list[list[Any]]:
    """Return the rows in a `Transaction.packed` value. SQL promises no order for them."""
    rows: list[list[Any]] = from_json(packed or "[]")
    return rows


def storable(words: str) -> str:
    """Escape what JSON can carry and a database cannot: a NUL, or half a surrogate pair."""
    return words.replace("\0", "\\x00").encode(errors="backslashreplace").decode()
