"""All the routes in one application, with those for a load balancer and for Prometheus."""

from collections.abc import Iterable
from contextlib import suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from pulumi_takoform.host.api.middleware import report_errors
from pulumi_takoform.host.api.pauses import PauseRoutes
from pulumi_takoform.host.api.principals import Principals
from pulumi_takoform.host.api.requests import MAX_REQUEST_BYTES
from pulumi_takoform.host.api.rights import guard, principal_of
from pulumi_takoform.host.api.tokens import TokenRoutes
from pulumi_takoform.host.errors import ApiError
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.monitoring import Monitor, failing_metrics
from pulumi_takoform.host.store import history
from pulumi_takoform.host.store.database import OUTAGES, Database
from pulumi_takoform.host.web.actions import ActionRoutes
from pulumi_takoform.host.web.refusals import refuse_in_html
from pulumi_takoform.host.web.rendering import static
from pulumi_takoform.host.web.signing_in import SignInRoutes
from pulumi_takoform.host.web.views import view_routes


def make_app(
    token: str, routes: Iterable[web.RouteDef], database: Database, scheduler: Scheduler, monitor: Monitor
) -> web.Application:
    async def alive(request: web.Request) -> web.Response:
        return web.json_response({"status": "ok"})

    async def ready(request: web.Request) -> web.Response:
        if not scheduler.ready:
            raise ApiError("temporarily_unavailable", "The scheduler is stalled, stopping or without its database.")
        return await alive(request)

    async def scrape(request: web.Request) -> web.Response:
        spaces = principal_of(request).spaces
        body = monitor.metrics(all_spaces=spaces is None)
        with suppress(*OUTAGES):  # The heartbeat shows that, and must get through.
            body += failing_metrics(await database.read(history.failing_names, database.clock, spaces))
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    principals = Principals(database, token)
    signing_in = SignInRoutes(database, principals)
    middlewares = [report_errors, refuse_in_html, guard(database, principals, signing_in.signed_in)]
    app = web.Application(middlewares=middlewares, client_max_size=MAX_REQUEST_BYTES)
    app.add_routes([*routes, *PauseRoutes(database).routes(), *TokenRoutes(database).routes()])
    app.add_routes([web.get("/healthz", alive), web.get("/readyz", ready), web.get("/metrics", scrape)])
    app.add_routes([*signing_in.routes(), *view_routes(database), *ActionRoutes(database, scheduler).routes()])
    app.add_routes([web.get("/static/{file}", static)])
    return app
