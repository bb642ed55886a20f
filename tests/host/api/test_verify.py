"""Whether a worker's receiver is there and takes its token, asked of the real receiver."""

import pytest

from cyclic_trigger import Receiver
from tests.support.api import NOWHERE, OWN
from tests.support.receivers import through
from tests.support.servers import Response


def verify(host, *called, **settings):
    versions = [{"url": url, "handlers": ["scheduled"], "weight": 10_000 // len(called)} for url in called]
    asked = {"spec": {"versions": versions}, "settings": {"urls": called, **settings}}
    reply = host.http.post(f"{OWN}/workers/verifications", json=asked)
    assert (reply.status_code, "cannot verify" in reply.text) in ((200, False), (422, True))
    return reply.json().get("detail", "verified")


@pytest.mark.parametrize(
    ("wanted", "given", "words"),
    [
        ({}, None, "verified"),
        ({"token": "right"}, "right", "verified"),
        ({"token": "right"}, "wrong", "refused the token"),
        ({"token": "right"}, None, "wants a token"),
        ({}, "right", "checks no token"),
    ],
)
def test_it_passes_only_if_the_token_is_checked_and_taken_and_runs_no_work(host, service, wanted, given, words):
    ran = []
    service.respond = through(Receiver(lambda: ran.append(1), **wanted))
    assert words in verify(host, service.url, token=given)
    assert ([request.method for request in service.requests], ran) == (["OPTIONS"], [])


def test_nothing_but_the_receivers_own_header_passes(host, service):
    ready = {"Cyclic-Trigger": "ready;token=none"}
    for reply in (Response(), Response(405, headers=ready), Response(headers={"Cyclic-Trigger": "ready"}), None):
        service.respond = lambda request, reply=reply: reply
        assert verify(host, service.url) != "verified"
    service.respond = lambda request: Response(headers=ready)
    assert verify(host, service.url, NOWHERE).startswith(f'The host cannot verify "{NOWHERE}": No connection')
    asked = len(service.requests)
    assert "not given for it" in verify(host, service.url, token="hunter2", urls=[NOWHERE])
    assert len(service.requests) == asked
