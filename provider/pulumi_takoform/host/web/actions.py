"""Run now, pause and resume. The first two show a page that asks for confirmation."""

import logging
from functools import partial

from aiohttp import web

from pulumi_takoform.host.errors import not_found
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.host.store.scheduling import pausing
from pulumi_takoform.host.web.forms import fields_of, trigger_named
from pulumi_takoform.host.web.rendering import address, redirect, render

log = logging.getLogger(__name__)


class ActionRoutes:
    def __init__(self, database: Database, scheduler: Scheduler) -> None:
        self._database = database
        self._scheduler = scheduler

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{TRIGGER_PATH}/run", partial(self._ask, "run.html")),
            web.post(f"{TRIGGER_PATH}/run", self._run),
            web.get(f"{TRIGGER_PATH}/pause", partial(self._ask, "pause.html")),
            web.post(f"{TRIGGER_PATH}/pause", self._pause),
            web.post(f"{TRIGGER_PATH}/resume", self._resume),
        ]

    async def _ask(self, template: str, request: web.Request) -> web.Response:
        trigger = await self._trigger(request)
        return render(template, reader=principal_of(request), trigger=trigger, longest_reason=pausing.MAX_REASON)

    async def _run(self, request: web.Request) -> web.Response:
        trigger = await self._trigger(request)
        if await self._scheduler.fire(trigger.space, trigger.name, principal_of(request).name) is None:
            raise not_found("The trigger has just been deleted, so nothing was run.")
        return redirect(address(trigger))

    async def _pause(self, request: web.Request) -> web.Response:
        fields, trigger, principal = await fields_of(request), await self._trigger(request), principal_of(request)
        seconds = None
        if "seconds" in fields:
            seconds = requests.whole_number(fields["seconds"], "The length of a pause", 1, requests.MAX_INTEGER)
        scope = pausing.PauseScope(trigger.space, trigger.name)
        await self._database.write(pausing.pause, principal, scope, fields.get("reason"), seconds)
        log.info("paused", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))

    async def _resume(self, request: web.Request) -> web.Response:
        trigger, principal = await self._trigger(request), principal_of(request)
        scope = pausing.PauseScope(trigger.space, trigger.name)
        await self._database.write(pausing.resume, principal, scope)
        log.info("resumed", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))

    async def _trigger(self, request: web.Request) -> TriggerView:
        return await self._database.read(lambda tx: trigger_named(tx, tx.now(), request))
