"""The five fields of a cron expression."""

from dataclasses import dataclass
from functools import cached_property

# Not from `calendar`, whose names follow the machine's locale.
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# February counts with its leap day: a date is possible if any year has it.
DAYS_IN_MONTH = dict(enumerate((31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31), start=1))

LAST = -1
"""The position of a calendar day that is the last of its kind in a month. The others count from 1."""
MONDAY_TO_FRIDAY = (1, 2, 3, 4, 5)

Values = tuple[int, ...]
"""The numbers that a field matches, in ascending order."""


@dataclass(frozen=True, eq=False)
class Field:
    """A field's name and its range of values. `names` are the words for those values, starting at `low`."""

    name: str
    low: int
    high: int
    names: tuple[str, ...] = ()

    @cached_property
    def every(self) -> Values:
        """All the values of the field, which is what `*` matches."""
        return tuple(range(self.low, self.high + 1))


MINUTE = Field("minute", 0, 59)
HOUR = Field("hour", 0, 23)
DAY = Field("day-of-month", 1, 31)
MONTH = Field("month", 1, 12, MONTHS)
WEEKDAY = Field("day-of-week", 0, 6, WEEKDAYS)
FIELDS = (MINUTE, HOUR, DAY, MONTH, WEEKDAY)
