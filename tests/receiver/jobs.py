"""A job for each kind of work and each way to run it, at /<work>/<way>, and the files through which a test steers them.

Each job notes its start, waits for its gate to open, and then does as its name says. It holds a lock on that note while
it runs, which shows a test how many copies are alive in any process.
"""

import asyncio
import fcntl
import os
import signal
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from cyclic_trigger import Fault, Receiver, _reporter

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
        return len(self._notes(step))

    def copies_running(self):
        return sum(map(_is_locked, self._notes("started")))

    def process_ids(self):
        return {int(note.suffix[1:].partition("-")[0]) for note in self._notes("started")}

    def open_gate(self):
        self._note("gate")

    @contextmanager
    def blocking_its_loop(self):
        """Have async work wait without yielding, for the length of the block."""
        note = self._note("block")
        yield
        note.unlink()

    def run(self):
        with self._running():
            while self._held():
                time.sleep(0.1)
            self._finish()

    async def run_async(self):
        with self._running():
            while self._held():
                await asyncio.sleep(0.1)
                self._block_while_told()
            self._finish()

    @contextmanager
    def _running(self):
        with self._note("started").open() as note:
            fcntl.flock(note, fcntl.LOCK_EX)
            if self.copies_running() > 1:
                self._note("overlapped")
            yield

    def _block_while_told(self):
        if self.count("block"):
            self._note("blocked")
            while self.count("block"):
                time.sleep(0.1)

    def _note(self, step):
        note = self._own_folder / f"{step}.{os.getpid()}-{time.monotonic_ns()}"
        self._own_folder.mkdir(exist_ok=True)
        note.touch()
        return note

    def _notes(self, step):
        return list(self._own_folder.glob(f"{step}.*"))

    @property
    def _own_folder(self):
        return self.folder / f"{self.work}.{self.way}"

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


def _is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _slow_page(environ, start_response):
    time.sleep(TIME_LIMIT)


def chain(interface):
    _reporter.BEAT_SECONDS = 1
    app = _slow_page if interface == "wsgi" else None
    for work, way in product(WORKS, WAYS):
        job = Job(Path(os.environ["JOBS_FOLDER"]), work, way)
        options = {"background": True, "report_to": os.environ.get("REPORT_TO")} if job.background else {}
        function = job.run_async if way.startswith("async") else job.run
        app = getattr(Receiver(function, 0, path=job.path, time_limit=TIME_LIMIT, **options), interface)(app)
    return app


def asgi():
    return chain("asgi")
