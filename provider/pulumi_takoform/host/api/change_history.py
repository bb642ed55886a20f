"""The route for the record of changes."""

from aiohttp import web

from pulumi_takoform.form.operator_models import ChangeFilter
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries import change_history

_MOST_A_PAGE = 100  # A change of a worker can have sixteen long URLs.


class ChangeRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [web.get(f"{OWN_ROOT}/changes", self._changes)]

    async def _changes(self, request: web.Request) -> web.Response:
        wanted, paging = requests.parse_query(ChangeFilter, request, paged=True)
        limit = min(requests.page_size(paging), _MOST_A_PAGE)
        which = (principal_of(request).spaces, wanted.space, wanted.name, requests.cursor_of(paging))
        found = await self._database.read(change_history.newest, *which, limit + 1)
        return requests.reply_with_page([(change.id, change.document) for change in found], limit)
