"""The rewrite that a refusal gives for another dialect."""

import re
from calendar import monthrange
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.api import CronError, read

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]
START = datetime(2027, 1, 1, tzinfo=UTC)
TWO_YEARS = [START + timedelta(days=n) for n in range(731)]


def refusal_of(text, timezone=None):
    with pytest.raises(CronError) as refusal:
        read(text, "standard", timezone)
    return refusal.value


def rewritten(text):
    """The cron that a user gets by following the refusal."""
    cron, timezone = refusal_of(text).rewrite
    return read(cron, "standard", timezone)


# AWS's rules, restated with nothing of the product's. They are from the Amazon EventBridge User Guide's page on cron
# and rate expressions, and its examples. AWS itself was not run. That page has L and W, and LW only by implication.


def aws_values(text, low, high, names=()):
    """A comma adds values, a dash is a range, * is all, and a/b is every bth from a. The hours 20-2 go round."""

    def value(word):
        return names.index(word) + 1 if word in names else int(word)

    values = set()
    for item in text.split(","):
        span, _, step = item.partition("/")
        first, _, last = span.partition("-")
        at = low if span == "*" else value(first)
        end = value(last) if last else high if step or span == "*" else at
        walked = [at]
        while walked[-1] != end:
            walked.append(walked[-1] + 1 if walked[-1] < high else low)
        values.update(walked[:: int(step or 1)])
    return values


def aws_runs_on(date, day, weekday):
    """One day field is ?. Weekdays are 1 (Sunday) to 7. L is the last day of the month or of the week, and 6L the
    month's last Friday. W asks for a weekday. 3#2 is the second Tuesday."""
    days_left = monthrange(date.year, date.month)[1] - date.day
    today = date.isoweekday() % 7 + 1
    if day == "L":
        return days_left == 0
    if day == "LW":
        return 2 <= today <= 6 and (days_left == 0 or (today == 6 and days_left <= 2))
    if weekday == "?":
        return date.day in aws_values(day, 1, 31)
    if weekday == "L":
        return today == 7
    if weekday.endswith("L"):
        return today in aws_values(weekday[:-1], 1, 7, WEEKDAYS) and days_left < 7
    which, _, nth = weekday.partition("#")
    return today in aws_values(which, 1, 7, WEEKDAYS) and (not nth or (date.day + 6) // 7 == int(nth))


def aws_field(low, high, names=(), steps=True):
    number = st.integers(low, high)
    value = number.map(str) | (st.sampled_from(names) if names else st.nothing())
    rising = st.tuples(number, number).map(lambda ends: f"{min(ends)}-{max(ends)}")
    stepped = st.builds("{}/{}".format, st.just("*") | number | rising, st.integers(1, high))
    item = value | st.builds("{}-{}".format, value, value) | (stepped if steps else st.nothing())
    return st.just("*") | st.lists(item, min_size=1, max_size=3).map(",".join)


one_weekday = st.sampled_from([*"1234567", *WEEKDAYS])
calendar_weekday = st.builds(str.__add__, one_weekday, st.sampled_from(["L", "#1", "#2", "#3", "#4", "#5"]))
day_fields = st.one_of(
    st.tuples(aws_field(1, 31), st.just("?")),
    st.tuples(st.just("?"), aws_field(1, 7, WEEKDAYS, steps=False)),
    st.tuples(st.just("?"), calendar_weekday),
    st.sampled_from([("L", "?"), ("LW", "?"), ("?", "L")]),
)


@settings(max_examples=100)
@given(aws_field(0, 59), aws_field(0, 23), day_fields, aws_field(1, 12, MONTHS))
@example("0/30", "20-2", ("?", "MON-FRI"), "*")
@example("15", "10", ("?", "6L"), "*")
@example("1/10", "*", ("?", "3#2"), "JAN,FEB,MAR")
@pytest.mark.slow
def test_the_rewrite_of_an_aws_cron_matches_the_instants_that_aws_gives(minute, hour, days, month):
    """Every match of the first day and of the last, and the first match of each day in two years."""
    cron = rewritten(f"cron({minute} {hour} {days[0]} {month} {days[1]} *)")
    months = aws_values(month, 1, 12, MONTHS)
    dates = [date for date in TWO_YEARS if date.month in months and aws_runs_on(date, *days)]
    times = sorted(timedelta(hours=h, minutes=m) for h in aws_values(hour, 0, 23) for m in aws_values(minute, 0, 59))
    ends_of_days = [START - timedelta(seconds=1), *(date + times[-1] for date in dates)]
    *firsts, beyond = map(cron.next_match, ends_of_days)
    assert firsts == [date + times[0] for date in dates]
    assert beyond is None or beyond.year > 2028
    for date in dates[:1] + dates[-1:]:
        assert cron.next_matches(date - timedelta(seconds=1), len(times)) == [date + time for time in times]


@pytest.mark.parametrize(("unit", "minutes", "most"), [("minutes", 1, 1500), ("hours", 60, 50), ("days", 1440, 8)])
def test_a_rate_is_rewritten_only_where_one_cron_keeps_its_interval(unit, minutes, most):
    for count in range(1, most):
        text, interval = f"rate({count} {unit})", count * minutes
        if 60 % interval == 0 or (interval % 60 == 0 and 1440 % interval == 0):
            matches = rewritten(text).next_matches(START, 2 * 1440 // interval + 1)
            assert {later - earlier for earlier, later in pairwise(matches)} == {timedelta(minutes=interval)}
            assert "phase is now fixed" in str(refusal_of(text))
        else:
            assert refusal_of(text).rewrite is None


@pytest.mark.parametrize(
    ("text", "cron", "timezone", "words"),
    [
        ("cron( 0 12 ? * 2 * )", "0 12 * * 1", None, 'schedule here is "0 12 * * 1" (At 12:00 every Monday)'),
        ("cron(0/10 * * * ? *)", "*/10 * * * *", None, 'with grammar="standard"'),
        ("cron(15 10 ? * 6L *)", "15 10 * * 5L", "UTC", 'in a TimezoneSchedule with timezone="UTC"'),
        ("rate(1 hour)", "0 * * * *", None, "phase is now fixed"),
        ("0 0 3 * * *", "0 3 * * *", None, "the first field is the seconds"),
        ("0 0 2 1 * ?", "0 2 1 * *", None, "seconds"),
        ("00 0/15 9-17 ? * MON-FRI", "*/15 9-17 * * 1-5", None, "seconds"),
        ("0 35 15 ? * MON *", "35 15 * * 1", None, "At 15:35 every Monday"),
        ("0 0 9 ? * MON#2", "0 9 * * 1#2", "UTC", "second Monday"),
        ("CRON_TZ=Asia/Tokyo 0 3 * * 0", "0 3 * * 0", "Asia/Tokyo", 'timezone="Asia/Tokyo"'),
        ("TZ=Asia/Tokyo @daily", "0 0 * * *", "Asia/Tokyo", 'timezone="Asia/Tokyo"'),
        ("CRON_TZ=Asia/Tokyo 0 30 4 * * *", "30 4 * * *", "Asia/Tokyo", "seconds"),
        ("CRON_TZ=UTC 0 0 * * *", "0 0 * * *", None, "schedule here is"),
        ("0 18 LW * *", "0 18 LW * *", "UTC", "last weekday"),
    ],
)
@pytest.mark.parametrize("grammar", ["closed", "standard"])
def test_a_refusal_gives_the_rewrite(grammar, text, cron, timezone, words):
    with pytest.raises(CronError, match=re.escape(words)) as refusal:
        read(text, grammar)
    assert refusal.value.rewrite == (cron, timezone)


@pytest.mark.parametrize(
    ("text", "timezone"),
    [
        ("cron(0 9 L * ? *)", "Europe/London"),
        ("CRON_TZ=Asia/Tokyo 0 9 L * *", "Asia/Tokyo"),
        ("CRON_TZ=Etc/UTC 0 9 L * *", "UTC"),
    ],
)
def test_a_rewrite_keeps_the_schedules_zone_unless_the_text_names_another(text, timezone):
    assert refusal_of(text, "Europe/London").rewrite == ("0 9 L * *", timezone)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("cron(0 9 * * ? 2027)", "fires in every year"),
        ("cron(0 9 * * ?)", "it has 5"),
        ("cron(0 9 * * * *)", "exactly one"),
        ("cron(0 9 ? * ? *)", "exactly one"),
        ("cron(0 9 ? * 0 *)", "weekdays 1 to 7"),
        ("cron(0 9 ? * 1/2 *)", "no step"),
        ("cron(0 9 3W * ? *)", '"3W"'),
        ("cron(0 22-2/3 * * ? *)", "goes round"),
        ("cron(61 9 * * ? *)", "is no minute"),
        ("rate(0 minutes)", "divide the hour"),
        ("0 0 9 * * 1", "Write the weekday's name"),
        ("0 0 9 ? * 2 *", "Write the weekday's name"),
        ("0 0 9 ? * MON 2027", "fires in every year"),
        ("0 0 9 1 * MON", "both day fields"),
        ("30 0 9 * * *", "Six or seven fields"),
        ("0 18 ? * MON-FRI *", "Six or seven fields"),  # AWS's, with no cron(...). Its 0 is a minute.
        ("0 12 * * ? *", "Six or seven fields"),
        ("0 3 * * * /usr/bin/backup", "command"),
        ("CRON_TZ=EST 0 9 * * *", "America/New_York"),
        ("CRON_TZ=Asia/Tokyo */90 * * * *", "step"),
    ],
)
def test_what_is_not_sure_to_match_has_no_rewrite(text, words):
    refusal = refusal_of(text)
    assert refusal.rewrite is None
    assert words in str(refusal)


@settings(max_examples=200)
@given(st.lists(st.text("0127*/,-#?lw\x1b\u00b2\u0663", min_size=1, max_size=3), min_size=2, max_size=2))
def test_crafted_text_is_refused_in_printable_words_and_any_rewrite_is_accepted(fields):
    for shape in ("cron(0 0 ? * {} *)", "cron({} 0 {} * ? *)", "rate({} hours)", "0 0 0 {} * {}", "TZ={} 0 0 {} * *"):
        refusal = refusal_of(shape.format(*fields))
        assert str(refusal).replace("\n", "").isprintable()
        if refusal.rewrite:
            read(refusal.rewrite.cron, "standard", refusal.rewrite.timezone)
