"""What a host's process has used. This needs Linux."""

import re
from pathlib import Path

from tests.support.api import Api


def peak_megabytes(host: Api) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{host.process.pid}/status").read_text())[1]) * 1024 / 1e6


def cpu_seconds(host: Api) -> float:
    return float(re.search(r"^process_cpu_seconds_total (.+)", host.http.get("/metrics").text, re.MULTILINE)[1])
