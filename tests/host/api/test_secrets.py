"""A worker's token and headers, and the key that they are stored under, through the API."""

import asyncio
import stat

import pytest
from sqlalchemy import select, update

from pulumi_takoform.form.call_settings import CallSettings
from pulumi_takoform.host.sealing import seal
from pulumi_takoform.host.store.db.schema import worker_settings
from pulumi_takoform.host.store.workers.versions import CallTarget
from tests.support.api import NOWHERE, OWN, worker_spec
from tests.support.hosts import dump, host_in_thread
from tests.support.names import caller_resolving_to
from tests.support.settings import get_settings, put_settings

OLD, NEW = "old-key-" * 4, "new-key-" * 4
TOKEN, HEADERS = "hunter2-token-9d1c", {"X-Api-Key": "hunter2-key-77ab"}


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url, secret_key=OLD) as api:
        yield api


def secret_worker(host, url):
    host.add_trigger("t", uid := host.add_worker("api", url))
    put_settings(host, uid, [url], token=TOKEN, headers=HEADERS).raise_for_status()
    return uid


def stored_settings(host):
    with host.database.engine.connect() as connection:
        return connection.scalars(select(worker_settings.c.settings)).all()


def test_they_are_sent_and_never_shown(host, service):
    uid = secret_worker(host, service.url)
    host.fire("t")
    sent = service.requests[0].headers
    assert (sent["authorization"], sent["x-api-key"]) == (f"Bearer {TOKEN}", HEADERS["X-Api-Key"])
    shown = get_settings(host, uid)
    assert shown == {"urls": [service.url], "token": True, "headers": ["X-Api-Key"], "retryStatuses": None}
    assert "hunter2" not in f"{dump(host)} {host.get(uid)}"


def test_a_url_changed_through_the_api_alone_is_not_called(host, service):
    uid = secret_worker(host, f"{service.url}/a")
    host.put(uid, worker_spec(f"{service.url}/b")).raise_for_status()
    run = host.fire("t")
    assert (run["outcome"], "not given for" in run["detail"], service.requests) == ("failed", True, [])


def test_a_url_and_a_token_change_together_and_neither_goes_to_the_wrong_place(host, service):
    uid = secret_worker(host, f"{service.url}/a")
    put_settings(host, uid, [f"{service.url}/b"], token="second-token").raise_for_status()
    host.fire("t")
    host.put(uid, worker_spec(f"{service.url}/b")).raise_for_status()
    host.fire("t")
    put_settings(host, uid, [f"{service.url}/b"]).raise_for_status()
    host.fire("t")
    assert [(request.path[:2], request.headers.get("authorization")) for request in service.requests] == [
        ("/a", f"Bearer {TOKEN}"),
        ("/b", "Bearer second-token"),
        ("/b", None),
    ]
    assert get_settings(host, uid) == {
        "urls": [f"{service.url}/b"],
        "token": False,
        "headers": [],
        "retryStatuses": None,
    }


def test_the_secrets_of_a_url_are_deleted_once_it_has_left_the_spec(host, service):
    uid = secret_worker(host, f"{service.url}/a")
    put_settings(host, uid, [f"{service.url}/b"], token="second-token").raise_for_status()
    host.put(uid, worker_spec(f"{service.url}/b")).raise_for_status()
    assert get_settings(host, uid)["urls"] == [f"{service.url}/b"]


def test_a_secret_moved_to_another_url_in_the_database_does_not_open(host, service):
    uid = secret_worker(host, f"{service.url}/a")
    with host.database.engine.begin() as connection:
        moved = connection.scalar(select(worker_settings.c.settings)).replace(f"{service.url}/a", service.url)
        connection.execute(update(worker_settings).values(settings=moved))
    host.put(uid, worker_spec(service.url)).raise_for_status()
    assert (host.fire("t")["outcome"], service.requests) == ("failed", [])


@pytest.mark.parametrize(("value", "outcome"), [("true", "failed"), ("false", "accepted")])
def test_a_setting_of_a_newer_release_stops_only_a_worker_that_has_it(sqlite_url, service, value, outcome):
    with host_in_thread(sqlite_url) as host:
        secret_worker(host, service.url)
        [stored] = stored_settings(host)
        with host.database.engine.begin() as connection:
            connection.execute(update(worker_settings).values(settings=f'{{"signature":{value},{stored[1:]}'))
        assert host.fire("t")["outcome"] == outcome


def test_only_a_workers_owner_puts_its_settings_and_they_go_with_it(host):
    uid = host.add_worker("api")
    mine, theirs = {"Takoform-Cron-Owner": "id=a"}, {"Takoform-Cron-Owner": "id=b"}
    host.put(uid, worker_spec(), host._fenced(uid) | mine).raise_for_status()
    asking = [mine, theirs, None]
    assert [put_settings(host, uid, [NOWHERE], who, token=TOKEN).status_code for who in asking] == [200, 409, 200]
    trigger = host.add_trigger("t", uid)
    assert put_settings(host, trigger, [NOWHERE]).status_code == 404
    for resource in (trigger, uid):
        host.delete(resource).raise_for_status()
    assert "bindings" not in dump(host)


@pytest.mark.parametrize(
    ("url", "settings", "words"),
    [
        ("http://api.example", {"token": TOKEN}, "only to loopback"),
        ("http://10.0.0.1", {"headers": HEADERS}, "only to loopback"),
        (NOWHERE, {"headers": {"Content-Length": "hunter2"}}, "break the call"),
        (NOWHERE, {"token": "hunter2\nHost: a"}, "one line"),
        (NOWHERE, {"token": ["hunter2"]}, "a string"),
        (NOWHERE, {"retryStatuses": [200]}, "400 to 599"),
        (NOWHERE, {"retries": 2}, "needs retry_for"),
        (NOWHERE, {"acceptStatuses": [302]}, "only an HttpEndpoint"),
        (NOWHERE, {"retryFor": "2h"}, "whole number of seconds"),
        ("http://[::1]x:1", {}, "malformed"),
    ],
)
def test_what_would_leak_or_break_a_call_is_refused(sqlite_url, url, settings, words):
    with host_in_thread(sqlite_url) as host:
        asked = {"spec": worker_spec(url), "settings": {"urls": [url], **settings}}
        put = put_settings(host, host.add_worker("api"), [url], **settings)
        for reply in (put, host.http.post(f"{OWN}/workers/checks", json=asked)):
            assert (reply.status_code, words in reply.text, "hunter2" in reply.text) == (422, True, False)


@pytest.mark.anyio
@pytest.mark.parametrize(("allow", "calls"), [([], 0), (["api.example"], 1), (["127.0.0.0/8"], 1)])
async def test_plain_http_to_a_name_needs_the_allow_list_at_each_call(service, allow, calls):
    target = CallTarget(service.url.replace("127.0.0.1", "api.example"), settings=CallSettings(TOKEN))
    with caller_resolving_to("127.0.0.1", allow=allow) as caller:
        await caller.call(target, 30)
    assert len(service.requests) == calls


def test_with_sqlite_a_private_key_is_made_when_it_is_first_needed(sqlite_url, tmp_path, service):
    asked = {"spec": worker_spec(), "settings": {"urls": [NOWHERE], "token": TOKEN}}
    with host_in_thread(sqlite_url) as one, host_in_thread(sqlite_url) as other:
        assert one.http.post(f"{OWN}/workers/checks", json=asked).json() == {}
        assert not list(tmp_path.glob("*.key"))
        secret_worker(one, service.url)
        assert other.fire("t")["outcome"] == "accepted"
    assert stat.S_IMODE((tmp_path / "takoform-cron.key").stat().st_mode) == 0o600


def test_with_postgresql_and_no_key_only_secrets_are_refused(postgres_url):
    with host_in_thread(postgres_url) as host:
        uid = host.add_worker("api")
        refused = put_settings(host, uid, [NOWHERE], token=TOKEN)
        assert (refused.status_code, "TAKOFORM_SECRET_KEY" in refused.text) == (422, True)
        assert put_settings(host, uid, [NOWHERE], retryStatuses=[503]).status_code == 200


@pytest.mark.parametrize("key", [NEW, None])
def test_a_lone_host_with_the_wrong_key_says_so_calls_nothing_and_harms_nothing(database_url, service, key, caplog):
    with host_in_thread(database_url, secret_key=OLD) as right:
        uid = secret_worker(right, service.url)
    with host_in_thread(database_url, secret_key=key) as wrong:
        run = wrong.fire("t")
        assert (run["outcome"], "TAKOFORM_SECRET_KEY" in run["detail"], service.requests) == ("failed", True, [])
        assert ("wrong secret key" in caplog.messages, get_settings(wrong, uid)["urls"]) == (True, [])
    with host_in_thread(database_url, secret_key=OLD) as right:
        assert right.fire("t")["outcome"] == "accepted"


@pytest.mark.parametrize("key", [NEW, None])
def test_a_replica_with_the_wrong_key_is_not_ready_beside_one_with_the_right_key(host, database_url, service, key):
    secret_worker(host, service.url)
    with host_in_thread(database_url, secret_key=key) as wrong:
        probe = wrong.http.get("/readyz")
        assert probe.status_code == 503
        assert "TAKOFORM_SECRET_KEY" in probe.text
        assert wrong.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).status_code == 503
        assert host.http.get("/readyz").status_code == 200


def test_the_key_is_rotated_replica_by_replica_with_no_failed_run(host, database_url, service):
    uid = secret_worker(host, service.url)
    with host_in_thread(database_url, secret_key=f"{NEW},{OLD}") as both:
        runs = [host.fire("t"), both.fire("t")]
        put_settings(host, uid, [service.url], token="stored-by-an-old-replica").raise_for_status()
        asyncio.run(seal(both.database, exactly=False))
        with host_in_thread(database_url, secret_key=NEW) as new:
            runs += [both.fire("t"), new.fire("t")]
    assert [run["outcome"] for run in runs] == ["accepted"] * 4
    assert service.requests[-1].headers["authorization"] == "Bearer stored-by-an-old-replica"
    assert not any(key_id in str(stored_settings(host)) for key_id in host.database.keys.ids)
