"""`test-alert`, and values of `--notify` that cannot be used."""

import io
import logging
import sys
from unittest import mock

import pytest

from tests.support.command import takoform_cron
from tests.support.servers import Response
from tests.support.webhook import SECRET, webhook_server


@pytest.fixture
def log():
    """What reaches the process's log. pytest's own fixture also listens to loggers that do not propagate."""
    logging.root.addHandler(handler := logging.StreamHandler(io.StringIO()))
    yield handler.stream
    logging.root.removeHandler(handler)


@pytest.mark.parametrize("separator", [" ", ", ", ",", " , ", ";\n"])
def test_each_channel_gets_the_test_message_once(webhook, separator):
    with webhook_server() as other:
        given = separator.join([webhook.notify_url, f"prod={other.notify_url}", webhook.notify_url, ""])
        ran = takoform_cron("test-alert", TAKOFORM_NOTIFY=given)
    assert ran.code == 0
    assert [line.split() for line in ran.out.splitlines()[1:]] == [
        ["1", "JSON", "(all)", "sent"],
        ["2", "JSON", "prod", "sent"],
    ]
    assert webhook.titles() == other.titles() == ["Test from takoform-cron"]
    assert webhook.requests[0].path == other.requests[0].path == f"/{SECRET}"


@pytest.mark.parametrize("option", ["", "?redirect=yes"])
@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_message_that_is_redirected_is_not_sent(webhook, service, status, option):
    webhook.respond = lambda request: Response(status, headers={"Location": f"{service.url}/login"})
    ran = takoform_cron("test-alert", "--notify", webhook.notify_url + option)
    assert ran.code == 1
    assert f"FAILED: HTTP {status}, a redirect, which is not followed" in ran.out
    assert service.requests == []


def test_a_channel_that_is_marked_optional_still_fails(webhook):
    webhook.status = 500
    ran = takoform_cron("test-alert", "--notify", f"{webhook.notify_url}?optional=yes")
    assert ran.code == 1
    assert "FAILED: HTTP 500" in ran.out


@pytest.mark.parametrize(("status", "cause"), [(404, "HTTP 404"), (None, "no connection, or no reply")])
def test_a_channel_that_fails_is_named_by_its_number(webhook, log, status, cause):
    webhook.status = status
    ran = takoform_cron("test-alert", "--notify", webhook.notify_url, "--format", "json")
    assert ran.code == 1
    assert ran.json == {"ok": False, "channels": [{"number": 1, "service": "JSON", "space": None, "error": cause}]}
    assert (ran.err, log.getvalue()) == ("", "")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (
            ["--notify", f"nothing://127.0.0.1/{SECRET}"],
            "is not a URL that apprise can use",
        ),
        (["--notify", f"http://127.0.0.1/{SECRET}"], "A plain webhook is jsons://HOST/PATH"),
        (["--notify", SECRET], "is not a URL"),
        (["--notify", ""], "is not a URL"),
        (["--notify", f"json://127.0.0.1/?method={SECRET}"], "is not a URL"),
        (["--notify", f"{SECRET}!=json://127.0.0.1/"], "must be the name of a space"),
        (["--notify", f"json://127.0.0.1/{SECRET},nothing://127.0.0.1/"], "number 2 of --notify or TAKOFORM_NOTIFY"),
    ],
)
@pytest.mark.parametrize("command", ["test-alert", "serve"])
def test_a_value_that_cannot_be_used_is_refused_and_not_shown(sqlite_url, log, command, arguments, said):
    with mock.patch("pulumi_takoform.host.logs.set_up_logging"), mock.patch("signal.signal"):
        ran = takoform_cron(command, *arguments, TAKOFORM_DATABASE=sqlite_url, TAKOFORM_PORT="0")
    assert ran.code == 2
    assert said in ran.err
    assert SECRET not in ran.out + ran.err + log.getvalue()


@pytest.mark.parametrize("option", ["--alert-after", "--remind-every"])
@pytest.mark.parametrize("value", ["5", "-1h", "soon"])
def test_a_time_needs_a_unit(sqlite_url, option, value):
    ran = takoform_cron("serve", option, value, TAKOFORM_DATABASE=sqlite_url, TAKOFORM_PORT="0")
    assert ran.code == 2
    assert f'{option} "{value}": give whole numbers with the units' in ran.err


@pytest.mark.parametrize("arguments", [[], [f"json://127.0.0.1/{SECRET}"]])
def test_a_url_needs_its_flag(arguments):
    ran = takoform_cron("test-alert", *arguments)
    assert (ran.code, ran.err) == (2, "error: Give each channel as --notify URL, or set TAKOFORM_NOTIFY.\n")


def test_without_apprise_the_extra_is_named(webhook):
    with mock.patch.dict(sys.modules, apprise=None):
        ran = takoform_cron("test-alert", "--notify", webhook.notify_url)
    assert ran.code == 2
    assert 'need the extra "notify"' in ran.err
