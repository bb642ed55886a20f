"""A throwaway PostgreSQL server on loopback."""

import asyncio
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

from scripts import sandbox, tools


class Postgres:
    def __init__(self, folder: Path, standby_of: "Postgres | None" = None, *, durable: bool = True) -> None:
        """Without `durable`, a commit does not wait for the disk."""
        self._settings = [] if durable else ["--fsync=off"]
        self.port = sandbox.free_port()
        self._folder = folder
        self._bin = tools.require("postgresql").resolve().parent
        self._as: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._as["user"] = "nobody"
            shutil.chown(folder, "nobody")
            if any(not parent.stat().st_mode & 0o001 for parent in self._bin.parents):  # Out of that user's reach.
                asyncio.run(tools.install_again("postgresql", folder / "programs"))
                self._bin = folder / "programs" / "bin"
        if standby_of:
            make = ["pg_basebackup", f"--dbname={standby_of.url()}", "--write-recovery-conf", "--checkpoint=fast"]
        else:
            make = ["initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        command = [self._bin / make[0], *make[1:], "--pgdata=data", "--no-sync"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as)
        self.start()

    def start(self) -> None:
        command = [self._bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen([*command, *self._settings], stdout=log, stderr=log, **self._as)
        sandbox.wait_for(self._answers)

    def stop(self, *, abruptly: bool = False) -> None:
        self._process.send_signal(signal.SIGQUIT if abruptly else signal.SIGINT)
        self._process.wait()

    def new_database(self, encoding: str = "UTF8") -> str:
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
        return self.url(name)

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def _answers(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()}")
        try:
            psycopg.connect(self.url()).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def running_postgres(standby_of: Postgres | None = None, *, durable: bool = True) -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="takoform-postgres-") as folder:
        postgres = Postgres(Path(folder), standby_of, durable=durable)
        try:
            yield postgres
        finally:
            postgres.stop(abruptly=True)  # Nothing is kept, so there is no need to wait for the disk.
