"""`pulumi up`, `refresh` and `destroy` of a small stack and a large one, beside the least provider."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.deployments import WORKERS, Deployment, Timing, compared, deployments
from benchmarks.results import Figure

TARGETS = {20: 1.1, 200: 1.2}
"""For each number of triggers, the most that an `up` may take, as a ratio."""
WORK = {"up": "An `up` of {} new triggers", "refresh": "A `refresh` of {}", "destroy": "A `destroy` of {}"}


def up(folder: Path, rounds: int) -> Iterator[Figure]:
    with deployments(folder) as both:
        for triggers, most in TARGETS.items():
            timings: dict[str, list[list[Timing]]] = {command: [] for command in WORK}
            for deployment in both:
                deployment.write(triggers)
            for _ in range(rounds):
                for command in WORK:
                    timings[command].append([_timed(deployment, command, triggers) for deployment in both])
            for command, work in WORK.items():
                yield compared(work.format(triggers), timings[command], most if command == "up" else None)


def _timed(deployment: Deployment, command: str, triggers: int) -> Timing:
    timing = deployment.time(command, "--yes", "--skip-preview")
    if len(deployment.host.resources()) != WORKERS + (0 if command == "destroy" else triggers):
        raise RuntimeError(f"The host has the wrong triggers after the {command}.")
    return timing
