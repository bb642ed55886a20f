import re
from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest
from cronsim import CronSim
from hypothesis import given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.api import CronError, describe, describe_stored, read_portable
from tests.support.crons import REAL, standard

START, END = datetime(2027, 1, 1, tzinfo=UTC), datetime(2031, 1, 1, tzinfo=UTC)
JUST_BEFORE = timedelta(seconds=1)


@pytest.mark.parametrize("text", REAL)
@pytest.mark.slow
def test_a_real_cron_matches_as_in_cronsim_for_four_years(text):
    """Every match; but for a cron with more than four a day, every match of one day and the first of each other day."""
    cron = standard(text)
    assert read_portable(cron.portable) == cron
    frequent = len(cron.minutes) * len(cron.hours) > 4
    end = START + timedelta(days=1) if frequent else END
    expected = list(takewhile(lambda match: match < end, CronSim(text, START - JUST_BEFORE)))
    assert cron.next_matches(START - JUST_BEFORE, len(expected)) == expected
    assert [cron.previous_match(match) for match in [*expected[1:], end]] == expected
    for day in range((END - START).days if frequent else 0):
        eve = START + timedelta(days=day) - JUST_BEFORE
        assert cron.next_match(eve) == next(CronSim(text, eve))


@pytest.mark.parametrize(
    ("text", "portable"),
    [
        (" 05\t03  * * *\r\n", "5 3 * * *"),
        ("0\u00a03 * * *", "0 3 * * *"),
        ("0 9 * jan-MAR Monday-fri", "0 9 * 1-3 1-5"),
        ("0 0 * * 5-7", "0 0 * * 0,5,6"),
        ("33 8/12 * * *", "33 8,20 * * *"),
        ("0,5,10,15,20,25,30,35,40,45,50,55 0-23 1-31 */1 *", "*/5 * * * *"),
        ("*/2,*/3 * * * *", "*/2,*/3 * * * *"),
        ("*/60 */24 * * *", "0 0 * * *"),
        ("0-5/10 * * * *", "0 * * * *"),
        ("*/45 * * * *", "0,45 * * * *"),
        ("0 0 */2 * *", "0 0 1-31/2 * *"),
        ("0 0 * * */2", "0 0 * * 0-6/2"),
        ("0 0 * * 1-7", "0 0 * * *"),
        ("0 0 1-31/2 * 1", "0 0 1-31/2 * 1"),
        ("@Weekly", "0 0 * * 0"),
        ("@annually", "0 0 1 1 *"),
    ],
)
def test_the_portable_form(text, portable):
    assert standard(text).portable == portable


@pytest.mark.parametrize(
    ("text", "why", "rewrites"),
    [
        ("0 0 */2 * 1", "starts with *", ["0 0 1-31/2 * 1", "0 0 * * 1"]),
        ("0 0 1 * 0-6", "whole range", ["0 0 * * *", "0 0 1 * *"]),
        ("0 0 */1 * MON", "whole range", ["0 0 * * *", "0 0 * * 1"]),
        ("*/90 * * * *", "larger than the minute field", ["0 * * * *", "0 */3 * * *", "30 1-22/3 * * *"]),
        ("*/120 * * * 1", "larger than the minute field", ["0 * * * 1", "0 */2 * * 1"]),
        ("0 */48 * * *", "larger than the hour field", ["0 0 * * *"]),
        ("0 22-2 * * *", "backwards", ["0 0-2,22,23 * * *", "0 2-22 * * *"]),
        ("0 0 * * FRI-MON", "backwards", ["0 0 * * 0,1,5,6", "0 0 * * 1-5"]),
        ("0 0 * * MON-SUN", "backwards", ["0 0 * * *", "0 0 * * 0,1"]),
        ("0 9 * * 1\u20135", "EN DASH", ["0 9 * * 1-5"]),
        ("0 9 * * \u202e1-5", "RIGHT-TO-LEFT", ["0 9 * * 1-5"]),
        ("'0 9 * * *'", "quotes", ["0 9 * * *"]),
        ("0 9 * *", "it has 4", []),
        ("@fortnightly", "no known macro", []),
        ("*/0 * * * *", "is no minute", []),
        ("1,,2 * * * *", "is no minute", []),
        ("60 * * * *", "0 to 59", []),
        ("0 0 12 * * ?", "Quartz", []),
        ("TZ=Asia/Tokyo 0 3 * * *", "TimezoneSchedule", []),
        ("0-" + "9" * 490 + " * * * *", "is no minute", []),
        ("*/" + "9" * 490 + " * * * *", "larger", []),
        ("1," * 100_000, "the limit is 512", []),
    ],
    ids=lambda value: ascii(value[:24]) if isinstance(value, str) else "",
)
def test_a_refusal_gives_each_reading_a_rewrite_that_is_accepted(text, why, rewrites):
    with pytest.raises(CronError) as refusal:
        standard(text)
    reason, _, advice = str(refusal.value).partition("\n")
    assert why in reason
    assert len(str(refusal.value)) < 1000
    if rewrites:
        assert re.findall(r'"(.*?)"', advice) == rewrites
        assert all(map(standard, rewrites))


@settings(max_examples=400)
@given(st.lists(st.text("0127*/,-#lw\x00\x1b\u00b2\u0663\ud800", min_size=1, max_size=4), min_size=5, max_size=5))
def test_crafted_text_is_read_or_refused_in_printable_words(fields):
    for text in (" ".join(fields), f"{fields[0]} * * * *", f"* * * * {fields[0]}"):
        try:
            said = describe(standard(text))
        except CronError as refusal:
            said = str(refusal).replace("\n", "")
        assert (said + describe_stored(text)).isprintable()
