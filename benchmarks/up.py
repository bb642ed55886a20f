"""`pulumi up` of 200 new triggers on 50 workers, beside a dynamic provider that does nothing."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.deployments import compared, deployments
from benchmarks.results import Figure
from tests.support.stacks import Stack

TRIGGERS = 200


def up(folder: Path, rounds: int) -> Iterator[Figure]:
    with deployments(folder, "nothing", "public_fields") as deployed:
        deployed.write(TRIGGERS, "named")
        by_round, requests = [], 0
        for _ in range(rounds):
            deployed.requests.clear()
            by_round.append([_timed(stack) for stack in deployed.stacks.values()])
            requests += len(deployed.requests)
            deployed.run_unmeasured("destroy")
    ours, nothing, public_fields = zip(*by_round, strict=True)
    ratio, times = compared(ours, nothing)
    work = "An `up` of 200 new triggers on 50 named workers"
    yield Figure(work, f"{times}; {requests / rounds:g} requests", "1.3x", ratio <= 1.3)
    yield Figure("The same by a provider that only keeps the public fields", compared(public_fields, nothing)[1])


def _timed(stack: Stack) -> float:
    started = time.perf_counter()
    stack.run("up", "--yes", "--skip-preview")
    taken = time.perf_counter() - started
    if len(stack.state()) != TRIGGERS:
        raise RuntimeError("The update left triggers out.")
    return taken
