import itertools
from contextlib import ExitStack

import httpx
import pytest
from playwright.sync_api import expect

from scripts import chromium
from tests.host.web.scene import busy_host
from tests.support.hosts import host_in_thread
from tests.support.servers import Response, serving
from tests.support.tls import self_signed

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium.browser() as made:
        yield made


@pytest.fixture
def busy(request, service, tmp_path):
    """A host with a team's triggers. Its `front` is the address for a browser.

    By default it is on SQLite. With the parameter "postgres", two replicas take turns behind an HTTPS proxy.
    """
    database = getattr(request, "param", "sqlite")
    database_url = request.getfixturevalue(f"{database}_url")
    with ExitStack() as stack:
        host = stack.enter_context(busy_host(database_url, service.url))
        host.front = host.url
        if database == "postgres":
            replicas = itertools.cycle([host, stack.enter_context(host_in_thread(database_url, host.clock))])
            http = stack.enter_context(httpx.HTTPTransport())
            proxy = serving(lambda asked: _pass_on(http, next(replicas).url, asked), tls=self_signed(tmp_path))
            host.front = stack.enter_context(proxy).url
        yield host


def _pass_on(http, url, asked):
    reply = http.handle_request(
        httpx.Request(asked.method, url + asked.target, headers=asked.headers, content=asked.body)
    )
    headers = {name.title(): value for name, value in reply.headers.items() if name != "connection"}
    return Response(reply.status_code, reply.read(), headers)


@pytest.fixture
def tab(browser, busy):
    """A reader in Tokyo, whose timers a test can wind on. It fails at any script error or breach of the policy."""
    with browser.new_context(base_url=busy.front, timezone_id="Asia/Tokyo", ignore_https_errors=True) as context:
        page, problems = context.new_page(), []
        page.clock.install()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        page.problems = problems
        yield page
        assert problems == []
