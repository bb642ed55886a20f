"""Any number of workers, each on a port of its own. Their log says when each call arrived."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts import sandbox
from scripts.nginx import running_nginx

_HTTP = """
log_format arrival $msec; access_log arrivals.log arrival buffer=64k flush=100ms;
server {{ {listen} default_type application/json; location / {{ return 200 "{{}}"; }}
    location = {report_path} {{ return 200 '{report}'; }} }}
"""
REPORT_PATH = "/report"
_REPORT = {
    "ok": True,
    "processed": 24,
    "failed": 0,
    "seconds": 1.25,
    "orders": [
        {"id": 1000 + n, "customer": f"customer-{n:02}@shop.example", "state": "sent", "total": 9.5} for n in range(24)
    ],
}
"""What a job answers at REPORT_PATH: 2 KB of JSON."""
_LINE_BYTES = len("1800000000.000\n")


class Workers:
    def __init__(self, ports: list[int], log: Path, certificate: Path | None = None) -> None:
        self.urls = [f"{'https://localhost' if certificate else 'http://127.0.0.1'}:{port}" for port in ports]
        self.environment = {"SSL_CERT_FILE": str(certificate)} if certificate else {}
        """What a caller needs to trust them."""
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
    ports = _free_ports(workers)
    listen = "".join(f"listen 127.0.0.1:{port};\n" for port in ports)
    http = _HTTP.format(report_path=REPORT_PATH, report=json.dumps(_REPORT), listen=listen)
    with running_nginx(folder, http, ports[-1]):
        yield Workers(ports, folder / "arrivals.log")


@contextmanager
def slow_origins(folder: Path, workers: int, seconds: float, *, tls: bool) -> Iterator[Workers]:
    ports, log, certificate = _free_ports(workers), folder / "arrivals.log", folder / "localhost.pem"
    if tls:
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
        named = ["-addext", "subjectAltName=DNS:localhost"]
        made = subprocess.run([*make.split(), *named, "-keyout", "-"], check=True, capture_output=True)
        certificate.write_bytes(made.stdout)
    command = [sys.executable, "-m", "benchmarks.origins", log, seconds, certificate if tls else "-", *ports]
    with sandbox.server(command, ports[-1], folder / "origins.log", cwd=sandbox.ROOT):
        yield Workers(ports, log, certificate if tls else None)


def _free_ports(count: int) -> list[int]:
    return [sandbox.free_port() for _ in range(count)]
