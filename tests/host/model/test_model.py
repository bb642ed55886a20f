"""Random histories of a host, against an oracle. `HISTORIES=500` draws 500 on SQLite, and 50 on PostgreSQL."""

import os

import pytest

from tests.host.model.oracle import Oracle
from tests.host.model.world import EVENTS, World
from tests.support.rig import rigged

pytestmark = [pytest.mark.anyio, pytest.mark.slow]
HISTORIES = int(os.environ.get("HISTORIES", 20))
LENGTH = 30
RARE = {"waiting", "working", "silent", "interrupted", "late", "made good", "caught up", "retries"}


async def live_through(database_url, seed):
    """Returns what the oracle came across."""
    async with rigged(database_url) as rig:
        world = World(rig, seed)
        oracle, story = Oracle(world), []
        try:
            await world.begin()
            for event in world.random.choices(list(EVENTS), list(EVENTS.values()), k=LENGTH):
                story.append(event.__name__)
                await event(world)
                await oracle.check_health()
            await world.wind_down()
            await oracle.check_end()
        except AssertionError as error:
            error.add_note(f"History {seed}, with {world.settings.those_set}: {', '.join(story)}")
            raise
        return oracle.seen


async def test_one_host_on_sqlite(tmp_path):
    seen = [await live_through(f"sqlite:///{tmp_path}/{seed}.db", seed) for seed in range(HISTORIES)]
    assert set().union(*seen) >= RARE


@pytest.mark.parametrize("seed", range(HISTORIES // 10))
async def test_two_replicas_on_postgresql(postgres_url, seed):
    assert "ended" in await live_through(postgres_url, 1000 + seed)
