"""`audit` on the export and database that release 0.2.0 wrote, on edits of them, and on what is no export."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

from tests.released.record import HOST, KEY
from tests.support.api import NOWHERE, OWN, V2, new_key
from tests.support.command import takoform_cron
from tests.support.hosts import host_in_thread
from tests.support.outside import any_host

RELEASED = Path(__file__).parents[1] / "released" / "revision-0010" / "sqlite"
TEXT = (RELEASED / "stack.json").read_text(encoding="utf-8")
SECRET = {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": "v1:abc"}


@pytest.fixture
def host(sqlite_url):
    with closing(sqlite3.connect(sqlite_url.removeprefix("sqlite:///"))) as connection:
        connection.executescript((RELEASED / "host.sql").read_text(encoding="utf-8"))
    with host_in_thread(sqlite_url, secret_key=KEY) as api:
        yield api


@pytest.fixture
def export(host):
    return json.loads(TEXT.replace(HOST, host.url))


def resource(export, logical_name):
    return next(r for r in export["deployment"]["resources"] if r["urn"].endswith(f"::{logical_name}"))


def findings(host, export):
    ran = takoform_cron("audit", "--format", "json", stdin=json.dumps(export).encode(), **host.environment)
    assert ran.code == any(ran.json.values()), ran.err
    return [(key, finding["name"], finding["detail"]) for key, found in ran.json.items() for finding in found]


def test_a_state_of_format_1_matches_its_host_however_it_was_saved(host, export):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        ran = takoform_cron("audit", stdin=json.dumps(export).encode(encoding), **host.environment)
        assert ran.out.startswith('OK: stack "shop/dev" matches the host.'), ran.err
        assert ran.code == 0


def test_a_renamed_stack_still_finds_its_resources(host, export):
    assert findings(host, json.loads(json.dumps(export).replace("urn:pulumi:dev::", "urn:pulumi:live::"))) == []


def test_a_worker_that_was_edited_or_given_another_token_is_changed(host, export):
    shop, jobs = resource(export, "shop"), resource(export, "jobs")
    host.put(shop["id"], host.get(shop["id"])["spec"] | {"timeoutSeconds": 7}).raise_for_status()
    host.http.put(f"{OWN}/workers/{jobs['id']}/settings", json={"urls": [NOWHERE], "token": "new"}).raise_for_status()
    assert findings(host, export) == [
        (
            "changed",
            jobs["outputs"]["name"],
            "Its token, headers or other call settings are not as this stack last set them.",
        ),
        ("changed", "shop", "The host has another value of timeout_seconds."),
    ]


def test_a_resource_that_another_stack_has_adopted_is_changed(host, export):
    uid = resource(export, "poll")["id"]
    adopting = {"Takoform-Cron-Owner": "id=x&project=shop&stack=prod", "Takoform-Cron-Adopt": "true"}
    headers = new_key() | adopting | {"Takoform-Expected-Generation": "1"}
    host.http.put(f"{V2}/resources/{uid}", json={"spec": host.get(uid)["spec"]}, headers=headers).raise_for_status()
    assert findings(host, export) == [("changed", "poll", 'It has been adopted by stack "shop/prod".')]


def test_a_live_resource_that_pulumi_counts_as_deleted_is_changed(host, export):
    resource(export, "poll")["pendingReplacement"] = True
    assert findings(host, export) == [("changed", "poll", "Pulumi counts it as deleted, and the host still has it.")]


def test_a_resource_that_the_stack_only_reads_is_not_compared_and_is_no_orphan(host, export):
    resource(export, "poll")["external"] = True
    host.set_cron(resource(export, "poll")["id"], "0 5 * * *")
    assert findings(host, export) == []


def test_a_resource_with_a_secret_name_is_found_by_its_uid(host, export):
    poll = resource(export, "poll")
    poll["outputs"] |= dict.fromkeys(("name", "space", "uid", "claim"), SECRET)
    assert findings(host, export) == []
    host.delete(poll["id"]).raise_for_status()
    assert findings(host, export) == [("missing", "[secret]", "The host does not have it.")]


def test_orphans_are_found_on_every_page(host, export):
    export["deployment"]["resources"] = [resource(export, "shop-dev")]
    with mock.patch("pulumi_takoform.client.v2.owned._PAGE_SIZE", 2):
        assert sorted(name for _, name, _ in findings(host, export)) == sorted(r["name"] for r in host.resources())


def edited(edit):
    export = json.loads(TEXT)
    edit(export)
    return json.dumps(export)


NOT_EXPORTS = {
    "nothing": ("\n", "is empty"),
    "cut off": (TEXT[: len(TEXT) // 2], "cut off"),
    "cut at the last brace": (TEXT.rstrip()[:-1], "cut off"),
    "two exports": (TEXT + TEXT, "not one JSON document"),
    "an error's text": ("error: no stack selected\n", "not one JSON document"),
    "binary": (b"\x1f\x8b\x08\xff\xfe", "not UTF-8"),
    "deep": ("[" * 100_000, "nested too deeply"),
    "a list": ("[]", "not a stack's export"),
    "a plan": ('{"steps": [], "changeSummary": {}}', "This is a plan"),
    "a checkpoint": ('{"version": 3, "checkpoint": {}}', "backend's own file"),
    "Terraform's state": ('{"version": 4, "resources": []}', "not a stack's export"),
    "a later version": (edited(lambda e: e.update(version=5)), "has version 5"),
    "no deployment": (edited(lambda e: e.update(deployment=None)), "does not say which stack"),
    "no resources": (edited(lambda e: e["deployment"].pop("resources")), "does not say which stack"),
    "filtered": (edited(lambda e: e["deployment"]["resources"].pop(0)), "not whole"),
    "two stacks": (TEXT.replace("urn:pulumi:dev::", "urn:pulumi:prod::", 1), "several stacks"),
    "no URN": (edited(lambda e: resource(e, "poll").update(urn="poll")), "not shaped like"),
    "no outputs": (edited(lambda e: resource(e, "poll").pop("outputs")), "state is damaged"),
    "a uid with a path": (edited(lambda e: resource(e, "poll")["outputs"].update(uid="../x")), "no valid uid"),
    "a later format": (edited(lambda e: resource(e, "poll")["outputs"].update(format=99)), "newer pulumi-takoform"),
}


@pytest.mark.parametrize(("given", "words"), NOT_EXPORTS.values(), ids=NOT_EXPORTS)
def test_anything_but_a_whole_export_is_refused_before_the_host_is_asked(service, given, words):
    stdin = given if isinstance(given, bytes) else given.encode()
    ran = takoform_cron("audit", "--delete", "--yes", "--endpoint", service.url, stdin=stdin)
    assert words in ran.err
    assert ran.code == 2
    assert service.requests == []


def test_an_input_over_the_limit_is_refused():
    with mock.patch("pulumi_takoform.audit.export.MAX_BYTES", 2**20):
        assert "over the limit of 1 MiB" in takoform_cron("audit", stdin=b" " * 2**20 + TEXT.encode()).err


def test_a_missing_file_and_no_input_are_explained(tmp_path):
    assert "Cannot read" in takoform_cron("audit", tmp_path / "none.json").err
    assert "pipe an export in" in takoform_cron("audit", terminal=True).err


def test_an_outside_host_is_refused():
    with any_host("v2") as outside:
        assert "needs the embedded host" in takoform_cron("audit", stdin=TEXT.encode(), **outside.environment).err
