"""Find Chromium, or unpack it from Debian's packages into .tools/, which needs no root. Then drive it."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from scripts.tools import TOOLS

_UNPACKED = TOOLS / "chromium"
_PROGRAM = _UNPACKED / "usr/lib/chromium/chromium-headless-shell"
_PACKAGES = ["chromium-headless-shell", "fonts-inter", "fonts-dejavu-core"]
_USUAL = [
    "chromium-headless-shell",
    "google-chrome",
    "chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# A machine with no desktop may have no fonts. With only these, a page also looks the same on every machine.
_FONTS = """<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
  <alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
  <match><edit name="family" mode="append_last"><string>Inter</string></edit></match>
</fontconfig>
"""


def find_or_unpack() -> Path:
    if found := os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _USUAL)), None):
        return Path(found)
    if not _PROGRAM.exists():
        _unpack()
    return _PROGRAM


@contextmanager
def browser() -> Iterator[Browser]:
    program, environment = find_or_unpack(), dict(os.environ)
    if program == _PROGRAM:
        folders = {library.parent for library in _UNPACKED.rglob("lib*.so*")}
        environment["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, sorted(folders)))
        environment["FONTCONFIG_FILE"] = str(_UNPACKED / "fonts.conf")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, "--disable-gpu"], env=environment) as made,
    ):
        yield made


def _unpack() -> None:
    """The browser, and those of its libraries that this machine lacks."""
    advice = "Install Chrome or Chromium, or set CHROMIUM to its path."
    if not shutil.which("apt-get"):
        raise SystemExit(f"The page's tests need a browser. {advice}")
    print("Unpacking Chromium from Debian's packages into .tools/chromium", flush=True)
    TOOLS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=TOOLS) as scratch:
        for folder in ("lists", "archives"):
            Path(scratch, folder, "partial").mkdir(parents=True)
        options = [f"Dir::State::Lists={scratch}/lists", f"Dir::Cache={scratch}", "Debug::NoLocking=1"]
        apt = ["apt-get", "-qq", *(f"-o{option}" for option in options)]
        download = ["install", "--download-only", "--reinstall", "--no-install-recommends", *_PACKAGES]
        if any(subprocess.run([*apt, *words]).returncode for words in (["update"], download)):
            raise SystemExit(f"apt could not fetch {' and '.join(_PACKAGES)}. {advice}")
        for package in Path(scratch, "archives").glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, f"{scratch}/files"], check=True)
        Path(scratch, "files/fonts.conf").write_text(_FONTS)
        Path(scratch, "files").replace(_UNPACKED)


if __name__ == "__main__":
    find_or_unpack()
