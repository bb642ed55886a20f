"""The embedded host holds every rule itself, whatever client calls it. All of this runs on both databases."""

import json
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest

from scripts.sandbox import ROOT
from tests.support.api import OWN, STANDARD, TOKEN, TRIGGER, V2, WORKER, ZONED, new_key, trigger_spec, worker_spec
from tests.support.crons import TYPED
from tests.support.hosts import host_in_thread

JSON = {"Content-Type": "application/json"}


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url) as api:
        yield api


def problem(reply):
    assert reply.headers["content-type"].startswith("application/problem+json")
    assert (reply.json()["type"], reply.json()["status"]) == ("about:blank", reply.status_code)
    return reply.status_code, reply.json()["code"]


def fence(generation):
    return new_key() | {"Takoform-Expected-Generation": str(generation)}


def test_a_change_is_a_finished_operation(host):
    worker = host.add_worker("api")
    reply = host.post(TRIGGER, "nightly", trigger_spec(worker, "0 3 * * *"))
    operation = reply.json()
    assert (reply.status_code, operation["status"], operation["generation"]) == (200, "succeeded", 1)
    assert host.http.get(reply.headers["location"]).json() == operation
    made = host.get(operation["resourceUid"])
    observed = {"cron": "0 3 * * *", "timezone": "UTC", "scheduleReady": True, "nextMatchAt": "2027-01-05T03:00:00Z"}
    assert (made["observed"], made["lastOperation"]) == (observed, operation["id"])
    for resource, schema in [(made, "worker-cron-trigger"), (host.get(worker), "http-worker")]:
        jsonschema.validate(resource["spec"], json.loads((ROOT / "schema" / f"{schema}.spec.json").read_text()))
    assert host.delete(made["uid"]).json()["generation"] == 2
    assert problem(host.delete(made["uid"])) == (404, "not_found")
    assert [resource["uid"] for resource in host.resources()] == [worker]


def test_every_route_but_discovery_and_health_needs_the_token(host):
    for authorization in ("", "Bearer", "Bearer wrong", f"Basic {TOKEN}", f"Bearer {TOKEN}x", "Bearer é".encode()):
        headers = {"Authorization": authorization}
        for method, path in [
            ("GET", f"{V2}/resources"),
            ("POST", f"{V2}/resources"),
            ("GET", f"{OWN}/runs"),
            ("GET", "/metrics"),
        ]:
            reply = host.http.request(method, path, headers=headers)
            assert (problem(reply), reply.headers["www-authenticate"]) == ((401, "unauthenticated"), "Bearer")
        for path in ("/.well-known/takoform/v2", "/healthz", "/readyz"):
            assert host.http.get(path, headers=headers).status_code == 200


def test_bad_bodies_are_refused_and_change_nothing(host):
    good = json.dumps({"form": WORKER, "space": "default", "name": "api", "spec": worker_spec()})
    invalid = (400, "invalid_request")
    for body, expected in [
        ("", invalid),
        (good[:-1], invalid),
        ("[]", invalid),
        (b"\xff\xfe{}", invalid),
        ("[" * 60_000, invalid),
        (good.replace('"scheduled"', "[" * 20 + "]" * 20), invalid),
        (good.replace('"name"', '"name": "other", "name"'), invalid),
        (good.replace("10000", "NaN"), invalid),
        (good.replace("10000", "1e999"), invalid),
        (good.replace("10000", "9" * 5000), invalid),
        (good.replace("scheduled", "\\ud800"), invalid),
        (good.replace('"api"', '"a\\u0000"'), invalid),
        (good.replace('"api"', '"api\\n"'), invalid),
        (good.replace('"name"', '"extra": 1, "name"'), invalid),
        (good.replace('"name"', '"privateInputs": {}, "name"'), (422, "capability_required")),
        (good.replace("HttpWorker", "Other"), (422, "unsupported_form")),
        (good.replace("10000", "true"), (422, "invalid_spec")),
        (good.replace("10000", "9999"), (422, "invalid_spec")),
        (good.replace('"weight"', '"extra": 1, "weight"'), (422, "invalid_spec")),
        (good + " " * 65_536, (413, "request_too_large")),
        (iter([good.encode(), b" " * 65_536]), (413, "request_too_large")),
    ]:
        assert problem(host.http.post(f"{V2}/resources", content=body, headers=JSON | new_key())) == expected, body
    assert problem(host.http.post(f"{V2}/resources", content=good, headers=new_key())) == (
        415,
        "unsupported_media_type",
    )
    assert problem(host.http.post(f"{V2}/resources", content=good, headers=JSON)) == invalid
    assert host.resources() == []


def test_bad_addresses(host):
    for path, expected in [
        ("/resources?color=red", (400, "invalid_request")),
        ("/resources?space=a&space=b", (400, "invalid_request")),
        ("/resources?name=%00", (400, "invalid_request")),
        ("/resources?limit=0", (400, "invalid_request")),
        ("/resources?limit=1001", (400, "invalid_request")),
        ("/resources?cursor=made-up", (400, "invalid_request")),
        ("/support", (400, "invalid_request")),
        ("/resources/%00", (404, "not_found")),
        ("/operations/none", (404, "not_found")),
        ("/offerings", (404, "capability_unavailable")),
        ("/nothing", (404, "not_found")),
    ]:
        assert problem(host.http.get(V2 + path)) == expected, path
    assert problem(host.http.patch(f"{V2}/resources")) == (405, "method_not_allowed")


def test_typed_crons(host):
    worker = host.add_worker("api")
    existing = host.add_trigger("existing", worker)
    for number, case in enumerate(TYPED):
        spec = trigger_spec(worker, case["typed"])
        for reply in (host.post(TRIGGER, f"t{number}", spec), host.put(existing, spec)):
            assert reply.is_success if case["valid"] else problem(reply) == (422, "invalid_spec"), case


@pytest.mark.parametrize(("form", "zone", "first"), [(STANDARD, None, "04T12:05"), (ZONED, "Asia/Tokyo", "05T00:00")])
def test_the_wider_forms_have_a_triggers_life_cycle(host, form, zone, first):
    worker, cron = host.add_worker("api"), "*/5 9-17 * * 1-5"
    assert host.http.get(f"{V2}/support", params={"form": form}).json()["supported"]
    assert problem(host.post(form, "t", trigger_spec(host.add_worker("deaf", handlers=[]), cron, zone)))[0] == 422
    uid = host.add_trigger("t", worker, cron, form=form, zone=zone)
    observed = {"cron": cron, "timezone": zone or "UTC", "scheduleReady": True, "nextMatchAt": f"2027-01-{first}:00Z"}
    assert (host.get(uid)["observed"], host.get(uid)["spec"]) == (observed, trigger_spec(worker, cron, zone))
    assert problem(host.put(uid, trigger_spec(worker, cron, None if zone else "UTC"))) == (422, "invalid_spec")
    assert problem(host.delete(worker)) == (409, "dependency_conflict")
    assert [host.delete(uid).status_code, host.delete(worker).status_code] == [200, 200]


def test_a_crafted_cron_or_zone_is_refused_with_its_cause(host):
    worker = host.add_worker("api")
    for cron, zone, words in [
        ("0 9 * * MON-FRI", None, 'Write "0 9 * * 1-5"'),
        ("0 0 */2 * 1", None, "both day fields"),
        ("*/0 * * * *", None, "no minute"),
        (f"0-{'9' * 400} * * * *", None, "minute"),
        ("1," * 30_000 + "1 * * * *", None, "the limit is 512"),
        ("@daily", "Europe/London", "portable"),
        ("0 9 * * *", "Europe/Londn", '"Europe/London"'),
        ("0 9 * * *", "EST", "abbreviation"),
        ("0 9 * * *", "../zones", "no such zone"),
        ("0 9 * * *", "\0\x1b[2J" + "x" * 60_000, "no such zone"),
    ]:
        reply = host.post(ZONED if zone else STANDARD, "t", trigger_spec(worker, cron, zone))
        detail = reply.json()["detail"]
        assert (problem(reply), words in detail, len(detail) < 1500) == ((422, "invalid_spec"), True, True), detail
        assert detail.replace("\n", "").isprintable()
    assert host.triggers() == {}


def test_the_gate_and_references(host):
    good, other = host.add_worker("good"), host.add_worker("other")
    trigger = host.add_trigger("nightly", good)
    canary = {
        "versions": [
            worker_spec()["versions"][0] | {"weight": 9999},
            worker_spec(handlers=[])["versions"][0] | {"weight": 1},
        ]
    }
    split = host.post(WORKER, "split", canary).json()["resourceUid"]
    for uid in (split, trigger, "ghost", host.add_worker("far", space="prod")):
        assert problem(host.post(TRIGGER, "t", trigger_spec(uid, "0 3 * * *"))) == (422, "invalid_spec")
    assert problem(host.put(trigger, trigger_spec(other, "0 3 * * *"))) == (422, "invalid_spec")
    for reply in (host.put(good, canary), host.delete(good)):
        assert problem(reply) == (409, "dependency_conflict")
        assert '"nightly"' in reply.json()["detail"]
    assert problem(host.post(WORKER, "nightly", worker_spec())) == (409, "name_conflict")
    assert {resource["generation"] for resource in host.resources()} == {1}


def test_generations_and_keys(host):
    uid = host.add_worker("api")
    assert problem(host.put(uid, worker_spec(), new_key())) == (428, "expected_generation_required")
    assert problem(host.put(uid, worker_spec(), fence(2))) == (409, "generation_conflict")
    update, delete = fence(1), fence(2)
    first = host.put(uid, worker_spec(timeoutSeconds=9), update).json()
    deleted = host.delete(uid, delete).json()
    assert host.put(uid, worker_spec(timeoutSeconds=9.0), update).json() == first
    assert host.delete(uid, delete).json() == deleted
    assert problem(host.put(uid, worker_spec(timeoutSeconds=8), update)) == (409, "idempotency_conflict")


def test_concurrent_requests(host):
    worker, key = host.add_worker("api"), new_key()
    spec = trigger_spec(worker, "0 3 * * *")
    with ThreadPoolExecutor(8) as pool:
        copies = list(pool.map(lambda _: host.post(TRIGGER, "once", spec, headers=key).json()["id"], range(8)))
        rivals = list(pool.map(lambda _: host.post(TRIGGER, "contested", spec).status_code, range(8)))
        list(pool.map(lambda n: host.add_trigger(f"t{n}", worker), range(8)))
    assert (len(set(copies)), sorted(rivals), len(host.triggers())) == (1, [200] + [409] * 7, 10)


def test_lists_are_paged_in_order_of_uid(host):
    uids = sorted(host.add_worker(f"w{n}") for n in range(7))
    host.add_worker("w0", space="prod")
    assert [resource["uid"] for resource in host.resources(space="default", form=WORKER, limit=2)] == uids
    cursor = host.http.get(f"{V2}/resources?space=default&limit=2").json()["nextCursor"]
    assert problem(host.http.get(f"{V2}/resources?space=prod&cursor={cursor}")) == (400, "invalid_request")


def test_a_public_url_is_what_discovery_gives(database_url):
    with host_in_thread(database_url, public_url="https://cron.example") as host:
        assert host.http.get("/.well-known/takoform/v2").json()["baseUrl"] == f"https://cron.example{V2}"
