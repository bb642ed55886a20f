"""Run now, pause and resume.

Each form says which run or pause its reader saw. If there is another by the time it is posted, nothing is done: the
reader is shown that, and asked again.
"""

import logging
from functools import partial
from typing import NamedTuple

from aiohttp import web

from pulumi_takoform.form.operator_models import FireRequest, Selection
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating import pause, selection
from pulumi_takoform.host.store.queries.runs import RunView, of_trigger
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.host.web.forms import fields_of, trigger_named
from pulumi_takoform.host.web.rendering import address, pause_mark, redirect, render
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)


class _Situation(NamedTuple):
    now: float
    trigger: TriggerView
    running: RunView | None
    """Its newest run that has not ended."""

    def has_unseen_pause(self, fields: dict[str, str]) -> bool:
        return self.trigger.pause is not None and fields.get("seen") != pause_mark(self.trigger)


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
            web.get(f"{TRIGGER_PATH}/resume", partial(self._ask, "resume.html")),
            web.post(f"{TRIGGER_PATH}/resume", self._resume),
        ]

    async def _ask(self, template: str, request: web.Request) -> web.Response:
        return _question(template, request, await self._database.read(_situation, request))

    async def _run(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        if found.running and fields.get("seen") != str(found.running.id):
            return _question("run.html", request, found, fields)
        await self._scheduler.fire(
            principal_of(request), FireRequest(space=found.trigger.space, name=found.trigger.uid)
        )
        return redirect(address(found.trigger))

    async def _pause(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        if found.has_unseen_pause(fields):
            return _question("pause.html", request, found, fields)
        trigger, principal, seconds = found.trigger, principal_of(request), None
        if "seconds" in fields:
            seconds = requests.whole_number(fields["seconds"], "The length of a pause", 1, requests.MAX_INTEGER)
        selection = Selection(space=trigger.space, name=[trigger.uid])
        await self._database.write(pause.pause, principal, selection, fields.get("reason"), seconds)
        log.info("paused", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))

    async def _resume(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        if found.has_unseen_pause(fields):
            return _question("resume.html", request, found, fields)
        trigger, principal = found.trigger, principal_of(request)
        await self._database.write(pause.resume, principal, Selection(space=trigger.space, name=[trigger.uid]))
        log.info("resumed", extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal.name}})
        return redirect(address(trigger))


def _situation(tx: Transaction, request: web.Request) -> _Situation:
    now = tx.now()
    trigger = trigger_named(tx, now, request)
    running = of_trigger(tx, trigger.space, trigger.name, [Outcome.RUNNING], 1)
    return _Situation(now, trigger, running[0] if running else None)


def _question(
    template: str, request: web.Request, found: _Situation, posted: dict[str, str] | None = None
) -> web.Response:
    """Ask whether to go ahead. `posted` is a form that was out of date, whose fields are kept."""
    values = {"reader": principal_of(request), "posted": posted, "longest_reason": selection.MAX_REASON}
    return render(template, 200 if posted is None else 409, **found._asdict(), **values)
