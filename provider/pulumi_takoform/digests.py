"""The hashes that stand in for a name or a secret. They are stored, so they can never change."""

import hashlib


def digest(text: str) -> str:
    """Return the SHA-256 of `text`, in hex. It hides a secret only if that is long and random."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def slow_digest(secret: bytes, purpose: bytes) -> str:
    """Return a hash, in hex, that is slow enough to hide a secret which a person may have chosen."""
    return hashlib.scrypt(secret, salt=purpose, n=2**14, r=8, p=1, dklen=16).hex()
