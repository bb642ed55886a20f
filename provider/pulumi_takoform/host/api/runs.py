"""The routes that only this host has: runs, last outcomes and status."""

from itertools import accumulate
from operator import itemgetter

from aiohttp import web

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import Closed, Identifier
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries import runs, status, triggers
from pulumi_takoform.host.store.scheduling import names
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
        which = (principal_of(request).spaces, query.get("space"), requests.cursor_of(query), limit + 1)
        found = await self._database.read(triggers.page, *which)
        return requests.page_of([trigger.document for trigger in found], limit, itemgetter("id"))

    async def _runs(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, *runs.FILTERS, "limit", "cursor")
        filters = {key: query[key] for key in runs.FILTERS if key in query}
        if filters.get("outcome", Outcome.RUNNING) not in list(Outcome):
            raise invalid_request(f"outcome must be one of {', '.join(Outcome)}.")
        limit = requests.page_size(query)
        found = await self._database.read(
            runs.history, principal_of(request).spaces, filters, requests.cursor_of(query), limit + 1
        )
        fitting = sum(total <= _PAGE_DETAIL for total in accumulate(len(run.detail) for run in found))
        return requests.page_of([run.document for run in found], min(limit, fitting), itemgetter("id"))

    async def _run(self, request: web.Request) -> web.Response:
        run_id = requests.whole_number(request.match_info["id"], "A run's id", 1, requests.MAX_INTEGER)
        run = await self._database.read(runs.get, principal_of(request).spaces, run_id)
        return web.json_response(run.document)

    async def _fire(self, request: web.Request) -> web.Response:
        wanted = requests.parse(_Fire, await requests.json_body(request))
        principal = principal_of(request)
        principal.require_space(wanted.space)
        name = await self._database.read(names.resolve, principal.spaces, wanted.space, wanted.name)
        run_id = await self._scheduler.fire(wanted.space, name, principal.name)
        if run_id is None:
            raise await self._database.read(names.no_such_trigger, principal.spaces, wanted.space, wanted.name)
        run = await self._database.read(runs.get, principal.spaces, run_id)
        return web.json_response(run.document, status=202, headers={"Location": f"{OWN_ROOT}/runs/{run_id}"})

    async def _status(self, request: web.Request) -> web.Response:
        space = requests.query_of(request, "space").get("space")
        return web.json_response(await self._database.read(status.summary, space, principal_of(request).spaces))
