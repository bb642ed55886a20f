"""The deletes that the engine has asked for, and that have not been carried out yet.

Pulumi 3.125 counts the delete of a replacement as done even if it fails, and next time goes straight to the create. It
does the same for a resource that is retained. A note that it asked is the only proof that tells the two apart, so each
is also a file, which outlasts the process.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path


class AskedDeletes:
    def __init__(self) -> None:
        self._folder = Path(os.environ.get("PULUMI_HOME") or "~/.pulumi").expanduser() / "takoform-deletes"
        self._asked: dict[str, str] = {}

    def note(self, uid: str, owner_id: str) -> None:
        self._asked[uid] = owner_id
        with suppress(OSError):  # With no file, a later update deletes nothing.
            self._folder.mkdir(parents=True, exist_ok=True)
            self._file(uid).write_text(owner_id)

    def asked_by(self, uid: str) -> str | None:
        """The id of the owner for whom the engine asked."""
        with suppress(OSError):
            return self._asked.get(uid) or self._file(uid).read_text()
        return None

    def forget(self, uid: str) -> None:
        self._asked.pop(uid, None)
        with suppress(OSError):
            self._file(uid).unlink()

    def _file(self, uid: str) -> Path:
        return self._folder / hashlib.sha256(uid.encode()).hexdigest()
