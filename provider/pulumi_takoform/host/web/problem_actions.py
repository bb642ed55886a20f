"""Run all the triggers of a problem again, or dismiss them, after one confirmation that lists them.

The form says which list its reader saw. If it has changed by the time it is posted, the reader is asked again.
"""

import logging
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from aiohttp import web

from pulumi_takoform.digests import digest
from pulumi_takoform.form.operator_models import DismissRequest
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import invalid_request
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.operating import dismiss, selection
from pulumi_takoform.host.store.queries import debts
from pulumi_takoform.host.store.queries.debts import Debt
from pulumi_takoform.host.web.forms import ListQuery, fields_of
from pulumi_takoform.host.web.rendering import redirect, render
from pulumi_takoform.host.web.reruns import Reruns

log = logging.getLogger(__name__)


class _Listing(NamedTuple):
    now: float
    asked: ListQuery
    chosen: list[Debt]
    paused: list[Debt]
    more: int

    @property
    def mark(self) -> str:
        return digest(repr([(debt.run_id, debt.in_flight) for debt in self.chosen]))[:16]


class ProblemRoutes:
    def __init__(self, database: Database, reruns: Reruns) -> None:
        self._database = database
        self._reruns = reruns

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/problem/run", partial(self._ask, "run")),
            web.post("/problem/run", self._run),
            web.get("/problem/dismiss", partial(self._ask, "dismiss")),
            web.post("/problem/dismiss", self._dismiss),
        ]

    async def _ask(self, action: str, request: web.Request) -> web.Response:
        return await self._database.read(lambda tx: _question(action, request, _listing(tx, request)))

    async def _run(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_listing, request)
        if fields.get("seen") != found.mark:
            return _question("run", request, found, fields)
        self._reruns.start(principal_of(request), found.chosen)
        return redirect(f"/{found.asked.link(problem='', rerunning=len(found.chosen))}")

    async def _dismiss(self, request: web.Request) -> web.Response:
        fields, found = await fields_of(request), await self._database.read(_listing, request)
        if fields.get("seen") != found.mark:
            return _question("dismiss", request, found, fields)
        principal = principal_of(request)
        await self._database.write(_dismiss_all, principal, found.chosen, fields.get("reason", ""))
        log.info("dismissed", extra={"fields": {"triggers": len(found.chosen), "by": principal.name}})
        return redirect(f"/{found.asked.link(problem='')}")


def _listing(tx: Transaction, request: web.Request) -> _Listing:
    asked = ListQuery.of(request)
    if not asked.problem:
        raise invalid_request("The address names no problem.")
    found = debts.among(tx, asked.narrowed(tx).conditions())
    chosen, paused = ([debt for debt in found if debt.paused == is_paused] for is_paused in (False, True))
    return _Listing(tx.now(), asked, chosen[: debts.MOST_AT_ONCE], paused, len(chosen[debts.MOST_AT_ONCE :]))


def _dismiss_all(tx: Transaction, principal: Principal, chosen: Sequence[Debt], reason: str) -> None:
    for space, of_space in groupby(chosen, lambda debt: debt.space):
        run_ids = [debt.run_id for debt in of_space]
        dismiss.dismiss(tx, principal, DismissRequest(space=space, all=True, reason=reason, only_for=run_ids))


def _question(action: str, request: web.Request, found: _Listing, posted: dict[str, str] | None = None) -> web.Response:
    values = {"reader": principal_of(request), "posted": posted, "longest_reason": selection.MAX_REASON}
    status = 200 if posted is None else 409
    return render("problem_action.html", status, action=action, seen=found.mark, **found._asdict(), **values)
