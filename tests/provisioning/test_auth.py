"""A worker's `auth`, through the provider to the real host."""

import base64

import pulumi
import pytest

from pulumi_takoform import GoogleAccessToken, GoogleIdToken, HttpEndpoint, HttpWorker, OAuth2Client
from tests.provisioning.test_endpoints import job
from tests.support import token_servers
from tests.support.api import NOWHERE, OWN, TOKEN
from tests.support.engine import Engine, UpdateError
from tests.support.hosts import host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import serving
from tests.support.token_servers import ACCOUNT, CLIENT_SECRET, bearer_of, google_key, oauth2_server

pytestmark = pytest.mark.usefixtures("waits")
later = pulumi.Output.from_input


def client(**changed):
    return OAuth2Client(**{"token_url": NOWHERE, "client_id": "cron", "client_secret": CLIENT_SECRET} | changed)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [HttpWorker, HttpEndpoint])
def test_it_is_set_changed_and_removed_in_place(sqlite_url, tmp_path, service, kind):
    with (
        oauth2_server() as issuer,
        token_servers.google(tmp_path) as google,
        host_in_thread(sqlite_url, google_accounts=[f"default={ACCOUNT}"]) as host,
    ):
        engine = Engine(host.environment)
        engine.up(job(service.url, kind, token="fixed"))
        generations = host.generations()
        for auth, token_start in [
            (lambda: client(token_url=later(issuer.url)), lambda: issuer.issued[0]),
            (lambda: later(client(token_url=issuer.url, secret_in="body")), lambda: issuer.issued[1]),
            (lambda: GoogleIdToken(key=later(google_key(google.url))), lambda: "eyJ"),
            (lambda: GoogleAccessToken(service_account=ACCOUNT, scopes=(later("openid"),)), lambda: "ya29."),
            (lambda: later(None), str),
        ]:
            program = job(service.url, kind, auth=auth)
            assert engine.up(program) == {"w": "update"}
            assert host.fire("t")["outcome"] == "accepted"
            assert bearer_of(service.requests[-1]).startswith(token_start())
            engine.refresh()
            assert engine.up(program) == {}
        assert "authorization" not in service.requests[-1].headers
        assert host.generations() == generations
        changes = str(host.pages(f"{OWN}/changes", {}))
    assert all(words in changes for words in ("[OAuth2Client]", "[another OAuth2Client]", "[GoogleAccessToken]"))
    assert "hunter2" not in changes


def test_a_preview_of_an_unchanged_worker_needs_no_host(host):
    program = job(auth=GoogleAccessToken(key=google_key(NOWHERE), scopes=["openid"]))
    with serving(forward_to(host)) as front:
        engine = Engine({"TAKOFORM_ENDPOINT": front.url, "TAKOFORM_TOKEN": TOKEN})
        engine.up(program)
        front.requests.clear()
        assert (engine.preview(program), front.requests) == ({}, [])


def test_a_value_that_a_preview_does_not_know_is_an_update(host):
    (engine := Engine(host.environment)).up(job(auth=client()))
    assert engine.preview(job(auth=lambda: client(client_secret=later(pulumi.UNKNOWN)))) == {"w": "update"}


@pytest.mark.parametrize("deferred", [False, True])
def test_a_preview_refuses_a_bad_one_and_quotes_no_secret(host, deferred):
    key = google_key(NOWHERE, private_key="hunter2")
    for arguments, words in [
        ({"auth": "hunter2"}, "auth must be"),
        ({"auth": {"kind": "OAuth2Client", "client_secret": "hunter2"}}, "auth must be"),
        ({"auth": client(), "token": "hunter2"}, "token and auth .* one or the other"),
        ({"auth": client(), "headers": {"authorization": "hunter2"}}, "auth and the header"),
        ({"auth": client(), "url": "http://api.example"}, "only to loopback"),
        ({"auth": client(token_url="id.example/hunter2")}, "token_url: it must start with http"),
        ({"auth": client(token_url="https://me:hunter2@id.example")}, "token_url: .* no credentials"),
        ({"auth": client(token_url="http://id.example")}, "token server .* only to loopback"),
        ({"auth": client(client_secret=None)}, "client_secret: .* Is its variable set"),
        ({"auth": client(client_secret=b"hunter2")}, "client_secret.* must be a string"),
        ({"auth": client(client_secret="hunter2\nx")}, "client_secret: .* one line"),
        ({"auth": client(scope=["a"])}, "scope.* must be a string"),
        ({"auth": client(secret_in="basic")}, "secret_in must be"),
        ({"auth": GoogleIdToken()}, "either service_account or key"),
        ({"auth": GoogleIdToken(service_account=ACCOUNT, key=key)}, "either service_account or key"),
        ({"auth": GoogleIdToken(service_account="cron/../x@shop")}, "email address"),
        ({"auth": GoogleIdToken(service_account=ACCOUNT)}, "--google-account default=EMAIL"),
        ({"auth": GoogleIdToken(key=key, audience=f"{NOWHERE}?key=hunter2")}, "no query"),
        ({"auth": GoogleIdToken(key=key)}, "not an RSA key"),
        ({"auth": GoogleIdToken(key=key[:-9])}, "service account's JSON key"),
        ({"auth": GoogleIdToken(key="[" * 9000)}, "service account's JSON key"),
        ({"auth": GoogleIdToken(key=base64.b64encode(key.encode()).decode())}, "Decode one that is in base64"),
        ({"auth": GoogleIdToken(key=google_key(NOWHERE, type="external_account"))}, "service account's JSON key"),
        ({"auth": GoogleIdToken(key=google_key("ftp://hunter2"))}, "token_uri: it must start with http"),
        ({"auth": GoogleIdToken(key=key * 100)}, "over 16000"),
        ({"auth": GoogleAccessToken(key=key, scopes="openid")}, "scopes must be a list"),
        ({"auth": GoogleAccessToken(key=key, scopes=[])}, "scopes must be a list"),
    ]:
        auth = (lambda given=arguments["auth"]: later(given)) if deferred else arguments["auth"]
        with pytest.raises(UpdateError, match=words) as refusal:
            Engine(host.environment).preview(job(**arguments | {"auth": auth}))
        assert "hunter2" not in str(refusal.value)
    assert host.resources() == []
