"""Get what is owed done, or give it up: for one trigger, and for all those of a problem."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from scripts.sandbox import wait_for
from tests.host.web.browsing import FAILING, HEALTHY, after_a_refresh, enter, row
from tests.host.web.scene import add_outage, busy_host, visiting
from tests.support.api import OWN, TOKEN, new_key
from tests.support.hosts import host_in_thread


def status(host):
    return host.http.get(f"{OWN}/status").json()


def manual_runs(host):
    return [run for run in reversed(host.runs()) if run["manual"]]


def pause(host, **what):
    host.http.post(f"{OWN}/pauses", json={"space": "prod", **what}).raise_for_status()


def test_an_operator_runs_a_problems_triggers_again_after_one_confirmation_that_lists_them(tab, busy, service):
    add_outage(busy, service.url)
    enter(tab)
    tab.get_by_role("link", name="Run all again").click()
    expect(tab.locator(".debts li")).to_have_count(40)
    expect(tab.locator(".debts li").first).to_have_text("prod / expire_carts-0 Mon 4 Jan, 04:30 UTC")
    pause(busy, name="nightly-backup-0")
    tab.get_by_role("button", name="Run 40 triggers").click()
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was done")
    expect(tab.locator(".notice")).to_contain_text("Left out, because they are paused: nightly-backup-0")
    assert service.requests == []
    tab.get_by_role("button", name="Run 39 triggers").click()
    after_a_refresh(tab, lambda: tab.title().startswith("3 failing"))
    assert len({request.path for request in service.requests}) == len(service.requests) == 39
    assert {run["scheduled_for"] for run in manual_runs(busy)} == {"2027-01-04T04:30:00Z"}


def test_a_token_for_one_space_dismisses_only_its_share_of_a_problem(tab, busy, service):
    for space in ("prod", "staging"):
        add_outage(busy, service.url, 3, space)
    enter(tab, token=busy.add_token("kim", "operate", "prod"))
    tab.get_by_role("link", name="Dismiss all").click()
    expect(tab.locator(".debts li")).to_have_count(3)
    tab.get_by_label("Reason").fill("Done by hand")
    tab.get_by_role("button", name="Dismiss 3 triggers").click()
    expect(tab.locator("h1")).to_have_text("1 trigger is failing in prod")
    assert [run["space"] for run in status(busy)["failing"]].count("staging") == 4
    assert service.requests == []


def test_a_trigger_is_run_anew_run_for_an_earlier_match_and_dismissed(tab, busy):
    enter(tab, f"{FAILING}/run")
    tab.get_by_role("button", name="Make a new run in prod").click()
    wait_for(lambda: manual_runs(busy) and manual_runs(busy)[0]["finished_at"])
    row(tab, "Sun 3 Jan, 06:00 CET").get_by_role("link", name="Run this match").click()
    tab.get_by_role("button", name="Run the match of Sun 3 Jan, 06:00 CET in prod").click()
    tab.wait_for_url(FAILING)
    assert [run["scheduled_for"] for run in manual_runs(busy)] == ["2027-01-04T12:07:20Z", "2027-01-03T05:00:00Z"]

    tab.goto("/triggers/staging/reset-fixtures")
    tab.get_by_role("link", name="Dismiss").click()
    expect(tab.locator("main form")).to_contain_text("gives up the match of Mon 4 Jan, 02:45 UTC")
    tab.get_by_label("Reason").fill("Too late")
    tab.keyboard.press("Enter")
    expect(tab.locator(".changes > li").first).to_contain_text(
        re.compile(r"Dismissed, by host.*the match of Mon 4 Jan, 02:45 UTC.*Too late", re.DOTALL)
    )
    expect(tab.locator("#failure")).to_have_count(0)


def test_run_now_asks_again_after_a_pause_or_a_whole_run_and_every_pause_is_shown(tab, busy, service):
    enter(tab, f"{HEALTHY}/run")
    confirm = tab.get_by_role("button", name="Run in prod")
    pause(busy, name="send-invoices", reason="do not run")
    confirm.click()
    expect(tab.locator("main form")).to_contain_text(re.compile("Nothing was done.*do not run", re.DOTALL))
    busy.http.post(f"{OWN}/runs", json={"space": "prod", "name": "send-invoices"}).raise_for_status()
    wait_for(lambda: manual_runs(busy)[0]["finished_at"])
    confirm.click()
    expect(tab.locator("main form")).to_contain_text("Its newest run, by host, ended under a minute ago: accepted.")
    assert len(service.requests) == 1

    pause(busy, all=True, reason="A move", seconds=60)
    uid = busy.triggers()["send-invoices"][2]
    declared = new_key() | {"Takoform-Expected-Generation": "1", "Takoform-Cron-Paused": "true"}
    busy.put(uid, busy.get(uid)["spec"], declared).raise_for_status()
    tab.goto(HEALTHY)
    expect(tab.locator("#pause .notice")).to_contain_text(["by its program", "do not run", "with the whole space"])


@pytest.mark.parametrize("choice", [{}, {"new": "yes"}])
def test_one_form_runs_once_however_often_and_wherever_it_is_posted(database_url, service, choice):
    with (
        busy_host(database_url, service.url) as first,
        host_in_thread(database_url, first.clock) as second,
        visiting(first, TOKEN) as here,
        visiting(first, TOKEN, then=second) as there,
        ThreadPoolExecutor(4) as pool,
    ):
        form = choice | {"seen": re.search(r'name="seen" value="(\w+)"', here.get(f"{HEALTHY}/run").text)[1]}
        replies = pool.map(lambda http: http.post(f"{HEALTHY}/run", data=form).status_code, [here, there] * 2)
        assert sorted(replies) == [303, 409, 409, 409]
        wait_for(lambda: manual_runs(first)[0]["finished_at"])
        assert here.post(f"{HEALTHY}/run", data=form).status_code == 409
    assert len(service.requests) == 1
