"""The portable form against models of upstream's three parsers. The parsers themselves are not run."""

import re
from itertools import product

import pytest
from cronsim import CronSim, CronSimError
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from pulumi_takoform.cron.api import (
    MAX_LENGTH,
    Comparison,
    Cron,
    CronError,
    compare,
    describe_stored,
    read,
    read_portable,
    read_stored,
)
from pulumi_takoform.cron.closed import PATTERN
from tests.cron.test_standard import START
from tests.support.crons import standard

RANGES = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)]
DAY_PAIRS = list(product(range(1, 32), range(7)))
# When each parser counts a day field as set, given its text and whether it covers its whole range.
READINGS = {
    "Terraform provider": lambda text, whole: not whole,
    "Takoserver": lambda text, whole: not text.startswith("*"),
    "v2 Form": lambda text, whole: text != "*",
}


def upstream_values(text, low, high):
    """Fails on whatever any of the parsers refuses."""
    values = set()
    for term in text.split(","):
        found = re.fullmatch(r"(?:\*|(0|[1-9]\d*)(?:-(0|[1-9]\d*))?)(?:/([1-9]\d*))?", term)
        first, last = (int(found[1]), int(found[2] or found[1])) if found[1] else (low, high)
        assert low <= first <= last <= high
        assert int(found[3] or 0) <= last - first
        values |= set(range(first, last + 1, int(found[3] or 1)))
    return values


def upstream_meaning(text, is_set):
    fields = text.split(" ")
    minutes, hours, days, months, weekdays = (upstream_values(f, *r) for f, r in zip(fields, RANGES, strict=True))
    by_day, by_weekday = is_set(fields[2], len(days) == 31), is_set(fields[4], len(weekdays) == 7)
    pairs = {
        (day, weekday)
        for day, weekday in DAY_PAIRS
        if (by_day and day in days) or (by_weekday and weekday in weekdays) or not (by_day or by_weekday)
    }
    return minutes, hours, months, pairs


def vixie_meaning(text):
    try:
        cron = CronSim(text, START)
    except CronSimError:  # A date that never comes.
        assume(False)
    weekdays, combine = {weekday % 7 for weekday in cron.weekdays}, all if cron.day_and else any
    pairs = {(day, weekday) for day, weekday in DAY_PAIRS if combine([day in cron.days, weekday in weekdays])}
    return cron.minutes, cron.hours, cron.months, pairs


def field(low, high, names=()):
    number = st.integers(low, high)
    value = number.map(str) | number.map("{:02}".format) | (st.sampled_from(names) if names else st.nothing())
    span = st.tuples(number, number).map(lambda ends: "{}-{}".format(*sorted(ends))) | st.just(f"{low}-{high}")
    step = st.builds("{}/{}".format, st.just("*") | span | number, st.integers(1, min(high, high - low + 1)))
    return st.just("*") | st.lists(value | span | step, min_size=1, max_size=3).map(",".join)


typed_crons = st.tuples(
    field(0, 59), field(0, 23), field(1, 31), field(1, 12, ["JAN", "dec"]), field(0, 7, ["SUN", "mon", "Sat"])
).map(" ".join)


@settings(max_examples=200)
@given(typed_crons)
@pytest.mark.slow
def test_every_parser_reads_the_portable_form_as_vixie_cron_reads_what_was_typed(text):
    try:
        cron = standard(text)
    except CronError:
        with pytest.raises(CronError, match="both day fields are set"):
            standard(text)
        assert "*" not in text.split()[2::2]
        return
    meant = vixie_meaning(text)
    for parser, is_set in READINGS.items():
        assert upstream_meaning(cron.portable, is_set) == meant, parser
    assert read_portable(cron.portable) == cron
    assert compare(cron.portable, cron) is Comparison.SAME


@settings(max_examples=150)
@given(field(1, 31), field(0, 6))
def test_a_hosts_text_has_a_meaning_only_if_every_parser_gives_it(days, weekdays):
    text = f"0 0 {days} * {weekdays}"
    try:
        meanings = [upstream_meaning(text, is_set) for is_set in READINGS.values()]
    except (AssertionError, TypeError):  # Some parser refuses it.
        with pytest.raises(CronError):
            read_portable(text)
    else:
        if cron := read_stored(text):
            assert meanings == [upstream_meaning(cron.portable, READINGS["v2 Form"])] * 3


@given(st.from_regex(re.compile(PATTERN), fullmatch=True))
def test_a_closed_cron_means_the_same_in_both_grammars_and_is_portable(text):
    assert standard(text) == read(text)
    assert read_portable(text) == read(text)
    assert read(text).portable == text


@settings(max_examples=40)
@given(st.tuples(*(st.sets(st.integers(low, high), min_size=(high - low) // 2) for low, high in RANGES)))
def test_any_values_have_a_portable_form_within_the_limit(fields):
    cron = Cron(*(tuple(sorted(values)) for values in fields))
    assert len(cron.portable) <= MAX_LENGTH
    assert read_portable(cron.portable) == cron


@pytest.mark.parametrize("text", ["0,5,10 0-23 1,2,3 1-12/1 1", "*/59 */1 * */11 *", "0 0 * * 1,1"])
def test_a_longer_portable_spelling_is_accepted(text):
    assert read_portable(text) == standard(text)


@pytest.mark.parametrize(
    "text",
    [
        *("05 3 * * *", "*/05 * * * *", "*/60 * * * *", "0-5/10 * * * *", "8/12 * * * *", "0  3 * * *", "0 3 * * *\n"),
        *("0 0 */2 * *", "0 0 1-31 * *", "0 0 * * 0-6", "0 0 * * */2", "0 0 * * 7", "0 0 * * MON", "@daily"),
    ],
)
def test_what_is_not_portable_is_refused_with_the_text_to_send(text):
    with pytest.raises(CronError, match=re.escape(f'Write "{standard(text).portable}"')):
        read_portable(text)


@pytest.mark.parametrize(
    ("stored", "typed", "result"),
    [
        ("*/5 * * * *", "*/5 * * * *", Comparison.SAME),
        ("0,30 9-11 * * 1,2,3", "*/30 9,10,11 * * MON-WED", Comparison.SAME),
        ("05 03 1-31 * *", "5 3 * * *", Comparison.SAME),
        ("0 0 30 2 1", "0 0 * 2 1", Comparison.SAME),
        ("*/10 * * * *", "*/5 * * * *", Comparison.DIFFERENT),
        ("0 0 1 * 1", "0 0 1 * *", Comparison.DIFFERENT),
        ("0 0 */2 * *", "0 0 */2 * *", Comparison.HOSTS_DIFFER),
        ("0 0 1 * 0-6", "0 0 * * *", Comparison.HOSTS_DIFFER),
        ("0 0 */1 * 1", "0 0 * * 1", Comparison.HOSTS_DIFFER),
        ("0 0 * * 7", "0 0 * * 0", Comparison.HOSTS_DIFFER),
        ("0 22-2 * * *", "0 0 * * *", Comparison.HOSTS_DIFFER),
        ("", "0 0 * * *", Comparison.HOSTS_DIFFER),
    ],
)
def test_a_hosts_text_against_a_schedule(stored, typed, result):
    assert compare(stored, standard(typed)) is result
    assert compare(stored, read(typed, timezone="Asia/Tokyo")) is result


def test_words_for_stored_text():
    assert describe_stored("0 9 * * *", "Asia/Tokyo") == "At 09:00 every day, Asia/Tokyo time"
    assert describe_stored("0 0 */2 * *") == "A schedule that hosts read differently"
    assert describe_stored("0 9 * * *", "Mars/Olympus") == "A schedule in an unknown time zone"
