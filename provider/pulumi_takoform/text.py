"""Show other people's text so that a terminal, Pulumi or a CI runner reads it as text and nothing else."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime

# GitHub Actions' "::command::" and "##[command]", their kin in other runners, and Pulumi's colour tags.
_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#\w{0,16}\[)|<(?=\{%)")


def printable(text: str) -> str:
    """One line of `text`, with control characters and the openers of CI commands written as escapes."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", text)


def quote(text: str, limit: int = 200) -> str:
    """`text` in double quotes, printable, and cut after `limit` characters."""
    shown = printable(text[:limit].replace("\\", "\\\\").replace('"', '\\"'))
    return f'"{shown}..."' if len(text) > limit else f'"{shown}"'


def quote_all(texts: Iterable[str], most: int = 24) -> str:
    listed = list(texts)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(map(quote, listed[:most])) + rest


def timestamp(moment: datetime | float) -> str:
    """RFC 3339 in UTC, with milliseconds only if there are any."""
    utc = moment.astimezone(UTC) if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return utc.isoformat(timespec="milliseconds").removesuffix("+00:00").removesuffix(".000") + "Z"


def inert_json(value: object, indent: int | None = None) -> str:
    """ASCII JSON in which no string can be taken for a CI command. It parses to the same value."""
    return json.dumps(value, indent=indent).replace("##", "#\\u0023")
