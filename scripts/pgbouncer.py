"""A throwaway PgBouncer on loopback, in transaction mode. If it is not on PATH, it comes from Debian's package."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from scripts import debian, sandbox
from scripts.tools import TOOLS

_UNPACKED = TOOLS / "pgbouncer"
_PROGRAM = _UNPACKED / "usr/sbin/pgbouncer"
# Each transaction gets the next session, wiped. So whatever relies on a session fails each time, and not by chance.
_SETTINGS = """
[databases]
* = host=127.0.0.1 port={server_port} user=postgres

[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
server_reset_query_always = 1
"""


def find_or_unpack() -> Path:
    if found := shutil.which("pgbouncer"):
        return Path(found)
    if not _PROGRAM.exists():
        debian.unpack(["pgbouncer"], _UNPACKED, "The store's tests need PgBouncer. Install it, and put it on PATH.")
    return _PROGRAM


@contextmanager
def pooled(database_url: str) -> Iterator[str]:
    """Yield the URL of the same database, through a PgBouncer of its own."""
    port, server_port = sandbox.free_port(), urlsplit(database_url).port
    user = ["--user", "nobody"] if os.geteuid() == 0 else []  # PgBouncer refuses to run as root.
    with tempfile.TemporaryDirectory(prefix="takoform-pgbouncer-") as folder:
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(_SETTINGS.format(port=port, server_port=server_port))
        command = [find_or_unpack(), *user, settings]
        environment = os.environ | {"LD_LIBRARY_PATH": debian.library_path(_UNPACKED)}
        with sandbox.server(command, port, Path(folder, "log"), env=environment) as process:
            try:
                yield database_url.replace(f":{server_port}/", f":{port}/")
            finally:
                process.kill()  # At SIGTERM, some releases wait for their clients.


if __name__ == "__main__":
    find_or_unpack()
