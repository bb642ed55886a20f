"""The keys under which secrets are stored.

A secret is sealed once under each key that the host has. So while a key is rotated, replicas with the old one, the new
one or both can all open it.
"""

import base64
import hashlib
import hmac
import re
from contextlib import suppress
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.secret_file import read_or_create
from pulumi_takoform.text import quote

Sealed = dict[str, str]
"""For the id of each key, the secret under that key."""

MIN_KEY_LENGTH = 32
_MAKE_ONE = "Make one with `openssl rand -base64 32`"
NO_KEY = (
    f"This host has no key to encrypt a worker's secrets with. {_MAKE_ONE}, and give it to every "
    "replica as TAKOFORM_SECRET_KEY."
)


class Keys:
    def __init__(self, given: str | None = None, file: Path | None = None) -> None:
        """Use the keys that are `given`, or else those in `file`, which is made when a key is first needed."""
        self._file = None if given else file
        self._ciphers = _ciphers(given, "TAKOFORM_SECRET_KEY") if given else {}
        self._load()

    @property
    def can_seal(self) -> bool:
        return bool(self._ciphers or self._file)

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(self._load())

    def seal(self, secret: bytes) -> Sealed:
        """Encrypt a secret under each key. Raises StartError if the key file cannot be made."""
        return {key_id: cipher.encrypt(secret).decode() for key_id, cipher in self._load(make=True).items()}

    def open(self, sealed: Sealed) -> bytes | None:
        """Decrypt a secret. None if no key fits."""
        for key_id, cipher in self._load().items():
            with suppress(KeyError, InvalidToken):
                return cipher.decrypt(sealed[key_id])
        return None

    def differ_from(self, sealed: Sealed, *, exactly: bool) -> bool:
        """Whether a secret lacks one of these keys; or, with `exactly`, is under another one too."""
        ours = self.ids
        return sealed.keys() != ours if exactly or not ours else not ours <= sealed.keys()

    def seal_again(self, sealed: Sealed, *, exactly: bool) -> Sealed | None:
        """Put a secret under all these keys; with `exactly`, under no other. None if none of them opens it."""
        plain = self.open(sealed)
        return ({} if exactly else sealed) | self.seal(plain) if plain else None

    def _load(self, *, make: bool = False) -> dict[str, Fernet]:
        """Return the ciphers by id. While there are none, look for the file again: another host may have made it."""
        if not self._ciphers and self._file and (make or self._file.exists()):
            source = f"The key file {quote(str(self._file))}"
            try:
                text = read_or_create(self._file)
            except StartError:
                raise StartError(f"{source} is empty, or cannot be read or made.") from None
            self._ciphers = _ciphers(text, source)
        return self._ciphers


def _ciphers(text: str, source: str) -> dict[str, Fernet]:
    keys = re.findall(r"[^\s,]+", text)
    if not keys or min(map(len, keys)) < MIN_KEY_LENGTH:
        raise StartError(f"{source}: a key is {MIN_KEY_LENGTH} or more random characters, with no comma. {_MAKE_ONE}.")
    return {_derive(key, b"id").hex()[:12]: Fernet(base64.urlsafe_b64encode(_derive(key, b"cipher"))) for key in keys}


def _derive(key: str, purpose: bytes) -> bytes:
    return hmac.digest(key.encode(errors="backslashreplace"), purpose, hashlib.sha256)
