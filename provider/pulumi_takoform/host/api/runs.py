"""The routes that list runs, start one, and give one up."""

import logging
from itertools import accumulate

from aiohttp import web

from pulumi_takoform.form.operator_models import Dismissed, DismissRequest, FireRequest, RunFilter
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.operating import dismiss
from pulumi_takoform.host.store.queries import runs
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)
_PAGE_DETAIL = 1_000_000
"""A page of runs ends early once its details have this many characters, so that a client can take it."""


class RunRoutes:
    def __init__(self, database: Database, scheduler: Scheduler) -> None:
        self._database = database
        self._scheduler = scheduler

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/runs", self._runs),
            web.post(f"{OWN_ROOT}/runs", self._fire),
            web.get(f"{OWN_ROOT}/runs/{{id}}", self._run),
            web.post(f"{OWN_ROOT}/dismissals", self._dismiss),
        ]

    async def _runs(self, request: web.Request) -> web.Response:
        wanted, paging = requests.parse_query(RunFilter, request, paged=True)
        if wanted.outcome not in (None, *Outcome):
            raise invalid_request(f"outcome must be one of {', '.join(Outcome)}.")
        limit = requests.page_size(paging)
        found = await self._database.read(
            runs.history, principal_of(request).spaces, wanted, requests.cursor_of(paging), limit + 1
        )
        fitting = sum(total <= _PAGE_DETAIL for total in accumulate(len(run.detail) for run in found))
        return requests.reply_with_page([(run.id, run.document) for run in found], min(limit, fitting))

    async def _run(self, request: web.Request) -> web.Response:
        run_id = requests.whole_number(request.match_info["id"], "A run's id", 1, requests.MAX_INTEGER)
        run = await self._database.read(runs.get, principal_of(request).spaces, run_id)
        return requests.reply(run.document)

    async def _fire(self, request: web.Request) -> web.Response:
        wanted = requests.parse(FireRequest, await requests.json_body(request))
        principal = principal_of(request)
        run_id = await self._scheduler.fire(principal, wanted)
        run = await self._database.read(runs.get, principal.spaces, run_id)
        response = requests.reply(run.document, 202)
        response.headers["Location"] = f"{OWN_ROOT}/runs/{run_id}"
        return response

    async def _dismiss(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        wanted, principal = requests.parse(DismissRequest, await requests.json_body(request)), principal_of(request)
        dismissed = await self._database.write(dismiss.dismiss, principal, wanted)
        space = wanted.space or principal.default_space
        log.info("dismissed", extra={"fields": {"space": space, "triggers": len(dismissed), "by": principal.name}})
        return requests.reply(Dismissed(space=space, dismissed=dismissed))
