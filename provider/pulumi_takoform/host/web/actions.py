"""Run, dismiss, pause and resume one trigger.

Each form says what its reader saw. If that has changed by the time it is posted, nothing is done: the reader is shown
how things stand, and asked again.
"""

import logging
from functools import partial
from typing import NamedTuple

from aiohttp import web

from pulumi_takoform.digests import digest
from pulumi_takoform.form.operator_models import DismissRequest, FireRequest, Selection
from pulumi_takoform.host.errors import ApiError, not_found
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.http.rights import TRIGGER_PATH, principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating import dismiss, pause, selection
from pulumi_takoform.host.store.queries import overview, triggers
from pulumi_takoform.host.store.queries.runs import RunView, of_trigger
from pulumi_takoform.host.store.queries.triggers import TriggerView
from pulumi_takoform.host.store.runs import owed
from pulumi_takoform.host.store.runs.owed import Owed
from pulumi_takoform.host.store.scheduling.pauses import Pause
from pulumi_takoform.host.web.forms import fields_of, id_in_query, trigger_named
from pulumi_takoform.host.web.rendering import address, redirect, render
from pulumi_takoform.protocol import Outcome

log = logging.getLogger(__name__)
_OUT_OF_DATE = "out_of_date"


class _Situation(NamedTuple):
    now: float
    trigger: TriggerView
    pauses: list[Pause]
    owed: Owed | None
    open_runs: list[RunView]
    newest: RunView | None
    earlier: RunView | None
    """The run whose match the address asks for."""

    @property
    def pauses_mark(self) -> str:
        return digest(repr(self.pauses))[:16]

    @property
    def run_mark(self) -> str:
        """Any call changes it, and so does the end of one. So one form makes one call."""
        runs = [(run.id, run.outcome, run.tries) for run in (*self.open_runs, self.newest) if run]
        return digest(repr((self.pauses, self.owed, runs)))[:16]


class ActionRoutes:
    def __init__(self, database: Database, scheduler: Scheduler) -> None:
        self._database = database
        self._scheduler = scheduler

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get(f"{TRIGGER_PATH}/run", partial(self._ask, "run.html")),
            web.post(f"{TRIGGER_PATH}/run", self._run),
            web.get(f"{TRIGGER_PATH}/dismiss", partial(self._ask, "dismiss.html")),
            web.post(f"{TRIGGER_PATH}/dismiss", self._dismiss),
            web.get(f"{TRIGGER_PATH}/pause", partial(self._ask, "pause.html")),
            web.post(f"{TRIGGER_PATH}/pause", self._pause),
            web.get(f"{TRIGGER_PATH}/resume", partial(self._ask, "resume.html")),
            web.post(f"{TRIGGER_PATH}/resume", self._resume),
        ]

    async def _ask(self, template: str, request: web.Request) -> web.Response:
        return _question(template, request, await self._database.read(_situation, request))

    async def _run(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)

        def require_as_seen(tx: Transaction) -> None:
            if _situation(tx, request).run_mark != fields.get("seen"):
                raise ApiError(_OUT_OF_DATE, "The form is out of date.")

        if found.earlier:
            wanted = FireRequest(run=found.earlier.id)
        else:
            wanted = FireRequest(space=found.trigger.space, name=found.trigger.uid, new="new" in fields)
        try:
            await self._scheduler.fire(principal_of(request), wanted, require_as_seen)
        except ApiError as refusal:
            if refusal.code != _OUT_OF_DATE:
                raise
            return _question("run.html", request, await self._database.read(_situation, request), fields)
        return redirect(address(found.trigger))

    async def _dismiss(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        trigger, reason = found.trigger, fields.get("reason", "")
        if found.owed and fields.get("seen") == str(found.owed.run_id):
            wanted = DismissRequest(
                space=trigger.space, name=[trigger.uid], reason=reason, only_for=[found.owed.run_id]
            )
            if await self._database.write(dismiss.dismiss, principal_of(request), wanted):
                return _done("dismissed", request, trigger)
        return _question("dismiss.html", request, await self._database.read(_situation, request), fields)

    async def _pause(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        if found.pauses and fields.get("seen") != found.pauses_mark:
            return _question("pause.html", request, found, fields)
        trigger, seconds = found.trigger, None
        if "seconds" in fields:
            seconds = requests.whole_number(fields["seconds"], "The length of a pause", 1, requests.MAX_INTEGER)
        this_one = Selection(space=trigger.space, name=[trigger.uid])
        await self._database.write(pause.pause, principal_of(request), this_one, fields.get("reason"), seconds)
        return _done("paused", request, trigger)

    async def _resume(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_situation, request)
        if found.pauses and fields.get("seen") != found.pauses_mark:
            return _question("resume.html", request, found, fields)
        this_one = Selection(space=found.trigger.space, name=[found.trigger.uid])
        await self._database.write(pause.resume, principal_of(request), this_one)
        return _done("resumed", request, found.trigger)


def _situation(tx: Transaction, request: web.Request) -> _Situation:
    now = tx.now()
    trigger = trigger_named(tx, now, request)
    history = partial(of_trigger, tx, trigger.space, trigger.name)
    [recent] = overview.recent_runs(tx, [trigger])
    earlier = None
    if run_id := id_in_query(request, "run"):
        earlier = next((run for run in history(list(Outcome), 1, run_id + 1) if run.id == run_id and run.match), None)
        if earlier is None:
            raise not_found(f"This trigger has no run {run_id} with a match.")
    return _Situation(
        now,
        trigger,
        pauses=triggers.pauses_of(tx, now, trigger),
        owed=owed.by_trigger(tx, [trigger.id]).get(trigger.id),
        open_runs=list(recent.open_runs),
        newest=next(iter(history(list(Outcome), 1)), None),
        earlier=earlier,
    )


def _question(
    template: str, request: web.Request, found: _Situation, posted: dict[str, str] | None = None
) -> web.Response:
    """Ask whether to go ahead. `posted` is a form that was out of date, whose fields are kept."""
    values = {"reader": principal_of(request), "posted": posted, "longest_reason": selection.MAX_REASON}
    marks = {"pauses_mark": found.pauses_mark, "run_mark": found.run_mark}
    return render(template, 200 if posted is None else 409, **found._asdict(), **marks, **values)


def _done(action: str, request: web.Request, trigger: TriggerView) -> web.Response:
    log.info(action, extra={"fields": {"space": trigger.space, "name": trigger.name, "by": principal_of(request).name}})
    return redirect(address(trigger))
