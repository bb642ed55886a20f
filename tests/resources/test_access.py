"""Narrow tokens and pauses under the real Pulumi CLI."""

import pytest
from sqlalchemy import select

from pulumi_takoform.host.store.db.schema import operations, resources
from scripts.sandbox import free_port, wait_for
from tests.support.api import OWN
from tests.support.clocks import RunningClock, at
from tests.support.command import takoform_cron
from tests.support.replicated import replicated
from tests.support.servers import serving
from tests.support.stacks import Stack

WORKER = 'api = HttpWorker("api", url="{url}", handlers=["scheduled"])\n'
TRIGGER = 'WorkerCronTrigger("{name}", name="{name}", worker=api, cron="{cron}", grammar="{grammar}")\n'


def program(service, *names, cron="0 3 * * *", grammar="closed"):
    triggers = (TRIGGER.format(name=name, cron=cron, grammar=grammar) for name in names)
    return WORKER.format(url=service.url) + "".join(triggers)


@pytest.fixture
def witness():
    with serving() as server:
        yield server


def stored(host):
    with host.database.engine.connect() as connection:
        return [connection.execute(select(table).order_by(table.c.id)).all() for table in (resources, operations)]


def test_a_read_token_previews_and_no_lesser_token_changes_anything(tmp_path, sqlite_url, service):
    with replicated(sqlite_url) as (host, other):
        read, write = ({"TAKOFORM_TOKEN": other.add_token(role, role, "default")} for role in ("read", "write"))
        elsewhere = {"TAKOFORM_TOKEN": other.add_token("elsewhere", "write", "dev")}
        stack = Stack(tmp_path, host.environment | read)
        stack.apply(program(service, "old"), **write)
        before = stored(host)

        assert stack.ops(program(service, "old", "new", grammar="standard")) == {"old": "replace", "new": "create"}
        assert "This needs the role write" in stack.refused("up", "-yf")
        assert 'not for space "default"' in stack.refused("refresh", "-yf", **elsewhere)
        assert takoform_cron("token", "revoke", "write", **other.environment).code == 0
        assert "refused the token" in stack.refused("up", "-yf", **write)
        assert "needs a token" in stack.refused("up", "-yf", TAKOFORM_TOKEN=None)
        assert (stack.state().keys(), stored(host)) == ({"api", "old"}, before)


@pytest.mark.extended
def test_a_pause_lasts_through_an_up_a_replacement_and_a_restart(tmp_path, postgres_url, service, witness):
    clock, port = RunningClock(), free_port()

    def pass_match(host, time):
        """The witness has the same matches, and is claimed after the paused trigger would be, or with it."""
        clock.set(at(time))
        stamp = f"{time.replace(' ', 'T')}:00Z"
        wait_for(lambda: (stamp, "accepted") in {(r["scheduled_for"], r["outcome"]) for r in host.runs(name="witness")})

    def story(host):
        return [(run["scheduled_for"][5:16], run["outcome"]) for run in reversed(host.runs(name="nightly"))]

    with replicated(postgres_url, clock, port=port) as (host, other):
        stack = Stack(tmp_path, host.environment)
        stack.apply(program(service, "nightly"))
        host.add_trigger("witness", host.add_worker("other", witness.url))
        assert takoform_cron("pause", "nightly", "--reason", "incident", **other.environment).code == 0
        pass_match(host, "2027-01-05 03:00")
        uid = host.triggers()["nightly"][2]
        stack.run("up", "-yf", "--refresh", "--expect-no-changes")
        stack.apply(program(service, "nightly", grammar="standard"))
        assert host.triggers()["nightly"][2] != uid
        pass_match(host, "2027-01-06 03:00")

    with replicated(postgres_url, clock, port=port) as (host, other):
        pass_match(host, "2027-01-07 03:00")
        assert host.http.get(f"{OWN}/status").json()["paused"][0]["reason"] == "incident"
        assert takoform_cron("resume", "nightly", **other.environment).code == 0
        assert (service.requests, story(host)) == ([], [("01-05T03:00", "skipped")])
        pass_match(host, "2027-01-08 03:00")
        assert takoform_cron("pause", "nightly", "--for", "1d2h", **other.environment).code == 0
        for day in ("09", "10"):
            pass_match(host, f"2027-01-{day} 03:00")
        wait_for(lambda: story(host)[-1] == ("01-10T03:00", "accepted"))
        assert story(host)[1:-1] == [("01-08T03:00", "accepted"), ("01-09T03:00", "skipped")]
        assert len(service.requests) == 2
