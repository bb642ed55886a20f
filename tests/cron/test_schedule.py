from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.api import describe, read
from pulumi_takoform.cron.timeline import ONE_MINUTE, timeline
from tests.support.crons import standard


def some(values):
    return st.lists(values, min_size=1, max_size=2).map(lambda picked: ",".join(map(str, picked)))


crons = st.builds(
    "{} {} {} {} {}".format,
    some(st.integers(0, 59)),
    some(st.integers(0, 23)),
    st.just("*") | some(st.integers(1, 31)) | some(st.integers(28, 31)),
    st.just("*") | some(st.integers(1, 12)) | st.just(2),
    st.just("*") | some(st.integers(0, 6)),
).map(standard)
zones = st.sampled_from([UTC, timezone(timedelta(hours=13)), timezone(timedelta(hours=-9, minutes=-30))])
moments = st.datetimes(datetime(2020, 1, 1), datetime(2104, 1, 1), timezones=zones)  # noqa: DTZ001 (bounds are naive)


def search(cron, start, direction=1, days=9 * 366):
    """Every match from `start`, found by trying each day."""
    first = start.astimezone(UTC).replace(second=0, microsecond=0)
    either_or_both = any if len(cron.days) < 31 and len(cron.weekdays) < 7 else all
    for offset in range(days):
        day = first + timedelta(days=offset * direction)
        if day.month in cron.months and either_or_both([day.day in cron.days, day.isoweekday() % 7 in cron.weekdays]):
            times = [day.replace(hour=hour, minute=minute) for hour in cron.hours for minute in cron.minutes]
            yield from (moment for moment in times[::direction] if (moment - start).total_seconds() * direction > 0)


@settings(max_examples=400)
@given(crons, moments)
@example(read("0 0 29 2 *"), datetime(2096, 2, 29, tzinfo=UTC))
@example(read("0 0 30 2 1"), datetime(2027, 1, 1, tzinfo=UTC))
@example(read("0 3 * * *"), datetime(2027, 1, 1, 2, 59, 59, 999_999, tzinfo=UTC))
@pytest.mark.slow
def test_matches_agree_with_a_day_by_day_search(cron, start):
    assert cron.next_match(start) == next(search(cron, start), None)
    assert cron.previous_match(start) == next(search(cron, start, -1), None)


@settings(max_examples=60)
@given(crons, moments, st.sampled_from([None, "Pacific/Kiritimati", "Australia/Lord_Howe", "America/Santiago"]))
def test_a_timeline_has_the_matches_of_its_year(cron, moment, zone):
    cron, start = replace(cron, zone=zone), moment.astimezone(UTC).replace(second=0, microsecond=0)
    end, expected, match = start + timedelta(days=365, minutes=7), 0, start - ONE_MINUTE
    while (match := cron.next_match(match)) and match < end:
        expected |= 1 << (match - start) // ONE_MINUTE
    assert hex(timeline(cron, start, end)) == hex(expected)


@settings(max_examples=20)
@given(crons, crons)
@pytest.mark.slow
def test_two_crons_share_days_exactly_when_the_calendar_says_so(one, other):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    ones, others = ({m.date() for m in search(cron, start, days=29 * 366)} - {start.date()} for cron in (one, other))
    assert bool(one.calendar & other.calendar) == bool(ones & others)


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("0 3 * * *", "At 03:00 UTC every day"),
        ("30 6 * * 1", "At 06:30 UTC every Monday"),
        ("0 22 * * 0", "At 22:00 UTC every Sunday"),
        ("5 4 * 3 *", "At 04:05 UTC every day in March"),
        ("0 0 1 * *", "At 00:00 UTC on day 1 of every month"),
        ("0 2 31 * *", "At 02:00 UTC on day 31 of every month that has one"),
        ("0 0 25 12 *", "At 00:00 UTC on December 25"),
        ("0 0 29 2 *", "At 00:00 UTC on February 29 in leap years"),
        ("30 0 1 * 1", "At 00:30 UTC on day 1 of every month, or every Monday"),
        ("0 0 1 7 5", "At 00:00 UTC on July 1, or every Friday in July"),
        ("0 0 30 2 *", "Never: February has no day 30"),
        ("0 0 30 2 1", "At 00:00 UTC every Monday in February (February has no day 30)"),
    ],
)
def test_a_closed_cron_has_the_same_words_in_both_grammars(cron, words):
    assert describe(read(cron)) == words
    assert describe(standard(cron)) == words


@pytest.mark.parametrize(
    ("cron", "words"),
    [
        ("* * * * *", "Every minute"),
        ("*/15 * * * *", "Every 15 minutes"),
        ("2/5 * * * *", "Every 5 minutes, starting at :02"),
        ("*/25 * * * *", "Every hour at :00, :25 and :50"),
        ("*/45 * * * *", "Every hour at :00 and :45"),
        ("5,35 * * * *", "Every hour at :05 and :35"),
        ("@hourly", "Every hour on the hour"),
        ("17 * * * 6,7", "Every hour at :17, every Saturday and Sunday, UTC"),
        ("0 */3 * * *", "Every 3 hours from 00:00 to 21:00 UTC"),
        ("0,30 5-22 * * *", "Every 30 minutes from 05:00 to 22:30 UTC"),
        ("* 3 * * *", "Every minute from 03:00 to 03:59 UTC"),
        ("*/15 0-5,22,23 * * *", "Every 15 minutes from 00:00 to 05:45 and from 22:00 to 23:45 UTC"),
        ("33 8/12 * * *", "At 08:33 and 20:33 UTC every day"),
        ("0,45 9-17,20 * * *", "At :00 and :45 past hours 09 to 17 and 20 UTC every day"),
        ("0 9 * * 1-5", "At 09:00 UTC, Monday to Friday"),
        ("0 9 * * 0-4", "At 09:00 UTC, Sunday to Thursday"),
        ("0 9 * 6-8 1,5", "At 09:00 UTC every Monday and Friday in June to August"),
        ("0 0 */2 * *", "At 00:00 UTC on odd days of every month"),
        ("0 0 1-7,15 * 1", "At 00:00 UTC on days 1 to 7 and 15 of every month, or every Monday"),
        ("0 0 1 */3 *", "At 00:00 UTC on day 1 of January, April, July and October"),
        ("0 0 31 2,4 *", "Never: February and April have no day 31"),
    ],
)
def test_words(cron, words):
    assert describe(standard(cron)) == words


@pytest.mark.parametrize(
    ("cron", "zone", "words"),
    [
        ("*/5 9-17 * * MON-FRI", "Europe/London", "Every 5 minutes from 09:00 to 17:55, Monday to Friday"),
        ("0 9 * * *", "Asia/Tokyo", "At 09:00 every day"),
        ("30 * * * *", "Asia/Kolkata", "Every hour at :30"),
    ],
)
def test_words_in_a_zone(cron, zone, words):
    assert describe(read(cron, timezone=zone)) == f"{words}, {zone} time"
