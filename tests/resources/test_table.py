"""Changes, in the ways of applying them that take different paths. Each comes after one that must be refused."""

import re

import pytest

from tests.support.api import NOWHERE, TRIGGER, new_key, trigger_spec
from tests.support.stacks import TRACEBACK

OLD = {"name": "nightly", "space": "default", "worker": "api", "cron": "0 3 * * *", "api": "api"}
CHANGES = {
    # (the change, one that must be refused, the refusal's words)
    "cron": ({"cron": "30 6 * * 1"}, {"cron": "0 24 * * *"}, "hour must be"),
    "worker": ({"worker": "jobs"}, {"worker": "site"}, 'no "scheduled" handler'),
    "name": ({"name": "renamed"}, {"name": "theirs"}, "is taken"),
    "space": ({"space": "prod", "worker": "far"}, {"space": "prod"}, "its worker's space"),
    "worker replaced": ({"api": "api-2"}, {"api": "elsewhere"}, "is taken"),
}
CELLS = [
    ("name", "retained"),
    ("space", "plain"),
    ("worker replaced", "target"),
]
EXTENDED_CELLS = [
    ("cron", "replace"),
    ("worker", "replace"),
    ("worker", "retained"),
    ("worker", "retained unseen"),
    ("name", "replace"),
    ("name", "retained unseen"),
    ("name", "protected"),
    ("space", "retained"),
    ("worker replaced", "refresh"),
    ("worker replaced", "saved plan"),
]
UNPROVED = "make the change without that"
NEEDS_A_PLAIN_UP = {("worker", "replace"): UNPROVED, ("worker replaced", "target"): "`pulumi up` with no --target"}
OPTIONS = {"retained": "retain_on_delete=True", "protected": "protect=True"}
RETAIN_UNSEEN = """
def retain(args):
    if args.type_.endswith("Trigger"):
        opts = pulumi.ResourceOptions.merge(args.opts, pulumi.ResourceOptions(retain_on_delete=True))
        return pulumi.ResourceTransformationResult(args.props, opts)
pulumi.runtime.register_stack_transformation(retain)
"""
PROGRAM = """
api = HttpWorker("api", name="{api}", url="{url}", handlers=["scheduled"])
jobs = HttpWorker("jobs", name="jobs", url="{url}", handlers=["scheduled"])
far = HttpWorker("far", name="far", space="prod", url="{url}", handlers=["scheduled"])
site = HttpWorker("site", name="site", url="{url}", handlers=["fetch"])
opts = pulumi.ResourceOptions({options})
WorkerCronTrigger("t", opts, name="{name}", space="{space}", worker={worker}, cron="{cron}")
"""


def program(way, values):
    unseen = RETAIN_UNSEEN if way == "retained unseen" else ""
    return unseen + PROGRAM.format(url=NOWHERE, options=OPTIONS.get(way, ""), **values)


def on_host(values):
    return (
        values["space"],
        values["name"],
        values["api"] if values["worker"] == "api" else values["worker"],
        values["cron"],
    )


def expected(change, way):
    """What the host has in the end."""
    if change == "cron" or not way.startswith(("retained", "protected")):
        return "new"
    if way == "retained" and change in ("name", "space"):  # Only then can a new one stand beside a retained one.
        return "both"
    return "new" if way == "retained unseen" else "old"


def apply(stack, way, urn):
    if way == "saved plan":
        planned = stack.attempt("preview", "--save-plan=plan.json", PULUMI_EXPERIMENTAL="1")
        return (
            planned if planned.returncode else stack.attempt("up", "-yf", "--plan=plan.json", PULUMI_EXPERIMENTAL="1")
        )
    flags = {
        "plain": [],
        "replace": ["-f", "--replace", urn],
        "target": ["-f", "--target", urn],
        "refresh": ["-f", "-r"],
    }
    return stack.attempt("up", "--yes", *flags.get(way, ["-f"]))


def triggers(host):
    everything = host.resources()
    names = {resource["uid"]: resource["name"] for resource in everything}
    return {
        r["uid"]: (r["space"], r["name"], names[r["spec"]["worker"]["resourceUid"]], r["spec"]["cron"])
        for r in everything
        if r["form"] == TRIGGER
    }


def add_theirs(host, name, worker_uid):
    headers = new_key() | {"Takoform-Cron-Owner": "id=b&project=shop&stack=other"}
    return host.post(TRIGGER, name, trigger_spec(worker_uid, OLD["cron"]), headers=headers).json()["resourceUid"]


def in_state(stack):
    """As `triggers` has it; None if Pulumi counts any resource as deleted."""
    state = stack.state()
    outputs = state["t"]["outputs"]
    said = {outputs["uid"]: tuple(outputs[key] for key in ("space", "name", "worker", "cron"))}
    return None if any(resource.get("pendingReplacement") for resource in state.values()) else said


@pytest.mark.parametrize(
    ("change", "way"), [*CELLS, *(pytest.param(*cell, marks=pytest.mark.extended) for cell in EXTENDED_CELLS)]
)
def test_a_cell(stack, host, change, way):
    good, bad, words = CHANGES[change]
    if (change, way) == ("worker", "replace"):  # Nothing proves that a trigger on another worker is this one.
        words = UNPROVED
    urn = stack.urn("api", "HttpWorker") if change == "worker replaced" else stack.urn("t")
    stack.env["TAKOFORM_RETRY_SECONDS"] = "0"  # Or the delete of a worker in use is tried for 5 s.
    stack.write(program(way, OLD))
    stack.run("up", "-yf")
    old = triggers(host)
    bystander = host.get(add_theirs(host, "bystander", host.add_worker("elsewhere")))
    theirs = host.get(add_theirs(host, "theirs", host.resources(name="api")[0]["uid"]))

    def ours():
        found = triggers(host)
        assert host.get(bystander["uid"])["generation"] == bystander["generation"]
        return {uid: trigger for uid, trigger in found.items() if uid not in (bystander["uid"], theirs["uid"])}

    stack.write(program(way, OLD | bad))
    refused = apply(stack, way, urn)
    said = refused.stdout + refused.stderr
    assert refused.returncode != 0, said
    assert words in said or (way in OPTIONS and re.search("protect|is retained", said)), said
    assert not TRACEBACK.search(said), said
    assert ours() == old == in_state(stack)
    assert host.get(theirs["uid"])["generation"] == theirs["generation"]

    host.delete(theirs["uid"]).raise_for_status()
    stack.write(program(way, OLD | good))
    applied, end = apply(stack, way, urn), expected(change, way)
    if advice := NEEDS_A_PLAIN_UP.get((change, way)):
        assert advice in applied.stdout + applied.stderr
        assert ours() == old
        applied = apply(stack, "skip-preview", urn)
    assert (applied.returncode == 0) == (end != "old"), applied.stdout + applied.stderr
    if end == "old":
        assert ours() == old == in_state(stack)
        return
    new = {uid: trigger for uid, trigger in ours().items() if end == "new" or uid not in old}
    assert [*new.values()] == [on_host(OLD | good)]
    assert ours() == (old | new if end == "both" else new)
    assert in_state(stack) == new
    stack.run("preview", "--expect-no-changes")
