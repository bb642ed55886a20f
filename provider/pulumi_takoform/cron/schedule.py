"""A schedule, whichever grammar it was written in, and when it fires."""

from bisect import bisect_left, bisect_right
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, tzinfo
from functools import lru_cache
from itertools import islice, takewhile

from pulumi_takoform.cron.day_fields import fields_that_count
from pulumi_takoform.cron.fields import DAY, DAYS_IN_MONTH, FIELDS, HOUR, LAST, MONTH, WEEKDAY, Values
from pulumi_takoform.cron.spelling import spell
from pulumi_takoform.cron.zones import ClockChange, instants_of, offsets_at, rules_of

WINDOW_SECONDS = 60
CYCLE = range(2001, 2029)
"""28 years, after which dates fall on the same weekdays again. They have a month of every length and first weekday."""


@dataclass(frozen=True, slots=True)
class Cron:
    """A schedule: the values that each field matches, and the zone whose clock they refer to.

    Weekday 0 is Sunday. `day_fields` says how `days` and `weekdays` combine.
    """

    minutes: Values
    hours: Values
    days: Values = DAY.every
    months: Values = MONTH.every
    weekdays: Values = WEEKDAY.every
    zone: str | None = None
    """An IANA name, or None for UTC."""
    position: int | None = None
    """For a calendar day, which one of each month's `weekdays` matches: 1 to 5, or LAST. `days` is then every day."""

    @property
    def portable(self) -> str:
        """The text to send to a host. For a cron in the closed grammar, this is the text that was parsed."""
        values = (self.minutes, self.hours, self.days, self.months, self.weekdays)
        minute, hour, day, month, weekday = map(spell, FIELDS, values)
        if self.position and len(self.weekdays) == 1:
            weekday += "L" if self.position == LAST else f"#{self.position}"
        elif self.position:
            day, weekday = "LW" if self.by_weekday else "L", "*"
        return f"{minute} {hour} {day} {month} {weekday}"

    def __str__(self) -> str:
        return self.portable

    @property
    def by_day(self) -> bool:
        """Whether day-of-month is restricted."""
        return len(self.days) < 31

    @property
    def by_weekday(self) -> bool:
        """Whether day-of-week is restricted."""
        return len(self.weekdays) < 7

    @property
    def all_hours(self) -> bool:
        return self.hours == HOUR.every

    @property
    def day_never_comes(self) -> bool:
        """Whether none of its months has any of its days, as with February 30."""
        return self.days[0] > 29 and all(self.days[0] > DAYS_IN_MONTH[month] for month in self.months)

    @property
    def never_fires(self) -> bool:
        return self.day_never_comes and not self.by_weekday

    @property
    def calendar(self) -> int:
        """The days on which it fires, as one bit for each day of CYCLE. Two crons share a day if these intersect."""
        return _calendar(self.days, self.months, self.weekdays, self.position)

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
        """The first `count` matches strictly later than `after`, in UTC."""
        return list(islice(self._matches(after, forward=True), count))

    def _matches(self, start: datetime, *, forward: bool) -> Iterator[datetime]:
        """Yield the matches after `start`, or those before it, nearest first."""
        start = start.astimezone(UTC)
        if self.zone is None:
            yield from (wall for wall in self.wall_times(start, forward=forward) if wall != start)
            return
        while match := self._nearest_match(start, rules_of(self.zone), forward=forward):
            yield match
            start = match

    def _nearest_match(self, start: datetime, zone: tzinfo, *, forward: bool) -> datetime | None:
        """Find the first match after `start`, or the last before it, for a cron that has a zone."""
        # When the clock goes back, a later wall time can be an earlier instant. So if `start` is in the repeated
        # stretch, begin from whichever offset leaves no wall time out. Stop at the first wall time whose instants are
        # all on the wanted side of `start`, since no wall time beyond that one can be nearer.
        nearer = min if forward else max
        offset = nearer(offsets_at(start.astimezone(zone).replace(fold=0), zone))
        found: list[datetime] = []
        for wall in self.wall_times(start + offset, forward=forward):
            instants = self.instants(wall)
            wanted = [instant for instant in instants if (instant > start if forward else instant < start)]
            found += wanted
            if wanted and wanted == instants:
                break
        return nearer(found, default=None)

    def instants(self, wall: datetime) -> list[datetime]:
        """List the instants at which a matching wall time fires. A cron that matches every hour follows the clock."""
        return instants_of(wall, rules_of(self.zone), follows_clock=self.all_hours) if self.zone else [wall]

    def wall_times_in(self, change: ClockChange) -> Iterator[datetime]:
        """Yield the matching wall times that a clock change skips or repeats."""
        start, end = change.wall_span
        return takewhile(lambda wall: wall < end, self.wall_times(start))

    def wall_times(self, start: datetime, *, forward: bool = True) -> Iterator[datetime]:
        """Yield the matching wall times from `start` on, or back, ignoring clock changes. Their tzinfo is UTC."""
        first = start.date()
        for day in self.dates(first, forward=forward):
            for hour in _values_from(self.hours, start.hour if day == first else None, forward=forward):
                this_hour = day == first and hour == start.hour
                for minute in _values_from(self.minutes, start.minute if this_hour else None, forward=forward):
                    wall = datetime(day.year, day.month, day.day, hour, minute, tzinfo=UTC)
                    if not forward or wall >= start:
                        yield wall

    def dates(self, start: date, *, forward: bool = True) -> Iterator[date]:
        """Yield the matching dates from `start` on, or back. They are never more than 40 years apart."""
        if self.never_fires:
            return
        for year in range(start.year, MAXYEAR) if forward else range(start.year, MINYEAR, -1):
            for month in _values_from(self.months, start.month if year == start.year else None, forward=forward):
                days = _matching_days(_month_shape(year, month), self.days, self.weekdays, self.position)
                this_month = (year, month) == (start.year, start.month)
                for day in _values_from(days, start.day if this_month else None, forward=forward):
                    yield date(year, month, day)


def _values_from(values: Values, start: int | None, *, forward: bool) -> Values:
    """The values from `start` upwards, or downwards, in that order. With no `start`, all of them."""
    if start is None:
        return values if forward else values[::-1]
    return values[bisect_left(values, start) :] if forward else values[: bisect_right(values, start)][::-1]


_month_shape = lru_cache(maxsize=4096)(monthrange)
"""Give a month's first weekday, counted from Monday, and its length."""


@lru_cache(maxsize=4096)
def _matching_days(shape: tuple[int, int], days: Values, weekdays: Values, position: int | None) -> Values:
    days, weekdays = fields_that_count(days, weekdays)
    # Adding a day's number to a weekday that is counted from Monday gives that day's weekday counted from Sunday.
    first_weekday, length = shape
    matching = tuple(day for day in range(1, length + 1) if day in days or (first_weekday + day) % 7 in weekdays)
    if position is None:
        return matching
    return matching[-1:] if position == LAST else matching[position - 1 : position]


@lru_cache(maxsize=4096)
def _calendar(days: Values, months: Values, weekdays: Values, position: int | None) -> int:
    """Build `Cron.calendar`. Each month has four bytes."""
    shapes = [_month_shape(year, month) for year in CYCLE for month in MONTH.every]
    bits = {shape: sum(1 << day for day in _matching_days(shape, days, weekdays, position)) for shape in set(shapes)}
    each_month = (bits[shape] if index % 12 + 1 in months else 0 for index, shape in enumerate(shapes))
    return int.from_bytes(b"".join(month.to_bytes(4) for month in each_month))
