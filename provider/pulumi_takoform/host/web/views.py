"""The three pages that only show: the overview, a trigger and the timeline. Each is made in a database thread."""

import asyncio
import math
from collections.abc import Callable, Collection
from functools import partial

from aiohttp import web

from pulumi_takoform.host.access import Role
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.http.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries import change_history, overview, status, timeline, trigger_problems, triggers
from pulumi_takoform.host.store.queries.runs import RunView, of_trigger
from pulumi_takoform.host.store.queries.runs import get as get_run
from pulumi_takoform.host.store.queries.search import Page, spaces_with_triggers
from pulumi_takoform.host.store.runs import owed
from pulumi_takoform.host.store.scheduling.matches import next_match
from pulumi_takoform.host.web import plots
from pulumi_takoform.host.web.forms import ListQuery, id_in_query, trigger_named
from pulumi_takoform.host.web.rendering import render
from pulumi_takoform.protocol import WENT_WRONG, Outcome

_TRIGGERS_A_PAGE = 50
_RUNS_A_PAGE = 50
_PROBLEMS_A_PAGE = 8
_SERVICES_A_PAGE = 25
_COMING = 5
_MOST_RUNNING = 5
_CHANGES = 20
_HISTORY_FILTERS: dict[str, Collection[str]] = {
    "": list(Outcome),
    "wrong": WENT_WRONG,
    "accepted": [Outcome.ACCEPTED],
    "skipped": [Outcome.SKIPPED],
}
_NOT_RUN_SECONDS = 600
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
    found = overview.overview(tx, now, asked.narrowed(tx), asked.page, _TRIGGERS_A_PAGE)
    page = Page.nearest(asked.problems_page, _PROBLEMS_A_PAGE, len(found.problems))
    # If no problem has two triggers, the first rows of the table say the same.
    has_groups = len(found.problems) < found.failing + found.retrying
    shown = found.problems[page.start : page.end] if has_groups else []
    return {
        "asked": asked,
        "found": found,
        "problems": list(zip(shown, trigger_problems.first_triggers(tx, shown, 1), strict=True)),
        "problems_page": page,
        "may_operate": principal_of(request).may(Role.OPERATE),
        "rerunning": id_in_query(request, "rerunning"),
        "without_channel": status.spaces_without_channel(tx, asked.search.visible),
        "spaces": spaces_with_triggers(tx, asked.search.visible),
        "origin": f"{request.scheme}://{request.host}",
        "every": _REFRESH_SECONDS,
    }


def _trigger(tx: Transaction, now: float, request: web.Request) -> dict[str, object]:
    trigger = trigger_named(tx, now, request)
    before = id_in_query(request, "before")
    shown = request.query.get("outcome", "")
    if shown not in _HISTORY_FILTERS:
        raise invalid_request(f"outcome must be one of {', '.join(filter(None, _HISTORY_FILTERS))}.")
    history = partial(of_trigger, tx, trigger.space, trigger.name)
    found = history(_HISTORY_FILTERS[shown], _RUNS_A_PAGE + 1, before)
    runs = found[:_RUNS_A_PAGE]
    coming: list[int] = []
    match = trigger.next_at
    while match is not None and len(coming) < _COMING:
        coming.append(match)
        match = next_match(trigger.timing, max(match, int(now)))
    [recent] = overview.recent_runs(tx, [trigger])
    running = recent.open_runs[-_MOST_RUNNING:]

    def newest(outcomes: Collection[str]) -> RunView | None:
        """Find the newest run with one of these outcomes. The first page of the whole history usually has it."""
        at_hand = [] if shown or before else [run for run in found if run.outcome in outcomes]
        return next(iter(at_hand or history(outcomes, 1)), None)

    latest = newest(list(Outcome))
    failure = trigger.failure and get_run(tx, None, trigger.failure.id)
    changes_before = id_in_query(request, "changes_before")
    changes = change_history.of_trigger(tx, trigger.space, trigger.name, changes_before, _CHANGES + 1)
    return {
        "trigger": trigger,
        "recent": recent,
        "running": running,
        "not_run": latest if latest and _was_just_refused(latest, now) else None,
        "owed": owed.by_trigger(tx, [trigger.id]).get(trigger.id) if failure or running else None,
        "pauses": triggers.pauses_of(tx, now, trigger),
        "failure": failure,
        "last_result": failure
        if failure and failure.outcome in WENT_WRONG
        else newest([Outcome.ACCEPTED, *WENT_WRONG]),
        "last_failure": newest(WENT_WRONG),
        "changes": changes[:_CHANGES],
        "changes_before": changes_before,
        "has_older_changes": len(changes) > _CHANGES,
        "outcome": shown,
        "urls": triggers.worker_addresses(tx, trigger.worker_id),
        "coming": coming,
        "runs": runs,
        "plot": plots.durations(runs),
        "before": before,
        "older": runs[-1].id if len(found) > len(runs) else None,
        "may_operate": principal_of(request).may(Role.OPERATE),
        "every": _RUNNING_REFRESH_SECONDS if running else _REFRESH_SECONDS,
    }


def _was_just_refused(run: RunView, now: float) -> bool:
    return run.manual and run.outcome == Outcome.SKIPPED and now - (run.finished_at or 0) < _NOT_RUN_SECONDS


def _timeline(tx: Transaction, now: float, request: web.Request) -> dict[str, object]:
    asked = ListQuery.of(request)
    day = timeline.next_day(tx, now, asked.search)
    page = Page.nearest(asked.page, _SERVICES_A_PAGE, len(day.services))
    return {
        "asked": asked,
        "spaces": spaces_with_triggers(tx, asked.search.visible),
        "day": day,
        "page": page,
        "piling": sum(lane.calls.peak >= plots.PILE_UP for lane in day.services),
        "hours": plots.hours(day.calls.start),
        "together": plots.call_plot(day.calls, day.calls.peak, pile_up=math.inf),
        "rows": [
            (lane, plots.call_plot(lane.calls, day.services[0].calls.peak))
            for lane in day.services[page.start : page.end]
        ],
        "every": _TIMELINE_REFRESH_SECONDS,
    }
