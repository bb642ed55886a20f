"""Which addresses may be called. No call here could leave loopback, even with no guard at all."""

import socket

import pytest

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.attempts import Reach
from pulumi_takoform.host.firing.outbound import allow_list
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.transfer import Transfer
from pulumi_takoform.host.store.workers.versions import CallTarget
from tests.support.api import WORKER, worker_spec
from tests.support.hosts import host_in_thread
from tests.support.names import caller_resolving_to


@pytest.mark.parametrize(
    ("allow", "host", "address", "allowed"),
    [
        ([], "api.example", "203.0.113.5", True),
        ([], "localhost", "127.0.0.1", True),
        ([], "api.example", "169.254.169.254", False),
        ([], "api.example", "fe80::1%eth0", False),
        ([], "api.example", "::ffff:169.254.1.1", False),
        ([], "api.example", "fd00:ec2::254", False),
        (["169.254.0.0/16", "api.example"], "api.example", "169.254.1.1", False),
        (["10.0.0.0/8"], "api.example", "10.1.2.3", True),
        (["10.0.0.0/8"], "api.example", "203.0.113.5", False),
        (["*.corp.example"], "API.corp.example.", "203.0.113.5", True),
        (["*.corp.example"], "notcorp.example", "203.0.113.5", False),
    ],
)
def test_the_decision(allow, host, address, allowed):
    assert (AllowList(allow).address_problem(host, address) is None) == allowed


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "10.0.0", "*", "https://api.example"])
def test_a_malformed_allow_list_stops_the_host(entry):
    with pytest.raises(StartError):
        AllowList([entry])


@pytest.mark.anyio
@pytest.mark.parametrize(("allow", "reach"), [("127.0.0.1", Reach.REPLIED), ("127.0.0.2", Reach.NOT_CALLED)])
@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
async def test_every_call_goes_through_the_guard(service, name, allow, reach):
    with caller_resolving_to("127.0.0.1", allow=[allow]) as caller:
        attempt = await caller.call(CallTarget(service.url.replace("127.0.0.1", name)), 30)
    assert (attempt.reach, len(service.requests)) == (reach, reach is Reach.REPLIED)


@pytest.fixture
def link_local_service(service, monkeypatch):
    """A service on loopback, whose address the guard takes for link-local. It has the name localhost."""
    monkeypatch.setattr(allow_list, "is_link_local", lambda address: str(address) == "127.0.0.1")
    service.url = service.url.replace("127.0.0.1", "localhost")
    return service


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("addresses", "words"), [(["127.0.0.1"], "link-local"), (["127.0.0.1", "127.0.0.2"], "Connection refused")]
)
async def test_a_name_is_called_at_none_of_its_link_local_addresses(link_local_service, addresses, words):
    with caller_resolving_to(*addresses, allow=["localhost"]) as caller:
        attempt = await caller.call(CallTarget(link_local_service.url), 30)
    assert words in attempt.verdict.detail
    assert link_local_service.requests == []


@pytest.mark.anyio
async def test_an_address_that_libcurl_finds_by_itself_is_judged_too(link_local_service, monkeypatch):
    monkeypatch.setattr(Transfer, "set_addresses", lambda *_: None)  # libcurl knows localhost without a look-up.
    with caller_resolving_to("127.0.0.2") as caller:
        attempt = await caller.call(CallTarget(link_local_service.url), 30)
    assert (attempt.reach, link_local_service.requests) == (Reach.NO_CONNECTION, [])


@pytest.mark.anyio
@pytest.mark.parametrize("name", ["localhost", "API.localhost", "a_b.localhost."])
async def test_the_address_that_was_judged_is_the_one_that_is_called(name):
    """Left to itself, libcurl would take each of these names for 127.0.0.1."""
    with socket.create_server(("127.0.0.2", 0)) as listener, caller_resolving_to("127.0.0.2") as caller:
        attempt = await caller.call(CallTarget(f"http://{name}:{listener.getsockname()[1]}", 0.1), 30)
    assert attempt.reach is Reach.NO_REPLY


def test_a_worker_outside_the_allow_list_is_refused_when_it_is_declared(sqlite_url):
    with host_in_thread(sqlite_url, allow=["*.corp.example"]) as host:
        urls = ["https://api.corp.example", "https://api.example", "http://127.0.0.1"]
        assert [host.post(WORKER, f"w{n}", worker_spec(url)).status_code for n, url in enumerate(urls)] == [
            200,
            422,
            422,
        ]
