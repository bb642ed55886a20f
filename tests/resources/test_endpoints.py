"""Services that were written for other schedulers, declared as HttpEndpoints under the real Pulumi CLI."""

import itertools
import json
import logging

import pytest

from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import ENDPOINT, OWN, V2
from tests.support.clocks import at
from tests.support.command import takoform_cron
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response
from tests.support.stacks import Stack
from tests.support.webhook import webhook_server

SERVICES = """
    def job(name, path, **more):
        endpoint = HttpEndpoint(f"{name}-route", url=pulumi.Output.concat(SERVICE, path), **more)
        WorkerCronTrigger(name, name=name, worker=endpoint, cron="0 3 * * *")
        return endpoint

    digest = job("digest", "/api/cron/digest", method="GET", token="the-cron-secret")
    job("invoices", "/invoices", body={"batch": 100, "after": None, "for": [digest.name, digest.timeout_seconds]})
    job("purge", pulumi.Output.secret("/cron.php?key=a%2Fb+c&all"), method="GET")
    job("export", "/export")
    job("private", "/private")
"""
TEXT = {"Content-Type": "text/plain"}
REPLIES = {
    "/api/cron/digest": lambda: Response(body=b"OK", headers=TEXT),
    "/invoices": lambda: Response(202, {"id": 7}),
    "/cron.php": lambda: Response(204, b""),
    "/export": lambda: Response(body=itertools.repeat(b"x" * 100_000, 50), headers=TEXT),
    "/private": lambda: Response(body=b"<!doctype html><title>Sign in</title>", headers={"Content-Type": "text/html"}),
}


def test_unchanged_services_are_called_exactly_as_declared_and_judged_by_their_replies(stack, host, service):
    service.respond = lambda request: REPLIES[request.path]()
    stack.up(f"    SERVICE = {service.url!r}{SERVICES}")
    host.clock.set(at("2027-01-05 03:00"))
    runs = {run["trigger"]: run for run in wait_for(lambda: host.finished_runs(5))}
    outcomes = {name: run["outcome"] for name, run in runs.items()}
    assert outcomes == dict.fromkeys(("digest", "invoices", "purge", "export"), "accepted") | {"private": "failed"}
    assert "login or catch-all page" in runs["private"]["detail"]

    assert len(service.requests) == 5
    digest, invoices, purge, *_ = (next(r for r in service.requests if r.path == path) for path in REPLIES)
    assert (digest.method, digest.target, digest.body) == ("GET", "/api/cron/digest", b"")
    assert digest.headers["authorization"] == "Bearer the-cron-secret"
    assert invoices.method == "POST"
    assert invoices.headers["content-type"] == "application/json"
    assert invoices.body.decode() == f'{{"batch":100,"after":null,"for":["{runs["digest"]["worker"]}",300]}}'
    assert (purge.method, purge.target) == ("GET", "/cron.php?key=a%2Fb+c&all")
    assert "authorization" not in purge.headers


def test_the_query_and_the_body_are_shown_nowhere_and_follow_no_other_url(tmp_path, sqlite_url, service, caplog):
    def program(path, key):
        return f"""
            url = "{service.url}{path}?key={key}-in-the-query"
            api = HttpEndpoint("api", url=url, body={{"key": "{key}-in-the-body"}})
            WorkerCronTrigger("t", name="t", worker=api, cron="0 3 * * *")
        """

    caplog.set_level(logging.INFO)
    service.respond = lambda request: Response(500, b"Cannot POST " + request.target.encode() + b" " + request.body)
    with webhook_server() as webhook, host_in_thread(sqlite_url, notify=[webhook.notify_url]) as host:
        stack = Stack(tmp_path, host.environment)
        shown = [stack.apply(program("/job", "hunter2"), "--diff")]
        host.clock.set(at("2027-01-05 03:00"))
        wait_for(lambda: host.finished_runs(1))
        wait_for(lambda: host.clock.set(host.clock.now() + 10) or webhook.messages, every=0.3)
        assert service.requests[0].query == {"key": "hunter2-in-the-query"}
        assert "Cannot POST /job?[secret]" in str(webhook.messages)

        [uid] = (resource["uid"] for resource in host.resources(form=ENDPOINT))
        host.put(uid, {"url": f"{service.url}/elsewhere"}).raise_for_status()
        assert "were not given for" in host.fire("t")["detail"]
        assert len(service.requests) == 1
        audit = stack.audit()
        assert f'another value of url: "{service.url}/elsewhere"' in audit.out

        shown += [stack.plan(program("/v2/job", "hunter3"), "--show-sames"), stack.apply(None, "--refresh", "--diff")]
        assert f"{service.url}/v2/job" in shown[-1]
        assert f"{service.url}/v2/job" in takoform_cron("check", stdin=shown[-2].encode()).out
        host.fire("t")
        assert service.requests[-1].target == "/v2/job?key=hunter3-in-the-query"
        assert service.requests[-1].json == {"key": "hunter3-in-the-body"}

        shown += [stack.run("refresh", "--yes", "--skip-preview", "--diff", "--expect-no-changes"), audit.out]
        shown += [file.read_text() for file in (tmp_path / "state").rglob("*.json")]
        routes = (f"{V2}/resources", *(f"{OWN}/{r}" for r in (f"workers/{uid}/settings", "runs", "status", "changes")))
        shown += [host.http.get(route).raise_for_status().text for route in routes]
        with visiting(host, host.token) as browser:
            shown += [browser.get(page).raise_for_status().text for page in ("/", "/triggers/default/t")]
        shown += [json.dumps(webhook.messages), dump(host), str([vars(record) for record in caplog.records])]
    assert any("ciphertext" in text for text in shown)
    assert [text for text in shown if "hunter" in text] == []


@pytest.mark.extended
def test_values_that_a_preview_does_not_know_yet_are_judged_at_up(stack, host, service):
    plan = stack.plan(f"""
        uid = HttpEndpoint("first", url="{service.url}/first").uid
        url, no = uid.apply(lambda uid: f"{service.url}/job?key={{uid}}"), uid.apply(lambda _: False)
        api = HttpEndpoint("api", url=url, body={{"uid": uid}}, retry_for=uid.apply(lambda _: "2h"))
        WorkerCronTrigger("t", name="t", worker=api, cron="0 3 * * *", paused=no)
    """)
    [finding] = takoform_cron("check", "--format", "json", stdin=plan.encode()).json["findings"]
    assert finding["message"] == "Its paused is not known until `up`, so the rules that need it were not applied."
    stack.up()
    host.fire("t")
    [request] = service.requests
    assert host.get(request.query["key"])["spec"]["url"] == f"{service.url}/first"
    assert request.json == {"uid": request.query["key"]}


@pytest.mark.parametrize(
    "aliased", [False, pytest.param(True, marks=pytest.mark.extended)], ids=["with no alias", "with an alias"]
)
def test_a_worker_that_becomes_an_endpoint_keeps_its_triggers_history_pause_and_waiting_run(
    stack, host, service, aliased
):
    triggers = """
        WorkerCronTrigger("t", name="t", worker=api, cron="0 3 * * *")
        WorkerCronTrigger("held", name="held", worker=api, cron="0 3 * * *")
        WorkerCronTrigger("off", name="off", worker=api, cron="0 3 * * *", paused=True)
    """
    alias = 'pulumi.Alias(type_="pulumi-python:dynamic/takoform:HttpWorker")' if aliased else ""
    service.respond = lambda r: Response(200 if r.path == "/job" else 503, headers={"Retry-After": "3000"})
    stack.apply(
        f'        api = HttpWorker("api", url="{service.url}", handlers=["scheduled"], retry_for="2h"){triggers}'
    )
    assert takoform_cron("pause", "held", **host.environment).code == 0
    host.clock.set(at("2027-01-05 03:00"))
    wait_for(lambda: any("503" in run["detail"] for run in host.runs(name="t")))

    options = f"pulumi.ResourceOptions(aliases=[{alias}])"
    stack.up(f'        api = HttpEndpoint("api", {options}, url="{service.url}/job", retry_for="2h"){triggers}')
    assert len(host.resources()) == 4
    assert stack.audit().code == 0
    host.clock.set(at("2027-01-05 03:51"))
    [run] = wait_for(lambda: host.runs(name="t", outcome="accepted"))
    assert run["tries"] == 2
    assert {t["name"] for t in host.pages(f"{OWN}/triggers", {}) if t["paused"]} == {"held", "off"}
    assert [request.path for request in service.requests] == ["/.well-known/cyclic-trigger/go", "/job"]
