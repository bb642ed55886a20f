"""An outage is one problem, and the page says what is known of each trigger."""

import re
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from playwright.sync_api import expect
from sqlalchemy import event

from scripts.sandbox import wait_for
from tests.host.web.browsing import FAILING, HEALTHY, HOSTILE, after_a_refresh, choose_space, enter, names, row
from tests.host.web.scene import OUTAGE_SERVICE, add_outage, add_owned, add_runs, pass_time, sign_in
from tests.support.api import NOWHERE, OWN, STANDARD, TOKEN, new_key, trigger_spec, worker_spec
from tests.support.servers import Response, holding_replies
from tests.support.settings import put_settings

TRACEBACK = "Traceback (most recent call last):\n" + '  File "app.py", line 1, in job\n' * 40 + "KeyError: 'iban'"
BOTTOM_OF_THE_TEXT = """element => {
    const text = new Range();
    text.selectNodeContents(element);
    return text.getBoundingClientRect().bottom;
}"""


def problems(tab):
    return tab.locator(".problems > li")


def test_forty_failures_of_one_service_and_one_other_are_two_problems_on_the_first_screen(tab, busy):
    add_outage(busy, NOWHERE)
    enter(tab, token=busy.add_token("kim", "operate", "prod"))
    expect(tab.locator("h1")).to_have_text("41 triggers are failing in prod")
    expect(problems(tab)).to_contain_text([f"40 triggers of {OUTAGE_SERVICE}", "charge-renewals"])
    for width, height in ((1280, 800), (360, 740)):
        tab.set_viewport_size({"width": width, "height": height})
        for problem, cause in zip(problems(tab).all(), ("HTTP 503", "The payment gateway"), strict=True):
            expect(problem.get_by_text(cause)).to_be_in_viewport(ratio=1)

    for name, below in zip(names(tab).all()[:6], tab.locator(".triggers th small").all(), strict=False):
        assert name.evaluate(BOTTOM_OF_THE_TEXT) <= below.bounding_box()["y"] + 1
    tab.get_by_role("link", name="40 triggers of").click()
    expect(names(tab)).to_have_count(40)


def test_search_finds_a_name_in_any_script_a_space_a_service_and_a_cause(tab, busy):
    add_outage(busy, NOWHERE, count=4)
    add_owned(busy, "prod", "odd", trigger_spec(busy.add_worker("w", space="prod"), "0 3 * * *"), program_name=HOSTILE)
    long = "reconcile-marketplace-payouts-with-the-general-ledger-0"
    outage = ["expire_carts-0", "nightly-backup-0", "請求書の送付-0", long]
    enter(tab)
    for typed, found in {
        long: [long],
        "請求書": ["請求書の送付-0"],
        "staging/reset": ["reset-fixtures"],
        "prod/reset": [],
        "JOBS.shop": outage,
        "healthy upstream": outage,
        "onerror": [HOSTILE],
    }.items():
        tab.get_by_role("searchbox").fill(typed)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        assert sorted(names(tab).all_inner_texts()) == sorted(found), typed
    names(tab).click()
    expect(tab.locator("h1")).to_have_text(HOSTILE)


def test_a_run_that_is_being_retried_is_counted_and_comes_next_with_its_cause(tab, busy, service):
    service.respond = lambda request: Response(503, headers={"Retry-After": "20"})
    for space in ("prod", "zone"):
        put_settings(busy, worker := busy.add_worker("flaky", service.url, space=space), [], retryFor=7200)
        busy.add_trigger("zzz", worker, "8 12 * * *", space)
    pass_time(busy, 40)
    wait_for(lambda: busy.http.get(f"{OWN}/status").json()["retrying_count"] == 2)
    enter(tab)
    expect(tab.locator("#verdict")).to_contain_text("2 being retried")
    expect(problems(tab).last).to_contain_text(re.compile(r"2 triggers of .*Retrying.*HTTP 503", re.DOTALL))
    assert names(tab).all_inner_texts()[2:5] == ["zzz", "zzz", "rebuild-index"]
    expect(row(tab, "zzz").first).to_contain_text(re.compile(r"Try 2\s+is due in under a minute.*HTTP 503"))
    tab.goto("/?space=zone")
    expect(tab.locator("h1")).to_have_text("1 trigger is being retried in zone")

    service.respond = lambda request: Response(503)
    with holding_replies(service):
        pass_time(busy, 30)
        wait_for(lambda: len(service.requests) == 4)
        pass_time(busy, 3)
        tab.goto("/triggers/zone/zzz")
        for words in (
            "Try 2 is running, for 3 s so far",
            "No try starts after Mon 4 Jan, 14:08 UTC",
            "last result: HTTP 503",
        ):
            expect(tab.locator("#state .notice")).to_contain_text(words)

    busy.delete(busy.triggers()["expire-sessions"][2]).raise_for_status()
    pass_time(busy, 600)
    tab.goto("/?q=zzz")
    after_a_refresh(tab, lambda: tab.title().startswith("2 failing"))
    expect(problems(tab)).to_contain_text(["Late, for 10 min. HTTP 503"])


def test_a_traceback_shows_its_last_line_and_the_last_result_is_what_is_known(tab, busy, service):
    add_runs(busy, "prod", "sync-crm", [("fault", TRACEBACK, 8 * 3600), ("accepted", "", 1)])
    service.respond = lambda request: Response(headers={"Cyclic-Trigger": "started"})
    busy.http.post(f"{OWN}/runs", json={"space": "prod", "name": "send-invoices"}).raise_for_status()
    enter(tab)
    expect(row(tab, "charge-renewals")).to_contain_text("Failing for 1 d 7 h. Fault, 7 h 6 min ago.")
    expect(row(tab, "sync-crm").locator(".why")).to_have_text(re.compile(r"Fault, [^.]*\. KeyError: 'iban'"))
    tab.goto("/triggers/prod/sync-crm")
    expect(tab.locator("#failure summary .cause")).to_have_text("KeyError: 'iban'")
    expect(tab.locator("#last-result .state")).to_have_text("Fault")
    tab.goto(HEALTHY)
    after_a_refresh(tab, lambda: tab.locator("#last-result .state").inner_text() == "Started")
    expect(tab.locator("#last-result")).to_contain_text("Its result is unknown")
    expect(tab.locator(".titled .state")).to_have_text("Started")


def test_every_change_can_be_reached_and_is_in_words(tab, busy):
    uid = busy.add_trigger("t", worker := busy.add_worker("api"))
    for generation, paused in enumerate(("true", "false"), 1):
        headers = new_key() | {"Takoform-Expected-Generation": str(generation), "Takoform-Cron-Paused": paused}
        busy.put(uid, trigger_spec(worker, "0 4 * * *"), headers).raise_for_status()
    for number in range(20):
        busy.put(worker, worker_spec(f"{NOWHERE}/{number}")).raise_for_status()
    busy.http.post(f"{OWN}/pauses", json={"name": "t", "seconds": 3600}).raise_for_status()
    enter(tab, "/triggers/default/t")
    expect(tab.locator(".changes > li").first).to_contain_text("until Mon 4 Jan, 13:07 UTC 22:07 your time")
    tab.get_by_role("link", name="Older changes").click()
    for words in ("cron from 0 3 * * * to 0 4 * * *", "Its program declares it paused", "no longer declares it paused"):
        expect(tab.locator(".changes")).to_contain_text(words)


def test_the_timeline_goes_by_service_marks_each_busiest_minute_and_gives_whole_stretches(tab, busy):
    def add(name, port, cron):
        worker = busy.add_worker(f"{name}-w", f"http://127.0.0.1:{port}/{name}", space="ops")
        busy.add_trigger(name, worker, cron, "ops", STANDARD)

    for number in range(10):
        add(f"a{number}", 1, "30 4 * * *" if number else "*/10 * * * *")
        add(f"b{number}", 2, "35 7 * * *")
    enter(tab, "/timeline?space=ops")
    expect(tab.locator("#summary")).to_contain_text("2 services with a pile-up")
    expect(tab.locator("#together .minute")).to_contain_text(["10 calls at 04:30", "10 calls at 07:35"])
    assert tab.locator("#together .calls.busy").get_attribute("d").count("M") == 2
    expect(tab.locator(".free")).to_contain_text(
        ["9 min, from", "23 h 59 min, from Tue 5 Jan, 07:36 UTC to Wed 6 Jan, 07:35 UTC"]
    )


def test_an_update_moves_neither_the_row_that_is_being_read_nor_the_focus_out_of_sight(tab, busy):
    tab.set_viewport_size({"width": 360, "height": 740})
    enter(tab)
    reading = row(tab, "send-invoices")
    reading.evaluate("row => row.scrollIntoView({block: 'center'})")
    before = reading.bounding_box()["y"]
    add_runs(busy, "prod", "weekly-digest", [("fault", "Out of memory", 1)])
    after_a_refresh(tab, lambda: tab.title().startswith("3 failing"))
    assert reading.bounding_box()["y"] == pytest.approx(before, abs=2)

    tab.keyboard.press("Tab")
    tab.get_by_role("link", name="sync-crm").focus()
    busy.delete(busy.triggers()["sync-crm"][2]).raise_for_status()
    after_a_refresh(tab, row(tab, "sync-crm").is_hidden)
    expect(tab.locator(":focus-visible")).to_have_text("sync-stock")


def test_the_menu_of_spaces_closes_and_keeps_a_typed_search(tab):
    enter(tab)
    menu = tab.locator("#spaces ul")
    for leave in (
        partial(tab.keyboard.press, "Escape"),
        lambda: [tab.keyboard.press("Tab") for _ in range(4)],
        tab.locator("h1").click,
    ):
        tab.locator("#spaces summary").click()
        expect(menu).to_be_visible()
        leave()
        expect(menu).to_be_hidden()
    tab.get_by_role("searchbox").fill("sync")
    choose_space(tab, "prod")
    expect(names(tab)).to_have_text(["sync-crm", "sync-stock", "sync-warehouse"])


def test_while_the_database_is_locked_it_says_that_nothing_was_done_and_leads_back(tab, busy):
    event.listen(
        busy.database.engine, "checkout", lambda connection, *_: connection.execute("PRAGMA busy_timeout = 50")
    )

    def while_locked(submit):
        with closing(sqlite3.connect(busy.database.url.database, timeout=10)) as other:
            other.execute("BEGIN IMMEDIATE")
            submit()
            expect(tab.locator("main")).to_contain_text("locked, so nothing was done")
        tab.get_by_role("link", name="Go back and try again").click()
        submit()

    def pause():
        tab.get_by_label("Reason").fill("Mine")
        tab.get_by_role("button", name="Pause").click()

    tab.goto(f"{FAILING}/pause")
    while_locked(partial(sign_in, tab, TOKEN))
    while_locked(pause)
    expect(tab.locator("#pause")).to_contain_text("Mine")
