import pytest

from tests.host.alerts.alerting import Alerting
from tests.support.webhook import webhook_server


@pytest.fixture
def webhook():
    with webhook_server() as server:
        yield server


@pytest.fixture
async def alerting(rig, webhook):
    """One replica on SQLite and two on PostgreSQL, with the trigger "t" at 03:00 each day."""
    await rig.add("t", "0 3 * * *")
    made = Alerting(rig)
    await made.restart(webhook.notify_url)
    return made
