"""Tokens that the host fetches from an OAuth 2 server, over real connections to a stand-in."""

import logging

import pytest

from pulumi_takoform.host import server
from pulumi_takoform.host.firing.limits import Limits
from scripts.sandbox import wait_for
from tests.host.web.scene import visiting
from tests.support.api import NOWHERE, OWN, worker_spec
from tests.support.clocks import at
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response, holding_replies
from tests.support.settings import get_settings, put_settings
from tests.support.token_servers import CLIENT_SECRET, bearer_of, form_of, oauth2_server
from tests.support.webhook import webhook_server

TICKET = "t" * 22


@pytest.fixture
def issuer():
    with oauth2_server() as stand_in:
        yield stand_in


def add(host, url, auth, name="t", **settings):
    uid = host.add_worker(f"{name}-worker", url)
    put_settings(host, uid, [url], auth=auth, **settings).raise_for_status()
    host.add_trigger(name, uid)
    return uid


def at_three(host, count):
    host.clock.set(at("2027-01-05 03:00"))
    return wait_for(lambda: host.finished_runs(count))


@pytest.mark.parametrize("secret_in", ["header", "body"])
def test_a_call_has_a_token_that_was_fetched_with_the_clients_scope_and_audience(host, issuer, service, secret_in):
    add(host, service.url, issuer.auth | {"scope": "jobs:run a&b", "audience": "erp", "secret_in": secret_in})
    assert host.fire("t")["outcome"] == "accepted"
    assert [*map(bearer_of, service.requests)] == issuer.issued
    [fetch] = issuer.requests
    assert (form_of(fetch)["scope"], form_of(fetch)["audience"]) == ("jobs:run a&b", "erp")
    assert ("authorization" in fetch.headers) == ("client_secret" not in form_of(fetch)) == (secret_in == "header")


@pytest.mark.slow
def test_only_calls_with_the_very_same_credentials_share_a_fetch(host, issuer, service):
    for number in range(20):
        add(host, f"{service.url}/same", issuer.auth, f"same{number}")
    add(host, f"{service.url}/scope", issuer.auth | {"scope": "more"}, "scope")
    at_three(host, 21)
    assert len({(request.path[:5], bearer_of(request)) for request in service.requests}) == len(issuer.requests) == 2
    add(host, service.url, issuer.auth | {"client_secret": "a guess"}, "guess")
    assert "invalid_client" in host.fire("guess")["detail"]
    assert len(service.requests) == 21


@pytest.mark.parametrize(
    ("expires_in", "kept_for"), [(3600, 3540), ("3600", 3540), (60, 30), (None, 240), (10**11, 86_340)]
)
def test_a_token_is_kept_until_shortly_before_it_ends(host, issuer, service, expires_in, kept_for):
    issuer.respond = lambda request: Response(body=issuer.usual(request).body | {"expires_in": expires_in})
    uid = host.add_worker("api", service.url)
    put_settings(host, uid, [service.url], auth=issuer.auth).raise_for_status()
    host.add_trigger("t", uid, "0 0 1 7 *")
    began, fetches = host.clock.now(), []
    for seconds in (0, kept_for - 10, kept_for + 10):
        host.clock.set(began + seconds)
        host.fire("t")
        fetches.append(len(issuer.requests))
    assert fetches == [1, 1, 2]
    assert bearer_of(service.requests[-1]) == issuer.issued[1]


def test_each_time_that_a_token_is_revoked_the_call_is_made_again_with_a_new_one(host, issuer, service):
    revoked = set()
    service.respond = lambda request: Response(401 if bearer_of(request) in revoked else 200)
    add(host, service.url, issuer.auth)
    for _ in range(3):
        assert host.fire("t")["outcome"] == "accepted"
        revoked.update(issuer.issued)
    first, second, third = issuer.issued
    assert [*map(bearer_of, service.requests)] == [first, first, second, second, third]


@pytest.mark.slow
def test_a_service_that_refuses_every_token_costs_one_more_fetch_for_all_its_calls(host, issuer, service):
    service.respond = lambda request: Response(401)
    for number in range(30):
        add(host, service.url, issuer.auth, f"t{number}")
    runs = at_three(host, 30)
    assert {(run["outcome"], "check the audience or the scope" in run["detail"]) for run in runs} == {("failed", True)}
    assert len(issuer.requests) == 2


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Response(401, {"error": "unauthorized_client", "error_description": "No."}), '"unauthorized_client: No."'),
        (Response(200, {"error": "bad_scope"}), 'HTTP 200, with the error "bad_scope"'),
        (Response(400, {"error": f"Wrong: {CLIENT_SECRET}\x1b[2J"}), "Wrong: [secret]"),
        (Response(502, b"<h1>hunter2</h1>"), "HTTP 502, and named no error"),
        (Response(302, headers={"Location": "/hunter2"}), "HTTP 302"),
        (Response(body=b"access_token=hunter2"), "no JSON object"),
        (Response(body=b"[" * 60_000), "no JSON object"),
        (Response(body={"access_token": "hunter2\r\nX-Admin: 1"}), "fits in a header"),
        (Response(body={"access_token": ["hunter2"]}), "fits in a header"),
        (Response(body={"access_token": "hunter2" * 100_000}), "fits in a header"),
        (Response(body={"access_token": "hunter2", "token_type": "DPoP"}), "not Bearer"),
        (None, "no whole reply"),
    ],
    ids=range(12),
)
def test_a_token_server_that_talks_nonsense_fails_the_run_and_is_named(host, issuer, service, reply, words):
    issuer.respond = lambda request: reply
    add(host, service.url, issuer.auth | {"token_url": f"{issuer.url}/token?key=hunter2"})
    run = host.fire("t")
    assert run["outcome"] == "failed"
    assert run["detail"].startswith(f"No token from {issuer.url}, so no call was made.")
    assert words in run["detail"]
    assert "hunter2" not in run["detail"]
    assert run["detail"].isprintable()
    assert (service.requests, len(issuer.requests)) == ([], 1)


@pytest.mark.slow
@pytest.mark.parametrize("failure", [Response(400, {"error": "invalid_client"}), None])
def test_a_failed_fetch_has_started_no_work_so_the_match_is_tried_again(host, issuer, service, failure):
    issuer.respond = lambda request: issuer.usual(request) if len(issuer.requests) > 1 else failure
    add(host, service.url, issuer.auth)
    [run] = at_three(host, 1)
    assert (run["outcome"], run["tries"], len(service.requests)) == ("accepted", 2, 1)


@pytest.mark.slow
def test_a_token_server_that_hangs_holds_an_eighth_of_the_lanes(sqlite_url, issuer, service, monkeypatch):
    monkeypatch.setattr(server, "raise_open_files", lambda: 128)
    given_up = 20 - Limits(1, 128).calls // 8
    with oauth2_server() as other_issuer, host_in_thread(sqlite_url) as host:
        for number in range(20):
            add(host, service.url, issuer.auth, f"t{number}")
        add(host, service.url, other_issuer.auth, "other")
        with holding_replies(issuer):
            assert [(run["trigger"], run["tries"]) for run in at_three(host, 1)] == [("other", 1)]
            wait_for(lambda: sum("has not answered in time" in run["detail"] for run in host.runs()) == given_up)
        assert {run["outcome"] for run in wait_for(lambda: host.finished_runs(21))} == {"accepted"}
    assert (len(issuer.requests), len(service.requests)) == (1, 21)


def test_no_token_follows_a_url_that_is_changed_through_the_api_alone(host, issuer, service):
    uid = add(host, f"{service.url}/a", issuer.auth)
    host.fire("t")
    host.put(uid, worker_spec(f"{service.url}/b")).raise_for_status()
    assert "not given for" in host.fire("t")["detail"]
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("allow", "token_url", "words"),
    [((), "http://id.invalid/token", "only to loopback"), (["127.0.0.1/32"], "https://127.0.0.2/token", "allow-list")],
)
def test_a_token_server_follows_the_rules_for_a_call_with_secrets(sqlite_url, issuer, allow, token_url, words):
    with host_in_thread(sqlite_url, allow=allow) as host:
        refused = put_settings(host, host.add_worker("api"), [NOWHERE], auth=issuer.auth | {"token_url": token_url})
    assert refused.status_code == 422
    assert words in refused.text


def test_a_token_server_that_the_host_no_longer_allows_is_not_asked(sqlite_url, issuer, service):
    with host_in_thread(sqlite_url) as host:
        add(host, service.url.replace("127.0.0.1", "localhost"), issuer.auth)
    with host_in_thread(sqlite_url, allow=["localhost"]) as host:
        assert "allow-list" in host.fire("t")["detail"]
    assert (issuer.requests, service.requests) == ([], [])


def test_a_verification_has_a_token_which_a_proxy_may_check_for_the_receiver(host, issuer, service):
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": "ready;token=none"})

    def verify(auth):
        asked = {"spec": worker_spec(service.url), "settings": {"urls": [service.url], "auth": auth}}
        return host.http.post(f"{OWN}/workers/verifications", json=asked)

    assert verify(issuer.auth).status_code == 200
    assert "invalid_client" in verify(issuer.auth | {"client_secret": "wrong"}).text
    assert [*map(bearer_of, service.requests)] == issuer.issued


@pytest.mark.slow
def test_neither_the_secret_nor_a_token_shows_anywhere(sqlite_url, issuer, service, caplog):
    caplog.set_level(logging.INFO)
    with webhook_server() as webhook:
        with host_in_thread(sqlite_url, notify=[webhook.notify_url]) as host:
            uid = add(host, service.url, issuer.auth)
            service.respond = lambda request: Response(body={"fault": f"Bad ({bearer_of(request)}) {CLIENT_SECRET}"})
            assert host.fire("t")["detail"] == "Bad ([secret]) [secret]"
            service.respond = lambda _: Response(
                headers={"Cyclic-Trigger": f'started;ticket="{TICKET}";time-limit=7200'}
            )
            host.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
            wait_for(lambda: "7200 s" in host.runs()[0]["detail"])
            awaiting_a_report = dump(host)
        # This host has never had the token in its memory.
        with host_in_thread(sqlite_url, host.clock, notify=[webhook.notify_url]) as host:
            host.http.post(f"{OWN}/reports", json={"ticket": TICKET, "fault": f"Sent {issuer.issued[0]}"})
            assert host.runs()[0]["detail"] == "Sent [secret]"
            wait_for(lambda: host.clock.set(host.clock.now() + 5) or webhook.requests)
            with visiting(host, host.token) as browser:
                pages = [browser.get(path).raise_for_status().text for path in ("/", "/triggers/default/t")]
            replies = [host.runs(), get_settings(host, uid), host.pages(f"{OWN}/changes", {})]
            log = [vars(record) for record in caplog.records]
            everything = str([pages, replies, log, webhook.requests, awaiting_a_report, dump(host)])
    assert "hunter2" not in everything
    assert issuer.issued[0] not in everything
