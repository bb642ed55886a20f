"""`pulumi preview` of 1,000 triggers on 50 workers, beside a dynamic provider that does nothing."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.deployments import WORKERS, compared, deployments
from benchmarks.results import Figure
from tests.support.stacks import Stack

TRIGGERS = 1000


def preview(folder: Path, rounds: int) -> Iterator[Figure]:
    with deployments(folder, "nothing") as both:
        for workers, step in (("declared", "create"), ("named", "create"), ("named", "same")):
            both.write(TRIGGERS, workers)
            if step == "same":
                both.run_unmeasured("up")
            both.requests.clear()
            by_round = [[_timed(stack, step) for stack in both.stacks.values()] for _ in range(rounds)]
            ratio, times = compared(*zip(*by_round, strict=True))
            requests = len(both.requests) / rounds
            yield Figure(
                f"A preview of 1,000 {'new' if step == 'create' else 'unchanged'} triggers on 50 {workers} workers",
                f"{times}; {requests:g} requests",
                "1.15x, 150 requests",
                ratio <= 1.15 and requests <= 3 * WORKERS,
            )


def _timed(stack: Stack, step: str) -> float:
    started = time.perf_counter()
    plan = stack.run("preview", "--json")
    taken = time.perf_counter() - started
    if json.loads(plan)["changeSummary"][step] <= TRIGGERS:
        raise RuntimeError("The preview left triggers out.")
    return taken
