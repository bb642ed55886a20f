"""Changes that Pulumi does not show as an update of one trigger: renames, swaps and moves."""

import pytest

from tests.plan.plans import check, found, recorded, shown


@pytest.fixture
def plan():
    return recorded("moves")


def test_a_swap_counts_as_an_edit_and_a_rename_needs_an_alias(plan):
    assert found(check(plan)) == {
        ("run-repeated", "later 30 12 * * *"),
        ("run-repeated", "more 0 15 * * *"),
        ("run-skipped", "earlier 0 12 * * *"),
        ("name-taken", "new-a"),
        ("renamed", "new-a"),
        ("frequency-drop", "new-b"),
    }


def test_an_adoption_that_changes_the_live_schedule_is_an_update(plan):
    report = check(plan, "--deny", "update")
    [adoption] = [change for change in report["changes"] if change["resource"] == "new-b"]
    assert adoption["before"]["cron"] == "0 3 * * *"
    assert adoption["after"]["cron"] == "0 3 1 1 *"
    assert ("denied", "new-b") in found(report)


@pytest.mark.parametrize(("output", "words"), [("text", '"default" to "prod"'), ("markdown", "`default` to `prod`")])
def test_a_move_to_another_space_is_shown(plan, output, words):
    assert f"its space changes from {words}" in shown(plan, output)
