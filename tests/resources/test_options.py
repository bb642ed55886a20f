"""Resource options, settings and outputs, under the real Pulumi CLI."""

import json
import re
import subprocess
import sys
import textwrap

import pytest

from scripts.sandbox import ROOT
from tests.support.api import NOWHERE, TOKEN

WORKER = f'api = HttpWorker("api", name="api", url="{NOWHERE}", handlers=["scheduled"])\n'


def trigger(cron="0 3 * * *", options="", worker='"api"'):
    return f'WorkerCronTrigger("t", pulumi.ResourceOptions({options}), name="t", worker={worker}, cron="{cron}")\n'


def test_ignore_changes_and_replace_on_changes_take_the_names_of_arguments(stack, host):
    def program(url, cron, timeout):
        options = 'pulumi.ResourceOptions(ignore_changes=["url"])'
        return (
            f'api = HttpWorker("api", {options}, url="{url}", handlers=["scheduled"], timeout_seconds={timeout})\n'
            f'HttpWorker("b", pulumi.ResourceOptions(replace_on_changes=["url"]), url="{url}", handlers=[])\n'
            + trigger(cron, 'replace_on_changes=["cron"]', "api")
        )

    stack.apply(program(NOWHERE, "0 3 * * *", 5))
    [(worker, _, uid)] = host.triggers().values()
    assert stack.ops(program(f"{NOWHERE}/new", "0 4 * * *", 6)) == {"api": "update", "b": "replace", "t": "replace"}
    stack.up()
    spec = host.resources(name=worker)[0]["spec"]
    assert (spec["versions"][0]["url"], spec["timeoutSeconds"]) == (NOWHERE, 6)
    assert [(cron, new != uid) for _, cron, new in host.triggers().values()] == [("0 4 * * *", True)]


@pytest.mark.extended
def test_with_depends_on_a_name_passes_from_one_trigger_to_another_in_one_update(stack, host):
    host.add_worker("api")
    stack.apply(trigger())
    stack.up("""
        t = WorkerCronTrigger("t", name="old", worker="api", cron="0 3 * * *")
        WorkerCronTrigger("next", pulumi.ResourceOptions(depends_on=[t]), name="t", worker="api", cron="0 4 * * *")
        """)
    assert {name: cron for name, (_, cron, _) in host.triggers().items()} == {"old": "0 3 * * *", "t": "0 4 * * *"}


@pytest.mark.extended
def test_a_trigger_under_a_parent_keeps_its_own_options_and_those_that_it_inherits(stack, host):
    def program(name, teams_options):
        own = 'parent=team, replacement_trigger="v1", replace_with=[api], hide_diffs=["cron"]'
        team = f'pulumi.ComponentResource("shop:index:Team", "team", opts=pulumi.ResourceOptions({teams_options}))'
        return f"{WORKER}team = {team}\n" + trigger(options=own, worker="api").replace('name="t"', f'name="{name}"')

    stack.apply(program("old", "retain_on_delete=True"))
    stack.up(program("new", "retain_on_delete=True"))
    assert sorted(host.triggers()) == ["new", "old"]
    state = stack.state()["t"]
    kept = [state[option] for option in ("replacementTrigger", "replaceWith", "hideDiff")]
    assert kept == ["v1", [stack.urn("api", "HttpWorker")], ["cron"]]

    stack.write(program("newer", "deleted_with=api"))
    assert "Remove deleted_with from its parent" in stack.refused("up", "-yf")
    assert sorted(host.triggers()) == ["new", "old"]


@pytest.mark.extended
def test_a_rotated_token_in_the_environment_outranks_the_one_in_state(tmp_path, stack, host):
    host.add_worker("api")
    stack.run("config", "set", "--secret", "takoform:token", TOKEN)
    stack.apply(trigger(), TAKOFORM_TOKEN=None)
    exported = stack.run("stack", "export", "--show-secrets")
    assert (TOKEN in exported, TOKEN in stack.run("stack", "export")) == (True, False)
    (tmp_path / "stale.json").write_text(exported.replace(TOKEN, "the-token-before-it-was-rotated"))
    stack.run("stack", "import", "--file", tmp_path / "stale.json")
    assert "set TAKOFORM_TOKEN to the new one" in stack.refused("refresh", "-yf", TAKOFORM_TOKEN=None)
    for command in (["refresh"], ["up", "--refresh"], ["destroy"]):
        stack.run(*command, "-yf")
        if command != ["destroy"]:
            stack.run("stack", "import", "--file", tmp_path / "stale.json")
    assert host.triggers() == {}


@pytest.mark.extended
def test_a_saved_plan_applies_though_the_worker_was_unknown(stack, host):
    late = trigger(worker='api.uid.apply(lambda _: "api")') + trigger(worker="api.uid.apply(lambda _: api)").replace(
        '"t"', '"u"'
    )
    stack.write(WORKER + late)
    stack.run("preview", "--save-plan=plan.json", PULUMI_EXPERIMENTAL="1")
    stack.run("up", "-yf", "--plan=plan.json", PULUMI_EXPERIMENTAL="1")
    assert sorted(host.triggers()) == ["t", "u"]


def test_outputs_follow_their_inputs_and_a_generation_is_an_int(stack):
    def program(deployment, adopt):
        return WORKER + textwrap.dedent(f"""
            t = WorkerCronTrigger("t", worker=api, cron="0 3 * * *", deployment="{deployment}", adopt={adopt})
            z = TimezoneSchedule("z", worker=api, cron="0 3 * * *", timezone="Europe/London")
            pulumi.export("said", [t.deployment, t.adopt, api.versions[0]["weight"]])
            pulumi.export("generations", [resource.generation.apply(repr) for resource in (api, t, z)])
            """)

    stack.apply(program("old", True))
    stack.up(program("new", False), TAKOFORM_RETRY_SECONDS="7")
    assert json.loads(stack.run("stack", "output", "--json")) == {
        "said": ["new", False, 10_000],
        "generations": ["1"] * 3,
    }
    assert [resource["outputs"]["retry_seconds"] for resource in stack.state().values()] == [7] * 3


@pytest.mark.extended
def test_a_diff_shows_only_what_a_reader_needs(stack):
    stack.apply(WORKER)
    stack.write(WORKER + trigger(worker="api"))
    shown = stack.run("preview", "--diff").partition("WorkerCronTrigger: (create)")[2].partition("Resources:")[0]
    fields = re.findall(r"(?m)^ +(\w+) *:", shown)
    assert fields == ["cron", "endpoint", "gate", "name", "schedule", "space", "worker"]


def test_a_secret_url_is_not_printed(stack):
    stack.write('HttpWorker("api", url=pulumi.Output.secret("https://a.example/hunter2 x"), handlers=[])')
    refusal = stack.refused("preview")
    assert ("url [secret]: it must be ASCII" in refusal, "hunter2" in refusal) == (True, False)


@pytest.mark.extended
def test_the_installed_package_asks_for_no_plugin(stack, tmp_path):
    """Pulumi looks for pulumi-plugin.json in site-packages, where an editable install has no files."""
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site", ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)
    stack.write(WORKER)
    command = ["pulumi", "plugin", "ls", "--project", "--json"]
    listed = subprocess.check_output(command, cwd=stack.folder, env=stack.env | {"PYTHONPATH": tmp_path / "site"})
    assert [plugin["name"] for plugin in json.loads(listed)] == ["python"]
