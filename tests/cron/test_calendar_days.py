"""L, LW, 5L and 1#2, which only a cron with a zone has."""

from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest
from cronsim import CronSim

from pulumi_takoform.cron.api import CronError, describe, describe_stored, read, read_portable, read_stored
from pulumi_takoform.cron.timeline import timeline

START, END = datetime(2027, 1, 1, tzinfo=UTC), datetime(2055, 1, 1, tzinfo=UTC)
MINUTE = timedelta(minutes=1)
WEEKDAY_FORMS = [f"{weekday}{which}" for weekday in range(8) for which in ("L", "#1", "#2", "#3", "#4", "#5")]
EVERY_CALENDAR_DAY = ["30 18 L * *", "30 18 LW * *", *(f"30 18 * * {weekday}" for weekday in WEEKDAY_FORMS)]


def in_utc(text):
    return read(text, timezone="UTC")


@pytest.mark.parametrize("text", [*EVERY_CALENDAR_DAY, "0 0,23 L 2 *", "0 0 LW */3 *", "0 0 * 2 1#5"])
def test_a_calendar_day_matches_as_in_cronsim_for_28_years(text):
    cron = in_utc(text)
    expected = list(takewhile(lambda match: match < END, CronSim(text, START - MINUTE)))
    assert expected
    assert cron.next_matches(START - MINUTE, len(expected)) == expected
    assert [cron.previous_match(match) for match in [*expected[1:], END]] == expected
    assert cron.calendar.bit_count() == len({match.date() for match in expected})


@pytest.mark.parametrize(
    ("text", "zone", "times"),
    [
        # London's clock skips from 01:00 on the last Sunday of March, and repeats that hour on the last of October.
        ("0,30 1 * 3 SUNL", "Europe/London", ["03-28 01:00"]),
        ("30 1 * 10 SUNL", "Europe/London", ["10-31 00:30"]),
        ("30 1 L 10 *", "Europe/London", ["10-31 00:30"]),
        ("30 2 * 3 SUN#2", "America/New_York", ["03-14 07:00"]),
        ("30 1 * 11 SUN#1", "America/New_York", ["11-07 05:30"]),
        ("0 0 * 4 FRIL", "Africa/Cairo", ["04-29 22:00"]),  # That day starts at 01:00.
        ("0 8 L 2 *", "Asia/Tokyo", ["02-27 23:00"]),  # The day is the zone's, not UTC's.
    ],
)
def test_a_fixed_time_fires_once_on_the_zones_day(text, zone, times):
    cron, end = read(text, timezone=zone), START.replace(year=2028)
    matches = [match for match in cron.next_matches(START, 3) if match < end]
    assert [f"{match:%m-%d %H:%M}" for match in matches] == times
    assert timeline(cron, START, end) == sum(1 << (match - START) // MINUTE for match in matches)


@pytest.mark.parametrize(("month", "hours"), [(3, 23), (10, 25)])
def test_an_hourly_cron_follows_the_clock_on_its_calendar_day(month, hours):
    matches = read(f"30 * * {month} SUNL", timezone="Europe/London").next_matches(START, 30)
    assert sum(match.year == 2027 for match in matches) == hours


@pytest.mark.parametrize(
    ("text", "portable", "words"),
    [
        ("0 18 l * *", "0 18 L * *", "At 18:00 UTC on the last day of every month"),
        ("0 18 LW * *", "0 18 LW * *", "At 18:00 UTC on the last weekday of every month"),
        ("0 18 * * friL", "0 18 * * 5L", "At 18:00 UTC on the last Friday of every month"),
        ("0 18 * * 7L", "0 18 * * 0L", "At 18:00 UTC on the last Sunday of every month"),
        ("0 9 * * Monday#2", "0 9 * * 1#2", "At 09:00 UTC on the second Monday of every month"),
        ("0 9 * * WED#5", "0 9 * * 3#5", "At 09:00 UTC on the fifth Wednesday of every month that has one"),
        ("0 9 * FEB 1#5", "0 9 * 2 1#5", "At 09:00 UTC on the fifth Monday of February when there is one"),
        ("0 9 LW JUN,DEC *", "0 9 LW 6,12 *", "At 09:00 UTC on the last weekday of June and December"),
        ("*/15 * L * *", "*/15 * L * *", "Every 15 minutes, on the last day of every month, UTC"),
    ],
)
def test_its_words_and_what_the_host_is_sent(text, portable, words):
    cron = in_utc(text)
    assert cron.portable == portable
    assert describe(cron) == words
    assert read_stored(portable, "UTC") == cron
    assert read_portable(portable, calendar_days=True).portable == portable


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("0 0 L 1 *", "0 0 31 1 *", True),
        ("0 0 L 2 *", "0 0 29 2 *", False),
        ("0 0 L 2 *", "0 0 28,29 2 *", False),
        ("0 0 * * 1#4", "0 0 * * 1L", False),
        ("0 0 LW * *", "0 0 * * 1-5", False),
    ],
)
def test_two_crons_are_the_same_only_if_their_days_are(one, other, same):
    assert in_utc(one).same_as(in_utc(other)) is same


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 0 L * 1", "the other day field must be *"),
        ("0 0 L * 0-6", "the other day field must be *"),
        ("0 0 */2 * 5L", "the other day field must be *"),
        ("0 0 L * 5L", "the other day field must be *"),
        ("0 0 L * ?", "For any day, write *"),
        ("0 0 15,L * *", "declare one trigger for each"),
        ("0 0 * * 1#1,1#3", "declare one trigger for each"),
        ("0 0 15W * *", '"15W" is no day-of-month'),
        ("0 0 L-2 * *", '"L-2" is no day-of-month'),
        ("0 0 * * L", '"L" is no day-of-week'),
        ("0 0 * * 1#6", "#1 to #5"),
        ("0 0 * * 1#0", "#1 to #5"),
        ("0 0 * * 8L", "0 to 7"),
        ("0 L * * *", "is no hour"),
    ],
)
def test_what_is_refused(text, words):
    with pytest.raises(CronError) as refusal:
        in_utc(text)
    assert words in str(refusal.value)


@pytest.mark.parametrize("text", ["0 0 L * *", "0 0 LW * *", "0 0 * * 5L", "0 0 * * 1#2"])
def test_a_cron_with_no_zone_has_no_calendar_days(text):
    for parse in (read, lambda text: read(text, "standard"), read_portable):
        with pytest.raises(CronError, match="only a TimezoneSchedule takes them"):
            parse(text)
    assert describe_stored(text) == "A schedule that hosts read differently"
