"""Find Chromium, or unpack it from Debian's packages into .tools/, which needs no root. Then drive it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from scripts import debian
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
        advice = "The page's tests need a browser. Install Chrome or Chromium, or set CHROMIUM to its path."
        debian.unpack(_PACKAGES, _UNPACKED, advice)
        (_UNPACKED / "fonts.conf").write_text(_FONTS)
    return _PROGRAM


@contextmanager
def browser() -> Iterator[Browser]:
    program, environment = find_or_unpack(), dict(os.environ)
    if program == _PROGRAM:
        environment["LD_LIBRARY_PATH"] = debian.library_path(_UNPACKED)
        environment["FONTCONFIG_FILE"] = str(_UNPACKED / "fonts.conf")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[*_OFFLINE, "--disable-gpu"], env=environment) as made,
    ):
        yield made


if __name__ == "__main__":
    find_or_unpack()
