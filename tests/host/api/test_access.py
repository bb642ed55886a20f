"""Tokens, roles and spaces. Tokens are made and revoked at one replica, and used at the other."""

import asyncio
from contextlib import ExitStack, closing
from unittest import mock

import pytest
from sqlalchemy import select

from pulumi_takoform.host import server
from pulumi_takoform.host.http import rights
from pulumi_takoform.host.http.principals import Principals
from pulumi_takoform.host.store.db.schema import tokens
from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import OWN, TOKEN, TRIGGER, V2, WORKER, Api, new_key, trigger_spec, worker_spec
from tests.support.hosts import host_in_thread
from tests.support.replicated import replicated

ROLES = ["read", "operate", "write", "host"]
NEVER = "0 0 30 2 *"
# Route: the least role, what that role gets, and what a token for another space gets.
EXPECTED = {
    "GET /healthz": (None, 200, 200),
    "GET /readyz": (None, 200, 200),
    "GET /.well-known/takoform/v2": (None, 200, 200),
    f"POST {OWN}/reports": (None, 404, 404),
    "GET /metrics": ("read", 200, 200),
    f"GET {V2}/support": ("read", 200, 200),
    f"GET {V2}/resources": ("read", 200, 403),
    f"POST {V2}/resources": ("write", 200, 403),
    f"GET {V2}/resources/{{uid}}": ("read", 200, 404),
    f"PUT {V2}/resources/{{uid}}": ("write", 200, 404),
    f"DELETE {V2}/resources/{{uid}}": ("write", 200, 404),
    f"GET {V2}/operations/{{id}}": ("read", 404, 404),
    f"PUT {V2}/operations/{{id}}/private-inputs": ("write", 404, 404),
    f"GET {V2}/offerings": ("read", 404, 404),
    f"POST {V2}/previews": ("read", 404, 404),
    f"GET {OWN}/host": ("read", 200, 200),
    f"GET {OWN}/owned": ("read", 200, 200),
    f"GET {OWN}/ownership/{{uid}}": ("read", 200, 404),
    f"GET {OWN}/program-names": ("read", 200, 403),
    f"PUT {OWN}/program-names/{{uid}}": ("write", 200, 404),
    f"POST {OWN}/validations": ("read", 200, 200),
    f"GET {OWN}/workers/{{uid}}/settings": ("read", 200, 404),
    f"PUT {OWN}/workers/{{uid}}/settings": ("write", 200, 404),
    f"POST {OWN}/workers/checks": ("read", 200, 200),
    f"POST {OWN}/workers/verifications": ("write", 422, 422),
    f"GET {OWN}/triggers": ("read", 200, 403),
    f"GET {OWN}/status": ("read", 200, 403),
    f"GET {OWN}/debts": ("read", 200, 403),
    f"GET {OWN}/runs": ("read", 200, 403),
    f"GET {OWN}/runs/{{id}}": ("read", 200, 404),
    f"GET {OWN}/changes": ("read", 200, 403),
    f"POST {OWN}/runs": ("operate", 202, 403),
    f"POST {OWN}/pauses": ("operate", 200, 403),
    f"POST {OWN}/dismissals": ("operate", 200, 403),
    f"DELETE {OWN}/pauses": ("operate", 200, 403),
    f"GET {OWN}/tokens": ("host", 200, 403),
    f"POST {OWN}/tokens": ("host", 201, 403),
    f"DELETE {OWN}/tokens/{{name}}": ("host", 200, 403),
}
PAGE = "/triggers/{space}/{name}"
# Route: the least role, and what that role gets: a status, or where it is sent.
EXPECTED_IN_A_BROWSER = {
    "GET /static/{file}": (None, 200),
    "GET /sign-in": (None, 200),
    "GET /": ("read", 200),
    "GET /timeline": ("read", 200),
    f"GET {PAGE}": ("read", 200),
    **{f"GET {PAGE}/{action}": ("operate", 200) for action in ("run", "dismiss", "pause", "resume")},
    **{f"GET /problem/{action}": ("operate", 200) for action in ("run", "dismiss")},
    # A form that does not say what its reader saw is shown again.
    **{
        f"POST {path}": ("operate", 409)
        for path in (f"{PAGE}/run", f"{PAGE}/dismiss", "/problem/run", "/problem/dismiss")
    },
    **{f"POST {PAGE}/{action}": ("operate", "/triggers/prod/nightly") for action in ("pause", "resume")},
    "POST /sign-in": (None, 403),  # Without a token in the form, whoever is signed in.
    "POST /sign-out": (None, "/sign-in"),
}


@pytest.fixture
def hosts(database_url):
    """Two replicas. The first has the `routes` that they serve."""
    spy = mock.patch.object(server.web, "AppRunner", wraps=server.web.AppRunner)
    with spy as runner, replicated(database_url) as (first, second):
        routes = runner.call_args.args[0].router.routes()
        first.routes = {(route.method, route.resource.canonical) for route in routes if route.method != "HEAD"}
        yield first, second


@pytest.fixture
def holder(hosts):
    """Makes a token, and gives an Api that sends it."""
    made = []

    def make(name, role, *spaces):
        made.append(Api(hosts[1].url, hosts[0].add_token(name, role, *spaces)))
        return made[-1]

    yield make
    for api in made:
        api.http.close()


def request_for(host, method, path, url):
    """A request about space "prod" that is in order, but for its token."""
    name = new_key()["Idempotency-Key"]
    trigger, spec = {"space": "prod", "name": "nightly"}, worker_spec(url)
    settings = {"urls": [url], "token": None, "headers": {}, "retryStatuses": []}
    route = path.removeprefix(V2).removeprefix(OWN)
    body = {
        "POST /reports": {"ticket": "unknown"},
        "POST /resources": {"form": WORKER, "space": "prod", "name": name, "spec": spec},
        "PUT /resources/{uid}": {"spec": spec},
        "POST /validations": {"form": WORKER, "spec": spec},
        "PUT /workers/{uid}/settings": settings,
        "POST /workers/checks": {"spec": spec, "settings": settings},
        "POST /workers/verifications": {"spec": spec, "settings": settings},
        "POST /runs": trigger,
        "POST /pauses": trigger,
        "POST /dismissals": trigger | {"reason": "Too late."},
        "POST /tokens": {"name": name, "role": "read"},
    }.get(f"{method} {route}")
    query = {
        **{f"GET /{listed}": {"space": "prod"} for listed in ("resources", "triggers", "status", "runs", "changes")},
        "GET /program-names": {"space": "prod"},
        "GET /debts": trigger,
        "GET /owned": {"project": "shop", "stack": "dev"},
        "GET /support": {"form": WORKER},
        "DELETE /pauses": trigger,
    }.get(f"{method} {route}")
    uid = host.add_worker(name, url, space="prod") if "{uid}" in path else None
    if "{name}" in path:
        host.add_token(name, "read")
    headers = new_key() | {"Takoform-Expected-Generation": "1", "Takoform-Cron-Owner": "id=a"}
    return {"url": path.format(uid=uid, id=1, name=name), "json": body, "params": query, "headers": headers}


@pytest.mark.slow
def test_every_route_with_every_role_another_space_a_revoked_token_and_none(hosts, service):
    host, other = hosts
    host.add_trigger("nightly", host.add_worker("api", service.url, space="prod"), NEVER, "prod")
    host.http.post(f"{OWN}/runs", json={"space": "prod", "name": "nightly"}).raise_for_status()
    held = {role: host.add_token(role, role, "prod") for role in ROLES[:-1]} | {"host": TOKEN, "none": None}
    held |= {"elsewhere": host.add_token("elsewhere", "write", "dev"), "revoked": host.add_token("revoked", "write")}
    assert other.http.get("/metrics", headers={"Authorization": f"Bearer {held['revoked']}"}).status_code == 200
    host.http.delete(f"{OWN}/tokens/revoked").raise_for_status()

    assert host.routes - rights.COOKIE_RIGHTS.keys() <= rights.BEARER_RIGHTS.keys()
    assert {" ".join(route) for route in rights.BEARER_RIGHTS} == EXPECTED.keys()
    with closing(Api(other.url).http) as http:
        del http.headers["Authorization"]
        for method, path in sorted(host.routes & rights.BEARER_RIGHTS.keys()):
            least, allowed, elsewhere = EXPECTED[f"{method} {path}"]
            expected = {role: allowed if role in ROLES[ROLES.index(least or "read") :] else 403 for role in ROLES}
            expected |= {"elsewhere": elsewhere} | dict.fromkeys(["revoked", "none"], 401 if least else allowed)
            got = {}
            for who, token in held.items():
                request = request_for(host, method, path, service.url)
                request["headers"] |= {"Authorization": f"Bearer {token}"} if token else {}
                got[who] = http.request(method, **request).status_code
            assert got == expected, (method, path)


@pytest.mark.slow
def test_every_route_of_the_page_with_every_role_another_space_a_revoked_token_and_none(hosts, service):
    host, other = hosts
    assert {" ".join(route) for route in host.routes - rights.BEARER_RIGHTS.keys()} == EXPECTED_IN_A_BROWSER.keys()
    host.add_trigger("nightly", host.add_worker("api", service.url, space="prod"), NEVER, "prod")
    held = {role: host.add_token(role, role, "prod") for role in ROLES[:-1]} | {"host": TOKEN, "none": None}
    held |= {"elsewhere": host.add_token("elsewhere", "write", "dev"), "revoked": host.add_token("revoked", "write")}
    with ExitStack() as stack:
        people = {who: stack.enter_context(visiting(host, token, other)) for who, token in held.items()}
        host.http.delete(f"{OWN}/tokens/revoked").raise_for_status()
        host.add_token("revoked", "write")  # A new token of that name does not bring the session back.
        people["bearer"] = other.http
        for path in ("/", "/timeline", "/?q=nightly"):
            assert "prod" not in people["elsewhere"].get(path).raise_for_status().text
        assert people["host"].get(f"{OWN}/triggers").status_code == 401, "the API never takes the cookie"

        for route, (least, allowed) in EXPECTED_IN_A_BROWSER.items():
            method, path = route.format(space="prod", name="nightly", file="page.css").split()
            expected = dict.fromkeys(people, allowed)
            if least:
                expected |= dict.fromkeys([*ROLES[: ROLES.index(least)], "elsewhere"], 403)
                expected |= dict.fromkeys(["revoked", "none", "bearer"], "/sign-in")
            got, query = {}, {"space": "prod", "why": "switch", "problem": "over"}
            for who, http in people.items():
                reply = http.request(method, path, params=query, headers={"Origin": other.url})
                got[who] = reply.headers.get("Location", "").partition("?")[0] or reply.status_code
                if expected[who] == "/triggers/prod/nightly":  # Or the next person would be asked to confirm.
                    host.http.delete(f"{OWN}/pauses", params={"space": "prod", "name": "nightly"})
            assert got == expected, route
    assert host.runs() == []


def test_a_route_with_no_right_is_refused_even_to_the_hosts_token(host, monkeypatch):
    assert host.http.head(f"{OWN}/status").status_code == 200
    monkeypatch.delitem(rights.BEARER_RIGHTS, ("GET", f"{OWN}/status"))
    assert [host.http.request(method, f"{OWN}/status").status_code for method in ("GET", "HEAD")] == [403, 403]


def test_nothing_shows_another_space(hosts, holder, service):
    host, _ = hosts
    for space, name in (("hidden", "job-hidden"), ("dev", "job-dev")):
        host.add_trigger(name, host.add_worker(f"of-{space}", space=space), NEVER, space)
        host.http.post(f"{OWN}/runs", json={"space": space, "name": name}).raise_for_status()
    wait_for(lambda: host.finished_runs(2))
    dev, empty = holder("dev", "write", "dev", "spare"), holder("empty", "read", "spare")

    for path in (
        f"{V2}/resources",
        f"{OWN}/triggers",
        f"{OWN}/runs",
        f"{OWN}/runs?name=job",
        f"{OWN}/status",
        "/metrics",
    ):
        assert "job-hidden" in host.http.get(path).text
        shown = dev.http.get(path).text
        assert ("job-dev" in shown, "hidden" in shown, "-dev" in empty.http.get(path).text) == (True, False, False)
    hint = dev.http.post(f"{OWN}/runs", json={"space": "spare", "name": "job"}).text
    assert ("job-dev" in hint, "hidden" in hint) == (True, False)
    for query in ("name=job-hidden", "worker=of-hidden"):
        assert dev.http.get(f"{OWN}/runs?{query}").status_code == 404
    status = dev.http.get(f"{OWN}/status").json()
    assert (status["triggers"], status["failing_count"]) == (1, 1)
    assert dev.http.get(f"{OWN}/status?space=spare").json()["other_spaces"] == ["dev"]
    for across_spaces in ("takoform_cron_runs", "takoform_cron_lateness", "takoform_cron_alert_errors"):
        assert across_spaces in host.http.get("/metrics").text
        assert across_spaces not in dev.http.get("/metrics").text

    uid = host.resources(name="of-hidden")[0]["uid"]
    assert dev.http.get(f"{V2}/resources/{uid}").json() == dev.http.get(f"{V2}/resources/{'0' * 32}").json()
    assert dev.post(TRIGGER, "t", trigger_spec(uid, NEVER), "dev").status_code == 422


def test_operations_and_idempotency_keys_are_each_tokens_own(hosts, holder):
    host, _ = hosts
    one, two, key = holder("one", "write"), holder("two", "write"), new_key()
    made = one.post(WORKER, "a", worker_spec(), headers=key).json()
    assert one.post(WORKER, "a", worker_spec(), headers=key).json() == made
    assert two.post(WORKER, "a", worker_spec(), headers=key).json()["code"] == "name_conflict"
    assert two.post(WORKER, "b", worker_spec(), headers=key).status_code == 200
    assert [api.http.get(f"{V2}/operations/{made['id']}").status_code for api in (one, two, host)] == [200, 404, 200]


def test_a_manual_run_records_who_asked(hosts, holder):
    host, _ = hosts
    host.add_trigger("t", host.add_worker("api"), NEVER)
    for api in (host, holder("on-call", "operate")):
        api.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
    assert [run["asked_by"] for run in wait_for(lambda: host.finished_runs(2))] == ["on-call", "host"]


def test_an_id_finds_its_token_until_that_is_revoked_or_rotated(host):
    principals, token = Principals(host.database, TOKEN), host.add_token("ci", "read", "dev")
    named, own = (asyncio.run(principals.by_token(given)) for given in (token, TOKEN))
    assert (named.name, named.role, named.sees("dev"), named.sees("prod")) == ("ci", "read", True, False)
    restarted = Principals(host.database, TOKEN)
    assert [asyncio.run(restarted.by_id(principal.id)) for principal in (named, own)] == [named, own]
    with host.database.engine.connect() as connection:
        assert token[-20:] not in str(connection.execute(select(tokens)).one())

    host.http.delete(f"{OWN}/tokens/ci").raise_for_status()
    host.add_token("ci", "read", "dev")
    rotated = Principals(host.database, "another")
    assert [asyncio.run(rotated.by_id(principal.id)) for principal in (named, own)] == [None, None]


def test_bad_tokens_are_not_made(host):
    host.add_token("ci", "read")
    for change, status in [
        ({"name": "ci"}, 409),
        ({"name": "host"}, 400),
        ({"name": "a b"}, 400),
        ({"role": "host"}, 400),
        ({"spaces": []}, 400),
        ({"spaces": [""]}, 400),
        ({"space": "dev"}, 400),
    ]:
        assert host.http.post(f"{OWN}/tokens", json={"name": "new", "role": "read"} | change).status_code == status
    assert [token["name"] for token in host.http.get(f"{OWN}/tokens").json()["items"]] == ["ci"]


def test_named_tokens_work_on_both_sides_of_a_rotation_of_the_hosts(database_url):
    with host_in_thread(database_url) as old, host_in_thread(database_url, old.clock, token="rotated") as new:
        deploy = {"Authorization": f"Bearer {old.add_token('deploy', 'write')}"} | new_key()
        first, retried = (api.post(WORKER, "api", worker_spec(), headers=deploy) for api in (old, new))
        assert (first.status_code, retried.json()) == (200, first.json())
        for token, status in ((TOKEN, 401), ("rotated", 200)):
            assert new.http.get(f"{OWN}/tokens", headers={"Authorization": f"Bearer {token}"}).status_code == status
