"""Background work that reports its end, over real connections."""

import json

import httpx
import pytest

from scripts.sandbox import wait_for
from tests.support.api import OWN
from tests.support.clocks import RunningClock, at
from tests.support.hosts import host_in_thread
from tests.support.servers import Response

MATCH = at("2027-01-05 03:00")
TICKET = "Zm9yIG9uZSByZXBvcnQ_-0"


@pytest.fixture
def host(database_url, service):
    """With one run, which awaits its report for two hours."""
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": f'started;ticket="{TICKET}";time-limit=7200'})
    with host_in_thread(database_url) as api:
        api.add_trigger("t", api.add_worker("api", service.url))
        api.clock.set(MATCH)
        wait_for(lambda: any("7200 s" in run["detail"] for run in api.runs()))
        yield api


def report(host, **body):
    headers = {"Content-Type": "application/json"}
    return httpx.post(f"{host.url}{OWN}/reports", content=json.dumps(body), headers=headers, trust_env=False)


def state(host):
    [run] = host.runs()
    return run["outcome"], host.http.get(f"{OWN}/status").json()["failing_count"]


@pytest.mark.slow
def test_only_the_right_ticket_ends_the_run_and_only_once(host):
    wrong = [{"ticket": "x" * 22}, {"ticket": "\ud800"}, {"ticket": 7}, {"ticket": TICKET, "error": "db down"}]
    assert [report(host, **body).status_code for body in wrong] == [404, 404, 400, 400]
    assert report(host, ticket=TICKET, fault="x" * 65_536).status_code == 413
    assert state(host) == ("running", 0)
    answer = report(host, ticket=TICKET, fault="No file \udcff\0")
    assert (answer.status_code, answer.json(), state(host)) == (200, {}, ("fault", 1))
    assert (report(host, ticket=TICKET).status_code, state(host)) == (409, ("fault", 1))
    assert host.runs()[0]["detail"] == "No file \\udcff\\x00"


@pytest.mark.slow
def test_no_report_is_a_failure_until_a_late_one_reaches_any_replica(host, database_url):
    host.clock.set(MATCH + 7260)
    wait_for(lambda: state(host) == ("failed", 1))
    with host_in_thread(database_url, RunningClock(MATCH + 7300)) as other:
        assert report(other, ticket=TICKET).status_code == 200
    assert (state(host), host.runs()[0]["detail"]) == (("accepted", 0), "")


@pytest.mark.slow
def test_a_fault_with_no_text_is_still_a_fault(host):
    report(host, ticket=TICKET, fault="").raise_for_status()
    assert state(host) == ("fault", 1)


@pytest.mark.slow
def test_a_sign_of_life_ends_nothing_and_is_refused_after_the_report(host):
    assert report(host, ticket=TICKET, running=True).status_code == 200
    assert report(host, ticket=TICKET, running=False).status_code == 400
    assert report(host, ticket=TICKET, running=True, fault="db down").status_code == 400
    assert report(host, ticket="x" * 22, running=True).status_code == 404
    assert state(host) == ("running", 0)
    report(host, ticket=TICKET).raise_for_status()
    assert report(host, ticket=TICKET, running=True).status_code == 409
