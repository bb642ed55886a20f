"""The route for the record of changes."""

from operator import itemgetter

from aiohttp import web

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries import changes

_MOST_A_PAGE = 100  # A change of a worker can have sixteen long URLs.


class ChangeRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [web.get(f"{OWN_ROOT}/changes", self._changes)]

    async def _changes(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "space", "name", "limit", "cursor")
        limit = min(requests.page_size(query), _MOST_A_PAGE)
        which = (principal_of(request).spaces, query.get("space"), query.get("name"), requests.cursor_of(query))
        found = await self._database.read(changes.newest, *which, limit + 1)
        return requests.page_of([change.document for change in found], limit, itemgetter("id"))
