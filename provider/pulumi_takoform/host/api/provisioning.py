"""What a provider asks this host before a replacement deletes anything."""

from typing import Any

from aiohttp import web

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import Closed
from pulumi_takoform.host.api import requests
from pulumi_takoform.host.store import owners
from pulumi_takoform.host.store.changes import Changes
from pulumi_takoform.host.store.database import Database


class _Validation(Closed):
    form: str
    spec: dict[str, Any]


class ProvisioningRoutes:
    def __init__(self, database: Database, changes: Changes) -> None:
        self._database = database
        self._changes = changes

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/ownership/{{uid}}", self._ownership),
            web.post(f"{OWN_ROOT}/validations", self._validate),
        ]

    async def _ownership(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        found = await self._database.read(owners.ownership, requests.path_id(request, "uid"))
        return web.json_response(found.model_dump())

    async def _validate(self, request: web.Request) -> web.Response:
        wanted = requests.envelope(_Validation, await requests.json_body(request))
        self._changes.valid_spec(wanted.form, wanted.spec)
        return web.json_response({})
