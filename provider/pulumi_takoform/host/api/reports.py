"""The route at which a service reports on its background work. The ticket is its only credential."""

import re

from aiohttp import web

from pulumi_takoform import protocol
from pulumi_takoform.form import worker_replies
from pulumi_takoform.form.routes import OWN_ROOT
from pulumi_takoform.host.errors import invalid_request, not_found
from pulumi_takoform.host.http import requests
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.runs import reports


class ReportRoutes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def routes(self) -> list[web.RouteDef]:
        return [web.post(f"{OWN_ROOT}/reports", self._report)]

    async def _report(self, request: web.Request) -> web.Response:
        # Not strictly: a fault's text can hold half a surrogate pair, and must not be lost for that.
        match await requests.json_body(request, strict=False):
            case {"ticket": str(ticket), "running": True, **rest} if not rest:
                await self._database.write(reports.record_job_heartbeat, await self._run_of(ticket))
            case {"ticket": str(ticket), **rest} if rest.keys() <= {"fault"}:
                verdict = worker_replies.judge_report(rest.get("fault"))
                await self._database.write(reports.record, await self._run_of(ticket), verdict)
            case _:
                raise invalid_request('A report has a "ticket", and may have either a "fault" or "running": true.')
        return web.json_response({})

    async def _run_of(self, ticket: str) -> int:
        if not re.fullmatch(protocol.TICKET_PATTERN, ticket):
            raise not_found("That is not a ticket.")
        return await self._database.read(reports.run_of, ticket)  # A read, so that a wrong ticket takes no lock.
