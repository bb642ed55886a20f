"""Check and derive the names of resources and spaces. Each check returns its argument, or raises ValueError."""

import json
import re
import unicodedata

from pulumi_takoform.digests import digest
from pulumi_takoform.text import quote

NAME_PATTERN = r"^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$"
"""The names that every Host API accepts. A Pulumi resource of this package must have one."""

IDENTIFIER_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$"
"""Host API v2's wider grammar for a uid, a space or a name."""

DEFAULT_SPACE = "default"
HASH_LENGTH = 10
LONGEST_PROGRAM_NAME = 500
"""A resource's name in its program travels in a header or a query. A host does not learn a longer one."""
_CLASSES = ("WorkerCronTrigger", "TimezoneSchedule", "HttpWorker", "HttpEndpoint")


def check_name(name: str) -> str:
    if not re.fullmatch(NAME_PATTERN, name):
        raise ValueError(
            f"name {quote(name)}: a name is 1 to 63 lower-case letters, digits and hyphens, with a letter first and "
            f"no hyphen last. {quote(_to_valid_name(name, 63))} would do."
        )
    return name


def check_worker_name(name: str) -> str:
    """Check the name of a worker on a host. The error does not quote it: it may be a URL with credentials."""
    if not re.fullmatch(IDENTIFIER_PATTERN, name):
        raise ValueError(
            "worker must be an HttpWorker, an HttpEndpoint, or the name of a worker on the host: 1 to 128 letters, "
            'digits, dots, hyphens and underscores. For a URL, pass HttpWorker("api", url=..., handlers=["scheduled"]),'
            ' or HttpEndpoint("api", url=...) to call it as it is.'
        )
    return name


def check_space(space: str) -> str:
    """Check a space by the widest rule of any Host API. A v2 host accepts fewer."""
    if not (1 <= len(space) <= 255 and space == space.strip() and space.isprintable() and "/" not in space):
        raise ValueError(
            f"space {quote(space)}: a space is 1 to 255 characters, with no slash or control character, and no "
            "white space at either end."
        )
    return space


def derive_name(logical_name: str, *scope: str) -> str:
    """Derive a name on the host from a Pulumi logical name. It ends in a hash, so that it differs in each scope.

    Recovery after an interrupted create finds the resource by this name, so the formula must not change.
    """
    hashed = digest(json.dumps([*scope, logical_name]))[:HASH_LENGTH]
    return f"{stem_of(logical_name)}-{hashed}"


def stem_of(logical_name: str) -> str:
    """Return the part of a derived name that comes before its dash and hash."""
    return _to_valid_name(logical_name, 62 - HASH_LENGTH)


def is_derived_from(name: str, logical_name: str, project: str, stack: str) -> bool:
    """Whether `name` is certainly the default name of the resource that this stack calls `logical_name`.

    It is false for a resource with a parent, whose default name also depends on the parent's URN.
    """
    return any(name == derive_name(logical_name, project, stack, "", type_name) for type_name in _CLASSES)


def words_of(text: str) -> str:
    """Return the letters and digits of `text` as a derived name has them: in lower case, with hyphens between."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))


def _to_valid_name(text: str, length: int) -> str:
    """Turn any text into a name that matches NAME_PATTERN and has at most `length` characters."""
    words = words_of(text)
    return (words if words[:1].isalpha() else f"r-{words}")[:length].rstrip("-")
