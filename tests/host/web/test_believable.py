"""The page says what is true now, and does nothing on an out-of-date view. Each test runs on both set-ups."""

import re
from contextlib import contextmanager
from unittest import mock

from playwright.sync_api import expect

from pulumi_takoform.host.store.access import sessions
from pulumi_takoform.host.store.db.database import OUTAGES
from scripts.sandbox import wait_for
from tests.host.web.browsing import FAILING, HEALTHY, after_a_refresh, choose_space, enter, names, on_both, row
from tests.host.web.scene import add_owned, add_runs, pass_time, sign_in
from tests.support.api import OWN, STANDARD, TOKEN, trigger_spec
from tests.support.hosts import host_in_thread
from tests.support.servers import Response
from tests.support.settings import put_settings

pytestmark = on_both
TICKET = "t" * 22
STARTED = Response(headers={"Cyclic-Trigger": f'started;ticket="{TICKET}";time-limit=7200;beat=30'})


def badges(tab):
    return tab.locator(".titled .state").all_inner_texts()


def as_kim(host, method, **request):
    """Pause or resume, as a teammate at a terminal."""
    host.kim = getattr(host, "kim", None) or {"Authorization": f"Bearer {host.add_token('kim', 'operate')}"}
    host.http.request(method, f"{OWN}/pauses", headers=host.kim, **request).raise_for_status()


def pause_as_kim(host, reason, name="send-invoices"):
    as_kim(host, "POST", json={"space": "prod", "name": name, "reason": reason})


def reason_of_pause(host, name="send-invoices"):
    return {pause["name"]: pause["reason"] for pause in host.http.get(f"{OWN}/status").json()["paused"]}.get(name)


def test_the_verdict_names_its_scope_and_the_controls_match_it(tab, busy):
    worker = busy.add_worker("api", space="quiet")
    add_owned(busy, "quiet", "db", trigger_spec(worker, "0 3 * * *"), resource="nightly-backup-0123456789")
    add_runs(busy, "prod", "sync-crm", [("missed", "The first words. " + "More. " * 40 + "The last words.", 1)])
    enter(tab, "/?space=quiet")
    expect(tab.locator("h1")).to_have_text("Nothing is failing in quiet")
    choose_space(tab, "prod")
    expect(tab.locator("h1")).to_have_text("2 triggers are failing in prod")
    why = row(tab, "sync-crm").locator(".why")
    expect(why).to_have_text(re.compile(r"Missed, 7 min ago\. The first words\..*The last words\."))
    assert why.evaluate("cause => cause.scrollHeight <= cause.clientHeight")
    tab.get_by_role("searchbox").fill("sync")
    tab.keyboard.press("Enter")
    expect(names(tab)).to_have_count(3)
    for space in ("prod", "quiet"):
        tab.go_back()
        expect(tab.locator("#spaces summary")).to_have_text(f"Space: {space}")
        expect(tab.get_by_role("searchbox")).to_have_value("")
    tab.goto("/?q=nightly_backup")
    expect(names(tab)).to_have_text(["db"])

    tab.goto("/")
    other = tab.context.new_page()
    other.goto("/sign-in?why=switch")
    sign_in(other, busy.add_token("kim", "read", "quiet"))
    other.wait_for_url("/")
    after_a_refresh(tab, lambda: tab.locator("h1").inner_text() == "Nothing is failing in quiet")
    expect(tab.locator(".who")).to_contain_text("kim")
    expect(tab.locator("#spaces summary")).to_have_text("Space: quiet")


def test_a_run_in_flight_is_at_the_top_and_a_second_one_is_confirmed_and_then_not_run(tab, busy, service):
    service.respond = lambda request: STARTED
    enter(tab, f"{FAILING}/run")
    late = tab.context.new_page()
    late.goto(f"{FAILING}/run")
    tab.get_by_role("button", name="Run the match").click()
    expect(tab.locator("#state .notice").first).to_contain_text("Running, started by host")
    assert badges(tab) == ["Running", "Failing"]
    expect(tab.locator("#last-result")).to_contain_text(re.compile(r"Fault\s+7 h 6 min ago"))
    wait_for(lambda: "7200 s" in busy.runs(limit=1000)[0]["detail"])

    late.get_by_role("button", name="Run the match").click()
    expect(late.get_by_role("alert")).to_contain_text("Nothing was done")
    assert len(busy.runs(name="charge-renewals")) == 37
    pass_time(busy, 25)
    late.get_by_role("button", name="Run the match").click()
    expect(late.locator("#not-run")).to_contain_text(re.compile(r"Not run\. host asked.*still going on", re.DOTALL))
    expect(row(late, "Manual run").first).to_contain_text("Skipped")
    assert badges(late) == ["Running", "Failing"], "the newest run was skipped, and the older one goes on"
    expect(late.locator("#state")).to_contain_text("for 25 s so far")

    pass_time(busy, 5)
    busy.http.post(f"{OWN}/reports", json={"ticket": TICKET}).raise_for_status()
    after_a_refresh(tab, lambda: badges(tab) == ["Accepted"])
    expect(tab.locator("#last-result")).to_contain_text("took 30 s")


def test_a_run_between_two_tries_shows_as_retrying(tab, busy, service):
    service.respond = lambda request: Response(503, headers={"Retry-After": "20"})
    put_settings(busy, worker := busy.add_worker("flaky", service.url), [service.url], retryStatuses=[503])
    busy.add_trigger("t", worker)
    busy.http.post(f"{OWN}/runs", json={"space": "default", "name": "t"}).raise_for_status()
    enter(tab, "/triggers/default/t")
    after_a_refresh(tab, lambda: badges(tab) == ["Retrying"])
    expect(tab.locator("#state .notice")).to_contain_text(re.compile("Try 2 is due.*HTTP 503", re.DOTALL))


def test_one_fault_among_many_runs_is_within_reach_and_so_is_all_of_its_cause(tab, busy):
    cause = "Traceback\n" + "  a frame\n" * 700 + "ValueError: the last line"
    add_runs(busy, "prod", "send-invoices", [("fault", cause, 1), *[("accepted", "", 1)] * 120])
    enter(tab, HEALTHY)
    tab.get_by_role("link", name="Go to the last failure").click()
    expect(tab.locator("tr:target")).to_contain_text("Fault")
    tab.get_by_role("link", name="Went wrong").click()
    expect(tab.locator(".history tbody tr")).to_have_count(1)
    expect(tab.locator("details summary .cause")).to_have_text("ValueError: the last line")
    tab.get_by_text("Show all").click()
    expect(tab.locator("details > .cause")).to_have_text(cause)
    pass_time(busy, 1)
    after_a_refresh(tab, lambda: "12:07:21" in tab.locator("footer").inner_text())
    expect(tab.locator("details > .cause")).to_be_visible()


def test_someone_elses_pause_is_shown_and_must_be_confirmed_and_the_record_names_everyone(tab, busy):
    enter(tab, f"{HEALTHY}/pause")
    pause_as_kim(busy, "Kim's first")
    tab.get_by_label("Reason").fill("Mine")
    tab.get_by_label("For how long").select_option("1 hour")
    tab.get_by_role("button", name="Pause").click()
    expect(tab.locator(".notice")).to_contain_text("Paused by kim, until it is resumed Kim's first")
    assert reason_of_pause(busy) == "Kim's first"
    tab.get_by_role("button", name="Pause").click()
    expect(tab.locator("#pause")).to_contain_text("Paused by host, until Mon 4 Jan, 08:07 EST")

    tab.get_by_role("link", name="Resume").click()
    tab.wait_for_url(f"{HEALTHY}/resume")
    pause_as_kim(busy, "Kim's second")
    tab.get_by_role("button", name="End this pause").click()
    expect(tab.locator(".notice")).to_contain_text("Kim's second")
    assert reason_of_pause(busy) == "Kim's second"
    tab.get_by_role("button", name="End this pause").click()
    said = ["Resumed, by host", "Paused, by kim", "Paused, by host", "Paused, by kim", "Created, by host"]
    expect(tab.locator(".changes > li")).to_contain_text([*said, "Created the worker billing, by host"])
    assert reason_of_pause(busy) is None


def test_the_timeline_hides_no_call_and_leads_to_exactly_the_triggers_that_are_due(tab, busy):
    def add(name, worker, cron):
        busy.add_trigger(name, worker, cron, "ops", STANDARD)

    for number in range(11):
        worker = busy.add_worker(f"w{number}", f"http://127.0.0.1:{10 + number}", space="ops")
        for copy in range(3 if number < 9 else 2):
            add(f"midnight-{number}-{copy}", worker, "0 0 * * *")
    crowded, hourly = (busy.add_worker(f"on-{port}", f"http://127.0.0.1:{port}", space="ops") for port in (1, 2))
    for number in range(12):
        add(f"early-{number}", crowded, "0 3 * * *" if number < 7 else "5 3 * * *")
    for minute in (1, 15, 41):
        add(f"at-{minute}", hourly, f"{minute} * * * *")

    enter(tab, "/timeline?space=ops")
    tab.locator("#together").get_by_role("link", name="31 calls at 00:00 UTC").click()
    expect(names(tab)).to_have_text([re.compile("midnight-")] * 31)
    tab.go_back()
    expect(tab.locator(".minute.held")).to_contain_text(["7 calls at 03:00 UTC", "5 calls at 03:05 UTC"])
    tab.get_by_role("link", name="5 calls at 03:05 UTC").click()
    expect(names(tab)).to_have_text([re.compile("early-")] * 5)
    assert sorted(names(tab).all_inner_texts()) == sorted(f"early-{number}" for number in range(7, 12))
    tab.go_back()
    tab.get_by_role("link", name="http://127.0.0.1:1", exact=True).click()
    expect(names(tab)).to_have_count(12)

    tab.goto("/timeline?q=at-15")
    expect(tab.locator("#services .day")).to_contain_text(["72 calls"])
    assert tab.locator("#services .calls").get_attribute("d").count("M") == 72
    expect(tab.locator(".free")).to_contain_text(
        "25 min, from Mon 4 Jan, 12:16 UTC to Mon 4 Jan, 12:41 UTC (Mon 4 Jan, 21:16 to Mon 4 Jan, 21:41 your time)"
    )


@contextmanager
def answering_instead(tab, status):
    tab.route("**/*", lambda route: route.fulfill(status=status, content_type="text/html", body="<h1>Back soon</h1>"))
    yield
    tab.unroute("**/*")


def test_an_update_keeps_the_focus_in_view_and_the_selection_and_survives_a_maintenance_page(tab, busy):
    tab.set_viewport_size({"width": 1280, "height": 300})
    enter(tab)
    link = tab.get_by_role("link", name="weekly-digest")
    link.focus()
    row(tab, "weekly-digest").get_by_text("At 08:00").evaluate("cell => getSelection().selectAllChildren(cell)")
    add_runs(busy, "prod", "weekly-digest", [("fault", "Out of memory", 1)])
    after_a_refresh(tab, lambda: tab.title().startswith("3 failing"))
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport(ratio=1)
    assert tab.evaluate("String(getSelection())").startswith("At 08:00 every Monday")

    link.evaluate("link => scrollBy(0, link.getBoundingClientRect().top)")
    banner = tab.locator("#stale .notice")
    with answering_instead(tab, 200):
        after_a_refresh(tab, banner.is_visible)
        assert link.bounding_box()["y"] >= banner.bounding_box()["height"]
    after_a_refresh(tab, banner.is_hidden)

    tab.goto(HEALTHY)
    tab.get_by_role("link", name="Pause").focus()
    pause_as_kim(busy, "For a moment")
    after_a_refresh(tab, tab.get_by_role("link", name="Resume").is_visible)
    tab.keyboard.press("Enter")
    expect(tab.locator("main form")).to_contain_text("Paused by kim, until it is resumed For a moment")
    assert reason_of_pause(busy) == "For a moment"


def test_signing_in_and_out_does_what_one_expects(tab, busy, tmp_path):
    enter(tab, token=busy.add_token("reader", "read"))
    assert tab.goto("/sign-in").url == f"{busy.front}/"
    tab.goto(f"{HEALTHY}/run")
    tab.get_by_role("link", name="Use another token").click()
    sign_in(tab, busy.add_token("leaver", "operate"))
    tab.wait_for_url(HEALTHY + "/run")

    busy.http.delete(f"{OWN}/tokens/leaver").raise_for_status()
    tab.get_by_role("button", name="Run in prod").click()
    expect(tab.locator(".notice")).to_contain_text("Your session had ended, so nothing was done.")
    assert len(busy.runs(name="send-invoices")) == 36
    sign_in(tab, TOKEN)
    tab.wait_for_url(HEALTHY)

    with host_in_thread(f"sqlite:///{tmp_path}/neighbour.db") as neighbour:
        enter(tab, f"{neighbour.url}/")
    assert tab.goto("/").url == f"{busy.front}/"

    with mock.patch.object(sessions, "end", side_effect=OUTAGES[0]("", {}, ConnectionError())):
        tab.get_by_role("button", name="Sign out").click()
        expect(tab.locator(".notice")).to_contain_text("You are signed out in this browser.")
    assert tab.goto("/").url == f"{busy.front}/sign-in"
