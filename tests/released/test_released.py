"""What each released format stored still opens. Never change the recorded files to make this pass."""

import base64
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from scripts.sandbox import claim, wait_for
from tests.released.record import CLIENT_SECRET, HOST, KEY, SECRET_PORT, SERVICE, TICKET, WORKER_TOKEN
from tests.support.api import OWN, Api
from tests.support.clocks import RunningClock, at
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response, serving
from tests.support.stacks import Stack

RELEASES = ["format-1", "revision-0010", "format-2", "revision-0021"]


def restore(database_url, script):
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(script)


def reader(release, database_url, service_url=SERVICE):
    folder = Path(__file__).with_name(release) / ("sqlite" if database_url.startswith("sqlite") else "postgres")
    return lambda name: (folder / name).read_text(encoding="utf-8").replace(SERVICE, service_url)


def imported_stack(folder, host, recorded):
    stack = Stack(folder, host.environment)
    (stack.folder / "__main__.py").write_text(recorded("program.txt"))
    (folder / "stack.json").write_text(recorded("stack.json").replace(HOST, host.url))
    stack.run("stack", "import", "--file", folder / "stack.json")
    return stack


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_stack_and_database_go_on_working(release, database_url, service, tmp_path):
    recorded = reader(release, database_url, service.url)
    restore(database_url, recorded("host.sql"))
    with host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host:
        history = json.loads(recorded("runs.json"))
        assert [{key: run[key] for key in history[0]} for run in host.runs()] == history

        stack = imported_stack(tmp_path, host, recorded)
        stack.run("preview", "--expect-no-changes")
        stack.run("refresh", "--yes", "--skip-preview", "--expect-no-changes")

        host.clock.set(at("2027-01-09 03:00"))
        assert wait_for(
            lambda: host.runs()[0]["scheduled_for"] == "2027-01-09T03:00:00Z" and host.runs()[0]["finished_at"]
        )
        assert host.runs()[0]["outcome"] == "accepted"
        assert len(service.requests) == 1

        stack.run("destroy", "--yes", "--skip-preview")
        assert host.resources() == []


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_stack_is_updated_replaced_and_destroyed(release, sqlite_url, tmp_path):
    """The first `up` replaces one trigger and updates another, so each step meets the state as it was released."""
    recorded = reader(release, sqlite_url)
    restore(sqlite_url, recorded("host.sql"))
    with host_in_thread(sqlite_url, RunningClock(at("2027-01-08 12:05")), KEY) as host:
        stack, before = imported_stack(tmp_path, host, recorded), host.triggers()
        [cleanup] = [name for name in before if name.startswith("cleanup-")]
        edited = recorded("program.txt").replace('"0 3 * * *"', '"0 4 * * *"').replace('name="shop"', 'name="shop-2"')
        (stack.folder / "__main__.py").write_text(edited)
        assert stack.ops() == {"cleanup": "update", "shop": "replace", "digest": "replace"}
        stack.up()
        after = host.triggers()
        assert after.keys() == before.keys()
        assert after[cleanup][1:] == ("0 4 * * *", before[cleanup][2])
        assert after["digest"][0] == "shop-2"
        assert host.resources(name="shop") == []

        stack.run("destroy", "--yes", "--skip-preview")
        assert host.resources() == []


@pytest.mark.parametrize("release", RELEASES[1:])
def test_released_secrets_tokens_sessions_pauses_and_tickets_go_on_working(release, database_url):
    recorded = reader(release, database_url)
    restore(database_url, recorded("host.sql"))
    access = json.loads(recorded("access.json"))
    with (
        wait_for(lambda: claim(SECRET_PORT)),
        serving(port=SECRET_PORT) as service,
        host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host,
    ):
        operator, browser = Api(host.url, access["token"]), Api(host.url, "none")
        listed = {trigger["name"]: trigger for trigger in operator.http.get(f"{OWN}/triggers").json()["items"]}
        assert (listed["poll"]["paused"]["reason"], listed["report"]["timezone"]) == ("Moving house", "Europe/London")
        assert (listed["poll"]["owner"], "digest" in listed) == ({"project": "shop", "stack": "dev"}, False)
        assert {trigger["program_name"] for trigger in listed.values()} >= {"cleanup", "poll", "report"}
        assert listed["poll"]["service"].startswith("http://127.0.0.1:")
        browser.http.cookies = access["cookies"]
        assert "Moving house" in browser.http.get("/").text

        host.http.post(f"{OWN}/reports", json={"ticket": TICKET}).raise_for_status()
        operator.http.post(f"{OWN}/runs", json={"space": "default", "name": "poll"}).raise_for_status()
        assert [run["outcome"] for run in wait_for(lambda: host.finished_runs(5))[:2]] == ["accepted"] * 2
        assert service.requests[0].headers["authorization"] == f"Bearer {WORKER_TOKEN}"


def test_a_report_that_release_0_2_0_stored_with_its_secret_is_cut(database_url):
    leak = f"Refused {WORKER_TOKEN}."
    reported = f"""
        UPDATE runs SET outcome = 'fault', detail = '{leak}', finished_at = started_at,
            report_by = NULL, reported = true WHERE ticket IS NOT NULL;
        UPDATE alerts SET name = 'report', cause = 'fault: {leak}';
        UPDATE alert_states SET name = 'report', cause = 'fault: {leak}';
    """
    restore(database_url, reader("revision-0010", database_url)("host.sql"))
    restore(database_url, reported)
    with host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), "a-wrong-key-" * 3):
        pass
    with host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host:
        assert host.runs(name="report")[0]["detail"] == "Refused [secret]."
        assert WORKER_TOKEN not in dump(host)


@pytest.mark.parametrize("release", RELEASES[2:])
def test_a_released_endpoint_declared_pause_and_record_of_changes_go_on_working(release, database_url):
    restore(database_url, reader(release, database_url)("host.sql"))
    with (
        wait_for(lambda: claim(SECRET_PORT)),
        serving(lambda request: Response(body=b"done"), port=SECRET_PORT) as service,
        host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host,
    ):
        assert host.fire("close")["outcome"] == "accepted"
        [request] = service.requests
        assert request.target == "/close?key=of-the-fixture"
        assert request.json == {"all": True}
        assert host.http.delete(f"{OWN}/pauses", params={"space": "default", "name": "close"}).status_code == 409
        assert host.pages(f"{OWN}/changes", {"name": "poll"})[0]["by"] == "on-call"


def test_a_worker_that_0_3_0_deployed_with_retry_for_is_not_called_again_after_a_504(database_url):
    restore(database_url, reader("format-2", database_url)("host.sql"))
    with (
        wait_for(lambda: claim(SECRET_PORT)),
        serving(lambda request: Response(504), port=SECRET_PORT) as service,
        host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host,
    ):
        assert host.fire("close")["outcome"] == "failed"
        assert len(service.requests) == 1


@pytest.mark.parametrize("release", RELEASES[3:])
def test_a_released_client_secret_owed_match_catch_up_and_pause_of_many_go_on_working(release, database_url):
    def respond(request):
        token = {"access_token": "fetched-token", "token_type": "Bearer"}
        return Response(body=token) if request.path == "/token" else Response(302)

    restore(database_url, reader(release, database_url)("host.sql"))
    with (
        wait_for(lambda: claim(SECRET_PORT)),
        serving(respond, port=SECRET_PORT) as service,
        host_in_thread(database_url, RunningClock(at("2027-01-08 12:05")), KEY) as host,
    ):
        [debt] = host.http.post(f"{OWN}/dismissals", json={"name": "cleanup", "reason": "Late"}).json()["dismissed"]
        assert debt["scheduled_for"] == "2027-01-08T03:00:00Z"
        resumed = host.http.delete(f"{OWN}/pauses", params={"all": "true"}).json()
        assert (resumed["triggers"], resumed["still_paused"]) == (["audit"], ["poll"])
        host.clock.set(at("2027-08-01 09:00"))
        wait_for(lambda: host.runs(name="決算", outcome="accepted"))
        fetch, call = (request for request in service.requests if request.path in ("/token", "/ledger"))
        assert fetch.headers["authorization"] == "Basic " + base64.b64encode(f"cron:{CLIENT_SECRET}".encode()).decode()
        assert (call.target, call.headers["authorization"]) == ("/ledger?year=2027", "Bearer fetched-token")
