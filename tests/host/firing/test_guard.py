"""Which addresses may be called. Forbidden ones are judged on the decision alone, and never connected to."""

import pytest

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.limits import Limits
from pulumi_takoform.host.firing.outbound.allow_list import AllowList, AllowListResolver, ForbiddenAddressError
from pulumi_takoform.host.firing.outbound.caller import Caller
from pulumi_takoform.host.store.workers.versions import CallTarget
from tests.support.api import WORKER, worker_spec
from tests.support.hosts import host_in_thread
from tests.support.names import Resolves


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
async def test_a_name_is_judged_by_what_it_resolves_to():
    mixed = AllowListResolver(AllowList(), Resolves("169.254.169.254", "127.0.0.1"))
    assert [found["host"] for found in await mixed.resolve("api.example")] == ["127.0.0.1"]
    with pytest.raises(ForbiddenAddressError, match="link-local"):
        await AllowListResolver(AllowList(), Resolves("169.254.169.254")).resolve("api.example")


@pytest.mark.anyio
@pytest.mark.parametrize(("allow", "outcome"), [("127.0.0.1", "accepted"), ("127.0.0.2", "failed")])
@pytest.mark.parametrize("name", ["127.0.0.1", "api.example"])
async def test_every_call_goes_through_the_guard(service, name, allow, outcome):
    caller = Caller(AllowList([allow]), Limits(1), Resolves("127.0.0.1"))
    verdict, *_ = await caller.call(CallTarget(service.url.replace("127.0.0.1", name)), 30)
    await caller.close()
    assert (verdict.outcome, len(service.requests)) == (outcome, outcome == "accepted")


def test_a_worker_outside_the_allow_list_is_refused_when_it_is_declared(sqlite_url):
    with host_in_thread(sqlite_url, allow=["*.corp.example"]) as host:
        urls = ["https://api.corp.example", "https://api.example", "http://127.0.0.1"]
        assert [host.post(WORKER, f"w{n}", worker_spec(url)).status_code for n, url in enumerate(urls)] == [
            200,
            422,
            422,
        ]
