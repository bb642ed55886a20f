"""Recognise other cron dialects. Their fields mean other things, so they are refused. `translation` rewrites some."""

import re

_WEEKDAY_NUMBERING = "numbers weekdays from 1 (Sunday) to 7, where this grammar has 0 (Sunday) to 6"

# Each pattern with its explanation. The first that matches is used.
_DIALECTS = (
    (
        r"^cron\s*\(",
        f"This is AWS EventBridge's cron(...), which adds a year field, uses ? and {_WEEKDAY_NUMBERING}.",
    ),
    (
        r"^(rate\s*\(|@every\b|every\s+\d+\s*[hms])",
        "This is an interval, as in AWS rate(...) or Go's @every. It counts from when it was started, "
        "and a cron has fixed times.",
    ),
    (r"^every\s", 'This is a schedule in words. Write five fields: "0 9 * * *" is 09:00 every day.'),
    (
        r"^(cron_)?tz=(etc/)?(utc|gmt)\s",
        "This has a time zone prefix. A WorkerCronTrigger is always in UTC, so leave the prefix out.",
    ),
    (
        r"^(cron_)?tz=",
        "This has a time zone prefix. Leave it out, and give the zone as the timezone of a TimezoneSchedule.",
    ),
    (r"^@reboot\b", "@reboot runs when a machine starts, not at a time."),
    (
        r"^([\w*?,/#-]+ ){5}([\d*?]|sun|mon|tue|wed|thu|fri|sat)\S*( [\d*]\S*)?$",
        "Six or seven fields are another dialect: Spring and Quartz put seconds first, and AWS puts a year last. "
        "Dropping the wrong field gives a valid but different schedule.",
    ),
    (
        r"^([\w*,/-]+ ){5}\S",
        "Something follows the five fields, such as a crontab's command or a time zone. Give the five fields alone; "
        "a zone is the timezone of a TimezoneSchedule.",
    ),
    (r"(^| )h([ (/]|$)", "H is Jenkins's hashed value, which depends on the job's name. Pick a number."),
    (r"(^| )\?( |$)", f"? comes from Quartz, which {_WEEKDAY_NUMBERING}. For any day, write *."),
)


def other_dialect(text: str) -> str | None:
    """Explain which other dialect `text` is in, or return None. Its fields must be separated by single spaces."""
    return next((words for pattern, words in _DIALECTS if re.search(pattern, text, re.IGNORECASE)), None)
