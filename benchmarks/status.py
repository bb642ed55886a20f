"""`takoform-cron status` against a small host, beside a Python that only imports its two main libraries."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.results import Figure, seconds
from benchmarks.tuned import tuned_python
from tests.support.hosts import host_in_thread

_TRIGGERS = 20
_MOST = 1.5
_IMPORTS = tuned_python("import httpx, pydantic")


def status(folder: Path, rounds: int) -> Iterator[Figure]:
    with host_in_thread(f"sqlite:///{folder}/host.db") as host:
        worker = host.add_worker("api")
        for number in range(_TRIGGERS):
            host.add_trigger(f"t{number}", worker)

        def timed(*command: str) -> float:
            started = time.perf_counter()
            subprocess.run(command, env=os.environ | host.environment, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - started

        pairs = [(timed("takoform-cron", "status"), timed(*_IMPORTS)) for _ in range(4 * rounds)]
    ours, bare = zip(*pairs, strict=True)
    ratio = median(ours) / median(bare)
    yield Figure(
        f"`status` with {_TRIGGERS} triggers",
        f"{seconds(ours)}; {ratio:.2f}x Python importing httpx and pydantic, at {seconds(bare)}",
        f"{_MOST}x",
        ratio <= _MOST,
    )
