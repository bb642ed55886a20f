"""The main job, through the real Pulumi CLI and the real host."""

import json

from scripts.sandbox import wait_for
from tests.support.api import TOKEN
from tests.support.clocks import at

PROGRAM = """
    api = HttpWorker("api", name={api_name!r}, url={url!r}, handlers=["fetch", "scheduled"])
    jobs = HttpWorker("jobs", name="jobs", url={url!r}, handlers=["scheduled"])
    site = HttpWorker("site", name="site", url={url!r}, handlers=["fetch"])
    """
TRIGGER = 'WorkerCronTrigger("cleanup", name="cleanup", worker={worker}, cron={cron!r})'


def program(worker="api", cron="0 3 * * *", url="http://127.0.0.1:1", api_name="api"):
    return (PROGRAM + TRIGGER).format(worker=worker, cron=cron, url=url, api_name=api_name)


def test_a_new_url_touches_no_trigger_and_an_edit_is_shown_in_words(stack, host):
    stack.up(program())
    outputs = stack.state()["cleanup"]["outputs"]
    assert outputs["uid"] == host.triggers()["cleanup"][2]
    assert (outputs["generation"], outputs["worker"], outputs["schedule"]) == (1, "api", "At 03:00 UTC every day")
    assert TOKEN not in stack.run("stack", "export", "--show-secrets")

    assert stack.ops(program(url="http://127.0.0.1:2")) == {"api": "update", "jobs": "update", "site": "update"}
    stack.write(program(cron="30 6 * * 1"))
    assert '"At 03:00 UTC every day" => "At 06:30 UTC every Monday"' in stack.run("preview", "--diff")


def test_each_kind_of_replacement_leaves_exactly_the_new_trigger(stack, host):
    seen = set()
    for declared, options, worker in [
        (program("jobs"), [], "jobs"),
        (program("jobs"), ["--replace", stack.urn("cleanup")], "jobs"),
        (program(api_name="renamed"), ["--replace", stack.urn("api", "HttpWorker")], "renamed"),
    ]:
        stack.apply(declared, *options)
        [(name, (on, _, uid))] = host.triggers().items()
        assert (name, on, uid in seen) == ("cleanup", worker, False)
        seen.add(uid)
    stack.run("preview", "--expect-no-changes")
    stack.run("destroy", "--yes", "--skip-preview")
    assert host.resources() == []


def test_a_refused_replacement_leaves_the_old_trigger_firing(stack, host, service):
    stack.apply(program(url=service.url))
    before = host.triggers()
    renamed = program(url=service.url, api_name="renamed")
    for declared, words in [
        (program('"site"', url=service.url), 'declares no "scheduled" handler'),
        (renamed.replace('"fetch", "scheduled"', '"fetch"'), 'declares no "scheduled" handler'),
        (renamed.replace("0 3 * * *", "0 * * * *"), "hour must be"),
    ]:
        stack.write(declared)
        assert words in stack.refused("up", "--yes", "--skip-preview")
        assert host.triggers() == before
    host.clock.set(at("2027-01-05 03:00"))
    assert wait_for(lambda: host.finished_runs(1))[0]["outcome"] == "accepted"


def test_refresh_sees_drift_and_up_mends_it(stack, host):
    stack.apply(program() + '\n    WorkerCronTrigger("digest", name="digest", worker=jobs, cron="0 6 * * 1")')
    before = host.triggers()
    host.set_cron(before["cleanup"][2], "59 23 * * *")
    host.delete(before["digest"][2])
    stack.run("refresh", "--yes", "--skip-preview")
    assert stack.ops() == {"cleanup": "update", "digest": "create"}
    stack.up()
    after = host.triggers()
    assert (after["cleanup"], after["digest"][:2]) == (before["cleanup"], before["digest"][:2])


def test_an_alias_keeps_the_derived_name_and_a_secret_cron_stays_secret(stack, host):
    host.add_worker("api")
    stack.apply('WorkerCronTrigger("old", worker="api", cron=pulumi.Output.secret("17 4 * * *"))')
    before = host.triggers()
    stack.up(
        'WorkerCronTrigger("new", worker="api", cron=pulumi.Output.secret("17 4 * * *"),'
        ' opts=pulumi.ResourceOptions(aliases=[pulumi.Alias(name="old")]))'
    )
    assert host.triggers() == before
    stack.run("refresh", "--yes", "--skip-preview")
    untimed = {"created": None, "modified": None}  # Pulumi's own times can contain "04:17".
    state = json.dumps([resource | untimed for resource in stack.state().values()])
    assert "17 4" not in state
    assert "04:17" not in state


def test_stack_config_names_the_host_even_for_a_destroy(stack, host):
    host.add_worker("api", space="prod")
    del stack.env["TAKOFORM_ENDPOINT"]
    stack.run(
        "config",
        "set-all",
        f"--plaintext=takoform:endpoint={host.url}/",
        "--plaintext=takoform:space=prod",
        f"--secret=takoform:token={TOKEN}",
    )
    stack.write('WorkerCronTrigger("t", worker="api", cron="0 3 * * *")')
    without = stack.attempt("preview", TAKOFORM_TOKEN=None)
    assert without.returncode == 0 or "takoform:token is set" in without.stdout  # A newer CLI delivers it.
    stack.apply(TAKOFORM_TOKEN=f"{TOKEN}\n")
    assert len(host.resources(space="prod")) == 2
    stack.run("destroy", "--yes", "--skip-preview", TAKOFORM_ENDPOINT="http://127.0.0.1:1")
    assert host.triggers() == {}
