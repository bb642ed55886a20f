"""Put the host together, and run it until it is told to stop."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web

from pulumi_takoform.host.alerts.service import Alerts
from pulumi_takoform.host.api.app import make_app
from pulumi_takoform.host.api.provisioning import ProvisioningRoutes
from pulumi_takoform.host.api.reports import ReportRoutes
from pulumi_takoform.host.api.runs import RunRoutes
from pulumi_takoform.host.api.v2 import V2Routes
from pulumi_takoform.host.api.workers import WorkerRoutes
from pulumi_takoform.host.errors import StartError
from pulumi_takoform.host.firing.caller import Caller
from pulumi_takoform.host.firing.guard import Guard
from pulumi_takoform.host.firing.limits import Limits, raise_open_files
from pulumi_takoform.host.firing.scheduler import Scheduler
from pulumi_takoform.host.monitoring import Monitor
from pulumi_takoform.host.pruning import keep_pruning
from pulumi_takoform.host.sealing import keep_sealing, seal
from pulumi_takoform.host.store import report_secrets
from pulumi_takoform.host.store.changes import Changes
from pulumi_takoform.host.store.database import Database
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

    def origin(self, port: int) -> str:
        """Where people reach the host, once it listens on `port`."""
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.bind, self.bind)
        return self.public_url or f"http://{f'[{address}]' if ':' in address else address}:{port}"


@asynccontextmanager
async def running(database: Database, options: Options) -> AsyncIterator[int]:
    """Yields the port. On the way out it finishes the calls in flight, unless it is cancelled."""
    guard, monitor = Guard(options.allow), Monitor()
    alerts = Alerts(database, monitor, options.notify, options.heartbeat_url)
    await database.write(report_secrets.cut_stored_reports)
    async with AsyncExitStack() as stack:
        limits = Limits(options.max_calls_per_worker, raise_open_files())
        caller = Caller(guard, limits)
        stack.push_async_callback(caller.close)
        scheduler = Scheduler(database, caller.call, limits, monitor)
        stack.push_async_callback(scheduler.dispatcher.cancel)
        changes = Changes(database.clock, guard.url_problem)
        routes = [
            *V2Routes(database, changes, options.public_url).routes(),
            *ProvisioningRoutes(database, changes).routes(),
            *WorkerRoutes(database, changes, guard, caller).routes(),
            *RunRoutes(database, scheduler).routes(),
            *ReportRoutes(database, monitor).routes(),
        ]
        app = make_app(options.token, routes, database, scheduler, monitor)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=5, auto_decompress=False)
        await runner.setup()
        try:
            await web.TCPSite(runner, options.bind, options.port).start()
        except (OSError, ValueError) as error:
            await runner.cleanup()
            cause = error.strerror if isinstance(error, OSError) else "--bind must be an IP address or a host name"
            raise StartError(f"Cannot listen on {quote(options.bind)} port {options.port}: {cause}.") from None
        firing = asyncio.create_task(scheduler.run())
        pruning = asyncio.create_task(keep_pruning(database, options.keep_runs_days, options.keep_runs))
        stack.callback(firing.cancel)
        await scheduler.started.wait()
        await seal(database, exactly=True)
        stack.callback(asyncio.create_task(keep_sealing(database)).cancel)
        port: int = runner.addresses[0][1]
        log.info("started", extra={"fields": {"replica": scheduler.replica, "port": port, "most_calls": limits.calls}})
        try:
            # It ends before the scheduler, so that this replica counts as alive until its last message has gone.
            async with alerts.running(scheduler.replica, lambda: scheduler.ready, options.origin(port)):
                yield port
        finally:
            log.info("stopping")
            pruning.cancel()
            scheduler.stop()
            await runner.cleanup()  # First, so that a successor can have the port while calls finish here.
            await firing
            log.info("stopped")


def serve(database: Database, options: Options, announce: Callable[[int], None]) -> None:
    """The first SIGTERM or Ctrl-C stops the host gently, and a second one at once."""

    async def main() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()

        def on_signal(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            loop.call_soon_threadsafe(stop.set)

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, on_signal)
        async with running(database, options) as port:
            gc.freeze()  # Or each full collection in a herd walks every imported module.
            announce(port)
            await stop.wait()

    if sys.platform == "win32":
        asyncio.run(main())
    else:
        import uvloop

        uvloop.run(main())
