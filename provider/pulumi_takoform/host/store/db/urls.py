"""Read `--database`, without ever quoting a password. A PostgreSQL URL is read by libpq, as `psql` reads it."""

import re
from urllib.parse import quote, unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from pulumi_takoform.host.errors import StartError

USAGE = "--database must be sqlite:///PATH or postgresql://USER@HOST/DATABASE, with options that its driver takes."
_POSTGRESQL = re.compile(r"(?:postgres|postgresql|postgresql\+psycopg)://(.*)", re.DOTALL)
_STRAY_AT = re.compile(r"[^:/]*:[^@]*@(?![^@/?]*/[^@/?]*\?\w+=).*@", re.DOTALL)
"""A second @ after a password, unless it is in an option. The password's end would pass for the host, and be shown."""
_PORT_AND_OPTIONS = r"\d+(?:,[^@/]*)?/[^@/?]*\?\w+="
_CREDENTIALS = re.compile(rf"(?P<user>[^:/?\[]*)(?::(?!{_PORT_AND_OPTIONS})(?P<password>[^@]*))?@")
_SECRET_OPTIONS = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")


def parse_url(text: str) -> URL:
    """Check a URL. For PostgreSQL, the result's `query` has all of libpq's parameters but the name and the password."""
    if postgresql := _POSTGRESQL.fullmatch(text):
        parameters = _libpq_parameters(postgresql[1])
        name, password = parameters.pop("dbname", None), parameters.pop("password", None)
        return URL.create("postgresql+psycopg", password=password, database=name, query=parameters)
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise StartError(USAGE) from None
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:") or "\0" in str(url.database):
        raise StartError(USAGE)
    return url


def _libpq_parameters(after_scheme: str) -> dict[str, str]:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise StartError(
            'PostgreSQL needs the extra "postgres": add [postgres] to the package that you install.'
        ) from None

    if _STRAY_AT.match(after_scheme):
        raise StartError("--database has a second @. In a password, write it as %40.")
    try:
        parsed = conninfo_to_dict(f"postgresql://{_with_delimiters_escaped(after_scheme)}")
    except (ProgrammingError, UnicodeError):  # libpq's message quotes the URL.
        raise StartError(f"libpq cannot read the URL, or does not know one of its options. {USAGE}") from None
    parameters = {name: str(value) for name, value in parsed.items()}
    if _has_misplaced_option(parameters):
        raise StartError("--database has an option out of place. Write them at the end: ?NAME=VALUE&NAME=VALUE.")
    if not re.fullmatch("[0-9,]*", parameters.get("port", "")):
        raise StartError("--database has a port that is not a number. A password goes before the host: USER:WORD@HOST.")
    return parameters


def _with_delimiters_escaped(after_scheme: str) -> str:
    """Escape the user, the password and the options' values, which changes the meaning of no well-formed URL.

    libpq would end a password at a bare /, and then quote its pieces as the port and the database.
    """
    credentials, rest = "", after_scheme
    if found := _CREDENTIALS.match(after_scheme):
        credentials, rest = f"{_escaped(found['user'])}:{_escaped(found['password'] or '')}@", rest[found.end() :]
    place, mark, options = rest.partition("?")
    return credentials + place + mark + re.sub("=([^&]*)", lambda value: f"={_escaped(value[1])}", options)


def _escaped(part: str) -> str:
    return quote(unquote(part), safe="")


def _has_misplaced_option(parameters: dict[str, str]) -> bool:
    """Whether NAME=VALUE stands inside another part of a URL. Errors quote those parts, and it may be a password."""
    shown = {name: value for name, value in parameters.items() if name not in _SECRET_OPTIONS}
    server_settings = shown.pop("options", "")  # These are NAME=VALUE by right.
    return any("=" in value for value in shown.values()) or "password" in server_settings.lower()
