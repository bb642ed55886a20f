"""One program of many triggers in two stacks: on this provider, and on the least provider. Each has its own host."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.results import Figure, seconds
from benchmarks.seed import MIDNIGHT, seed
from scripts.sandbox import ROOT
from tests.support.api import NOWHERE, Api
from tests.support.hosts import Fleet
from tests.support.outside import forward_to
from tests.support.servers import Request, serving
from tests.support.stacks import Stack

WORKERS = 50
_DISTANCE_SECONDS = 0.02
_PROGRAM = """
from {module} import WorkerCronTrigger

for n in range({count}):
    WorkerCronTrigger(f"t{{n}}", worker=f"w{{n % {workers}}}", cron=f"{{n % 60}} {{n // 60}} * * *")
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    requests: int
    output: str


@dataclass(frozen=True)
class Deployment:
    module: str
    """What the program imports."""
    stack: Stack
    host: Api
    requests: list[Request]

    def write(self, triggers: int) -> None:
        program = _PROGRAM.format(module=self.module, count=triggers, workers=WORKERS)
        (self.stack.folder / "__main__.py").write_text(program)

    def run_unmeasured(self, command: str) -> None:
        self.stack.run(command, "--yes", "--skip-preview", PULUMI_EXPERIMENTAL="1", PULUMI_SKIP_CHECKPOINTS="1")

    def time(self, *arguments: str) -> Timing:
        self.requests.clear()
        started = time.perf_counter()
        output = self.stack.run(*arguments)
        return Timing(time.perf_counter() - started, len(self.requests), output)


@contextmanager
def deployments(folder: Path) -> Iterator[tuple[Deployment, Deployment]]:
    """Yield ours, and the least provider's."""
    with _deployment(folder, "pulumi_takoform") as ours, _deployment(folder, "benchmarks.least_provider") as least:
        least.stack.env["PYTHONPATH"] = str(ROOT)
        least.stack.env["WORKER_UIDS"] = json.dumps({w["name"]: w["uid"] for w in least.host.resources()})
        yield ours, least


@contextmanager
def _deployment(parent: Path, module: str) -> Iterator[Deployment]:
    """Start a host with workers on it, behind a proxy that delays each request."""
    (folder := parent / module).mkdir()
    seed(url := f"sqlite:///{folder}/host.db", [NOWHERE] * WORKERS, 0)
    with Fleet(url, folder, MIDNIGHT + 12 * 3600).replica() as host:  # No trigger is due in the afternoon.
        forward = forward_to(host)
        with serving(lambda request: time.sleep(_DISTANCE_SECONDS) or forward(request)) as far:
            stack = Stack(folder, host.environment | {"TAKOFORM_ENDPOINT": far.url})
            yield Deployment(module, stack, host, far.requests)


def compared(work: str, rounds: Sequence[Sequence[Timing]], most: float | None = None) -> Figure:
    """Give the line for some work. Each round has our timing, and then the least provider's."""
    ours, least = ([timing.seconds for timing in timings] for timings in zip(*rounds, strict=True))
    ratio = median(ours) / median(least)
    measured = f"{seconds(ours)}, {ratio:.2f}x the least provider's {seconds(least)}; {rounds[0][0].requests} requests"
    return Figure(work, measured, f"{most}x", ratio <= most) if most else Figure(work, measured)
