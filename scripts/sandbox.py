"""Run Pulumi and servers from a scratch folder, for the demo, the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from scripts import tools

ROOT = Path(__file__).resolve().parent.parent
T = TypeVar("T")


def clean_environment() -> dict[str, str]:
    """This process's environment, less anything that could point at a real host or Pulumi account."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("PULUMI_", "TAKOFORM_"))}


def pulumi_environment(folder: Path, python_bin: Path = Path(sys.executable).parent) -> dict[str, str]:
    """Keeps Pulumi's home and state in `folder`, and Pulumi off the network."""
    (folder / "state").mkdir(parents=True, exist_ok=True)
    return clean_environment() | {
        "PATH": os.pathsep.join([str(python_bin), str(tools.require("pulumi").parent), os.environ["PATH"]]),
        "PULUMI_HOME": str(folder / "home"),
        "PULUMI_BACKEND_URL": (folder / "state").as_uri().replace("%20", " "),
        "PULUMI_CONFIG_PASSPHRASE": "",
        "PULUMI_SKIP_UPDATE_CHECK": "true",
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
    }


def claim(port: int) -> socket.socket | None:
    """A lock among our processes, or None if it is held: the UDP port of that number. Close it to let go."""
    lock = socket.socket(type=socket.SOCK_DGRAM)
    try:
        lock.bind(("127.0.0.1", port))
    except OSError:
        lock.close()
        return None
    return lock


def _own_ports() -> Iterator[int]:
    """Ports below those that the system picks from, in blocks that no other process of ours takes."""
    for first in range(20_000, 27_000, 50):
        if lock := claim(first):
            lock.detach()  # It is held until this process ends.
            yield from range(first, first + 50)


_PORTS = _own_ports()


def free_port() -> int:
    """A port for a server that starts late or restarts. Port 0 will not do: Pulumi's servers may get that one next."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("Every port that is set aside for servers is taken.")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], T | None], seconds: float = 60, every: float = 0.05) -> T:
    """The first true value of `condition`."""
    give_up = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > give_up:
            raise TimeoutError(f"still false after {seconds} s: {condition}")
        time.sleep(every)
    return found


@contextmanager
def server(command: Sequence[object], port: int, log: Path, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run `command` for the length of the block, which starts once it listens on `port`."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            [str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        wait_for(lambda: is_listening(port) or process.poll() is not None)
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} exited with {process.returncode}:\n{log.read_text()}")
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
