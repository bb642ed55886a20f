"""`takoform-cron check` on a real plan's step, repeated under other names and crons, beside a bare `json.load`."""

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
_LOAD = (sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))")


def check(folder: Path, rounds: int) -> Iterator[Figure]:
    with host_in_thread(f"sqlite:///{folder}/host.db") as host:
        stack = Stack(folder, host.environment)
        stack.up(_PROGRAM.replace("CRON", "0 3 * * *"))
        plan = json.loads(stack.plan(_PROGRAM.replace("CRON", "0 4 * * *")))
    step, file = json.dumps(plan["steps"].pop()), folder / "plan.json"
    for count in (1000, 10_000):
        crons = (f"{n % 60} {n // 60 % 24} {n // 1440 + 1} * *" for n in range(count))
        steps = [json.loads(step.replace("NAME", f"t{n}").replace("0 4 * * *", cron)) for n, cron in enumerate(crons)]
        file.write_text(json.dumps(plan | {"steps": plan["steps"] + steps}, indent=4))
        pairs = [(_measured("takoform-cron", "check", file), _measured(*_LOAD, file)) for _ in range(rounds)]
        (ours, sizes), (bare, _) = (zip(*runs, strict=True) for runs in zip(*pairs, strict=True))
        ratio = median(ours) / median(bare)
        measured = f"{seconds(ours)}, {max(sizes):.0f} MB; {ratio:.1f}x Python's `json.load`, at {seconds(bare)}"
        yield Figure(f"`check` on {count:,} updates", measured, "4x" if count == 10_000 else "", ratio <= 4)


def _measured(*command: str | Path) -> tuple[float, float]:
    """A child's peak memory starts from its parent's, so a small Python stands in between."""
    measure = "import os, sys; _, status, used = os.wait4(os.spawnvp(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0); "
    measure += "print(used.ru_maxrss); sys.exit(status > 0)"
    started = time.perf_counter()
    shown = subprocess.check_output([sys.executable, "-S", "-c", measure, *command])
    return time.perf_counter() - started, int(shown.split()[-1]) * 1024 / 1e6
