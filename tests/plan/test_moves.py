"""Changes that Pulumi does not show as an update of one trigger: renames, swaps and moves."""

import pytest

from tests.plan.plans import NOW, check, found
from tests.support.command import takoform_cron

PROGRAM = """
from pulumi_takoform import equivalent_crons
def worker(name, **more):
    return HttpWorker(name, url="http://127.0.0.1:1", handlers=["scheduled"], **more)
def loop(name, schedule):
    on = worker(name)
    for cron in equivalent_crons(schedule):
        WorkerCronTrigger(f"{name} {cron}", worker=on, cron=cron)
def by_position(name, schedule):
    on = worker(name)
    for position, cron in enumerate(equivalent_crons(schedule)):
        WorkerCronTrigger(f"{name} {position}", worker=on, cron=cron)
def named(resource, name, cron="0 3 * * *", **more):
    WorkerCronTrigger(resource, name=name, worker=worker(name), cron=cron, **more)
"""
BEFORE = """
loop("later", "0 */6 * * *"), loop("earlier", "30 */6 * * *"), loop("more", "0 3 * * *"), loop("slid", "0 1,2 * * *")
by_position("grown", "0 6,18 * * *"), by_position("shrunk", "0 6,9,18 * * *")
named("old-a", "a"), named("old-b", "b"), named("old-c", "c")
WorkerCronTrigger("moving", worker=worker("home"), cron="0 3 * * *")
"""
AFTER = """
loop("later", "30 */6 * * *"), loop("earlier", "0 */6 * * *"), loop("more", "0 15,16 * * *")
loop("slid", "0 2,3 * * *")
by_position("grown", "0 6,9,18 * * *"), by_position("shrunk", "0 6,18 * * *")
by_position("month-end", "0 13 25-31,1-5 * *")
named("new-a", "a"), named("new-b", "b", "0 3 1 1 *", adopt=True)
named("new-c", "c", opts=pulumi.ResourceOptions(aliases=[pulumi.Alias(name="old-c")]))
WorkerCronTrigger("moving", worker=worker("home", space="prod"), cron="0 3 * * *", space="prod")
"""


@pytest.fixture(scope="module")
def plan(stack):
    stack.write(PROGRAM + BEFORE)
    stack.run("up", "--yes", "--skip-preview")
    return stack.plan(PROGRAM + AFTER, "--show-sames", "--show-replacement-steps")


def test_a_swap_counts_as_an_edit_and_a_rename_needs_an_alias(plan):
    assert found(check(plan)) == {
        ("run-repeated", "later 30 12 * * *"),
        ("run-repeated", "more 0 15 * * *"),
        ("run-skipped", "earlier 0 12 * * *"),
        ("name-taken", "new-a"),
    }


def test_an_adoption_that_changes_the_live_schedule_is_an_update(plan):
    report = check(plan, "--deny", "update")
    [adoption] = [change for change in report["changes"] if change["resource"] == "new-b"]
    assert (adoption["before"]["cron"], adoption["after"]["cron"]) == ("0 3 * * *", "0 3 1 1 *")
    assert ("denied", "new-b") in found(report)


def test_the_update_fails_as_name_taken_says(stack, plan):
    assert 'name "a" is taken' in stack.refused("up", "--yes", "--skip-preview")


@pytest.mark.parametrize(("output", "words"), [("text", '"default" to "prod"'), ("markdown", "`default` to `prod`")])
def test_a_move_to_another_space_is_shown(plan, output, words):
    report = takoform_cron("check", "--now", NOW, "--format", output, stdin=plan.encode()).out
    assert f"its space changes from {words}" in report
    assert report.count(" in space ") == 2  # The worker's own change, and the heading of its triggers.
