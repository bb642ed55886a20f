"""nginx as any number of workers, each on a port of its own. Its log says when each call arrived."""

import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from scripts import sandbox, tools

_CONFIG = """
user {user}; daemon off; master_process off; pid nginx.pid; worker_rlimit_nofile 20000;
events {{ worker_connections 10000; }}
http {{
    log_format arrival $msec; access_log arrivals.log arrival buffer=64k flush=100ms;
    {temporary}
    server {{ {listen} default_type application/json; return 200 "{{}}"; }}
}}
"""
_LINE_BYTES = len("1800000000.000\n")


class Workers:
    def __init__(self, ports: list[int], log: Path) -> None:
        self.urls = [f"http://127.0.0.1:{port}" for port in ports]
        self._log = log

    def forget(self) -> None:
        self._log.write_bytes(b"")

    def count(self) -> int:
        return self._log.stat().st_size // _LINE_BYTES

    def last_arrival(self, calls: int) -> float:
        sandbox.wait_for(lambda: self.count() >= calls, seconds=90, every=0.2)
        return max(map(float, self._log.read_bytes().split()))


@contextmanager
def nginx(folder: Path, workers: int) -> Iterator[Workers]:
    with ExitStack() as held:
        ports = [held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(workers)]
    (folder / "nginx.conf").write_text(
        _CONFIG.format(
            user=f"{folder.owner()} {folder.group()}",
            listen="".join(f"listen 127.0.0.1:{port};\n" for port in ports),
            temporary=" ".join(f"{use}_temp_path tmp;" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")),
        )
    )
    command = [tools.require("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with sandbox.server(command, ports[-1], folder / "nginx.log"):
        yield Workers(ports, folder / "arrivals.log")
