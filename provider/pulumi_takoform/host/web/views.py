"""The three pages that only show: the overview, a trigger and the timeline. Each is made in a database thread."""

import asyncio
from collections.abc import Callable
from functools import partial

from aiohttp import web
from sqlalchemy import Connection

from pulumi_takoform.host.access import Role
from pulumi_takoform.host.api import requests
from pulumi_takoform.host.api.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store import history, overview, upcoming
from pulumi_takoform.host.store.database import Database
from pulumi_takoform.host.store.matches import next_match
from pulumi_takoform.host.web import plots
from pulumi_takoform.host.web.forms import Asked, trigger_named
from pulumi_takoform.host.web.rendering import render
from pulumi_takoform.protocol import Outcome

_TRIGGERS_A_PAGE = 50
_RUNS_A_PAGE = 50
_WORKERS_A_PAGE = 25
_COMING = 5
_REFRESH_SECONDS = 10
_RUNNING_REFRESH_SECONDS = 2
_TIMELINE_REFRESH_SECONDS = 60

_View = Callable[[Connection, float, web.Request], dict[str, object]]


def view_routes(database: Database) -> list[web.RouteDef]:
    turn = asyncio.Lock()  # However many tabs are open, they leave the other threads to the scheduler and the API.

    def show(connection: Connection, template: str, view: _View, request: web.Request) -> web.Response:
        now = database.clock.read(connection)
        values = view(connection, now, request)
        behind, _ = history.scheduler_state(connection, now)
        return render(template, reader=principal_of(request), path=request.path, now=now, behind=behind, **values)

    async def handle(template: str, view: _View, request: web.Request) -> web.Response:
        async with turn:
            return await database.read(show, template, view, request)

    return [
        web.get("/", partial(handle, "overview.html", _overview)),
        web.get(TRIGGER_PATH, partial(handle, "trigger.html", _trigger)),
        web.get("/timeline", partial(handle, "timeline.html", _timeline)),
    ]


def _overview(connection: Connection, now: float, request: web.Request) -> dict[str, object]:
    asked = Asked.of(request)
    return {
        "asked": asked,
        "found": overview.overview(connection, now, asked.search, asked.page, _TRIGGERS_A_PAGE),
        "spaces": overview.spaces(connection, asked.search.visible),
        "origin": f"{request.scheme}://{request.host}",
        "every": _REFRESH_SECONDS,
    }


def _trigger(connection: Connection, now: float, request: web.Request) -> dict[str, object]:
    trigger = trigger_named(connection, now, request)
    before = requests.whole_number(request.query.get("before", "0"), "before", 0, requests.MAX_INTEGER)
    found = overview.newest_runs(connection, trigger.space, trigger.name, _RUNS_A_PAGE + 1, before)
    runs = found[:_RUNS_A_PAGE]
    coming: list[int] = []
    match = trigger.next_at
    while match is not None and len(coming) < _COMING:
        coming.append(match)
        match = next_match(trigger.timing, max(match, int(now)))
    running = any(run.outcome == Outcome.RUNNING for run in runs)
    return {
        "trigger": trigger,
        "urls": overview.worker_urls(connection, trigger.worker_id),
        "coming": coming,
        "runs": runs,
        "plot": plots.durations(runs),
        "before": before,
        "older": runs[-1].id if len(found) > len(runs) else None,
        "may_operate": principal_of(request).may(Role.OPERATE),
        "every": _RUNNING_REFRESH_SECONDS if running else _REFRESH_SECONDS,
    }


def _timeline(connection: Connection, now: float, request: web.Request) -> dict[str, object]:
    asked = Asked.of(request)
    day = upcoming.next_day(connection, now, asked.search)
    page = overview.Page.nearest(asked.page, _WORKERS_A_PAGE, len(day.workers))
    return {
        "asked": asked,
        "spaces": overview.spaces(connection, asked.search.visible),
        "day": day,
        "page": page,
        "piling": sum(worker.peak >= plots.PILE_UP for worker in day.workers),
        "hours": plots.hours(day.start),
        "lanes": [(worker, plots.lane(worker, day.workers[0].peak)) for worker in day.workers[page.start : page.end]],
        "every": _TIMELINE_REFRESH_SECONDS,
    }
