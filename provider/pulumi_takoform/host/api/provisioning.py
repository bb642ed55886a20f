"""What a provider and `audit` ask this host about itself and what it holds."""

from operator import itemgetter
from typing import Any

from aiohttp import web

from pulumi_takoform.form.ownership import OWNER_HEADER
from pulumi_takoform.form.routes import OWN_ROOT, REVISION
from pulumi_takoform.form.specs import Closed
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.resources import catalog, owners
from pulumi_takoform.host.store.resources.changes import Changes


class _Validation(Closed):
    form: str
    spec: dict[str, Any]


class ProvisioningRoutes:
    def __init__(self, database: Database, changes: Changes) -> None:
        self._database = database
        self._changes = changes

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/host", self._host),
            web.get(f"{OWN_ROOT}/owned", self._owned),
            web.get(f"{OWN_ROOT}/ownership/{{uid}}", self._ownership),
            web.get(f"{OWN_ROOT}/program-names", self._program_names),
            web.put(f"{OWN_ROOT}/program-names/{{uid}}", self._set_program_name),
            web.post(f"{OWN_ROOT}/validations", self._validate),
        ]

    async def _host(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        return web.json_response({"id": await self._database.read(catalog.host_id), "revision": REVISION})

    async def _owned(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "project", "stack", "limit", "cursor")
        if not {"project", "stack"} <= query.keys():
            raise invalid_request("Give both a project and a stack.")
        limit = requests.page_size(query)
        which = (principal_of(request).spaces, query["project"], query["stack"], query.get("cursor", ""), limit + 1)
        items = await self._database.read(catalog.owned_page, *which)
        return requests.page_of(items, limit, itemgetter("uid"))

    async def _ownership(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        found = await self._database.read(owners.ownership, requests.path_id(request, "uid"))
        return web.json_response(found.model_dump())

    async def _program_names(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "space", "limit", "cursor")
        if "space" not in query:
            raise invalid_request("Give a space.")
        limit = requests.page_size(query)
        found = await self._database.read(owners.program_names, query["space"], query.get("cursor", ""), limit + 1)
        return requests.page_of([name.model_dump() for name in found], limit, itemgetter("uid"))

    async def _set_program_name(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        if (owner := requests.owner_named_by(request)) is None:
            raise invalid_request(f"Give the name as the program_name of {OWNER_HEADER}.")
        await self._database.write(owners.set_program_name, requests.path_id(request, "uid"), owner)
        return web.json_response({})

    async def _validate(self, request: web.Request) -> web.Response:
        wanted = requests.parse(_Validation, await requests.json_body(request))
        self._changes.valid_spec(wanted.form, wanted.spec)
        return web.json_response({})
