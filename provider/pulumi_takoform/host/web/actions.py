"""Run now, pause and resume. The first two have a page that asks."""

import logging
from functools import partial

from aiohttp import web
from sqlalchemy import Connection

from pulumi_takoform.host.api import requests
from pulumi_takoform.host.api.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.api.runs import fire
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.store import pausing
from pulumi_takoform.host.store.database import Database
from pulumi_takoform.host.store.overview import Trigger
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
        await fire(self._database, self._scheduler, principal_of(request), trigger.space, trigger.name)
        return redirect(address(trigger))

    async def _pause(self, request: web.Request) -> web.Response:
        fields, trigger, principal = await fields_of(request), await self._trigger(request), principal_of(request)
        seconds = None
        if "seconds" in fields:
            seconds = requests.whole_number(fields["seconds"], "The length of a pause", 1, requests.MAX_INTEGER)
        target = pausing.Target(trigger.space, trigger.name)
        await self._database.write(
            pausing.pause, self._database.clock, principal, target, fields.get("reason"), seconds
        )
        log.info("paused", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))

    async def _resume(self, request: web.Request) -> web.Response:
        trigger, principal = await self._trigger(request), principal_of(request)
        target = pausing.Target(trigger.space, trigger.name)
        await self._database.write(pausing.resume, self._database.clock, principal, target)
        log.info("resumed", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))

    async def _trigger(self, request: web.Request) -> Trigger:
        def find(connection: Connection) -> Trigger:
            return trigger_named(connection, self._database.clock.read(connection), request)

        return await self._database.read(find)
