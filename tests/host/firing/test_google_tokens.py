"""Google's tokens, from a stand-in on loopback. No Google service is called."""

import sys

import pytest
from google.auth import jwt
from google.auth.transport.requests import Request
from google.oauth2 import id_token, service_account

from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.auth import google_tokens
from tests.support import token_servers
from tests.support.api import ENDPOINT, NOWHERE, OWN, Api, worker_spec
from tests.support.clocks import MONDAY_NOON
from tests.support.command import takoform_cron
from tests.support.hosts import Fleet, host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings
from tests.support.token_servers import ACCOUNT, HOSTS_ACCOUNT, bearer_of, form_of, google_key, key_pair

CLOUD_PLATFORM = "https://www.googleapis.com/auth/cloud-platform"
OTHER_ACCOUNT = "other@shop.iam.gserviceaccount.com"
AS_THE_ACCOUNT = {"kind": "GoogleIdToken", "service_account": ACCOUNT}


@pytest.fixture
def google(tmp_path):
    with token_servers.google(tmp_path) as server:
        yield server


@pytest.fixture
def host(sqlite_url, google):
    with host_in_thread(sqlite_url, google_accounts=[f"default={ACCOUNT}", f"default={OTHER_ACCOUNT}"]) as api:
        yield api


@pytest.fixture(params=["key", "service_account"])
def account(request, google):
    return {"key": google_key(google.url)} if request.param == "key" else {"service_account": ACCOUNT}


def add(host, url, auth, name="t"):
    uid = host.post(ENDPOINT, f"{name}-route", {"url": url}).raise_for_status().json()["resourceUid"]
    put_settings(host, uid, [url], auth=auth, query="key=hunter2").raise_for_status()
    host.add_trigger(name, uid)


def check(host, auth, space="default", route="checks"):
    asked = {"space": space, "spec": worker_spec(), "settings": {"urls": [NOWHERE], "auth": auth}}
    return host.http.post(f"{OWN}/workers/{route}", json=asked)


def test_an_app_verifies_the_id_token_for_its_route_or_its_audience(host, google, service, account):
    for name, audience in [("a", None), ("b", None), ("c", "the-shop"), ("d", "the-shop")]:
        add(host, f"{service.url}/{name}", {"kind": "GoogleIdToken", "audience": audience} | account, name)
        assert host.fire(name)["outcome"] == "accepted"
        token, wanted = bearer_of(service.requests[-1]), audience or f"{service.url}/{name}"
        claims = id_token.verify_token(token, Request(), wanted, certs_url=f"{google.url}/certs")
        assert (claims["email"], claims["email_verified"]) == (ACCOUNT, True)
    own_fetches = 1 if "service_account" in account else 0
    assert sum(request.method == "POST" for request in google.requests) == 3 + own_fetches


@pytest.mark.parametrize("scopes", [None, ["https://a.example/read", "openid"]])
def test_an_access_token_is_the_accounts_and_never_the_hosts(host, google, service, account, scopes):
    add(host, service.url, {"kind": "GoogleAccessToken", "scopes": scopes} | account)
    host.fire("t")
    assert google.access[bearer_of(service.requests[0])] == (ACCOUNT, scopes or [CLOUD_PLATFORM])


@pytest.mark.parametrize("kind", ["GoogleIdToken", "GoogleAccessToken"])
def test_a_token_is_kept_for_most_of_its_hour(host, google, service, account, kind):
    add(host, service.url, {"kind": kind} | account)
    began, requests = host.clock.now(), []
    for seconds in (0, 3500, 3560):
        host.clock.set(began + seconds)
        host.fire("t")
        requests.append(len(google.requests))
    assert requests == [requests[0], requests[0], requests[0] + 1]


def test_the_assertion_is_the_one_that_googles_library_sends(host, google, service, tmp_path):
    (key_file := tmp_path / "key.json").write_text(google_key(google.url))
    add(host, service.url, {"kind": "GoogleIdToken", "key": key_file.read_text()})
    host.fire("t")
    service_account.IDTokenCredentials.from_service_account_file(key_file, target_audience=service.url).refresh(
        Request()
    )

    def as_sent(request):
        form = form_of(request)
        claims = jwt.decode(assertion := form.pop("assertion"), verify=False)
        return form, jwt.decode_header(assertion), claims.pop("exp") - claims.pop("iat"), claims

    ours, theirs = map(as_sent, google.requests)
    assert ours == theirs


def test_googles_refusal_is_in_the_detail(host, google, service):
    revoked = google_key(google.url, private_key=key_pair(HOSTS_ACCOUNT)[0])
    add(host, service.url, {"kind": "GoogleIdToken", "key": revoked}, "revoked")
    add(host, service.url, {"kind": "GoogleIdToken", "service_account": OTHER_ACCOUNT}, "denied")
    assert "invalid_grant: Invalid JWT Signature." in host.fire("revoked")["detail"]
    assert "PERMISSION_DENIED: It is denied." in host.fire("denied")["detail"]
    assert service.requests == []


@pytest.mark.parametrize("token", ["hunter2", "a.b.c", "e30.e30.e30", "e30.W10.e30"])
def test_an_id_token_that_is_no_jwt_fails_the_run(host, google, service, token):
    google.respond = lambda request: Response(body={"id_token": token})
    add(host, service.url, {"kind": "GoogleIdToken", "key": google_key(google.url)})
    assert host.fire("t")["detail"].endswith("Its id_token is not a JWT that says when it ends.")


def test_a_host_whose_own_credentials_are_missing_says_so(host, google, service):
    google.own_key_file.unlink()
    add(host, service.url, AS_THE_ACCOUNT)
    assert "The host's own Google credentials failed" in host.fire("t")["detail"]


@pytest.mark.parametrize("pem", ["hunter2", "", "-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n"])
def test_a_private_key_that_cannot_sign_is_refused_unquoted(host, google, pem):
    refused = check(host, {"kind": "GoogleIdToken", "key": google_key(google.url, private_key=pem)})
    assert "not an RSA key" in refused.text
    assert "hunter2" not in refused.text


def test_a_keys_token_server_follows_the_rules_for_a_call_with_secrets(host):
    assert "only to loopback" in check(host, {"kind": "GoogleIdToken", "key": google_key("http://id.invalid")}).text


def test_a_token_for_one_space_cannot_use_another_spaces_account(host, google):
    theirs = Api(host.url, host.add_token("ci", "write", "shop"))
    with theirs.http:
        put = put_settings(theirs, theirs.add_worker("api", space="shop"), [NOWHERE], auth=AS_THE_ACCOUNT)
        assert "serve --google-account shop=EMAIL" in put.text
        for route in ("checks", "verifications"):
            statuses = [check(theirs, AS_THE_ACCOUNT, space, route).status_code for space in ("shop", "default")]
            assert statuses == [422, 403]
    assert (check(host, AS_THE_ACCOUNT).status_code, google.requests) == (200, [])


def test_a_call_goes_by_the_accounts_of_its_own_space(sqlite_url, google, service):
    with host_in_thread(sqlite_url, google_accounts=[f"shop={ACCOUNT}"]) as host:
        uid = host.add_worker("api", service.url, space="shop")
        put_settings(host, uid, [service.url], auth=AS_THE_ACCOUNT).raise_for_status()
        host.add_trigger("t", uid, space="shop")
        assert takoform_cron("fire", "t", "--space", "shop", **host.environment).code == 0
    assert jwt.decode(bearer_of(service.requests[0]), verify=False)["aud"] == service.url


@pytest.mark.parametrize("allowed", [[], [f"shop={ACCOUNT}"]])
def test_an_account_that_is_no_longer_allowed_is_not_used(sqlite_url, google, service, monkeypatch, allowed):
    with host_in_thread(sqlite_url, google_accounts=[f"default={ACCOUNT}"]) as host:
        add(host, service.url, AS_THE_ACCOUNT)
        add(host, service.url, {"kind": "GoogleIdToken", "key": google_key(google.url)}, "with-key")
    looked = []
    monkeypatch.setattr("google.auth.default", looked.append)
    with host_in_thread(sqlite_url, google_accounts=allowed) as host:
        assert "may not act as that service_account" in host.fire("t")["detail"]
        assert host.fire("with-key")["outcome"] == "accepted"
    assert (looked, len(service.requests)) == ([], 1)


def test_a_host_without_the_extra_says_what_to_install(sqlite_url, google, monkeypatch):
    monkeypatch.delitem(sys.modules, google_tokens.__name__)
    monkeypatch.setitem(sys.modules, "google.auth", None)
    with host_in_thread(sqlite_url) as host:
        refused = check(host, {"kind": "GoogleAccessToken", "key": google_key(google.url)})
    assert "[google]" in refused.text
    with pytest.raises(StartError, match=r"\[google\]"):
        host_in_thread(sqlite_url, google_accounts=[f"default={ACCOUNT}"]).__enter__()


@pytest.mark.slow
def test_serve_takes_the_accounts_from_its_options_or_the_environment(sqlite_url, tmp_path, google):
    fleet = Fleet(sqlite_url, tmp_path, MONDAY_NOON)
    with fleet.replica(TAKOFORM_GOOGLE_ACCOUNTS=f"a={ACCOUNT} b={ACCOUNT}") as host:
        assert [check(host, AS_THE_ACCOUNT, space).status_code for space in "abc"] == [200, 200, 422]
    ran = takoform_cron("serve", "--port", "0", "--database", sqlite_url, "--google-account", ACCOUNT)
    assert (ran.code, "give SPACE=EMAIL" in ran.err) == (2, True)
