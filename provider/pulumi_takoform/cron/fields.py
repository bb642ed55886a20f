"""The five fields of a cron expression."""

from dataclasses import dataclass

# Not from `calendar`, whose names follow the machine's locale.
WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


@dataclass(frozen=True)
class Field:
    name: str
    low: int
    high: int
    takes_star: bool
    names: tuple[str, ...] = ()

    @property
    def rule(self) -> str:
        low = f"{self.low} ({self.names[0]})" if self.names else self.low
        return f"{self.name} must be {'* or ' if self.takes_star else ''}one number from {low} to {self.high}"

    def literals(self) -> dict[str, int | None]:
        """Every text that the closed grammar takes in this field, and its value."""
        star: dict[str, int | None] = {"*": None} if self.takes_star else {}
        return star | {str(value): value for value in range(self.low, self.high + 1)}


MINUTE = Field("minute", 0, 59, takes_star=False)
HOUR = Field("hour", 0, 23, takes_star=False)
DAY = Field("day-of-month", 1, 31, takes_star=True)
MONTH = Field("month", 1, 12, takes_star=True, names=MONTHS)
WEEKDAY = Field("day-of-week", 0, 6, takes_star=True, names=WEEKDAYS)
FIELDS = (MINUTE, HOUR, DAY, MONTH, WEEKDAY)
