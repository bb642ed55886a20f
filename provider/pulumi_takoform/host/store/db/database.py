"""Open and migrate the database, and run transactions on it without blocking the event loop."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store.db import engines, urls
from pulumi_takoform.host.store.db.clock import Clock
from pulumi_takoform.host.store.db.keys import Keys
from pulumi_takoform.host.store.db.sqlite_files import FileGoneError, SqliteFiles
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.text import printable, quote

P = ParamSpec("P")
T = TypeVar("T")

VERSION_TABLE = "takoform_cron_version"
OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError, FileGoneError)
_READERS = 4
_NAME_TAKEN = (
    "That is not the host's, and nothing was changed. Give the host a database of its own. With PostgreSQL a schema "
    "will do: `CREATE SCHEMA cron`, and end the URL with ?options=-csearch_path%3Dcron."
)


def cause_of(error: Exception) -> str:
    """Return the first line of the driver's message, without the statement and its parameters.

    If several servers were tried, return its line for each of them.
    """
    first, *others = str(getattr(error, "orig", error)).strip().split("\n")
    servers = [line.removeprefix("- ") for line in others if line.startswith("- host: ")]
    return printable("; ".join(servers) or first)


class Database:
    def __init__(self, url: str, clock: Clock | None = None) -> None:
        self.url = urls.parse_url(url)
        self.clock = clock or Clock()
        writers = 1 if self.url.drivername == "sqlite" else 6  # SQLite's writers would only wait for each other.
        self.engine = engines.open_engine(self.url, writers + _READERS)
        self._writers = ThreadPoolExecutor(writers, "database-write")
        self._readers = ThreadPoolExecutor(_READERS, "database-read")
        self._files = SqliteFiles(self.url.database or "") if self.url.drivername == "sqlite" else None
        self.keys = Keys()
        self.listeners: list[Callable[[object], None]] = []
        """Each is called, in the transaction's thread, with all that a committed transaction has announced."""

    def migrate(self) -> None:
        """Bring the database to this release's revision. Raises StartError if it cannot be opened, or is newer."""
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        try:
            with self._first_connection() as connection:
                engines.require_utf8(connection)
                engines.lock_for_migration(connection)
                found = MigrationContext.configure(
                    connection, opts={"version_table": VERSION_TABLE}
                ).get_current_revision()
                if found is not None and found not in known:
                    raise StartError(
                        f"The database has format {quote(found)}, from a newer release; this one knows up to "
                        f"{quote(max(known))}. It was left untouched. Upgrade pulumi-takoform."
                    )
                config.attributes.update(connection=connection, version_table=VERSION_TABLE)
                command.upgrade(config, "head")
                connection.commit()
                engines.after_migration(connection)
        except exc.DBAPIError as error:
            cause = cause_of(error) + (f". {_NAME_TAKEN}" if engines.is_name_taken(error) else "")
            raise StartError(f"Cannot open the database {quote(self.url.database or '')}: {cause}") from None

    async def write(self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` in a transaction, in a thread. Returns once the transaction is durable."""
        return await self._in_thread(True, lambda tx: work(tx, *args, **kwargs))

    async def read(self, work: Callable[Concatenate[Transaction, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work`, which must not write, in a transaction that waits for no writer."""
        return await self._in_thread(False, lambda tx: work(tx, *args, **kwargs))

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Transaction]:
        """Open a transaction in this thread. It blocks, so code on the event loop uses `read` and `write`."""
        if self._files:
            self._files.require_in_place()
        with self.engine.connect() as connection:
            engines.begin(connection, write=write)
            yield (tx := Transaction(connection, self.clock, self.keys))
            connection.commit()
        for event, listener in product(tx.announcements, self.listeners):
            listener(event)
        if self._files and write:  # Before the change is acknowledged.
            self._files.require_in_place()

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()

    def _first_connection(self) -> Connection:
        try:
            return self.engine.connect()
        except (ValueError, TypeError):  # Some faults in a URL show only now, and not as the driver's error.
            raise StartError(urls.USAGE) from None

    async def _in_thread(self, write: bool, work: Callable[[Transaction], T]) -> T:
        def run() -> T:
            with self.transaction(write=write) as tx:
                return work(tx)

        return await asyncio.get_running_loop().run_in_executor(self._writers if write else self._readers, run)
