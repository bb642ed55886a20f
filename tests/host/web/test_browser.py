"""The page in a real browser: each role's way through it, its layout and its defences."""

import re
from unittest import mock

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from pulumi_takoform.host.store.db.database import OUTAGES
from pulumi_takoform.host.store.queries import overview
from scripts.sandbox import wait_for
from tests.host.web.browsing import (
    FAILING,
    HEALTHY,
    HOSTILE,
    PAUSED,
    after_a_refresh,
    choose_space,
    enter,
    names,
    on_both,
    row,
)
from tests.host.web.scene import add_outage, add_owned, add_runs, sign_in
from tests.support.api import NOWHERE, OWN, TOKEN, trigger_spec
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving

OUTAGE = OUTAGES[0]("", {}, ConnectionError())
ROLES = ["read", "operate", "write", "host"]
LONGEST_SPACE = "s" * 128
# Each letter takes about 0.8 em, whichever fonts the machine has. In DejaVu Sans the average is under 0.6 em.
WIDE_FONT = "* { font-family: monospace !important; letter-spacing: 0.2em !important; }"
TARGETS = ":is(a, button, input, select, summary):visible:not(.skip)"
TOO_SMALL = "all => all.filter(one => !(Math.min(one.offsetWidth, one.offsetHeight) >= 44)).map(one => one.outerHTML)"
LEFT_AND_RIGHT = "all => all.map(one => one.getBoundingClientRect()).map(box => [box.left, box.right])"


def as_each_role(tab, host, path):
    """Goes to `path` once for each role, with a token for every space."""
    for role in ROLES:
        tab.context.clear_cookies()
        enter(tab, host.url + path, TOKEN if role == "host" else host.add_token(role, role))
        expect(tab.locator(".who")).to_contain_text(role)
        yield role


def faults(tab):
    found = Axe().run(tab).response["violations"]
    return {fault["id"]: [node["html"] for node in fault["nodes"]] for fault in found if fault["impact"] != "minor"}


def page_width(tab):
    """The page's width in its own font or in WIDE_FONT, whichever is more. The wide font stays on."""
    measure = "document.documentElement.scrollWidth"
    as_served = tab.evaluate(measure)
    # The page's policy forbids a <style> element, but not a sheet that a script builds.
    tab.evaluate("css => (document.adoptedStyleSheets = [new CSSStyleSheet()])[0].replaceSync(css)", WIDE_FONT)
    return max(as_served, tab.evaluate(measure))


def each_kind_of_page(tab, host, *more_paths):
    """Opens each kind of page in turn, with the longest names that the host takes, and yields its path."""
    name = "n" * 128
    host.add_trigger(name, host.add_worker("w" * 128, space=LONGEST_SPACE), space=LONGEST_SPACE)
    add_runs(host, LONGEST_SPACE, name, [("accepted", "", 1), ("skipped", "", 0), ("fault", "x" * 3000, 2)])
    host.http.post(f"{OWN}/pauses", json={"space": LONGEST_SPACE, "name": name, "seconds": 60}).raise_for_status()
    add_outage(host, NOWHERE, count=4)
    tab.goto("/")
    sign_in(tab, "mistyped")
    expect(tab.get_by_role("alert")).to_contain_text("This host has no such token.")
    tab.wait_for_load_state()  # The text can be there before the style sheet.
    yield "/sign-in"
    enter(tab)
    long = f"/triggers/{LONGEST_SPACE}/{name}"
    for path in (
        "/",
        long,
        f"{long}/run",
        f"{long}/pause",
        f"{long}/resume",
        f"{long}/dismiss",
        "/timeline",
        "/triggers/prod/unknown",
        *more_paths,
    ):
        tab.goto(path)
        yield path
    tab.goto("/")
    tab.get_by_role("link", name="Dismiss all").click()
    tab.wait_for_url(re.compile("/problem/dismiss"))
    yield "/problem/dismiss"


def paused_names(host):
    return {pause["name"]: pause for pause in host.http.get(f"{OWN}/status").json()["paused"]}


@pytest.mark.parametrize("role", ROLES)
def test_each_role_from_sign_in_to_sign_out(tab, busy, service, role):
    token, who = (TOKEN, "host") if role == "host" else (busy.add_token("kim", role, "prod"), "kim")
    addresses = []
    tab.on("request", lambda request: addresses.append(request.url))
    enter(tab, FAILING, token)  # As from an alert's link.
    expect(tab.locator("#state")).to_contain_text("The payment gateway answered 502")
    assert tab.evaluate("[document.cookie, localStorage.length, sessionStorage.length]") == ["", 0, 0]
    assert token not in tab.content() + str(tab.context.cookies())

    tab.get_by_role("link", name="Timeline").click()
    lanes = ["reports.prod", "api.prod", *(["api.staging"] if role == "host" else []), "billing.prod"]
    expect(names(tab)).to_have_text([f"https://{lane}.shop.example" for lane in lanes])
    tab.get_by_role("link", name="Triggers").click()
    expect(tab.locator("h1")).to_have_text(
        "2 triggers are failing across all spaces" if role == "host" else "1 trigger is failing in prod"
    )
    expect(tab.locator("#spaces li")).to_have_text(["all spaces", "prod", "staging"] if role == "host" else ["prod"])
    assert tab.goto("/triggers/staging/reset-fixtures").status == (200 if role == "host" else 403)

    tab.goto(FAILING)
    if role == "read":
        expect(tab.locator("#heading").get_by_text(re.compile("Run |Dismiss|Pause|Resume"))).to_have_count(0)
        assert tab.goto(f"{FAILING}/run").status == 403
        expect(tab.locator("main")).to_contain_text("This needs the role operate.")
    else:
        tab.get_by_role("link", name="Pause").click()
        tab.get_by_label("Reason").fill("The gateway is down")
        tab.get_by_label("For how long").select_option("1 day")
        tab.get_by_role("button", name="Pause").click()
        expect(tab.locator("#state")).to_contain_text(
            f"Paused by {who}, until Tue 5 Jan, 13:07 CET 21:07 your time The gateway is down"
        )
        expect(tab.locator("#coming li").first).to_contain_text("Wed 6 Jan, 06:00 CET")
        tab.get_by_role("link", name="Resume").click()
        tab.get_by_role("button", name="End this pause").click()
        tab.get_by_role("link", name="Run the match of Mon 4 Jan, 06:00 CET").click()
        expect(tab.locator("main")).to_contain_text("in the space prod")
        assert (service.requests, list(paused_names(busy))) == ([], ["rebuild-index"])
        tab.get_by_role("button", name="Run the match of Mon 4 Jan, 06:00 CET in prod").click()
        tab.wait_for_url(FAILING)
        after_a_refresh(tab, lambda: tab.locator(".titled .state").all_inner_texts() == ["Accepted"])
        expect(row(tab, f"Manual run by {who}")).to_contain_text("Accepted")
        assert len(service.requests) == 1

    tab.goto("/")
    tab.get_by_role("button", name="Sign out").click()
    tab.wait_for_url("/sign-in")
    assert tab.goto("/").url == f"{busy.url}/sign-in"
    assert all(address.startswith(f"{busy.url}/") and token not in address for address in addresses)


def test_the_overview_starts_with_what_is_wrong_and_can_be_searched_and_paged(tab, busy):
    worker = busy.add_worker("bulk", space="spare")
    for number in range(51):
        busy.add_trigger(f"job-{number:02}", worker, space="spare")
    for _ in as_each_role(tab, busy, "/"):
        assert names(tab).all_inner_texts()[:4] == [
            "charge-renewals",
            "reset-fixtures",
            "rebuild-index",
            "expire-sessions",
        ]
        for words in ("Failing", "The payment gateway", "At 06:00 every day, Europe/Berlin time", "in 16 h 52 min"):
            expect(row(tab, "charge-renewals")).to_contain_text(words)
        strip = row(tab, "charge-renewals").get_by_role("img")
        expect(strip).to_have_accessible_name("Newest run: fault. In all: 3 fault, 17 accepted")
        assert strip.locator(".bad").bounding_box()["height"] > strip.locator(".good").bounding_box()["height"]
        expect(row(tab, "rebuild-index")).to_contain_text("Paused by on-call. Moving to the new search cluster")

        tab.get_by_role("searchbox").fill("API")
        tab.keyboard.press("Enter")
        expect(names(tab)).to_have_text(["reset-fixtures", "expire-sessions", "weekly-digest"])
        choose_space(tab, "staging")
        expect(names(tab)).to_have_text(["reset-fixtures"])

        tab.goto("/?space=spare")
        expect(row(tab, "job-00")).to_contain_text("No result")
        tab.get_by_role("link", name="Next").click()
        expect(names(tab)).to_have_text(["job-50"])
        tab.get_by_role("link", name="Previous").click()
        expect(names(tab)).to_have_count(50)


def test_a_trigger_and_the_timeline_show_both_clocks(tab, busy):
    for _ in as_each_role(tab, busy, FAILING):
        expect(tab.locator(".facts")).to_contain_text(re.compile(r"billing.*/billing.*shop/prod", re.DOTALL))
        expect(tab.locator("#failure")).to_contain_text("Fault on Mon 4 Jan, 06:00 CET 14:00 your time")
        expect(tab.locator("#coming li")).to_have_count(5)
        expect(tab.locator("#coming li").first).to_contain_text("Tue 5 Jan, 06:00 CET 14:00 your time")
        expect(tab.locator("#durations .mark")).to_have_count(36)
        expect(tab.locator("#durations .flag")).to_have_count(3)
        expect(row(tab, "Sun 3 Jan, 06:00 CET 14:00 your time")).to_contain_text(
            re.compile("Fault.*gateway", re.DOTALL)
        )
        tab.goto("/triggers/prod/sync-crm")
        expect(tab.locator("#coming li").first).to_contain_text("Mon 4 Jan, 18:00 UTC Tue 5 Jan, 03:00 your time")
        tab.goto("/timeline")
        expect(tab.locator("#together g", has_text="15:00").first).to_have_text("15:00 00:00")
        expect(tab.locator(".minute.held")).to_have_text(["6 calls at 00:00 UTC 09:00 your time"])
        tab.get_by_role("link", name="reports").click()
        expect(names(tab)).to_have_count(6)


def test_the_overview_keeps_itself_current_and_says_when_it_cannot(tab, busy):
    enter(tab, token=busy.add_token("kim", "read"))
    tab.get_by_role("link", name="send-invoices").focus()
    add_runs(busy, "prod", "expire-sessions", [("fault", "Out of memory", 1)])
    after_a_refresh(tab, lambda: tab.title().startswith("3 failing"))
    expect(names(tab).nth(1)).to_have_text("expire-sessions")
    expect(tab.get_by_role("link", name="send-invoices")).to_be_focused()

    stale = tab.get_by_text("This page is out of date.")
    expect(stale).to_be_hidden()
    with mock.patch.object(overview, "overview", side_effect=OUTAGE):
        after_a_refresh(tab, stale.is_visible)
    after_a_refresh(tab, stale.is_hidden)
    tab.context.set_offline(True)
    after_a_refresh(tab, stale.is_visible)
    tab.context.set_offline(False)

    behind = tab.get_by_text("The scheduler is behind.")
    expect(behind).to_be_hidden()
    with mock.patch.object(busy.database, "write", side_effect=OUTAGE):
        after_a_refresh(tab, lambda: busy.clock.advance(31) or behind.is_visible())
        assert busy.http.get(f"{OWN}/status").json()["scheduler"]["behind"]
    after_a_refresh(tab, behind.is_hidden)

    busy.http.delete(f"{OWN}/tokens/kim").raise_for_status()
    after_a_refresh(tab, lambda: tab.url.endswith("/sign-in?why=ended"))


def test_with_no_triggers_it_shows_how_to_declare_one_until_there_is_one(tab, busy, tmp_path):
    with host_in_thread(f"sqlite:///{tmp_path}/empty.db") as empty:
        for _ in as_each_role(tab, empty, "/"):
            expect(tab.locator("pre")).to_contain_text(["WorkerCronTrigger(", f"TAKOFORM_ENDPOINT={empty.url}"])
    enter(tab, token=busy.add_token("kim", "read", "new"))
    expect(tab.locator("pre").last).to_contain_text("export TAKOFORM_SPACE=new")
    tab.set_viewport_size({"width": 320, "height": 800})
    assert faults(tab) == {}
    assert page_width(tab) == 320
    busy.add_trigger("first", busy.add_worker("api", space="new"), space="new")
    after_a_refresh(tab, tab.get_by_role("link", name="first").is_visible)


def test_axe_finds_no_fault_in_light_or_dark(tab, busy):
    for _ in each_kind_of_page(tab, busy):
        for scheme, width in (("light", 1280), ("dark", 320)):
            tab.emulate_media(color_scheme=scheme)
            tab.set_viewport_size({"width": width, "height": 800})
            assert faults(tab) == {}, (tab.url, scheme)


@on_both
def test_on_a_phone_nothing_is_too_small_or_overlaps_or_scrolls_sideways_even_in_a_very_wide_font(tab, busy):
    worker = busy.add_worker("bulk", space="spare")
    for number in range(101):
        busy.add_trigger(f"job-{number}", worker, space="spare")
    more = [FAILING, PAUSED, "/?space=spare&page=2", f"/?q={'q' * 128}", f"/?space={LONGEST_SPACE}"]
    tab.set_viewport_size({"width": 320, "height": 800})
    for path in each_kind_of_page(tab, busy, *more, f"/timeline?space={LONGEST_SPACE}&q={'w' * 128}"):
        tab.locator("#spaces").evaluate_all("menus => menus.forEach(menu => menu.open = true)")
        assert tab.locator(TARGETS).evaluate_all(TOO_SMALL) == [], path
        assert page_width(tab) == 320, path
        labels = tab.locator("#together g:not(.minor) text:first-child").evaluate_all(LEFT_AND_RIGHT)
        edges = [0, *(edge for label in labels for edge in label), 320]
        assert edges == sorted(edges), path
        assert len(labels) >= 3 or path != "/timeline"


def test_a_keyboard_is_enough(tab, service):
    def press_on(label):
        for _ in range(20):
            tab.keyboard.press("Tab")
            if tab.evaluate("document.activeElement.textContent").strip() == label:
                assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                with tab.expect_navigation():
                    return tab.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {label}")

    tab.goto("/")
    expect(tab.get_by_label("Token")).to_be_focused()
    tab.keyboard.type(TOKEN)
    for label in ("Sign in", "Skip to the content", "send-invoices", "Run now", "Run in prod"):
        press_on(label)
    wait_for(lambda: service.requests)


def test_a_double_click_starts_one_run(tab, busy):
    enter(tab, f"{HEALTHY}/run")
    submit = "form.dispatchEvent(new Event('submit', {bubbles: true, cancelable: true}))"
    assert tab.locator("main form").evaluate(f"form => [{submit}, {submit}]") == [True, False]


def test_hostile_text_stays_text_and_the_policy_stops_a_script_anyway(tab, busy):
    add_owned(busy, "prod", "odd", trigger_spec(busy.add_worker("odd-w", space="prod"), "0 3 * * *"), project=HOSTILE)
    add_runs(busy, "prod", "odd", [("fault", HOSTILE, 1)])
    enter(tab, "/triggers/prod/odd/pause")
    tab.get_by_label("Reason").fill(HOSTILE)
    tab.keyboard.press("Enter")
    expect(tab.locator(":is(#state, #history) .cause")).to_have_text([HOSTILE] * 3)
    expect(tab.locator("#changes li").first).to_contain_text(f"reason {HOSTILE}")
    expect(tab.locator("#changes")).to_contain_text(f"stack {HOSTILE}/")
    expect(tab.locator(".facts")).to_contain_text(HOSTILE)
    assert tab.locator("main img, main script").count() == 0

    tab.goto("/")
    add_runs(busy, "prod", "odd", [("fault", f"Again {HOSTILE}", 2)])
    after_a_refresh(tab, lambda: tab.get_by_text("Again").is_visible())
    expect(row(tab, "odd-w").locator(".why")).to_contain_text([f"Again {HOSTILE}", f"Paused by host. {HOSTILE}"])
    tab.get_by_role("searchbox").fill(HOSTILE)
    tab.keyboard.press("Enter")
    expect(tab.locator("#verdict")).to_contain_text(HOSTILE)
    expect(tab.get_by_role("searchbox")).to_have_value(HOSTILE)
    assert (tab.locator("main img, main script").count(), tab.problems) == (0, [])

    tab.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = true'}))")
    wait_for(lambda: tab.evaluate("window.ran") or tab.problems)
    assert tab.evaluate("window.ran") is None
    tab.problems.clear()


def test_a_form_posted_from_another_origin_changes_nothing(tab, busy, service):
    """Another port is the hard case: it is the same site, so the browser sends the cookie."""
    enter(tab)
    cookies, runs = tab.context.cookies(), busy.runs()
    fields = f'<input name="token" value="{busy.add_token("other", "read")}"><input name="reason" value="x">'

    def form(request):
        html = f'<form method="post" action="{busy.url}{request.path}">{fields}<button>Go</button></form>'
        return Response(body=html.encode(), headers={"Content-Type": "text/html"})

    with serving(form) as elsewhere:
        for path in (f"{HEALTHY}/run", f"{HEALTHY}/pause", f"{PAUSED}/resume", "/sign-out", "/sign-in"):
            tab.goto(elsewhere.url + path)
            tab.get_by_role("button").click()
            expect(tab.locator("main")).to_contain_text("did not come from this host's own page")
    assert (service.requests, busy.runs(), list(paused_names(busy))) == ([], runs, ["rebuild-index"])
    assert tab.context.cookies() == cookies
    assert tab.goto("/").url == f"{busy.url}/"
