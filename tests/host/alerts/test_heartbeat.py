"""The heartbeat goes each minute, while a job that failed would be told of."""

import pytest
from sqlalchemy import text

from pulumi_takoform.host.alerts.heartbeat import parse_url
from pulumi_takoform.host.errors import StartError
from scripts.sandbox import wait_for
from tests.host.alerts.alerting import FAULT
from tests.support.hosts import host_in_thread
from tests.support.servers import Response

pytestmark = [pytest.mark.anyio, pytest.mark.sqlite_only]


@pytest.fixture
async def beats(alerting, webhook, service):
    """A function that lets some minutes pass at once, and says whether a heartbeat then goes."""

    async def after(minutes):
        before = len(service.requests)
        await alerting.wait(60 * minutes, every=60 * minutes)
        return len(service.requests) > before

    await alerting.restart(webhook.notify_url, heartbeat_url=f"{service.url}/key", remind_every=3600, replicas=1)
    return after


def causes(caplog, event):
    return [record.fields["cause"] for record in caplog.records if record.message == event]


@pytest.mark.slow
def test_the_host_requests_the_url_each_minute_once_it_has_a_trigger(sqlite_url, service, caplog):
    with host_in_thread(sqlite_url, heartbeat_url=f"{service.url}/ping?key=1") as host:
        assert wait_for(lambda: causes(caplog, "heartbeat withheld")) == ["the host has no triggers"]
        assert service.requests == []
        host.add_trigger("t", host.add_worker("api"))
        wait_for(lambda: service.requests)
        host.clock.set(host.clock.now() + 60)
        wait_for(lambda: len(service.requests) == 2)
    assert [(request.method, request.target) for request in service.requests] == [("GET", "/ping?key=1")] * 2


async def test_it_stops_when_the_last_trigger_is_deleted(rig, beats):
    assert await beats(1)
    await rig.remove("t")
    assert not await beats(1)


async def test_it_stops_while_the_scheduler_is_stalled(rig, alerting, beats, service):
    rig.clock.advance(60)
    await alerting.look()
    assert len(service.requests) == 1
    assert await beats(1)


async def test_it_stops_once_an_alert_has_been_undeliverable_for_ten_minutes(alerting, beats, webhook, caplog):
    webhook.status = 503
    assert await beats(20), "A channel that has nothing to be told is not known to be down."
    await alerting.fire(FAULT)
    assert await beats(9)
    assert not await beats(2)
    assert causes(caplog, "heartbeat withheld") == ["an alert has waited over 10 minutes for channel 1"]
    webhook.status = 200
    assert await beats(1)


async def test_a_reminder_counts_as_an_alert(alerting, beats, webhook):
    await alerting.fire(FAULT)
    await beats(1)
    webhook.status = 503
    assert await beats(69)
    assert not await beats(2)


async def test_it_stops_and_the_errors_are_counted_while_the_alerts_cannot_be_read(
    rig, alerting, beats, service, caplog
):
    await rig.database.write(lambda tx: tx.execute(text("ALTER TABLE alerts RENAME TO lost")))
    await rig.step_for(60)
    for _ in range(2):
        await alerting.look_from(rig.replicas[0], tidy=False)
    assert len(service.requests) == 1
    assert alerting.monitor.across_spaces.get_sample_value("takoform_cron_alert_errors_total", {"channel": "1"}) == 1
    [cause] = causes(caplog, "alerts unavailable")
    assert "alerts" in cause


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Response(404), "HTTP 404"),
        (Response(302, headers={"Location": "/login"}), "HTTP 302, a redirect, which is not followed"),
        (None, "ServerDisconnectedError"),
    ],
)
async def test_a_request_that_fails_is_logged_without_its_url(beats, service, caplog, response, cause):
    service.respond = lambda request: response if request.path == "/key" else Response()
    await beats(1)
    assert [(record.message, record.fields) for record in caplog.records] == [("heartbeat failed", {"cause": cause})]


@pytest.mark.parametrize("url", ["ping/key", "ftp://127.0.0.1/key", "http://", "http://[key"])
def test_another_kind_of_url_is_refused(url):
    with pytest.raises(StartError, match=r"^--heartbeat-url must start with http:// or https:// and a host\.$"):
        parse_url(url)
