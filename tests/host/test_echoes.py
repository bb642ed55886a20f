"""A secret that a service echoes is cut out, by whichever way the text reaches the host."""

import base64
import logging
from types import SimpleNamespace

import pytest

from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import OWN, worker_spec
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings
from tests.support.webhook import webhook_server

OLD_KEY, NEW_KEY = "old-key-" * 4, "new-key-" * 4
TOKEN, HEADERS = "hunter2-token-9d1c", {"X-Api-Key": "hunter2-key-77ab"}
ECHO = f"Bad {TOKEN} and {HEADERS}"
TICKET = "t" * 22
STARTED = Response(headers={"Cyclic-Trigger": f'started;ticket="{TICKET}";time-limit=7200'})
REPLIES = {
    "fault": Response(body={"fault": ECHO}),
    "other-keys": Response(body={"seen": HEADERS}),
    "page": Response(body=f"<p>{'.' * 65}{TOKEN}".encode()),
    "redirect": Response(302, headers={"Location": f"/login/{TOKEN}"}),
    "skip": Response(headers={"Cyclic-Trigger": f"skipped;reason={TOKEN}"}),
    "error-page": Response(502, f"<html><body><h1>Bad</h1>{ECHO}".encode()),
}


@pytest.fixture
def webhook():
    with webhook_server() as server:
        yield server


@pytest.fixture
def job(database_url, service, webhook, caplog):
    caplog.set_level(logging.INFO)
    with host_in_thread(database_url, secret_key=OLD_KEY, notify=[webhook.notify_url]) as host:
        worker = host.add_worker("api", service.url)
        put_settings(host, worker, [service.url], token=TOKEN, headers=HEADERS).raise_for_status()
        yield SimpleNamespace(host=host, worker=worker, trigger=host.add_trigger("t", worker))


def start_in_background(host, service):
    service.respond = lambda request: STARTED
    host.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
    wait_for(lambda: "7200 s" in host.runs()[0]["detail"])


def report(host, fault):
    host.http.post(f"{OWN}/reports", json={"ticket": TICKET, "fault": fault}).raise_for_status()
    return host.runs()[0]["detail"]


@pytest.mark.slow
def test_no_way_in_leaves_a_secret_in_a_run_a_log_an_alert_a_page_or_the_database(job, service, webhook, caplog):
    host = job.host
    start_in_background(host, service)
    assert report(host, ECHO) == "Bad [secret] and {'X-Api-Key': '[secret]'}"
    wait_for(lambda: host.clock.set(host.clock.now() + 5) or webhook.requests)
    for way, reply in REPLIES.items():
        service.respond = lambda request, reply=reply: reply
        assert "[secret]" in host.fire("t")["detail"], way
    asked = {"spec": worker_spec(service.url), "settings": {"urls": [service.url], "token": TOKEN}}
    with visiting(host, host.token) as browser:
        places = {
            "verification": host.http.post(f"{OWN}/workers/verifications", json=asked).text,
            "runs": host.runs(),
            "status": host.http.get(f"{OWN}/status").text,
            "log": [vars(record) for record in caplog.records],
            "alert": webhook.requests,
            "pages": [browser.get(path).raise_for_status().text for path in ("/", "/triggers/default/t")],
            "database": dump(host),
        }
    for place, text in places.items():
        assert ("HTTP 502" if place == "verification" else "secret") in str(text), place
        assert "hunter2" not in str(text), place


def test_a_basic_password_that_the_service_has_decoded_is_cut(job, service):
    basic = {"Authorization": f"Basic {base64.b64encode(b'cron:hunter2').decode()}"}
    put_settings(job.host, job.worker, [service.url], headers=basic).raise_for_status()
    service.respond = lambda request: Response(body={"fault": "Wrong password hunter2"})
    assert job.host.fire("t")["detail"] == "Wrong password [secret]"


@pytest.mark.parametrize("location", ["//sso/in?to=2retnuh", "//sso/in#2retnuh", "//sso/in;s=1", "//me:pw@sso/in"])
def test_a_redirect_is_shown_without_the_parts_that_can_carry_a_key(job, service, location):
    service.respond = lambda request: Response(302, headers={"Location": location})
    assert 'redirect to "//sso/in".' in job.host.fire("t")["detail"]


def test_a_report_loses_both_the_token_of_its_call_and_the_one_that_replaced_it(job, service):
    start_in_background(job.host, service)
    put_settings(job.host, job.worker, [service.url], token="the-second-token").raise_for_status()
    assert report(job.host, f"Sent {TOKEN}, wanted the-second-token") == "Sent [secret], wanted [secret]"


def test_a_report_is_cut_after_its_worker_is_gone_and_the_key_is_rotated(job, service, database_url):
    start_in_background(job.host, service)
    for uid in (job.trigger, job.worker):
        job.host.delete(uid).raise_for_status()
    with host_in_thread(database_url, job.host.clock, f"{NEW_KEY},{OLD_KEY}"):
        pass
    with host_in_thread(database_url, job.host.clock, NEW_KEY) as rotated:
        assert report(rotated, f"Bad {TOKEN}") == "Bad [secret]"
        assert "gAAAA" not in dump(rotated), "A sealed copy outlived the report."


def test_a_host_that_cannot_open_the_secrets_withholds_the_text(job, service, database_url):
    start_in_background(job.host, service)
    with host_in_thread(database_url, job.host.clock, NEW_KEY) as wrong:
        assert "is not shown" in report(wrong, ECHO)
        assert wrong.runs()[0]["outcome"] == "fault"
