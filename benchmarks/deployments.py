"""One program of many triggers in several stacks: on this provider, and on dynamic providers that do nothing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.results import seconds
from benchmarks.seed import MIDNIGHT, seed
from pulumi_takoform.garbage import RARE_COLLECTIONS
from tests.support.api import NOWHERE
from tests.support.hosts import Fleet
from tests.support.outside import forward_to
from tests.support.servers import Request, serving
from tests.support.stacks import Stack

WORKERS = 50
_DISTANCE_SECONDS = 0.02
_PEER = """
import gc
from pulumi import dynamic

gc.set_threshold({threshold})  # As pulumi_takoform does. Both the program and the provider's process import this.

class Provider(dynamic.ResourceProvider):
    serialize_as_secret_always = False
    def check(self, olds, news):
        return dynamic.CheckResult(news | {inputs}, [])
    def create(self, props):
        return dynamic.CreateResult("id", props | {outputs})

class WorkerCronTrigger(dynamic.Resource, module="takoform", name="WorkerCronTrigger"):
    def __init__(self, name, **props):
        super().__init__(Provider(), name, props)

class HttpWorker(WorkerCronTrigger, module="takoform", name="HttpWorker"):
    pass
"""
_PUBLIC_INPUTS = {
    "endpoint": NOWHERE,
    "gate": "verified",
    "name": "t100-0123456789",
    "schedule": "At 00:00 UTC every day",
    "space": "default",
}
_PEERS = {
    "nothing": {"inputs": {}, "outputs": {}},
    "public_fields": {"inputs": _PUBLIC_INPUTS, "outputs": {"uid": "0" * 32, "generation": 1}},
}
"""What each peer adds to the program's arguments. The second keeps only the fields that the docs promise."""
_WORKERS = {
    "named": f'workers = [f"w{{n}}" for n in range({WORKERS})]',
    "declared": f'workers = [HttpWorker(f"h{{n}}", url="{NOWHERE}", handlers=["scheduled"]) for n in range({WORKERS})]',
}
_TRIGGERS = """
for n in range({count}):
    WorkerCronTrigger(f"t{{n}}", worker=workers[n % len(workers)], cron=f"{{n % 60}} {{n // 60}} * * *")
"""


@dataclass(frozen=True)
class Deployments:
    stacks: dict[str, Stack]
    """By the module that the program imports. Ours is first."""
    requests: list[Request]
    """Those that have reached the host."""

    def write(self, triggers: int, workers: str) -> None:
        for module, stack in self.stacks.items():
            program = f"from {module} import *\n{_WORKERS[workers]}{_TRIGGERS.format(count=triggers)}"
            (stack.folder / "__main__.py").write_text(program)

    def run_unmeasured(self, command: str) -> None:
        for stack in self.stacks.values():
            stack.run(command, "--yes", "--skip-preview", PULUMI_EXPERIMENTAL="1", PULUMI_SKIP_CHECKPOINTS="1")


@contextmanager
def deployments(folder: Path, *peers: str) -> Iterator[Deployments]:
    """Start a host with workers on it, behind a proxy that delays each request."""
    seed(url := f"sqlite:///{folder}/host.db", [NOWHERE] * WORKERS, 0)
    with Fleet(url, folder, MIDNIGHT).replica() as host:
        forward = forward_to(host)
        with serving(lambda request: time.sleep(_DISTANCE_SECONDS) or forward(request)) as far:
            environment = host.environment | {"TAKOFORM_ENDPOINT": far.url}
            stacks = {module: Stack(folder / module, environment) for module in ("pulumi_takoform", *peers)}
            for peer in peers:
                (stacks[peer].folder / f"{peer}.py").write_text(
                    _PEER.format(threshold=RARE_COLLECTIONS, **_PEERS[peer])
                )
            yield Deployments(stacks, far.requests)


def compared(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, str]:
    """Give the ratio of our time to that of doing nothing, and both in words."""
    ratio = median(ours) / median(theirs)
    return ratio, f"{seconds(ours)}, {ratio:.2f}x the {seconds(theirs)} of doing nothing"
