"""Owners, as any client of the host sees them."""

import pytest

from tests.support.api import OWN, TRIGGER, V2, WORKER, Api, new_key, trigger_spec, worker_spec
from tests.support.hosts import host_in_thread
from tests.support.settings import put_settings

A = {"Takoform-Cron-Owner": "id=a1&project=shop&stack=a&resource=t"}
B = {"Takoform-Cron-Owner": "id=b2&project=shop&stack=b&resource=t"}
ADOPT = {"Takoform-Cron-Adopt": "true"}


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url) as api:
        api.worker = api.add_worker("api")
        yield api


def create(host, headers):
    made = host.post(TRIGGER, "t", trigger_spec(host.worker, "0 3 * * *"), headers=new_key() | headers)
    return made.raise_for_status().json()["resourceUid"]


def fenced(host, uid, headers):
    return new_key() | {"Takoform-Expected-Generation": str(host.get(uid)["generation"])} | headers


def edit(host, uid, headers):
    return host.put(uid, trigger_spec(host.worker, "0 4 * * *"), fenced(host, uid, headers))


def owner(host):
    return host.http.get(f"{OWN}/triggers").json()["items"][0]["owner"]


def test_only_the_owner_changes_a_resource_until_another_adopts_it(host):
    uid = create(host, A)
    for refused in (edit(host, uid, B), host.delete(uid, fenced(host, uid, B | ADOPT))):
        assert (refused.status_code, refused.json()["code"]) == (409, "owned_by_another")
        assert '"shop/a"' in refused.json()["detail"]
    assert host.triggers() == {"t": ("api", "0 3 * * *", uid)}
    edit(host, uid, B | ADOPT).raise_for_status()
    assert owner(host) == {"project": "shop", "stack": "b"}
    assert host.delete(uid, fenced(host, uid, A)).status_code == 409
    assert '"shop/b"' in host.delete(host.worker).json()["detail"]
    host.delete(uid, fenced(host, uid, B)).raise_for_status()


def test_a_request_with_no_owner_is_not_checked_and_records_none(host):
    uid = create(host, {})
    assert owner(host) is None
    edit(host, uid, A).raise_for_status()
    edit(host, uid, {}).raise_for_status()
    assert owner(host) == {"project": "shop", "stack": "a"}
    host.delete(uid).raise_for_status()


def test_a_workers_ownership_lists_its_triggers(host):
    uid = create(host, A)
    expected = {"name": "t", "uid": uid, "owner": {"id": "a1", "project": "shop", "stack": "a", "resource": "t"}}
    assert host.http.get(f"{OWN}/ownership/{host.worker}").json() == {
        "owner": None,
        "triggers": [expected],
        "paused": False,
        "catch_up": None,
    }


@pytest.mark.parametrize("header", ["", "project=shop", "id=a%00", f"id=a&stack={'x' * 257}"])
def test_a_malformed_owner_is_refused(host, header):
    made = host.post(WORKER, "w", worker_spec(), headers=new_key() | {"Takoform-Cron-Owner": header})
    assert (made.status_code, host.resources(name="w")) == (400, [])


def test_a_validation_applies_the_allow_list_and_stores_nothing(sqlite_url):
    with host_in_thread(sqlite_url, allow=["a.example"]) as host:
        bodies = [{"form": WORKER, "spec": worker_spec(f"https://{name}.example")} for name in "ab"]
        assert [host.http.post(f"{OWN}/validations", json=body).status_code for body in bodies] == [200, 422]
        assert host.resources() == []


@pytest.mark.parametrize("target", ["/.well-known/takoform/v2?x=1", f"{V2}/support?form=https://:443/x"])
def test_discovery_and_support_read_their_queries_strictly(sqlite_url, target):
    with host_in_thread(sqlite_url) as host:
        assert host.http.get(target).status_code == 400


def test_a_stacks_resources_are_listed_in_pages_and_only_in_the_tokens_spaces(host):
    trigger = create(host, A)
    worker = host.post(WORKER, "w", worker_spec(), "prod", new_key() | A).json()["resourceUid"]
    host.post(WORKER, "theirs", worker_spec(), headers=new_key() | B).raise_for_status()
    revisions = [put_settings(host, worker, []).json()["revision"] for _ in range(2)]
    assert revisions[0] != revisions[1]
    owned = {item["uid"]: item for item in host.pages(f"{OWN}/owned", {"project": "shop", "stack": "a", "limit": 1})}
    assert owned.keys() == {trigger, worker}
    assert owned[trigger]["owner"]["id"] == "a1"
    assert owned[worker]["settingsRevision"] == revisions[1]
    narrow = Api(host.url, host.add_token("narrow", "read", "prod"))
    assert [item["uid"] for item in narrow.pages(f"{OWN}/owned", {"project": "shop", "stack": "a"})] == [worker]


def test_a_hosts_id_belongs_to_its_database(host, database_url, tmp_path):
    with host_in_thread(database_url) as replica, host_in_thread(f"sqlite:///{tmp_path}/blank.db") as blank:
        ours, the_replicas, another = (api.http.get(f"{OWN}/host").json()["id"] for api in (host, replica, blank))
    assert ours == the_replicas
    assert ours != another
