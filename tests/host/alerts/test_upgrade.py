"""What release 0.2.0 had yet to send is sent, and what it had sent is not. The tables are as it left them."""

import pytest

from pulumi_takoform.host.alerts import channels
from pulumi_takoform.protocol import ACCEPTED
from tests.host.alerts.alerting import Alerting
from tests.released.test_released import reader, restore
from tests.support.clocks import at
from tests.support.rig import rigged

pytestmark = pytest.mark.anyio

NAME, NOON = "cleanup-2fa31c1b0d", at("2027-01-08 12:00")
"""The recorded host's failing trigger, whose alert its one channel has had, and when that host stopped."""
FAILING, RECOVERED = "is failing", "has recovered"


def logged(id_, kind):
    return f"INSERT INTO alerts VALUES ({id_}, 'default', '{NAME}', '{kind}', 'fault: No disk.', {NOON}, {NOON});"


def sent(failures, everything):
    return f"UPDATE alert_channels SET failures_sent = {failures}, all_sent = {everything};"


SUCCESS = f"DELETE FROM troubles; UPDATE runs SET outcome = 'accepted', finished_at = {NOON} WHERE id = 3;"
SUCCESS_LOGGED = f"{SUCCESS} UPDATE alert_states SET failing = false; {logged(2, 'recovered')}"
UNNOTICED = "DELETE FROM alerts; DELETE FROM alert_states;"
START = f"INSERT INTO failure_starts VALUES (9, 'default', '{NAME}', 2);"
SKIPS = """
    UPDATE runs SET outcome = 'skipped', detail = 'Busy.' WHERE id = 2;
    DELETE FROM runs WHERE id = 3;
    UPDATE troubles SET failed_run = NULL, failed_at = NULL, skips = 3, skipped_run = 2,
        skipped_since = (SELECT scheduled_for FROM runs WHERE id = 2);
"""
CASES = {
    "failure sent": ("", [], True),
    "failure unsent": (sent(0, 0), [FAILING], True),
    "failure not yet noticed": (UNNOTICED + START, [FAILING], True),
    "failure and recovery not yet noticed": (UNNOTICED + START + SUCCESS, [FAILING, RECOVERED], False),
    "recovery not yet noticed": (SUCCESS, [RECOVERED], False),
    "recovery unsent": (f"{SUCCESS_LOGGED} DELETE FROM alerts WHERE id = 1;", [RECOVERED], False),
    "both unsent": (SUCCESS_LOGGED + sent(0, 0), [FAILING, RECOVERED], False),
    "killed between the two": (SUCCESS_LOGGED + sent(2, 0), [RECOVERED], False),
    "both sent": (SUCCESS_LOGGED + sent(2, 2), [], False),
    "second failure unsent": (logged(2, "recovered") + logged(3, "failing"), [FAILING], True),
    "failing for skips, sent": (SKIPS, [], True),
    "failing for skips, unsent": (SKIPS + sent(0, 0), [FAILING], True),
}


@pytest.mark.parametrize(("change", "expected", "is_failing"), CASES.values(), ids=CASES)
async def test_each_alert_goes_once(database_url, webhook, change, expected, is_failing):
    def states():
        return [title.removeprefix("Trigger cleanup in space default ") for title in webhook.titles()]

    [channel] = channels.parse([webhook.notify_url])
    restore(database_url, reader("revision-0010", database_url)("host.sql"))
    restore(database_url, f"UPDATE alert_channels SET key = '{channel.key}'; {change}")
    async with rigged(database_url) as rig:
        rig.clock.advance_to("2027-01-08 12:05")
        await (alerting := Alerting(rig)).restart(webhook.notify_url, remind_every=86_400)
        await alerting.wait(80, every=40)
        assert states() == expected
        assert (NAME in await rig.failing()) == is_failing
        await alerting.fire(ACCEPTED, NAME)
        await alerting.wait(40, every=40)
        assert states() == expected + [RECOVERED] * is_failing
