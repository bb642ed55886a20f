"""What the check says of endpoints and of paused triggers, beyond the table of edits."""

import pytest

from tests.plan.plans import UNKNOWN, check, endpoint, found, one_edit, plan_of, recorded, shown, trigger

DAILY, MONTHLY, POLL = "0 3 * * *", "0 3 1 * *", "1/15 * * * *"


@pytest.mark.parametrize(
    ("job", "others", "rule"),
    [
        ((MONTHLY, DAILY), [], "frequency-jump"),
        ((DAILY, MONTHLY), [], "frequency-drop"),
        ((MONTHLY, "0 3 1,15 * *"), [], None),
        (("0 9 * * 1", "0 9 * * 1-5"), [], "frequency-jump"),
        (("0 9 * * 1", "0 9 * * 1-5"), [("0 9 * * 2-5", None)], None),
        (("0 9 * * 1", "0 9 * * 1-5"), [("0 9 * * 2-6", "0 9 * * 6")], None),
        (("0 9 * * 1-5", "0 9 * * 1"), [(None, f"0 9 * * {day}") for day in (2, 3, 4, 5)], None),
        ((MONTHLY, DAILY), [("0 */3 * * *", None)], "frequency-jump"),
        ((MONTHLY, DAILY), [("0 3 2 * *", None)], "frequency-jump"),
        ((MONTHLY, DAILY), [("2/15 * * * *", "2/30 * * * *")], "frequency-jump"),
        ((DAILY, MONTHLY), [(None, "0 4 * * *")], "frequency-drop"),
    ],
)
def test_each_trigger_of_an_endpoint_is_judged_alone_but_for_a_split_or_a_merge(job, others, rule):
    steps = [trigger("poll", POLL, POLL), *(trigger(f"other{n}", *sides) for n, sides in enumerate(others))]
    report = check(plan_of(endpoint("api", {}, {}), trigger("job", *job), *steps))
    assert {each for each in found(report) if "frequency" in each[0]} == ({(rule, "job")} if rule else set())


def test_two_triggers_of_an_endpoint_that_swap_their_schedules_are_no_merge():
    plan = plan_of(endpoint("api", {}, {}), trigger("a", "0 6 1 * *", DAILY), trigger("b", DAILY, "0 6 1 * *"))
    assert found(check(plan)) == {("frequency-jump", "a"), ("frequency-drop", "b")}


def test_a_pause_is_shown_with_no_next_run():
    plan = one_edit(recorded("edits"), "declared-paused")
    [change] = check(plan)["changes"]
    assert change["after"]["paused"] is True
    assert change["next"] == []
    assert "This trigger would be paused, and stop running: from 30 to 0 runs a month." in shown(plan)
    assert 'after   Paused: At 03:00 UTC every day ("0 3 * * *"), 0 a month' in shown(plan)
    assert "<strong>Paused: At 03:00 UTC every day</strong>" in shown(plan, "markdown")


@pytest.mark.parametrize("hidden", [UNKNOWN, "[secret]"])
def test_a_pause_that_the_plan_hides_is_unverified(hidden):
    assert found(check(plan_of(trigger("t", DAILY, {"cron": DAILY, "paused": hidden})))) == {("unverified", "t")}


def test_an_adoption_that_pauses_a_live_trigger_is_a_drop():
    adoption = trigger("t", None, DAILY, adopt=True, live_cron=DAILY, paused=True)
    assert found(check(plan_of(adoption))) == {("frequency-drop", "t")}


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("method-left-out", "which has triggers, another method"),
        (
            "route-of-staging",
            'after   "https://shop.example/route-of-staging/staging"; method "POST"; a query ("key");',
        ),
        ("query-removed", "This worker loses its query,"),
        ("query-name-changed", 'other names in its query ("withDeallocate" in place of "withActivate")'),
        ("one-header-removed", 'This worker loses its header "x-api-key",'),
        ("body-removed", "This worker loses its body,"),
        ("retries-added", 'tried for "2h"'),
    ],
)
def test_the_report_says_what_changes(edit, words):
    assert words in shown(one_edit(recorded("edits"), edit), "text", "--deny", "repoint")


def test_a_method_that_is_not_known_cannot_uphold_a_denial():
    plan = plan_of(endpoint("api", {}, {"method": UNKNOWN}), trigger("t", DAILY, DAILY))
    assert "cannot show whether this worker gets another method" in shown(plan, "text", "--deny", "repoint")


@pytest.mark.parametrize("part", ["query", "body"])
@pytest.mark.parametrize(("other", "findings"), [("key=hunter2", {("duplicate", "b")}), ("key=hunter3", set())])
def test_a_plan_that_shows_its_secrets_has_them_compared_and_never_repeated(part, other, findings):
    plan = plan_of(
        endpoint("one", None, {part: "key=hunter2"}),
        endpoint("two", None, {part: other}),
        trigger("a", None, DAILY, worker="one"),
        trigger("b", None, DAILY, worker="two"),
    )
    assert found(check(plan)) == findings
    assert not any("hunter" in shown(plan, output) for output in ("text", "markdown", "json"))
