"""The routes that pause and resume."""

import logging

from aiohttp import web

from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.form.specs import Closed, Identifier
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.scheduling import pausing

log = logging.getLogger(__name__)


class _Resume(Closed):
    space: Identifier
    name: Identifier | None = None
    worker: Identifier | None = None
    all: bool = False

    @property
    def scope(self) -> pausing.PauseScope:
        if sum(map(bool, (self.name, self.worker, self.all))) != 1:
            raise invalid_request("Give either a trigger's name, a worker, or all: true.")
        return pausing.PauseScope(self.space, self.name or self.worker, is_worker=bool(self.worker))


class _Pause(_Resume):
    reason: str | None = None
    seconds: int | None = None


class PauseRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [web.post(f"{OWN_ROOT}/pauses", self._pause), web.delete(f"{OWN_ROOT}/pauses", self._resume)]

    async def _pause(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        wanted, principal = requests.parse(_Pause, await requests.json_body(request)), principal_of(request)
        names, pause = await self._database.write(pausing.pause, principal, wanted.scope, wanted.reason, wanted.seconds)
        log.info("paused", extra={"fields": wanted.model_dump(exclude_defaults=True) | {"by": principal.name}})
        return web.json_response({"space": wanted.space, "triggers": names, "paused": pause.document})

    async def _resume(self, request: web.Request) -> web.Response:
        query = requests.query_of(request, "space", "name", "worker", "all")
        wanted, principal = requests.parse(_Resume, {**query, "all": query.get("all") == "true"}), principal_of(request)
        resumed = await self._database.write(pausing.resume, principal, wanted.scope)
        log.info("resumed", extra={"fields": wanted.model_dump(exclude_defaults=True) | {"by": principal.name}})
        return web.json_response(
            {"space": wanted.space, "triggers": resumed.names, "paused_in_program": resumed.paused_in_program}
        )
