"""`takoform-cron check` on a real plan's steps, repeated under other names and crons, beside a bare `json.load`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.results import Figure, seconds
from benchmarks.tuned import tuned_python
from tests.support.hosts import host_in_thread
from tests.support.servers import serving
from tests.support.stacks import Stack

_PROGRAM = """
worker = HttpWorker("the-worker", url="{url}/the-worker", handlers=["scheduled"])
WorkerCronTrigger("the-trigger", worker=worker, cron="{cron}")
"""
_OLD_CRON, _NEW_CRON = "0 3 1 * *", "0 4 1 * *"
_LOAD = tuned_python("import json, sys; json.load(open(sys.argv[1]))")
# A child's peak memory starts from its parent's, so this small Python stands between us and the command.
_MEASURE = """
import os, sys
_, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status > 0)
"""


class _Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def check(folder: Path, rounds: int) -> Iterator[Figure]:
    with serving() as service, host_in_thread(f"sqlite:///{folder}/host.db") as host:
        stack = Stack(folder, host.environment)
        stack.up(_PROGRAM.format(url=service.url, cron=_OLD_CRON))
        plan = json.loads(stack.plan(_PROGRAM.format(url=service.url, cron=_NEW_CRON), "--show-sames"))
    file = folder / "plan.json"
    for updates, workers in ((1000, 1), (10_000, 1), (10_000, 1000)):
        file.write_text(json.dumps(plan | {"steps": _steps(plan["steps"], updates, workers)}, indent=4))
        pairs = [(_run("takoform-cron", "check", file), _run(*_LOAD, file)) for _ in range(rounds)]
        (ours, our_cpu, sizes), (bare, bare_cpu, _) = (zip(*runs, strict=True) for runs in zip(*pairs, strict=True))
        ratio, cpu_ratio = median(ours) / median(bare), median(our_cpu) / median(bare_cpu)
        yield Figure(
            f"`check` on {updates:,} updates" + (f", over {workers:,} workers" if workers > 1 else ""),
            f"{seconds(ours)}, {max(sizes):.0f} MB; {ratio:.1f}x Python's `json.load`, at {seconds(bare)}; "
            f"{cpu_ratio:.1f}x by CPU time",
            "4x" if updates == 10_000 else "",
            updates < 10_000 or ratio <= 4,
        )


def _steps(real: list[dict], updates: int, workers: int) -> list[dict]:
    """Copy the worker's step and the trigger's. Each trigger moves by an hour, and no two have the same cron."""
    stack, worker, trigger = map(json.dumps, real)
    steps = [stack, *(worker.replace("the-worker", f"w{n}") for n in range(workers))]
    for n in range(updates):
        old, new = (f"{n % 60} {(n // 60 + later) % 24} {n // 1440 + 1} * *" for later in (0, 1))
        named = trigger.replace("the-trigger", f"t{n}").replace("the-worker", f"w{n % workers}")
        steps.append(named.replace(_OLD_CRON, "OLD").replace(_NEW_CRON, new).replace("OLD", old))
    return [json.loads(step) for step in steps]


def _run(*command: str | Path) -> _Run:
    started = time.perf_counter()
    cpu_seconds, kibibytes = subprocess.check_output([sys.executable, "-S", "-c", _MEASURE, *command]).split()[-2:]
    return _Run(time.perf_counter() - started, float(cpu_seconds), int(kibibytes) * 1024 / 1e6)
