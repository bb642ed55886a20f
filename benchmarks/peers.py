"""What the host is measured beside. Each prints the time that it takes for the minute's start, and then sends.

Usage: python -m benchmarks.peers gathered|lanes|apscheduler CALLS FOLDER URL...
"""

import asyncio
import sys
import time
from datetime import UTC, datetime

import aiohttp

from pulumi_takoform import protocol

session: aiohttp.ClientSession


async def send(url: str) -> None:
    async with session.post(url, data=protocol.BODY, headers=protocol.HEADERS) as reply:
        await reply.read()


async def gathered(urls: list[str], each: int, folder: str) -> None:
    """The usual loop: every POST at once, behind aiohttp's default of 100 connections."""
    print(time.time(), flush=True)
    await asyncio.gather(*(send(url) for url in urls for _ in range(each)))


async def lanes(urls: list[str], each: int, folder: str) -> None:
    """The fastest loop that we know: one task and one connection for each worker."""

    async def lane(url: str) -> None:
        for _ in range(each):
            await send(url)

    print(time.time(), flush=True)
    await asyncio.gather(*map(lane, urls))


async def apscheduler(urls: list[str], each: int, folder: str) -> None:
    from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
    from apscheduler.schedulers.asyncio import AsyncIOScheduler
    from apscheduler.triggers.cron import CronTrigger

    store = SQLAlchemyJobStore(url=f"sqlite:///{folder}/jobs.db")
    scheduler = AsyncIOScheduler(jobstores={"default": store}, timezone=UTC)
    scheduler.start(paused=True)
    midnight, due = CronTrigger(hour=0, minute=0, timezone=UTC), datetime.now(UTC)
    for url in urls * each:
        scheduler.add_job(send, midnight, args=[url], next_run_time=due, misfire_grace_time=None)
    print(time.time(), flush=True)
    scheduler.resume()
    await asyncio.Event().wait()


async def main(peer: str, calls: str, folder: str, *bases: str) -> None:
    global session
    async with aiohttp.ClientSession() as session:
        run = {"gathered": gathered, "lanes": lanes, "apscheduler": apscheduler}[peer]
        await run([protocol.trigger_url(base) for base in bases], int(calls) // len(bases), folder)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
