"""`pulumi preview` of 1,000 triggers on 50 workers, beside a dynamic provider that does nothing."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.results import Figure, seconds
from benchmarks.seed import MIDNIGHT, seed
from tests.support.api import NOWHERE
from tests.support.hosts import Fleet
from tests.support.outside import forward_to
from tests.support.servers import serving
from tests.support.stacks import Stack

TRIGGERS, WORKERS = 1000, 50
_DISTANCE_SECONDS = 0.02
_NOTHING = """
from pulumi import dynamic

class Nothing(dynamic.ResourceProvider):
    serialize_as_secret_always = False
    def create(self, props):
        return dynamic.CreateResult("id", props)

class WorkerCronTrigger(dynamic.Resource):
    def __init__(self, name, **props):
        super().__init__(Nothing(), name, props)

class HttpWorker(WorkerCronTrigger):
    pass
"""
_WORKERS = {
    "named": f'workers = [f"w{{n}}" for n in range({WORKERS})]',
    "declared": f'workers = [HttpWorker(f"h{{n}}", url="{NOWHERE}", handlers=["scheduled"]) for n in range({WORKERS})]',
}
_TRIGGERS = f"""
for n in range({TRIGGERS}):
    WorkerCronTrigger(f"t{{n}}", worker=workers[n % {WORKERS}], cron=f"{{n % 60}} {{n // 60}} * * *")
"""


def preview(folder: Path, rounds: int) -> Iterator[Figure]:
    seed(url := f"sqlite:///{folder}/host.db", [NOWHERE] * WORKERS, 0)
    with Fleet(url, folder, MIDNIGHT).replica() as host:
        forward = forward_to(host)
        with serving(lambda request: time.sleep(_DISTANCE_SECONDS) or forward(request)) as far:
            environment = host.environment | {"TAKOFORM_ENDPOINT": far.url}
            stacks = {module: Stack(folder / module, environment) for module in ("pulumi_takoform", "nothing")}
            (stacks["nothing"].folder / "nothing.py").write_text(_NOTHING)
            for workers, step in (("declared", "create"), ("named", "create"), ("named", "same")):
                for module, stack in stacks.items():
                    (stack.folder / "__main__.py").write_text(f"from {module} import *\n{_WORKERS[workers]}{_TRIGGERS}")
                    if step == "same":
                        stack.run("up", "--yes", "--skip-preview", PULUMI_EXPERIMENTAL="1", PULUMI_SKIP_CHECKPOINTS="1")
                far.requests.clear()
                ours, theirs = zip(*([_timed(s, step) for s in stacks.values()] for _ in range(rounds)), strict=True)
                ratio, requests = median(ours) / median(theirs), len(far.requests) / rounds
                yield Figure(
                    f"A preview of 1,000 {'new' if step == 'create' else 'unchanged'} triggers on 50 {workers} workers",
                    f"{seconds(ours)}, {ratio:.2f}x the {seconds(theirs)} of doing nothing; {requests:g} requests",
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
