"""The file that holds the token, or the key, of a host that was given none."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.text import quote


def read_or_create(path: Path) -> str:
    """Return the secret in a file. If there is no file, first make a private one with a random secret."""
    try:
        if not path.exists():
            # A temporary file is its owner's alone from the start. The link fails if another replica got there first.
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as made, suppress(FileExistsError):
                made.write(f"{secrets.token_urlsafe(32)}\n")
                made.flush()
                os.fsync(made.fileno())
                os.link(made.name, path)
        token = path.read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise StartError(f"Cannot use the token file {quote(str(path))}: {error}") from None
    if not token:
        raise StartError(f"The token file {quote(str(path))} is empty. Delete it, and a new token is made.")
    return token
