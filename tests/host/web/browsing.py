"""What the tests in a real browser share."""

import pytest

from scripts.sandbox import wait_for
from tests.host.web.scene import sign_in
from tests.support.api import TOKEN

FAILING = "/triggers/prod/charge-renewals"
PAUSED = "/triggers/prod/rebuild-index"
HEALTHY = "/triggers/prod/send-invoices"
HOSTILE = "</title></textarea>\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}&amp;"

on_both = pytest.mark.parametrize(
    "busy", ["sqlite", pytest.param("postgres", marks=pytest.mark.extended)], indirect=True
)
"""Run a test on SQLite, and on two PostgreSQL replicas behind an HTTPS proxy."""


def enter(tab, path="/", token=TOKEN):
    tab.goto(path)
    sign_in(tab, token)
    tab.wait_for_url(path)


def names(tab):
    return tab.locator("main .name")


def row(tab, text):
    return tab.get_by_role("row").filter(has_text=text)


def choose_space(tab, space):
    tab.locator("#spaces summary").click()
    tab.locator("#spaces").get_by_role("link", name=space).click()


def after_a_refresh(tab, check):
    """Winds the page's timers on until `check` holds, since a refresh that is under way has set none."""
    wait_for(lambda: tab.clock.fast_forward(61_000) or tab.wait_for_timeout(100) or check(), every=0.2)
