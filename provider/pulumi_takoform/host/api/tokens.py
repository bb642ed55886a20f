"""The routes that make, list and revoke tokens."""

import logging

from aiohttp import web

from pulumi_takoform.form.operator_models import TokenRequest
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.access import Role
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.store.access import tokens
from pulumi_takoform.host.store.db.database import Database

log = logging.getLogger(__name__)


class TokenRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{OWN_ROOT}/tokens", self._list),
            web.post(f"{OWN_ROOT}/tokens", self._create),
            web.delete(f"{OWN_ROOT}/tokens/{{name}}", self._revoke),
        ]

    async def _list(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        found = await self._database.read(tokens.listed)
        return web.json_response({"items": [token.model_dump() for token in found], "nextCursor": None})

    async def _create(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        wanted = requests.parse(TokenRequest, await requests.json_body(request))
        spaces = None if wanted.spaces is None else frozenset(wanted.spaces)
        made = await self._database.write(tokens.create, wanted.name, Role(wanted.role), spaces)
        log.info("token created", extra={"fields": wanted.model_dump()})
        return requests.reply(made, 201)

    async def _revoke(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        gone = await self._database.write(tokens.revoke, requests.path_id(request, "name"))
        log.info("token revoked", extra={"fields": {"name": gone.name}})
        return requests.reply(gone)
