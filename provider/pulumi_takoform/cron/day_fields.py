"""How day-of-month and day-of-week combine.

Here a field that covers its whole range does not count, and a date matches if it is in either field that does. Other
cron programs decide by a field's text instead, so some texts have no certain meaning.
"""

from pulumi_takoform.cron.fields import DAY, WEEKDAY, Values
from pulumi_takoform.cron.vixie import Part


def fields_that_count(days: Values, weekdays: Values, whole_month: Values = DAY.every) -> tuple[Values, Values]:
    """Empty a field that does not count, so that a date matches if it is in either. If neither does, keep the days."""
    if weekdays == WEEKDAY.every:
        return days, ()
    return () if days == whole_month else days, weekdays


def is_unset_in_vixie_cron(part: Part) -> bool:
    """Whether Vixie cron takes this day field for unset, as it does `*/2`. A date must then match both fields."""
    return part.text.startswith("*")


def is_disputed(part: Part) -> bool:
    """Whether cron programs disagree on if this day field counts, as they do for `*/2` and `1-31`."""
    return part.text != "*" and (is_unset_in_vixie_cron(part) or part.whole)
