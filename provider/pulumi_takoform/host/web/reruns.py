"""Run a problem's triggers again, at a pace that their service can take, while the reader goes on."""

import asyncio
import logging
from collections.abc import Sequence

from sqlalchemy import select

from pulumi_takoform.form.operator_models import FireRequest
from pulumi_takoform.host.access import Principal
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.store.db.database import OUTAGES, Database
from pulumi_takoform.host.store.db.schema import IS_CALLING, runs
from pulumi_takoform.host.store.db.transaction import Transaction
from pulumi_takoform.host.store.queries.debts import Debt

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.2


class Reruns:
    """Nothing is stored of what is yet to be called. If the replica stops, those triggers still owe their matches."""

    def __init__(self, database: Database, scheduler: Scheduler, calls_at_once: int) -> None:
        self._database = database
        self._scheduler = scheduler
        self._calls_at_once = calls_at_once
        self._tasks: set[asyncio.Task[None]] = set()
        self._one_at_a_time = asyncio.Lock()

    def start(self, principal: Principal, debts: Sequence[Debt]) -> None:
        task = asyncio.create_task(self._run(principal, debts))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def stop(self, _app: object) -> None:
        for task in self._tasks:
            task.cancel()

    async def _run(self, principal: Principal, debts: Sequence[Debt]) -> None:
        try:
            async with self._one_at_a_time:
                going: list[int] = []
                for debt in sorted(debts, key=lambda debt: not debt.in_flight):  # Those count towards the limit.
                    going = await self._wait_until_fewer(going, self._calls_at_once)
                    going += await self._fire(principal, debt)
                await self._wait_until_fewer(going, 1)
        except (ApiError, *OUTAGES) as error:
            log.error("reruns cut short", extra={"fields": {"cause": type(error).__name__, "by": principal.name}})

    async def _fire(self, principal: Principal, debt: Debt) -> list[int]:
        """Return the id of the run, or none if the trigger has been put right, paused or deleted meanwhile."""
        wanted = FireRequest(space=debt.space, name=debt.uid, only_for=debt.run_id, unless_paused=True)
        try:
            return [debt.in_flight or await self._scheduler.fire(principal, wanted)]
        except ApiError as refusal:
            if refusal.code == "temporarily_unavailable":
                raise
            return []

    async def _wait_until_fewer(self, going: list[int], count: int) -> list[int]:
        while len(going) >= count:
            await asyncio.sleep(_POLL_SECONDS)
            going = await self._database.read(_still_calling, going)
        return going


def _still_calling(tx: Transaction, run_ids: Sequence[int]) -> list[int]:
    return list(tx.scalars(select(runs.c.id).where(tx.among(runs.c.id, run_ids), IS_CALLING)))
