"""Real host processes that are stopped and started as a supervisor does it, while a slow call is in flight."""

from contextlib import ExitStack

import pytest

from scripts.sandbox import wait_for
from tests.support.api import STANDARD
from tests.support.clocks import MONDAY_NOON
from tests.support.hosts import Fleet
from tests.support.servers import stuck_service

pytestmark = pytest.mark.slow


def add_triggers(host, service, slow):
    host.add_trigger("often", host.add_worker("api", service.url), "* * * * *", form=STANDARD)
    host.add_trigger("long", host.add_worker("slow", slow.url), "1 12 * * *")


def pass_minute(fleet, service):
    """Move the clock to the next minute, and wait for that minute's call."""
    calls = len(service.requests) + 1
    fleet.set_clock(MONDAY_NOON + 60 * calls)
    wait_for(lambda: len(service.requests) >= calls)


def tell_to_stop(host):
    host.process.terminate()
    wait_for(lambda: '"stopping"' in host.log.read_text())


def assert_each_match_ran_once(host, service, slow, minutes):
    wait_for(lambda: host.finished_runs(minutes + 1))
    assert [run["outcome"] for run in host.runs()] == ["accepted"] * (minutes + 1)
    assert len(service.requests) == minutes
    assert len(slow.requests) == 1


def test_a_stop_a_wait_and_a_start_miss_no_match(database_url, tmp_path, service):
    fleet = Fleet(database_url, tmp_path, MONDAY_NOON)
    with stuck_service() as slow:
        with fleet.replica() as host:
            add_triggers(host, service, slow)
            pass_minute(fleet, service)
            wait_for(lambda: slow.requests)
            tell_to_stop(host)
            pass_minute(fleet, service)
            pass_minute(fleet, service)
            slow.release.set()
            assert host.process.wait(60) == 0
        with fleet.replica() as host:
            pass_minute(fleet, service)
            assert_each_match_ran_once(host, service, slow, minutes=4)


def test_a_rolling_restart_of_two_replicas_misses_and_doubles_none(postgres_url, tmp_path, service):
    fleet = Fleet(postgres_url, tmp_path, MONDAY_NOON)
    with ExitStack() as stack:
        old = [stack.enter_context(fleet.replica()) for _ in range(2)]
        slow = stack.enter_context(stuck_service())
        add_triggers(old[0], service, slow)
        pass_minute(fleet, service)
        wait_for(lambda: slow.requests)
        for replica in old:
            tell_to_stop(replica)
            pass_minute(fleet, service)
            new = stack.enter_context(fleet.replica())
            pass_minute(fleet, service)
        slow.release.set()
        assert [replica.process.wait(60) for replica in old] == [0, 0]
        pass_minute(fleet, service)
        assert_each_match_ran_once(new, service, slow, minutes=6)
