"""A worker's `auth` under the real Pulumi CLI."""

import logging
from contextlib import contextmanager

import httpx
import pytest

from scripts import npm_tools, sandbox
from tests.support import token_servers
from tests.support.command import takoform_cron
from tests.support.hosts import dump, host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings
from tests.support.stacks import Stack
from tests.support.token_servers import ACCOUNT, CLIENT_SECRET, bearer_of, google_key, key_pair, oauth2_server


def test_a_plan_shows_whose_token_it_is_and_no_secret_and_an_audit_notices_drift(tmp_path, sqlite_url, service):
    with (
        oauth2_server() as issuer,
        token_servers.google(tmp_path) as google,
        host_in_thread(sqlite_url, google_accounts=[f"default={ACCOUNT}"]) as host,
    ):
        stack = Stack(tmp_path, host.environment)
        plan = stack.plan(f"""
            first = HttpEndpoint("first", url="{service.url}")
            client = OAuth2Client(token_url="{issuer.url}", client_id="cron", client_secret={CLIENT_SECRET!r})
            for name, auth in dict(
                plain=client,
                later=first.uid.apply(lambda _: client),
                key=GoogleIdToken(key={google_key(google.url)!r}),
                account=GoogleAccessToken(service_account="{ACCOUNT}", scopes=["openid"]),
            ).items():
                route = HttpEndpoint(name + "-route", name=name + "-route", url="{service.url}", auth=auth)
                WorkerCronTrigger(name, name=name, worker=route, cron="0 3 * * *")
            """)
        shown = [plan, stack.apply(None, "--diff"), stack.run("stack", "export")]
        assert [host.fire(name)["outcome"] for name in ("plain", "later", "key", "account")] == ["accepted"] * 4
        assert all(map(bearer_of, service.requests))
        shown += [stack.run("up", "-yf", "--refresh", "--expect-no-changes"), stack.run("stack", "export")]
        assert stack.audit().code == 0
        [route] = host.resources(name="key-route")
        put_settings(host, route["uid"], []).raise_for_status()
        assert "key-route" in stack.audit().out
    assert all(words in plan for words in (issuer.url, ACCOUNT))
    report = takoform_cron("check", stdin=plan.encode()).out
    assert "GoogleIdToken" in report
    for secret in ("hunter2", key_pair(ACCOUNT)[0].splitlines()[3]):
        assert secret not in str([*shown, report])


@pytest.mark.extended
def test_a_service_takes_calls_with_the_tokens_of_an_independent_server(tmp_path, sqlite_url, service, caplog):
    caplog.set_level(logging.INFO)
    port, host_port, new_secret = sandbox.free_port(), sandbox.free_port(), "hunter2 is/rotated+%41"
    issuer = f"http://127.0.0.1:{port}"

    @contextmanager
    def oidc_provider(secret, seconds=3600):
        script, package = sandbox.ROOT / "tests/support/oidc_provider.mjs", npm_tools.package("oidc-provider")
        command = ["node", script, (package / "lib/index.js").as_uri(), port, secret, seconds]
        with sandbox.server(command, port, tmp_path / "oidc-provider.log"):
            yield

    def is_valid(token):
        login = ("service", "the-services-secret")
        about = httpx.post(f"{issuer}/token/introspection", data={"token": token}, auth=login, trust_env=False).json()
        return about["active"] and (about["client_id"], about["scope"]) == ("cron", "jobs")

    def deploy(secret):
        stack.run("config", "set", "--secret", "secret", secret)
        return stack.apply(f"""
            secret = pulumi.Config().require_secret("secret")
            auth = OAuth2Client(token_url="{issuer}/token", client_id="cron", client_secret=secret, scope="jobs")
            WorkerCronTrigger("t", name="t", worker=HttpEndpoint("w", url="{service.url}", auth=auth), cron="0 3 * * *")
            """)

    def tokens_of_a_run(host):
        before = len(service.requests)
        run = host.fire("t")
        assert run["outcome"] == "accepted", run["detail"]
        return [*map(bearer_of, service.requests[before:])]

    service.respond = lambda request: Response(200 if is_valid(bearer_of(request)) else 401)
    with host_in_thread(sqlite_url, port=host_port) as host:
        stack = Stack(tmp_path, host.environment)
        shown = [deploy(CLIENT_SECRET)]
        with oidc_provider(CLIENT_SECRET, seconds=3):
            [first] = tokens_of_a_run(host)
            sandbox.wait_for(lambda: not is_valid(first), every=0.2)
            [after_expiry] = tokens_of_a_run(host)
        host.clock.set(host.clock.now() + 3)
        assert f"No token from {issuer}" in host.fire("t")["detail"]
        with oidc_provider(CLIENT_SECRET):
            [kept] = sandbox.wait_for(lambda: host.fire("t")["outcome"] == "accepted" and tokens_of_a_run(host))
        with oidc_provider(CLIENT_SECRET):  # It has forgotten the token that the host keeps.
            refused, renewed = tokens_of_a_run(host)
        with oidc_provider(new_secret):
            assert "invalid_client" in host.fire("t")["detail"]
            shown.append(deploy(new_secret))
            [rotated] = tokens_of_a_run(host)
    with oidc_provider(new_secret), host_in_thread(sqlite_url, host.clock, port=host_port) as host:
        [after_restart] = tokens_of_a_run(host)
        shown += [stack.run("up", "-yf", "--refresh", "--expect-no-changes"), stack.run("stack", "export"), dump(host)]
    tokens = {first, after_expiry, kept, renewed, rotated, after_restart}
    assert (len(tokens), refused) == (6, kept)
    everything = str([shown, [vars(record) for record in caplog.records]])
    assert [secret for secret in ("hunter2", *tokens) if secret in everything] == []
