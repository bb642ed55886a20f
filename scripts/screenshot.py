"""`make screenshot`: make docs/page.png again. With --all FOLDER, also each page in light, dark and a phone's width."""

import argparse
import tempfile
from pathlib import Path

from scripts.chromium import browser
from scripts.sandbox import ROOT
from tests.host.web.scene import add_outage, busy_host, sign_in
from tests.support.api import TOKEN
from tests.support.servers import serving

_TRIGGER = "/triggers/prod/charge-renewals"
_PAGES = {"overview": "/", "problem": "/", "trigger": _TRIGGER, "timeline": "/timeline", "pause": f"{_TRIGGER}/pause"}
_PAGES |= {"dismiss": f"{_TRIGGER}/dismiss", "run": f"{_TRIGGER}/run", "sign-in": "/sign-in?why=switch", "empty": "/"}
_TOP = {"x": 0, "y": 0, "height": 1500}
_SCREENS = {"light": (1280, "light"), "dark": (1280, "dark"), "phone": (390, "light"), "dark-phone": (360, "dark")}


def for_the_readme(chromium, host) -> None:
    page = chromium.new_page(viewport={"width": 1200, "height": 675}, device_scale_factor=1.5, timezone_id="UTC")
    page.goto(host.url)
    sign_in(page, TOKEN)
    page.get_by_role("table").wait_for()
    page.screenshot(path=ROOT / "docs/page.png")


def every_page(chromium, host, folder: Path) -> None:
    page = chromium.new_page(timezone_id="Asia/Tokyo")
    tokens = {"overview": TOKEN, "empty": host.add_token("newcomer", "read", "new")}
    for name, path in _PAGES.items():
        if name in tokens:
            page.goto(f"{host.url}/sign-in?why=switch")
            sign_in(page, tokens[name])
            page.wait_for_url(f"{host.url}/")
        page.goto(host.url + path)
        if name == "problem":
            page.get_by_role("link", name="Run all again").click()
            page.get_by_role("list").wait_for()
        for screen, (width, scheme) in _SCREENS.items():
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=folder / f"{name}-{screen}.png", full_page=True, clip=_TOP | {"width": width})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    folder = parser.parse_args().all
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving() as service,
        busy_host(f"sqlite:///{scratch}/host.db", service.url) as host,
        browser() as chromium,
    ):
        for_the_readme(chromium, host)
        if folder:
            add_outage(host, service.url)
            every_page(chromium, host, folder)
