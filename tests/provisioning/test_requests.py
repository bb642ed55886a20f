"""How many requests each command makes of the embedded host."""

import pytest

from pulumi_takoform import WorkerCronTrigger
from tests.support.engine import Engine
from tests.support.outside import any_host

DISCOVERY = 2


def program(count, cron="0 3 * * *"):
    return lambda: [WorkerCronTrigger(f"t{n}", worker=["good", "other"][n % 2], cron=cron) for n in range(count)]


@pytest.fixture
def front(sqlite_url):
    with any_host("embedded", sqlite_url) as server:
        yield server


def test_a_preview_that_changes_nothing_makes_none(front):
    engine = Engine(front.environment)
    engine.up(program(2))
    front.requests.clear()
    assert engine.preview(program(2)) == {}
    assert front.requests == []


def test_an_update_asks_for_its_owner_once(front):
    engine = Engine(front.environment)
    engine.up(program(1))
    front.requests.clear()
    assert engine.up(program(1, "0 4 * * *")) == {"t0": "update"}
    assert sum("/ownership/" in request.path for request in front.requests) == 1


def test_a_refresh_and_a_destroy_read_the_whole_stack_at_once(front):
    engine = Engine(front.environment)
    engine.up(program(10))
    for command in (engine.refresh, engine.destroy):
        front.requests.clear()
        command()
        assert sum(request.method == "GET" for request in front.requests) == DISCOVERY + 3
    assert front.model.triggers() == {}
