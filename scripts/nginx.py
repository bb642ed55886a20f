"""Run nginx in a folder of its own, for the tests and the benchmarks."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts import sandbox, tools

_CONFIG = """
user {user}; daemon off; master_process off; pid nginx.pid; worker_rlimit_nofile 20000;
events {{ worker_connections 10000; }}
http {{ {temporary} {http} }}
"""


@contextmanager
def running_nginx(folder: Path, http: str, port: int) -> Iterator[None]:
    """`http` is the inside of that block, and `port` the last that it listens on."""
    temporary = " ".join(f"{use}_temp_path tmp;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    config = _CONFIG.format(user=f"{folder.owner()} {folder.group()}", temporary=temporary, http=http)
    (folder / "nginx.conf").write_text(config)
    command = [tools.require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with sandbox.server(command, port, folder / "nginx.log"):
        yield
