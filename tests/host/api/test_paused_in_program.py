"""A trigger that its program declares paused, beside an operator's pauses."""

import pytest

from pulumi_takoform.form.ownership import OWNER_HEADER, PAUSED_HEADER, Owner
from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import OWN, STANDARD, new_key, trigger_spec
from tests.support.clocks import MONDAY_NOON, StillClock
from tests.support.hosts import host_in_thread

pytestmark = pytest.mark.sqlite_only
OWNER = {OWNER_HEADER: Owner(id="a", project="shop", stack="pr-7").as_header()}


@pytest.fixture
def host(database_url, service):
    """With two every-minute triggers that were made in the last second of a minute: "held" is paused."""
    with host_in_thread(database_url, StillClock(MONDAY_NOON + 59.5)) as host:
        spec = trigger_spec(host.add_worker("api", service.url), "* * * * *")
        made = host.post(STANDARD, "held", spec, headers=new_key() | OWNER | {PAUSED_HEADER: "true"})
        host.held = made.raise_for_status().json()["resourceUid"]
        host.post(STANDARD, "free", spec).raise_for_status()
        yield host


def declare(host, paused, cron="* * * * *"):
    held = host.get(host.held)
    headers = new_key() | {"Takoform-Expected-Generation": str(held["generation"])}
    headers |= {PAUSED_HEADER: paused} if paused else {}
    host.put(host.held, held["spec"] | {"cron": cron}, headers).raise_for_status()


def paused_by(host):
    listed = {row["name"]: row["paused"]["by"] for row in host.pages(f"{OWN}/triggers", {}) if row["paused"]}
    status = host.http.get(f"{OWN}/status").json()
    assert {row["name"]: row["by"] for row in status["paused"]} == listed
    assert status["paused_count"] == len(listed)
    return listed


def resume(host, **scope):
    return host.http.delete(f"{OWN}/pauses", params={"space": "default", **scope})


@pytest.mark.slow
def test_it_is_not_called_until_the_program_says_so(host):
    host.clock.advance(0.5)
    assert [run["trigger"] for run in wait_for(lambda: host.finished_runs(1))] == ["free"]
    assert host.fire("held")["outcome"] == "accepted"
    declare(host, "false")
    host.clock.advance(60)
    wait_for(lambda: host.finished_runs(4))
    assert [run["scheduled_for"] for run in host.runs(name="held") if not run["manual"]] == ["2027-01-04T12:02:00Z"]


def test_it_lasts_through_an_edit_that_does_not_mention_it_and_shows_everywhere(host):
    declare(host, None, "*/2 * * * *")
    assert paused_by(host) == {"held": "its program"}
    assert host.http.get(f"{OWN}/ownership/{host.held}").json()["paused"] is True
    with visiting(host, host.token) as browser:
        assert "1 paused" in browser.get("/").text
        page = browser.get("/triggers/default/held").text
    assert "Paused by its program" in page
    assert "/resume" not in page


def test_resume_refuses_and_names_the_program(host):
    refusal = resume(host, name="held")
    assert refusal.status_code == 409
    assert '"shop/pr-7"' in refusal.json()["detail"]


def test_it_neither_ends_nor_is_ended_by_an_operators_pause(host):
    def pause_all():
        paused = host.http.post(f"{OWN}/pauses", json={"space": "default", "all": True}).raise_for_status().json()
        assert paused["triggers"] == ["free", "held"]
        return paused["paused"]["by"]

    pause_all()
    resumed = resume(host, all="true").json()
    assert resumed.items() >= {"triggers": ["free"], "paused_in_program": ["held"], "still_paused": []}.items()
    assert paused_by(host) == {"held": "its program"}
    host.clock.advance(0.5)
    assert [run["trigger"] for run in wait_for(lambda: host.finished_runs(1))] == ["free"]
    operator = pause_all()
    declare(host, "false")
    assert paused_by(host) == {"free": operator, "held": operator}
