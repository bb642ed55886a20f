"""What each released format stored still opens. Never change the recorded files to make this pass."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from scripts.sandbox import wait_for
from tests.released.record import HOST, SERVICE
from tests.support.clocks import RunningClock, at
from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack


def restore(database_url, dump):
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute(dump)


@pytest.mark.parametrize("release", ["format-1"])
def test_a_released_stack_and_database_go_on_working(release, database_url, service, tmp_path):
    folder = Path(__file__).with_name(release) / ("sqlite" if database_url.startswith("sqlite") else "postgres")

    def recorded(name):
        return (folder / name).read_text(encoding="utf-8").replace(SERVICE, service.url)

    restore(database_url, recorded("host.sql"))
    with host_in_thread(database_url, RunningClock(at("2027-01-08 12:05"))) as host:
        history = json.loads(recorded("runs.json"))
        assert [{key: run[key] for key in history[0]} for run in host.runs()] == history

        stack = Stack(tmp_path, host.environment)
        (stack.folder / "__main__.py").write_text(recorded("program.txt"))
        (tmp_path / "stack.json").write_text(recorded("stack.json").replace(HOST, host.url))
        stack.run("stack", "import", "--file", tmp_path / "stack.json")
        stack.run("preview", "--expect-no-changes")
        stack.run("refresh", "--yes", "--skip-preview", "--expect-no-changes")

        host.clock.set(at("2027-01-09 03:00"))
        assert wait_for(lambda: host.finished_runs(len(history) + 1))[0]["outcome"] == "accepted"
        assert len(service.requests) == 1

        stack.run("destroy", "--yes", "--skip-preview")
        assert host.resources() == []
