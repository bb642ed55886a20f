"""Times, lengths of time and counts, as a page says them."""

from datetime import UTC, datetime, timedelta

from pulumi_takoform.cron.api import CronError, check_zone
from pulumi_takoform.cron.zones import rules_of
from pulumi_takoform.text import duration


def on_clock(moment: float, zone: str | None = None) -> datetime:
    """Return a moment on a zone's clock. It is UTC's if there is no zone, or the zone has left the rules."""
    try:
        return datetime.fromtimestamp(moment, rules_of(check_zone(zone)) if zone else UTC)
    except CronError:
        return datetime.fromtimestamp(moment, UTC)


def offset_minutes(shown: datetime) -> int:
    return (shown.utcoffset() or timedelta()) // timedelta(minutes=1)


def date(shown: datetime, now: float) -> str:
    year = "" if shown.year == datetime.fromtimestamp(now, shown.tzinfo).year else f" {shown.year}"
    return shown.strftime(f"%a {shown.day} %b{year}")


def relative(moment: float, now: float) -> str:
    return f"in {length_since(now, moment)}" if moment > now else f"{length_since(moment, now)} ago"


def length_since(moment: float, now: float) -> str:
    minutes = int((now - moment) // 60)
    return duration(minutes * 60) if minutes > 0 else "under a minute"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def seconds_of(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()
