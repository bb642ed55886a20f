"""Install from npm, into .tools/, the programs of others that the extended tests run. No package's script is run."""

import json
import shutil
import subprocess
from pathlib import Path

from scripts.tools import TOOLS

FOLDER = TOOLS / "npm"
VERSIONS = {"oidc-provider": "9.16.1", "workerd": "1.20261217.1"}


def package(name: str) -> Path:
    if not _is_installed(name):
        raise SystemExit(f"{name} is missing. Install Node 20 or later, and run: .venv/bin/python -m scripts.npm_tools")
    return FOLDER / "node_modules" / name


def workerd() -> Path:
    """The program itself, from the package for this platform. Its wrapper in Node would not pass a signal on."""
    return next(package("workerd").parent.glob("@cloudflare/workerd-*/bin/workerd"))


def _is_installed(name: str) -> bool:
    manifest = FOLDER / "node_modules" / name / "package.json"
    return manifest.exists() and json.loads(manifest.read_text(encoding="utf-8"))["version"] == VERSIONS[name]


if __name__ == "__main__" and not all(map(_is_installed, VERSIONS)):
    if (npm := shutil.which("npm")) is None:
        raise SystemExit("npm is not on PATH. Install Node 20 or later.")
    print(f"Installing {' and '.join(VERSIONS)} from npm into .tools/npm", flush=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    options = ["--no-save", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    pinned = [f"{name}@{version}" for name, version in VERSIONS.items()]
    subprocess.run([npm, "install", "--prefix", FOLDER, "--cache", FOLDER / "cache", *options, *pinned], check=True)
