"""Read `--database`, without ever quoting a password."""

import re
from itertools import chain

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pulumi_takoform.host.errors import StartError

USAGE = "--database must be sqlite:///PATH or postgresql://USER@HOST/DATABASE, with options that its driver takes."
_STRAY_AT = re.compile(r"[^:]+://[^:/]*:[^@]*@(?![^@/?]*/[^@/?]*\?\w+=).*@", re.DOTALL)
"""A second @ after a password, unless it is in an option. The password's end would pass for the host, and be shown."""


def parse_url(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StartError(USAGE) from None
    if url.drivername in ("postgresql", "postgres", "postgresql+psycopg"):
        if _STRAY_AT.match(text):
            raise StartError("--database has a second @. In a password, write it as %40.")
        if _has_misplaced_option(url):
            raise StartError("--database has an option out of place. Write them at the end: ?NAME=VALUE&NAME=VALUE.")
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise StartError(USAGE)


def _has_misplaced_option(url: URL) -> bool:
    """Whether NAME=VALUE stands inside another part of a URL. Errors quote those parts, and it may be a password."""
    options = dict(url.normalized_query)
    for secret in ("password", "sslpassword"):
        options.pop(secret, None)
    server_settings = " ".join(options.pop("options", ()))  # These are NAME=VALUE by right.
    parts = [url.username, url.host, url.database, *options, *chain.from_iterable(options.values())]
    return any("=" in part for part in parts if part) or "password" in server_settings.lower()
