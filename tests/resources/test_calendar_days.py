"""A TimezoneSchedule's calendar days, and the Form that they need, under the real Pulumi CLI."""

import pytest

from tests.support.api import CALENDAR, NOWHERE, ZONED
from tests.support.command import takoform_cron


def program(cron):
    return f"""
        api = HttpWorker("api", name="api", url="{NOWHERE}", handlers=["scheduled"])
        TimezoneSchedule("payroll", worker=api, cron="{cron}", timezone="Europe/London")
    """


def schedule_on(host):
    [schedule] = [resource for resource in host.resources() if resource["name"] != "api"]
    return schedule


def test_the_first_calendar_day_is_a_replacement_that_keeps_the_name_and_later_edits_are_in_place(stack, host):
    stack.apply(program("0 18 28 * *"))
    plain = schedule_on(host)
    assert plain["form"] == ZONED

    plan = stack.plan(program("0 18 * * FRIL"), "--show-sames", "--show-replacement-steps")
    [change] = takoform_cron("check", "--format", "json", stdin=plan.encode()).json["changes"]
    assert change["action"] == "replace"
    assert change["replace_reasons"] == ["cron"]
    assert change["after"]["schedule"] == "At 18:00 on the last Friday of every month, Europe/London time"

    stack.apply()
    replaced = schedule_on(host)
    assert replaced["form"] == CALENDAR
    assert replaced["name"] == plain["name"]
    assert replaced["spec"]["cron"] == "0 18 * * 5L"
    stack.run("preview", "--refresh", "--expect-no-changes")

    stack.apply(program("0 18 28 * *"))
    assert schedule_on(host)["uid"] == replaced["uid"]
    assert schedule_on(host)["spec"]["cron"] == "0 18 28 * *"
    audit = takoform_cron("audit", "--format", "json", stdin=stack.run("stack", "export").encode(), **host.environment)
    assert audit.json == {"orphans": [], "missing": [], "changed": []}


@pytest.mark.extended
def test_an_adoption_that_needs_the_other_form_is_refused_in_the_preview(stack, host):
    host.add_trigger("payroll", host.add_worker("api"), "0 18 28 * *", zone="Europe/London")
    stack.write('TimezoneSchedule("p", name="payroll", worker="api", cron="0 18 L * *", timezone="UTC", adopt=True)')
    assert "which has no calendar days" in stack.refused("preview")
