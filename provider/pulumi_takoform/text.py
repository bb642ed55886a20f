"""Show other people's text so that a terminal, Pulumi or a CI runner reads it as text and nothing else."""

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime

# GitHub Actions' "::command::" and "##[command]", their kin in other runners, and Pulumi's colour tags.
_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#\w{0,16}\[)|<(?=\{%)")
_SECONDS_IN = {"w": 7 * 86_400, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_COUNT_AND_UNIT = "([0-9]{1,9})([wdhms])"
_UNITS = (("d", 86_400), ("h", 3600), ("min", 60), ("s", 1))


def printable(text: str) -> str:
    """One line of `text`, with control characters and the openers of CI commands written as escapes."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return _COMMAND.sub(lambda found: f"{found[0][:-1]}\\x{ord(found[0][-1]):02x}", text)


def shorten(text: str, limit: int) -> str:
    """`text`, or its first `limit` characters and three dots."""
    return text if len(text) <= limit else f"{text[:limit]}..."


def quote(text: str, limit: int = 200) -> str:
    """`text` in double quotes, printable, and cut after `limit` characters."""
    escaped = shorten(text, limit).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{printable(escaped)}"'


def quote_all(texts: Iterable[str], most: int = 24) -> str:
    listed = list(texts)
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(map(quote, listed[:most])) + rest


def timestamp(moment: datetime | float) -> str:
    """RFC 3339 in UTC, with milliseconds only if there are any."""
    utc = moment.astimezone(UTC) if isinstance(moment, datetime) else datetime.fromtimestamp(moment, UTC)
    return utc.isoformat(timespec="milliseconds").removesuffix("+00:00").removesuffix(".000") + "Z"


def duration(seconds: float) -> str:
    """A length of time for people to read, such as "8 ms", "2.5 s" or "3 h 5 min"."""
    if round(seconds, 3) < 1:
        return f"{max(seconds, 0) * 1000:.0f} ms"
    if seconds < 59.95:
        return f"{seconds:.3g} s"
    left, parts = round(seconds), list[tuple[int, str]]()
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count or parts:
            parts.append((count, unit))
    return " ".join(f"{count} {unit}" for count, unit in parts[:2] if count)


def parse_duration(label: str, text: str) -> int:
    """The seconds in a length of time such as "30m" or "1d12h". Only 0 needs no unit.

    Raises ValueError, with a message that starts with `label`.
    """
    if not re.fullmatch(f"0|({_COUNT_AND_UNIT}){{1,5}}", text):
        raise ValueError(
            f"{label} {quote(text)}: give whole numbers with the units s, m, h, d or w, such as 30m, 2h or 1d12h."
        )
    return sum(int(count) * _SECONDS_IN[unit] for count, unit in re.findall(_COUNT_AND_UNIT, text))


def inert_json(value: object, indent: int | None = None) -> str:
    """ASCII JSON in which no string can be taken for a CI command. It parses to the same value."""
    return json.dumps(value, indent=indent).replace("##", "#\\u0023")
