"""Find promtool, or unpack it from Debian's package into .tools/. That needs no root, and starts no service."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts.tools import TOOLS

_FOLDER = TOOLS / "promtool" / "bin"


def promtool() -> Path | None:
    """None on a machine that has neither promtool nor apt."""
    if found := shutil.which("promtool") or shutil.which("promtool", path=_FOLDER):
        return Path(found)
    if not shutil.which("apt-get"):
        return None
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_FOLDER.parent) as scratch:
        # Lists of its own, since a fresh machine may have none, and only root can update the machine's.
        apt = ["apt-get", "-qq", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        Path(scratch, "lists", "partial").mkdir(parents=True)
        subprocess.run([*apt, "update"], check=True)
        # Later releases of Debian give it a package of its own.
        if subprocess.run([*apt, "download", "promtool"], cwd=scratch, capture_output=True).returncode:
            subprocess.run([*apt, "download", "prometheus"], cwd=scratch, check=True)
        subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), f"{scratch}/files"], check=True)
        return Path(scratch, "files/usr/bin/promtool").replace(_FOLDER / "promtool")
