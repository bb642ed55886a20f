"""How late a worker that has been answering is called, while others hang and the host has 1,024 files."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.results import Figure
from benchmarks.seed import MIDNIGHT, SECRET_KEY, seed
from benchmarks.worker import Workers, nginx
from pulumi_takoform.form.call_settings import CallSettings
from tests.support.api import OWN, Api
from tests.support.hardships import FEW_FILES, HANGING_NAMES, silent_port
from tests.support.hosts import Fleet


def hung(folder: Path, rounds: int) -> Iterator[Figure]:
    with nginx(folder, 1) as workers, silent_port() as silent:
        cases = {
            "1,100 workers that hang": ([f"{silent}/{number}" for number in range(1100)], 1),
            "20 workers that hang, with 64 calls each": ([f"{silent}/{number}" for number in range(20)], 64),
            "50 names that hang": ([f"http://w{number}.invalid" for number in range(50)], 1),
        }
        for words, (urls, each) in cases.items():
            late, status = lateness_beside(folder, workers, urls, each)
            measured = f"called {late:.2f} s late; `status` answers in {status * 1000:.0f} ms"
            yield Figure(f"A worker that answers, beside {words}", measured, "2 s", max(late, status) <= 2)


def lateness_beside(
    folder: Path, workers: Workers, urls: list[str], each: int, settings: CallSettings | None = None
) -> tuple[float, float]:
    """The later of its calls in their minute and in the next, and the time of a request on a new connection.

    With `settings`, it is the others' token server that hangs. They have been answering, so no lane is kept from them.
    """
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        seed(
            url := f"sqlite:///{scratch}/host.db",
            urls,
            len(urls) * each,
            settings=settings,
            have_answered=bool(settings),
        )
        fleet = Fleet(url, Path(scratch), MIDNIGHT - 3600)
        with fleet.replica(before=f"{FEW_FILES}\n{HANGING_NAMES}", **SECRET_KEY) as host:
            worker, late = host.add_worker("api", workers.urls[0].replace("127.0.0.1", "localhost")), []
            for name, cron in (("before", "59 23 * * *"), ("beside", "0 0 * * *"), ("after", "1 0 * * *")):
                host.add_trigger(name, worker, cron)
            for match in (MIDNIGHT - 60, MIDNIGHT, MIDNIGHT + 60):
                workers.forget()
                fleet.set_clock(match - 2.5)
                minute = time.time() + match - fleet.now()
                late.append(workers.last_arrival(1) - minute)
            with Api(host.url).http as client:
                status = client.get(f"{OWN}/status").raise_for_status().elapsed.total_seconds()
            host.process.kill()
    return max(late[1:]), status
