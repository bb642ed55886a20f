"""Time zones, by the rules in the `tzdata` package. A machine's own rules are never used, so all machines agree.

A wall time is what a zone's clock shows. It is held as a datetime whose tzinfo is UTC, so `wall - offset` is its
instant.
"""

import re
from bisect import bisect_left
from datetime import datetime, timedelta, tzinfo
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import tzdata  # type: ignore[import-untyped]

from pulumi_takoform.cron.errors import CronError
from pulumi_takoform.text import quote, quote_all

ZONE_RULES_VERSION: str = tzdata.IANA_VERSION
_TZDATA_FOLDER = Path(tzdata.__file__).parent
_MAX_NAME_LENGTH = 64
_OFFSET = re.compile(r"((etc/)?(gmt|utc) ?)?[+\u2212-] ?\d[\d:.]*", re.IGNORECASE)
_ABBREVIATIONS = {
    abbreviation: places.split()
    for abbreviations, places in {
        "GMT": "UTC Europe/London",
        "BST": "Europe/London",
        "WET WEST": "Europe/Lisbon",
        "CET CEST MET": "Europe/Paris Europe/Berlin",
        "EET EEST": "Europe/Athens Europe/Helsinki",
        "ET EST EDT": "America/New_York",
        "CT CST CDT": "America/Chicago Asia/Shanghai",
        "MT MST MDT": "America/Denver America/Phoenix",
        "PT PST PDT": "America/Los_Angeles",
        "HST": "Pacific/Honolulu",
        "IST": "Asia/Kolkata Europe/Dublin Asia/Jerusalem",
        "JST": "Asia/Tokyo",
        "KST": "Asia/Seoul",
        "AEST AEDT": "Australia/Sydney Australia/Brisbane",
    }.items()
    for abbreviation in abbreviations.split()
}


class ClockChange(NamedTuple):
    """An instant at which a zone's offset from UTC changes. If it grows, wall times are skipped; otherwise repeated."""

    at: datetime
    before: timedelta
    after: timedelta

    @property
    def skips(self) -> bool:
        return self.before < self.after

    @property
    def wall_span(self) -> tuple[datetime, datetime]:
        """The first wall time that is skipped or repeated, and the first after that which is not."""
        return self.at + min(self.before, self.after), self.at + max(self.before, self.after)


def check_zone(name: str) -> str:
    """Return `name` if it is an accepted IANA zone. Otherwise raise CronError, with names to use instead.

    Abbreviations and fixed offsets are refused even where IANA has them, because they often mislead.
    """
    if name in _accepted_names():
        return name
    typed = name.strip()[:_MAX_NAME_LENGTH]
    if places := _ABBREVIATIONS.get(typed.upper()):
        why = f"an abbreviation does not say whether the clock changes in summer. Name a place: {quote_all(places)}."
    elif _OFFSET.fullmatch(typed):
        why = (
            "a fixed offset follows no place's clock changes, and the sign in an Etc/GMT name is reversed. "
            'Name a place, such as "Europe/London".'
        )
    elif nearest := _similar_names(typed):
        why = f"there is no such zone. Nearest: {quote_all(nearest)}."
    else:
        why = 'there is no such zone. Give a name from the IANA database, such as "Europe/London".'
    raise CronError(f"timezone {quote(name, _MAX_NAME_LENGTH)}: {why}")


@cache
def rules_of(name: str) -> tzinfo:
    """Load a zone's rules. `name` becomes part of a path, so it must have passed `check_zone`."""
    from zoneinfo import ZoneInfo  # Slow to import, and most programs have no zone.

    with (_TZDATA_FOLDER / "zoneinfo" / name).open("rb") as file:
        return ZoneInfo.from_file(file, key=name)


def offsets_at(wall: datetime, zone: tzinfo) -> tuple[timedelta, timedelta]:
    """Return the offsets from UTC before and after the clock change that skips or repeats a wall time.

    For any other wall time the two are equal.
    """
    return zone.utcoffset(wall) or timedelta(), zone.utcoffset(wall.replace(fold=1)) or timedelta()


def instants_of(wall: datetime, zone: tzinfo, *, follows_clock: bool) -> list[datetime]:
    """List the instants at which a matching wall time fires. There is one, except around a clock change.

    A schedule that follows the clock drops a skipped time, and fires twice for a repeated one. Any other fires once: at
    the jump for a skipped time, and at the first occurrence of a repeated one.
    """
    before, after = offsets_at(wall, zone)
    is_skipped, is_repeated = before < after, before > after
    if is_skipped:
        return [] if follows_clock else [_change_between(wall - after, wall - before, zone)]
    if is_repeated and follows_clock:
        return [wall - before, wall - after]
    return [wall - before]


def offset_at(moment: datetime, zone: tzinfo) -> timedelta:
    return moment.astimezone(zone).utcoffset() or timedelta()


@lru_cache(maxsize=1024)
def clock_changes(name: str, start: datetime, end: datetime) -> list[ClockChange]:
    """List a zone's clock changes after `start` and up to `end`. It checks daily, as no zone changes twice a day."""
    zone = rules_of(name)
    days = [*(start + timedelta(days=n) for n in range((end - start).days + 1)), end]
    return [
        ClockChange(_change_between(early, late, zone), before, after)
        for (early, before), (late, after) in pairwise((day, offset_at(day, zone)) for day in days)
        if before != after
    ]


@lru_cache(maxsize=4096)
def _change_between(early: datetime, late: datetime, zone: tzinfo) -> datetime:
    """Find, to the second, the one clock change between two instants."""
    early, after = early.replace(microsecond=0), offset_at(late, zone)
    seconds = range(int((late - early).total_seconds()))
    changed = bisect_left(seconds, True, key=lambda n: offset_at(early + timedelta(seconds=n), zone) == after)
    return early + timedelta(seconds=changed)


@cache
def _accepted_names() -> frozenset[str]:
    names = (_TZDATA_FOLDER / "zones").read_text().split()
    return frozenset(name for name in names if not _OFFSET.fullmatch(name)) - {"Factory", *_ABBREVIATIONS}


def _similar_names(typed: str) -> list[str]:
    """Suggest zones for a mistyped name, by the whole name or by its city."""
    from difflib import get_close_matches

    wanted = typed.lower().replace(" ", "_")
    by_name = {name.lower(): name for name in sorted(_accepted_names())}
    by_city = {name.rpartition("/")[2]: zone for name, zone in reversed(by_name.items())}
    if exact := by_name.get(wanted) or by_city.get(wanted.rpartition("/")[2]):
        return [exact]
    known = by_name if "/" in wanted else by_city
    return [known[close] for close in get_close_matches(wanted, known, cutoff=0.7)]
