"""Read the Retry-After header of an HTTP reply, for the client and the host alike."""

import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime

LONGEST_WAIT_SECONDS = 365 * 86_400.0


def seconds_to_wait(headers: Mapping[str, str]) -> float | None:
    """Return the wait that a reply asks for, from 0 to a year, or None if it has no readable Retry-After.

    A date is measured from the reply's own Date header if it has one, because the two machines' clocks may differ.
    `headers` must have its names in lower case, or ignore their case.
    """
    value = headers.get("retry-after", "").strip()
    if value.isascii() and value.isdigit():
        return min(float(value), LONGEST_WAIT_SECONDS)
    until = _epoch_seconds(value)
    if until is None:
        return None
    sent_at = _epoch_seconds(headers.get("date", ""))
    wait = until - (time.time() if sent_at is None else sent_at)
    return min(max(wait, 0.0), LONGEST_WAIT_SECONDS)


def _epoch_seconds(http_date: str) -> float | None:
    """Parse an HTTP date. One with no zone is in UTC, never in this machine's zone."""
    try:
        moment = parsedate_to_datetime(http_date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
