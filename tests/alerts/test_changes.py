"""Which changes give a message. The clock starts at noon on Monday 2027-01-04."""

import pytest

from pulumi_takoform.protocol import ACCEPTED
from tests.alerts.alerting import FAILING, FAULT, ORIGIN, RECOVERED

pytestmark = pytest.mark.anyio


async def test_a_failure_gives_one_message_and_its_recovery_one_more(alerting, webhook):
    counts = []
    for day, verdict in enumerate([ACCEPTED, FAULT, FAULT, ACCEPTED, ACCEPTED], 5):
        await alerting.run_at(f"{day:02} 03:00", verdict)
        counts.append(len(webhook.messages))
    assert counts == [0, 1, 1, 2, 2]
    link = f"{ORIGIN}/triggers/default/t"
    assert [(message["type"], message["title"], message["message"]) for message in webhook.messages] == [
        ("failure", FAILING, f"At 2027-01-06T03:00:00Z, fault: No disk.\n{link}"),
        ("success", RECOVERED, f"At 2027-01-08T03:00:00Z. The cause had been fault: No disk.\n{link}"),
    ]
