"""Notice that a SQLite database's files cannot be written, or have been deleted or replaced under the host."""

import os
from pathlib import Path

from sqlalchemy.exc import SQLAlchemyError

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.text import quote


class FileGoneError(SQLAlchemyError):
    """A file that the host has open is no longer the one at its path."""


class SqliteFiles:
    """The database and its write-ahead log. SQLite goes on writing to a deleted file, and all of that is then lost."""

    def __init__(self, database: str) -> None:
        path = Path(database).resolve()
        for needed in (path.parent, path, Path(f"{path}-wal"), Path(f"{path}-shm")):
            _require_writable(needed)
        self._inodes: dict[Path, int | None] = {path: None, Path(f"{path}-wal"): None}

    def require_in_place(self) -> None:
        """Raise unless each file is the one that was first seen at its path."""
        for path, known in self._inodes.items():
            found = _inode_of(path)
            if known is None:
                self._inodes[path] = found
            elif found != known:
                raise FileGoneError(
                    f"{quote(str(path), 4096)} was deleted, moved or replaced while the host ran. Move it back; or "
                    "stop the host, restore a backup, and start it again."
                )


def _require_writable(path: Path) -> None:
    """SQLite opens a file that it may only read, and then fails at each change."""
    if _inode_of(path) is not None and not os.access(path, os.R_OK | os.W_OK):
        raise StartError(
            f"Cannot open the database: this user may not write {quote(str(path), 4096)}. Make the host's user its "
            "owner, with the right to read and write it. A restore by root leaves it root's."
        )


def _inode_of(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
