"""Reminders, `--alert-after`, and a clock that is put back. The clock starts at noon on Monday 2027-01-04."""

import pytest

from pulumi_takoform.protocol import ACCEPTED
from tests.host.alerts.alerting import FAILING, FAULT, ORIGIN, RECOVERED

pytestmark = pytest.mark.anyio

DAY = 86_400
STILL_FAILING = "Trigger t in space default is still failing"


async def fail_for(alerting, seconds):
    await alerting.fire(FAULT)
    await alerting.wait(seconds, every=seconds)
    await alerting.fire(ACCEPTED)
    await alerting.wait(40, every=40)


@pytest.mark.slow
async def test_one_reminder_a_day_lists_all_that_is_failing_and_keeps_its_time(rig, alerting, webhook):
    await rig.add("later", "0 9 * * *")
    await alerting.restart(webhook.notify_url, remind_every=DAY)
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("05 09:00", FAULT)
    await alerting.run_at("06 02:59", FAULT)
    assert len(webhook.messages) == 2
    await alerting.run_at("06 09:00", FAULT)  # The host was away at 03:00.
    assert webhook.titles()[2:] == ["2 triggers are still failing"]
    await rig.remove("later")
    await alerting.run_at("07 03:00", FAULT)
    assert webhook.titles()[3:] == [STILL_FAILING]
    reminder = webhook.messages[3]["message"]
    assert reminder == f"Since 2027-01-05T03:00:00Z. It began with fault: No disk.\n{ORIGIN}/triggers/default/t"


async def test_a_trigger_that_goes_on_flapping_is_in_the_reminder(alerting, webhook):
    await alerting.restart(webhook.notify_url, remind_every=1200)
    for _ in range(3):
        await fail_for(alerting, 40)
    await alerting.wait(1200, every=1200)
    assert webhook.titles()[4:] == [f"{FAILING} again and again", f"{STILL_FAILING} again and again"]


async def test_blips_give_no_message_and_a_failure_is_told_once_it_has_lasted(alerting, webhook):
    await alerting.restart(webhook.notify_url, alert_after=300)
    for _ in range(3):
        await fail_for(alerting, 60)
    await alerting.wait(600, every=300)
    await alerting.fire(FAULT)
    await alerting.wait(290, every=290)
    assert webhook.messages == []
    await alerting.wait(20)
    assert webhook.titles() == [FAILING]
    await alerting.fire(ACCEPTED)
    await alerting.wait(40, every=40)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_a_blip_does_not_hide_a_long_failure_from_a_channel_that_was_down(alerting, webhook):
    await alerting.restart(webhook.notify_url, alert_after=300)
    webhook.status = 503
    await fail_for(alerting, 400)
    await fail_for(alerting, 60)
    webhook.status = 200
    await alerting.wait(40, every=40)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_a_missed_match_has_been_a_failure_since_its_minute(rig, alerting, webhook):
    await alerting.restart(webhook.notify_url, alert_after=300)
    await alerting.run_at("06 03:00", ACCEPTED)
    assert await rig.outcomes() == ["missed", "accepted"]
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_so_has_a_call_that_the_host_died_in(rig, alerting, webhook):
    await rig.edit("t", "0 3 5 1 *")
    rig.hung.add("t")
    await rig.step_at("2027-01-05 03:00")
    rig.hung.clear()
    for replica in list(rig.replicas):
        await replica.crash()
    rig.clock.advance(3600)
    await alerting.restart(webhook.notify_url, alert_after=300)
    await rig.step_for(16)
    await alerting.fire(ACCEPTED)
    await alerting.wait(10)
    assert await rig.outcomes() == ["interrupted", "accepted"]
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_a_clock_that_is_put_back_holds_no_alert_up(rig, alerting, webhook):
    await rig.edit("t", "0 3 1 6 *")
    await alerting.restart(webhook.notify_url, alert_after=300)
    for verdict in (FAULT, ACCEPTED):
        await alerting.fire(verdict)
        rig.clock.wall -= DAY / 2
        await alerting.wait(10)
    assert webhook.titles() == [FAILING, RECOVERED]


async def test_an_alert_names_the_match_that_was_missed(alerting, webhook):
    await alerting.run_at("05 03:06", ACCEPTED)
    assert "for the match at 2027-01-05T03:00:00Z, missed: " in webhook.messages[0]["message"]


async def test_a_reminder_lists_each_pause_that_has_no_end_and_is_over_a_day_old(rig, alerting, webhook):
    for name in ("forgotten", "timed"):
        await rig.add(name, "0 3 1 6 *")
    await rig.edit("t", "0 3 1 6 *")
    await alerting.restart(webhook.notify_url, f"prod={webhook.notify_url}", remind_every=DAY)
    await rig.pause("forgotten")
    await rig.pause("timed", 7 * DAY)
    await alerting.run_at("05 11:58", ACCEPTED)
    assert webhook.messages == []
    await alerting.run_at("05 12:01", ACCEPTED)
    await alerting.run_at("06 00:01", ACCEPTED)
    listed = f"default/forgotten, by on-call since 2027-01-04T12:00:00Z\n{ORIGIN}/"
    assert [(m["title"], m["message"]) for m in webhook.messages] == [
        ("1 trigger has been paused for over a day", listed)
    ]
    await alerting.fire(FAULT)
    await alerting.wait(40, every=40)
    await alerting.run_at("06 12:02", ACCEPTED)
    assert webhook.titles()[1:] == [FAILING, STILL_FAILING]
    assert webhook.messages[2]["message"].endswith(listed)
    await rig.resume("forgotten")
    await rig.dismiss("t")
    await alerting.run_at("08 12:02", ACCEPTED)
    assert len(webhook.messages) == 4
    assert "an operator gave up" in webhook.titles()[3]
