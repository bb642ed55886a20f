"""The routes that pause and resume."""

import logging

from aiohttp import web

from pulumi_takoform.form.operator_models import Paused, PauseRequest, Resumed, Selection
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.operating import pause
from pulumi_takoform.host.store.queries import triggers

log = logging.getLogger(__name__)


class PauseRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [web.post(f"{OWN_ROOT}/pauses", self._pause), web.delete(f"{OWN_ROOT}/pauses", self._resume)]

    async def _pause(self, request: web.Request) -> web.Response:
        requests.query_of(request)
        wanted, principal = requests.parse(PauseRequest, await requests.json_body(request)), principal_of(request)
        names, made = await self._database.write(pause.pause, principal, wanted, wanted.reason, wanted.seconds)
        space = wanted.space or principal.default_space
        _log("paused", wanted, space, principal)
        in_programs = await self._database.read(triggers.program_names, space, names)
        return requests.reply(Paused(space=space, triggers=names, program_names=in_programs, paused=made.document))

    async def _resume(self, request: web.Request) -> web.Response:
        wanted, _ = requests.parse_query(Selection, request)
        principal = principal_of(request)
        done = await self._database.write(pause.resume, principal, wanted)
        space = wanted.space or principal.default_space
        _log("resumed", wanted, space, principal)
        return requests.reply(
            Resumed(
                space=space,
                triggers=done.names,
                program_names=await self._database.read(triggers.program_names, space, *done),
                paused_in_program=done.paused_in_program,
                still_paused=done.still_paused,
            )
        )


def _log(action: str, wanted: Selection, space: str, principal: Principal) -> None:
    log.info(
        action, extra={"fields": wanted.model_dump(exclude_defaults=True) | {"space": space, "by": principal.name}}
    )
