"""The beats of background work, as a stand-in for the host sees them."""

import asyncio
import re
import subprocess
import sys
import threading

import pytest

from cyclic_trigger import Fault, Receiver, _protocol
from scripts import sandbox
from scripts.sandbox import wait_for
from tests.receiver.harness import FAILED, GO, said
from tests.support.api import OWN
from tests.support.receivers import BEAT_SECONDS
from tests.support.servers import Response, serving, stuck_service


@pytest.fixture(autouse=True)
def _quick_beats(monkeypatch):
    monkeypatch.setattr(BEAT_SECONDS, 0.01)


@pytest.fixture
def work():
    """Work that faults once its `release` is set."""

    def work():
        work.release.wait()
        raise Fault("The disk is full.")

    work.release = threading.Event()
    yield work
    work.release.set()


def reporting(host, work, **options):
    return Receiver(work, min_interval=0, background=True, report_to=host.url, **options)


def is_beat(request):
    return "running" in request.json


def beats(host):
    return [request for request in host.requests if is_beat(request)]


def reports(host):
    return [request.json for request in host.requests if not is_beat(request)]


def wait_for_more_beats(host):
    before = len(beats(host))
    wait_for(lambda: len(beats(host)) >= before + 3, every=0.01)


def wait_for_the_beats_to_stop():
    wait_for(lambda: not any(thread.name == "cyclic-trigger-beats" for thread in threading.enumerate()), every=0.01)


def test_beats_carry_the_ticket_from_the_reply_until_the_report(call, service, work):
    _, header = said(call(reporting(service, work, token="secret"), headers={"Authorization": "Bearer secret"}))
    ticket = re.fullmatch(r'started;ticket="(.+)";time-limit=43200;beat=30', header)[1]
    wait_for_more_beats(service)
    for beat in beats(service):
        assert beat.method == "POST"
        assert beat.path == f"{OWN}/reports"
        assert beat.body.decode() == f'{{"ticket": "{ticket}", "running": true}}'
        assert beat.headers["content-type"] == "application/json"
        assert "authorization" not in beat.headers
    assert reports(service) == []
    work.release.set()
    wait_for_the_beats_to_stop()
    assert reports(service) == [{"ticket": ticket, "fault": "The disk is full."}]


@pytest.mark.parametrize("status", [200, 404, 503, None])
def test_beats_come_as_often_as_the_header_says_whatever_the_answer(call, work, monkeypatch, status):
    """Each wait is recorded and skipped."""
    monkeypatch.setattr(BEAT_SECONDS, _protocol.BEAT_SECONDS)
    waits, wait = [], threading.Event.wait

    def skip_waits_of_beats(event, timeout=None):
        if threading.current_thread().name != "cyclic-trigger-beats":
            return wait(event, timeout)
        waits.append(timeout)
        return len(waits) > 3

    monkeypatch.setattr(threading.Event, "wait", skip_waits_of_beats)
    with serving(lambda request: (status and Response(status)) if is_beat(request) else Response()) as host:
        said(call(reporting(host, work)))
        wait_for_the_beats_to_stop()
        work.release.set()
        wait_for(lambda: reports(host))
    assert len(beats(host)) == 3
    assert all(15 < seconds <= 30 for seconds in waits)


@pytest.mark.parametrize("status", [400, 404, 503, 302, None])
def test_beats_that_are_refused_are_logged_once_and_do_not_harm_the_report(call, work, caplog, status):
    """A host from before beats answers 400."""
    with serving(lambda request: (status and Response(status)) if is_beat(request) else Response()) as host:
        said(call(reporting(host, work)))
        wait_for_more_beats(host)
        work.release.set()
        wait_for_the_beats_to_stop()
    [report] = reports(host)
    assert report["fault"] == "The disk is full."
    assert caplog.text.count("Beats are not getting through") == 1
    assert "not delivered" not in caplog.text
    assert report["ticket"] not in caplog.text


def test_beats_stop_when_the_host_has_a_result_already(call, work):
    with serving(lambda request: Response(409)) as host:
        said(call(reporting(host, work)))
        wait_for_the_beats_to_stop()
        assert len(beats(host)) == 1
        work.release.set()
        wait_for(lambda: reports(host))


def test_beats_go_on_past_the_time_limit(call, service, work):
    now = 0
    receiver = reporting(service, work, time_limit=60, clock=lambda: now)
    said(call(receiver))
    now = 61
    assert "past its time limit" in said(call(receiver))[0]
    wait_for_more_beats(service)
    work.release.set()
    wait_for_the_beats_to_stop()


@pytest.mark.parametrize("last_status", [200, 403])
def test_beats_go_on_while_the_report_is_tried_again_and_no_longer(call, last_status):
    status = 503
    with serving(lambda request: Response(200 if is_beat(request) else status)) as host:
        said(call(reporting(host, lambda: None)))
        wait_for(lambda: len(reports(host)) >= 2)
        wait_for_more_beats(host)
        status = last_status
        wait_for_the_beats_to_stop()


def test_a_beat_that_hangs_does_not_hold_back_the_report(call, work, monkeypatch):
    monkeypatch.setattr("cyclic_trigger._reporter._TRY_SECONDS", 600)
    with stuck_service() as host:
        said(call(reporting(host, work)))
        wait_for(lambda: beats(host))
        work.release.set()
        wait_for(lambda: reports(host))
        assert len(beats(host)) == 1
        host.release.set()
        wait_for_the_beats_to_stop()


def test_a_beat_that_hangs_is_given_up_for_the_next(call, work, monkeypatch):
    monkeypatch.setattr("cyclic_trigger._reporter._TRY_SECONDS", 0.05)
    with stuck_service() as host:
        said(call(reporting(host, work)))
        wait_for_more_beats(host)
        host.release.set()
        work.release.set()
        wait_for_the_beats_to_stop()


def test_work_that_blocks_its_event_loop_has_replied_and_still_beats(service):
    sent, sent_before_the_work = [], []

    async def work():
        sent_before_the_work.extend(sent)
        wait_for_more_beats(service)

    async def receive():
        return {"type": "http.request", "body": b"{}"}

    async def send(message):
        await asyncio.sleep(0)  # A server or a middleware may let other tasks run here.
        sent.append(message["type"])

    scope = {"type": "http", "asgi": {"spec_version": "2.4"}, "method": "POST", "path": GO}
    asyncio.run(reporting(service, work).asgi()(scope, receive, send))
    assert sent_before_the_work == ["http.response.start", "http.response.body"]
    assert [list(report) for report in reports(service)] == [["ticket"]]


def test_work_that_cannot_beat_is_not_started(call, service, monkeypatch):
    runs, start = [], threading.Thread.start

    def start_any_but_beats(thread):
        if thread.name == "cyclic-trigger-beats":
            raise RuntimeError("can't start new thread")
        start(thread)

    receiver = reporting(service, lambda: runs.append(1))
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", start_any_but_beats)
        assert said(call(receiver)) == (FAILED, None)
    assert runs == []
    said(call(receiver))
    wait_for_the_beats_to_stop()
    assert runs == [1]


def test_beats_stop_if_no_thread_is_left_to_send_the_report(call, service, monkeypatch):
    start = threading.Thread.start

    def start_any_but_the_report(thread):
        if thread.name == "cyclic-trigger":
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_any_but_the_report)
    said(call(reporting(service, lambda: None)))
    wait_for_the_beats_to_stop()
    assert reports(service) == []


FORKING_SERVICE = """
import io, os, sys, threading
from cyclic_trigger import Fault, Receiver

release = threading.Event()

def fork_a_child_that_exits():
    if (child := os.fork()) == 0:
        sys.exit(0)
    os.waitpid(child, 0)

def work():
    release.wait()
    if sys.argv[2] == "the work":
        fork_a_child_that_exits()
    raise Fault("The disk is full.")

request = {"REQUEST_METHOD": "POST", "PATH_INFO": sys.argv[3], "CONTENT_LENGTH": "2", "wsgi.input": io.BytesIO(b"{}")}
Receiver(work, background=True, report_to=sys.argv[1]).wsgi()(request, print)
if sys.argv[2] == "the app":
    fork_a_child_that_exits()
release.set()
"""


@pytest.mark.parametrize("forker", ["the work", "the app"])
def test_the_exit_of_a_forked_child_is_not_the_end_of_the_run(service, forker):
    command = [sys.executable, "-S", "-c", FORKING_SERVICE, service.url, forker, GO]
    subprocess.run(command, cwd=sandbox.ROOT / "receiver", check=True, timeout=60)
    assert [report.get("fault") for report in reports(service)] == ["The disk is full."]
