"""`pulumi preview` of a stack that does not change, beside the least provider."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.deployments import Deployment, Timing, compared, deployments
from benchmarks.results import Figure


def preview(folder: Path, rounds: int) -> Iterator[Figure]:
    yield from _previews(folder, 2 * rounds, sizes=[20, 200], most=1.15)


def large_preview(folder: Path, rounds: int) -> Iterator[Figure]:
    yield from _previews(folder, rounds, sizes=[1000])


def _previews(folder: Path, rounds: int, sizes: list[int], most: float | None = None) -> Iterator[Figure]:
    with deployments(folder) as both:
        for triggers in sizes:
            for deployment in both:
                deployment.write(triggers)
                deployment.run_unmeasured("up")
            timings = [[_timed(deployment, triggers) for deployment in both] for _ in range(rounds)]
            yield compared(f"A preview of {triggers:,} unchanged triggers", timings, most)


def _timed(deployment: Deployment, triggers: int) -> Timing:
    timing = deployment.time("preview", "--json")
    if json.loads(timing.output)["changeSummary"]["same"] <= triggers:
        raise RuntimeError("The preview left triggers out.")
    return timing
