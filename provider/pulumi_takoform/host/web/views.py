"""The three pages that only show: the overview, a trigger and the timeline. Each is made in a database thread."""

import asyncio
from collections.abc import Callable
from functools import partial

from aiohttp import web

from pulumi_takoform.host.access import Role
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries import overview, status, timeline, triggers
from pulumi_takoform.host.store.queries.runs import of_trigger
from pulumi_takoform.host.store.queries.search import Page, spaces_with_triggers
from pulumi_takoform.host.store.scheduling.matches import next_match
from pulumi_takoform.host.web import plots
from pulumi_takoform.host.web.forms import ListQuery, trigger_named
from pulumi_takoform.host.web.rendering import render
from pulumi_takoform.protocol import Outcome

_TRIGGERS_A_PAGE = 50
_RUNS_A_PAGE = 50
_WORKERS_A_PAGE = 25
_COMING = 5
_REFRESH_SECONDS = 10
_RUNNING_REFRESH_SECONDS = 2
_TIMELINE_REFRESH_SECONDS = 60

_View = Callable[[Transaction, float, web.Request], dict[str, object]]


def view_routes(database: Database) -> list[web.RouteDef]:
    one_at_a_time = asyncio.Lock()  # However many tabs are open, the API keeps the other database threads.

    def show(tx: Transaction, template: str, view: _View, request: web.Request) -> web.Response:
        now = tx.now()
        values = view(tx, now, request)
        behind = status.scheduler_state(tx, now).behind
        return render(template, reader=principal_of(request), path=request.path, now=now, behind=behind, **values)

    async def handle(template: str, view: _View, request: web.Request) -> web.Response:
        async with one_at_a_time:
            return await database.read(show, template, view, request)

    return [
        web.get("/", partial(handle, "overview.html", _overview)),
        web.get(TRIGGER_PATH, partial(handle, "trigger.html", _trigger)),
        web.get("/timeline", partial(handle, "timeline.html", _timeline)),
    ]


def _overview(tx: Transaction, now: float, request: web.Request) -> dict[str, object]:
    asked = ListQuery.of(request)
    return {
        "asked": asked,
        "found": overview.overview(tx, now, asked.search, asked.page, _TRIGGERS_A_PAGE),
        "spaces": spaces_with_triggers(tx, asked.search.visible),
        "origin": f"{request.scheme}://{request.host}",
        "every": _REFRESH_SECONDS,
    }


def _trigger(tx: Transaction, now: float, request: web.Request) -> dict[str, object]:
    trigger = trigger_named(tx, now, request)
    before = requests.whole_number(request.query.get("before", "0"), "before", 0, requests.MAX_INTEGER)
    found = of_trigger(tx, trigger.space, trigger.name, before, _RUNS_A_PAGE + 1, triggers.LONGEST_CAUSE)
    runs = found[:_RUNS_A_PAGE]
    coming: list[int] = []
    match = trigger.next_at
    while match is not None and len(coming) < _COMING:
        coming.append(match)
        match = next_match(trigger.timing, max(match, int(now)))
    running = any(run.outcome == Outcome.RUNNING for run in runs)
    return {
        "trigger": trigger,
        "recent": overview.recent_runs(tx, [trigger])[0],
        "urls": triggers.worker_addresses(tx, trigger.worker_id),
        "coming": coming,
        "runs": runs,
        "plot": plots.durations(runs),
        "before": before,
        "older": runs[-1].id if len(found) > len(runs) else None,
        "may_operate": principal_of(request).may(Role.OPERATE),
        "every": _RUNNING_REFRESH_SECONDS if running else _REFRESH_SECONDS,
    }


def _timeline(tx: Transaction, now: float, request: web.Request) -> dict[str, object]:
    asked = ListQuery.of(request)
    day = timeline.next_day(tx, now, asked.search)
    page = Page.nearest(asked.page, _WORKERS_A_PAGE, len(day.workers))
    return {
        "asked": asked,
        "spaces": spaces_with_triggers(tx, asked.search.visible),
        "day": day,
        "page": page,
        "piling": sum(worker.peak >= plots.PILE_UP for worker in day.workers),
        "hours": plots.hours(day.start),
        "rows": [
            (worker, plots.call_bars(worker, day.workers[0].peak)) for worker in day.workers[page.start : page.end]
        ],
        "every": _TIMELINE_REFRESH_SECONDS,
    }
