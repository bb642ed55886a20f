"""`takoform-cron audit` on a real export's trigger, repeated under other names, with the host 20 ms away."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Figure, seconds
from tests.support.api import TRIGGER, Api, new_key, trigger_spec
from tests.support.hosts import host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import Request, Response, serving
from tests.support.stacks import Stack

_DISTANCE_SECONDS = 0.02
_PROGRAM = """
worker = HttpWorker("the-worker", url="https://shop.example", handlers=["scheduled"])
WorkerCronTrigger("the-trigger", worker=worker, cron="0 3 * * *")
"""


def audit(folder: Path, rounds: int) -> Iterator[Figure]:
    with host_in_thread(f"sqlite:///{folder}/host.db") as host:
        stack, forward = Stack(folder, host.environment), forward_to(host)
        stack.apply(_PROGRAM)
        export = json.loads(stack.run("stack", "export"))
        resources = export["deployment"]["resources"]
        *others, trigger = resources

        def far_away(request: Request) -> Response:
            time.sleep(_DISTANCE_SECONDS)
            return forward(request)

        with serving(far_away) as front:
            for triggers in (20, 200):
                resources += [_another(trigger, host, f"t{n}") for n in range(len(resources) - len(others), triggers)]
                # The host lists a stack's resources at once, but not under a name that the stack has got since.
                for stack_name, which in (("dev", ""), ("renamed", ", in a renamed stack")):
                    text = json.dumps(export).replace("urn:pulumi:dev::", f"urn:pulumi:{stack_name}::")
                    times = [_timed(text, stack.env | {"TAKOFORM_ENDPOINT": front.url}) for _ in range(rounds)]
                    yield Figure(f"`audit` of {triggers} triggers{which}", seconds(times))


def _another(trigger: dict, host: Api, name: str) -> dict:
    """Make a copy of a trigger on the host, and give its entry in the export."""
    outputs = trigger["outputs"]
    owner = {"Takoform-Cron-Owner": f"id={outputs['claim']}&project=shop&stack=dev"}
    made = host.post(TRIGGER, name, trigger_spec(outputs["worker_uid"], outputs["cron"]), headers=new_key() | owner)
    uid = made.raise_for_status().json()["resourceUid"]
    return trigger | {"urn": trigger["urn"] + name, "id": uid, "outputs": outputs | {"uid": uid, "name": name}}


def _timed(export: str, environment: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(["takoform-cron", "audit"], input=export.encode(), env=environment, capture_output=True, check=True)
    return time.perf_counter() - started
