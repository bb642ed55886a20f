"""The rules about where a call goes and what it carries."""

import pytest

from tests.plan.plans import UNKNOWN, check, found, plan_of, shown, trigger, worker

SECRET = "[secret]"
JOB = trigger("job", "0 3 * * *", "0 3 * * *")
TOKEN, HEADERS = {"token": SECRET}, {"headers": SECRET}
AUTH = {"auth": {"kind": "OAuth2Client", "client_id": "cron", "client_secret": SECRET}}


def unchanged(name, url, **inputs):
    return worker(name, [url], [url], was=inputs, **inputs)


def moved(old, new, reason="worker"):
    step = trigger("job", {"cron": "0 3 * * *"} | old, {"cron": "0 3 * * *"} | new)
    return step | {"op": "replace", "replaceReasons": [reason]}


def assert_finds(plan, rule, words):
    """Require one finding of `rule` with `words` in it, or none if `words` is None."""
    messages = [f["message"] for f in check(plan, "--deny", "repoint")["findings"] if f["rule"] == rule]
    assert len(messages) == (0 if words is None else 1), messages
    assert all(words in message for message in messages), messages


@pytest.mark.parametrize(
    ("step", "denial"),
    [
        (worker("api", ["http://a"], ["http://b"]), "forbids"),
        (worker("api", ["http://a"], ["http://a", "http://b"]), "forbids"),
        (worker("api", ["http://a"], ["http://b"]) | {"op": "create-replacement"}, "forbids"),
        (worker("api", ["http://a/x"], ["http://a/X"]), "forbids"),
        (worker("api", ["http://a"], ["http://a:443"]), "forbids"),
        (worker("api", ["http://a/x"], ["http://A:80/x/"]), None),
        (worker("api", ["http://a", "http://b"], ["http://b"]), None),
        (worker("api", ["http://a"], ["http://a"], timeout_seconds=60), None),
        (worker("api", None, ["http://a"]), None),
        (worker("idle", ["http://a"], ["http://b"]), None),
        (unchanged("api", SECRET), None),
        (worker("api", ["http://a"], [UNKNOWN]), "cannot be upheld"),
        (worker("api", [SECRET], [SECRET], timeout_seconds=60), "cannot be upheld"),
        (worker("api", ["http://a"], ["http://a"], versions=SECRET), "cannot be upheld"),
        (worker("api", None, ["http://a"], adopt=True), "cannot be upheld"),
    ],
)
def test_deny_repoint_of_a_worker(step, denial):
    assert check(plan_of(step, JOB))["ok"]
    assert_finds(plan_of(step, JOB), "denied", denial)


def test_deny_repoint_fails_if_the_plan_may_have_left_out_the_workers_triggers():
    assert_finds(plan_of(worker("api", ["http://a"], ["http://b"]), left_out=1), "denied", "--show-sames")


@pytest.mark.parametrize(
    ("step", "denial"),
    [
        (moved({}, {"worker": "other"}), "another URL"),
        (moved({}, {"worker": "twin"}), None),
        (moved({}, {"worker": "hidden"}), "cannot be upheld"),
        (moved({"worker": "hidden"}, {}), "cannot be upheld"),
        (moved({}, {"worker": "outside"}), "cannot be upheld"),
        (moved({"worker": "outside"}, {}), "cannot be upheld"),
        (moved({}, {"worker": UNKNOWN}), "cannot be upheld"),
        (moved({}, {"space": "prod"}, "space"), "cannot be upheld"),
        (moved({"worker": SECRET}, {"worker": SECRET}), "cannot be upheld"),
        (moved({"worker": SECRET}, {"worker": SECRET, "name": "new"}, "name"), None),
        (moved({"worker": "outside"}, {"worker": "outside", "name": "new"}, "name"), None),
        (moved({"worker": "hidden"}, {"worker": "hidden", "name": "new"}, "name"), None),
    ],
)
def test_deny_repoint_of_a_trigger(step, denial):
    urls = {"api": "http://a", "twin": "http://a/", "other": "http://b", "hidden": SECRET}
    assert_finds(plan_of(step, *(unchanged(name, url) for name, url in urls.items())), "denied", denial)


def test_a_move_between_workers_that_the_plan_left_out_asks_for_them():
    assert_finds(plan_of(moved({}, {"worker": "twin"}), left_out=2), "denied", "--show-sames")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (TOKEN, {}, "loses its token,"),
        (HEADERS, {}, "loses its headers,"),
        (TOKEN | HEADERS, {}, "loses its token and its headers,"),
        (TOKEN, HEADERS, "loses its token,"),
        (AUTH, {}, "loses its auth,"),
        ({"auth": SECRET}, HEADERS, "loses its auth,"),
        (TOKEN, AUTH, None),
        (AUTH, TOKEN, None),
        ({"headers": {"X-A": SECRET, "X-B": SECRET}}, {"headers": {"X-B": SECRET}}, 'loses its header "x-a",'),
        ({"headers": {"X-A": SECRET}}, {"headers": {"x-a": SECRET}}, None),
        ({"headers": {"X-A": SECRET}}, HEADERS, None),
        (TOKEN, {"token": UNKNOWN}, None),
        ({}, TOKEN | HEADERS, None),
    ],
)
def test_a_secret_that_a_worker_or_a_move_loses(old, new, words):
    assert_finds(plan_of(worker("api", ["http://a"], ["http://a"], was=old, **new), JOB), "secret-removed", words)
    twins = unchanged("api", "http://a", **old), unchanged("twin", "http://a", **new)
    assert_finds(plan_of(*twins, moved({}, {"worker": "twin"})), "secret-removed", words)


def test_a_lost_secret_counts_only_if_the_worker_may_have_a_trigger():
    step = worker("idle", ["http://a"], ["http://a"], was=TOKEN)
    assert_finds(plan_of(step, JOB), "secret-removed", None)
    assert_finds(plan_of(step, left_out=1), "secret-removed", "its token")


def test_a_move_to_another_service_loses_no_secret():
    workers = unchanged("api", "http://a", **TOKEN), unchanged("other", "http://b")
    assert_finds(plan_of(*workers, moved({}, {"worker": "other"})), "secret-removed", None)


@pytest.mark.parametrize(
    ("original", "copy", "cron", "words"),
    [
        (("http://a", {}), ("http://a/", {}), "0 3 * * 1", 'workers "twin" and "api" have the same URL'),
        (("http://a", {}), ("http://a", {}), "0 12 * * * in Asia/Tokyo", "the same request"),
        (("http://a", TOKEN), ("http://a", TOKEN), "0 3 * * *", "unless their secrets differ"),
        (("http://a", {}), ("http://a", {}), "1 3 * * *", None),
        (("http://a", {}), ("http://a/b", {}), "0 3 * * *", None),
        (("http://a", {}), ("http://a", HEADERS), "0 3 * * *", None),
        ((SECRET, {}), (SECRET, {}), "0 3 * * *", None),
    ],
)
def test_two_workers_that_make_the_same_request(original, copy, cron, words):
    workers = unchanged("api", original[0], **original[1]), worker("twin", None, [copy[0]], **copy[1])
    assert_finds(plan_of(*workers, JOB, trigger("copy", None, cron, worker="twin")), "duplicate", words)


@pytest.mark.parametrize(("inputs", "words"), [({}, "the same request"), (HEADERS, None)])
def test_workers_that_secrets_may_tell_apart_are_left_alone_once_deployed(inputs, words):
    workers = unchanged("api", "http://a", **inputs), unchanged("twin", "http://a", **inputs)
    assert_finds(plan_of(*workers, JOB, trigger("copy", "0 3 * * *", "0 3 * * *", worker="twin")), "duplicate", words)


def test_the_old_half_that_an_earlier_replacement_left_is_no_delete():
    edit = trigger("job", "0 6 1 * *", "0 6 * * *")
    left = {"op": "delete-replaced", "urn": edit["urn"], "oldState": edit["oldState"] | {"delete": True}}
    assert found(check(plan_of(edit, left), "--deny", "delete")) == {("frequency-jump", "job")}


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
def test_a_workers_credentials_are_never_shown(output):
    secrets = {"token": "hunter2", "headers": {"X-Key": "hunter2"}, "auth": {"client_secret": "hunter2"}}
    steps = worker("api", ["http://a"], ["http://a"], was=secrets), worker("b", ["http://a"], ["http://a"], **secrets)
    text = shown(plan_of(*steps, JOB), output)
    assert "secret-removed" in text
    assert "hunter2" not in text


def test_a_change_of_a_workers_settings_is_shown():
    step = worker("api", ["http://a"], ["http://a"], token=SECRET, retry_statuses=[502.0, 503.0], verify=True)
    assert "a token; time-out 5 min; retries 502, 503; verified at `up`" in shown(plan_of(step))
    more = worker("api", None, ["http://a"], retries=2.0, accept_statuses=[302.0], **AUTH)
    assert 'auth ("OAuth2Client"); time-out 5 min; accepts 302; at most 2 repeats' in shown(plan_of(more))
    step["oldState"] = step["newState"]
    assert "The same, but for a secret" in shown(plan_of(step))
