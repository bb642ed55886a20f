"""Run systemd-analyze. If it is not on PATH, it comes from Debian's package."""

import os
import shutil
import subprocess
from pathlib import Path

from scripts import debian
from scripts.tools import TOOLS

_UNPACKED = TOOLS / "systemd"


def verify(unit: Path) -> str | None:
    """Return what systemd finds wrong with a unit, without running it. None on a machine with no systemd and no apt."""
    program, environment = shutil.which("systemd-analyze"), dict(os.environ)
    if program is None:
        if not shutil.which("apt-get"):
            return None
        if not _UNPACKED.exists():
            debian.unpack(["systemd"], _UNPACKED, "The test of the example unit needs systemd-analyze on PATH.")
        program = str(_UNPACKED / "usr/bin/systemd-analyze")
        environment["LD_LIBRARY_PATH"] = debian.library_path(_UNPACKED)
    command = [program, "verify", "--recursive-errors=no", "--man=no", unit]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.stderr or (f"exit code {done.returncode}" if done.returncode else "")
