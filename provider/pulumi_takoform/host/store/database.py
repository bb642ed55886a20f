"""Open and migrate the database, and run transactions on it without blocking the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.store import backends
from pulumi_takoform.host.store.clock import Clock
from pulumi_takoform.host.store.keys import Keys
from pulumi_takoform.text import printable, quote

P = ParamSpec("P")
T = TypeVar("T")

VERSION_TABLE = "takoform_cron_version"
OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
_READERS = 4


def cause_of(error: exc.SQLAlchemyError) -> str:
    """The driver's first line, without the statement and its parameters."""
    return printable(str(getattr(error, "orig", error)).strip().partition("\n")[0])


class Database:
    def __init__(self, url: str, clock: Clock | None = None) -> None:
        self.url = backends.parse_url(url)
        self.clock = clock or Clock()
        writers = 1 if self.url.drivername == "sqlite" else 6  # SQLite's writers would only wait for each other.
        self.engine = backends.open_engine(self.url, writers + _READERS)
        self._writers = ThreadPoolExecutor(writers, "database-write")
        self._readers = ThreadPoolExecutor(_READERS, "database-read")
        self.use_keys(Keys())

    def use_keys(self, keys: Keys) -> None:
        """Every connection carries them, for `Keys.of`."""
        self.keys = keys
        self.engine.update_execution_options(secret_keys=keys)

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        try:
            with self._first_connection() as connection, connection.begin():
                backends.lock_for_migration(connection)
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
            with self.engine.connect() as connection:
                backends.after_migration(connection)
        except exc.DBAPIError as error:
            raise StartError(f"Cannot open the database {quote(self.url.database or '')}: {cause_of(error)}") from None

    async def write(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Returns once the transaction is durable."""
        job = partial(self._transaction, True, lambda connection: work(connection, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._writers, job)

    async def read(self, work: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        job = partial(self._transaction, False, lambda connection: work(connection, *args, **kwargs))
        return await asyncio.get_running_loop().run_in_executor(self._readers, job)

    def close(self) -> None:
        self._writers.shutdown()
        self._readers.shutdown()
        self.engine.dispose()

    def _first_connection(self) -> Connection:
        try:
            return self.engine.connect()
        except (
            ValueError,
            TypeError,
        ):  # Some of what is wrong with a URL shows only now, and not as the driver's error.
            raise StartError(backends.USAGE) from None

    def _transaction(self, write: bool, work: Callable[[Connection], T]) -> T:
        with self.engine.begin() as connection:
            backends.begin(connection, write=write)
            return work(connection)
