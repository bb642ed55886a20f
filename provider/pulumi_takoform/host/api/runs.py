"""The routes that only this host has: runs, last outcomes and status."""

from itertools import accumulate
from typing import Any

from aiohttp import web

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import Closed, Identifier
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.api import requests
from pulumi_takoform.host.api.rights import principal_of
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.store import claims, history
from pulumi_takoform.host.store.database import Database
from pulumi_takoform.protocol import Outcome

_PAGE_DETAIL = 1_000_000
"""A page of runs ends early once its details have this many characters, so that a client can take it."""


class _Fire(Closed):
    space: Identifier
    name: Identifier


class RunRoutes:
    def __init__(self, database: Database, scheduler: Scheduler) -> None:
        self._database = database
        self._scheduler = scheduler

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/triggers", self._triggers),
            web.get(f"{OWN_ROOT}/runs", self._runs),
            web.post(f"{OWN_ROOT}/runs", self._fire),
            web.get(f"{OWN_ROOT}/runs/{{id}}", self._run),
            web.get(f"{OWN_ROOT}/status", self._status),
        ]

    async def _triggers(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "space", "limit", "cursor")
        limit = requests.page_size(query)
        which = (principal_of(request).spaces, query.get("space"), _cursor(query), limit + 1)
        return _page(await self._database.read(history.triggers_page, self._database.clock, *which), limit)

    async def _runs(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, *history.RUN_FILTERS, "limit", "cursor")
        filters = {key: query[key] for key in history.RUN_FILTERS if key in query}
        if filters.get("outcome", Outcome.RUNNING) not in list(Outcome):
            raise invalid_request(f"outcome must be one of {', '.join(Outcome)}.")
        limit = requests.page_size(query)
        which = (principal_of(request).spaces, filters, _cursor(query), limit + 1)
        found = await self._database.read(history.runs_page, *which)
        fitting = sum(total <= _PAGE_DETAIL for total in accumulate(len(run["detail"]) for run in found))
        return _page(found, min(limit, fitting))

    async def _run(self, request: web.Request) -> web.Response:
        run_id = requests.whole_number(request.match_info["id"], "A run's id", 1, requests.MAX_INTEGER)
        return web.json_response(await self._database.read(history.run, principal_of(request).spaces, run_id))

    async def _fire(self, request: web.Request) -> web.Response:
        wanted = requests.envelope(_Fire, await requests.json_body(request))
        principal = principal_of(request)
        run_id = await fire(self._database, self._scheduler, principal, wanted.space, wanted.name)
        run = await self._database.read(history.run, principal.spaces, run_id)
        return web.json_response(run, status=202, headers={"Location": f"{OWN_ROOT}/runs/{run_id}"})

    async def _status(self, request: web.Request) -> web.Response:
        space = requests.query_of(request, "space").get("space")
        status = await self._database.read(history.status, self._database.clock, space, principal_of(request).spaces)
        return web.json_response(status)


async def fire(database: Database, scheduler: Scheduler, principal: Principal, space: str, name: str) -> int:
    """Start a manual run that records who asked, and return its id."""
    principal.require_space(space)
    run_id = await scheduler.fire(space, name)
    if run_id is None:
        raise await database.read(history.no_such_trigger, principal.spaces, space, name)
    await database.write(claims.note_asker, run_id, principal.name)
    return run_id


def _cursor(query: dict[str, str]) -> int | None:
    return requests.whole_number(query["cursor"], "cursor", 1, requests.MAX_INTEGER) if "cursor" in query else None


def _page(items: list[dict[str, Any]], limit: int) -> web.Response:
    cursor = str(items[limit - 1]["id"]) if len(items) > limit else None
    return web.json_response({"items": items[:limit], "nextCursor": cursor})
