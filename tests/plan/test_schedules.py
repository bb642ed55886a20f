"""The rules for wider schedules, for a worker's times as a whole, and for adoptions."""

from datetime import UTC, datetime
from itertools import zip_longest

import pytest

from pulumi_takoform import equivalent_crons
from pulumi_takoform.cron.api import read
from pulumi_takoform.cron.timeline import timeline
from tests.plan.plans import UNKNOWN, check, found, plan_of, shown, trigger


def rules(*steps):
    return sorted(finding["rule"] for finding in check(plan_of(*steps))["findings"])


def by_position(before, after):
    """The closed triggers of two schedules, named by their place in the list."""
    sides = ([{"cron": cron} for cron in equivalent_crons(text)] if text else [] for text in (before, after))
    return [trigger(f"t{n}", old, new) for n, (old, new) in enumerate(zip_longest(*sides))]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("0 6,18 * * *", "0 6,9,18 * * *", []),
        ("0 6,9,18 * * *", "0 6,18 * * *", []),
        ("0 * * * *", "0 */2 * * *", []),
        ("0 6,18 * * *", "0 6,9 * * *", ["run-skipped"]),
        ("0 6,9 * * *", "0 6,18 * * *", ["run-repeated"]),
        ("0 23 * * 1-5", "0 5 * * 1-5", ["run-skipped"]),
        ("0 9 * * 1-5", "0 9 * * 2-6", ["run-repeated"]),
        ("0 23 * * 4-6", "0 5 * * 4", []),
        ("0 9 * * 1", "0 9 * * 1-5", ["frequency-jump"]),
        ("0 9 * * 1-5", "0 9 * * 1", ["frequency-drop"]),
        ("0 9 * * 1-4", "0 9 * * 1", []),
        ("0 3 1 6 *", "0 3 2 1 *", ["run-skipped"]),
        (None, "0 13 25-31,1-5 * *", []),
        (None, "0 13 28,31 * *", []),
        (None, "0 13 31 1,3 *", []),
    ],
)
def test_a_worker_is_judged_alike_whether_its_times_are_one_trigger_or_many(before, after, expected):
    assert rules(*by_position(before, after)) == rules(trigger("one", before, after)) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected", "words"),
    [
        ("0 23 * * *", "0 5 * * *", "run-skipped", "no run today, where the old times give 1 and the new 1"),
        ("0 23 * * *", "0 5 * * *", "run-skipped", "Wed 2027-01-13 23:00 UTC is dropped. Apply it after that time"),
        (
            "0 1,2 * * *",
            "0 14,15 * * *",
            "run-repeated",
            "14:00 UTC is extra. To avoid it, apply after Wed 2027-01-13 15",
        ),
        ("0 22 * * * in Asia/Tokyo", "0 8 * * * in Asia/Tokyo", "run-skipped", "13:00 UTC (Wed 22:00 local)"),
        ("0 8 * * * in Asia/Tokyo", "0 10 * * * in Asia/Tokyo", None, ""),  # Both are past, on different UTC days.
        ("0 9 * * * in Europe/London", "0 9 * * * in America/New_York", "run-repeated", "2 runs today"),
        ("0 * * * *", "*/6 * * * *", "frequency-jump", "10 times as often: from 730 to 7,305 runs a month"),
        ("0 * * * *", "0-4 * * * *", "frequency-jump", "5 times as often"),
        ("0 * * * *", "0-3 * * * *", None, ""),
        ("0-4 * * * *", "0 * * * *", "frequency-drop", "1/5 as often"),
        ("0-3 * * * *", "0 * * * *", None, ""),
        ("*/5 * * * *", "0 5 * * *", "frequency-drop", "1/288 as often: from 8,766 to 30 runs a month"),
        ("0 3 1 * *", "0 3 1 1 *", "frequency-drop", "from 1 to 0.083 runs"),
        ("0 3 * * *", "* 3 * * *", "frequency-jump", "60 times in that hour"),
        ("0 3 1 * * in Asia/Tokyo", "0 3 * * * in Asia/Tokyo", "frequency-jump", "30 times"),
        ({"cron": "0 3 1 * *"}, {"cron": "0 3 * * *"}, "frequency-jump", "30 times as often"),
        ("0 0 30 2 *", "* * * * *", None, ""),
        (None, "* 3 * * *", "frequency-jump", "60 times in that hour"),
        (None, "0-59 3 * * *", None, ""),
        (None, "* 3,4 * * *", "frequency-jump", "60 times in each of those hours"),
        (None, "* */4 * * *", "frequency-jump", "60 times in each of those hours"),
        (None, "* 9-17/2 * * *", "frequency-jump", "60 times in each of those hours"),
        (None, "0-59 */4 * * *", None, ""),
        (None, "* 9-11,14-17 * * *", None, ""),
        (None, "* */1 * * *", None, ""),
        (None, "*/45 * * * *", "uneven-step", "at :00 and :45"),
        (None, "0 0-23/5 * * *", "uneven-step", "hour field"),
        (None, "0 0 */2 * *", "uneven-step", "each month"),
        (None, "*/15 8/12 * */3 */7", None, ""),
        (None, "0 9-17/5 * * *", None, ""),
        (None, "30 1 * * * in Europe/London", "clock-change", "On 2027-03-28 the clock in Europe/London skips 01:30"),
        (None, "30 1 * * * in Europe/London", "clock-change", "first time only, Sun 2027-10-31 00:30 UTC"),
        (None, "30 1 * * 1-5 in Europe/London", None, ""),
        (None, "0 2 * * * in Europe/London", None, ""),
        (None, "30 * * * * in Europe/London", None, ""),
        (None, "0 0 30,31 * *", "skips-months", "Day 30 does not come in February."),
        (None, "0 0 29 1-3 *", "skips-months", "except in a leap year"),
        (None, "0 0 * * 1#5 in UTC", "skips-months", "no fifth Monday. For the last one, write 1L"),
        (None, "*/15 9 LW * * in UTC", None, ""),
        ("0 18 28-31 * * in UTC", "0 18 L * * in UTC", None, ""),
        ("0 18 L * * in UTC", "0 18 * * * in UTC", "frequency-jump", "from 1 to 30 runs a month"),
        ("0 18 * * 1-5 in UTC", "0 18 LW * * in UTC", "frequency-drop", "from 22 to 1 runs a month"),
        ("0 9 * * 1#1 in UTC", "0 9 * * 1#3 in UTC", "run-repeated", "2 runs this month"),
        ("0 9 L * * in UTC", "0 9 1 * * in UTC", "run-skipped", "no run this month"),
        (None, "30 1 * * SUNL in Europe/London", "clock-change", "On 2027-03-28"),
        (None, "0 0 31 2,4 *", "never-fires", "0 0 31 2,4 *"),
        (None, "0 0 1-7 * MON", "day-or-weekday", "every Monday"),
        (None, "0 9 * * * in [secret]", "unverified", "timezone is secret"),
        (None, {"cron": "0 9 * * *", "gate": UNKNOWN}, "unverified", "handler is unverified"),
    ],
)
def test_one_trigger(before, after, expected, words):
    findings = check(plan_of(trigger("job", before, after)))["findings"]
    assert [(f["rule"], words in f["message"]) for f in findings] == ([(expected, True)] if expected else [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("*/15 * * * *", "30 9 * * 1", ["duplicate"]),
        ("0 6 1 * *", "0 3 * * *", ["frequency-jump"]),
        ("*/15 * * * *", "5/15 * * * *", []),
        ("0 9 * * 1-5", "0 9 * * 6,7", []),
        ("0 9 * * * in Asia/Tokyo", "0 9 * * 1 in Asia/Tokyo", ["duplicate"]),
        ("0 8 * * *", "0 9 * * * in Europe/London", ["duplicate"]),  # In summer.
        ("0 9 * * *", "0 9 * * * in Asia/Tokyo", []),
        ("0 9 L * * in UTC", "0 9 LW * * in UTC", ["duplicate"]),
        ("0 9 28 2 * in UTC", "0 9 L 2 * in UTC", ["duplicate"]),
        ("0 9 30 1 * in UTC", "0 9 L 1 * in UTC", []),
        ("0 9 * * 1#4 in UTC", "0 9 * * 1L in UTC", ["duplicate"]),
        ("0 9 * * 1#1 in UTC", "0 9 * * 1#3 in UTC", []),
        ("0 9 * * 6L in UTC", "0 9 LW * * in UTC", []),
        ("0 9 28 * *", "0 9 L * * in Europe/London", ["duplicate"]),
        ("0 9 15 * *", "0 9 31 * *", []),
        ("0 8 15 * *", "0 9 31 * *", ["skips-months"]),
        ("0 9 15 * * in Asia/Tokyo", "0 9 31 * *", ["skips-months"]),
    ],
)
def test_a_new_trigger_beside_an_old_one(old, new, expected):
    report = check(plan_of(trigger("old", old, old), trigger("new", None, new)))
    assert found(report) == {(rule, "new") for rule in expected}
    assert all('This and "old"' in f["message"] for f in report["findings"] if f["rule"] == "duplicate")


def test_a_weekly_run_that_is_lost_beside_a_daily_edit():
    assert rules(trigger("daily", "0 3 * * *", "0 4 * * *"), trigger("weekly", "0 9 * * 5", "0 9 * * 1")) == [
        "run-skipped"
    ]


def test_an_edit_is_followed_to_a_renamed_worker():
    moved = trigger("job", {"cron": "0 23 * * *", "worker": "old"}, {"cron": "0 5 * * *"}) | {"op": "replace"}
    assert rules(moved) == ["run-skipped"]


def test_a_change_of_grammar_and_a_zone_are_shown():
    regrammared = trigger("a", {"cron": "0 9 * * 1"}, "0 9 * * MON") | {"op": "replace", "replaceReasons": ["grammar"]}
    plan = plan_of(regrammared, trigger("b", None, "0 9 * * * in Asia/Tokyo"))
    text = shown(plan)
    assert 'because its grammar changes from "closed" to "standard"' in text
    assert 'Asia/Tokyo time ("0 9 * * *"), 30 a month; next Thu 2027-01-14 00:00 UTC (Thu 09:00 local)' in text


@pytest.mark.parametrize(
    ("inputs", "before", "denial"),
    [
        ({"live_cron": "0 3 * * 1"}, "At 03:00 UTC every Monday", "change its schedule"),
        ({"live_cron": "00 3 1 1 *"}, "At 03:00 UTC on January 1", None),
        ({"live_cron": "0 3 1 1 *", "live_timezone": "Japan"}, "At 03:00 on January 1, Japan time", "change its"),
        ({"live_cron": "0 3 */2 * *"}, "A schedule that hosts read differently", "cannot be upheld"),
        ({"live_cron": "[secret]"}, "A schedule that is secret", "cannot be upheld"),
        ({"live_cron": UNKNOWN}, "A schedule that is not known until `up`", "cannot be upheld"),
        ({}, None, None),
    ],
)
def test_an_adoption_shows_the_live_schedule_and_is_an_update_if_it_changes_it(inputs, before, denial):
    plan = plan_of(trigger("job", None, {"cron": "0 3 1 1 *"}, adopt=True, **inputs))
    report = check(plan, "--deny", "update")
    [change] = report["changes"]
    assert change["action"] == "create"
    assert (change["before"] and change["before"]["schedule"]) == before
    assert [denial in f["message"] for f in report["findings"] if f["rule"] == "denied"] == [True] * bool(denial)
    assert not check(plan, "--deny", "create")["ok"]


def test_a_replacement_that_adopts_is_an_update_of_the_live_trigger():
    adopting = {"cron": "0 3 * * *", "name": "theirs", "adopt": True, "live_cron": "0 3 * * 1"}
    step = trigger("job", {"cron": "0 3 * * *"}, adopting) | {"op": "replace", "replaceReasons": ["name"]}
    [denial] = check(plan_of(step), "--deny", "update")["findings"]
    assert "every Monday" in denial["message"]


def test_inputs_that_only_the_provider_reads_are_found_under_their_own_key():
    flat = {"live_cron": "0 3 * * 1", "worker_uid": "one"}
    nested = trigger("job", None, "0 3 * * *", adopt=True, __takoform=flat)
    report = check(plan_of(nested), "--deny", "update")
    assert ("denied", "job") in found(report)
    assert report == check(plan_of(trigger("job", None, "0 3 * * *", adopt=True, **flat)), "--deny", "update")


def test_a_large_change_to_one_trigger_is_silent_if_its_http_worker_hardly_changes():
    assert rules(trigger("poll", "1/5 * * * *", "1/5 * * * *"), trigger("job", "0 6 1 * *", "0 6 * * *")) == []


def test_a_drop_is_put_down_to_the_trigger_that_loses_most():
    steps = trigger("a", "0 3 * * *", "0 4 * * *"), trigger("b", "1/5 * * * *", None), trigger("c", "0 5 * * *", None)
    assert found(check(plan_of(*steps))) == {("frequency-drop", "b")}


def test_a_worker_that_loses_its_last_trigger_is_no_drop():
    assert rules(trigger("job", "0 3 * * *", None)) == []


@pytest.mark.parametrize(
    "cron",
    ["0 0 29 2 *", "0 0 31 * *", "0 0 13 * 5", "*/20 9-17 * 3 MON-FRI", "0 0 30 2 *", "0 0 LW * *", "0 0 * * 1#5"],
)
def test_runs_a_month_are_the_average_of_the_real_matches(cron):
    matches = timeline(read(cron, timezone="UTC"), datetime(2027, 1, 1, tzinfo=UTC), datetime(2055, 1, 1, tzinfo=UTC))
    [change] = check(plan_of(trigger("job", None, f"{cron} in UTC")))["changes"]
    assert change["after"]["runs_per_month"] == pytest.approx(matches.bit_count() / (28 * 12))
