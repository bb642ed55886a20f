"""A schedule in the closed grammar, and when it fires."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from cronsim import CronSim

# February counts with its leap day: a date is possible if any year has it.
DAYS_IN_MONTH = dict(enumerate((31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), start=1))
WINDOW_SECONDS = 60

_DATES = [(month, day) for month, length in DAYS_IN_MONTH.items() for day in range(1, length + 1)]
_DATE_BITS = {date: 0b1111111 << 7 * index for index, date in enumerate(_DATES)}
_ALL_BITS = sum(_DATE_BITS.values())
_MONTH_BITS = {
    month: sum(_DATE_BITS[month, day] for day in range(1, DAYS_IN_MONTH[month] + 1)) for month in DAYS_IN_MONTH
}
_DAY_BITS = {day: sum(_DATE_BITS.get((month, day), 0) for month in DAYS_IN_MONTH) for day in range(1, 32)}
_WEEKDAY_BITS = {weekday: _ALL_BITS // 0b1111111 << weekday for weekday in range(7)}


@dataclass(frozen=True, slots=True)
class Cron:
    """One UTC time of day, on some days. None stands for `*`, and weekday 0 is Sunday."""

    minute: int
    hour: int
    day: int | None = None
    month: int | None = None
    weekday: int | None = None

    def __str__(self) -> str:
        fields = (self.minute, self.hour, self.day, self.month, self.weekday)
        return " ".join("*" if value is None else str(value) for value in fields)

    @property
    def day_never_comes(self) -> bool:
        return self.day is not None and self.month is not None and self.day > DAYS_IN_MONTH[self.month]

    @property
    def never_fires(self) -> bool:
        return self.day_never_comes and self.weekday is None

    @property
    def days(self) -> int:
        """The days on which it fires, as a bit for each date on each weekday. Every such pair comes in some year."""
        either = (0 if self.day is None else _DAY_BITS[self.day]) | (
            0 if self.weekday is None else _WEEKDAY_BITS[self.weekday]
        )
        return (either or _ALL_BITS) & (_ALL_BITS if self.month is None else _MONTH_BITS[self.month])

    def next_matches(self, after: datetime, count: int) -> list[datetime]:
        return list(islice(self._matches(after, reverse=False), count))

    def next_match(self, after: datetime) -> datetime | None:
        """The first match strictly later than `after`, or None if the date never comes."""
        return next(self._matches(after, reverse=False), None)

    def previous_match(self, before: datetime) -> datetime | None:
        """The last match strictly earlier than `before`."""
        return next(self._matches(before, reverse=True), None)

    def _matches(self, start: datetime, *, reverse: bool) -> Iterator[datetime]:
        if self.never_fires:  # Valid in this grammar, but an error to cronsim.
            return iter(())
        matches: Iterator[datetime] = CronSim(str(self), start.astimezone(UTC), reverse=reverse)
        return matches
