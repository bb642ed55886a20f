import os
import subprocess
import sys
from bisect import bisect_left, bisect_right
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from zoneinfo import ZoneInfo

import pytest

from pulumi_takoform.cron.api import CronError, check_zone, read
from pulumi_takoform.cron.timeline import timeline

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
NAMES = files("tzdata").joinpath("zones").read_text().split()


def zone_named(name):
    with files("tzdata").joinpath("zoneinfo", *name.split("/")).open("rb") as file:
        return ZoneInfo.from_file(file)


def changes_in(year, zone):
    """Each instant at which the offset changes, with the offsets before and after."""

    def offset(moment):
        return moment.astimezone(zone).utcoffset()

    for day in (datetime(year, 1, 1, tzinfo=UTC) + n * DAY for n in range(365)):
        if (before := offset(day)) != (after := offset(day + DAY)):
            yield next(day + n * MINUTE for n in range(1441) if offset(day + n * MINUTE) == after), before, after


def watch_the_clock(cron, zone, start, minutes):
    """The rules for clock changes, as someone who looks at the clock each minute would follow them."""

    def fits(clock):
        return clock.minute in cron.minutes and clock.hour in cron.hours and clock.day in cron.days

    latest = (start - MINUTE).astimezone(zone).replace(tzinfo=None)
    for moment in (start + n * MINUTE for n in range(minutes)):
        clock = moment.astimezone(zone).replace(tzinfo=None)
        newly_passed = [latest + (n + 1) * MINUTE for n in range((clock - latest) // MINUTE)]
        latest = max(latest, clock)
        if any(map(fits, [clock] if len(cron.hours) == 24 else newly_passed)):
            yield moment


def assert_agrees_around(change, name, hours=4):
    zone = zone_named(name)
    last, first = ((change - n * MINUTE).astimezone(zone) for n in (1, 0))
    start, minutes = change - 60 * hours * MINUTE, 120 * hours
    around = ",".join(str((last.hour + n) % 24) for n in (-1, 0, 1, 2))
    fixed = [f"30 {(last.hour + n) % 24} * * *" for n in (0, 1)]
    for text in [*fixed, f"*/20 {around} * * *", "*/20 0-22 * * *", "15,45 * * * *", f"0 * {first.day} * *"]:
        cron = read(text, timezone=name)
        expected = list(watch_the_clock(cron, zone, start, minutes))
        assert timeline(cron, start, start + minutes * MINUTE) == sum(1 << (at - start) // MINUTE for at in expected)
        for moment in (start + n * MINUTE for n in range(0, minutes, 5)):
            if (later := bisect_right(expected, moment)) < len(expected):
                assert cron.next_match(moment) == expected[later], (name, text, moment)
            else:
                assert cron.next_match(moment) >= start + minutes * MINUTE, (name, text, moment)
            if earlier := bisect_left(expected, moment):
                assert cron.previous_match(moment) == expected[earlier - 1], (name, text, moment)
            else:
                assert cron.previous_match(moment) < start, (name, text, moment)


@pytest.mark.slow
def test_every_clock_change_of_2027_in_every_zone():
    """Zones that make the same change at the same instant are tried once, under a name that is accepted."""
    refused = {"CET", "EET", "MET", "WET"}
    changes = {name: list(changes_in(2027, zone_named(name))) for name in NAMES}
    distinct = {change: name for name in sorted(changes.keys() - refused) for change in changes[name]}
    assert distinct.keys() == {change for found in changes.values() for change in found}
    assert len(distinct) > 30
    for (change, _, _), name in distinct.items():
        assert_agrees_around(change, name)


def test_a_whole_day_that_is_skipped():
    assert_agrees_around(datetime(2011, 12, 30, 10, tzinfo=UTC), "Pacific/Apia")


@pytest.mark.parametrize(
    ("text", "start", "times"),
    [
        ("30 1 * * *", "2027-03-28", ["03-28 01:00", "03-29 00:30"]),
        ("0,30 1,2 * * *", "2027-03-28", ["03-28 01:00", "03-28 01:30", "03-29 00:00"]),
        ("30 1 * * *", "2027-10-31", ["10-31 00:30", "11-01 01:30"]),
        ("30 * * * *", "2027-10-31", ["10-31 00:30", "10-31 01:30", "10-31 02:30"]),
        ("0 0 30 2 *", "2027-01-01", []),
    ],
)
def test_london(text, start, times):
    matches = read(text, timezone="Europe/London").next_matches(datetime.fromisoformat(f"{start}T00:00Z"), 3)
    assert [f"{match:%m-%d %H:%M}" for match in matches][: len(times) or None] == times


@pytest.mark.parametrize("name", ["UTC", "Etc/UTC", "Europe/Kyiv", "Asia/Calcutta", "US/Eastern", "Japan"])
def test_names_that_are_accepted(name):
    assert check_zone(name) == name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Europe/Londno", 'Nearest: "Europe/London"'),
        ("europe/london", 'Nearest: "Europe/London".'),
        ("Europe/London\n", 'Nearest: "Europe/London".'),
        ("New York", 'Nearest: "America/New_York".'),
        ("Europe/Tokyo", 'Nearest: "Asia/Tokyo".'),
        ("EST", "America/New_York"),
        ("pst", "America/Los_Angeles"),
        ("GMT", "Europe/London"),
        *((offset, "fixed offset") for offset in ("+02:00", "UTC-5", "Etc/GMT+5")),
        *((odd, "no such zone") for odd in ("", "Factory", "Europe", "../zones", "tzdata.zi", "\x00\x1b", "a" * 10**6)),
    ],
    ids=lambda value: ascii(value[:16]),
)
def test_names_that_are_refused(name, words):
    with pytest.raises(CronError) as refusal:
        read("0 9 * * *", timezone=name)
    assert words in str(refusal.value)
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 300


def test_the_machines_own_rules_are_not_used(tmp_path):
    (tmp_path / "Asia").mkdir()
    (tmp_path / "Asia" / "Tokyo").write_bytes(files("tzdata").joinpath("zoneinfo", "UTC").read_bytes())
    program = (
        "from datetime import datetime; from pulumi_takoform.cron.api import read;"
        "print(read('0 9 * * *', timezone='Asia/Tokyo').next_match(datetime.now()).hour)"
    )
    shown = subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONTZPATH": str(tmp_path)})
    assert int(shown) == 0
