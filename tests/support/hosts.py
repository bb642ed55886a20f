"""The real embedded host: in a thread of the test's process, or in a process of its own."""

import asyncio
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import inspect, select

from pulumi_takoform.host import server
from pulumi_takoform.host.store.db.database import Database
from pulumi_takoform.host.store.db.keys import Keys
from pulumi_takoform.host.store.db.schema import IS_CALLING, runs
from scripts import sandbox
from scripts.shifted_host import write_shift
from tests.support.api import TOKEN, Api
from tests.support.clocks import RunningClock
from tests.support.databases import migrated_database

_OPTIONS = {
    "token": TOKEN,
    "bind": "127.0.0.1",
    "port": 0,
    "public_url": None,
    "allow": (),
    "max_calls_per_worker": 64,
    "keep_runs_days": 90,
    "keep_runs": 1000,
    "notify": (),
    "heartbeat_url": None,
}


@contextmanager
def host_in_thread(database_url, clock=None, secret_key=None, **options):
    """Yields an Api, with the host's `clock` and `database` on it. With SQLite it can make a key, as `serve` does."""
    started = Future()

    async def run(database):
        stop = asyncio.Event()
        try:
            async with server.running(database, server.Options(**_OPTIONS | options)) as port:
                started.set_result((port, asyncio.get_running_loop(), stop))
                await stop.wait()
        except Exception as error:
            started.set_exception(error)

    with migrated_database(database_url, clock or RunningClock()) as database:
        key_file = Path(database.url.database).with_name("takoform-cron.key")
        database.keys = Keys(secret_key, key_file if database.url.drivername == "sqlite" else None)
        thread = threading.Thread(target=asyncio.run, args=[run(database)], daemon=True)
        thread.start()
        port, loop, stop = started.result(30)
        api = Api(f"http://127.0.0.1:{port}")
        api.clock, api.database = database.clock, database
        try:
            yield api
        finally:
            api.http.close()
            loop.call_soon_threadsafe(stop.set)
            thread.join(30)
            assert not thread.is_alive()


def dump(host):
    """Every row of every table in a host's database, as text."""
    with host.database.engine.connect() as connection:
        tables = inspect(connection).get_table_names()
        return str([connection.exec_driver_sql(f"SELECT * FROM {table}").all() for table in tables])


class Fleet:
    """Host processes on one database, whose shared clock a test can set."""

    def __init__(self, database_url, folder, now):
        self._database_url = database_url
        self._folder = folder
        self.set_clock(now)

    def set_clock(self, now):
        self._shift = now - time.time()
        write_shift(self._folder / "shift", self._shift)

    def now(self):
        return time.time() + self._shift

    def wait_until_calls_have_left(self):
        """Wait for the heartbeats that record each call in flight, after which a crash repeats none."""
        in_doubt = select(runs.c.id).where(IS_CALLING, ~runs.c.has_left)
        with closing(Database(self._database_url)) as database, database.engine.connect() as connection:
            sandbox.wait_for(lambda: connection.scalar(in_doubt) is None, every=0.1)

    @contextmanager
    def replica(self, *options, before="", **environment):
        """Yields an Api, with the host's `process` and `log` on it. `before` is Python that the process runs first."""
        port = sandbox.free_port()
        program = f"{before}\nimport runpy; runpy.run_module('scripts.shifted_host', run_name='__main__')"
        command = [sys.executable, "-c", program, self._folder / "shift", "--port", port, *options]
        env = sandbox.clean_environment() | {"TAKOFORM_TOKEN": TOKEN, "TAKOFORM_DATABASE": self._database_url}
        api = Api(f"http://127.0.0.1:{port}")
        api.log = self._folder / f"host-{port}.log"
        with sandbox.server(command, port, api.log, env=env | environment, cwd=sandbox.ROOT) as process, api.http:
            api.process = process
            sandbox.wait_for(lambda: api.http.get("/readyz").is_success)
            yield api
