"""No match is lost or doubled when a trigger is replaced: by a swap, or by a delete and then a create."""

import itertools
import threading

import pytest

from scripts.sandbox import wait_for
from tests.support.api import OWN, STANDARD, ZONED, new_key, trigger_spec
from tests.support.clocks import MONDAY_NOON, RunningClock
from tests.support.replicated import replicated

EVERY_MINUTE = "* * * * *"


@pytest.fixture
def hosts(database_url):
    with replicated(database_url, RunningClock(MONDAY_NOON + 10)) as both:
        yield both


def owned_by(owner_id, resource="t"):
    return new_key() | {"Takoform-Cron-Owner": f"id={owner_id}&project=shop&stack=dev&resource={resource}"}


def create(host, worker, headers, name="t"):
    made = host.post(STANDARD, name, trigger_spec(worker, EVERY_MINUTE), headers=headers)
    return made.raise_for_status().json()["resourceUid"]


def replacing(uid, generation=1):
    return owned_by("a-2") | {"Takoform-Cron-Replaces": uid, "Takoform-Expected-Generation": str(generation)}


@pytest.mark.slow
def test_a_trigger_that_is_swapped_all_through_a_minutes_boundary_is_called_once(hosts, service):
    first, _ = hosts
    worker = first.add_worker("w", service.url)
    uid, workers = create(first, worker, owned_by("a-1")), [worker]
    for minute in (1, 2, 3):
        boundary = MONDAY_NOON + 60 * minute
        threading.Timer(0.1, first.clock.set, [boundary - 0.1]).start()
        for host in itertools.cycle(hosts):
            workers.append(host.add_worker(f"w{len(workers)}", service.url))
            uid = create(host, workers[-1], replacing(uid))
            host.delete(workers[-2]).raise_for_status()
            if first.clock.now() > boundary + 0.2:
                break
        runs = wait_for(lambda minute=minute: first.finished_runs(minute))
        assert [run["outcome"] for run in runs] == ["accepted"] * minute
        assert len(service.requests) == minute


def test_a_swap_changes_the_form_and_the_owner_keeps_the_pause_and_can_be_replayed(hosts):
    host, _ = hosts
    worker = host.add_worker("w")
    old = create(host, worker, owned_by("a-1"))
    host.http.post(f"{OWN}/pauses", json={"space": "default", "name": "t"}).raise_for_status()
    headers, spec = replacing(old), trigger_spec(worker, "0 9 * * *", "Asia/Tokyo")
    answer, again = (host.post(ZONED, "t", spec, headers=headers).json() for _ in range(2))
    assert again == answer
    [new] = host.resources(name="t")
    assert new["uid"] == answer["resourceUid"] != old
    assert new["form"] == ZONED
    assert new["observed"]["nextMatchAt"] == "2027-01-05T00:00:00Z"
    assert host.http.get(f"{OWN}/ownership/{new['uid']}").json()["owner"]["id"] == "a-2"
    assert host.http.get(f"{OWN}/status").json()["paused_count"] == 1


def test_a_swap_that_is_refused_leaves_the_old_trigger(hosts):
    host, _ = hosts
    worker, unfit = host.add_worker("w"), host.add_worker("unfit", handlers=["fetch"])
    old, before = create(host, worker, owned_by("a-1")), host.generations()
    for name, calls, headers, code in [
        ("t", unfit, replacing(old), "invalid_spec"),
        ("t", worker, replacing(old, generation=2), "generation_conflict"),
        ("w", worker, replacing(old), "name_conflict"),
        ("w", worker, replacing(worker), "not_found"),
        ("t", worker, replacing("not a uid"), "invalid_request"),
    ]:
        assert host.post(STANDARD, name, trigger_spec(calls, EVERY_MINUTE), headers=headers).json()["code"] == code
    assert host.generations() == before | {old: 1}


@pytest.mark.parametrize(
    ("successor", "seconds_later", "outcomes"),
    [
        ({"owner_id": "a-2", "resource": "renamed"}, 60, ["accepted"]),
        ({"owner_id": "afresh-1"}, 60, []),
        ({"owner_id": "a-2"}, 180, ["accepted", "missed"]),
        ({"owner_id": "a-2"}, 20, []),
        ({"owner_id": "a-2"}, 3660, []),
        ({"owner_id": "b-1", "resource": "another"}, 60, []),
    ],
)
@pytest.mark.slow
def test_a_match_between_a_delete_and_a_create_goes_to_the_successor(
    hosts, service, successor, seconds_later, outcomes
):
    host, other = hosts
    worker = host.add_worker("w", service.url)
    host.delete(create(host, worker, owned_by("a-1"))).raise_for_status()
    host.clock.set(MONDAY_NOON + 10 + seconds_later)
    uid = create(other, worker, owned_by(**successor))
    wait_for(lambda: host.get(uid)["observed"]["nextMatchAt"] > host.get(uid)["observedAt"])
    wait_for(lambda: all(run["finished_at"] for run in host.runs()))
    assert [run["outcome"] for run in host.runs()] == outcomes


@pytest.mark.parametrize("deletes_first", [False, True])
def test_a_trigger_of_the_same_resource_that_is_no_successor_is_told_of_the_lost_pause(hosts, deletes_first):
    host, other = hosts
    worker = host.add_worker("w")
    old = create(host, worker, owned_by("a-1", "before"))
    host.http.post(f"{OWN}/pauses", json={"name": "t"}).raise_for_status()
    host.http.put(f"{OWN}/program-names/{old}", headers=owned_by("a-1")).raise_for_status()
    assert {item["resource"] for item in host.pages(f"{OWN}/program-names", {"space": "default"})} == {"t", None}
    if deletes_first:
        awaiting = {"Takoform-Expected-Generation": "1", "Takoform-Cron-Awaits-Successor": "true"}
        host.delete(old, new_key() | awaiting).raise_for_status()
    create(other, worker, owned_by("b-1", "another"), "bystander")
    create(other, worker, owned_by("c-1"), "new")
    if not deletes_first:
        host.delete(old).raise_for_status()
    [failing] = host.http.get(f"{OWN}/status").json()["failing"]
    assert failing["trigger"] == "new"
    assert 'replaced "t"' in failing["detail"]
    assert "its pause" in failing["detail"]
