"""Names on a host."""

import hashlib
import json
import re
import unicodedata

from pulumi_takoform.text import quote

NAME_PATTERN = r"^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$"
"""What every Host API accepts, and so what the resources may be called."""

IDENTIFIER_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"
"""Host API v2's wider grammar for a uid, a space or a name."""

DEFAULT_SPACE = "default"
_HASH_LENGTH = 10


def check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(
            f"name {quote(name)}: a name is 1 to 63 lower-case letters, digits and hyphens, with a letter first and "
            f"no hyphen last. {quote(_fit(name, 63))} would do."
        )
    return name


def check_worker_name(name: str) -> str:
    """It does not repeat the text, which is often a URL, and may have credentials in it."""
    if not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise ValueError(
            "worker must be an HttpWorker, or the name of a worker on the host: 1 to 128 letters, digits, dots, "
            'hyphens and underscores. For a URL, pass HttpWorker("api", url=..., handlers=["scheduled"]).'
        )
    return name


def check_space(space: str) -> str:
    """The widest rule of any Host API. A v2 host narrows it."""
    if not (1 <= len(space) <= 255 and space == space.strip() and space.isprintable() and "/" not in space):
        raise ValueError(
            f"space {quote(space)}: a space is 1 to 255 characters, with no slash or control character, and no "
            "white space at either end."
        )
    return space


def derive_name(logical_name: str, *scope: str) -> str:
    """The logical name made to fit, and a hash that tells it from the same name in any other scope.

    Recovery after an interrupted create finds the resource by this name, so the formula must not change.
    """
    digest = hashlib.sha256(json.dumps([*scope, logical_name]).encode()).hexdigest()[:_HASH_LENGTH]
    return f"{_fit(logical_name, 62 - _HASH_LENGTH)}-{digest}"


def _fit(text: str, length: int) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall("[a-z0-9]+", plain))
    return (words if words[:1].isalpha() else f"r-{words}")[:length].rstrip("-")
