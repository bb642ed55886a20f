"""What the pages are made from, on both databases."""

import math
import random
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime
from itertools import pairwise, takewhile
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim
from sqlalchemy import event, update

from pulumi_takoform.cron.api import read_stored
from pulumi_takoform.host.store.db.schema import schedules
from pulumi_takoform.host.store.queries import overview, timeline, triggers
from pulumi_takoform.host.store.queries.search import Search
from pulumi_takoform.host.web import looks, plots, words
from pulumi_takoform.text import duration
from tests.host.web.scene import NOW, TRIGGERS, add_owned, add_runs, busy_host, visiting
from tests.support.api import OWN, TOKEN, trigger_spec
from tests.support.clocks import at

EVERYTHING = Search(None)
AROUND = 9 * 86_400


@pytest.fixture
def busy(database_url, service):
    with busy_host(database_url, service.url) as host:
        yield host


def read(host, query, *arguments):
    with host.database.transaction(write=False) as tx:
        return query(tx, *arguments)


def pause(host, name, **more):
    host.http.post(f"{OWN}/pauses", json={"space": "prod", "name": name, **more}).raise_for_status()


def test_pages_of_any_size_have_each_trigger_once_in_order(busy):
    pause(busy, "charge-renewals")
    pause(busy, "sync-crm", seconds=60)
    first = ["charge-renewals", "reset-fixtures", "rebuild-index", "sync-crm"]
    expected = first + sorted(name for _, _, name, *_ in TRIGGERS if name not in first)
    for size in (1, 3, 5, 50):
        numbers = range(1, -(-len(expected) // size) + 1)
        pages = [read(busy, overview.overview, NOW, EVERYTHING, number, size) for number in numbers]
        assert [trigger.name for page in pages for trigger, _ in page.triggers] == expected
        assert {(page.page.total, page.failing, page.paused) for page in pages} == {(12, 2, 3)}
    assert read(busy, overview.overview, NOW + 60, EVERYTHING, 1, 50).paused == 2


def test_a_new_trigger_is_not_green_for_the_runs_of_one_that_had_its_name(busy):
    uid = busy.triggers()["sync-crm"][2]
    worker = busy.get(uid)["spec"]["worker"]["resourceUid"]
    busy.delete(uid).raise_for_status()
    busy.add_trigger("sync-crm", worker, space="prod")
    trigger = read(busy, triggers.find, NOW, "prod", "sync-crm")
    [recent] = read(busy, overview.recent_runs, [trigger])
    assert len(recent.outcomes) == 20
    assert [look.label for look in looks.states(trigger, recent)] == ["No result"]


@pytest.mark.parametrize("now", [NOW, at("2027-03-27 23:59:30")], ids=["a plain day", "a clock change"])
def test_the_timeline_has_each_match_that_no_pause_covers(busy, now, monkeypatch):
    until = NOW + 5 * 3600
    pause(busy, "expire-sessions", seconds=5 * 3600)
    expected = Counter(
        (f"https://{worker}.{space}.shop.example", match.timestamp())
        for space, worker, name, cron, zone, *_ in TRIGGERS
        for match in read_stored(cron, zone).next_matches(datetime.fromtimestamp(now, UTC), 100)
        if match.timestamp() <= now + 86_400
        and name != "rebuild-index"
        and (name != "expire-sessions" or match.timestamp() >= until)
    )
    day = read(busy, timeline.next_day, now, EVERYTHING)
    found = {
        (w.service, w.calls.start + 60 * n): calls for w in day.services for n, calls in enumerate(w.calls.by_minute)
    }
    assert (+Counter(found), day.incomplete) == (expected, False)
    monkeypatch.setattr(timeline, "MOST_SCHEDULES", 2)
    assert read(busy, timeline.next_day, now, EVERYTHING).incomplete


@pytest.mark.parametrize(("seed", "now"), [(1, NOW), (2, at("2027-03-27 22:10:05")), (3, at("2027-11-07 01:00:59"))])
def test_the_timelines_numbers_agree_with_cronsim(busy, seed, now):
    chance, due = random.Random(seed), defaultdict(list)
    workers = {f"w{n}": busy.add_worker(f"w{n}", f"http://127.0.0.1:{n % 3 + 1}/{n}", space="crowd") for n in range(6)}
    services = {f"w{n}": f"http://127.0.0.1:{n % 3 + 1}" for n in range(6)}
    for number in range(25):
        fields = ["0 14 30 */20 5,35", "* 0 1 2 */3 8-17", "* * * 7 28", "*", "* * * 0 1-5"]
        minute, hour, day, month, weekday = (chance.choice(field.split()) for field in fields)
        cron = f"{minute} {hour} {day} {month} {weekday if day == '*' else '*'}"
        worker, zone = chance.choice(list(workers)), chance.choice([None, "Europe/London", "America/New_York"])
        add_owned(busy, "crowd", f"t{number}", trigger_spec(workers[worker], cron, zone))
        matches = (
            match.timestamp() for match in CronSim(cron, datetime.fromtimestamp(now - AROUND, ZoneInfo(zone or "UTC")))
        )
        for match in takewhile(lambda match: match <= now + AROUND, matches):
            due[match].append((worker, f"t{number}"))

    search = Search(None, "crowd")
    day = read(busy, timeline.next_day, now, search)
    minutes = range(day.calls.start, day.calls.start + 86_400, 60)
    assert day.calls.by_minute == [len(due[minute]) for minute in minutes]
    assert {lane.service for lane in day.services} == {services[w] for minute in minutes for w, _ in due[minute]}
    for service, calls in day.services:
        assert calls.by_minute == [sum(services[w] == service for w, _ in due[minute]) for minute in minutes]
        called = sorted(minute for minute in due if any(services[w] == service for w, _ in due[minute]))
        gaps = [(last + 60, next_) for last, next_ in pairwise(called) if next_ > minutes[0] and last < minutes[-1]]
        start, end = calls.longest_quiet
        assert (start, end) in gaps
        assert end - start == max(to - since for since, to in gaps)
    peaks = [(minute, len(due[minute])) for minute in minutes if len(due[minute]) == day.calls.peak]
    plot = plots.call_plot(day.calls, day.calls.peak, math.inf)
    assert (plot.marked, plot.more_marked) == (peaks[:8], len(peaks[8:]))
    busiest = read(busy, overview.overview, now, read(busy, timeline.due_at, search, peaks[0][0]), 1, 50)
    assert sorted((found.worker, found.name) for found, _ in busiest.triggers) == sorted(due[peaks[0][0]])


def test_the_overview_takes_no_statement_for_each_trigger(busy):
    statements = []
    with busy.database.transaction(write=False) as tx:
        event.listen(tx._connection, "before_cursor_execute", lambda *given: statements.append(given[2]))
        found = overview.overview(tx, NOW, EVERYTHING, 1, 50)
    assert found.triggers[0][1].outcomes == ("fault", "fault", *["accepted"] * 9, "fault", *["accepted"] * 8)
    assert len(statements) == 8, "two for problems; the counts; three groups of rows; their recent and their open runs"


@pytest.mark.slow
def test_a_long_history_is_paged_and_a_lost_zone_breaks_no_page(busy):
    add_runs(busy, "prod", "send-invoices", [("fault", f"cause {number}.", 1) for number in range(60)])
    with busy.database.engine.begin() as connection:
        connection.execute(update(schedules).where(schedules.c.zone.is_not(None)).values(zone="Lost/Zone"))
    with visiting(busy, TOKEN) as http:
        assert "A schedule in an unknown time zone" in http.get("/").text
        assert http.get("/timeline").status_code == 200
        newest = http.get("/triggers/prod/send-invoices").text
        older = http.get(f"/triggers/prod/send-invoices{re.search('([?]before=[0-9]+)#history', newest)[1]}").text
    shown = [re.findall(r"cause (\d+)\.", page.partition("<h2>History")[2]) for page in (newest, older)]
    assert [*shown[0], *shown[1]] == [str(number) for number in reversed(range(60))]
    assert "Older runs" not in older


def test_lengths_of_time_in_words():
    lengths = {-1: "0 ms", 0.0421: "42 ms", 0.9999: "1 s", 12.34: "12.3 s", 59.99: "1 min", 3661: "1 h 1 min"}
    assert {seconds: duration(seconds) for seconds in lengths} == lengths
    distances = {30: "in under a minute", 86_460: "in 1 d", -7260: "2 h 1 min ago"}
    assert {seconds: words.relative(NOW + seconds, NOW) for seconds in distances} == distances
