"""Unpack programs from Debian's packages into .tools/. That needs no root, and starts no service."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from scripts.tools import TOOLS


def unpack(packages: Sequence[str], folder: Path, advice: str) -> None:
    """Make `folder` with these packages, and what they need that this machine lacks. Exits with `advice` if not."""
    if not shutil.which("apt-get"):
        raise SystemExit(advice)
    print(f"Unpacking {packages[0]} from Debian's packages into .tools/{folder.name}", flush=True)
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TOOLS) as scratch:
        for name in ("lists", "archives"):
            Path(scratch, name, "partial").mkdir(parents=True)
        options = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1"]
        apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
        download = ["install", "--download-only", "--reinstall", "--no-install-recommends", *packages]
        if any(subprocess.run([*apt, *words]).returncode for words in (["update"], download)):
            raise SystemExit(f"apt could not fetch {' and '.join(packages)}. {advice}")
        for package in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, f"{scratch}/files"], check=True)
        Path(scratch, "files").replace(folder)


def library_path(folder: Path) -> str:
    """The LD_LIBRARY_PATH for a program that was unpacked into `folder`."""
    return os.pathsep.join(sorted({str(library.parent) for library in folder.rglob("lib*.so*")}))
