"""Every rule of WorkerCronTrigger and of the cyclic trigger protocol, through the real Pulumi CLI and the real host."""

import json
from dataclasses import replace

import pytest

from cyclic_trigger import Receiver
from scripts.sandbox import wait_for
from tests.support.api import NOWHERE, TRIGGER, trigger_spec
from tests.support.clocks import at
from tests.support.outside import seed
from tests.support.receivers import through

NO_HANDLER = 'declares no "scheduled" handler'
WORKERS = f"""
api = HttpWorker("api", name="api", url="{NOWHERE}", handlers=["fetch", "scheduled"])
jobs = HttpWorker("jobs", name="jobs", url="{NOWHERE}", handlers=["scheduled"])
site = HttpWorker("site", name="site", url="{NOWHERE}", handlers=["fetch"])
canary = HttpWorker(
    "canary",
    name="canary",
    versions=[WorkerVersion("{NOWHERE}/a", ["scheduled"], 9999), WorkerVersion("{NOWHERE}/b", ["fetch"], 1)],
)
"""
VALID = ["0 0 * * *", "59 23 31 12 6", "0 0 1 1 0"]
INVALID = [
    *("* * * * *", "0 * * * *", "* 3 * * *", "*/5 * * * *"),  # More often than once a day
    *("0 9 * * 1-5", "0 9,17 * * *", "0 9 */2 * *", "0 9 * * MON", "0 9 * JAN *", "@daily"),  # Not single values
    *("60 0 * * *", "0 24 * * *", "0 0 0 * *", "0 0 32 * *", "0 0 * 0 *", "0 0 * 13 *", "0 0 * * 7"),  # Out of range
    *("0 3 * *", "0 0 3 * * *", "0  3 * * *", " 0 3 * * *"),  # Not five fields with single spaces
]


def trigger(name="t", worker="api", cron="0 3 * * *"):
    return f'WorkerCronTrigger("{name}", name="{name}", worker={worker}, cron="{cron}")\n'


def one_for_each(crons):
    return "".join(trigger(f"t{number}", cron=cron) for number, cron in enumerate(crons))


def test_a_new_cron_is_in_place_a_new_worker_replaces_and_a_delete_leaves_the_worker(stack, host):
    stack.apply(WORKERS + trigger())
    [(_, _, uid)] = host.triggers().values()
    workers = {other: generation for other, generation in host.generations().items() if other != uid}

    assert stack.ops(WORKERS + trigger(cron="30 6 * * 1")) == {"t": "update"}
    stack.apply()
    assert host.triggers() == {"t": ("api", "30 6 * * 1", uid)}

    assert stack.ops(WORKERS + trigger(worker="jobs", cron="30 6 * * 1")) == {"t": "replace"}
    stack.apply()
    [(worker, _, new_uid)] = host.triggers().values()
    assert (worker, new_uid == uid) == ("jobs", False)

    stack.apply(WORKERS)
    assert host.generations() == workers


def test_the_provider_and_the_host_refuse_all_that_is_outside_the_closed_grammar(stack, host):
    diagnostics = json.loads(stack.plan(WORKERS + one_for_each(INVALID)))["diagnostics"]
    errors = "".join(diagnostic["message"] for diagnostic in diagnostics if diagnostic["severity"] == "error")
    assert [cron for cron in INVALID if errors.count(f'cron "{cron}"') != 1] == []
    assert "Traceback" not in errors

    stack.write(WORKERS + 'WorkerCronTrigger("t", worker=api, cron=api.name.apply(lambda _: "0 * * * *"))')
    assert "hour must be" in stack.refused("preview")

    stack.apply(WORKERS + one_for_each(VALID))
    assert sorted(cron for _, cron, _ in host.triggers().values()) == sorted(VALID)

    worker = host.resources(name="api")[0]["uid"]
    specs = [trigger_spec(worker, cron) for cron in INVALID] + [trigger_spec(worker, VALID[0], "Europe/London")]
    assert [spec for spec in specs if not host.post(TRIGGER, "direct", spec).is_client_error] == []


def test_there_is_no_timezone_argument(stack):
    stack.write('WorkerCronTrigger("t", worker="api", cron="0 3 * * *", timezone="Europe/London")')
    preview = stack.attempt("preview")
    assert preview.returncode != 0
    assert "timezone" in preview.stdout


@pytest.mark.parametrize("worker", ["site", "canary", '"split"'], ids=["declared", "one version of two", "named"])
def test_a_preview_refuses_a_worker_without_the_scheduled_handler(stack, host, worker):
    seed(host)
    stack.write(WORKERS + trigger(worker=worker))
    assert NO_HANDLER in stack.refused("preview")


def test_so_does_an_up_with_no_preview_and_so_does_the_host(stack, host):
    stack.apply(WORKERS + trigger())
    before = host.triggers()
    stack.write(WORKERS + trigger(worker="canary"))
    assert NO_HANDLER in stack.refused("up", "--yes", "--skip-preview")
    refusal = host.post(TRIGGER, "direct", trigger_spec(host.resources(name="canary")[0]["uid"], "0 3 * * *"))
    assert NO_HANDLER in refusal.json()["detail"]
    assert host.triggers() == before


def test_a_match_in_utc_posts_an_empty_object_to_the_active_deployment_and_a_missed_one_is_skipped(
    stack, host, service
):
    def deploy(version):
        worker = f'api = HttpWorker("api", url="{service.url}/{version}", handlers=["scheduled"])\n'
        stack.apply(worker + trigger(), TZ="Asia/Tokyo")

    def outcomes_at(time, count):
        host.clock.set(at(time))
        runs = wait_for(lambda: host.finished_runs(count))
        return [(run["scheduled_for"], run["outcome"]) for run in reversed(runs)]

    def job():
        if len(service.requests) > 1:
            raise RuntimeError("password=hunter2")

    def respond(request):
        at_the_root = replace(request, target=request.target[len("/v1") :])
        replies.append(through(receiver)(at_the_root))
        return replies[-1]

    receiver, replies, service.respond = Receiver(job, min_interval=0), [], respond
    deploy("v1")
    assert outcomes_at("2027-01-05 03:00", 1) == [("2027-01-05T03:00:00Z", "accepted")]
    deploy("v2")
    assert outcomes_at("2027-01-06 03:01", 2)[1:] == [("2027-01-06T03:00:00Z", "missed")]
    assert outcomes_at("2027-01-07 03:00", 3)[2:] == [("2027-01-07T03:00:00Z", "fault")]

    route = "/.well-known/cyclic-trigger/go"
    assert [request.target for request in service.requests] == [f"/v1{route}", f"/v2{route}"]
    for request in service.requests:
        assert (request.method, request.body, request.headers["content-type"]) == ("POST", b"{}", "application/json")
        assert [name for name in request.headers if "takoform" in name or "idempotency" in name] == []
    success, failure = replies
    assert (success.status, json.loads(success.body)) == (200, {})
    assert (failure.status, list(json.loads(failure.body))) == (200, ["fault"])
    assert b"hunter2" not in failure.body
