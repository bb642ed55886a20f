"""Put the host together, and run it until it is told to stop."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from pulumi_takoform.host.alerts.service import Alerts
from pulumi_takoform.host.api.change_history import ChangeRoutes
from pulumi_takoform.host.api.pauses import PauseRoutes
from pulumi_takoform.host.api.probes import ProbeRoutes
from pulumi_takoform.host.api.provisioning import ProvisioningRoutes
from pulumi_takoform.host.api.reports import ReportRoutes
from pulumi_takoform.host.api.runs import RunRoutes
from pulumi_takoform.host.api.tokens import TokenRoutes
from pulumi_takoform.host.api.triggers import TriggerRoutes
from pulumi_takoform.host.api.v2 import V2Routes
from pulumi_takoform.host.api.workers import WorkerRoutes
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.auth.authorizer import Authorizer
from pulumi_takoform.host.firing.auth.google_accounts import GoogleAccounts
from pulumi_takoform.host.firing.limits import Limits, raise_open_files
from pulumi_takoform.host.firing.outbound.allow_list import AllowList
from pulumi_takoform.host.firing.outbound.client import Client
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.http.principals import Principals
from pulumi_takoform.host.http.problems import answer_errors
from pulumi_takoform.host.http.requests import MAX_REQUEST_BYTES
from pulumi_takoform.host.http.rights import enforce_rights
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.periodic import repeat
from pulumi_takoform.host.pruning import PRUNE_SECONDS, prune, trim, trim_seconds
from pulumi_takoform.host.sealing import SEAL_SECONDS, seal
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.resources.changes import Changes
from pulumi_takoform.host.store.runs import report_secrets
from pulumi_takoform.host.web.actions import ActionRoutes
from pulumi_takoform.host.web.problem_actions import ProblemRoutes
from pulumi_takoform.host.web.refusals import refuse_in_html
from pulumi_takoform.host.web.rendering import static
from pulumi_takoform.host.web.reruns import Reruns
from pulumi_takoform.host.web.signing_in import SignInRoutes
from pulumi_takoform.host.web.views import view_routes
from pulumi_takoform.text import quote

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    token: str = field(repr=False)
    bind: str
    port: int
    public_url: str | None
    allow: Sequence[str]
    max_calls_per_worker: int
    keep_runs_days: float
    keep_runs: int
    notify: Sequence[str] = field(default=(), repr=False)
    heartbeat_url: str | None = field(default=None, repr=False)
    alert_after: float = 0
    remind_every: float = 86_400
    google_accounts: Sequence[str] = ()

    def origin(self, port: int) -> str:
        """Where people reach the host, once it listens on `port`."""
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.bind, self.bind)
        return self.public_url or f"http://{f'[{address}]' if ':' in address else address}:{port}"


@asynccontextmanager
async def running(database: Database, options: Options) -> AsyncIterator[int]:
    """Run the host, and yield its port. On the way out it finishes the calls in flight, unless it is cancelled."""
    allow_list, monitor = AllowList(options.allow), Monitor()
    alerts = Alerts(
        database,
        monitor,
        options.notify,
        heartbeat_url=options.heartbeat_url,
        alert_after=options.alert_after,
        remind_every=options.remind_every,
    )
    await database.write(report_secrets.cut_stored_reports)
    await seal(database, exactly=True)
    await alerts.register_channels()  # Before the scheduler finds the matches that were missed.
    async with AsyncExitStack() as stack:
        database.listeners.append(monitor.observe)
        stack.callback(database.listeners.remove, monitor.observe)
        limits = Limits(options.max_calls_per_worker, raise_open_files())
        client = Client(allow_list, limits)
        stack.callback(client.close)
        authorizer = Authorizer(database, client, allow_list, GoogleAccounts(options.google_accounts), limits)
        stack.push_async_callback(authorizer.close)
        scheduler = Scheduler(database, authorizer.call, limits, monitor)
        stack.push_async_callback(scheduler.dispatcher.cancel)
        runner = await _listen(_application(database, options, allow_list, authorizer, scheduler, monitor), options)
        firing = asyncio.create_task(scheduler.run())
        stack.callback(firing.cancel)
        housekeeping = asyncio.create_task(_keep_house(database, options))
        stack.callback(housekeeping.cancel)
        await scheduler.started.wait()
        port: int = runner.addresses[0][1]
        log.info("started", extra={"fields": {"replica": scheduler.replica, "port": port, "most_calls": limits.calls}})
        try:
            # It ends before the scheduler, so that this replica counts as alive until its last message has gone.
            async with alerts.running(scheduler.replica, lambda: scheduler.ready, options.origin(port)):
                yield port
        finally:
            log.info("stopping")
            housekeeping.cancel()
            scheduler.stop()
            await runner.cleanup()  # First, so that a successor can have the port while calls finish here.
            await firing
            log.info("stopped")


def _application(
    database: Database,
    options: Options,
    allow_list: AllowList,
    authorizer: Authorizer,
    scheduler: Scheduler,
    monitor: Monitor,
) -> web.Application:
    """Put the routes of the API and of the page behind one check of rights."""
    changes, principals = Changes(allow_list.url_problem), Principals(database, options.token)
    signing_in = SignInRoutes(database, principals)
    middlewares = [answer_errors, refuse_in_html, enforce_rights(database, principals, signing_in.signed_in)]
    app = web.Application(middlewares=middlewares, client_max_size=MAX_REQUEST_BYTES)
    reruns = Reruns(database, scheduler, options.max_calls_per_worker)
    app.on_shutdown.append(reruns.stop)
    app.add_routes(
        [
            *V2Routes(database, changes, options.public_url).routes(),
            *ProvisioningRoutes(database, changes).routes(),
            *WorkerRoutes(database, changes, allow_list, authorizer).routes(),
            *TriggerRoutes(database, options.max_calls_per_worker).routes(),
            *RunRoutes(database, scheduler).routes(),
            *ReportRoutes(database).routes(),
            *ChangeRoutes(database).routes(),
            *PauseRoutes(database).routes(),
            *TokenRoutes(database).routes(),
            *ProbeRoutes(database, scheduler, monitor).routes(),
            *signing_in.routes(),
            *view_routes(database),
            *ActionRoutes(database, scheduler).routes(),
            *ProblemRoutes(database, reruns).routes(),
            web.get("/static/{file}", static),
        ]
    )
    return app


async def _listen(app: web.Application, options: Options) -> web.AppRunner:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=5, auto_decompress=False)
    await runner.setup()
    try:
        await web.TCPSite(runner, options.bind, options.port).start()
    except (OSError, ValueError) as error:
        await runner.cleanup()
        cause = error.strerror if isinstance(error, OSError) else "--bind must be an IP address or a host name"
        raise StartError(f"Cannot listen on {quote(options.bind)} port {options.port}: {cause}.") from None
    return runner


async def _keep_house(database: Database, options: Options) -> None:
    """Prune, trim and seal, each at its own pace, until this is cancelled."""
    every = partial(repeat, clock=database.clock, stopping=asyncio.Event())
    await asyncio.gather(
        every(partial(prune, database, options.keep_runs_days), PRUNE_SECONDS, what="pruning"),
        every(partial(trim, database, options.keep_runs), trim_seconds(options.keep_runs), what="trimming"),
        every(partial(seal, database, exactly=False), SEAL_SECONDS, what="encrypting secrets again"),
    )


def serve(database: Database, options: Options, announce: Callable[[int], None]) -> None:
    """Run the host until it is stopped. The first SIGTERM or Ctrl-C stops the host gently, and a second one at once."""

    async def main() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()

        def on_signal(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, on_signal)
        async with running(database, options) as port:
            gc.freeze()  # Or each full collection in a herd walks every imported module.
            gc.set_threshold(10_000)  # A herd's statements are cyclic garbage: few objects, which hold many megabytes.
            announce(port)
            await stop.wait()

    if sys.platform == "win32":
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # The default cannot watch a socket.
            runner.run(main())
    else:
        import uvloop

        uvloop.run(main())
