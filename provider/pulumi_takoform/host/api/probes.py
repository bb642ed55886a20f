"""The routes for a load balancer and for Prometheus."""

from contextlib import suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http.rights import principal_of
from pulumi_takoform.host.monitoring import Monitor, failing_metrics
from pulumi_takoform.host.store.db.database import OUTAGES, Database
from pulumi_takoform.host.store.queries import status


class ProbeRoutes:
    def __init__(self, database: Database, scheduler: Scheduler, monitor: Monitor) -> None:
        self._database = database
        self._scheduler = scheduler
        self._monitor = monitor

    def routes(self) -> list[web.RouteDef]:
        return [web.get("/healthz", self._alive), web.get("/readyz", self._ready), web.get("/metrics", self._metrics)]

    async def _alive(self, request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def _ready(self, request: web.Request) -> web.Response:
        if why := self._scheduler.why_not_ready:
            raise ApiError("temporarily_unavailable", why)
        return await self._alive(request)

    async def _metrics(self, request: web.Request) -> web.Response:
        spaces = principal_of(request).spaces
        body = self._monitor.metrics(all_spaces=spaces is None)
        with suppress(*OUTAGES):  # The scheduler's heartbeat shows an outage, so the other metrics must get through.
            body += failing_metrics(await self._database.read(status.failing_names, spaces))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})
