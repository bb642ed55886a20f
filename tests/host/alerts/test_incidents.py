"""Services that open incidents. HTTP is mocked, so no request leaves the process and no real service is called."""

import json
import re
import threading
import uuid
from unittest import mock

import pytest
import requests
from apprise.manager_plugins import NotificationManager
from apprise.url import URLBase

from pulumi_takoform.host.alerts import channels
from pulumi_takoform.host.alerts.messages import Message
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.pruning import prune
from pulumi_takoform.host.store.resources.changes import Changes, NewResource
from pulumi_takoform.host.store.resources.operations import ChangeRequest
from pulumi_takoform.protocol import ACCEPTED
from scripts.sandbox import wait_for
from tests.host.alerts.alerting import FAULT, Alerting, add_many
from tests.support.api import TRIGGER, WORKER, trigger_spec, worker_spec
from tests.support.command import takoform_cron
from tests.support.rig import rigged

pytestmark = pytest.mark.anyio

UUID = "0b1f5a52-6f0e-4c57-9a43-3d1c7e9b2a10"
PAGERDUTY = "pagerduty://routing@key"


def by_fields(key, action, opening, closing):
    """Read a request whose body has the incident's key, and a word for what to do with it."""
    return lambda url, body: (body[key], {opening: "open", closing: "close"}[body.get(action)])


def by_alias(url, body):
    if closed := re.search(r"/v2/alerts/([\w-]+)/close\?identifierType=alias$", url):
        return closed[1], "close"
    assert url.endswith("/v2/alerts")
    return body["alias"], "open"


SERVICES = {
    f"firehydrant://{UUID}": by_fields("idempotency_key", "status", "OPEN", "CLOSED"),
    f"goalert://127.0.0.1/{UUID}": by_fields("dedup", "action", None, "close"),
    "ilert://il1api0123456789abcdef": by_fields("alertKey", "eventType", "ALERT", "RESOLVE"),
    "incidentio://01GW2G3V0S59R238FAHPDS1R66/token": by_fields("deduplication_key", "status", "firing", "resolved"),
    "jira://key": by_alias,
    "opsgenie://key/@ana/@ben?region=eu&entity=cron": by_alias,
    "opsimate://key@127.0.0.1": by_fields("id", "status", "firing", "resolved"),
    PAGERDUTY: by_fields("dedup_key", "event_action", "trigger", "resolve"),
    f"{PAGERDUTY}?dedup=one&action=trigger": by_fields("dedup_key", "event_action", "trigger", "resolve"),
    "pagertree://int_0123456789": by_fields("id", "event_type", "create", "resolve"),
    "signl4://secret?status=new": by_fields("X-S4-ExternalID", "X-S4-Status", None, "resolved"),
    "squadcast://0123456789abcdef0123456789abcdef01234567": by_fields("event_id", "status", "trigger", "resolve"),
    "victorops://route@key": by_fields("entity_id", "message_type", "CRITICAL", "RECOVERY"),
}


class Pager:
    """Keeps incidents by their keys, as these services are meant to."""

    def __init__(self):
        self.read, self.status = SERVICES[PAGERDUTY], 200
        self.actions, self.open, self.requests = [], {}, []

    def answer(self, request, **_):
        key, action = self.read(request.url, json.loads(request.body))
        self.actions.append(action)
        self.requests.append(request)
        if action == "open":
            self.open.setdefault(key, str(request.body))
        else:
            self.open.pop(key, None)
        reply = requests.Response()
        reply.status_code, reply._content = self.status, b'{"requestId": "1"}'
        return reply

    def subjects(self):
        """What each open incident is about: a trigger's name, or a number of triggers."""
        patterns = (r"(\d+) triggers (are|of)", r"Trigger (\w+)")
        return sorted(next(found[1] for p in patterns if (found := re.search(p, text))) for text in self.open.values())


@pytest.fixture
def pager():
    made = Pager()
    with mock.patch("requests.Session.send", made.answer), mock.patch.object(URLBase, "throttle"):
        yield made


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("url", SERVICES)
async def test_each_trigger_has_one_incident_which_only_its_recovery_closes_even_after_a_restart(
    rig, alerting, pager, url
):
    pager.read = SERVICES[url]
    await rig.add("other", "0 3 * * *")
    await alerting.restart(url, remind_every=30)
    await alerting.run_at("05 03:00", FAULT)
    assert pager.subjects() == ["other", "t"]
    await alerting.restart(url, remind_every=30)
    await alerting.fire(ACCEPTED)
    await alerting.wait(40, every=40)
    assert pager.subjects() == ["other"]
    assert pager.actions == ["open", "open", "close"]


@pytest.mark.parametrize("url", SERVICES)
def test_the_test_message_opens_an_incident_and_closes_it(pager, url):
    pager.read = SERVICES[url]
    assert takoform_cron("test-alert", "--notify", url).code == 0
    assert pager.actions == ["open", "close"]
    assert pager.open == {}


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_close_that_opsgenie_refuses_is_tried_again(alerting, pager):
    pager.read = by_alias
    await alerting.restart("opsgenie://key")
    await alerting.run_at("05 03:00", FAULT)
    pager.status = 503
    await alerting.run_at("06 03:00", ACCEPTED)
    assert pager.actions == ["open", "close", "close"]


async def test_a_services_outage_is_one_incident_and_another_failure_keeps_its_own(rig, alerting, pager):
    await add_many(rig, [f"t{number}" for number in range(40)], "0 3 * * *")
    await add_many(rig, ["late"], "5 3 * * *")
    await alerting.restart(PAGERDUTY)
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("05 03:05", FAULT)
    assert pager.subjects() == ["40", "t"]
    await alerting.run_at("06 03:00", ACCEPTED)
    assert pager.subjects() == ["40"]
    await alerting.run_at("06 03:05", ACCEPTED)
    assert pager.subjects() == []


async def test_a_mass_failure_is_one_incident_which_the_last_recovery_closes(rig, alerting, pager):
    await add_many(rig, [f"t{number}" for number in range(10)], "0 3 * * *")
    await rig.add("later", "0 4 * * *")
    await alerting.restart(PAGERDUTY)
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("05 04:00", FAULT)
    assert pager.subjects() == ["11", "later"]
    await alerting.run_at("06 03:00", lambda worker: FAULT if worker == "t" else ACCEPTED)
    assert pager.subjects() == ["11", "later"]
    await alerting.fire(ACCEPTED)
    await alerting.wait(40, every=40)
    assert pager.subjects() == ["later"]
    assert pager.actions == ["open", "open", "close"]


@pytest.mark.slow
async def test_a_message_that_is_repeated_opens_no_second_incident(rig, alerting, pager):
    await add_many(rig, [f"t{number}" for number in range(10)], "1 3 * * *")
    await alerting.restart(PAGERDUTY)
    pager.status = 504  # The service takes it, and a gateway says otherwise.
    await alerting.run_at("05 03:00", FAULT)
    await alerting.run_at("05 03:01", FAULT)
    pager.status = 200
    await alerting.wait(40, every=40)
    assert pager.subjects() == ["t", *(f"t{number}" for number in range(10))]
    await alerting.run_at("06 03:00", ACCEPTED)
    await alerting.run_at("06 03:01", ACCEPTED)
    assert pager.open == {}


async def test_a_deleted_triggers_incident_is_closed(rig, alerting, pager):
    await alerting.restart(PAGERDUTY)
    await alerting.run_at("05 03:00", FAULT)
    await rig.remove("t")
    rig.clock.advance(3600)
    await prune(rig.database, 90)
    await alerting.wait(10)
    assert pager.actions == ["open", "close"]
    assert pager.open == {}


async def test_a_dismissal_closes_the_incident(rig, alerting, pager):
    await alerting.restart(PAGERDUTY)
    await alerting.run_at("05 03:00", FAULT)
    await rig.dismiss("t")
    await alerting.wait(40, every=40)
    assert (pager.actions, pager.open) == (["open", "close"], {})


async def test_a_trigger_that_was_renamed_and_moved_closes_its_incident_and_its_old_name_has_another(
    rig, alerting, pager
):
    await alerting.restart(f"default={PAGERDUTY}")
    await alerting.run_at("05 03:00", FAULT)
    [old] = await rig.runs()
    worker, changes = uuid.uuid4().hex, Changes(lambda url: None)
    for change, uid, *arguments in (
        (changes.create, worker, NewResource(WORKER, "prod", "w", worker_spec("http://moved"))),
        (changes.swap, "new", NewResource(TRIGGER, "prod", "u", trigger_spec(worker, "0 3 * * *")), old.trigger_uid, 1),
    ):
        await rig.database.write(change, ChangeRequest(uid, "", "create", uid, 1), *arguments)
    await rig.add("t", "0 4 * * *")
    await alerting.run_at("05 04:00", FAULT)
    assert len(pager.open) == 2
    await alerting.run_at("06 03:00", ACCEPTED)
    assert len(pager.open) == 1


async def test_two_hosts_with_a_trigger_of_one_name_have_an_incident_each(tmp_path, pager):
    for host in ("staging", "prod"):
        async with rigged(f"sqlite:///{tmp_path}/{host}.db") as rig:
            await rig.add("t", "0 3 * * *")
            await (alerting := Alerting(rig)).restart(PAGERDUTY)
            await alerting.run_at("05 03:00", FAULT)
    assert pager.subjects() == ["t", "t"]


@pytest.mark.parametrize("url", ["betterstack://token", f"spike://{'a' * 32}", f"xmatters://ana:key@company/{UUID}"])
def test_a_service_whose_incidents_apprise_cannot_close_is_refused(pager, url):
    ran = takoform_cron("test-alert", "--notify", url)
    assert ran.code == 2
    assert "apprise can open an incident but not close it" in ran.err


async def test_a_send_that_was_given_up_keeps_its_own_key_and_action(pager):
    [channel], released = channels.parse([PAGERDUTY]), threading.Event()
    with mock.patch.object(channels, "_SEND_SECONDS", 0.05), held_before_its_payload(released):
        assert await channel.send(Message("Trigger a is failing", "No disk.", "failure", "a")) is not None
    assert await channel.send(Message("Trigger b has recovered", "At last.", "success", "b")) is None
    released.set()
    wait_for(lambda: len(pager.actions) == 2)
    assert list(pager.open) == ["a"]


def held_before_its_payload(released):
    plugin = NotificationManager()["pagerduty"]
    send = plugin.send
    return mock.patch.object(plugin, "send", lambda *given, **named: released.wait(30) and send(*given, **named))


@pytest.mark.parametrize(
    ("url", "api"), [("opsgenie://key?region=EU", "api.eu.opsgenie.com"), ("jira://key", "api.atlassian.com")]
)
def test_an_alert_is_closed_where_it_was_opened_and_with_the_same_key(pager, url, api):
    pager.read = by_alias
    assert takoform_cron("test-alert", "--notify", url).code == 0
    opening, closing = pager.requests
    assert opening.url.startswith(f"https://{api}/")
    assert closing.url.startswith(f"{opening.url}/takoform-cron-test-")
    assert opening.headers["Authorization"] == closing.headers["Authorization"] == "GenieKey key"


def test_every_service_in_apprise_that_has_a_key_for_incidents_is_in_the_table():
    keyed = {plugin.__name__ for plugin in NotificationManager().plugins() if "dedup" in plugin.template_args}
    tested = {channel.plugin_name for channel in channels.parse(list(SERVICES))}
    assert "NotifyPagerDuty" in keyed
    assert keyed <= tested


def test_one_that_a_later_apprise_adds_is_refused():
    with mock.patch.dict(NotificationManager()["json"].template_args, dedup={}), pytest.raises(StartError):
        channels.parse(["json://127.0.0.1/"])
