"""One address, behind which a test can back up the host's database, and start the host on another."""

import itertools
import sqlite3
from contextlib import ExitStack, closing, contextmanager

from tests.support.api import TOKEN
from tests.support.hosts import host_in_thread
from tests.support.outside import forward_to
from tests.support.servers import serving

_KEY = "the-hosts-secret-key-" * 2


class Installation:
    """`host` is the one that runs now. A test makes it misbehave by setting `front.respond`."""

    def __init__(self, folder, front):
        self.front = front
        self.environment = {"TAKOFORM_ENDPOINT": front.url, "TAKOFORM_TOKEN": TOKEN, "TAKOFORM_RETRY_SECONDS": "0"}
        self.running = ExitStack()
        self._files = (folder / f"host-{number}.db" for number in itertools.count())
        self.start()

    def start(self, backup=None):
        """Stop the host, and start it on a copy of `backup`, or on a blank database."""
        self.running.close()
        self._file = next(self._files)
        if backup:
            _copy(backup, self._file)
        self.host = self.running.enter_context(host_in_thread(f"sqlite:///{self._file}", secret_key=_KEY))
        self.forward = self.front.respond = forward_to(self.host)

    def back_up(self):
        _copy(self._file, backup := next(self._files))
        return backup


@contextmanager
def installation_in(folder):
    folder.mkdir(exist_ok=True)
    with serving() as front:
        installation = Installation(folder, front)
        with installation.running:
            yield installation


def _copy(source, target):
    with closing(sqlite3.connect(source)) as reading, closing(sqlite3.connect(target)) as writing:
        reading.backup(writing)
