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
    for _ in range(1 if rig.database.url.drivername == "sqlite" else 2):
        made.start(webhook.notify_url)
    await made.step()
    return made
