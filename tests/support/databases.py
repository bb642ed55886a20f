"""Open a host's database for a test, without running the migrations again for each new SQLite file."""

import functools
import sqlite3
import tempfile
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

from pulumi_takoform.host.store.db.database import Database

_DIALECTS, _COMPILED = {}, {}


@contextmanager
def migrated_database(url, clock):
    """Yields an open Database. A new SQLite file starts as a copy of a migrated one; anything else is migrated."""
    file = Path(url.removeprefix("sqlite:///"))
    is_new_file = url.startswith("sqlite:///") and not file.exists()
    if is_new_file:
        file.touch(0o600)
        file.write_bytes(_migrated_file())
        with closing(sqlite3.connect(file)) as connection, connection:
            connection.execute("UPDATE host_identity SET id = ?", [uuid.uuid4().hex])  # Each copy is another host.
    with closing(Database(url, clock)) as database:
        if not is_new_file:
            database.migrate()
        _share_compiled_statements(database.engine)
        yield database


def _share_compiled_statements(engine):
    """Compiling its SQL is most of what a short test costs. SQLAlchemy keeps the result for each dialect object."""
    engine.dialect = _DIALECTS.setdefault(engine.name, engine.dialect)
    engine.update_execution_options(compiled_cache=_COMPILED)


@functools.cache
def _migrated_file():
    with tempfile.TemporaryDirectory() as folder:
        with closing(Database(f"sqlite:///{folder}/host.db")) as database:
            database.migrate()
        return Path(folder, "host.db").read_bytes()
