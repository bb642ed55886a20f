"""The routes that say how the triggers stand: each one, and all together."""

from aiohttp import web

from pulumi_takoform.form.operator_models import Selection, TriggerFilter
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries import debts, status, triggers


class TriggerRoutes:
    def __init__(self, database: Database, calls_at_once: int) -> None:
        self._database = database
        self._calls_at_once = calls_at_once

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/triggers", self._triggers),
            web.get(f"{OWN_ROOT}/status", self._status),
            web.get(f"{OWN_ROOT}/debts", self._debts),
        ]

    async def _triggers(self, request: web.Request) -> web.Response:
        wanted, paging = requests.parse_query(TriggerFilter, request, paged=True)
        limit = requests.page_size(paging)
        which = (principal_of(request).spaces, wanted, requests.cursor_of(paging), limit + 1)
        found = await self._database.read(triggers.page, *which)
        return requests.reply_with_page([(trigger.id, trigger.document) for trigger in found], limit)

    async def _status(self, request: web.Request) -> web.Response:
        space = requests.query_of(request, "space").get("space")
        return requests.reply(await self._database.read(status.summary, space, principal_of(request).spaces))

    async def _debts(self, request: web.Request) -> web.Response:
        wanted, _ = requests.parse_query(Selection, request)
        found = await self._database.read(debts.of_selection, principal_of(request), wanted, self._calls_at_once)
        return requests.reply(found)
