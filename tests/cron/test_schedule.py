from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.grammar import parse
from pulumi_takoform.cron.schedule import Cron
from pulumi_takoform.cron.words import describe

crons = st.builds(
    Cron,
    st.integers(0, 59),
    st.integers(0, 23),
    st.none() | st.integers(1, 31) | st.integers(28, 31),
    st.none() | st.integers(1, 12) | st.just(2),
    st.none() | st.integers(0, 6),
)
zones = st.sampled_from([UTC, timezone(timedelta(hours=13)), timezone(timedelta(hours=-9, minutes=-30))])
moments = st.datetimes(datetime(2020, 1, 1), datetime(2104, 1, 1), timezones=zones)  # noqa: DTZ001 (bounds are naive)


def search(cron, start, direction=1, days=9 * 366):
    """Every match from `start`, found by trying each day."""
    first = start.astimezone(UTC).replace(hour=cron.hour, minute=cron.minute, second=0, microsecond=0)
    for offset in range(days):
        moment = first + timedelta(days=offset * direction)
        by_day, by_weekday = moment.day == cron.day, int(moment.strftime("%w")) == cron.weekday
        day_fits = by_day or by_weekday or (cron.day is None and cron.weekday is None)
        if day_fits and cron.month in (None, moment.month) and (moment - start).total_seconds() * direction > 0:
            yield moment


@settings(max_examples=400)
@given(crons, moments)
@example(Cron(0, 0, 29, 2), datetime(2096, 2, 29, tzinfo=UTC))
@example(Cron(0, 0, 30, 2, 1), datetime(2027, 1, 1, tzinfo=UTC))
@example(Cron(0, 3), datetime(2027, 1, 1, 2, 59, 59, 999_999, tzinfo=UTC))
def test_matches_agree_with_a_day_by_day_search(cron, start):
    assert cron.next_match(start) == next(search(cron, start), None)
    assert cron.previous_match(start) == next(search(cron, start, -1), None)


@settings(max_examples=40)
@given(crons, crons)
def test_two_crons_share_days_exactly_when_the_calendar_says_so(one, other):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    ones, others = ({m.date() for m in search(cron, start, days=29 * 366)} - {start.date()} for cron in (one, other))
    assert bool(one.days & other.days) == bool(ones & others)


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
def test_words(cron, words):
    assert describe(parse(cron)) == words
