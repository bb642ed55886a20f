"""A host that holds a great deal and has nothing due."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Figure, seconds
from benchmarks.seed import MIDNIGHT, seed
from benchmarks.usage import cpu_seconds
from scripts import sandbox
from scripts.postgres import running_postgres
from tests.support.api import NOWHERE, Api
from tests.support.hosts import Fleet

_IDLE_SECONDS = 20
_COMMANDS = ("list", "runs", "runs t5000", "status")


def idle(folder: Path, rounds: int) -> Iterator[Figure]:
    seed(url := f"sqlite:///{folder}/host.db", [NOWHERE] * 100, 100_000)
    with Fleet(url, folder, MIDNIGHT - 3600).replica() as host:
        before = cpu_seconds(host)
        time.sleep(_IDLE_SECONDS)
        share = (cpu_seconds(host) - before) / _IDLE_SECONDS
    yield Figure("An idle host with 100,000 triggers", f"{share:.1%} of a core", "1%", share < 0.01)


def history(folder: Path, rounds: int) -> Iterator[Figure]:
    with running_postgres() as postgres:
        for name, url in (("SQLite", f"sqlite:///{folder}/host.db"), ("PostgreSQL", postgres.new_database())):
            seed(url, [NOWHERE] * 100, 12_500, past_days=80)
            with Fleet(url, folder, MIDNIGHT - 3600).replica() as host:
                for command in _COMMANDS:
                    taken = [_command(host, command) for _ in range(rounds)]
                    yield Figure(f"`{command}` with 12,500 triggers and a million runs, {name}", seconds(taken))


def _command(host: Api, command: str) -> float:
    started, env = time.perf_counter(), sandbox.clean_environment() | host.environment
    subprocess.run(["takoform-cron", *command.split()], env=env, check=True, capture_output=True)
    return time.perf_counter() - started
