"""The report of background work, as a stand-in for the host sees it."""

import asyncio
import re
import threading

import pytest

from cyclic_trigger import Fault, Receiver
from scripts.sandbox import wait_for
from tests.receiver.harness import FAILED, GO, said
from tests.support.api import OWN
from tests.support.servers import Response, serving


def reporting(host, work=lambda: None, **options):
    return Receiver(work, min_interval=0, background=True, report_to=f"{host.url}/", **options)


def wait_for_the_last_try():
    wait_for(lambda: not any(thread.name == "cyclic-trigger" for thread in threading.enumerate()))


@pytest.mark.parametrize(
    ("error", "rest"),
    [
        (SystemExit(0), {}),
        (Fault("The disk is full."), {"fault": "The disk is full."}),
        (Fault("🔥" * 70_000), {"fault": "🔥" * 4000}),
        (ConnectionError("hunter2"), {"fault": FAILED}),
    ],
)
def test_a_report_has_the_ticket_of_its_reply_and_the_result(call, service, error, rest):
    def work():
        raise error

    receiver, tickets = reporting(service, work, time_limit=7199.5, token="secret"), set()
    for count in (1, 2):
        fault, note = said(call(receiver, headers={"Authorization": "Bearer secret"}))
        ticket = re.fullmatch(r'started;ticket="([\w-]{22,128})";time-limit=7200;beat=30', note)[1]
        [report] = wait_for(lambda count=count: service.requests[count - 1 :])
        assert (fault, report.method, report.path) == (None, "POST", f"{OWN}/reports")
        assert report.json == {"ticket": ticket, **rest}
        assert (report.headers["content-type"], report.headers.get("authorization")) == ("application/json", None)
        assert len(report.body) <= 64 * 1024
        tickets.add(ticket)
    assert len(tickets) == 2


@pytest.mark.parametrize(
    ("statuses", "lost"), [([404, None, 503, 200], False), ([429, 409], False), ([401], True), ([302], True)]
)
def test_it_is_tried_again_until_an_answer_is_final(call, caplog, statuses, lost):
    left = list(statuses)

    def respond(request):
        status = left.pop(0)
        return status and Response(status, headers={"Location": "/login"})

    with serving(respond) as host:
        said(call(reporting(host)))
        wait_for(lambda: not left)
        wait_for_the_last_try()
    assert [request.body for request in host.requests] == [host.requests[0].body] * len(statuses)
    assert (f"was not delivered: HTTP {statuses[-1]}" in caplog.text) == lost
    assert host.requests[0].json["ticket"] not in caplog.text


def test_it_is_given_up_after_an_hour(call, caplog):
    now = 0
    with serving(lambda request: Response(404)) as host:
        receiver = reporting(host, clock=lambda: now)
        said(call(receiver))
        wait_for(lambda: host.requests)
        now, before = 3599, len(host.requests)
        wait_for(lambda: len(host.requests) >= before + 2)
        assert "not delivered" not in caplog.text
        now = 3600
        wait_for(lambda: "was not delivered: HTTP 404" in caplog.text)
        wait_for_the_last_try()


def test_only_the_newest_reports_keep_trying(call, caplog, monkeypatch):
    monkeypatch.setattr("cyclic_trigger._reporter._MAX_WAITING", 1)
    status = 404
    with serving(lambda request: Response(status)) as host:
        receiver = reporting(host)
        said(call(receiver))
        wait_for(lambda: host.requests)
        assert said(call(receiver))[1].startswith("started")
        wait_for(lambda: "not delivered" in caplog.text)
        status = 200
        wait_for_the_last_try()
    assert caplog.text.count("not delivered") == 1


def test_a_cancelled_request_is_no_stop(service):
    """gunicorn's ASGI worker cancels a request soon after its caller has gone."""

    async def scenario():
        release, sent, received = asyncio.Event(), asyncio.Queue(), asyncio.Queue()
        received.put_nowait({"type": "http.request", "body": b"{}"})
        scope = {"type": "http", "asgi": {"spec_version": "2.4"}, "method": "POST", "path": GO}
        request = asyncio.create_task(reporting(service, release.wait).asgi()(scope, received.get, sent.put))
        await sent.get()
        assert request.cancel()
        await asyncio.wait([request])
        release.set()
        await asyncio.to_thread(wait_for, lambda: service.requests)

    asyncio.run(scenario())
    assert [list(report.json) for report in service.requests] == [["ticket"]]
