"""`changes`."""

from functools import partial

import pytest

from pulumi_takoform.form.names import derive_name
from pulumi_takoform.form.ownership import OWNER_HEADER, REPLACES_HEADER, Owner
from scripts.sandbox import wait_for
from tests.support.api import OWN, TRIGGER, Api, new_key, trigger_spec, worker_spec
from tests.support.command import takoform_cron
from tests.support.hosts import dump, host_in_thread
from tests.support.settings import put_settings


@pytest.fixture
def host(database_url):
    with host_in_thread(database_url, secret_key="k" * 32) as api:
        yield api


@pytest.fixture
def cli(host):
    return partial(takoform_cron, **host.environment)


def declare(host, logical_name, worker, stack="prod", name=None, headers=()):
    """Make a trigger as a program does, and return its name on the host."""
    default_name = derive_name(logical_name, "shop", stack)
    owner = Owner(id="a", project="shop", stack=stack, resource=default_name, program_name=logical_name)
    headers = new_key() | {OWNER_HEADER: owner.as_header(), **dict(headers)}
    host.post(TRIGGER, name or default_name, trigger_spec(worker, "0 3 * * *"), headers=headers).raise_for_status()
    return name or default_name


def story(changes):
    return [
        (change["by"], change["action"], change["name"], {k: (v["from"], v["to"]) for k, v in change["fields"].items()})
        for change in reversed(changes)
    ]


def test_it_says_who_changed_a_trigger_or_its_workers_and_from_what_to_what(host, cli):
    old, new = host.add_worker("old"), host.add_worker("new")
    host.add_trigger("other", host.add_worker("unrelated"))
    declare(host, "report", old, name="t")
    ci = Api(host.url, host.add_token("ci", "write"))
    with ci.http:
        ci.set_cron(uid := host.triggers()["t"][2], "0 4 * * *")
        ci.set_cron(uid, "0 4 * * *")
        ci.put(old, worker_spec("http://127.0.0.1:2")).raise_for_status()
        declare(ci, "report", new, name="t", headers={REPLACES_HEADER: uid, "Takoform-Expected-Generation": "3"})
    cli("pause", "t", "--reason", "A move")
    cli("resume", "t")
    host.delete(host.triggers()["t"][2]).raise_for_status()

    told = story(cli("changes", "t", "--format", "json").json)
    assert [change[:3] for change in told[:3]] == [("host", "created", name) for name in ("old", "new", "t")]
    assert told[3:] == [
        ("ci", "edited", "t", {"cron": ("0 3 * * *", "0 4 * * *")}),
        ("ci", "edited", "old", {"url": ("http://127.0.0.1:1", "http://127.0.0.1:2")}),
        ("ci", "replaced", "t", {"cron": ("0 4 * * *", "0 3 * * *"), "worker": ("old", "new")}),
        ("host", "paused", "t", {"reason": (None, "A move")}),
        ("host", "resumed", "t", {}),
        ("host", "deleted", "t", {"cron": ("0 3 * * *", None), "worker": ("new", None), "stack": ("shop/prod", None)}),
    ]
    assert 'cron "0 3 * * *" -> "0 4 * * *"' in cli("changes", "t").out
    assert len(cli("changes", "--format", "json").json) == len(told) + 2
    assert cli("changes", "typo").code == 2


def test_of_a_secret_it_says_only_that_it_changed(host, cli):
    worker = host.add_worker("api")
    for token in ("hunter2-first", "hunter2-first", "hunter2-second", None):
        put_settings(host, worker, ["http://127.0.0.1:1"], token=token).raise_for_status()
    assert [change[3] for change in story(cli("changes", "api", "--format", "json").json)[1:]] == [
        {"token": (None, "[secret]")},
        {"token": ("[secret]", "[another secret]")},
        {"token": ("[secret]", None)},
    ]
    assert "hunter2" not in dump(host)


def test_a_token_sees_only_its_own_spaces_and_hostile_text_stays_text(host, cli):
    for space in ("prod", "dev"):
        host.add_trigger("t", host.add_worker("api", space=space), space=space)
    reason = "\x1b[2J\n::error::x ##[error]\0"
    host.http.post(f"{OWN}/pauses", json={"space": "dev", "name": "t", "reason": reason}).raise_for_status()
    as_dev = partial(cli, TAKOFORM_TOKEN=host.add_token("kim", "read", "dev"))
    for name in ((), ("t",), ("api",)):
        assert {change["space"] for change in as_dev("changes", *name, "--format", "json").json} == {"dev"}
    assert as_dev("changes", "--space", "prod").code == 2
    table = as_dev("changes").out
    assert len(table.splitlines()) == 4
    assert not any(command in table for command in ("\x1b", "##[", "\n::"))


def test_it_is_kept_as_long_as_runs_are(database_url):
    with host_in_thread(database_url, keep_runs_days=1) as host:
        for name in ("old", "new"):
            host.add_worker(name)
            host.clock.set(host.clock.now() + 16 * 3600)
        wait_for(lambda: [change["name"] for change in host.pages(f"{OWN}/changes", {})] == ["new"])
