"""What the host is measured beside. Each prints the time that it takes for the minute's start, and then sends.

Each gets what the host gives itself: its event loop, open files and garbage collection, and SQLite in WAL mode.

Usage: python -m benchmarks.peers gathered|lanes|pairs|pycurl|apscheduler CALLS FOLDER URL...
"""

import asyncio
import gc
import sys
import time
from datetime import UTC, datetime

import aiohttp
import pycurl
import uvloop

from pulumi_takoform import protocol
from pulumi_takoform.host.firing.limits import raise_open_files
from pulumi_takoform.host.firing.outbound.multi import Ending, Multi
from pulumi_takoform.host.firing.outbound.trust import trust_stores
from pulumi_takoform.tuning import tune_own_process

session: aiohttp.ClientSession


async def send(url: str) -> None:
    async with session.post(url, data=protocol.BODY, headers=protocol.HEADERS) as reply:
        await reply.read()


def start() -> None:
    gc.freeze()
    print(time.time(), flush=True)


async def gathered(urls: list[str], each: int, folder: str) -> None:
    """The usual loop: every POST at once, behind aiohttp's default of 100 connections."""
    start()
    await asyncio.gather(*(send(url) for url in urls for _ in range(each)))


async def lanes(urls: list[str], each: int, folder: str) -> None:
    """One task and one connection for each worker."""

    async def lane(url: str) -> None:
        for _ in range(each):
            await send(url)

    start()
    await asyncio.gather(*map(lane, urls))


async def pairs(urls: list[str], each: int, folder: str) -> None:
    await lanes(urls * 2, each // 2, folder)


async def libcurl(urls: list[str], each: int, folder: str) -> None:
    """The limit for the host: one handle for each worker, started again as it ends, with no task and no checks."""
    multi = Multi(most_connections=len(urls))

    def lane(url: str) -> None:
        curl, left = pycurl.Curl(), iter(range(each))
        curl.setopt(pycurl.URL, url)
        curl.setopt(pycurl.POSTFIELDS, protocol.BODY)
        curl.setopt(pycurl.HTTPHEADER, [f"{name}: {value}" for name, value in protocol.HEADERS.items()])
        curl.setopt(pycurl.WRITEFUNCTION, len)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.CAINFO, authorities)
        curl.setopt(pycurl.CAPATH, None)

        def send_next(_: Ending | None = None) -> None:
            if next(left, None) is not None:
                multi.start(curl, send_next)

        send_next()

    authorities = trust_stores()[0].file
    start()
    for url in urls:
        lane(url)
    await asyncio.Event().wait()


async def apscheduler(urls: list[str], each: int, folder: str) -> None:
    from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
    from apscheduler.schedulers.asyncio import AsyncIOScheduler
    from apscheduler.triggers.cron import CronTrigger

    store = SQLAlchemyJobStore(url=f"sqlite:///{folder}/jobs.db")
    with store.engine.connect() as connection:  # Like the host, it syncs at each commit, which is SQLite's default.
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    scheduler = AsyncIOScheduler(jobstores={"default": store}, timezone=UTC)
    scheduler.start(paused=True)
    midnight, due = CronTrigger(hour=0, minute=0, timezone=UTC), datetime.now(UTC)
    for url in urls * each:
        scheduler.add_job(send, midnight, args=[url], next_run_time=due, misfire_grace_time=None)
    start()
    scheduler.resume()
    await asyncio.Event().wait()


async def main(peer: str, calls: str, folder: str, *bases: str) -> None:
    global session
    connector = aiohttp.TCPConnector(limit=0 if peer in ("lanes", "pairs") else 100)
    async with aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar()) as session:
        run = {"gathered": gathered, "lanes": lanes, "pairs": pairs, "pycurl": libcurl, "apscheduler": apscheduler}[
            peer
        ]
        await run([protocol.trigger_url(base) for base in bases], int(calls) // len(bases), folder)


if __name__ == "__main__":
    raise_open_files()
    tune_own_process()
    uvloop.run(main(*sys.argv[1:]))
