"""A worker's token, headers, retry_statuses and verify, under the real Pulumi CLI and with the real receiver."""

import logging
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from cyclic_trigger import Receiver
from scripts import tools
from scripts.sandbox import wait_for
from tests.support.api import OWN, worker_spec
from tests.support.outside import forward_to
from tests.support.receivers import through
from tests.support.replicated import replicated
from tests.support.servers import Response, serving
from tests.support.settings import get_settings
from tests.support.stacks import Stack

FIRST, SECOND, KEY = "hunter2-first-token", "hunter2-second-token", "hunter2-api-key"
EVERY_MINUTE = """
    api = HttpWorker("api", url="{url}", handlers=["scheduled"], {more})
    WorkerCronTrigger("t", name="t", worker=api, cron="* * * * *", grammar="standard")
    """


def receiver(**options):
    return through(Receiver(lambda: None, min_interval=0, **options))


@contextmanager
def minutes_passing(host):
    """The next minute starts as soon as a run has ended. Yields a function that waits for a wholly new run."""
    stop = threading.Event()

    def keep_on():
        while not stop.is_set():
            count = len(host.runs())
            host.clock.set(host.clock.now() // 60 * 60 + 60)
            wait_for(lambda count=count: host.finished_runs(count + 1), every=0.1)

    def another_run():
        count = len(host.runs())
        wait_for(lambda: host.finished_runs(count + 1), every=0.1)

    with ThreadPoolExecutor(1) as pool:
        passing = pool.submit(keep_on)
        try:
            yield another_run
        finally:
            stop.set()
        passing.result()


def dump(database_url, folder):
    if database_url.startswith("sqlite"):
        return b"".join(file.read_bytes() for file in folder.glob("host.db*")).decode("latin-1")
    pg_dump = tools.require("postgresql").resolve().with_name("pg_dump")
    return subprocess.run([pg_dump, database_url], check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    "database_url", ["sqlite", pytest.param("postgres", marks=pytest.mark.extended)], indirect=True
)
def test_a_token_is_added_and_rotated_with_no_failed_run_and_shows_nowhere(tmp_path, database_url, service, caplog):
    caplog.set_level(logging.INFO)
    shown = []

    def program(more=""):
        return EVERY_MINUTE.format(url=service.url, more=more)

    def recording(request):
        shown.append(str(reply := forward_to(host)(request)))
        return reply

    with replicated(database_url, secret_key="the-hosts-key-" * 3) as (host, other), serving(recording) as front:
        service.respond = receiver()
        stack = Stack(tmp_path, host.environment | {"TAKOFORM_ENDPOINT": front.url})
        stack.apply(program())
        before = host.generations()
        [uid] = [resource["uid"] for resource in host.resources() if "versions" in resource["spec"]]

        with minutes_passing(other) as another_run:
            another_run()  # An `up` can end before the scheduler has seen the first minute.
            shown.append(stack.apply(program(f"token={FIRST!r}"), "--diff"))
            another_run()
            service.respond = receiver(token=[SECOND, FIRST])
            rotated = program(f"token={SECOND!r}, headers={{'X-Api-Key': {KEY!r}}}, verify=True")
            shown.append(plan := stack.plan(rotated))
            shown.append(stack.run("up", "--yes", "--diff"))
            another_run()
            service.respond = receiver(token=SECOND)
            another_run()
        assert '"update": 1' in plan
        assert host.generations() == before
        assert {(run["outcome"], run["detail"]) for run in host.runs()} == {("accepted", "")}
        sent = [(r.headers.get("authorization"), r.headers.get("x-api-key")) for r in service.requests]
        assert [*dict.fromkeys(sent)] == [(None, None), (f"Bearer {FIRST}", None), (f"Bearer {SECOND}", KEY)]

        service.respond = lambda request: Response(body={"fault": str(request.headers)})
        assert "[secret]" in other.fire("t")["detail"]
        service.respond = receiver(token=SECOND)
        with serving() as elsewhere:
            other.put(uid, worker_spec(elsewhere.url)).raise_for_status()
            assert "not given for" in other.fire("t")["detail"]
            shown.append(stack.apply(None, "--refresh", "--diff"))
            assert (other.fire("t")["outcome"], elsewhere.requests) == ("accepted", [])
        shown.append(stack.run("preview", "--refresh", "--expect-no-changes", "--json", "--show-sames"))

        routes = [f"{OWN}/triggers", f"{OWN}/status", "/metrics"]
        places = {
            "Pulumi's output, and the replies to it": shown,
            "export": stack.run("stack", "export"),
            "backend": [file.read_bytes() for file in (tmp_path / "state").rglob("*") if file.is_file()],
            "database": dump(database_url, tmp_path),
            "log": [vars(record) for record in caplog.records],
            "replies": [other.runs(), get_settings(other, uid), *(other.http.get(route).text for route in routes)],
        }
    assert [place for place, text in places.items() if "hunter2" in str(text)] == []
    assert ("ciphertext" in places["export"], "X-Api-Key" in places["database"]) == (True, True)
    assert "settings stored" in caplog.messages


@pytest.mark.extended
def test_a_token_that_a_preview_does_not_know_and_a_forced_replacement_that_cannot_verify(stack, host, service):
    program = f"""
        source = HttpWorker("source", url="{service.url}", handlers=[])
        token = source.uid.apply(lambda uid: {FIRST!r})
        api = HttpWorker("api", url="{service.url}", handlers=["scheduled"], token=token, verify=True,
                         headers={{"X-Api-Key": token}})
        WorkerCronTrigger("t", name="t", worker=api, cron="0 3 * * *")
        """
    service.respond = receiver(token=FIRST)
    stack.write(program)
    output = stack.run("up", "--yes", "--diff")
    assert [request.method for request in service.requests] == ["OPTIONS"]
    before = host.generations()

    service.respond = receiver(token=SECOND)
    refusal = stack.refused("up", "-yf", "--replace", stack.urn("api", "HttpWorker"), TAKOFORM_ADOPT="1")
    assert ("cannot verify" in refusal, host.generations()) == (True, before)
    assert "hunter2" not in output + refusal + stack.run("stack", "export")
