"""A schedule, whichever grammar it was written in, and when it fires."""

from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, tzinfo
from functools import lru_cache
from itertools import islice

from pulumi_takoform.cron.fields import DAY, DAYS_IN_MONTH, FIELDS, HOUR, MONTH, WEEKDAY, Values
from pulumi_takoform.cron.spelling import spell
from pulumi_takoform.cron.zones import jump_over, offsets_at, rules_of

WINDOW_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Cron:
    """Some times of day, on some days. Weekday 0 is Sunday. If both day fields leave values out, either one matches."""

    minutes: Values
    hours: Values
    days: Values = DAY.every
    months: Values = MONTH.every
    weekdays: Values = WEEKDAY.every
    zone: str | None = None
    """None for UTC."""

    @property
    def portable(self) -> str:
        """The text for a host. For a cron in the closed grammar it is the text that was read."""
        return " ".join(map(spell, FIELDS, (self.minutes, self.hours, self.days, self.months, self.weekdays)))

    def __str__(self) -> str:
        return self.portable

    @property
    def by_day(self) -> bool:
        return len(self.days) < 31

    @property
    def by_weekday(self) -> bool:
        return len(self.weekdays) < 7

    @property
    def all_hours(self) -> bool:
        return self.hours == HOUR.every

    @property
    def day_never_comes(self) -> bool:
        return self.days[0] > 29 and all(self.days[0] > DAYS_IN_MONTH[month] for month in self.months)

    @property
    def never_fires(self) -> bool:
        return self.day_never_comes and not self.by_weekday

    @property
    def calendar(self) -> int:
        """The days on which it fires, as a bit for each date on each weekday. Every such pair comes in some year."""
        return _calendar(self.days, self.months, self.weekdays)

    def same_as(self, other: "Cron") -> bool:
        """Whether the two fire at the same times on the same zone's clock, however they are written."""
        same_times = (self.minutes, self.hours) == (other.minutes, other.hours) or self.never_fires
        return same_times and self.calendar == other.calendar and self.zone == other.zone

    def next_match(self, after: datetime) -> datetime | None:
        """The first match strictly later than `after`, in UTC, or None if the date never comes."""
        return next(self._matches(after, forward=True), None)

    def previous_match(self, before: datetime) -> datetime | None:
        """The last match strictly earlier than `before`."""
        return next(self._matches(before, forward=False), None)

    def next_matches(self, after: datetime, count: int) -> list[datetime]:
        return list(islice(self._matches(after, forward=True), count))

    def _matches(self, start: datetime, *, forward: bool) -> Iterator[datetime]:
        start = start.astimezone(UTC)
        if self.zone is None:
            yield from (wall for wall in self.wall_times(start, forward=forward) if wall != start)
            return
        while match := self._nearest(start, rules_of(self.zone), forward=forward):
            yield match
            start = match

    def _nearest(self, start: datetime, zone: tzinfo, *, forward: bool) -> datetime | None:
        # Around a repeated hour, the clock's order is not time's. So start from the far copy of `start`, and go on
        # until a time has all its instants on the wanted side: no time beyond it can have a nearer one.
        nearer = min if forward else max
        offset = nearer(offsets_at(start.astimezone(zone).replace(fold=0), zone))
        found: list[datetime] = []
        for wall in self.wall_times(start + offset, forward=forward):
            instants = self._instants(wall, zone)
            wanted = [instant for instant in instants if (instant > start if forward else instant < start)]
            found += wanted
            if wanted and wanted == instants:
                break
        return nearer(found, default=None)

    def _instants(self, wall: datetime, zone: tzinfo) -> list[datetime]:
        """When a time on the zone's clock fires."""
        before, after = offsets_at(wall, zone)
        if before < after:
            return [] if self.all_hours else [jump_over(wall, zone)]
        return [wall - before, wall - after] if before > after and self.all_hours else [wall - before]

    def wall_times(self, start: datetime, *, forward: bool = True) -> Iterator[datetime]:
        """The matches from `start` on, or back, by a clock that never changes. All are marked as UTC."""
        first = start.date()
        for day in self.dates(first, forward=forward):
            for hour in _from(self.hours, start.hour if day == first else None, forward=forward):
                this_hour = day == first and hour == start.hour
                for minute in _from(self.minutes, start.minute if this_hour else None, forward=forward):
                    wall = datetime(day.year, day.month, day.day, hour, minute, tzinfo=UTC)
                    if not forward or wall >= start:
                        yield wall

    def dates(self, start: date, *, forward: bool = True) -> Iterator[date]:
        """The dates that match, from `start` on or back. None is over eight years from the last."""
        if self.never_fires:
            return
        for year in range(start.year, MAXYEAR) if forward else range(start.year, MINYEAR, -1):
            for month in _from(self.months, start.month if year == start.year else None, forward=forward):
                days = _days_in(year, month, self.days, self.weekdays)
                for day in _from(
                    days, start.day if (year, month) == (start.year, start.month) else None, forward=forward
                ):
                    yield date(year, month, day)


def _from(values: Values, start: int | None, *, forward: bool) -> Values:
    if start is None:
        return values if forward else values[::-1]
    return values[bisect_left(values, start) :] if forward else values[: bisect_right(values, start)][::-1]


@lru_cache(maxsize=4096)
def _days_in(year: int, month: int, days: Values, weekdays: Values) -> Values:
    days, weekdays = _either(days, weekdays)
    monday_based, length = monthrange(year, month)
    return tuple(day for day in range(1, length + 1) if day in days or (monday_based + day) % 7 in weekdays)


def _either(days: Values, weekdays: Values) -> tuple[Values, Values]:
    """The days and the weekdays, such that a date matches if it is among either."""
    if weekdays == WEEKDAY.every:
        return days, ()
    return () if days == DAY.every else days, weekdays


@lru_cache(maxsize=4096)
def _calendar(days: Values, months: Values, weekdays: Values) -> int:
    days, weekdays = _either(days, weekdays)
    some = sum(1 << weekday for weekday in weekdays)
    month_bits = sum((0b1111111 if day in days else some) << 7 * (day - 1) for day in DAY.every)
    return sum(month_bits % (1 << 7 * DAYS_IN_MONTH[month]) << 7 * 31 * (month - 1) for month in months)
