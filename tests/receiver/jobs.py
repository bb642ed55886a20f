"""A job for each kind of work and each way to run it, at /<work>/<way>, and the files through which a test steers them.

Each job notes its start, waits for its gate to open, and then does as its name says.
"""

import asyncio
import os
import signal
import sys
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from cyclic_trigger import Fault, Receiver

WORKS = ["ends", "faults", "raises", "hangs", "exits", "is-killed"]
WAYS = ["plain", "async", "background", "async-background"]
TIME_LIMIT = 3600


@dataclass(frozen=True)
class Job:
    folder: Path
    work: str
    way: str

    @property
    def path(self):
        return f"/{self.work}/{self.way}"

    @property
    def background(self):
        return self.way.endswith("background")

    def count(self, step):
        return len(list(self.folder.glob(f"{self.work}.{self.way}.{step}.*")))

    def open_gate(self):
        self._note("gate")

    def run(self):
        self._note("started")
        while self._held():
            time.sleep(0.1)
        self._finish()

    async def run_async(self):
        self._note("started")
        while self._held():
            await asyncio.sleep(0.1)
        self._finish()

    def _note(self, step):
        (self.folder / f"{self.work}.{self.way}.{step}.{os.getpid()}-{time.monotonic_ns()}").touch()

    def _held(self):
        return self.work == "hangs" or not self.count("gate")

    def _finish(self):
        match self.work:
            case "faults":
                raise Fault("The disk is full.")
            case "raises":
                raise ConnectionError
            case "exits":
                sys.exit(3)
            case "is-killed":
                os.kill(os.getpid(), signal.SIGKILL)
        self._note("finished")


def chain(interface):
    app = None
    for work, way in product(WORKS, WAYS):
        job = Job(Path(os.environ["JOBS_FOLDER"]), work, way)
        options = {"background": True, "report_to": os.environ.get("REPORT_TO")} if job.background else {}
        function = job.run_async if way.startswith("async") else job.run
        app = getattr(Receiver(function, 0, path=job.path, time_limit=TIME_LIMIT, **options), interface)(app)
    return app


def asgi():
    return chain("asgi")
