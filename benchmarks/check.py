"""`takoform-cron check` on a real plan's step, repeated under other names and crons."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.results import Figure, seconds
from tests.support.api import NOWHERE
from tests.support.hosts import host_in_thread
from tests.support.stacks import Stack

_PROGRAM = f'WorkerCronTrigger("NAME", worker=HttpWorker("w", url="{NOWHERE}", handlers=["scheduled"]), cron="CRON")'


def check(folder: Path, rounds: int) -> Iterator[Figure]:
    with host_in_thread(f"sqlite:///{folder}/host.db") as host:
        stack = Stack(folder, host.environment)
        stack.up(_PROGRAM.replace("CRON", "0 3 * * *"))
        plan = json.loads(stack.plan(_PROGRAM.replace("CRON", "0 4 * * *")))
    step, found = json.dumps(plan["steps"].pop()), {}
    for count in (1000, 10_000):
        crons = (f"{n % 60} {n // 60 % 24} {n // 1440 + 1} * *" for n in range(count))
        steps = [json.loads(step.replace("NAME", f"t{n}").replace("0 4 * * *", cron)) for n, cron in enumerate(crons)]
        (folder / "plan.json").write_text(json.dumps(plan | {"steps": plan["steps"] + steps}, indent=4))
        found[count] = list(zip(*(_measured(folder / "plan.json") for _ in range(rounds)), strict=True))
    (small, small_size), (large, large_size) = found.values()
    yield Figure("`check` on 1,000 updates", f"{seconds(small)}, {max(small_size):.0f} MB")
    met = median(large) <= 10 * median(small) and max(large_size) <= 10 * max(small_size)
    yield Figure("`check` on 10,000 updates", f"{seconds(large)}, {max(large_size):.0f} MB", "10x the 1,000", met)


def _measured(plan: Path) -> tuple[float, float]:
    """A child's peak memory starts from its parent's, so a small Python stands in between."""
    measure = "import os, sys; _, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    measure += "print(used.ru_maxrss); sys.exit(status > 0)"
    started = time.perf_counter()
    shown = subprocess.check_output([sys.executable, "-S", "-c", measure, "takoform-cron", "check", plan])
    return time.perf_counter() - started, int(shown.split()[-1]) * 1024 / 1e6
